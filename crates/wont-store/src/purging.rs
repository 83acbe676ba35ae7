//! The record of a purge that is under way, by which one that was killed is finished later.
//!
//! A note's texts are what finds its traces in history, so they lie here from before its files go
//! until those traces have gone too.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use crate::notes::exchange::Erased;
use crate::{Folders, files};

/// Appends, since a temporary file would be one more place for the texts to linger.
pub fn begin(folders: &Folders, notes: &[Erased]) -> io::Result<()> {
    let line = format!("\n{}\n", serde_json::to_string(notes)?);
    let write = |mut file: File| file.write_all(line.as_bytes()).and_then(|()| file.sync_all());
    let path = file(folders);
    File::options()
        .create(true)
        .append(true)
        .open(&path)
        .and_then(write)
        .map_err(files::at("write", &path))
}

pub fn has_begun(folders: &Folders) -> bool {
    file(folders).exists()
}

/// A line that was cut short was written before anything was deleted.
pub fn notes(folders: &Folders) -> io::Result<Vec<Erased>> {
    let lines = files::read_text_if_there(&file(folders))?.unwrap_or_default();
    Ok(lines.lines().flat_map(serde_json::from_str::<Vec<Erased>>).flatten().collect())
}

pub fn end(folders: &Folders) -> io::Result<()> {
    files::remove_file(&file(folders))
}

fn file(folders: &Folders) -> PathBuf {
    folders.data.join("purging.jsonl")
}
