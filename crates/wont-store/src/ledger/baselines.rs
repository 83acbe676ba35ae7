//! How the code stood when each note was written, or last found to be true. No hook that the agent waits for reads it.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};
use wont_core::knowledge::LineSample;

use super::lines::{Fold, Lines, folder_of};
use crate::Folders;

pub struct BaselineLedger(Lines);

/// By the digest of what each note claims.
pub type Baselines = BTreeMap<String, Baseline>;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    /// By the digest of each citation that has been seen to exist.
    pub cites: BTreeMap<String, LineSample>,
    /// The digest of the files of each `changed` condition, by its place in `revisit`.
    pub changed: BTreeMap<usize, String>,
}

impl BaselineLedger {
    pub fn new(folders: &Folders, project: &str) -> Self {
        Self(Lines::new(folders, folder_of(folders, project).join("baselines.ledger")))
    }

    pub fn state(&self) -> Baselines {
        self.0.read()
    }

    pub fn append(&self, baselines: &[(String, Baseline)]) -> io::Result<()> {
        if baselines.is_empty() { Ok(()) } else { self.0.append(baselines) }
    }
}

impl Fold for Baselines {
    type Line = (String, Baseline);

    const CACHED_AFTER_BYTES: u64 = 32 << 10;

    fn apply(&mut self, (claim, baseline): Self::Line) {
        self.insert(claim, baseline);
    }
}
