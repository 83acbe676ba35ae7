//! Compressed files, each named after its content.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};

use super::history::Content;
use crate::files::{self, at};

/// For more objects than this, syncing the whole file system once is quicker than syncing each.
#[cfg(target_os = "linux")]
const MOST_SYNCED_SINGLY: usize = 64;

pub(super) fn put(folder: &Path, bytes: &[u8]) -> io::Result<Content> {
    let id = Content::id_of(bytes);
    let path = folder.join(&id);
    // One that is there may have been torn by a power cut before any line named it.
    if !read(folder, &id).is_ok_and(|stored| stored == bytes) {
        let compressed = ZlibEncoder::new(bytes, Compression::fast());
        files::replace(&path, compressed, |_| Ok(())).map_err(at("write", &path))?;
    }
    Ok(Content::Stored { id, bytes: fs::metadata(&path).map_err(at("read", &path))?.len() })
}

pub(super) fn read(folder: &Path, id: &str) -> io::Result<Vec<u8>> {
    let (path, mut bytes) = (folder.join(id), Vec::new());
    let file = File::open(&path);
    file.and_then(|file| ZlibDecoder::new(file).read_to_end(&mut bytes))
        .map_err(at("read", &path))?;
    if Content::id_of(&bytes) != id {
        return Err(io::Error::other(format!("{} is damaged", path.display())));
    }
    Ok(bytes)
}

/// Returns once these objects are on the disk.
pub(super) fn settle(folder: &Path, ids: &[&str]) -> io::Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    #[cfg(target_os = "linux")]
    if ids.len() > MOST_SYNCED_SINGLY {
        let synced = File::open(folder).and_then(|folder| Ok(rustix::fs::syncfs(folder)?));
        return synced.map_err(at("write", folder));
    }
    for id in ids {
        let path = folder.join(id);
        let object = File::options().append(true).open(&path);
        object.and_then(|object| object.sync_data()).map_err(at("write", &path))?;
    }
    sync_folder(folder)
}

/// Makes the names in a folder last. Windows has no way to, and no need.
pub(super) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(folder).and_then(|open| open.sync_all()).map_err(at("write", folder))?;
    }
    Ok(())
}

/// Deletes all else, which takes in what a kill left half written.
pub(super) fn keep_only(folder: &Path, ids: &HashSet<&str>) -> io::Result<()> {
    let beside = fs::read_dir(folder.parent().unwrap_or(folder))?.flatten();
    for entry in beside.filter(|it| it.file_name().to_string_lossy().starts_with(files::TEMPORARY))
    {
        files::remove_file(&entry.path())?;
    }
    for entry in files::if_there(fs::read_dir(folder))?.into_iter().flatten() {
        let entry = entry?;
        if !ids.contains(&*entry.file_name().to_string_lossy()) {
            files::remove_file(&entry.path())?;
        }
    }
    Ok(())
}
