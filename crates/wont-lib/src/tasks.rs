//! Closing a task. It is verified only if the tests passed after the work.

use jiff::civil::Date;
use wont_core::health::Tests;
use wont_core::note::{Card, Note, NoteText, Status};

use crate::app::App;
use crate::sessions;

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
        text.set(FINISHED, app.today());
    }
    let session = sessions::current(app).map(|ledger| ledger.peek());
    let session = session.filter(|session| !session.ended).unwrap_or_default();
    let is_verified = Tests::after_last_source(&session, &app.config) == Tests::Passed;
    text.set(VERIFIED, is_verified);
    if is_verified {
        return Some("It is verified: the tests passed after the last change.");
    }
    (Tests::of(&session, &app.config) != Tests::NotNeeded).then_some(
        "It is not verified, since no tests have passed after the last change. Once they do, close it again.",
    )
}

/// The day on which a task was finished, and whether it is verified.
pub fn finish_of(app: &App, task: &Card) -> Option<(Date, bool)> {
    let text = app.note_text(task).ok()?;
    let changed = || {
        Some(app.time_zone().to_datetime(jiff::Timestamp::from_second(task.modified).ok()?).date())
    };
    let day = text.list(FINISHED).pop().and_then(|day| day.parse().ok()).or_else(changed)?;
    Some((day, text.list(VERIFIED) == ["true"]))
}
