//! The git repository that keeps every earlier text of the notes.

use std::collections::HashSet;
use std::fs::{self, File};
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
    _lock: File,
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
            _lock: files::lock(&folders.data.join("memory.lock"), LOCK_PATIENCE)?,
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
        self.prepare()?;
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
            git::run(self.git().args([
                "commit",
                "--quiet",
                "--allow-empty",
                "--no-verify",
                "--message",
                message,
            ]))?;
        }
        Ok(withheld.iter().map(|name| self.folder.join(name)).collect())
    }

    pub fn git(&self) -> Command {
        git::isolated(&self.folder)
    }

    /// The latest change that Wont made to these paths and has not undone.
    pub(super) fn last_to_undo(&self, pathspecs: &[String]) -> io::Result<Option<Revision>> {
        if git::run(self.git().args(["rev-parse", "--verify", "--quiet", "HEAD"])).is_err() {
            return Ok(None);
        }
        let log =
            git::run(self.git().args(["log", "-z", "--format=%H%n%s%n%b", "--"]).args(pathspecs))?;
        let mut undone = HashSet::new();
        for commit in log.split_terminator('\0') {
            let mut lines = commit.lines();
            let (id, subject) =
                (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
            if let Some(earlier) = lines.find_map(|line| line.strip_prefix(UNDOES)) {
                undone.insert(earlier);
            } else if ![BY_HAND, UPKEEP, MERGE].contains(&subject) && !undone.contains(id) {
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

    pub(super) fn commit_undo(&self, revision: &Revision) -> io::Result<()> {
        self.commit(&format!("Undo: {}\n\n{UNDOES}{}", revision.subject, revision.id)).map(drop)
    }

    fn prepare(&self) -> io::Result<()> {
        let git_folder = self.folder.join(".git");
        // Wont's own lock is held, so any of git's is left from a process that was killed.
        for stale in ["index.lock", "HEAD.lock", "config.lock", "refs/heads/main.lock"] {
            let _ = fs::remove_file(git_folder.join(stale));
        }
        let excluded = git_folder.join("info/exclude");
        if !excluded.exists() {
            fs::create_dir_all(&self.folder).map_err(files::at("make", &self.folder))?;
            git::run(self.git().args(["init", "--quiet", "--template=", "--initial-branch=main"]))?;
            files::write_atomic(&excluded, b".tmp*\n.*.sw?\n*~\n.DS_Store\n")?;
        }
        Ok(())
    }
}
