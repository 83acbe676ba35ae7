//! Looks at every note's file in a folder. With many notes this is most of what a prompt or a session start costs,
//! so several threads can share one scan.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::misplaced;
use crate::cache;

const DEEPEST_TOPIC: usize = 16;

pub(super) struct Scan<F> {
    is_stray_link: F,
    waiting: Mutex<Vec<Folder>>,
}

struct Folder {
    path: PathBuf,
    stamp: u64,
    depth: usize,
}

impl<F: Fn(&Path) -> bool> Scan<F> {
    /// Without a `top` it finds nothing.
    pub fn new(top: Option<PathBuf>, is_stray_link: F) -> Self {
        let waiting = Vec::from_iter(top.map(|path| Folder { path, stamp: 0, depth: 0 }));
        Self { is_stray_link, waiting: Mutex::new(waiting) }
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

    /// `None` for anything but a file that is, or may be meant as, a note. A folder is put in the queue.
    fn stamp(&self, entry: &fs::DirEntry, folder: &Folder) -> Option<u64> {
        let name = entry.file_name();
        let name = Some(name.as_encoded_bytes()).filter(|name| !name.starts_with(b"."))?;
        let mut metadata = entry.metadata().ok()?;
        let mut is_stray_folder = false;
        if metadata.is_symlink() {
            metadata = fs::metadata(entry.path()).ok()?;
            is_stray_folder = metadata.is_dir() && (self.is_stray_link)(&entry.path());
        }
        let stamp = xxh3_64_with_seed(name, folder.stamp);
        if is_stray_folder {
            // It is visited, to be named as broken.
            return Some(stamp);
        }
        if metadata.is_dir() && folder.depth < DEEPEST_TOPIC {
            self.waiting.lock().ok()?.push(Folder {
                path: entry.path(),
                stamp,
                depth: folder.depth + 1,
            });
        }
        let is_note = metadata.is_file()
            && (name.ends_with(b".md") || misplaced::may_be_a_note(entry.file_name().as_ref()));
        is_note.then(|| cache::stamp(&metadata, stamp))
    }
}
