//! Past sessions and their redacted events.
//!
//! To replay a project, list its [`Database::sessions`] and read each one's [`Database::events`],
//! with one connection a thread.

mod entry;
mod export;
mod import;
mod purge;
mod redaction;
mod rewrite;
mod source;
mod summary;
#[cfg(test)]
mod tests;
mod twins;
mod write;

use std::path::PathBuf;

use jiff::Timestamp;
use rusqlite::types::Type;
use rusqlite::{Params, Row};
use serde::Serialize;
use wont_core::event::Event;

pub use self::entry::Entry;
pub use self::export::Tally;
pub(crate) use self::export::validate;
pub(crate) use self::import::Intake;
pub use self::purge::Purged;
pub use self::rewrite::Rewritten;
pub use self::source::{Bookmark, Stamp};
pub use self::write::{Batch, Firing};
use crate::database::{Database, Result};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StoredSession {
    pub id: String,
    pub agent: String,
    pub project: String,
    /// The root of the worktree where the session ran, as it was then.
    pub root: PathBuf,
    pub title: Option<String>,
    pub started: Timestamp,
    pub ended: Timestamp,
    /// Differs after each change to the session.
    #[serde(skip)]
    pub revision: u64,
}

/// How often a note has fired in live sessions.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct FiringCount {
    pub times: u32,
    pub sessions: u32,
    pub last: Option<Timestamp>,
}

impl Database {
    /// Oldest first.
    pub fn sessions(&self, project: &str) -> Result<Vec<StoredSession>> {
        self.sessions_where("project = ?1", [project])
    }

    /// The session with this id, or else those whose id begins so.
    pub fn find_sessions(&self, prefix: &str) -> Result<Vec<StoredSession>> {
        let mut found = self.sessions_where("id >= ?1 AND id < ?1 || char(1114111)", [prefix])?;
        if found.iter().any(|session| session.id == prefix) {
            found.retain(|session| session.id == prefix);
        }
        Ok(found)
    }

    /// The projects that have history.
    pub fn projects(&self) -> Result<Vec<String>> {
        let mut statement = self.connection.prepare("SELECT DISTINCT project FROM sessions")?;
        Ok(statement.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
    }

    /// A session's events in order, those of its subagents among them.
    pub fn events(&self, session: &str) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        self.each_event(session, |event| events.push(event))?;
        Ok(events)
    }

    /// The same, one at a time.
    pub fn each_event(&self, session: &str, mut visit: impl FnMut(Event)) -> Result<()> {
        let mut statement = self.connection.prepare_cached(
            "SELECT body FROM events WHERE session = (SELECT key FROM sessions WHERE id = ?1) ORDER BY at, key",
        )?;
        let mut rows = statement.query([session])?;
        while let Some(row) = rows.next()? {
            // A newer Wont may add kinds of event without changing the format.
            if let Ok(event) =
                serde_json::from_slice(row.get_ref(0)?.as_bytes().unwrap_or_default())
            {
                visit(event);
            }
        }
        Ok(())
    }

    /// Counts within `project`, or everywhere.
    pub fn firing_count(&self, note: &str, project: Option<&str>) -> Result<FiringCount> {
        let query = "SELECT count(*), count(DISTINCT session), max(at)
                     FROM firings JOIN sessions ON sessions.key = session
                     WHERE note = ?1 AND (?2 IS NULL OR project = ?2)";
        Ok(self.connection.query_row(query, (note, project), |row| {
            let times = row.get(0)?;
            Ok(FiringCount {
                times,
                sessions: row.get(1)?,
                last: (times > 0).then(|| time(row, 2)).transpose()?,
            })
        })?)
    }

    fn sessions_where(
        &self,
        condition: &str,
        parameters: impl Params,
    ) -> Result<Vec<StoredSession>> {
        let mut statement = self.connection.prepare_cached(&format!(
            "SELECT id, agent, project, root, title, started, ended, revision FROM sessions
             WHERE {condition} ORDER BY started, key"
        ))?;
        let sessions = statement.query_map(parameters, |row| {
            Ok(StoredSession {
                id: row.get(0)?,
                agent: row.get(1)?,
                project: row.get(2)?,
                root: row.get::<_, String>(3)?.into(),
                title: row.get(4)?,
                started: time(row, 5)?,
                ended: time(row, 6)?,
                revision: row.get::<_, i64>(7)?.cast_unsigned(),
            })
        })?;
        Ok(sessions.collect::<rusqlite::Result<_>>()?)
    }
}

pub(crate) fn time(row: &Row, column: usize) -> rusqlite::Result<Timestamp> {
    Timestamp::from_millisecond(row.get(column)?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Integer, error.into())
    })
}
