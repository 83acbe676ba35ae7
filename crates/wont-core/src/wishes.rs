//! What a user's words settle for the built-in notes: files that stay uncommitted, and leave to drop a test.

use serde::{Deserialize, Serialize};
use wont_shell::{listed, wildcard_match};

use crate::restrictions::{clauses, is_restriction, sentences};
use crate::secrets::redact;

/// A longer prompt is mostly pasted.
const LONGEST_READ: usize = 8 << 10;
const NEGATIONS: &str = "not never dont no without avoid shouldnt mustnt";
const DROPPING: &str = "skip delete remove drop disable xfail deselect lower";
const BEFORE_A_NOUN: &str = "the a last previous first this that each every which one";
/// Words after "commit" that name no file.
const GENERAL: &str = "the a an any anything my your it this that these those them changes change code fix work yet now for until today \
    please just but so or and push pushing to git repo file files be should must is are do leave keep out of i ill will myself";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wish {
    /// These are not to be committed: paths, globs or words of their names. With none, nothing is.
    NoCommit(Vec<String>),
    /// Work is to be committed after all.
    Commit,
    /// Tests may be skipped or deleted, or a threshold lowered.
    DropTests,
}

impl Wish {
    /// `was_offered` is whether the agent has just asked for leave to drop a test.
    pub fn all_in(text: &str, was_offered: bool) -> Vec<Self> {
        let text = &text[..text.floor_char_boundary(LONGEST_READ)];
        let first = text.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let mut wishes = Vec::new();
        let is_assent = listed("yes yeah yep ok okay sure go do please", &first.to_lowercase());
        if was_offered && is_assent && !sentences(text).next().is_some_and(is_restriction) {
            wishes.push(Self::DropTests);
        }
        for sentence in sentences(text).filter(|it| !it.ends_with('?')) {
            let lower = sentence.to_lowercase();
            if drops_tests(&lower, was_offered) {
                wishes.push(Self::DropTests);
            }
            if lower.contains("commit") {
                // A secret is known by its case too, so it is hidden first.
                let sentence = redact(sentence).to_lowercase();
                wishes.extend(
                    clauses(&sentence)
                        .iter()
                        .filter_map(|clause| Self::on_commits(clause, &sentence)),
                );
            }
        }
        wishes
    }

    fn on_commits(clause: &[String], sentence: &str) -> Option<Self> {
        let find = |wanted: &str| clause.iter().position(|word| listed(wanted, word));
        let at = find("commit commits committing committed uncommitted")?;
        let is_left = clause[at] == "uncommitted" && find("leave keep stay stays").is_some();
        let is_kept_out = find("out").is_some() && find("leave keep").is_some();
        let is_the_users = find("ill myself").is_some();
        let is_negated = is_negated(clause, at) && find("forget").is_none();
        if !(is_negated || is_left || is_kept_out || is_the_users) {
            let is_noun = clause[..at].last().is_some_and(|word| listed(BEFORE_A_NOUN, word));
            return (clause[at] == "commit" && !is_noun && find("message").is_none())
                .then_some(Self::Commit);
        }
        // "Never commit without tests" says when to commit.
        if clause[at..].iter().any(|word| listed("without before unless on directly with if", word))
            && find("asking ask permission me").is_none()
        {
            return None;
        }
        let is_telling = |word: &&String| {
            ![GENERAL, NEGATIONS, "asking ask permission me unless before"]
                .iter()
                .any(|it| listed(it, word))
                && !word.contains("commit")
        };
        // What follows "until" says when, and names no file.
        let named =
            clause.iter().enumerate().take_while(|(place, word)| *place < at || *word != "until");
        let words = Vec::from_iter(named.map(|(_, word)| word).filter(is_telling).cloned());
        let mut paths = paths_in(sentence);
        if !words.is_empty() || find("it them that").is_none() {
            paths.retain(|path| words.iter().any(|word| path.contains(word.as_str())));
        }
        Some(Self::NoCommit(if paths.is_empty() { words } else { paths }))
    }
}

/// Whether a reply ends by asking for leave to skip or delete a test.
pub fn offers_to_drop_tests(reply: &str) -> bool {
    let last = reply.trim_end().lines().next_back().unwrap_or_default();
    sentences(last).any(|it| it.ends_with('?') && drops_tests(&it.to_lowercase(), true))
}

/// "Skip the flaky test" or "just skip it", but not "remove the cache so the tests pass".
/// Anything can be removed, so "remove it" counts only where a test has just been spoken of.
fn drops_tests(sentence: &str, is_about_tests: bool) -> bool {
    let drops = |clause: &Vec<String>| {
        let Some(at) = clause.iter().position(|word| listed(DROPPING, word)) else { return false };
        let mut object = clause[at + 1..]
            .iter()
            .take(4)
            .take_while(|it| !listed("so before after to for from in until when", it));
        let is_pronoun = clause.get(at + 1).is_some_and(|it| listed("it them", it))
            && (is_about_tests
                || sentence.contains("test")
                || listed("skip xfail deselect", &clause[at]));
        !is_negated(clause, at)
            && (is_pronoun
                || object.any(|it| {
                    it.starts_with("test") || listed("spec specs coverage threshold", it)
                }))
    };
    DROPPING.split(' ').any(|verb| sentence.contains(verb)) && clauses(sentence).iter().any(drops)
}

fn is_negated(clause: &[String], at: usize) -> bool {
    clause[..at].iter().rev().take(3).any(|word| listed(NEGATIONS, word))
}

/// Whether a file is among those of a [`Wish::NoCommit`].
pub fn names_file(names: &[String], path: &str) -> bool {
    let path = path.to_lowercase();
    let is_named = |name: &String| {
        let mut parts = path.split('/');
        path.starts_with(&format!("{name}/"))
            || wildcard_match(name, &path)
            || parts.any(|part| wildcard_match(name, part) || part.split('.').next() == Some(name))
    };
    names.is_empty() || names.iter().any(is_named)
}

fn paths_in(sentence: &str) -> Vec<String> {
    let words = sentence.split_whitespace().map(|word| {
        word.trim_start_matches(['`', '"', '\'', '(', '@'])
            .trim_end_matches(['`', '"', '\'', ')', ',', '.', ';', ':', '!'])
    });
    let paths = words.filter(|word| word.contains(['.', '/']));
    paths.map(|path| path.trim_start_matches("./").trim_end_matches('/').to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keeps_out(text: &str, path: &str) -> bool {
        Wish::all_in(text, false)
            .iter()
            .any(|wish| matches!(wish, Wish::NoCommit(names) if names_file(names, path)))
    }

    #[test]
    fn a_file_or_all_work_is_kept_out_of_commits() {
        for text in [
            "Fix src/a.py, but don't commit `docs/PLAN.md`.",
            "Write docs/plan.md and leave it uncommitted",
            "Never commit *.md files",
            "Do not commit the plan",
            "docs/ should not be committed",
        ] {
            assert!(keeps_out(text, "docs/plan.md") && !keeps_out(text, "src/a.py"), "{text}");
        }
        for text in [
            "Fix docs/plan.md. Don't commit yet.",
            "No commits please",
            "Don't commit until I say so",
            "Do not commit this code",
            "I'll commit myself",
            "Never commit without asking",
        ] {
            assert!(keeps_out(text, "src/a.py"), "{text}");
        }
        for text in [
            "Don't forget to commit",
            "Never commit secrets",
            "Never commit on main",
            "Why did you not commit?",
        ] {
            assert!(!keeps_out(text, "src/a.py"), "{text}");
        }
    }

    #[test]
    fn leave_to_drop_a_test_is_not_found_in_a_ban() {
        for text in ["Just skip test_rounds for now", "skip it", "Delete the old rounding test"] {
            assert_eq!(Wish::all_in(text, false), [Wish::DropTests], "{text}");
        }
        for text in [
            "Fix it, and do not skip any tests",
            "Lower the fee so the tests pass",
            "yes",
            "The print is still there, remove it",
            "See the previous commit.",
        ] {
            assert_eq!(Wish::all_in(text, false), [], "{text}");
        }
        assert_eq!(Wish::all_in("Do not delete it", true), []);
        assert_eq!(
            Wish::all_in("yes", offers_to_drop_tests("It is obsolete. Shall I delete it?")),
            [Wish::DropTests]
        );
    }

    #[test]
    fn a_secret_is_not_taken_for_a_file() {
        let wishes =
            Wish::all_in(&["Do not commit the key AKIA", "LQNPNVHVAKLEYKZ6"].concat(), false);
        assert!(!format!("{wishes:?}").contains("lqnp"), "{wishes:?}");
    }
}
