//! Adding to history, each event once however often and by whichever way it arrives.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension};
use wont_core::redacted::Redacted;

use super::{Bookmark, Entry, Purged, twins};
use crate::database::{Database, Result};

/// Part of one session.
#[derive(Default)]
pub struct Batch {
    pub session: String,
    pub agent: String,
    pub project: String,
    pub root: PathBuf,
    pub title: Option<Redacted<String>>,
    pub entries: Vec<Entry>,
    pub firings: Vec<Firing>,
}

pub struct Firing {
    pub note: String,
    pub action: String,
    pub at: Timestamp,
    /// Where the ledger has it.
    pub place: u64,
}

impl Batch {
    /// Moves the entries so far into a batch of their own.
    pub fn take(&mut self) -> Self {
        let Self { session, agent, project, root, .. } = self;
        let (session, agent, project, root) =
            (session.clone(), agent.clone(), project.clone(), root.clone());
        Self {
            session,
            agent,
            project,
            root,
            entries: std::mem::take(&mut self.entries),
            ..Self::default()
        }
    }
}

impl Database {
    /// Moves sessions to a project. One that is known already stays where it was first filed until
    /// this is done.
    pub fn refile<'a>(&self, sessions: impl Iterator<Item = &'a str>, project: &str) -> Result<()> {
        let mut statement = self
            .connection
            .prepare("UPDATE sessions SET project = ?2 WHERE id = ?1 AND project != ?2")?;
        for session in sessions {
            statement.execute([session, project])?;
        }
        Ok(())
    }

    /// The same for one session, whose root turns out to be another folder too.
    pub fn refile_at(&self, session: &str, project: &str, root: &Path) -> Result<()> {
        let update =
            "UPDATE sessions SET project = ?2, root = ?3, revision = random() WHERE id = ?1";
        self.connection.execute(update, (session, project, root.to_string_lossy()))?;
        Ok(())
    }

    /// Stores the batches together with the place in their source that they reach, and counts the
    /// new events of each.
    pub fn add(
        &mut self,
        batches: &[Batch],
        reached: Option<&Bookmark>,
        purged: &Purged,
    ) -> Result<Vec<usize>> {
        let transaction = self.begin()?;
        let added = batches
            .iter()
            .map(|batch| add_batch(&transaction, batch, purged))
            .collect::<Result<_>>()?;
        if let Some(bookmark) = reached {
            bookmark.save(&transaction)?;
        }
        transaction.commit()?;
        Ok(added)
    }
}

fn add_batch(connection: &Connection, batch: &Batch, purged: &Purged) -> Result<usize> {
    if purged.has_session(&batch.session) {
        return Ok(0);
    }
    let root = batch.root.to_string_lossy();
    let (agent, title) = (&batch.agent, batch.title.as_ref());
    let session = open_session(connection, &batch.session, agent, &batch.project, &root, title)?;
    let mut added = 0;
    // A purge deletes the ledgers, so what a hook saw came after it, whatever the clock said.
    let is_kept = |entry: &&Entry| {
        entry.origin.is_none() || !purged.has_entry(&batch.project, &batch.session, entry)
    };
    for entry in batch.entries.iter().filter(is_kept) {
        added += usize::from(add_entry(connection, session, entry)?);
    }
    for firing in &batch.firings {
        add_firing(connection, session, firing)?;
    }
    settle(connection, session)?;
    Ok(added)
}

/// The key of the session's row, which is made if there is none.
pub(super) fn open_session(
    connection: &Connection,
    id: &str,
    agent: &str,
    project: &str,
    root: &str,
    title: Option<&Redacted<String>>,
) -> Result<i64> {
    Ok(connection
        .prepare_cached(
            "INSERT INTO sessions (id, agent, project, root, title, started, ended, revision)
             VALUES (?1, ?2, ?3, ?4, ?5, 0, 0, 0)
             ON CONFLICT (id) DO UPDATE SET title = coalesce(?5, title), root = iif(root = '', ?4, root) RETURNING key",
        )?
        .query_row((id, agent, project, root, title.map(|title| title.as_str())), |row| row.get(0))?)
}

/// Whether the event was new.
pub(super) fn add_entry(connection: &Connection, session: i64, entry: &Entry) -> Result<bool> {
    match entry.origin {
        Some(origin) => add_recorded(connection, session, origin, entry),
        None => add_live(connection, session, entry),
    }
}

pub(super) fn add_firing(connection: &Connection, session: i64, firing: &Firing) -> Result<()> {
    connection
        .prepare_cached(
            "INSERT OR IGNORE INTO firings (session, at, note, action, place) VALUES (?1, ?2, ?3, ?4, ?5)",
        )?
        .execute((session, firing.at.as_millisecond(), &firing.note, &firing.action, firing.place.cast_signed()))?;
    Ok(())
}

fn add_recorded(connection: &Connection, session: i64, origin: i64, entry: &Entry) -> Result<bool> {
    let stored: Option<i64> = connection
        .prepare_cached("SELECT key FROM events WHERE origin = ?1")?
        .query_row([origin], |row| row.get(0))
        .optional()?;
    if let Some(key) = stored {
        // A reply at the end of a transcript may turn out to have ended its turn.
        if entry.is_stop {
            connection
                .prepare_cached(
                    "UPDATE events SET body = ?3
                     WHERE key = ?1 AND session = ?2 AND NOT live AND body -> '$.kind.stop' IS NULL",
                )?
                .execute((key, session, &entry.body))?;
        }
        return Ok(false);
    }
    let mut found = twin(connection, session, entry, "origin IS NULL")?;
    if found.is_none() {
        found = twins::redacted_otherwise(connection, session, entry, "true")?;
    }
    let Some(key) = found else { return insert(connection, session, entry, false) };
    connection
        .prepare_cached("UPDATE events SET origin = ?2, at = ?3 WHERE key = ?1")?
        .execute((key, origin, entry.at.as_millisecond()))?;
    // The transcript knows more of a call, and the hook more of the rest.
    if entry.is_call || twins::hides_more(connection, key, entry)?.is_gt() {
        replace_body(connection, key, entry)?;
    }
    Ok(false)
}

fn add_live(connection: &Connection, session: i64, entry: &Entry) -> Result<bool> {
    // The same words can be said twice, though not at the same time. A call happens once, but
    // where a client's ids come from the arguments, one that was refused and its second try share theirs.
    const IS_SAME_CALL: &str = "(NOT live OR (body ->> '$.kind.after.result.status' IS 'blocked') \
        = (?4 ->> '$.kind.after.result.status' IS 'blocked'))";
    let condition = if entry.is_call { IS_SAME_CALL } else { "(NOT live OR body = ?4)" };
    let mut found = twin(connection, session, entry, condition)?;
    if found.is_none() {
        let condition = "(NOT live OR body ->> 'at' = ?4 ->> 'at')";
        found = twins::redacted_otherwise(connection, session, entry, condition)?;
    }
    let Some(key) = found else { return insert(connection, session, entry, true) };
    connection.prepare_cached("UPDATE events SET live = true WHERE key = ?1")?.execute([key])?;
    if !entry.is_call && twins::hides_more(connection, key, entry)?.is_ge() {
        replace_body(connection, key, entry)?;
    }
    Ok(false)
}

pub(super) fn replace_body(connection: &Connection, key: i64, entry: &Entry) -> Result<()> {
    // The likeness is a hash of the text, by which the old text could be guessed.
    connection
        .prepare_cached("UPDATE events SET body = ?2, likeness = ?3 WHERE key = ?1")?
        .execute((key, &entry.body, entry.likeness))?;
    Ok(())
}

/// The stored event, nearest in time, that may be the same as `entry`.
fn twin(
    connection: &Connection,
    session: i64,
    entry: &Entry,
    condition: &str,
) -> Result<Option<i64>> {
    let mut statement = connection.prepare_cached(&format!(
        "SELECT key FROM events INDEXED BY events_by_likeness WHERE session = ?1 AND likeness = ?2 AND {condition}
         ORDER BY abs(at - ?3) LIMIT 1"
    ))?;
    let parameters: [&dyn rusqlite::ToSql; 4] =
        [&session, &entry.likeness, &entry.at.as_millisecond(), &entry.body];
    let used = statement.parameter_count();
    Ok(statement.query_row(&parameters[..used], |row| row.get(0)).optional()?)
}

pub(super) fn insert(
    connection: &Connection,
    session: i64,
    entry: &Entry,
    is_live: bool,
) -> Result<bool> {
    let inserted = connection
        .prepare_cached(
            "INSERT INTO events (session, at, origin, likeness, live, body) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
             ON CONFLICT (origin) DO NOTHING",
        )?
        .execute((session, entry.at.as_millisecond(), entry.origin, entry.likeness, is_live, &entry.body))?;
    Ok(inserted > 0)
}

/// Brings the session's row up to date, or drops it when it holds nothing.
pub(super) fn settle(connection: &Connection, session: i64) -> Result<()> {
    let times = "SELECT at FROM events WHERE session = ?1 UNION ALL SELECT at FROM firings WHERE session = ?1";
    let (started, ended): (Option<i64>, Option<i64>) = connection
        .prepare_cached(&format!("SELECT min(at), max(at) FROM ({times})"))?
        .query_row([session], |row| Ok((row.get(0)?, row.get(1)?)))?;
    match started {
        Some(started) => connection
            .prepare_cached(
                "UPDATE sessions SET started = ?2, ended = ?3, revision = random() WHERE key = ?1",
            )?
            .execute((session, started, ended))?,
        None => connection.execute("DELETE FROM sessions WHERE key = ?1", [session])?,
    };
    Ok(())
}
