//! Looking the file over without changing it, and the lesser fixes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{
    Database, DatabaseError, FORMAT, PAGE_BYTES, Result, connect_as_is, format_of, is_sound,
    with_suffix,
};

const MAGIC: &[u8] = b"SQLite format 3\0";
/// Between 1970 and the year 9000, in milliseconds.
const POSSIBLE: &str = "BETWEEN 0 AND 221845392000000";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    Absent,
    Current,
    Older,
    Damaged,
}

impl Database {
    /// Reads every page. A newer format is an error.
    pub fn condition(path: &Path) -> Result<Condition> {
        if !path.exists() {
            return Ok(Condition::Absent);
        }
        if !is_sound(path)? {
            return Ok(Condition::Damaged);
        }
        match format_of(&connect_as_is(path)?)? {
            FORMAT => Ok(Condition::Current),
            found if found < FORMAT => Ok(Condition::Older),
            found => Err(DatabaseError::Newer { path: path.into(), found }),
        }
    }

    /// Neither creates, upgrades nor salvages.
    pub fn open_if_current(path: &Path) -> Result<Option<Self>> {
        (path.exists() && format_of(&connect_as_is(path)?)? == FORMAT)
            .then(|| Self::connect(path))
            .transpose()
    }

    /// Whether the file's start or its size is wrong, which takes one read to see.
    pub fn looks_damaged(path: &Path) -> bool {
        let Ok(mut file) = File::open(path) else { return false };
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        let mut start = [0; MAGIC.len()];
        size > 0
            && (size % PAGE_BYTES as u64 != 0
                || file.read_exact(&mut start).is_err()
                || start != MAGIC)
    }

    /// The size of the write-ahead log.
    pub fn log_bytes(path: &Path) -> u64 {
        with_suffix(path, "-wal").metadata().map_or(0, |log| log.len())
    }

    pub fn empty_log(&self) -> Result<()> {
        let blocked: bool =
            self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        if blocked { Err(DatabaseError::InUse) } else { Ok(()) }
    }

    /// How many rows hold a time that cannot be.
    pub fn impossible_times(&self) -> Result<u32> {
        let query = format!(
            "SELECT (SELECT count(*) FROM sessions WHERE started NOT {POSSIBLE} OR ended NOT {POSSIBLE} OR ended < started)
                  + (SELECT count(*) FROM events WHERE at NOT {POSSIBLE})
                  + (SELECT count(*) FROM firings WHERE at NOT {POSSIBLE})"
        );
        Ok(self.connection.query_row(&query, [], |row| row.get(0))?)
    }

    /// Gives each such row the last possible time of its session.
    pub fn fix_times(&self) -> Result<()> {
        let time = |which: &str, session: &str| {
            format!(
                "(SELECT coalesce({which}(at), 0) FROM events AS own WHERE own.session = {session} AND at {POSSIBLE})"
            )
        };
        let (first, last) = (time("min", "sessions.key"), time("max", "sessions.key"));
        let (of_event, of_firing) = (time("max", "events.session"), time("max", "firings.session"));
        let transaction = self.begin()?;
        transaction.execute_batch(&format!(
            "UPDATE events SET at = {of_event} WHERE at NOT {POSSIBLE};
             UPDATE OR REPLACE firings SET at = {of_firing} WHERE at NOT {POSSIBLE};
             UPDATE sessions SET started = {first}, ended = {last}, revision = random()
             WHERE started NOT {POSSIBLE} OR ended NOT {POSSIBLE} OR ended < started"
        ))?;
        Ok(transaction.commit()?)
    }
}
