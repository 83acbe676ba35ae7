//! The calls that a `remind` has turned back since the user last spoke.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What a rule on commits fires on.
pub const COMMIT_TARGET: &str = "commit";

/// By note and by the digest of the target.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reminders(BTreeMap<(String, u64), Reminder>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reminder {
    Given,
    /// The agent has had the chance to read it.
    Read,
    /// The agent has gone ahead.
    Passed,
}

impl Reminders {
    pub(super) const NONE: Self = Self(BTreeMap::new());

    pub fn digest(target: &str) -> u64 {
        xxhash_rust::xxh3::xxh3_64(target.as_bytes())
    }

    pub fn of(&self, note: &str, target: &str) -> Option<Reminder> {
        self.0.get(&(note.to_owned(), Self::digest(target))).copied()
    }

    pub(super) fn give(&mut self, note: String, target: u64) {
        self.0.entry((note, target)).or_insert(Reminder::Given);
    }

    pub(super) fn hear(&mut self) {
        self.0.values_mut().for_each(|reminder| *reminder = Reminder::Read.max(*reminder));
    }

    pub(super) fn pass(&mut self, note: String, target: u64) {
        self.0.insert((note, target), Reminder::Passed);
    }

    /// The next commit is another target than the one just made.
    pub(super) fn rearm_for_commit(&mut self) {
        self.0.retain(|(_, target), _| *target != Self::digest(COMMIT_TARGET));
    }
}
