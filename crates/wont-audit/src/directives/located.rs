//! Where each passage of a file stands, for a reader that keeps track of them.

use std::ops::RangeInclusive;

use super::markdown::{self, Passage};

#[derive(Clone, Debug)]
pub struct Located {
    /// Counted from 1.
    pub lines: RangeInclusive<usize>,
    /// As a directive has them.
    pub words: String,
    /// The headings that it stands under, outermost first.
    pub section: String,
    /// Those, and the intros that announce it.
    pub lead: String,
}

pub fn located(markdown: &str) -> Vec<Located> {
    let locate = |passage: &Passage| {
        let section = passage.headings.join(" > ");
        let intros = passage.intros.iter().filter(|intro| intro.announces);
        Located {
            lines: passage.lines.clone(),
            words: passage.quotation(),
            lead: intros.fold(section.clone(), |lead, intro| lead + " > " + &intro.text),
            section,
        }
    };
    markdown::passages(markdown).iter().map(locate).collect()
}
