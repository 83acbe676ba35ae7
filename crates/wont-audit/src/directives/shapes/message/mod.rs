//! What commit messages and pull requests must and must not say.

mod forbidden;
mod required;

pub(super) use self::forbidden::read_ban;
pub(super) use self::required::read;
use crate::directives::clause::Clause;
use crate::directives::grammar::{tidy, words};

const TITLE: &str = r#"\s(?:--title|-t)[= ]['"]?"#;

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Commit,
    PullRequest,
}

/// What the clause, or else its heading, is about, and the rest of its words.
fn targets(text: &str, clause: &Clause) -> Option<(Vec<Target>, String)> {
    let named = |text: &str| {
        let kinds =
            [(words!("commits?"), Target::Commit), (words!("{pull request}"), Target::PullRequest)];
        let text = words!("(conventional|semantic|pre) commits?").replace_all(text, "");
        super::non_empty(
            kinds
                .into_iter()
                .filter(|(form, _)| form.is_match(&text))
                .map(|(_, target)| target)
                .collect(),
        )
    };
    let implied =
        || words!("(conventional|semantic) commits?").is_match(text).then(|| vec![Target::Commit]);
    let is_a_part = words!("subjects?|titles?|summary|first line|messages?|format")
        .is_match(&format!("{text} {}", clause.context.topic));
    let inherited = || {
        named(&clause.context.topic).or_else(|| named(&clause.context.outer_topic)).filter(|_| {
            is_a_part || clause.context.is_inline && text.starts_with('X') || !text.contains('X')
        })
    };
    let in_git = || {
        (words!("subject lines?").is_match(text) && words!("git").is_match(&clause.context.topic))
            .then(|| vec![Target::Commit])
    };
    let targets = named(text).or_else(inherited).or_else(implied).or_else(in_git)?;
    let subject = words!(
        "((in|to|for|on|of|from|into|when write) )?((git )?(commit|{pull request}) \
         )?(messages?|subjects?|titles?|summary|summaries|first line|headers?|descriptions?|\
         body|bodies)( lines?)?|((in|to|for|on|of|from|into) )?(git )?(commits?|{pull request})"
    );
    let text = words!("(conventional|semantic) commits?").replace_all(text, "conventional");
    let rest = tidy(&subject.replace_all(&text, ""));
    Some((targets, words!("^((and|or) )+|( (and|or))+$").replace_all(&rest, "").trim().to_owned()))
}

impl Target {
    fn triggers(self) -> Vec<&'static str> {
        match self {
            Self::Commit => vec!["commit"],
            Self::PullRequest => vec!["run gh pr create", "run gh pr edit"],
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Commit => "a commit message",
            Self::PullRequest => "a pull request",
        }
    }

    fn subject(self) -> &'static str {
        match self {
            Self::Commit => "commit subjects",
            Self::PullRequest => "pull request titles",
        }
    }
}
