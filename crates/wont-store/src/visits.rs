//! What one session's start leaves for the next in a project: one small file, changed under a lock.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{Folders, files};

const LOCK_PATIENCE: Duration = Duration::from_millis(500);
const MOST_UNSETTLED: usize = 16;
const MOST_SAID: usize = 16;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Visits {
    /// The sessions that may have left something unsaved, each with its client's process. Oldest first.
    pub unsettled: Vec<(String, Option<u32>)>,
    pub last_start: Option<Timestamp>,
    /// The last day that a session opened, and whether a person was there for it.
    pub opened: Option<(Date, bool)>,
    pub last_review: Option<Timestamp>,
    pub sessions_since_review: usize,
    /// How far the observer's latest digest went, and how far it has read.
    pub offered: Option<Timestamp>,
    pub observed: Option<Timestamp>,
    /// Digests of what the user was told at the latest starts.
    said: Vec<String>,
    /// The digest of the last doubt about the project's checkouts that the user was told.
    pub doubt: Option<String>,
    /// Digests of the lines of instruction files that rules came from, as they were seen here.
    pub sources: BTreeSet<String>,
}

/// Holding one is holding the lock.
#[derive(Debug)]
pub struct VisitsFile {
    pub visits: Visits,
    file: File,
    length: usize,
}

impl Visits {
    pub fn add(&mut self, session: &str, client: Option<u32>, at: Timestamp) {
        self.unsettled.retain(|(other, _)| other != session);
        self.unsettled.push((session.to_owned(), client));
        self.unsettled.drain(..self.unsettled.len().saturating_sub(MOST_UNSETTLED));
        self.last_start = Some(at);
    }

    /// True the first time that it is asked about `what`.
    pub fn is_first(&mut self, what: String) -> bool {
        let is_first = !self.said.contains(&what);
        self.said.extend(is_first.then_some(what));
        self.said.drain(..self.said.len().saturating_sub(MOST_SAID));
        is_first
    }
}

impl VisitsFile {
    /// A damaged file reads as empty: at worst something is said once more.
    pub fn open(folders: &Folders, project: &str) -> io::Result<Self> {
        let path = folders.ledgers().join(project).join("visits.json");
        let open =
            || File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let mut file = files::with_parent(&path, open)?;
        files::lock_open(&file, LOCK_PATIENCE)?;
        let mut bytes = Vec::new();
        let length = file.read_to_end(&mut bytes)?;
        Ok(Self { visits: serde_json::from_slice(&bytes).unwrap_or_default(), file, length })
    }

    /// Overwrites in place, since a file that is truncated or replaced gets flushed to the disk.
    pub fn keep(mut self) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(&self.visits)?;
        bytes.resize(bytes.len().max(self.length), b' ');
        self.file.rewind()?;
        self.file.write_all(&bytes)
    }
}
