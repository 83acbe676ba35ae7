//! What a worktree holds that no commit does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wont_shell::FileKind;

use super::{Judge, disposable, enumerate, target_of};

/// How many entries of an untracked folder are looked at before it counts as work.
const MAX_VISITED: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// The index differs from the last commit, and the file is as in the index.
    Staged,
    /// The file differs from the index.
    Edited,
    /// A merge left it in conflict.
    Conflicted,
    Untracked,
    Ignored,
}

impl State {
    pub fn is_tracked(self) -> bool {
        !matches!(self, Self::Untracked | Self::Ignored)
    }
}

/// An untracked or ignored folder stands for all that it holds.
pub struct Status {
    pub root: PathBuf,
    pub entries: BTreeMap<PathBuf, State>,
}

pub type Wanted<'a> = &'a dyn Fn(&Path, State) -> bool;

/// Files that exist nowhere else.
#[derive(Default)]
pub struct Work(pub BTreeMap<PathBuf, State>);

impl Judge<'_> {
    /// Asks git about the named paths, or about the whole worktree if there are none.
    pub(super) fn status(
        &self,
        folder: &Path,
        pathspecs: &[&str],
        with_ignored: bool,
    ) -> Option<Status> {
        let root = self.ground.worktree(&self.ground.resolve(folder))?;
        let ignored = if with_ignored { "--ignored=matching" } else { "--ignored=no" };
        let query = [
            &["status", "--porcelain", "-z", "--no-renames", "-unormal", ignored, "--"],
            pathspecs,
        ]
        .concat();
        let output = self.git(folder, &query)?;
        let entries = output.split('\0').filter_map(|entry| {
            let state = match entry.as_bytes() {
                [b'?', ..] => State::Untracked,
                [b'!', ..] => State::Ignored,
                [b'U', ..] | [_, b'U', ..] | [b'A', b'A', ..] => State::Conflicted,
                // A deletion is not worth keeping.
                [b'D', ..] | [_, b'D', ..] => return None,
                [_, b' ', ..] => State::Staged,
                _ => State::Edited,
            };
            Some((root.join(entry.get(3..)?), state))
        });
        Some(Status { entries: entries.collect(), root })
    }

    /// Adds the files at or below `target` that the command at `index` wants, and that cannot be had again.
    pub(super) fn gather(
        &self,
        status: &Status,
        target: &Path,
        index: usize,
        wanted: Wanted,
        work: &mut Work,
    ) {
        let around =
            target.ancestors().skip(1).find_map(|folder| status.entries.get_key_value(folder));
        let below = status
            .entries
            .range(target.to_owned()..)
            .take_while(|(entry, _)| entry.starts_with(target));
        for (entry, &state) in around.into_iter().chain(below) {
            let start = if entry.starts_with(target) { entry } else { target };
            // A folder that holds tracked files is no build output, whatever its name.
            let base = if state == State::Ignored {
                &status.root
            } else {
                entry.parent().unwrap_or(&status.root)
            };
            let mut pending = vec![start.to_owned()];
            let mut visited = 0;
            while let Some(path) = pending.pop() {
                visited += 1;
                let kind = self.ground.kind(&path);
                if self.is_disposable(&path, base, state, kind) {
                    continue;
                }
                let is_open =
                    kind == Some(FileKind::Folder) && !state.is_tracked() && visited < MAX_VISITED;
                if let Some(names) = is_open.then(|| self.ground.list(&path)).flatten() {
                    pending.extend(names.into_iter().map(|name| path.join(name)));
                } else if self
                    .saves()
                    .state_at(index, &path, state)
                    .is_some_and(|now| wanted(&path, now))
                {
                    work.0.insert(path, state);
                }
            }
        }
    }

    fn is_disposable(
        &self,
        path: &Path,
        base: &Path,
        state: State,
        kind: Option<FileKind>,
    ) -> bool {
        let below = path.strip_prefix(base).unwrap_or(path);
        let is_file = kind == Some(FileKind::File);
        if !matches!(kind, None | Some(FileKind::File | FileKind::Folder))
            || disposable::is_lock_file(path)
        {
            return true;
        }
        if state.is_tracked() {
            return false;
        }
        if disposable::is_cache(below) || (!is_file && (self.is_own)(path)) {
            return true;
        }
        if is_file {
            let is_output = match state {
                State::Ignored => disposable::is_ignored_output(below, true),
                _ => below.parent().is_some_and(disposable::is_output),
            };
            return disposable::is_leftover(path) || (is_output && !disposable::is_precious(path));
        }
        disposable::is_output(below)
            || (state == State::Ignored && disposable::is_ignored_output(below, false))
            || self.ground.kind(&path.join("CACHEDIR.TAG")) == Some(FileKind::File)
            || self.ground.kind(&path.join("pyvenv.cfg")) == Some(FileKind::File)
    }

    /// Such as "uncommitted changes in a.js, and b.js, which git does not track".
    pub(super) fn describe(&self, work: &Work) -> String {
        let part = |wanted: fn(State) -> bool, lead: &str| {
            let names: Vec<String> = work
                .0
                .iter()
                .filter(|(_, state)| wanted(**state))
                .map(|(path, _)| self.name(path))
                .collect();
            (!names.is_empty()).then(|| format!("{lead} {}", enumerate(&names)))
        };
        let parts = [
            part(State::is_tracked, "the uncommitted changes in"),
            part(|state| state == State::Untracked, "the untracked"),
            part(|state| state == State::Ignored, "the ignored"),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", and ")
    }
}

impl Work {
    pub fn has(&self, wanted: State) -> bool {
        self.0.values().any(|state| *state == wanted)
    }

    /// Names the files and no others, so that a yes to these covers no later work.
    pub fn target(&self) -> String {
        let paths: Vec<String> =
            self.0.keys().map(|path| path.to_string_lossy().into_owned()).collect();
        target_of(&paths)
    }
}
