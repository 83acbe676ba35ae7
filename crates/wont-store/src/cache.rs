//! Files that can be made again, and the one way to tell that such a file is stale.
//!
//! Each ends in a checksum of its content, of this build, and of a stamp for all that it was made from.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::sync::LazyLock;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::log::OrLog;
use crate::{Folders, files};

/// Adds to a stamp what changes when a file is written or replaced.
pub fn stamp(metadata: &Metadata, seed: u64) -> u64 {
    let state = [files::modified(metadata), metadata.len(), identity(metadata)];
    xxh3_64_with_seed(state.map(u64::to_le_bytes).as_flattened(), seed)
}

/// Differs once another file has taken this one's place.
pub(crate) fn identity(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::ino(metadata);
    #[cfg(windows)]
    std::os::windows::fs::MetadataExt::creation_time(metadata)
}

/// `None` where the file is missing, damaged or stale.
pub(crate) fn read<T: DeserializeOwned>(path: &Path, stamp: u64) -> Option<T> {
    postcard::from_bytes(&read_bytes(path, stamp)?).ok()
}

pub(crate) fn write(path: &Path, value: &impl Serialize, stamp: u64) {
    if let Some(bytes) = postcard::to_stdvec(value).or_log("encode a cache") {
        write_bytes(path, bytes, stamp);
    }
}

pub(crate) fn read_bytes(path: &Path, stamp: u64) -> Option<Vec<u8>> {
    let mut bytes = fs::read(path).ok()?;
    let written = bytes.split_off(bytes.len().checked_sub(size_of::<u64>())?);
    (written == checksum(&bytes, stamp)).then_some(bytes)
}

pub(crate) fn write_bytes(path: &Path, mut bytes: Vec<u8>, stamp: u64) {
    bytes.extend(checksum(&bytes, stamp));
    if let Err(error) = files::replace(path, &bytes[..], |_| Ok(())) {
        tracing::debug!("cannot write {}: {error}", path.display());
        // Without its cache Wont is only slower, but with an old one it would be wrong.
        files::remove_file(path).or_log("drop a stale cache");
    }
}

/// Deletes all but the search folder, whose vectors take long to make and are pruned one by one.
pub fn clear(folders: &Folders) -> io::Result<()> {
    for entry in files::if_there(fs::read_dir(&folders.cache))?.into_iter().flatten() {
        let path = entry?.path();
        if path != folders.search() {
            files::remove(&path)?;
        }
    }
    Ok(())
}

/// A cache holds this build's own types, so it is tied to its version and, between releases, to its size.
fn checksum(bytes: &[u8], stamp: u64) -> [u8; 8] {
    static BUILD: LazyLock<u64> = LazyLock::new(|| {
        let size = std::env::current_exe().and_then(fs::metadata).map_or(0, |binary| binary.len());
        xxh3_64_with_seed(env!("CARGO_PKG_VERSION").as_bytes(), size)
    });
    xxh3_64_with_seed(bytes, *BUILD ^ stamp).to_le_bytes()
}
