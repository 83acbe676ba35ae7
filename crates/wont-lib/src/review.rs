//! `wont review`: one digest of all that needs a person, and their answers.

use anyhow::{Context, Result};
use serde::Serialize;
use wont_store::{Database, files};

use crate::app::App;
use crate::learning::{self, NotesWithEvidence};
use crate::maintain;
use crate::questions::{Answer, Item, Question, open_items};

const ITEMS_A_DIGEST: usize = 10;

#[derive(Debug, Serialize)]
pub struct ReviewList {
    pub items: Vec<Question>,
    /// How many more there are.
    pub more: usize,
}

pub fn update_evidence(app: &App) -> Result<()> {
    crate::knowledge::survey::refresh(app);
    maintain::maintain(app).map(drop)
}

/// Brings the evidence up to date, and lists the first items or all.
pub fn digest(app: &App, all: bool) -> Result<ReviewList> {
    // In a sandbox the evidence is as the skill's hook has just left it.
    if !files::is_read_only(&app.folders.data) {
        update_evidence(app)?;
    }
    let database = Database::open_to_read(&app.folders.database())?;
    let survey = NotesWithEvidence::take(app, &database)?;
    let items = open_items(&survey)?;
    let more = if all { 0 } else { items.len().saturating_sub(ITEMS_A_DIGEST) };
    let shown = items.len() - more;
    Ok(ReviewList {
        items: items.into_iter().take(shown).map(Item::into_question).collect::<Result<_>>()?,
        more,
    })
}

/// The item is looked for afresh, so that a yes never acts on what has changed since it was shown.
pub fn answer(app: &App, key: &str, answer: Answer<'_>) -> Result<String> {
    let database = Database::open(&app.folders.database())?;
    learning::study_ledgers(app, &database, &app.notes.catalog())?;
    let survey = NotesWithEvidence::take(app, &database)?;
    let item = open_items(&survey)?.into_iter().find(|item| item.key == key);
    let item = item.with_context(|| {
        format!("`{key}` is not waiting for an answer; `wont review` lists what is")
    })?;
    let home = item.home(app).to_owned();
    let done = item.answer(answer)?;
    database.settle(&home, key)?;
    maintain::publish(app, &database)?;
    Ok(done)
}
