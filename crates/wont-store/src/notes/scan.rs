//! Looks at every note's file in a folder. With many notes this is most of what a prompt or a session start costs,
//! so several threads can share one scan.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Shelf, misplaced};
use crate::files;

const DEEPEST_TOPIC: usize = 16;

pub(super) struct Scan<'a> {
    shelf: &'a Shelf,
    waiting: Mutex<Vec<Folder>>,
    found: Mutex<Vec<(PathBuf, u64)>>,
}

struct Folder {
    path: PathBuf,
    stamp: u64,
    depth: usize,
}

impl<'a> Scan<'a> {
    pub fn of(shelf: &'a Shelf) -> Self {
        let top = Folder { path: shelf.folder.clone(), stamp: 0, depth: 0 };
        let found = Vec::from_iter(time_of(&top.path).map(|time| (top.path.clone(), time)));
        let waiting = Vec::from_iter((!shelf.leads_outside(&top.path)).then_some(top));
        Self { shelf, waiting: Mutex::new(waiting), found: Mutex::new(found) }
    }

    /// Visits each file that no other thread has taken, with a stamp of its path, time and size.
    /// Returns the sum of those stamps.
    pub fn run(&self, mut visit: impl FnMut(&fs::DirEntry, u64)) -> u64 {
        let mut sum = 0u64;
        while let Some(folder) = self.waiting.lock().ok().and_then(|mut waiting| waiting.pop()) {
            for entry in fs::read_dir(&folder.path).into_iter().flatten().flatten() {
                if let Some(stamp) = self.stamp(&entry, &folder) {
                    sum = sum.wrapping_add(stamp);
                    visit(&entry, stamp);
                }
            }
        }
        sum
    }

    /// Each folder, with the time that it had before it was read.
    pub fn into_folders(self) -> Vec<(PathBuf, u64)> {
        self.found.into_inner().unwrap_or_default()
    }

    /// `None` for anything but a file that is, or may be meant as, a note. A folder is put in the queue.
    fn stamp(&self, entry: &fs::DirEntry, folder: &Folder) -> Option<u64> {
        let name = entry.file_name();
        let name = Some(name.as_encoded_bytes()).filter(|name| !name.starts_with(b"."))?;
        let mut metadata = entry.metadata().ok()?;
        let mut is_stray_folder = false;
        if metadata.is_symlink() {
            metadata = fs::metadata(entry.path()).ok()?;
            is_stray_folder = metadata.is_dir() && self.shelf.is_stray_link(&entry.path());
        }
        let stamp = xxh3_64_with_seed(name, folder.stamp);
        if is_stray_folder {
            // It is visited, to be named as broken.
            return Some(stamp);
        }
        if metadata.is_dir() && folder.depth < DEEPEST_TOPIC {
            self.found.lock().ok()?.push((entry.path(), files::modified(&metadata)));
            self.waiting.lock().ok()?.push(Folder {
                path: entry.path(),
                stamp,
                depth: folder.depth + 1,
            });
        }
        let is_note = metadata.is_file()
            && (name.ends_with(b".md") || misplaced::may_be_a_note(entry.file_name().as_ref()));
        is_note.then(|| with_state(stamp, &metadata))
    }
}

/// The stamp that a scan of the shelf in `top` would give a file.
pub(super) fn stamp_of(file: &Path, top: &Path) -> Option<u64> {
    let names = file.strip_prefix(top).ok()?.iter();
    let stamp = names.fold(0, |stamp, name| xxh3_64_with_seed(name.as_encoded_bytes(), stamp));
    Some(with_state(stamp, &fs::metadata(file).ok()?))
}

/// When a file last came to or went from a folder. `None` where there is no folder.
pub(super) fn time_of(folder: &Path) -> Option<u64> {
    fs::metadata(folder).ok().map(|folder| files::modified(&folder))
}

fn with_state(stamp: u64, metadata: &fs::Metadata) -> u64 {
    let state = [files::modified(metadata).to_le_bytes(), metadata.len().to_le_bytes()];
    xxh3_64_with_seed(state.as_flattened(), stamp)
}
