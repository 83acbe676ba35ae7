//! A note's confidence, evidence and record, as `show` and `review` put them.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use wont_core::learning::confidence::Confidence;
use wont_core::learning::record::Conduct;
use wont_core::note::{Card, Scope};
use wont_core::standing::Visibility;
use wont_core::text::{BYTES_PER_TOKEN, count};
use wont_store::Database;
use wont_store::log::OrLog;
use wont_store::notes::Catalog;

use super::{NotesWithEvidence, study_ledgers};
use crate::app::App;

const PATIENCE: Duration = Duration::from_secs(1);
/// The bullet, the space and the line break around a note in a list.
const LINE_OVERHEAD: usize = 4;

#[derive(Debug, Serialize)]
pub struct Account {
    /// `None` for a built-in note.
    #[serde(flatten)]
    pub confidence: Option<Confidence>,
    pub reach: Visibility,
    pub escalated: bool,
    pub record: Record,
}

#[derive(Debug, Default, Serialize)]
pub struct Record {
    pub sessions: usize,
    pub told: usize,
    pub turned_back: usize,
    pub obeyed: usize,
    pub repeated: usize,
    pub asked: usize,
    pub overridden: usize,
    /// Where the note was a line among others, this is reckoned from its present text.
    pub tokens: usize,
}

/// With all that live sessions have done so far, unless another process is writing the database.
pub fn account_of(app: &App, catalog: &Catalog, card: &Card) -> Result<Account> {
    let database = Database::open_to_read(&app.folders.database())?;
    database.set_patience(PATIENCE)?;
    study_ledgers(app, &database, catalog).or_log("read the sessions' logs");
    Ok(NotesWithEvidence::take(app, &database)?.account(card))
}

impl NotesWithEvidence<'_> {
    pub fn account(&self, card: &Card) -> Account {
        let confidence = self.confidence(card);
        let reach = match card {
            _ if !card.is_active() => Visibility::Never,
            _ if self.laws().0.iter().any(|law| law.path == card.path) => Visibility::Always,
            _ => Visibility::of(card, confidence.value, self.thresholds),
        };
        let record = Record::of(card, &self.track_record(card).sessions);
        let confidence = (card.scope != Scope::Builtin).then_some(confidence);
        Account { confidence, reach, escalated: self.is_escalated(card), record }
    }
}

impl Record {
    pub fn of(card: &Card, sessions: &[Conduct]) -> Self {
        let total = |part: fn(&Conduct) -> usize| sessions.iter().map(part).sum();
        // A nudge is said once and advice asks for nothing, so no later call shows what came of them.
        let if_binding = |number| if card.can_be_broken() { number } else { 0 };
        let told: usize = total(|it| it.told);
        let lines = told.saturating_sub(total(|it| it.measured));
        let line = card.summary.len() + card.label().len() + LINE_OVERHEAD;
        Self {
            sessions: sessions.len(),
            told,
            turned_back: total(|it| it.turned_back),
            obeyed: if_binding(total(|it| it.obeyed)),
            repeated: if_binding(total(|it| it.repeated)),
            asked: total(|it| it.asked),
            overridden: total(|it| it.overridden),
            tokens: (total(|it| it.bytes) + lines * line).div_ceil(BYTES_PER_TOKEN),
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            ("shown to the agent", self.told, "time"),
            ("stopped", self.turned_back, "call"),
            ("obeyed", self.obeyed, "time"),
            ("disobeyed", self.repeated, "time"),
            ("asked you", self.asked, "time"),
            ("set aside by you", self.overridden, "time"),
        ];
        for (what, number, noun) in parts.into_iter().filter(|(_, number, _)| *number > 0) {
            write!(out, "{what} {}, ", count(number, noun))?;
        }
        write!(out, "in {}; about {}", count(self.sessions, "session"), count(self.tokens, "token"))
    }
}
