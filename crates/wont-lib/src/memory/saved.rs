//! What the writer of a note is told.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;
use wont_core::note::{Note, Scope, Status};
use wont_core::session::saved::SaveOutcome;
use wont_core::text::{excerpt, some_of};

use super::naming::Place;

#[derive(Debug, Serialize)]
pub struct Saved {
    pub id: String,
    pub outcome: SaveOutcome,
    pub scope: Scope,
    pub status: Status,
    pub path: PathBuf,
    pub text: String,
    /// What else the writer should know.
    pub remarks: Vec<String>,
    /// The action and the triggers, in words.
    #[serde(skip)]
    pub rule: Option<String>,
}

impl Saved {
    pub(super) fn new(
        outcome: SaveOutcome,
        place: Place,
        note: &Note,
        remarks: Vec<String>,
    ) -> Self {
        let Place { id, scope, path } = place;
        let triggers = excerpt(&some_of(&note.spec.when, 2), 60);
        let rule = note.rule.as_ref().map(|rule| format!("{} when: {triggers}", rule.action));
        let (status, text) = (note.status, note.summary.clone());
        Self { id, outcome, scope, status, path, text, remarks, rule }
    }
}

impl fmt::Display for Saved {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let marks = [
            (self.scope != Scope::Project).then(|| self.scope.to_string()),
            (self.status != Status::Active).then(|| self.status.to_string()),
            self.rule.clone(),
        ];
        let marks = marks.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let marks = if marks.is_empty() { marks } else { format!(" ({marks})") };
        write!(out, "{} [{}]{marks}: {}", self.outcome, self.id, excerpt(&self.text, 100))?;
        self.remarks.iter().try_for_each(|remark| write!(out, "\n{remark}"))
    }
}
