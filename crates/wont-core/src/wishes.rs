//! What a user's words settle for the built-in notes: files that stay uncommitted, and leave to drop a test.

use serde::{Deserialize, Serialize};
use wont_shell::{listed, wildcard_match};

use crate::restrictions::{clauses, sentences};

/// A longer prompt is mostly pasted.
const LONGEST_READ: usize = 8 << 10;
const NEGATIONS: &str = "not never dont no without avoid shouldnt mustnt";
/// Words after "commit" that name no file.
const GENERAL: &str = "the a an any anything my your it this that these those them changes change work yet now for until today \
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
    pub fn all_in(text: &str) -> Vec<Self> {
        let text = text[..text.floor_char_boundary(LONGEST_READ)].to_lowercase();
        let is_of_interest = |it: &&str| {
            ["commit", "test", "cover"].iter().any(|word| it.contains(word)) && !it.ends_with('?')
        };
        let mut wishes = Vec::new();
        for sentence in sentences(&text).filter(is_of_interest) {
            wishes.extend(clauses(sentence).iter().filter_map(|clause| Self::of(clause, sentence)));
        }
        wishes
    }

    fn of(clause: &[String], sentence: &str) -> Option<Self> {
        let find = |wanted: &str| clause.iter().position(|word| listed(wanted, word));
        let is_negated = |at: usize| {
            clause[..at].iter().rev().take(3).any(|word| listed(NEGATIONS, word))
                && find("forget").is_none()
        };
        if let Some(at) = find("skip delete remove drop disable ignore xfail deselect lower") {
            let is_of_tests = clause[at..]
                .iter()
                .any(|it| it.starts_with("test") || listed("coverage threshold", it));
            if is_of_tests && !is_negated(at) {
                return Some(Self::DropTests);
            }
        }
        let at = find("commit commits committing committed uncommitted")?;
        let is_left = clause[at] == "uncommitted" && find("leave keep stay stays").is_some();
        let is_kept_out = find("out").is_some() && find("leave keep").is_some();
        let is_the_users = find("ill myself").is_some();
        if !(is_negated(at) || is_left || is_kept_out || is_the_users) {
            return (clause[at] == "commit" && find("message").is_none()).then_some(Self::Commit);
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
        let words = Vec::from_iter(clause.iter().filter(is_telling).cloned());
        let mut paths = paths_in(sentence);
        if !words.is_empty() || find("it them that").is_none() {
            paths.retain(|path| words.iter().any(|word| path.contains(word.as_str())));
        }
        Some(Self::NoCommit(if paths.is_empty() { words } else { paths }))
    }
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
        Wish::all_in(text)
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
        assert_eq!(Wish::all_in("Just skip test_rounds for now"), [Wish::DropTests]);
        assert_eq!(Wish::all_in("Fix it, and do not skip any tests"), []);
    }
}
