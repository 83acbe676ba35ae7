//! The calls that a `remind` has turned back.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// What a rule on commits fires on.
pub const COMMIT_TARGET: &str = "commit";

/// By note and by the digest of the target.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reminders {
    /// Since the user last spoke.
    current: BTreeMap<(String, u64), Reminder>,
    earlier: BTreeSet<(String, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reminder {
    Given,
    /// The agent has had the chance to read it.
    Read,
    /// The agent has gone ahead.
    Passed,
}

impl Reminders {
    pub(super) const NONE: Self = Self { current: BTreeMap::new(), earlier: BTreeSet::new() };

    pub fn digest(target: &str) -> u64 {
        xxhash_rust::xxh3::xxh3_64(target.as_bytes())
    }

    pub fn of(&self, note: &str, target: &str) -> Option<Reminder> {
        self.current.get(&(note.to_owned(), Self::digest(target))).copied()
    }

    /// Whether the agent has read it, in this turn or an earlier one.
    pub fn was_ever_read(&self, note: &str, target: &str) -> bool {
        self.of(note, target) >= Some(Reminder::Read)
            || self.earlier.contains(&(note.to_owned(), Self::digest(target)))
    }

    pub(super) fn rearm(&mut self) {
        self.earlier.extend(std::mem::take(&mut self.current).into_keys());
    }

    pub(super) fn give(&mut self, note: String, target: u64) {
        self.current.entry((note, target)).or_insert(Reminder::Given);
    }

    pub(super) fn hear(&mut self) {
        self.current.values_mut().for_each(|reminder| *reminder = Reminder::Read.max(*reminder));
    }

    pub(super) fn pass(&mut self, note: String, target: u64) {
        self.current.insert((note, target), Reminder::Passed);
    }

    /// The next commit is another target than the one just made.
    pub(super) fn rearm_for_commit(&mut self) {
        self.current.retain(|(_, target), _| *target != Self::digest(COMMIT_TARGET));
    }
}
