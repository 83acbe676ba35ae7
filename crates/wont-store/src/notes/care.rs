//! Making the archive's repository, and fixing it after a kill or a power cut.

use std::fs;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Archive;
use super::exchange::sync_base;
use crate::{files, repairs};

/// Written last, so a repository that has it was made whole.
const EXCLUDED: &str = "info/exclude";
const MOST_COMMITS_TRIED: usize = 20;

impl Archive {
    /// Reads every object.
    pub fn is_damaged(&self) -> bool {
        self.repository().join(EXCLUDED).exists()
            && wont_git::exit_code(self.git().args(["fsck", "--no-dangling"]))
                .is_some_and(|code| code != 0)
    }

    /// Sets the repository aside, and starts a new one from its latest commit that is whole. The
    /// notes' files stay as they are.
    pub fn fix(&self) -> io::Result<()> {
        let data = self.folder().parent().unwrap_or(self.folder());
        // A full disk would cost the history that can be saved.
        files::probe(data)?;
        let aside = repairs::aside(self.folder());
        fs::rename(self.repository(), &aside)
            .map_err(files::at("set aside", &self.repository()))?;
        self.prepare()?;
        sync_base::keep_base(&aside, self.folder());
        let mut commits = latest_commits(&aside).into_iter().take(MOST_COMMITS_TRIED);
        let is_saved = commits.any(|commit| self.take_over(&aside, &commit).is_ok());
        let told = format!(
            "found the git repository of its notes damaged. The notes are intact, and {}. The original is kept as {}.",
            if is_saved {
                "their earlier texts were saved up to the damage"
            } else {
                "their history starts over"
            },
            aside.display()
        );
        repairs::record(data, &told);
        Ok(())
    }

    /// Runs `work`, and once more on a fixed repository if damage is what stopped it.
    pub(super) fn fixing<T>(&self, work: impl Fn() -> io::Result<T>) -> io::Result<T> {
        self.prepare()?;
        match work() {
            Err(_) if self.is_damaged() => self.fix().and_then(|()| work()),
            outcome => outcome,
        }
    }

    pub(super) fn repository(&self) -> PathBuf {
        self.folder().join(".git")
    }

    fn prepare(&self) -> io::Result<()> {
        // Wont's own lock is held, so any of git's is left from a process that was killed.
        let holds_objects = |entry: &DirEntry| entry.depth() == 2 && entry.file_name().len() == 2;
        let entries = WalkDir::new(self.repository()).into_iter();
        for entry in entries.filter_entry(|entry| !holds_objects(entry)).flatten() {
            if entry.path().extension().is_some_and(|end| end == "lock" || end == "new") {
                files::remove_file(entry.path())?;
            }
        }
        let excluded = self.repository().join(EXCLUDED);
        if !excluded.exists() {
            fs::create_dir_all(self.folder()).map_err(files::at("make", self.folder()))?;
            wont_git::run(self.git().args([
                "init",
                "--quiet",
                "--template=",
                "--initial-branch=main",
            ]))?;
            files::write_atomic(&excluded, b".tmp*\n.*.sw?\n*~\n.DS_Store\n")?;
        }
        Ok(())
    }

    /// Packing reads every object that the commit rests on, and fails at one that is bad.
    fn take_over(&self, damaged: &Path, commit: &str) -> io::Result<()> {
        let mut wanted = files::scratch_in(self.folder())?;
        writeln!(wanted, "{commit}")?;
        wanted.rewind()?;
        let mut pack = self.git();
        pack.env("GIT_OBJECT_DIRECTORY", damaged.join("objects")).stdin(wanted);
        pack.args(["pack-objects", "--quiet", "--revs", "--no-reuse-object"]);
        wont_git::run(pack.arg(self.repository().join("objects/pack/pack")))?;
        wont_git::run(self.git().args(["update-ref", "HEAD", commit]))?;
        wont_git::run(self.git().args(["read-tree", "HEAD"])).map(drop)
    }
}

/// Where the branch stands and stood, as far as its files still say.
fn latest_commits(repository: &Path) -> Vec<String> {
    let read = |name| files::read_text(&repository.join(name)).unwrap_or_default();
    let [branch, log, packed] =
        ["refs/heads/main", "logs/refs/heads/main", "packed-refs"].map(read);
    let logged = log.lines().rev().filter_map(|line| line.split(' ').nth(1));
    let words = branch.split_whitespace().chain(logged).chain(packed.split_whitespace());
    let is_id = |word: &&str| word.len() >= 40 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    words.filter(is_id).map(str::to_owned).collect()
}
