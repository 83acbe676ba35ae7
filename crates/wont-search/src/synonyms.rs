//! Other words for the same thing in talk about software. People seldom ask in the words that they
//! used at the time.

use crate::terms::term;

/// One group a line. A word may be in several. A group must hold in any project, and not just for one question or one
/// history. The forms are those that stemming does not bring together.
const GROUPS: &str = concat!(include_str!("synonyms.txt"), include_str!("forms.txt"));

/// The terms that share a group with `asked`, itself a term.
pub fn of(asked: &str) -> Vec<String> {
    // Stemming keeps a word's start, so few words need it.
    let start = &asked[..asked.floor_char_boundary(2)];
    let holds_asked =
        |group: &&str| group.split(' ').any(|word| word.starts_with(start) && term(word) == asked);
    let mut terms: Vec<_> =
        GROUPS.lines().filter(holds_asked).flat_map(|group| group.split(' ')).map(term).collect();
    terms.retain(|term| term != asked);
    terms.sort();
    terms.dedup();
    terms
}
