//! The little that a blocking hook reads about a worktree's copies, since the ledger may list many thousands of files.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{cache, files};

#[derive(Default, Serialize, Deserialize)]
pub struct Watch {
    /// When the last whole scan began, by the system's clock. A file that has not changed since needs no copy.
    pub scanned: u64,
    /// The unsaved files that changed last.
    pub files: Vec<Watched>,
    /// The unsaved files that got no copy because they hold a credential.
    pub credential_files: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Watched {
    pub path: String,
    pub stamp: u64,
    pub size: u64,
}

impl Watch {
    pub(super) fn read(folder: &Path, root: &Path) -> Option<Self> {
        cache::read(&file(folder, root), 0)
    }

    pub(super) fn write(&self, folder: &Path, root: &Path) {
        cache::write(&file(folder, root), self, 0);
    }
}

fn file(folder: &Path, root: &Path) -> PathBuf {
    folder.join(files::digest(root.as_os_str().as_encoded_bytes()))
}
