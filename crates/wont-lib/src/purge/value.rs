//! `wont forget --purge --value`: blanking one value wherever Wont has stored it.

use anyhow::{Result, ensure};
use wont_core::secrets::{MARKER, SHORTEST_VALUE, SecretHashes};
use wont_store::sync::SyncLock;

use crate::app::App;
use crate::ingest::{self, Places};

/// A value, and the other spellings that Wont may have made of it.
pub struct Value(Vec<String>);

impl Value {
    pub fn new(input: &str) -> Result<Self> {
        let value = input.trim();
        ensure!(
            value.len() >= SHORTEST_VALUE && !MARKER.contains(value),
            "give the value on standard input, at least {SHORTEST_VALUE} characters of it"
        );
        let mut spellings = vec![value.to_owned()];
        // A note's name has it in small letters and with dashes.
        let lowercase = value.to_lowercase();
        let words: Vec<_> =
            lowercase.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let in_a_name = words.join("-");
        if in_a_name.len() >= 2 * SHORTEST_VALUE {
            spellings.push(in_a_name);
        }
        Ok(Self(spellings))
    }

    pub fn count(&self, app: &App) -> Result<Places> {
        let _step = app.step("Looking for the value");
        let mut values = SecretHashes::default();
        self.0.iter().for_each(|spelling| values.add(spelling));
        ingest::holding_history(app, |database| ingest::count_values(app, database, &values))
    }

    pub fn purge(&self, app: &App) -> Result<String> {
        let _step = app.step("Purging");
        let _turn = SyncLock::take(&app.folders)?;
        ingest::holding_history(app, |database| {
            ingest::purge_values(app, database, &self.0)?;
            crate::leftovers::remove_temporary_files(app)
        })?;
        let done =
            "Erased it. It will also be erased from anything that Wont reads or restores later.";
        Ok(super::with_caveats(app, done.to_owned()))
    }
}
