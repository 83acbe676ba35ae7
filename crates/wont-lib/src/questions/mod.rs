//! Finds what needs a person: each question with its evidence and what a yes does.

mod conflicts;
mod draft;
mod item;
mod knowledge;
mod lessons;
mod notes;
mod rules;
mod skills;

use anyhow::Result;
use serde::Serialize;

pub use self::draft::{Draft, Form};
pub use self::item::{Answer, Item};
use crate::learning::NotesWithEvidence;

/// Looks for one kind of item. It changes nothing, and runs daily, so what is costly belongs in
/// [`Item::more`].
type Source = for<'a> fn(&'a NotesWithEvidence<'a>) -> Result<Vec<Item<'a>>>;

/// In the order of the digest.
const SOURCES: &[Source] = &[
    conflicts::unresolved,
    rules::drifted,
    rules::ignored,
    rules::overridden,
    knowledge::due_decisions,
    knowledge::stale,
    notes::held_corrections,
    lessons::law_places,
    lessons::found_elsewhere,
    skills::mature_subjects,
    notes::drafts,
    knowledge::emerging_conventions,
];

#[derive(Debug, Serialize)]
pub struct Question {
    pub key: String,
    pub question: String,
    pub evidence: Vec<String>,
    /// What a yes does.
    pub change: String,
}

/// How many items are worth telling the user of.
pub fn waiting(survey: &NotesWithEvidence<'_>) -> Result<usize> {
    Ok(open_items(survey)?.iter().filter(|item| !item.is_minor).count())
}

pub fn open_items<'a>(survey: &'a NotesWithEvidence<'a>) -> Result<Vec<Item<'a>>> {
    let mut items = Vec::new();
    for source in SOURCES {
        items.extend(source(survey)?);
    }
    items.retain(|item| !survey.settled.has(item.home(survey.app), &item.key));
    items.sort_by_key(|item| item.is_minor);
    Ok(items)
}
