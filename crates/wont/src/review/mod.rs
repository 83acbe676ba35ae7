//! `wont review`: one digest of all that needs a person, each item with its evidence and what a yes
//! does.

mod conflicts;
mod item;
mod knowledge;
mod lessons;
mod notes;
mod rules;
mod skills;

use std::fmt;

use anyhow::{Context, Result};
use serde::Serialize;
use wont_core::text::count;
use wont_store::{Database, files};

pub use self::item::{Answer, Item};
pub use self::skills::{Draft, Form};
use crate::app::App;
use crate::learning::{self, Survey};

/// Looks for one kind of item. It changes nothing, and runs daily, so what is costly belongs in
/// [`Item::more`].
type Source = for<'a> fn(&'a Survey<'a>) -> Result<Vec<Item<'a>>>;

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

const ITEMS_A_DIGEST: usize = 10;

#[derive(Debug, Serialize)]
pub struct Digest {
    pub items: Vec<Question>,
    /// How many more there are.
    pub more: usize,
}

#[derive(Debug, Serialize)]
pub struct Question {
    pub key: String,
    pub question: String,
    pub evidence: Vec<String>,
    /// What a yes does.
    change: String,
}

pub fn update_evidence(app: &App) -> Result<()> {
    crate::knowledge::survey::refresh(app);
    learning::maintain(app).map(drop)
}

/// Brings the evidence up to date, and lists the first items or all.
pub fn digest(app: &App, all: bool) -> Result<Digest> {
    // In a sandbox the evidence is as the skill's hook has just left it.
    if !files::is_read_only(&app.folders.data) {
        update_evidence(app)?;
    }
    let database = Database::open_to_read(&app.folders.database())?;
    let survey = Survey::take(app, &database)?;
    let items = open_items(&survey)?;
    let more = if all { 0 } else { items.len().saturating_sub(ITEMS_A_DIGEST) };
    let shown = items.len() - more;
    Ok(Digest {
        items: items.into_iter().take(shown).map(Item::into_question).collect::<Result<_>>()?,
        more,
    })
}

/// The item is looked for afresh, so that a yes never acts on what has changed since it was shown.
pub fn answer(app: &App, key: &str, answer: Answer<'_>) -> Result<String> {
    let database = Database::open(&app.folders.database())?;
    learning::study_ledgers(app, &database, &app.notes.catalog())?;
    let survey = Survey::take(app, &database)?;
    let item = open_items(&survey)?.into_iter().find(|item| item.key == key);
    let item = item.with_context(|| {
        format!("`{key}` is not waiting for an answer; `wont review` lists what is")
    })?;
    let home = item.home(app).to_owned();
    let done = item.answer(answer)?;
    database.settle(&home, key)?;
    learning::publish(app, &database)?;
    Ok(done)
}

/// How many items are worth telling the user of.
pub fn waiting(survey: &Survey<'_>) -> Result<usize> {
    Ok(open_items(survey)?.iter().filter(|item| !item.is_minor).count())
}

fn open_items<'a>(survey: &'a Survey<'a>) -> Result<Vec<Item<'a>>> {
    let mut items = Vec::new();
    for source in SOURCES {
        items.extend(source(survey)?);
    }
    items.retain(|item| !survey.settled.has(item.home(survey.app), &item.key));
    items.sort_by_key(|item| item.is_minor);
    Ok(items)
}

impl fmt::Display for Question {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.question)?;
        self.evidence.iter().try_for_each(|line| writeln!(out, "    {line}"))?;
        write!(out, "  Yes {}", self.change)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.items.is_empty() {
            return out.write_str("Nothing needs you.");
        }
        self.items.iter().try_for_each(|item| writeln!(out, "{item}\n  Key: {}\n", item.key))?;
        if self.more > 0 {
            writeln!(out, "`--all` shows {}.", count(self.more, "more item"))?;
        }
        out.write_str("Answer with `wont review --accept KEY` or `--reject KEY`. What you reject is not asked again.")
    }
}
