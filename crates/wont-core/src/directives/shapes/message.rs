//! What commit messages and pull requests must and must not say.

use wont_shell::listed;

use super::idioms::{EM_DASH, EMOJI};
use super::{any_of, literal};
use crate::directives::Proposal;
use crate::directives::ban::{Ban, Verb};
use crate::directives::clause::{Clause, Surroundings};
use crate::directives::grammar::{phrase, tidy, words};
use crate::directives::terms;
use crate::spec::Action;

/// Messages that git writes itself.
const GITS_OWN: &str = r"\A(?:Merge |Revert |(?:fixup|squash|amend)! )";
const TITLE: &str = r#"\s(?:--title|-t)[= ]['"]?"#;
const ATTRIBUTION: &str = r"(?i)co-authored-by:.*(?:claude|anthropic|codex|copilot|gemini|cursor)|generated (?:with|by) \[?(?:claude|codex|ai\b)";

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Commit,
    PullRequest,
}

/// What a subject line must be like: a regex from its start, and the same in words.
struct Form {
    pattern: String,
    words: String,
}

pub(super) fn read(clause: &Clause, around: &Surroundings) -> Option<Vec<Proposal>> {
    let (targets, rest) = targets(&clause.text, clause)?;
    if words!("{hedge}|if|unless|except|body lines|wrap").is_match(&rest) {
        return None;
    }
    let is_about_subject = words!("subjects?|titles?|summary|first line|headers?|headline")
        .is_match(&format!("{} {}", clause.text, clause.context.topic));
    let is_about_body = words!("body|bodies|descriptions?|footers?|trailers?")
        .is_match(&clause.text)
        && !is_about_subject;
    let mut proposals = Vec::new();
    // "Conventional Commits, at most 72 characters, no full stop"
    let parts = if rest.contains('X') {
        vec![rest.as_str()]
    } else {
        words!("and").split(&rest).flat_map(|part| part.split(',')).collect()
    };
    for part in parts.into_iter().map(str::trim) {
        for &target in &targets {
            let of_subject = || {
                length(part, target)
                    .or_else(|| shape(part, target))
                    .or_else(|| Some(required_form(form(part, clause, around)?, target)))
            };
            proposals.extend(
                (!is_about_body)
                    .then(of_subject)
                    .flatten()
                    .or_else(|| required_text(part, target, around)),
            );
        }
    }
    super::non_empty(proposals)
}

pub(super) fn read_ban(ban: &Ban, clause: &Clause, around: &Surroundings) -> Option<Vec<Proposal>> {
    let named = around.terms.within(&ban.object);
    let is_trailer =
        words!("co authored by|co authors?|coauthors?|(ai|claude|claude code) attribution")
            .is_match(&ban.object)
            || ban.object.split(' ').filter_map(|word| around.terms.get(word)).any(|text| {
                ["co-authored-by", "generated with claude"]
                    .iter()
                    .any(|mark| text.to_lowercase().contains(mark))
            });
    let is_named_here = words!("commits?|{pull request}|subjects?").is_match(&ban.object);
    let (targets, what) = match targets(&ban.object, clause) {
        Some(found) if is_named_here || words!("messages?").is_match(&clause.context.topic) => {
            found
        }
        found if is_trailer => found.unwrap_or((vec![Target::Commit], ban.object.clone())),
        _ => return None,
    };
    let is_text =
        |term: &&str| !terms::is_flag(term) && !terms::is_command(term) && !terms::is_path(term);
    if !matches!(ban.verb, Verb::Use | Verb::Add | Verb::Other)
        || !named.iter().all(is_text)
        || words!("if|when|unless|except|only|on|merge")
            .is_match(&format!("{what} {}", ban.predicate.split(' ').next()?))
        || !ban.is_understood && !ban.object.starts_with(['X', 'Q'])
    {
        return None;
    }
    let mut banned: Vec<(String, String)> = Vec::new();
    for text in what.split(' ').filter_map(|word| around.terms.get(word)) {
        let fixed = text
            .split(['<', '…', '['])
            .next()
            .filter(|fixed| !fixed.is_empty())
            .unwrap_or(text)
            .trim_end_matches(['.', ' ']);
        let fixed = fixed.trim_start_matches(|c: char| !c.is_ascii() || c == ' ');
        let is_word = fixed.chars().all(char::is_alphabetic);
        // As a whole message "fix" says nothing, but most good messages hold the word.
        let pattern = match is_word {
            true if words!("like|vague|generic").is_match(&what) => format!(r"(?i)\A{fixed}\W*\z"),
            true => format!(r"(?i)\b{fixed}\b"),
            false => format!("(?i){}", literal(fixed).replace(" Claude", r" \[?Claude")),
        };
        banned.push((format!("`{text}`"), pattern));
    }
    let kinds = [
        (words!("emojis?|gitmojis?"), "emoji", EMOJI),
        (words!("em dash|em dashes"), "em dashes", EM_DASH),
        (
            words!("co authored by|co authors?|coauthors?"),
            "a `Co-Authored-By` line",
            "(?i)co-authored-by",
        ),
        (
            words!(
                "attributions?|generated (with|by)|(claude|ai)( code)? (signatures?|footers?|credits?)"
            ),
            "credit to an AI",
            ATTRIBUTION,
        ),
    ];
    let found = kinds.into_iter().filter(|(form, ..)| form.is_match(&what));
    banned.extend(found.map(|(_, name, pattern)| (name.to_owned(), pattern.to_owned())));
    if banned.is_empty()
        && words!("(mention|mentions|references?)( of| to)?( or)? (claude|ai|anthropic)")
            .is_match(&ban.predicate)
    {
        banned.push((
            "a mention of Claude or AI".to_owned(),
            r"(?:^|[^./\w])(?:Claude|claude|Anthropic|AI)(?:[^.\w]|\.\s|\.?$)".to_owned(),
        ));
    }
    let proposal = |target: Target, (name, pattern): &(String, String)| {
        Proposal::new(
            ban.sentence(&format!("put {name} in {}", target.name())),
            target.triggers(),
            ban.action,
        )
        .matching(pattern.clone())
    };
    super::non_empty(
        targets
            .into_iter()
            .flat_map(|target| banned.iter().map(move |each| proposal(target, each)))
            .collect(),
    )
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
        named(&clause.context.topic)
            .or_else(|| named(&clause.context.outer_topic))
            .filter(|_| is_a_part || !text.contains('X'))
    };
    let in_git = || {
        (words!("subject lines?").is_match(text) && words!("git").is_match(&clause.context.topic))
            .then(|| vec![Target::Commit])
    };
    let targets = named(text).or_else(inherited).or_else(implied).or_else(in_git)?;
    let subject = words!(
        "((in|to|for|on|of|from|into|when write) )?((git )?(commit|{pull request}) )?\
         (messages?|subjects?|titles?|summary|summaries|first line|headers?|descriptions?|body|bodies)( lines?)?|\
         ((in|to|for|on|of|from|into) )?(git )?(commits?|{pull request})"
    );
    let text = words!("(conventional|semantic) commits?").replace_all(text, "conventional");
    let rest = tidy(&subject.replace_all(&text, ""));
    Some((targets, words!("^((and|or) )+|( (and|or))+$").replace_all(&rest, "").trim().to_owned()))
}

fn length(text: &str, target: Target) -> Option<Proposal> {
    let forms = phrase!(
        "{must}(keep |limit |cap |use |write )?((is|are|be|stay|kept|limited|capped|fit|short|concise|them|it|length) )*\
         (?<bound>under|below|less than|fewer than|shorter than|at most|to|at|max|maximum( of)?|within|in|no (longer|more) than|up to|never exceed|never be longer than)? ?\
         (?<limit>[0-9]{2,3}) (characters?|chars?|columns)( (or (less|fewer)|max|maximum|long|limit))?"
    );
    let parts = forms.parse(text)?;
    let limit: usize = parts["limit"].parse().ok()?;
    // "Under 72" is what people say for "at most 72".
    let sentence = format!("Keep {} to {limit} characters.", target.subject());
    let proposal = Proposal::new(sentence, target.triggers(), Action::Deny);
    Some(match target {
        Target::Commit => {
            proposal.matching(format!(r"\A.{{{}}}", limit + 1)).unless(GITS_OWN.to_owned())
        }
        Target::PullRequest => {
            proposal.matching(format!(r#"\s(?:--title|-t)[= ]['"][^'"\n]{{{}}}"#, limit + 1))
        }
    })
}

/// Full stops, capitals and drafts.
fn shape(text: &str, target: Target) -> Option<Proposal> {
    let forms = phrase!(
        "(no|never (use|put|add|have)|without|with no) (trailing |final |ending )?(period|full stop|dot)( at end)?|never end (with|in) (period|full stop|dot)",
        "{must}((is|are|be|write|keep|use|in|start|starts|begin|begins|with) )*(lower ?case|lowercased)( letter)?|never capitali[sz]e",
        "{must}(capitali[sz]e( first (letter|word))?|(is|are|be) capitali[sz]ed|(start|begin)s? with (capital|upper ?case)( letter)?)",
        "{must}((open|create|be|are|is|opened|created|new|start) )*(as|in) drafts?( mode)?( first)?|{must}(open|create) draft",
        "{must}(sign off( on)?|(be|are|is) signed off)( (like|with) {term})?",
    );
    let rule = |sentence: String| Proposal::new(sentence, target.triggers(), Action::Deny);
    Some(match (forms.position(text)?, target) {
        (0, Target::Commit) => rule("End no commit subject with a full stop.".to_owned())
            .matching(r"\A.*[^.\n]\.$".to_owned()),
        (1, Target::Commit) => rule("Start commit subjects in lower case.".to_owned())
            .matching(r"\A(?:[a-z]+(?:\(.*?\))?!?: )?[A-Z][a-z]".to_owned())
            .unless(GITS_OWN.to_owned()),
        (2, Target::Commit) => rule("Start commit subjects with a capital.".to_owned())
            .matching(r"\A[a-z]+\s".to_owned()),
        (3, Target::PullRequest) => Proposal::new(
            "Open pull requests as drafts.".to_owned(),
            ["run gh pr create".to_owned()],
            Action::Deny,
        )
        .unless(r"\s(?:--draft|-d)\b".to_owned()),
        (4, Target::Commit) => Proposal::new(
            "Sign off commits with `git commit -s`.".to_owned(),
            ["run git commit".to_owned()],
            Action::Deny,
        )
        .unless(r"\s(?:--signoff|-[a-z]*s[a-z]*)\b|Signed-off-by:|--no-edit".to_owned()),
        _ => return None,
    })
}

fn form(text: &str, clause: &Clause, around: &Surroundings) -> Option<Form> {
    let conventional = phrase!(
        "(this (project|repo) )?{must}((use|uses|follow|follows|write|are|is|be|in|adhere to|conform to|stick to|enforces?|written|format|formatted|as|style|with) )*\
         conventional( (format|style|spec|specification|convention|conventions|standard|syntax|prefixes|prefix|[0-9]+|are|is|required|enforced|only))*\
         ( (, )?(like|with) .*)?"
    );
    let named = around.terms.within(text);
    let is_conventional_template = |term: &&str| {
        term.replace(['<', '>', '[', ']'], "").to_lowercase().starts_with("type(")
            || term.starts_with("<type>")
            || term.starts_with("type: ")
    };
    let templated = phrase!(
        "{must}((use|uses|follow|follows|write|are|is|be|in|match|matches|have|take|takes|format|formatted|form|pattern|as|look like|structure) )*\
         (?<forms>{term})( (format|form|pattern))?( (, )?like .*)?"
    );
    let is_templated = templated.is(text)
        && (!text.starts_with('X')
            || clause.context.is_inline
            || words!("format").is_match(&clause.context.topic));
    if conventional.is(text) || is_templated && named.first().is_some_and(is_conventional_template)
    {
        return Some(Form {
            pattern: r"[a-z]+(?:\([^)\n]+\))?!?: \S".to_owned(),
            words: "as Conventional Commits: `type(scope): subject`".to_owned(),
        });
    }
    let prefixed = phrase!(
        "{must}((is|are|be) )?(starts?|begins?|prefix|prefixed) (with|by) (one of |these )?({word} ){0,4}(, )?(like )?(?<forms>{terms}|{quote})( (prefix|prefixes))?( (, )?like .*)?"
    );
    let parts = prefixed
        .parse(text)
        .filter(|_| !clause.is_completed)
        .or_else(|| templated.parse(text).filter(|_| is_templated))?;
    let forms: Vec<&str> =
        parts["forms"].split(' ').filter_map(|word| around.terms.get(word)).collect();
    let is_example = text[..text.find(&parts["forms"])?].contains("like") || !prefixed.is(text);
    let patterns: Vec<String> = forms
        .iter()
        .map(|form| {
            ticket(form).or_else(|| labelled(form)).or_else(|| prefix(form).filter(|_| !is_example))
        })
        .collect::<Option<_>>()?;
    Some(Form {
        pattern: any_of(patterns),
        words: format!("to start like {}", terms::listing(&forms)),
    })
}

/// `PROJ-123`, `[PROJ-123] subject` or `#123`, as a regex.
fn ticket(form: &str) -> Option<String> {
    let opening = if form.starts_with('[') { r"\[" } else { r"\[?" };
    let form = form.trim_start_matches('[');
    let is_number =
        |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit() || "<{#XNn".contains(c));
    if form.strip_prefix('#').is_some_and(|rest| is_number(rest) && !rest.starts_with('#')) {
        return Some(format!(r"{opening}#\d+"));
    }
    let (key, number) = form.split_once('-')?;
    (key.len() > 1 && key.chars().all(|c| c.is_ascii_uppercase()) && is_number(number))
        .then(|| format!(r"{opening}[A-Z][A-Z0-9]+-\d+"))
}

/// `area: summary` or `[area] summary`, as a regex.
fn labelled(form: &str) -> Option<String> {
    let (label, _) = form.split_once(' ')?;
    let name = label.trim_matches(['<', '>', '{', '}', '[', ']', ':']).to_lowercase();
    let pattern = if label.starts_with('[') { r"\[[^\]\n]+\] " } else { r"[^\s:]+: \S" };
    (listed("area scope component module package subsystem topic", &name)
        && label.ends_with([':', ']']))
    .then(|| pattern.to_owned())
}

fn prefix(form: &str) -> Option<String> {
    let word = form.trim_end_matches([':', ' ']);
    if word.chars().all(|c| c.is_ascii_lowercase()) {
        return Some(format!(r"{word}[(!:]"));
    }
    (!form.contains(['<', '{'])).then(|| literal(form))
}

fn required_form(form: Form, target: Target) -> Proposal {
    let proposal = Proposal::new(
        format!("Write {} {}.", target.subject(), form.words),
        target.triggers(),
        Action::Deny,
    );
    match target {
        Target::Commit => {
            proposal.matching(r"\A\S".to_owned()).unless(format!(r"\A{}|{GITS_OWN}", form.pattern))
        }
        Target::PullRequest => {
            proposal.matching(TITLE.to_owned()).unless(format!("{TITLE}{}", form.pattern))
        }
    }
}

/// "Every commit message must include `Refs: #123`."
fn required_text(text: &str, target: Target, around: &Surroundings) -> Option<Proposal> {
    let forms = phrase!(
        "{must}(includes?|contains?|have|has|carry|carries|references?|mentions?|ends? with|needs?|add|link|cite) \
         ({word} ){0,4}(, )?(like )?(?<text>{term}|{quote})( (section|trailer|line|footer|heading))?"
    );
    let wanted = around.terms.get(&forms.parse(text)?["text"])?;
    let fixed = wanted
        .split(['<', '{', '…'])
        .next()?
        .trim_end_matches(|c: char| c.is_ascii_digit() || " .N".contains(c));
    let fixed = fixed.split_inclusive(':').next()?;
    // Without "must", it may only say how to write a reference where there is one.
    let action = if words!("must|always").is_match(text) { Action::Deny } else { Action::Remind };
    let is_literal = !words!("like").is_match(text) || fixed.ends_with([':', '#']);
    let pattern = ticket(wanted).or_else(|| {
        (is_literal && fixed.len() > 3 && !terms::is_path(wanted) && !terms::is_command(wanted))
            .then(|| literal(fixed))
    })?;
    let proposal =
        Proposal::new(format!("Put `{wanted}` in {}.", target.name()), target.triggers(), action);
    Some(match target {
        Target::Commit
            if fixed.eq_ignore_ascii_case("signed-off-by:")
                || fixed.eq_ignore_ascii_case("signed-off-by") =>
        {
            shape("sign off", target)?
        }
        Target::Commit => {
            proposal.matching(r"\A\S".to_owned()).unless(format!("{pattern}|{GITS_OWN}"))
        }
        Target::PullRequest => proposal.matching(r"\s(?:--body|-b)[= ]".to_owned()).unless(pattern),
    })
}

impl Target {
    fn triggers(self) -> Vec<String> {
        match self {
            Self::Commit => vec!["commit".to_owned()],
            Self::PullRequest => vec!["run gh pr create".to_owned(), "run gh pr edit".to_owned()],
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
