//! What git says of a worktree, and what it has been told to overlook there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wont_core::world::PATHS_A_CALL;
use wont_shell::FileKind;

use super::Judge;
use super::unsaved::{State, Work};

const SUBMODULE_MODE: &str = "160000";

/// An untracked or ignored folder stands for all that it holds.
pub struct Status {
    pub root: PathBuf,
    pub entries: BTreeMap<PathBuf, State>,
}

impl Status {
    /// Of a folder of which git has no copy, or will not say.
    pub fn all_untracked(root: &Path) -> Self {
        Self { root: root.into(), entries: [(root.join("."), State::Untracked)].into() }
    }

    /// `None` for a file that is as in the last commit.
    pub fn state_of(&self, path: &Path) -> Option<State> {
        path.ancestors().find_map(|above| self.entries.get(above)).copied()
    }
}

impl Judge<'_> {
    /// Asks git about the named paths, or about the whole worktree if there are none.
    pub(super) fn status(
        &self,
        folder: &Path,
        pathspecs: &[&str],
        with_ignored: bool,
    ) -> Option<Status> {
        let root = self.machine.worktree(&self.machine.resolve(folder))?;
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
        let mut status = Status { entries: entries.collect(), root };
        self.add_overlooked(&mut status, folder, pathspecs, with_ignored)?;
        Some(status)
    }

    /// Adds the submodules that hold work, and the edits under `skip-worktree` and `assume-unchanged`.
    fn add_overlooked(
        &self,
        status: &mut Status,
        folder: &Path,
        pathspecs: &[&str],
        with_ignored: bool,
    ) -> Option<()> {
        let paths = if pathspecs.is_empty() { &[":/"] } else { pathspecs };
        let query = [&["ls-files", "-z", "-v", "--stage", "--full-name", "--"], paths].concat();
        let index = self.git(folder, &query)?;
        let mut flagged = Vec::new();
        for entry in index.split_terminator('\0') {
            let (fields, name) = entry.split_once('\t')?;
            let mut fields = fields.split(' ');
            let (tag, mode, blob) = (fields.next()?, fields.next()?, fields.next()?);
            let state = match tag {
                _ if mode == SUBMODULE_MODE => {
                    let submodule = status.root.join(name);
                    if self.holds_work(&submodule, with_ignored) {
                        status.entries.insert(submodule, State::Edited);
                    }
                    continue;
                }
                "S" | "s" => State::Skipped,
                "h" => State::Assumed,
                _ => continue,
            };
            if self.machine.kind(&status.root.join(name)) == Some(FileKind::File) {
                flagged.push((name, blob, state));
            }
        }
        for some in flagged.chunks(PATHS_A_CALL) {
            let mut query = vec!["hash-object", "--"];
            query.extend(some.iter().map(|(name, ..)| *name));
            let hashes = self.git(&status.root, &query)?;
            for ((name, blob, state), hash) in some.iter().zip(hashes.lines()) {
                if hash != *blob {
                    status.entries.insert(status.root.join(name), *state);
                }
            }
        }
        Some(())
    }

    fn holds_work(&self, submodule: &Path, with_ignored: bool) -> bool {
        // One that is not checked out has no repository, and a link could lead back to its parent.
        if self.machine.worktree(submodule).as_deref() != Some(submodule) {
            return false;
        }
        let Some(status) = self.status(submodule, &[], with_ignored) else { return true };
        let mut work = Work::default();
        self.gather(&status, submodule, 0, &|path, _| !self.is_own(path), &mut work);
        !work.0.is_empty()
    }
}
