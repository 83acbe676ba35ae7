//! The journal: an entry for every session, read from history.

use std::cmp::Reverse;
use std::ops::Range;

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;
use wont_core::event::{Event, EventKind};
use wont_core::note::{Card, Kind, Scope};
use wont_core::rhythm::journal::{Entry, NAME, WorkDone};
use wont_core::text::excerpt;
use wont_store::Database;
use wont_store::history::StoredSession;

use crate::app::App;
use crate::ingest;
use crate::sessions::find_session;

const LATEST_ENTRIES: usize = 10;
/// About 3,000 tokens.
const DIALOGUE_BYTES: usize = 12_000;
const SPEECH_BYTES: Range<usize> = 240..2000;

#[derive(Debug, Serialize)]
pub struct Journal {
    /// The latest first.
    pub entries: Vec<Entry>,
    /// How many sessions are older than these.
    pub archived: usize,
    /// Of a single entry: who spoke, and what they said.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dialogue: Vec<(&'static str, String)>,
}

pub fn latest(app: &App) -> Result<Journal> {
    ingest::with_history(app, |database| {
        let mut sessions = database.sessions(&app.project.id)?;
        sessions.sort_by_key(|session| Reverse(session.ended));
        let (mut sessions, mut entries) = (sessions.iter(), Vec::new());
        while entries.len() < LATEST_ENTRIES
            && let Some(session) = sessions.next()
        {
            entries.extend(entry(app, session, &database.events(&session.id)?));
        }
        Ok(Journal { entries, archived: sessions.len(), dialogue: Vec::new() })
    })
}

/// One entry, with what was said: all that a later context needs to save what this one did not.
pub fn in_full(app: &App, prefix: &str) -> Result<Journal> {
    ingest::with_history(app, |database| {
        let session = find_session(database, prefix)?
            .with_context(|| format!("there is no session `{prefix}`; {NAME} has the latest"))?;
        let events = database.events(&session.id)?;
        let entries = Vec::from_iter(entry(app, &session, &events));
        Ok(Journal { entries, archived: 0, dialogue: dialogue(&events) })
    })
}

/// A project's entries for that time, oldest first. A session that reaches beyond it is cut to it.
pub fn within(app: &App, database: &Database, time: &Range<Timestamp>) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for session in database.sessions(&app.project.id)? {
        if session.started < time.end && session.ended >= time.start {
            let mut events = database.events(&session.id)?;
            events.retain(|event| time.contains(&event.at));
            entries.extend(entry(app, &session, &events));
        }
    }
    entries.sort_by_key(|entry| entry.started);
    Ok(entries)
}

fn entry(app: &App, session: &StoredSession, events: &[Event]) -> Option<Entry> {
    Entry::of(&session.id, crate::sessions::world_of(app, session), events)
}

/// The prompts, the closing words of each turn, and the summaries. Where they do not all fit, the latest.
fn dialogue(events: &[Event]) -> Vec<(&'static str, String)> {
    let speeches = events.iter().filter(|event| event.subagent.is_none()).filter_map(|event| {
        match &event.kind {
            EventKind::Prompt { text } => Some(("user", text)),
            EventKind::Stop { reply, .. } => Some(("agent", reply)),
            EventKind::Compacted { summary } => Some(("summary", summary)),
            _ => None,
        }
    });
    let mut speeches: Vec<_> = speeches.filter(|(_, text)| !text.trim().is_empty()).collect();
    // A turn that was cut off has no closing words, only those along the way.
    let since_prompt = events.iter().rev().filter(|event| event.subagent.is_none());
    let since_prompt = since_prompt
        .take_while(|it| !matches!(it.kind, EventKind::Prompt { .. } | EventKind::Stop { .. }));
    let place = speeches.len();
    for event in since_prompt {
        if let EventKind::Reply { text } = &event.kind {
            speeches.insert(place, ("agent", text));
        }
    }
    let each = (DIALOGUE_BYTES / speeches.len().max(1)).clamp(SPEECH_BYTES.start, SPEECH_BYTES.end);
    let mut left = DIALOGUE_BYTES;
    let fitting = speeches.into_iter().rev().map_while(|(who, text)| {
        let text = excerpt(text, each);
        left = left.checked_sub(text.len())?;
        Some((who, text))
    });
    fitting.collect::<Vec<_>>().into_iter().rev().collect()
}

/// From the start of one day to the end of another.
pub fn time_of(first: Date, last: Date, zone: &TimeZone) -> Range<Timestamp> {
    let start = |day: Date| zone.to_timestamp(day.into()).ok();
    let end = last.tomorrow().ok().and_then(start);
    start(first).unwrap_or(Timestamp::MIN)..end.unwrap_or(Timestamp::MAX)
}

/// The id of the note in which the agent sums up a day.
pub fn summary_id(day: Date) -> String {
    format!("day-{day}")
}

/// The notes that were saved or changed in that time, the latest first.
pub fn learned<'a>(notes: &[&'a Card], deeds: &WorkDone, time: &Range<Timestamp>) -> Vec<&'a Card> {
    let seconds = time.start.as_second()..time.end.as_second();
    // A checkout dates a repository's notes anew.
    let is_new = |note: &Card| {
        matches!(note.scope, Scope::Project | Scope::Global)
            && (seconds.contains(&note.modified) || deeds.notes.contains(&note.id))
    };
    let is_knowledge =
        |note: &Card| note.is_active() && !matches!(note.kind, Kind::Task | Kind::Diary);
    let mut new: Vec<&Card> =
        notes.iter().copied().filter(|it| is_new(it) && is_knowledge(it)).collect();
    new.sort_by_key(|note| std::cmp::Reverse(note.modified));
    new
}
