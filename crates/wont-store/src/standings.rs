//! The one small file through which hooks know what the evidence has come to.

use std::path::PathBuf;

use wont_core::learning::Standings;

use crate::{Folders, files};

/// `None` where it is missing or damaged.
pub fn read(folders: &Folders, project: &str) -> Option<Standings> {
    postcard::from_bytes(&files::read_cache(&path(folders, project), 0)?).ok()
}

pub fn write(folders: &Folders, project: &str, standings: &Standings) {
    if let Ok(bytes) = postcard::to_stdvec(standings) {
        files::write_cache(&path(folders, project), bytes, 0);
    }
}

/// It names notes, so it lies with the other caches of notes, which a purge clears.
fn path(folders: &Folders, project: &str) -> PathBuf {
    folders.cache.join("notes").join(format!("{project}.standings"))
}
