//! How far a transcript or a ledger has been read.

use std::collections::HashMap;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use xxhash_rust::xxh3::xxh3_64;

use crate::database::{Database, Result};

const SEALED_BYTES: u64 = 512;

#[derive(Clone, Debug)]
pub struct Bookmark {
    path: PathBuf,
    pub stamp: Stamp,
    resume: u64,
    /// A hash of the bytes just before `resume`, which tells a file that grew from one that was
    /// replaced.
    seal: u64,
}

/// What tells, without opening a file, that it has not changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub size: u64,
    /// Nanoseconds since 1970.
    pub modified: i64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        Self { size: metadata.len(), modified: crate::files::modified(metadata).cast_signed() }
    }
}

impl Bookmark {
    /// `stamp` is the file's from before it was read, so that what was added meanwhile is noticed.
    pub fn new(path: &Path, stamp: Stamp, resume: u64) -> io::Result<Self> {
        Ok(Self { path: path.into(), stamp, resume, seal: seal(path, resume)? })
    }

    /// Where to go on reading: the start, if the file is no longer the one that was read.
    pub fn resume(&self) -> u64 {
        if seal(&self.path, self.resume).is_ok_and(|seal| seal == self.seal) {
            self.resume
        } else {
            0
        }
    }

    pub(super) fn save(&self, connection: &Connection) -> Result<()> {
        connection
            .prepare_cached("INSERT OR REPLACE INTO sources VALUES (?1, ?2, ?3, ?4, ?5)")?
            .execute((
                self.path.to_string_lossy(),
                self.stamp.size.cast_signed(),
                self.stamp.modified,
                self.resume.cast_signed(),
                self.seal.cast_signed(),
            ))?;
        Ok(())
    }
}

impl Database {
    pub fn bookmarks(&self) -> Result<HashMap<PathBuf, Bookmark>> {
        let mut statement =
            self.connection.prepare("SELECT path, size, modified, resume, seal FROM sources")?;
        let bookmarks = statement.query_map([], |row| {
            let unsigned = |column| row.get(column).map(i64::cast_unsigned);
            let path = PathBuf::from(row.get::<_, String>(0)?);
            let stamp = Stamp { size: unsigned(1)?, modified: row.get(2)? };
            Ok((path.clone(), Bookmark { path, stamp, resume: unsigned(3)?, seal: unsigned(4)? }))
        })?;
        Ok(bookmarks.collect::<rusqlite::Result<_>>()?)
    }

    pub fn drop_bookmark(&self, path: &Path) -> Result<()> {
        self.connection
            .prepare_cached("DELETE FROM sources WHERE path = ?1")?
            .execute([path.to_string_lossy()])?;
        Ok(())
    }
}

fn seal(path: &Path, end: u64) -> io::Result<u64> {
    // A session in a client's store has no file of its own to open.
    if end == 0 {
        return Ok(xxh3_64(&[]));
    }
    let start = end.saturating_sub(SEALED_BYTES);
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = vec![0; (end - start) as usize];
    file.read_exact(&mut bytes)?;
    Ok(xxh3_64(&bytes))
}
