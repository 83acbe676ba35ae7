//! Reads an instruction file, and proposes a rule for each directive that it recognises for sure.
//!
//! Markdown becomes passages (`markdown`), a passage becomes a skeleton of plain words with its
//! code set aside (`wording`, `terms`), and the skeleton becomes clauses that carry what headings
//! and list intros said (`clause`, `context`). A shape then has to account for every word of a
//! clause. A wrong rule costs more than a missed one, so one word that might be a condition leaves
//! the directive unchecked.

mod acts;
mod ban;
mod clause;
mod context;
mod grammar;
mod limits;
mod located;
mod markdown;
mod mentions;
mod place;
mod shapes;
mod terms;
mod timing;
mod wording;

use std::ops::RangeInclusive;

use wont_core::spec::RuleSpec;

use self::clause::Surroundings;
pub use self::located::{Located, located};
use self::markdown::Passage;
pub use self::mentions::{Cited, Mention, Runner, mentions};
pub use self::place::Reach;
use self::terms::Terms;

/// Passages are read with at most this many others of their section, which keeps the work linear.
const NEIGHBOURS: usize = 200;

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

#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    /// What the rule enforces, in words that need no context.
    pub sentence: String,
    pub spec: RuleSpec,
}

/// The directives of one file, in order. A rule that the file states twice is proposed once.
pub fn read(markdown: &str, reach: &Reach) -> Vec<Directive> {
    let passages = markdown::passages(markdown);
    let mut directives: Vec<Directive> = Vec::new();
    let mut proposed = std::collections::HashSet::new();
    for section in passages.chunk_by(|one, next| one.headings == next.headings) {
        for mut directive in read_section(section, reach) {
            let repeats = directive.proposals.len();
            directive.proposals.retain(|proposal| proposed.insert(proposal.sentence.clone()));
            if repeats == 0 || !directive.proposals.is_empty() {
                directives.push(directive);
            }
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

fn read_section(section: &[Passage], reach: &Reach) -> Vec<Directive> {
    let mut terms = Terms::default();
    let mut clauses: Vec<_> =
        section.iter().map(|passage| clause::split(passage, &mut terms)).collect();
    limits::spread(section, &mut clauses, &terms);
    let recommended: Vec<_> = clauses
        .chunks(NEIGHBOURS)
        .map(|near| clause::recommended(near.iter().flatten(), &terms))
        .collect();
    let mut directives = Vec::new();
    for (at, (passage, own)) in section.iter().zip(&clauses).enumerate() {
        let later = &clauses[at + 1..clauses.len().min(at + NEIGHBOURS)];
        let recommended = &recommended[at / NEIGHBOURS];
        let around = Surroundings { terms: &terms, reach, passage: own, later, recommended };
        let mut proposals: Vec<_> =
            own.iter().flat_map(|clause| shapes::propose(clause, &around)).collect();
        limits::narrow_approvals(&mut proposals, passage);
        if !proposals.is_empty()
            || (!passage.is_fenced && own.iter().any(clause::Clause::is_an_order))
        {
            directives.push(Directive {
                lines: passage.lines.clone(),
                words: passage.quotation(),
                proposals,
            });
        }
    }
    directives
}
