//! Blanking values in the notes and in all their earlier texts.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use wont_core::note::{Note, slug};
use wont_core::secrets::SecretHashes;

use super::Archive;
use super::exchange::sync_base;
use super::purge::{Commit, commits};
use crate::files;
use crate::purged_values::path_without;

impl Archive {
    /// At how many places the values stand in the notes and in their earlier texts.
    pub fn count_values(&self, values: &SecretHashes, shared: &Path) -> io::Result<usize> {
        let mut texts: Vec<String> = self.blobs()?.into_values().collect();
        for (_, text) in notes_under(self.folder()).into_iter().chain(notes_under(shared)) {
            // The present text of a note is most often in the archive too.
            if !texts.contains(&text) {
                texts.push(text);
            }
        }
        Ok(texts.iter_mut().map(|text| values.hide(text)).sum())
    }

    /// The names that notes were given after first words that hold one of the values. A name drops
    /// small words and is cut short, so the value itself may not be found in it.
    pub fn names_after(&self, values: &SecretHashes, shared: &Path) -> io::Result<Vec<String>> {
        let mut texts: Vec<String> = self.blobs()?.into_values().collect();
        for (_, text) in notes_under(self.folder()).into_iter().chain(notes_under(shared)) {
            texts.push(text);
        }
        let mut names = Vec::new();
        for text in texts {
            let Ok(Note { mut summary, .. }) = wont_guards::validate(&text) else { continue };
            let name = slug(&summary);
            if values.hide(&mut summary) > 0 && slug(&summary) != name {
                names.push(name);
            }
        }
        Ok(names)
    }

    /// `shared` is a repository's own folder of notes, whose history is not Wont's to rewrite.
    pub fn blank_values(&self, values: &SecretHashes, shared: &Path) -> io::Result<()> {
        for (path, mut text) in notes_under(self.folder()).into_iter().chain(notes_under(shared)) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let mut renamed = path.with_file_name(path_without(values, &name));
            if values.hide(&mut text) > 0 {
                files::write_atomic(&path, text.as_bytes())?;
            }
            if renamed != path {
                while renamed.exists() {
                    let stem = renamed.file_stem().unwrap_or_default().to_string_lossy();
                    renamed = renamed.with_file_name(format!("{stem}-2.md"));
                }
                std::fs::rename(&path, renamed).map_err(files::at("rename", &path))?;
            }
        }
        sync_base::blank_values(self.folder(), values)?;
        if self.repository().exists() {
            self.blank_in_history(values)?;
        }
        self.sweep()
    }

    fn blank_in_history(&self, values: &SecretHashes) -> io::Result<()> {
        let mut new_ids = HashMap::new();
        for (id, mut text) in self.blobs()? {
            if values.hide(&mut text) > 0 {
                new_ids.insert(id, self.store_blob(&text)?);
            }
        }
        let (history, _) = self.history_of(|_| false)?;
        let (mut blanked, mut has_changed) = (Vec::new(), false);
        for commit in commits(&history) {
            let (mut message, mut changes) = (commit.message.to_owned(), String::new());
            values.hide(&mut message);
            for change in commit.changes.lines() {
                let new = change.split(' ').nth(2).and_then(|id| new_ids.get_key_value(id));
                let change =
                    new.map_or(change.to_owned(), |(old, new)| change.replacen(old, new, 1));
                changes +=
                    &if change.contains('/') { path_without(values, &change) } else { change };
                changes.push('\n');
            }
            has_changed |= message != commit.message || changes != commit.changes;
            blanked.push((commit.header, message, changes));
        }
        if !has_changed {
            return Ok(());
        }
        let blanked =
            blanked.iter().map(|(header, message, changes)| Commit { header, message, changes });
        self.import(blanked, |_| false)
    }

    /// Every text that git has, by its id.
    fn blobs(&self) -> io::Result<HashMap<String, String>> {
        let mut blobs = HashMap::new();
        if !self.repository().exists() {
            return Ok(blobs);
        }
        let output = wont_git::run_for_bytes(self.git().args([
            "cat-file",
            "--batch-all-objects",
            "--batch",
        ]))?;
        let mut rest = &output[..];
        while let Some(end) = memchr::memchr(b'\n', rest) {
            let header = files::decode(&rest[..end]);
            let unreadable =
                || io::Error::other(format!("git cannot read the notes' object {header}"));
            let [id, kind, size] = header.split(' ').collect::<Vec<_>>()[..] else {
                return Err(unreadable());
            };
            let split = size.parse().ok().and_then(|size| rest[end + 1..].split_at_checked(size));
            let (content, after) = split.ok_or_else(unreadable)?;
            if kind == "blob" {
                blobs.insert(id.to_owned(), files::decode(content));
            }
            rest = after.strip_prefix(b"\n").unwrap_or(after);
        }
        Ok(blobs)
    }

    fn store_blob(&self, text: &str) -> io::Result<String> {
        let file = tempfile::NamedTempFile::with_prefix_in(files::TEMPORARY, self.repository())?;
        std::fs::write(&file, text)?;
        let id =
            wont_git::run(self.git().args(["hash-object", "-w", "--no-filters"]).arg(file.path()))?;
        Ok(id.trim().to_owned())
    }
}

/// The notes and mutes in a folder, each with its text. Links are not followed.
fn notes_under(folder: &Path) -> Vec<(PathBuf, String)> {
    let entries = WalkDir::new(folder).follow_root_links(folder.ends_with("memory")).into_iter();
    let paths = entries
        .filter_entry(|entry| entry.file_name() != ".git")
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .filter(|path| {
            path.ends_with(".mutes")
                || path.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"))
        });
    paths.filter_map(|path| Some((path.clone(), files::read_text(&path).ok()?))).collect()
}
