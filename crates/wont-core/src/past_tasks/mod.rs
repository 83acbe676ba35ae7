//! A session cut into the tasks that it held, each with what was asked and what came of it. No model is used.

mod conclusion;
mod cut;
mod lines;
mod reversal;
#[cfg(test)]
mod tests;
pub mod wording;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::conclusion::gist;
pub use self::cut::Cutter;
pub use self::lines::{FileTrace, digests, is_layout, squeezed};
use crate::health::Tests;
use crate::text::{excerpt, some_of};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PastTask {
    pub started: Timestamp,
    pub ended: Timestamp,
    pub asked: String,
    /// The heart of the last answer that had any. Empty if none did.
    pub concluded: String,
    /// Their subjects.
    pub commits: Vec<String>,
    /// The notes that the agent saved.
    pub notes: Vec<String>,
    pub files: Vec<String>,
    pub tests: Tests,
    /// For the first files, the lines by which a later state or task can be held against this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub traces: Vec<FileTrace>,
}

impl PastTask {
    /// The task that was under way at a time.
    pub fn at(tasks: &[Self], at: Timestamp) -> Option<&Self> {
        // An index keeps times to the millisecond.
        tasks
            .iter()
            .rfind(|task| task.started.as_millisecond() <= at.as_millisecond())
            .or(tasks.first())
    }

    /// For a reader, who has no use for the traces.
    pub fn untraced(&self) -> Self {
        Self { traces: Vec::new(), ..self.clone() }
    }

    pub fn has_outcome(&self) -> bool {
        !self.concluded.is_empty() || !self.commits.is_empty()
    }

    /// What came of it, in a line.
    pub fn headline(&self, limit: usize) -> String {
        match (&self.commits[..], self.concluded.is_empty()) {
            ([], true) => excerpt(&self.asked, limit),
            ([], false) => excerpt(&self.concluded, limit),
            (commits, _) => excerpt(&commits.join("; "), limit),
        }
    }

    /// What it brought about, each thing as a name and a text.
    pub fn deeds(&self, shown: usize) -> Vec<(&'static str, String)> {
        let commits = Vec::from_iter(self.commits.iter().map(|subject| format!("\"{subject}\"")));
        let notes = Vec::from_iter(self.notes.iter().map(|id| format!("[{id}]")));
        let tests = match self.tests {
            Tests::NotNeeded => "",
            Tests::NotRun => "not run after the last change",
            Tests::Unknown => "ran, with their result hidden",
            Tests::Failed => "failed",
            Tests::Passed => "passed",
        };
        let mut deeds = vec![
            ("Committed", some_of(&commits, shown)),
            ("Changed", some_of(&self.files, shown)),
            ("Tests", tests.to_owned()),
            ("Saved", some_of(&notes, shown)),
        ];
        deeds.retain(|(_, text)| !text.is_empty());
        deeds
    }
}
