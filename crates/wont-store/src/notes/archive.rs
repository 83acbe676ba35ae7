//! The git repository that keeps every earlier text of the notes.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use wont_core::secrets;

use crate::{Folders, Lock, files};

pub(super) const BY_HAND: &str = "Edit by hand";
/// The subject of what Wont changes by itself, which `undo` passes over.
pub const UPKEEP: &str = "Upkeep";
/// The subject of what a sync brings in. Undoing that would delete another machine's work there too.
pub(crate) const MERGE: &str = "Merge notes from elsewhere";
const LOCK_PATIENCE: Duration = Duration::from_secs(60);

/// Holding one is holding the lock on all notes.
#[derive(Debug)]
pub struct Archive {
    folder: PathBuf,
    lock: File,
}

impl Archive {
    pub fn lock(folders: &Folders) -> io::Result<Self> {
        Ok(Self { lock: folders.lock(Lock::Notes, LOCK_PATIENCE)?, folder: folders.memory() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Commits what was changed outside Wont.
    pub fn commit_edits_by_hand(&self) -> io::Result<Vec<PathBuf>> {
        self.commit(BY_HAND)
    }

    /// Commits whatever has changed, but for files with a secret in them, which it returns.
    pub fn commit(&self, message: &str) -> io::Result<Vec<PathBuf>> {
        self.fixing(|| self.commit_changes(message))
    }

    /// It holds the lock too, so that nobody takes over from a killed Wont while its git still runs.
    pub(super) fn git(&self) -> Command {
        let mut git = wont_git::isolated(&self.folder);
        if let Ok(lock) = self.lock.try_clone() {
            git.stdin(lock);
        }
        git
    }

    fn commit_changes(&self, message: &str) -> io::Result<Vec<PathBuf>> {
        let status = wont_git::run(self.git().args([
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
        ]))?;
        let changed = status.split_terminator('\0').filter_map(|line| line.get(3..));
        let holds_secret = |name: &&str| {
            files::read_text(&self.folder.join(name))
                .is_ok_and(|text| !name.ends_with(".identity") && secrets::redact(&text) != text)
        };
        let (withheld, clean): (Vec<&str>, Vec<&str>) = changed.partition(holds_secret);
        if !clean.is_empty() {
            let excluded = withheld.iter().map(|name| format!(":(exclude,literal){name}"));
            wont_git::run(self.git().args(["add", "--all", "--", "."]).args(excluded))?;
            self.commit_index(message)?;
        }
        Ok(withheld.iter().map(|name| self.folder.join(name)).collect())
    }

    pub(super) fn commit_index(&self, message: &str) -> io::Result<()> {
        let commit = ["commit", "--quiet", "--allow-empty", "--no-verify", "--message", message];
        wont_git::run(self.git().args(commit)).map(drop)
    }

    pub(super) fn has_commits(&self) -> bool {
        wont_git::run(self.git().args(["rev-parse", "--verify", "--quiet", "HEAD"])).is_ok()
    }

    /// Each file that it has or ever had, from its root.
    pub(crate) fn every_path(&self) -> io::Result<HashSet<String>> {
        if !self.repository().exists() || !self.has_commits() {
            return Ok(HashSet::new());
        }
        let added = ["log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=A"];
        let names = wont_git::run(self.git().args(added))?;
        Ok(names.split(['\0', '\n']).map(str::to_owned).collect())
    }
}
