//! The one small file through which hooks know what the evidence has come to.

use std::path::PathBuf;

use wont_core::learning::Standings;

use crate::{Folders, files};

pub(crate) const EXTENSION: &str = "standings";

/// `None` where it is missing or damaged.
pub fn read(folders: &Folders, project: &str) -> Option<Standings> {
    postcard::from_bytes(&files::read_cache(&path(folders, project), 0)?).ok()
}

pub fn write(folders: &Folders, project: &str, standings: &Standings) {
    if let Ok(bytes) = postcard::to_stdvec(standings) {
        files::write_cache(&path(folders, project), bytes, 0);
    }
}

/// Whether the file may name a note, even if it is from a build that wrote it otherwise.
pub fn names(folders: &Folders, project: &str, note: &str) -> bool {
    let bytes = std::fs::read(path(folders, project)).unwrap_or_default();
    memchr::memmem::find(&bytes, note.as_bytes()).is_some()
}

pub fn remove(folders: &Folders, project: &str) -> std::io::Result<()> {
    files::remove_file(&path(folders, project))
}

fn path(folders: &Folders, project: &str) -> PathBuf {
    folders.cache.join("notes").join(format!("{project}.{EXTENSION}"))
}
