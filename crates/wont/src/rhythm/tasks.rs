//! Closing a task. It is verified only if the tests passed after the work.

use jiff::civil::Date;
use wont_core::health::Tests;
use wont_core::note::{Card, Note, NoteText, Status};
use wont_store::ledger::Ledger;

use crate::app::{self, App};

const FINISHED: &str = "finished";
const VERIFIED: &str = "verified";

/// Sets the keys that are Wont's to set, and returns what the writer should know.
pub fn mark(app: &App, text: &mut NoteText, task: &Note) -> Option<&'static str> {
    text.remove(VERIFIED);
    if task.status != Status::Done {
        text.remove(FINISHED);
        return None;
    }
    if !text.has(FINISHED) {
        text.set(FINISHED, app::time_zone().to_datetime(app::now()).date());
    }
    // The server outlives `/clear`, so it goes by which session wrote last.
    let latest = Ledger::all_of(&app.folders, &app.project.id).first().map(Ledger::peek);
    let is_verified = latest
        .filter(|session| !session.ended)
        .is_some_and(|session| Tests::after_last_source(&session, &app.config) == Tests::Passed);
    text.set(VERIFIED, is_verified);
    Some(if is_verified {
        "It is verified: the tests passed after the last change."
    } else {
        "It is not verified, since no tests have passed after the last change. Once they do, close it again."
    })
}

/// The day on which a task was finished, and whether it is verified.
pub(super) fn finish_of(app: &App, task: &Card) -> Option<(Date, bool)> {
    let text = NoteText::new(&app.notes.text_of(task).ok()?).ok()?;
    let changed = || {
        Some(app::time_zone().to_datetime(jiff::Timestamp::from_second(task.modified).ok()?).date())
    };
    let day = text.list(FINISHED).pop().and_then(|day| day.parse().ok()).or_else(changed)?;
    Some((day, text.list(VERIFIED) == ["true"]))
}
