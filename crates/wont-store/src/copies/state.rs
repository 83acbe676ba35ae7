//! The lines of the ledger of versions, and what they add up to.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::history::{History, Version};
use crate::ledger::lines::Fold;

/// A call that the user turns down never ends, so only the latest are kept.
const RUNNING_KEPT: usize = 64;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Line {
    /// Paths are from the root, with forward slashes.
    Files {
        root: PathBuf,
        files: Vec<(String, Version)>,
    },
    Began(Call),
    /// Only a call that changed something has a `cause`.
    Ended {
        call: String,
        cause: Option<Cause>,
    },
}

/// A call that may change files.
#[derive(Clone, Serialize, Deserialize)]
pub struct Call {
    pub id: String,
    /// By the system's clock, in nanoseconds.
    pub began: u64,
    /// The files and folders that it is seen to change.
    pub foreseen: Vec<(PathBuf, Foreseen)>,
}

/// How much a call shows of what it does to a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Foreseen {
    /// A program writes it, with text that the call does not show.
    Output,
    /// It spells out an edit.
    Edit,
    /// It overwrites, moves or deletes the file.
    Whole,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub session: String,
    /// The command or the tool's name, redacted.
    pub text: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub worktrees: BTreeMap<PathBuf, BTreeMap<String, History>>,
    /// Oldest first.
    pub running: VecDeque<Call>,
    pub causes: BTreeMap<String, Cause>,
    /// How many lines the ledger has, which a rewrite brings down.
    pub lines: usize,
}

impl Fold for State {
    type Line = Line;

    const CACHED_AFTER_BYTES: u64 = 64 << 10;

    fn apply(&mut self, line: Line) {
        self.lines += 1;
        match line {
            Line::Files { root, files } => self.add(&root, files),
            Line::Began(call) => {
                self.running.retain(|earlier| earlier.id != call.id);
                if self.running.len() == RUNNING_KEPT {
                    self.running.pop_front();
                }
                self.running.push_back(call);
            }
            Line::Ended { call, cause } => {
                self.running.retain(|running| running.id != call);
                if let Some(cause) = cause {
                    self.causes.insert(call, cause);
                }
            }
        }
    }
}

impl State {
    pub fn add(&mut self, root: &Path, files: Vec<(String, Version)>) {
        let histories = self.worktrees.entry(root.to_owned()).or_default();
        for (path, version) in files {
            histories.entry(path).or_default().add(version);
        }
    }

    pub fn files(&self, root: &Path) -> &BTreeMap<String, History> {
        static NONE: BTreeMap<String, History> = BTreeMap::new();
        self.worktrees.get(root).unwrap_or(&NONE)
    }

    pub fn cause_of(&self, version: &Version) -> Option<&Cause> {
        self.causes.get(version.verdict.as_ref()?.call.as_ref()?)
    }

    pub fn histories(&self) -> impl Iterator<Item = &History> {
        self.worktrees.values().flat_map(BTreeMap::values)
    }

    pub fn versions(&self) -> impl Iterator<Item = &Version> {
        self.histories().flat_map(|history| &history.0)
    }

    /// What all objects take on the disk.
    pub fn bytes(&self) -> u64 {
        bytes_of(self.versions())
    }

    /// The part of that which is never dropped.
    pub fn unsaved_bytes(&self) -> u64 {
        bytes_of(self.histories().filter_map(History::unsaved))
    }

    /// `is_kept` is given a worktree's root, a path in it and a version.
    pub fn retain(&mut self, mut is_kept: impl FnMut(&Path, &str, &Version) -> bool) {
        for (root, histories) in &mut self.worktrees {
            for (path, history) in histories {
                history.0.retain(|version| is_kept(root, path, version));
            }
        }
    }

    pub(super) fn object_ids(&self) -> HashSet<&str> {
        self.versions().filter_map(|version| version.content.id()).collect()
    }

    pub(super) fn drop_what_is_unused(&mut self) {
        for histories in self.worktrees.values_mut() {
            histories.retain(|_, history| {
                let is_needed = |version: &Version| version.is_stored() || version.is_unsaved();
                history.0.iter().any(is_needed)
            });
        }
        self.worktrees.retain(|_, histories| !histories.is_empty());
        let named: HashSet<String> =
            self.versions().filter_map(|version| version.verdict.as_ref()?.call.clone()).collect();
        self.causes.retain(|call, _| named.contains(call));
    }
}

fn bytes_of<'a>(versions: impl Iterator<Item = &'a Version>) -> u64 {
    let objects =
        versions.filter_map(|version| Some((version.content.id()?, version.content.bytes())));
    objects.collect::<HashMap<_, _>>().values().sum()
}

impl Call {
    pub fn foresees(&self, file: &Path) -> Option<Foreseen> {
        self.foreseen.iter().filter(|(path, _)| file.starts_with(path)).map(|(_, how)| *how).max()
    }
}
