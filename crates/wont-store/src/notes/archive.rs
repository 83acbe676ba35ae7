//! The git repository that keeps every earlier text of the notes.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use wont_core::secrets;

use crate::{Folders, files, git};

const BY_HAND: &str = "Edit by hand";
/// The subject of what Wont changes by itself, which `undo` passes over.
pub const UPKEEP: &str = "Upkeep";
/// The subject of what a restore or a sync brings in. Undoing that would delete another machine's
/// work there too.
pub(crate) const MERGE: &str = "Merge notes from elsewhere";
const UNDOES: &str = "Undoes: ";
const LOCK_PATIENCE: Duration = Duration::from_secs(60);

/// Holding one is holding the lock on all notes.
#[derive(Debug)]
pub struct Archive {
    folder: PathBuf,
    lock: File,
}

/// A commit, with the files that it changed, from the archive's root.
#[derive(Debug)]
pub(super) struct Revision {
    pub id: String,
    pub subject: String,
    pub files: Vec<String>,
}

impl Archive {
    pub fn lock(folders: &Folders) -> io::Result<Self> {
        Ok(Self {
            lock: files::lock(&folders.data.join("memory.lock"), LOCK_PATIENCE)?,
            folder: folders.memory(),
        })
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
        self.mending(|| self.commit_changes(message))
    }

    /// It holds the lock too, so that nobody takes over from a killed Wont while its git still runs.
    pub(super) fn git(&self) -> Command {
        let mut git = git::isolated(&self.folder);
        if let Ok(lock) = self.lock.try_clone() {
            git.stdin(lock);
        }
        git
    }

    fn commit_changes(&self, message: &str) -> io::Result<Vec<PathBuf>> {
        let status = git::run(self.git().args([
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
            git::run(self.git().args(["add", "--all", "--", "."]).args(excluded))?;
            self.commit_index(message)?;
        }
        Ok(withheld.iter().map(|name| self.folder.join(name)).collect())
    }

    fn commit_index(&self, message: &str) -> io::Result<()> {
        let commit = ["commit", "--quiet", "--allow-empty", "--no-verify", "--message", message];
        git::run(self.git().args(commit)).map(drop)
    }

    pub(super) fn has_commits(&self) -> bool {
        git::run(self.git().args(["rev-parse", "--verify", "--quiet", "HEAD"])).is_ok()
    }

    /// The latest change that Wont made to these paths and has not undone.
    pub(super) fn last_to_undo(&self, pathspecs: &[String]) -> io::Result<Option<Revision>> {
        if !self.has_commits() {
            return Ok(None);
        }
        // An undo that found its work done changed no path, so these are looked for among all commits.
        let undos = git::run(self.git().args(["log", "--format=%b"]))?;
        let undone: HashSet<&str> =
            undos.lines().filter_map(|it| it.strip_prefix(UNDOES)).collect();
        let log =
            git::run(self.git().args(["log", "-z", "--format=%H%n%s%n%b", "--"]).args(pathspecs))?;
        for commit in log.split_terminator('\0') {
            let mut lines = commit.lines();
            let (id, subject) =
                (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
            let is_an_undo = lines.any(|line| line.starts_with(UNDOES));
            if !is_an_undo && ![BY_HAND, UPKEEP, MERGE].contains(&subject) && !undone.contains(id) {
                let args =
                    ["diff-tree", "--root", "-r", "-z", "--name-only", "--no-commit-id", id, "--"];
                let files = git::run(self.git().args(args).args(pathspecs))?
                    .split_terminator('\0')
                    .map(str::to_owned)
                    .collect();
                return Ok(Some(Revision {
                    id: id.to_owned(),
                    subject: subject.to_owned(),
                    files,
                }));
            }
        }
        Ok(None)
    }

    /// A file before and after a commit; `None` where it was not there.
    pub(super) fn texts_around(&self, revision: &Revision, file: &str) -> [Option<String>; 2] {
        ["^", ""].map(|parent| {
            git::run(self.git().args([
                "cat-file",
                "blob",
                &format!("{}{parent}:{file}", revision.id),
            ]))
            .ok()
        })
    }

    /// Also where an undo that was killed has changed the files already.
    pub(super) fn commit_undo(&self, revision: &Revision, has_changes: bool) -> io::Result<()> {
        let message = format!("Undo: {}\n\n{UNDOES}{}", revision.subject, revision.id);
        if has_changes { self.commit(&message).map(drop) } else { self.commit_index(&message) }
    }
}
