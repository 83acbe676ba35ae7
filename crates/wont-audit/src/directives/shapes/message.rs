//! What commit messages and pull requests must and must not say.

use wont_core::spec::Action;

use super::ban::Ban;
use super::context::{Context, Found};
use super::idioms::EMOJI;
use crate::directives::doubt::Doubt;
use crate::directives::grammar::{lookup, phrase, words};
use crate::directives::proposal::Proposal;

const TITLE: &str = r#"\s(?:--title|-t)[= ]['"]?"#;
/// Messages that git writes itself.
const GITS_OWN: &str = r"\A(?:Merge |Revert |(?:fixup|squash|amend)! )";
const CONVENTIONAL: &str = r"[a-z]+(?:\([^)\n]+\))?!?: \S";
const ATTRIBUTION: &str = concat!(
    r"(?i)co-authored-by:.*(?:claude|anthropic|codex|copilot|gemini|cursor)",
    r"|generated (?:with|by) \[?(?:claude|codex|ai\b)"
);

#[derive(Clone, Copy)]
enum Target {
    Commit,
    PullRequest,
}

pub(super) fn read(text: &str, context: &Context) -> Option<Found> {
    // The bare name is a rule among rules, and a link among links.
    if phrase!("conventional commits( format)?( (is |are )?required)?").is(text) {
        let bears = if context.passage.contains(" : X") { Doubt::Subject } else { Doubt::Activity };
        return Found::new(conventional("use conventional commits", context)?, bears);
    }
    let proposals = conventional(text, context).or_else(|| length(text, context))?;
    Found::new(proposals, Doubt::Subject)
}

fn conventional(text: &str, context: &Context) -> Option<Vec<Proposal>> {
    let form = phrase!(
        "((we|this (project|repo|repository)|(?<subject>.+?)) )??{must}(uses?|follows?|adhere to) \
         conventional commits?( (format|style|spec|specification|standard|convention|messages))?\
         ( for (?<object>.+))?"
    );
    let parts = form.parse(text)?;
    let targets = match (&parts["subject"], &parts["object"]) {
        ("", "") if words!("{pull request}").is_match(context.passage) => return None,
        ("", "") => vec![Target::Commit],
        (named, "") | ("", named) => targets(named)?,
        _ => return None,
    };
    // An example of another form shows that the project has its own variant.
    let begins_otherwise = |term: &&str| {
        term.contains(": ") && !term.starts_with(|c: char| c.is_ascii_lowercase() || c == '<')
    };
    if context.terms.within(context.passage).iter().any(begins_otherwise) {
        return None;
    }
    let proposal = |target: Target| {
        let sentence =
            format!("Write {} as Conventional Commits: `type(scope): subject`.", target.subject());
        let proposal = Proposal::new(sentence, target.triggers(), Action::Deny);
        match target {
            Target::Commit => proposal
                .matching(r"\A\S".to_owned())
                .unless(format!(r"\A{CONVENTIONAL}|{GITS_OWN}")),
            Target::PullRequest => {
                proposal.matching(TITLE.to_owned()).unless(format!("{TITLE}{CONVENTIONAL}"))
            }
        }
    };
    Some(targets.into_iter().map(proposal).collect())
}

fn length(text: &str, context: &Context) -> Option<Vec<Proposal>> {
    let form = phrase!(
        "{must}(keep |limit )?(?<subject>.+?) (must (be|stay) )?(under|below|to|at most|max|\
         no (longer|more) than) (?<limit>[0-9]{2,3}) (characters|chars)( or (less|fewer))?"
    );
    let parts = form.parse(text)?;
    let limit: usize = parts["limit"].parse().ok()?;
    let is_a_subject = phrase!("subject( lines?)?|first line").is(&parts["subject"]);
    let targets = if is_a_subject && context.setting.is_about_commits {
        vec![Target::Commit]
    } else {
        targets(&parts["subject"])?
    };
    let proposal = |target: Target| {
        // "Under 72" is what people say for "at most 72".
        let sentence = format!("Keep {} to {limit} characters.", target.subject());
        let proposal = Proposal::new(sentence, target.triggers(), Action::Deny);
        match target {
            Target::Commit => {
                proposal.matching(format!(r"\A.{{{}}}", limit + 1)).unless(GITS_OWN.to_owned())
            }
            Target::PullRequest => {
                proposal.matching(format!(r#"\s(?:--title|-t)[= ]['"][^'"\n]{{{}}}"#, limit + 1))
            }
        }
    };
    Some(targets.into_iter().map(proposal).collect())
}

/// "No `Co-Authored-By` line in commit messages."
pub(super) fn read_ban(ban: &Ban, context: &Context) -> Option<Found> {
    let form = phrase!(
        "(use|add|include|put) (?<what>.+?)( (lines?|trailers?|footers?))?( (in|to) \
         (?<targets>.+))?"
    );
    let parts = form.parse(&ban.act)?;
    let what = context.terms.get(&parts["what"]).unwrap_or(&parts["what"]).to_lowercase();
    let (name, pattern) = lookup!(what.as_str(),
        "co[ -]authored[ -]by:?" => ("a `Co-Authored-By` line", "(?i)co-authored-by"),
        "co-authored-by: claude" => ("`Co-Authored-By: Claude`", r"(?i)co-authored-by:\s*claude"),
        "(ai|claude|claude code) attribution" => ("credit to an AI", ATTRIBUTION),
        "emojis?" => ("emoji", EMOJI),
    )?;
    let targets = match &parts["targets"] {
        // A trailer can only be a commit's, whether or not the words say so.
        "" if what.starts_with("co") => vec![Target::Commit],
        // The rule would hold for the whole message.
        named if words!("titles?|subjects?").is_match(named) => return None,
        named => targets(named)?,
    };
    let proposal = |target: Target| {
        let sentence = ban.sentence(&format!("put {name} in {}", target.name()));
        Proposal::new(sentence, target.triggers(), ban.action).matching(pattern.to_owned())
    };
    Found::new(targets.into_iter().map(proposal).collect(), Doubt::Subject)
}

/// "commit messages and PR titles"
fn targets(text: &str) -> Option<Vec<Target>> {
    let target = |name: &str| {
        lookup!(name.trim(),
            "(git )?(commits?|commit (messages?|subjects?|subject lines?|titles?))"
                => Target::Commit,
            "{pull request}( titles?)?" => Target::PullRequest,
        )
    };
    words!("and|or").split(text).map(target).collect()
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
