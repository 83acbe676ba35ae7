//! How much of a text another has kept. Only words count, and not their order, so no formatter makes a difference.

use std::collections::HashMap;

/// Less than about a line, put in other words, is an edit like any other.
const FEWEST_LETTERS: usize = 40;

/// How often each word stands in a text.
pub(super) struct Words(HashMap<Vec<u8>, usize>);

impl Words {
    pub fn of(text: &[u8]) -> Self {
        let mut words = HashMap::new();
        let parts = text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
        for word in parts.filter(|word| !word.is_empty()) {
            // A script without spaces has no words that would outlast a new line break.
            for piece in word.chunk_by(|one, next| one.is_ascii() && next.is_ascii()) {
                *words.entry(piece.to_ascii_lowercase()).or_default() += 1;
            }
        }
        Self(words)
    }

    /// Whether `after` has every word of this text.
    pub fn is_within(&self, after: &Self) -> bool {
        self.letters_beyond(&[after]) == 0
    }

    /// Whether most of what this text added to `committed` is missing from `after`.
    pub fn is_mostly_lost(&self, committed: &Self, after: &Self) -> bool {
        let lost = self.letters_beyond(&[committed, after]);
        lost * 2 > self.letters_beyond(&[committed])
            && (lost >= FEWEST_LETTERS || lost * 2 > self.letters_beyond(&[]))
    }

    /// Whether `other` is this text under another name, give or take a few words.
    pub fn lives_on_in(&self, committed: &Self, other: &Self) -> bool {
        self.letters_beyond(&[committed, other]) * 5 <= self.letters_beyond(&[committed])
            && other.letters_beyond(&[self]) * 2 <= other.letters_beyond(&[])
    }

    /// The length of the words that this text has more often than any of the others.
    fn letters_beyond(&self, others: &[&Self]) -> usize {
        let surplus = |(word, times): (&Vec<u8>, &usize)| {
            let most = others.iter().filter_map(|other| other.0.get(word)).max();
            times.saturating_sub(*most.unwrap_or(&0)) * word.len()
        };
        self.0.iter().map(surplus).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_lost(committed: &str, before: &str, after: &str) -> bool {
        let [committed, before, after] =
            [committed, before, after].map(|it| Words::of(it.as_bytes()));
        before.is_mostly_lost(&committed, &after)
    }

    #[test]
    fn only_the_unsaved_part_of_a_file_counts() {
        let committed = "export const rate = 19;\n".repeat(200);
        let before = committed.clone()
            + "export function refund(order) { return order.total - order.shipping; }";
        assert!(is_lost(&committed, &before, &(committed.clone() + "// generated")));
        assert!(!is_lost(&committed, &before, &before.replace("rate", "tax")));
        assert!(!is_lost(&committed, &(committed.clone() + "v1"), &(committed.clone() + "v2")));
    }

    #[test]
    fn layout_quotes_case_and_order_are_no_loss() {
        let before = "import {b,a} from 'x'\nconst colour='#FFAA00';if(a){b(1,2)}";
        let after = "import { a, b } from \"x\";\r\nconst colour = \"#ffaa00\";\r\nif (a) {\r\n  b(1, 2);\r\n}\r\n";
        assert!(!is_lost("", before, after));
        assert!(!is_lost("", "合計を計算してから税を加える", "合計を計算して\nから税を加える"));
        assert!(is_lost("", before, "# New project\n"));
    }
}
