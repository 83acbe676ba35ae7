//! The log of failures that stopped nothing. It is redacted, and its size is bounded.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use wont_core::secrets::redact;
use wont_core::text::excerpt;

use crate::{Folders, files};

/// A full log becomes the older one, so the two take twice this at most.
const SIZE_LIMIT: u64 = 512 << 10;
const LONGEST_LINE: usize = 2000;

pub trait OrLog<T> {
    /// For a failure that the work survives. `action` goes on from "cannot".
    fn or_log(self, action: &str) -> Option<T>;
}

impl<T, E: Display> OrLog<T> for Result<T, E> {
    fn or_log(self, action: &str) -> Option<T> {
        self.inspect_err(|error| tracing::warn!("cannot {action}: {error:#}")).ok()
    }
}

/// It lies in the cache, so a purge takes it along.
pub fn file(folders: &Folders) -> PathBuf {
    folders.cache.join("wont.log")
}

pub fn append(folders: &Folders, line: &str) -> io::Result<()> {
    let path = file(folders);
    if fs::metadata(&path).is_ok_and(|log| log.len() >= SIZE_LIMIT) {
        fs::rename(&path, path.with_added_extension("old"))?;
    }
    let line = excerpt(&redact(line), LONGEST_LINE) + "\n";
    let open = || File::options().create(true).append(true).open(&path);
    files::with_parent(&path, open)?.write_all(line.as_bytes())
}

/// The latest warnings and errors, oldest first. A line is a time, a level and a message.
pub fn last_errors(folders: &Folders, most: usize) -> Vec<String> {
    let path = file(folders);
    let text = [path.with_added_extension("old"), path]
        .map(|path| files::read_text(&path).unwrap_or_default())
        .concat();
    let is_error = |line: &&str| matches!(line.split(' ').nth(1), Some("WARN" | "ERROR"));
    let mut lines: Vec<String> =
        text.lines().rev().filter(is_error).take(most).map(str::to_owned).collect();
    lines.reverse();
    lines
}
