//! What all ledgers share: lines of JSON that are only ever added, and a state that is a fold over them.
//!
//! The state so far is cached, which keeps a long ledger as quick to read as a short one.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::log::OrLog;
use crate::{Folders, cache, files};

pub(crate) trait Fold: Default + Serialize + DeserializeOwned {
    type Line: DeserializeOwned;

    /// How much of a ledger a reader folds before it caches the state anew.
    const CACHED_AFTER_BYTES: u64;

    fn apply(&mut self, line: Self::Line);
}

#[derive(Debug)]
pub(crate) struct Lines {
    pub path: PathBuf,
    pub cache: PathBuf,
}

impl Lines {
    pub fn new(folders: &Folders, path: PathBuf) -> Self {
        let cache =
            folders.cache.join("ledgers").join(files::digest(path.as_os_str().as_encoded_bytes()));
        Self { path, cache }
    }

    pub fn append(&self, lines: &[impl Serialize]) -> io::Result<()> {
        // It is one write, and begins a line of its own even after one that a kill cut short.
        let mut bytes = vec![b'\n'];
        for line in lines {
            serde_json::to_writer(&mut bytes, line)?;
            bytes.push(b'\n');
        }
        let open = || File::options().create(true).append(true).open(&self.path);
        let file = files::with_parent(&self.path, open);
        file.and_then(|mut file| file.write_all(&bytes)).map_err(files::at("write", &self.path))
    }

    pub fn read<State: Fold>(&self) -> State {
        File::open(&self.path).map(|file| self.fold(&file)).unwrap_or_default()
    }

    pub fn fold<State: Fold>(&self, file: &File) -> State {
        let Some(metadata) = file.metadata().or_log("read a session's log") else {
            return State::default();
        };
        let stamp = cache::identity(&metadata);
        let cached = cache::read(&self.cache, stamp).filter(|(end, _)| *end <= metadata.len());
        let (start, mut state): (u64, State) = cached.unwrap_or_default();
        let tail = whole_lines(file, start).or_log("read a session's log").unwrap_or_default();
        for line in tail.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()) {
            // A line may have been cut short by a kill, or blanked by a purge.
            if let Ok(line) = serde_json::from_slice(line) {
                state.apply(line);
            }
        }
        if tail.len() as u64 > State::CACHED_AFTER_BYTES {
            cache::write(&self.cache, &(start + tail.len() as u64, &state), stamp);
        }
        state
    }

    /// For a ledger whose earlier lines change or go.
    pub fn drop_cache(&self) -> io::Result<()> {
        files::remove_file(&self.cache)
    }
}

fn whole_lines(mut file: &File, start: u64) -> io::Result<Vec<u8>> {
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.read_to_end(&mut tail)?;
    tail.truncate(memchr::memrchr(b'\n', &tail).map_or(0, |last| last + 1));
    Ok(tail)
}

pub(super) fn folder_of(folders: &Folders, project: &str) -> PathBuf {
    folders.ledgers().join(project)
}
