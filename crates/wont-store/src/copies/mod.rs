//! Copies of work that git has no copy of: compressed objects named by their content, and one ledger of versions.
//!
//! An object is on the disk before a line names it, and a line that was cut short counts for nothing. So a kill or a
//! full disk loses only what had not been acknowledged.

mod history;
mod objects;
mod state;
mod trim;
mod watch;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use self::history::{Content, Gap, Harm, History, Verdict, Version};
pub use self::state::{Call, Cause, Foreseen, Line, State};
pub use self::trim::{KEPT_FOR, LARGEST_FILE, LARGEST_STORE};
pub use self::watch::{Watch, Watched};
use crate::files::{self, at};
use crate::ledger::lines::Lines;
use crate::{Folders, Lock};

const WRITE_PATIENCE: Duration = Duration::from_secs(2);
const FILES_A_LINE: usize = 500;

/// One project's copies.
pub struct Copies {
    folders: Folders,
    project: String,
    lines: Lines,
}

/// While this is held, nothing is dropped. Whoever adds an object holds it until the object's line is written.
pub struct Guard(#[expect(dead_code, reason = "it is held for its lock")] File);

impl Copies {
    pub fn new(folders: &Folders, project: &str) -> Self {
        let lines = Lines::new(folders, folders.copies().join(project).join("versions.ledger"));
        Self { folders: folders.clone(), project: project.to_owned(), lines }
    }

    /// Those of every project that has any.
    pub fn all(folders: &Folders) -> Vec<Self> {
        let entries = fs::read_dir(folders.copies()).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        names.map(|project| Self::new(folders, &project)).collect()
    }

    pub fn project(&self) -> &str {
        &self.project
    }

    /// For a look at a whole worktree. Only one such look runs at a time.
    pub fn lock_for_scan(&self, patience: Duration) -> io::Result<Guard> {
        self.folders.lock(Lock::CopyScan(&self.project), patience).map(Guard)
    }

    /// For a hook that adds a few files, and must not wait for a scan.
    pub fn lock_for_few(&self) -> io::Result<Guard> {
        self.folders.lock(Lock::CopyFew(&self.project), WRITE_PATIENCE).map(Guard)
    }

    pub fn state(&self) -> State {
        self.lines.read()
    }

    /// Stores the bytes. They are safe only once [`Self::add`] has returned for a version that has them.
    pub fn put(&self, _: &Guard, bytes: &[u8]) -> io::Result<Content> {
        objects::put(&self.objects(), bytes)
    }

    /// The bytes of a version, checked against their name.
    pub fn read(&self, version: &Version) -> io::Result<Vec<u8>> {
        let id = version.content.id().ok_or_else(|| io::Error::other("it has no copy"))?;
        objects::read(&self.objects(), id)
    }

    /// Records versions of a worktree's files, and returns once they would outlast a power cut.
    pub fn add(&self, guard: &Guard, root: &Path, files: &[(String, Version)]) -> io::Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let ids: Vec<&str> = files.iter().filter_map(|(_, version)| version.content.id()).collect();
        objects::settle(&self.objects(), &ids)?;
        self.append(guard, &Vec::from_iter(lines_of(root, files)))?;
        let path = &self.lines.path;
        let ledger = File::options().append(true).open(path);
        ledger.and_then(|ledger| ledger.sync_data()).map_err(at("write", path))
    }

    /// For lines that name no new object.
    pub fn append(&self, _: &Guard, lines: &[Line]) -> io::Result<()> {
        self.lines.append(lines)
    }

    /// Lets `change` take versions out, and then deletes the objects that none is left to name.
    pub fn rewrite(&self, scan: &Guard, change: impl FnOnce(&mut State)) -> io::Result<()> {
        let _few = self.lock_for_few()?;
        let mut state = self.state();
        change(&mut state);
        state.drop_what_is_unused();
        if state.worktrees.is_empty() && state.running.is_empty() {
            return self.remove(scan);
        }
        let mut text = Vec::new();
        for line in state.to_lines() {
            serde_json::to_writer(&mut text, &line)?;
            text.push(b'\n');
        }
        self.lines.drop_cache()?;
        files::write_atomic(&self.lines.path, &text)?;
        self.lines.drop_cache()?;
        objects::sync_folder(&self.folder())?;
        objects::keep_only(&self.objects(), &state.object_ids())
    }

    pub fn remove(&self, _scan: &Guard) -> io::Result<()> {
        // With the ledger gone first, no line can outlive its object.
        files::remove_file(&self.lines.path)?;
        self.lines.drop_cache()?;
        files::remove(&self.watches())?;
        files::remove(&self.folder())
    }

    /// What the last scan of a worktree left for the hooks that cannot afford one.
    pub fn watch(&self, root: &Path) -> Option<Watch> {
        Watch::read(&self.watches(), root)
    }

    pub fn set_watch(&self, root: &Path, watch: &Watch) {
        watch.write(&self.watches(), root);
    }

    fn folder(&self) -> PathBuf {
        self.folders.copies().join(&self.project)
    }

    fn objects(&self) -> PathBuf {
        self.folder().join("objects")
    }

    fn watches(&self) -> PathBuf {
        self.folders.cache.join("copies").join(&self.project)
    }
}

impl State {
    fn to_lines(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        for (root, histories) in &self.worktrees {
            let mut files = Vec::new();
            for (path, history) in histories {
                files.extend(history.0.iter().map(|version| (path.clone(), version.clone())));
            }
            lines.extend(lines_of(root, &files));
        }
        for (call, cause) in &self.causes {
            lines.push(Line::Ended { call: call.clone(), cause: Some(cause.clone()) });
        }
        lines.extend(self.running.iter().cloned().map(Line::Began));
        lines
    }
}

fn lines_of(root: &Path, files: &[(String, Version)]) -> impl Iterator<Item = Line> {
    let line = |files: &[_]| Line::Files { root: root.to_owned(), files: files.to_vec() };
    files.chunks(FILES_A_LINE).map(line)
}
