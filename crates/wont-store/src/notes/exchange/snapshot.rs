//! The files of the private notes at one moment, by their paths from the folder of notes.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use wont_core::note::SIZE_LIMIT;
use wont_core::secrets::{SecretHashes, redact};

use crate::files;
use crate::notes::Archive;
use crate::project::MARKS_FILE;
use crate::purged_values::path_without;

pub(crate) const TOMBSTONES_FILE: &str = ".purged";
/// The files beside a scope's notes. Each is a set of lines.
const SIDE_FILES: [&str; 4] = [MARKS_FILE, ".mutes", ".imports", TOMBSTONES_FILE];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NoteFiles(pub(crate) BTreeMap<String, String>);

/// This machine's notes, as they may leave it.
#[derive(Debug, Default)]
pub struct Reading {
    pub snapshot: NoteFiles,
    /// The files and folders that could not be taken, each with the reason.
    pub left_out: BTreeMap<String, String>,
    /// The notes whose files hold a secret, which the snapshot does not.
    pub redacted: Vec<String>,
}

/// A path that is exchanged, taken apart.
#[derive(Clone, Copy)]
pub(crate) struct Location<'a> {
    /// `None` in the global scope.
    pub project: Option<&'a str>,
    /// `global` or `projects/ID`.
    pub scope: &'a str,
    pub inside: &'a str,
}

impl NoteFiles {
    pub fn notes(&self) -> usize {
        self.0.keys().filter(|path| is_note(path)).count()
    }

    pub(crate) fn get(&self, path: &str) -> Option<&str> {
        self.0.get(path).map(String::as_str)
    }

    pub(crate) fn redacted(&self) -> Self {
        Self(self.0.iter().map(|(path, text)| (path.clone(), redact_file(path, text))).collect())
    }

    /// With the values that were purged here blanked.
    pub(crate) fn without(self, values: &SecretHashes) -> Self {
        let blank = |(path, mut text): (String, String)| {
            values.hide(&mut text);
            (path_without(values, &path), text)
        };
        Self(self.0.into_iter().map(blank).collect())
    }

    /// Each path at which `later` differs, with its text there.
    pub(crate) fn differences<'a>(
        &'a self,
        later: &'a Self,
    ) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
        let gone = self.0.keys().filter(|path| !later.0.contains_key(*path));
        let changed = later.0.iter().filter(|(path, text)| self.0.get(*path) != Some(text));
        let changed = changed.map(|(path, text)| (path.as_str(), Some(text.as_str())));
        gone.map(|path| (path.as_str(), None)).chain(changed)
    }
}

impl Reading {
    pub fn of(archive: &Archive) -> io::Result<Self> {
        let mut reading = Self::default();
        let root = archive.folder();
        if !root.try_exists().map_err(files::at("read", root))? {
            return Ok(reading);
        }
        let is_visible = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !name.starts_with('.') || SIDE_FILES.contains(&&*name)
        };
        for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_visible) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => reading.take(root, entry.path()),
                Ok(_) => {}
                Err(error) => match error.path().filter(|path| *path != root) {
                    Some(path) => reading.leave_out(name_within(root, path), &error),
                    None => return Err(error.into()),
                },
            }
        }
        Ok(reading)
    }

    /// Whether the path is one that could not be read, and so must be neither changed nor taken for
    /// deleted.
    pub(crate) fn has_left_out(&self, path: &str) -> bool {
        self.left_out.keys().any(|name| Path::new(path).starts_with(name))
    }

    fn take(&mut self, root: &Path, path: &Path) {
        let name = name_within(root, path);
        if Location::of(&name).is_none() || path.to_str().is_none() {
            if is_note(&name) {
                self.leave_out(name, &"Wont cannot transfer a file with that name or path");
            }
            return;
        }
        if path.metadata().is_ok_and(|file| file.len() > SIZE_LIMIT as u64) {
            return self.leave_out(name, &"it is larger than 1 MiB");
        }
        match files::read_text(path) {
            Ok(text) => {
                let clean = redact_file(&name, &text);
                self.redacted.extend((clean != text).then(|| name.clone()));
                self.snapshot.0.insert(name, clean);
            }
            Err(error) => self.leave_out(name, &error),
        }
    }

    fn leave_out(&mut self, name: String, reason: &dyn std::fmt::Display) {
        self.left_out.insert(name, reason.to_string());
    }
}

impl<'a> Location<'a> {
    /// `None` for any path but a note's or a side file's, and so for all that could lead elsewhere.
    pub fn of(path: &'a str) -> Option<Self> {
        let (project, inside) = match path.split_once('/')? {
            ("global", inside) => (None, inside),
            ("projects", rest) => {
                let (id, inside) = rest.split_once('/').filter(|(id, _)| is_project_id(id))?;
                (Some(id), inside)
            }
            _ => return None,
        };
        let is_plain_note = || {
            is_note(inside)
                && inside.split('/').all(is_plain_name)
                && !inside.rsplit('/').skip(1).any(is_note)
                && redact(inside) == inside
        };
        let scope = &path[..path.len() - inside.len() - 1];
        (SIDE_FILES.contains(&inside) || is_plain_note()).then_some(Self { project, scope, inside })
    }
}

pub(crate) fn is_project_id(id: &str) -> bool {
    is_plain_name(id) && !id.contains('/')
}

pub(super) fn is_note(path: &str) -> bool {
    Path::new(path).extension().is_some_and(|end| end.eq_ignore_ascii_case("md"))
}

pub(crate) fn name_within(root: &Path, path: &Path) -> String {
    wont_core::text::slashed(path.strip_prefix(root).unwrap_or(path))
}

fn is_plain_name(name: &str) -> bool {
    (1..=255).contains(&name.len())
        && !name.starts_with('.')
        && !name.contains(|c: char| c == '\\' || c.is_control())
        && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

/// A side file goes line by line, so that it stays a set of lines.
fn redact_file(path: &str, text: &str) -> String {
    if is_note(path) {
        return redact(text).into_owned();
    }
    text.split_inclusive('\n').map(redact).collect()
}
