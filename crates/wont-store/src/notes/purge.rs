//! Taking files out of the archive and out of all its history.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::Archive;
use crate::exchange::{conflict, tombstone};
use crate::{files, git, sync};

const PURGED_MESSAGE: &str = "Change a note that has since been purged\n";

/// One commit of `git fast-export`.
struct Commit<'a> {
    header: &'a str,
    message: &'a str,
    /// Its parents and its changes to files, one a line.
    changes: &'a str,
}

impl Archive {
    /// Deletes the files whose absolute paths are `doomed`, now and in every commit, and returns
    /// each text that they had. Neither a restore nor a sync brings them back.
    pub fn purge(&self, doomed: impl Fn(&Path) -> bool) -> io::Result<Vec<String>> {
        let is_doomed = |path: &Path| {
            let is_its_copy = || conflict::original_of(path).is_some_and(|note| doomed(&note));
            !path.ends_with(tombstone::FILE) && (doomed(path) || is_its_copy())
        };
        let erased = self.erase(is_doomed)?;
        tombstone::set(self.folder(), &erased)?;
        Ok(erased.into_iter().map(|(_, text)| text).collect())
    }

    /// The same without leaving tombstones, and with the path that each text had.
    pub(crate) fn erase(
        &self,
        doomed: impl Fn(&Path) -> bool,
    ) -> io::Result<Vec<(PathBuf, String)>> {
        sync::forget_texts(self.folder(), &doomed)?;
        let mut texts = Vec::new();
        let present = walkdir::WalkDir::new(self.folder())
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git");
        for file in
            present.flatten().filter(|entry| !entry.file_type().is_dir() && doomed(entry.path()))
        {
            texts.extend(files::read_text(file.path()).map(|text| (file.path().to_owned(), text)));
            fs::remove_file(file.path()).map_err(files::at("delete", file.path()))?;
        }
        if !self.folder().join(".git").exists() {
            return Ok(texts);
        }
        let export = [
            "-c",
            "core.quotePath=false",
            "fast-export",
            "--all",
            "--no-data",
            "--show-original-ids",
        ];
        let history = git::run(self.git().args(export))?;
        let is_doomed =
            |change: &str| path_in(change).is_some_and(|path| doomed(&self.folder().join(path)));
        let changes = commits(&history)
            .flat_map(|commit| commit.changes.lines())
            .filter(|change| is_doomed(change));
        let blobs: BTreeSet<(&str, String)> = changes
            .filter_map(|change| change.strip_prefix("M ")?.split(' ').nth(1).zip(path_in(change)))
            .collect();
        if blobs.is_empty() {
            return Ok(texts);
        }
        for (blob, path) in blobs {
            let text = git::run(self.git().args(["cat-file", "blob", blob]))?;
            texts.push((self.folder().join(path), text));
        }
        self.import(commits(&history), is_doomed)?;
        let sweep = ["-c", "gc.cruftPacks=false", "gc", "--quiet", "--prune=now"];
        for step in
            [&["read-tree", "HEAD"][..], &["reflog", "expire", "--expire=now", "--all"], &sweep]
        {
            git::run(self.git().args(step))?;
        }
        for message in ["COMMIT_EDITMSG", "ORIG_HEAD"] {
            let _ = fs::remove_file(self.folder().join(".git").join(message));
        }
        Ok(texts)
    }

    /// Git moves no branch until it has read `done`, so a failure on the way changes nothing.
    fn import<'a>(
        &self,
        commits: impl Iterator<Item = Commit<'a>>,
        is_doomed: impl Fn(&str) -> bool,
    ) -> io::Result<()> {
        let mut command = self.git();
        command
            .args(["fast-import", "--quiet", "--force", "--done"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut import = command.spawn()?;
        let (Some(mut input), Some(output)) = (import.stdin.take(), import.stdout.take()) else {
            return Err(io::Error::other("cannot talk to git"));
        };
        let mut answers = BufReader::new(output).lines();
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
        drop(input);
        if import.wait()?.success() {
            Ok(())
        } else {
            Err(io::Error::other("git could not rewrite the notes' history"))
        }
    }
}

fn commits(mut export: &str) -> impl Iterator<Item = Commit<'_>> {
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
