//! Reads an instruction file, and proposes a rule for each directive that it recognises for sure.
//!
//! Markdown becomes passages (`markdown`), a passage becomes a skeleton of plain words with its
//! code set aside (`wording`, `terms`), and the skeleton becomes statements. A shape has to account
//! for every word of a statement, and nothing around it may look like a limit (`doubt`). A wrong
//! rule costs more than a missed one, since what is not taken is still listed.

mod document;
mod doubt;
mod files;
mod grammar;
mod located;
mod markdown;
mod mentions;
mod place;
mod proposal;
mod reading;
mod setting;
mod shapes;
mod statement;
mod terms;
mod timing;
mod wording;

use std::collections::HashSet;
use std::ops::RangeInclusive;

use self::document::Document;
pub use self::located::{Located, located};
pub use self::mentions::{Cited, Mention, Runner, mentions};
pub use self::place::Reach;
pub use self::proposal::Proposal;
use self::reading::Reading;

/// A paragraph, list item, table row or fenced command that tells the agent what to do.
#[derive(Clone, Debug, PartialEq)]
pub struct Directive {
    /// Counted from 1.
    pub lines: RangeInclusive<usize>,
    /// As written, on one line and without emphasis.
    pub words: String,
    /// Empty where keeping the directive takes judgement.
    pub proposals: Vec<Proposal>,
}

/// The directives of one file, in order. A rule that the file states twice is proposed once. A
/// passage that is taken only in part comes twice: with its proposals, and then with none.
pub fn read(markdown: &str, reach: &Reach) -> Vec<Directive> {
    let document = Document::new(markdown::passages(markdown));
    let readings: Vec<Reading> =
        document.entries.iter().map(|entry| reading::read(entry, &document, reach)).collect();
    let mut directives = Vec::new();
    let mut proposed = HashSet::new();
    for (at, (entry, reading)) in document.entries.iter().zip(&readings).enumerate() {
        let passage = &entry.passage;
        let directive = |proposals| Directive {
            lines: passage.lines.clone(),
            words: passage.quotation(),
            proposals,
        };
        let mut proposals = reading.proposals.clone();
        proposals.retain(|proposal| proposed.insert(proposal.sentence.clone()));
        if !proposals.is_empty() {
            directives.push(directive(proposals));
        }
        // The items of a list speak for an intro that they complete.
        let is_completed = passage.text.ends_with(':')
            && document.entries.get(at + 1).is_some_and(|next| next.completes(entry));
        if reading.has_more && !is_completed {
            directives.push(directive(Vec::new()));
        }
    }
    directives
}

/// The first line and the words of every passage, as [`read`] gives them for a directive.
pub fn passages(markdown: &str) -> Vec<(usize, String)> {
    markdown::passages(markdown)
        .iter()
        .map(|passage| (*passage.lines.start(), passage.quotation()))
        .collect()
}
