//! Files of which git has no copy, and in what way.

use std::collections::BTreeMap;
use std::path::PathBuf;

pub const COPY_FIRST: &str =
    "Keep a copy first, as in `cp -a PATH PATH.bak`, or name only the files that should go.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// The index differs from the last commit, and the file is as in the index.
    Staged,
    /// The file differs from the index.
    Edited,
    /// A merge left it in conflict.
    Conflicted,
    /// It differs from the index, but `assume-unchanged` keeps git from seeing, stashing or committing that.
    Assumed,
    /// The same under `skip-worktree`, where git does not reset it either.
    Skipped,
    Untracked,
    Ignored,
}

impl State {
    pub fn is_tracked(self) -> bool {
        !matches!(self, Self::Untracked | Self::Ignored)
    }
}

/// Files that exist nowhere else.
#[derive(Default)]
pub struct Work(pub BTreeMap<PathBuf, State>);

impl Work {
    pub fn has(&self, wanted: State) -> bool {
        self.0.values().any(|state| *state == wanted)
    }
}
