//! A rule as a sentence, for a reader who does not know the rule language.

use jiff::civil::{DateTime, Time};
use regex_syntax::hir::HirKind;

use super::Check;
use super::clause::split;
use super::{Condition, Need, Touch, Trigger};
use crate::spec::{Action, RuleSpec};
use crate::text::{count, one_line};

const ENDING: &str = "ending a turn";

impl RuleSpec {
    /// All that the rule does, as in "Asks you before running `git push`, on branch `main`." `None` without `when`.
    pub fn in_words(&self, until: Option<DateTime>) -> Option<String> {
        let (acts, moments) = self.occasions();
        let verb = match self.action {
            Action::Tell => "shows the agent this note when",
            // Nobody can be asked at the end of a turn.
            Action::Ask if acts == ENDING => "reminds the agent before",
            Action::Remind => "reminds the agent before",
            Action::Ask => "asks you before",
            Action::Deny => "blocks",
        };
        let mut openings = Vec::new();
        if !acts.is_empty() {
            openings.push(format!("{verb} {acts}"));
        }
        if !moments.is_empty() {
            openings.push(format!("shows the agent this note {moments}"));
        }
        let opening = openings.join(", and ");
        let (first, rest) = opening.split_at_checked(1)?;
        let mut parts = vec![first.to_uppercase() + rest];
        parts.extend(self.conditions_in_words());
        let text = self.text_noun();
        if let Some(pattern) = &self.pattern {
            parts.push(format!("if {text} matches {}", code(pattern)));
        }
        if let Some(check) = &self.check {
            parts.extend(check.parse().ok().map(|check: Check| format!("if {}", check.in_words())));
        }
        if let Some(pattern) = &self.unless {
            let subject = match self.near {
                Some(0) => "the same line".to_owned(),
                Some(lines) => format!("anything within {}", count(lines, "line")),
                None => text.replace("the new text", "the file"),
            };
            parts.push(format!("unless {subject} matches {}", code(pattern)));
        }
        let needs = Vec::from_iter(self.needs.iter().filter_map(|clause| need(clause)));
        if needs.len() < self.needs.len() {
            parts.push("each time".to_owned());
        }
        if !needs.is_empty() {
            parts.push(format!("unless {}", needs.join(" and ")));
        }
        if let Some(end) = until {
            let form = if end.time() == Time::MAX { "%F" } else { "%F %R" };
            parts.push(format!("until {}", end.strftime(form)));
        }
        Some(parts.join(", ") + ".")
    }

    /// When the note matters and what it asks, with no regex, for an agent that has only the note's text to go by.
    pub fn occasion_in_words(&self) -> Option<String> {
        let lasting = |clause: &&String| !matches!(Trigger::parse(clause), Ok(Trigger::Start));
        let when = self.when.iter().filter(lasting).cloned().collect();
        let (acts, moments) = Self { when, ..self.clone() }.occasions();
        let acts = if acts.is_empty() { acts } else { format!("when {acts}") };
        let occasions = Vec::from_iter([acts, moments].into_iter().filter(|it| !it.is_empty()));
        if occasions.is_empty() {
            return None;
        }
        let mut parts = [vec![occasions.join(", and ")], self.conditions_in_words()].concat();
        if let Some(pattern) = &self.pattern {
            parts.push(match (plain_words(pattern), self.breaks.first()) {
                (Some(words), _) => format!("if {} has {words}", self.text_noun()),
                (None, Some(example)) => format!("in cases such as {}", code(example)),
                (None, None) => "in some cases".to_owned(),
            });
        }
        if let Some(words) = self.unless.as_deref().and_then(plain_words) {
            parts.push(format!("unless it has {words}"));
        }
        let mut sentences = vec![format!("This applies {}.", parts.join(", "))];
        let needs = Vec::from_iter(self.needs.iter().filter_map(|clause| need(clause)));
        if !needs.is_empty() {
            sentences.push(format!("The agent goes ahead only once {}.", needs.join(" and ")));
        } else if self.action == Action::Ask {
            sentences.push("Ask the user first.".to_owned());
        }
        Some(sentences.join(" "))
    }

    /// The acts that a rule can stop, and the moments at which it can only speak.
    fn occasions(&self) -> (String, String) {
        let (mut acts, mut moments) = (Vec::<(&str, Vec<String>)>::new(), Vec::new());
        for clause in &self.when {
            let (Ok(trigger), rest) = (Trigger::parse(clause), split(clause).1) else { continue };
            let (verb, object) = match trigger {
                Trigger::Run(_) | Trigger::Line(_) => ("running", command(rest)),
                Trigger::Commit => ("committing", String::new()),
                Trigger::CommitOf(_) => ("committing", files(rest)),
                Trigger::Write(Touch::Any, _) => ("changing", files(rest)),
                Trigger::Write(Touch::Create, _) => ("creating", files(rest)),
                Trigger::Write(Touch::Edit, _) => ("editing", files(rest)),
                Trigger::Write(Touch::Delete, _) if self.pattern.is_some() => {
                    ("taking text out of", files(rest))
                }
                Trigger::Write(Touch::Delete, _) => ("deleting", files(rest)),
                Trigger::Read(_) => ("reading", files(rest)),
                Trigger::Tool(name) if name == "*" => ("using", "any tool".to_owned()),
                Trigger::Tool(_) => ("using", format!("the tool {}", code(rest))),
                Trigger::Stop => (ENDING, String::new()),
                Trigger::Fail(_) | Trigger::Prompt | Trigger::Start => {
                    moments.push(match trigger {
                        Trigger::Fail(_) => format!("when {} fails", command(rest)),
                        Trigger::Prompt => "when you send a prompt".to_owned(),
                        _ => "when a session starts".to_owned(),
                    });
                    continue;
                }
            };
            match acts.last_mut() {
                Some((last, objects))
                    if *last == verb && !object.is_empty() && !objects.contains(&String::new()) =>
                {
                    objects.push(object)
                }
                _ => acts.push((verb, vec![object])),
            }
        }
        let act = |(verb, objects): &(&str, Vec<String>)| {
            format!("{verb} {}", either(objects)).trim_end().to_owned()
        };
        (Vec::from_iter(acts.iter().map(act)).join(", or "), either(&moments))
    }

    /// What `match` is tried on.
    fn text_noun(&self) -> &'static str {
        let noun = |trigger| match trigger {
            Trigger::Run(_) => "the command",
            Trigger::Line(_) => "the command line",
            Trigger::Commit => "the message",
            Trigger::Write(Touch::Delete, _) => "that text",
            Trigger::CommitOf(_) | Trigger::Write(..) => "the new text",
            Trigger::Read(_) => "the path",
            Trigger::Tool(_) => "its input",
            Trigger::Fail(_) => "the error",
            Trigger::Prompt => "the prompt",
            Trigger::Stop => "the reply",
            Trigger::Start => "the text",
        };
        let nouns = self.when.iter().filter_map(|clause| Trigger::parse(clause).ok()).map(noun);
        nouns.reduce(|one, other| if one == other { one } else { "the text" }).unwrap_or("the text")
    }

    fn conditions_in_words(&self) -> Vec<String> {
        let (mut phrases, mut branches) = (Vec::new(), Vec::new());
        for clause in &self.conditions {
            let Ok(condition) = Condition::parse(clause) else { continue };
            let (condition, holds, rest) = match condition {
                Condition::Not(inner) => (*inner, false, split(split(clause).1).1),
                plain => (plain, true, split(clause).1),
            };
            phrases.push(match (condition, holds) {
                (Condition::Branch(_), true) => {
                    branches.push(files(rest));
                    continue;
                }
                (Condition::Branch(_), false) => format!("on any branch but {}", files(rest)),
                (Condition::Wrote(_), true) => format!("after a change to {}", files(rest)),
                (Condition::Wrote(_), false) => format!("with no change to {}", files(rest)),
                (Condition::Staged(_), true) => format!("if the commit includes {}", files(rest)),
                (Condition::Staged(_), false) => format!("if the commit lacks {}", files(rest)),
                (Condition::In(_), true) => format!("in {}", folder(rest)),
                (Condition::In(_), false) => format!("outside {}", folder(rest)),
                (_, true) => "if the file is committed".to_owned(),
                (_, false) => "if the file is not committed yet".to_owned(),
            });
        }
        if !branches.is_empty() {
            phrases.insert(0, format!("on branch {}", either(&branches)));
        }
        phrases
    }
}

/// The words of a regex that only lists some, as `\bas any\b|@ts-ignore` does.
fn plain_words(pattern: &str) -> Option<String> {
    let bare = pattern.replace("(?i)", "").replace(r"\b", "");
    let word = |choice: &str| match regex_syntax::parse(choice).ok()?.kind() {
        HirKind::Literal(literal) => Some(code(&String::from_utf8_lossy(&literal.0))),
        _ => None,
    };
    Some(either(&bare.split('|').map(word).collect::<Option<Vec<_>>>()?))
}

/// `None` for `approval`, which nothing meets beforehand.
fn need(clause: &str) -> Option<String> {
    let choice = |clause: &str| {
        let rest = split(clause).1;
        Some(match Need::parse(clause).ok()? {
            Need::Ran(_) if rest.eq_ignore_ascii_case("@tests") => "the tests have passed".into(),
            Need::Ran(_) => format!("{} has passed", command(rest)),
            Need::Wrote(_) => format!("it has changed {}", files(rest)),
            Need::WroteThisTurn(_) => {
                format!("it has changed {} this turn", files(rest.trim_end_matches("this turn")))
            }
            Need::Read(_) => format!("it has read {}", files(rest)),
            Need::ReadIt => "it has read that file".to_owned(),
            Need::Approval | Need::Any(_) => return None,
        })
    };
    let choices: Vec<_> =
        Need::split_choices(clause).into_iter().map(choice).collect::<Option<_>>()?;
    Some(if choices.len() > 1 {
        format!("either {}", choices.join(" or "))
    } else {
        choices.concat()
    })
}

fn command(line: &str) -> String {
    match line.trim_matches('`') {
        "" | "*" => "any command".to_owned(),
        set if set.eq_ignore_ascii_case("@tests") => "the tests".to_owned(),
        line => code(line),
    }
}

fn folder(name: &str) -> String {
    if name == "." { "the project's root".to_owned() } else { code(name) }
}

fn files(globs: &str) -> String {
    let name = |glob: &str| match glob.to_lowercase().as_str() {
        "@tests" => "tests".to_owned(),
        "@source" => "source code".to_owned(),
        "@docs" => "docs".to_owned(),
        "@migrations" => "migrations".to_owned(),
        "@architecture" => "schemas, contracts or deployment files".to_owned(),
        "*" | "**" => "any file".to_owned(),
        _ => code(glob),
    };
    let has_quotes = globs.contains(['"', '\'']);
    let words = shlex::split(globs).filter(|_| has_quotes);
    let words = words.unwrap_or_else(|| globs.split_whitespace().map(str::to_owned).collect());
    let (mut included, mut excluded) = (Vec::new(), Vec::new());
    for word in words.iter().map(|word| word.trim_end_matches(',').trim_matches('`')) {
        match word.strip_prefix('!') {
            Some(glob) => excluded.push(name(glob)),
            None => included.push(name(word)),
        }
    }
    let included = if included.is_empty() { "any file".to_owned() } else { either(&included) };
    if excluded.is_empty() {
        included
    } else {
        format!("{included} (but not {})", either(&excluded))
    }
}

fn either(items: &[String]) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} or {last}", first.join(", ")),
        _ => items.concat(),
    }
}

/// A Markdown code span, whatever the text holds.
fn code(text: &str) -> String {
    let text = one_line(text);
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
    let (fence, gap) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{gap}{text}{gap}{fence}")
}

#[cfg(test)]
mod tests {
    use crate::note::Note;

    fn note(keys: &str) -> Note {
        Note::parse_with(&format!("---\n{keys}\n---\nText."), |_, _| Ok(())).unwrap()
    }

    #[test]
    fn every_key_of_a_rule_is_in_its_sentence() {
        for (keys, sentence) in [
            (
                "when: [run npm, run yarn, commit]\naction: deny",
                "Blocks running `npm` or `yarn`, or committing.",
            ),
            (
                "when: run git push\nif: [branch main, branch dev, not in web]\nneeds: approval\naction: ask\nuntil: 2099-03-01",
                "Asks you before running `git push`, on branch `main` or `dev`, outside `web`, each time, until 2099-03-01.",
            ),
            (
                "when: commit\nif: wrote @source\nneeds: [ran tox or ran @tests, wrote CHANGELOG.md this turn]\naction: remind",
                "Reminds the agent before committing, after a change to source code, unless either `tox` has passed or \
                 the tests have passed and it has changed `CHANGELOG.md` this turn.",
            ),
            (
                "when: write *.rs !build.rs\nmatch: unsafe\nunless: SAFETY\nnear: 2",
                "Shows the agent this note when changing `*.rs` (but not `build.rs`), if the new text matches `unsafe`, \
                 unless anything within 2 lines matches `SAFETY`.",
            ),
            (
                "when: delete @tests\nmatch: '`a`'\naction: deny",
                "Blocks taking text out of tests, if that text matches `` `a` ``.",
            ),
            (
                "when: fail\nmatch: EADDRINUSE\naction: deny",
                "Shows the agent this note when any command fails, if the error matches `EADDRINUSE`.",
            ),
        ] {
            let note = note(keys);
            assert_eq!(note.spec.in_words(note.until).as_deref(), Some(sentence));
        }
        assert_eq!(note("kind: fact").spec.in_words(None), None);
    }

    #[test]
    fn an_occasion_has_no_regex() {
        let occasion = |keys| note(keys).spec.occasion_in_words();
        for (keys, sentence) in [
            (
                "when: [start, write @migrations]\nmatch: '\\bDROP\\b|TRUNCATE'\nif: committed",
                "This applies when changing migrations, if the file is committed, if the text has `DROP` or `TRUNCATE`.",
            ),
            (
                "when: delete @tests\nmatch: 'assert\\w*'\naction: ask",
                "This applies when taking text out of tests, in some cases. Ask the user first.",
            ),
            (
                "when: commit\nneeds: ran pnpm lint",
                "This applies when committing. The agent goes ahead only once `pnpm lint` has passed.",
            ),
        ] {
            assert_eq!(occasion(keys).as_deref(), Some(sentence));
        }
        assert_eq!(occasion("when: start"), None);
    }
}
