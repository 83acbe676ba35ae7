//! The values that were purged, as hashes under a key of this machine's. The file outlives a
//! database that is damaged or deleted, and is in no backup and no sync.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use wont_core::secrets::SecretHashes;

use crate::{Folders, files};

/// Stands for a value in a file's name.
const NAME_MARKER: &str = "redacted";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PurgedValues {
    pub values: SecretHashes,
    /// Whether a purge has begun and has yet to reach all the places.
    pub is_unfinished: bool,
}

impl PurgedValues {
    pub fn read(folders: &Folders) -> io::Result<Self> {
        Ok(files::read_json_if_there(&file(folders))?.unwrap_or_default())
    }

    pub fn write(&self, folders: &Folders) -> io::Result<()> {
        files::write_atomic(&file(folders), &serde_json::to_vec(self)?)
    }
}

/// A note is named after its first words, which may hold one of the values. Each name gets a marker
/// of its own, so that two notes never come to share one.
pub(crate) fn path_without(values: &SecretHashes, path: &str) -> String {
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let mut name = name.to_owned();
    let marker = format!("{NAME_MARKER}-{:08x}", values.tag(&name));
    values.replace(&mut name, &marker);
    format!("{folder}{name}")
}

fn file(folders: &Folders) -> PathBuf {
    folders.data.join("purged-values.json")
}
