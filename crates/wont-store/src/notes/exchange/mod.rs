//! Merging the private notes with another copy of them, for restore and sync alike.
//!
//! Files are merged, not git histories. So the archive stays a straight line, which undo and purge
//! rely on, and no earlier text leaves the machine.

mod merge;
mod projects;
mod snapshot;
pub(crate) mod sync_base;
#[cfg(test)]
mod tests;
pub(crate) mod tombstone;

use std::collections::BTreeSet;
use std::fs;
use std::io;

use serde::{Deserialize, Serialize};
use wont_core::note::Scope;

pub(crate) use self::merge::merge;
pub use self::merge::merge_note;
pub use self::projects::Pairing;
pub(crate) use self::snapshot::TOMBSTONES_FILE;
pub(crate) use self::snapshot::{Location, is_project_id, name_within};
pub use self::snapshot::{NoteFiles, Reading};
use crate::notes::{Archive, NoteFolder};
use crate::project::MARKS_FILE;
use crate::{Folders, Project, files};

/// How one side's notes changed. Each is named by its path from the folder of notes.
#[derive(Debug, Default, Serialize)]
pub struct Changes {
    pub added: Vec<String>,
    pub updated: Vec<String>,
    pub deleted: Vec<String>,
}

/// A note that a purge keeps out.
#[derive(Debug, Serialize, Deserialize)]
pub struct Erased {
    /// `None` for a global note.
    pub project: Option<String>,
    pub id: String,
    pub text: String,
}

impl Changes {
    pub(crate) fn between(before: &NoteFiles, after: &NoteFiles) -> Self {
        let mut changes = Self::default();
        for (path, text) in before.differences(after).filter(|(path, _)| snapshot::is_note(path)) {
            let list = match (before.get(path), text) {
                (None, _) => &mut changes.added,
                (_, None) => &mut changes.deleted,
                _ => &mut changes.updated,
            };
            list.push(path.to_owned());
        }
        changes
    }

    pub(crate) fn extend(&mut self, later: Self) {
        self.added.extend(later.added);
        self.updated.extend(later.updated);
        self.deleted.extend(later.deleted);
    }
}

impl Erased {
    pub(crate) fn new(path: &str, text: String) -> Option<Self> {
        let location = Location::of(path).filter(|_| snapshot::is_note(path))?;
        let id = std::path::Path::new(path).file_stem()?.to_str()?.to_owned();
        Some(Self { project: location.project.map(str::to_owned), id, text })
    }
}

/// Makes the files on disk, which are `ours`, into `merged`, in one commit.
pub(crate) fn apply(
    archive: &Archive,
    folders: &Folders,
    ours: &NoteFiles,
    merged: &NoteFiles,
    message: &str,
) -> io::Result<()> {
    let mut changes: Vec<_> = ours.differences(merged).collect();
    if changes.is_empty() {
        return Ok(());
    }
    // Where letter case does not count, a rename must delete first.
    changes.sort_by_key(|(_, text)| text.is_some());
    let outcome = changes.iter().try_for_each(|(name, text)| {
        let path = archive.folder().join(name);
        match text {
            Some(text) => files::write_atomic(&path, text.as_bytes()),
            None => fs::remove_file(&path).map_err(files::at("delete", &path)),
        }
    });
    let locations = changes.iter().filter_map(|(name, _)| Location::of(name));
    for project in locations.map(|location| location.project).collect::<BTreeSet<_>>() {
        let (scope, folder) = match project {
            Some(id) => (Scope::Project, folders.project_memory(id)),
            None => (Scope::Global, folders.memory().join("global")),
        };
        NoteFolder::new(scope, folder, None, folders).rebuild();
    }
    if changes.iter().any(|(name, _)| name.ends_with(MARKS_FILE)) {
        Project::forget_cached_identities(folders)?;
    }
    outcome?;
    archive.commit(message).map(drop)
}

impl Changes {
    pub fn total(&self) -> usize {
        self.added.len() + self.updated.len() + self.deleted.len()
    }
}
