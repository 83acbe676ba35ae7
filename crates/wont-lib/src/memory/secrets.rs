//! Keeps out of a note the secrets that stand bare in it: the project's, a running session's, and those that were purged.

use anyhow::{Result, anyhow, bail};
use wont_core::note::NoteText;
use wont_core::secrets::{SecretHashes, redact};
use wont_store::ledger::Ledger;
use wont_store::purged_values::PurgedValues;

use super::{REDACTED, SESSIONS_AT_ONCE};
use crate::app::App;
use crate::project_secrets::ProjectSecrets;

const HIDDEN: &str = "A known secret, or a value that you purged, was replaced by a marker. Say where the value is kept instead.";

pub(super) struct KnownSecrets {
    of_project: ProjectSecrets,
    seen: SecretHashes,
}

impl KnownSecrets {
    pub fn of(app: &App) -> Result<Self> {
        let mut seen = PurgedValues::read(&app.folders)?.values;
        // Not every client tells the server which session is calling.
        for ledger in Ledger::all_of(&app.folders, &app.project.id).iter().take(SESSIONS_AT_ONCE) {
            seen.merge(&ledger.peek().secrets);
        }
        Ok(Self { of_project: ProjectSecrets::of(app), seen })
    }

    /// Returns what to tell the author, if the note held one.
    pub fn hide_in_note(&mut self, note: &mut NoteText) -> Result<Option<String>> {
        let mut text = note.to_string();
        self.of_project.learn(&mut text, &mut self.seen);
        // With a marker in one of these, a rule would be saved and then fire never, or on the wrong calls.
        for key in ["when", "match", "unless", "if", "needs"] {
            let is_changed =
                |mut value: String| self.seen.hide(&mut value) > 0 || redact(&value) != value;
            if note.list(key).into_iter().any(is_changed) {
                bail!(
                    "the note was not saved: its `{key}` holds what looks like a secret, which Wont does not store. Leave the value out, or put a wildcard in its place"
                );
            }
        }
        if self.seen.hide(&mut text) == 0 {
            return Ok(None);
        }
        *note = NoteText::new(&text).map_err(|error| anyhow!("{}. {REDACTED}", error.message))?;
        Ok(Some(HIDDEN.to_owned()))
    }

    pub fn hide_in_name(&mut self, name: &mut String) {
        self.of_project.learn(name, &mut self.seen);
        self.seen.replace(name, "redacted");
    }
}
