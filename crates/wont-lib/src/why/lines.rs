//! Finds a file's lines in the text of an edit, however a formatter has laid either out.

use std::collections::HashMap;

use aho_corasick::AhoCorasick;
use anyhow::Result;
use wont_core::past_tasks::{is_layout, squeezed};
use wont_shell::listed;

const COMMENT_MARKS: &str = "# // -- /* <!-- %";

pub(super) struct Lines {
    /// Each as [`squeezed`] leaves it.
    pub texts: Vec<String>,
    /// Each distinct one, in the order of the searcher's patterns.
    distinct: Vec<String>,
    searcher: AhoCorasick,
}

impl Lines {
    pub fn of(file: &str) -> Result<Self> {
        let texts = Vec::from_iter(file.lines().map(squeezed));
        let mut distinct = Vec::from_iter(texts.iter().filter(|it| !it.is_empty()).cloned());
        distinct.sort_unstable();
        distinct.dedup();
        Ok(Self { searcher: AhoCorasick::new(&distinct)?, texts, distinct })
    }

    /// How often each line stands in a text. Part of a longer word or number is not it, nor is a line that is
    /// commented out.
    pub fn counts_in(&self, text: &str) -> HashMap<&str, usize> {
        let (mut whole, mut gaps, mut commented) = (String::new(), Vec::new(), Vec::new());
        for line in text.lines() {
            let start = whole.len();
            for letter in line.chars() {
                if is_layout(letter) { gaps.push(whole.len()) } else { whole.push(letter) }
            }
            gaps.push(whole.len());
            let marks = |length: &usize| {
                whole.get(start..start + length).is_some_and(|it| listed(COMMENT_MARKS, it))
            };
            commented.extend((1..=4).find(marks).map(|length| start + length));
        }
        let is_edge = |at: usize| {
            let is_in_word = whole[..at].ends_with(char::is_alphanumeric)
                && whole[at..].starts_with(char::is_alphanumeric);
            !is_in_word || gaps.binary_search(&at).is_ok()
        };
        let mut counts = HashMap::new();
        for found in self.searcher.find_overlapping_iter(&whole) {
            if is_edge(found.start())
                && is_edge(found.end())
                && commented.binary_search(&found.start()).is_err()
            {
                *counts.entry(&*self.distinct[found.pattern()]).or_default() += 1;
            }
        }
        counts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_found_in_any_layout_but_not_inside_another_or_in_a_comment() {
        let lines = Lines::of("LIMIT = 10\nmigrate(force)\n  verify(payload,\n# Why so").unwrap();
        let counts =
            lines.counts_in("LIMIT = 1000\n# migrate(force)\nverify(payload, key)\n#  Why so");
        assert_eq!(counts, HashMap::from([("verifypayload", 1), ("#Whyso", 1)]));
    }
}
