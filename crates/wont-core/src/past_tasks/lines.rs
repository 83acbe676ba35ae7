//! Lines of a file, known by their content, so that they are found again after a move, a rebase or a formatter.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::event::{Edit, FileEdit, Prior};
use crate::secrets::MARKER;

const LINES_KEPT: usize = 8;
/// A shorter line could stand anywhere.
const SHORTEST_LINE: usize = 8;

/// A sample of what a task put into a file and took out of it, as digests of lines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileTrace {
    pub path: String,
    pub added: Vec<u32>,
    pub removed: Vec<u32>,
}

impl FileTrace {
    pub(super) fn follow(&mut self, file: &FileEdit) {
        let prior = if let Prior::Text(text) = &file.prior { text.as_str() } else { "" };
        match &file.edit {
            Edit::Write(text) => {
                let kept = digests(text);
                self.replace(prior, text);
                self.added.retain(|line| kept.contains(line));
            }
            Edit::Insert(text) => self.replace("", text),
            Edit::Replace(replacements) => {
                replacements.iter().for_each(|it| self.replace(&it.old, &it.new))
            }
            Edit::Delete => self.added.clear(),
        }
    }

    fn replace(&mut self, old: &str, new: &str) {
        let (old, new) = (digests(old), digests(new));
        let (own, restored) = (self.added.clone(), self.removed.clone());
        self.added.retain(|line| new.contains(line) || !old.contains(line));
        self.removed.retain(|line| !new.contains(line));
        self.added.extend(new.difference(&old).filter(|line| !restored.contains(line)));
        self.removed.extend(old.difference(&new).filter(|line| !own.contains(line)));
        // The least digests are a fair sample, and the same one for the same lines in another task.
        for lines in [&mut self.added, &mut self.removed] {
            lines.sort_unstable();
            lines.dedup();
            lines.truncate(LINES_KEPT);
        }
    }

    /// Whether most of what the task put in is missing from a file with these [`digests`].
    pub fn is_gone_from(&self, present: &HashSet<u32>) -> bool {
        self.added.iter().filter(|line| !present.contains(line)).count() * 2 > self.added.len()
    }
}

/// Text without what a formatter changes.
pub fn squeezed(text: &str) -> String {
    text.chars().filter(|letter| !is_layout(*letter)).collect()
}

pub fn is_layout(letter: char) -> bool {
    u8::try_from(letter).is_ok_and(crate::machine::is_layout)
}

pub fn digests(text: &str) -> HashSet<u32> {
    let lines = text.lines().filter(|line| !line.contains(MARKER)).map(squeezed);
    lines
        .filter(|line| line.len() >= SHORTEST_LINE)
        .map(|line| xxhash_rust::xxh3::xxh3_64(line.as_bytes()) as u32)
        .collect()
}
