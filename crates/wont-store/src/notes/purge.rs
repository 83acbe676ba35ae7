//! Taking files out of the archive and out of all its history.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Archive;
use super::exchange::sync_base;
use crate::files;
use crate::notes::conflict;
use crate::notes::exchange::{TOMBSTONES_FILE, tombstone};

const PURGED_MESSAGE: &str = "Change a note that has since been purged\n";

/// One commit of `git fast-export`.
pub(super) struct Commit<'a> {
    pub header: &'a str,
    pub message: &'a str,
    /// Its parents and its changes to files, one a line.
    pub changes: &'a str,
}

/// The doomed files.
struct Found {
    present: Vec<PathBuf>,
    /// All commits, if any of them has such a file.
    history: Option<String>,
    texts: Vec<(PathBuf, String)>,
}

/// Files, each with one of the texts that it has or had.
type Texts = [(PathBuf, String)];

impl Archive {
    /// Deletes the files whose absolute paths are `doomed`, now and in every commit. Neither a
    /// restore nor a sync brings them back. If there are any, `announce` first gets their texts.
    pub fn purge(
        &self,
        doomed: impl Fn(&Path) -> bool,
        announce: impl Fn(&Texts) -> io::Result<()>,
    ) -> io::Result<usize> {
        self.erase(with_copies(doomed), |texts| {
            announce(texts)?;
            tombstone::set(self.folder(), texts)
        })
    }

    /// What [`Self::purge`] would take.
    pub fn texts(&self, doomed: impl Fn(&Path) -> bool) -> io::Result<Vec<(PathBuf, String)>> {
        Ok(self.find(&with_copies(doomed))?.texts)
    }

    /// The same as a purge, without leaving tombstones. Returns how many texts there were.
    pub(crate) fn erase(
        &self,
        doomed: impl Fn(&Path) -> bool,
        announce: impl Fn(&Texts) -> io::Result<()>,
    ) -> io::Result<usize> {
        let Found { present, history, texts } = self.find(&doomed)?;
        if texts.is_empty() {
            return Ok(0);
        }
        announce(&texts)?;
        sync_base::forget_texts(self.folder(), &doomed)?;
        present.iter().try_for_each(|path| files::remove_file(path))?;
        if let Some(history) = history {
            self.import(commits(&history), |change| self.is_to(change, &doomed))?;
        }
        self.sweep()?;
        Ok(texts.len())
    }

    /// Deletes whatever git still has that no commit holds.
    pub fn sweep(&self) -> io::Result<()> {
        if !self.repository().exists() {
            return Ok(());
        }
        self.fixing(|| {
            let index = ["read-tree", if self.has_commits() { "HEAD" } else { "--empty" }];
            let logs = ["reflog", "expire", "--expire=now", "--all"];
            let objects = ["-c", "gc.cruftPacks=false", "gc", "--quiet", "--force", "--prune=now"];
            [&index[..], &logs, &objects]
                .into_iter()
                .try_for_each(|step| wont_git::run(self.git().args(step)).map(drop))
        })?;
        // An import that lost its input leaves a report with the latest messages in it.
        for file in fs::read_dir(self.repository())?.flatten() {
            let name = file.file_name().to_string_lossy().into_owned();
            if ["COMMIT_EDITMSG", "ORIG_HEAD", "fast_import_crash"]
                .iter()
                .any(|it| name.starts_with(it))
            {
                files::remove_file(&file.path())?;
            }
        }
        Ok(())
    }

    fn find(&self, doomed: &dyn Fn(&Path) -> bool) -> io::Result<Found> {
        let entries = WalkDir::new(self.folder()).into_iter();
        let entries = entries.filter_entry(|entry| entry.file_name() != ".git").flatten();
        let present: Vec<PathBuf> = entries
            .filter(|entry| !entry.file_type().is_dir() && doomed(entry.path()))
            .map(DirEntry::into_path)
            .collect();
        let (history, mut texts) = match self.repository().exists() {
            true => self.fixing(|| self.history_of(|change| self.is_to(change, doomed)))?,
            false => Default::default(),
        };
        let history = (!texts.is_empty()).then_some(history);
        let read = |path: &PathBuf| (path.clone(), files::read_text(path).unwrap_or_default());
        texts.extend(present.iter().map(read));
        Ok(Found { present, history, texts })
    }

    /// Whether a line of `git fast-export` changes a doomed file.
    fn is_to(&self, change: &str, doomed: &dyn Fn(&Path) -> bool) -> bool {
        path_in(change).is_some_and(|path| doomed(&self.folder().join(path)))
    }

    /// Every commit as `git fast-export` writes it, and the texts that the doomed changes brought.
    pub(super) fn history_of(
        &self,
        is_doomed: impl Fn(&str) -> bool,
    ) -> io::Result<(String, Vec<(PathBuf, String)>)> {
        let export = ["fast-export", "--all", "--no-data", "--show-original-ids"];
        let history = wont_git::run(self.git().args(["-c", "core.quotePath=false"]).args(export))?;
        let changes = commits(&history).flat_map(|commit| commit.changes.lines());
        let blobs: BTreeSet<(&str, String)> = changes
            .filter(|change| is_doomed(change))
            .filter_map(|change| change.strip_prefix("M ")?.split(' ').nth(1).zip(path_in(change)))
            .collect();
        let read = |(blob, path): (&str, String)| {
            Ok((
                self.folder().join(path),
                wont_git::run(self.git().args(["cat-file", "blob", blob]))?,
            ))
        };
        let texts = blobs.into_iter().map(read).collect::<io::Result<_>>()?;
        Ok((history, texts))
    }

    /// Git moves no branch until it has read `done`, so a failure on the way changes nothing.
    pub(super) fn import<'a>(
        &self,
        commits: impl Iterator<Item = Commit<'a>>,
        is_doomed: impl Fn(&str) -> bool,
    ) -> io::Result<()> {
        let mut import = wont_git::Conversation::start(self.git().args([
            "fast-import",
            "--quiet",
            "--force",
            "--done",
        ]))?;
        let (input, mut answers) = (&mut import.input, (&mut import.output).lines());
        let mut new_ids: HashMap<&str, String> = HashMap::new();
        for Commit { header, message, changes } in commits {
            let kept: Vec<&str> = changes.lines().filter(|change| !is_doomed(change)).collect();
            // An undo names the commit that it takes back.
            let renamed = |word: &'a str| {
                new_ids.get(word.trim_end()).map_or(word.to_owned(), |id| format!("{id}\n"))
            };
            let message: String = if kept.len() == changes.lines().count() {
                message.split_inclusive([' ', '\n']).map(renamed).collect()
            } else {
                PURGED_MESSAGE.to_owned()
            };
            let field =
                |name| header.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
            let changes: String = kept.iter().map(|change| format!("{change}\n")).collect();
            let commit = format!(
                "{header}\ndata {}\n{message}\n{changes}\nget-mark {}\n",
                message.len(),
                field("mark ")
            );
            input.write_all(commit.as_bytes())?;
            new_ids.insert(field("original-oid "), answers.next().transpose()?.unwrap_or_default());
        }
        input.write_all(b"done\n")?;
        import.finish()
    }
}

/// The other side of a conflict goes with its note, and tombstones always stay.
fn with_copies(doomed: impl Fn(&Path) -> bool) -> impl Fn(&Path) -> bool {
    move |path| {
        let is_its_copy = || conflict::original_of(path).is_some_and(|note| doomed(&note));
        !path.ends_with(TOMBSTONES_FILE) && (doomed(path) || is_its_copy())
    }
}

pub(super) fn commits(mut export: &str) -> impl Iterator<Item = Commit<'_>> {
    std::iter::from_fn(move || {
        let (header, rest) = export.split_once("\ndata ")?;
        let (length, rest) = rest.split_once('\n')?;
        let (message, rest) = rest.split_at_checked(length.parse().ok()?)?;
        let is_change = |line: &&str| {
            ["M ", "D ", "from ", "merge "].iter().any(|start| line.starts_with(start))
        };
        let rest = rest.trim_start_matches('\n');
        let (changes, rest) =
            rest.split_at(rest.split_inclusive('\n').take_while(is_change).map(str::len).sum());
        export = rest.trim_start_matches('\n');
        Some(Commit { header, message, changes })
    })
}

/// From `M mode blob path` or `D path`.
fn path_in(change: &str) -> Option<String> {
    let path =
        change.strip_prefix("D ").or_else(|| change.strip_prefix("M ")?.splitn(3, ' ').nth(2))?;
    Some(serde_json::from_str(path).unwrap_or_else(|_| path.to_owned()))
}
