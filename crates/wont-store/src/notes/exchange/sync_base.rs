//! What this machine and the remote last had in common, under this machine's project ids.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wont_core::secrets::SecretHashes;

use crate::files;
use crate::notes::exchange::NoteFiles;

const FILE: &str = "wont-sync.json";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Base {
    remote: String,
    /// The remote's commit, if it has exactly these files.
    pub commit: Option<String>,
    pub serial: u64,
    pub files: NoteFiles,
}

impl Base {
    /// Without a base nothing counts as deleted, so a damaged one costs no note.
    pub fn read(memory: &Path, remote: &str) -> Self {
        let base = files::read_json_if_there::<Self>(&file(memory)).ok().flatten();
        base.filter(|base| base.remote == remote)
            .unwrap_or_else(|| Self { remote: remote.to_owned(), ..Self::default() })
    }

    pub fn write(&self, memory: &Path) -> io::Result<()> {
        files::write_atomic(&file(memory), &serde_json::to_vec(self)?)
    }
}

/// For a purge: keeps no more of these files than that they were synced.
pub(crate) fn forget_texts(memory: &Path, doomed: impl Fn(&Path) -> bool) -> io::Result<()> {
    let Ok(Some(mut base)) = files::read_json_if_there::<Base>(&file(memory)) else {
        return files::remove_file(&file(memory));
    };
    let purged = base.files.0.iter_mut().filter(|(path, _)| doomed(&memory.join(path)));
    if purged.map(|(_, text)| text.clear()).count() == 0 {
        return Ok(());
    }
    base.commit = None;
    base.write(memory)
}

/// For the purge of a value. The next sync then finds that the remote differs, and pushes.
pub(crate) fn blank_values(memory: &Path, values: &SecretHashes) -> io::Result<()> {
    let Ok(Some(base)) = files::read_json_if_there::<Base>(&file(memory)) else {
        return files::remove_file(&file(memory));
    };
    Base { commit: None, files: base.files.without(values), ..base }.write(memory)
}

/// Takes the base, if there is one, out of a repository that was set aside.
pub(crate) fn keep_base(damaged: &Path, memory: &Path) {
    let _ = std::fs::rename(damaged.join(FILE), file(memory));
}

/// It lies within the notes' folder, so that losing that folder never reads as having deleted every
/// note.
pub(crate) fn file(memory: &Path) -> PathBuf {
    memory.join(".git").join(FILE)
}
