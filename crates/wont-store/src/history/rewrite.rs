//! Changing the text of stored history. The old text lingers in the file until
//! [`Database::scrub`], and in the search index until that is built anew.

use std::collections::BTreeSet;
use std::io;

use rusqlite::OptionalExtension;
use wont_core::event::Event;
use wont_core::session;

use super::{Bookmark, Entry, write};
use crate::database::{Database, Result};
use crate::ledger::Ledger;

/// What a rewrite changed.
#[derive(Debug, Default)]
pub struct Rewritten {
    pub events: usize,
    /// The projects that those events belong to.
    pub projects: BTreeSet<String>,
}

impl Database {
    /// Shows `edit` each event of `project`, or of all projects, a session at a time and in order,
    /// and stores those that it changes. `Redact::each_text` visits an event's texts.
    ///
    /// Each session is one transaction. An event keeps its place and its origin, so reading its
    /// transcript again does not add it twice. An `edit` that changes nothing can count.
    pub fn rewrite_events(
        &self,
        project: Option<&str>,
        mut edit: impl FnMut(&mut Event),
    ) -> Result<Rewritten> {
        let mut statement = self
            .connection
            .prepare("SELECT key, project FROM sessions WHERE ?1 IS NULL OR project = ?1")?;
        let sessions = statement.query_map([project], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let mut rewritten = Rewritten::default();
        for (session, project) in sessions.collect::<rusqlite::Result<Vec<(i64, String)>>>()? {
            let events = self.rewrite_session(session, &mut edit)?;
            if events > 0 {
                rewritten.events += events;
                rewritten.projects.insert(project);
            }
        }
        Ok(rewritten)
    }

    /// The same for one session. Returns how many events changed.
    pub fn rewrite_events_of(&self, id: &str, mut edit: impl FnMut(&mut Event)) -> Result<usize> {
        let select = "SELECT key FROM sessions WHERE id = ?1";
        match self.connection.query_row(select, [id], |row| row.get(0)).optional()? {
            Some(session) => self.rewrite_session(session, &mut edit),
            None => Ok(0),
        }
    }

    /// The same for the entries of ledgers, which are then read on from where they were. Returns how
    /// many entries changed.
    pub fn rewrite_ledgers<'a>(
        &self,
        ledgers: impl IntoIterator<Item = &'a Ledger>,
        mut edit: impl FnMut(&Ledger, &mut session::Entry),
    ) -> Result<usize> {
        let bookmarks = self.bookmarks()?;
        let mut total = 0;
        for ledger in ledgers {
            let bookmark = bookmarks.get(ledger.path());
            let absorbed = bookmark.map_or(0, Bookmark::resume);
            let changed = ledger.rewrite(absorbed, |entry| edit(ledger, entry))?;
            if let Some(bookmark) = bookmark.filter(|_| changed > 0) {
                Bookmark::new(ledger.path(), bookmark.stamp, absorbed)?.save(&self.connection)?;
            }
            total += changed;
        }
        Ok(total)
    }

    fn rewrite_session(&self, session: i64, edit: &mut impl FnMut(&mut Event)) -> Result<usize> {
        let transaction = self.begin()?;
        let mut changed = Vec::new();
        let mut select = transaction
            .prepare_cached("SELECT key, body FROM events WHERE session = ?1 ORDER BY at, key")?;
        let mut rows = select.query([session])?;
        while let Some(row) = rows.next()? {
            let body = row.get_ref(1)?.as_bytes().unwrap_or_default();
            // A newer Wont may add kinds of event without changing the format.
            let Ok(stored) = serde_json::from_slice::<Event>(body) else { continue };
            let mut event = stored.clone();
            edit(&mut event);
            if event != stored {
                let entry = Entry::new(event, None).ok_or_else(|| {
                    io::Error::other("an edited event has a path that is not text")
                })?;
                changed.push((row.get::<_, i64>(0)?, entry));
            }
        }
        drop(rows);
        drop(select);
        for (key, entry) in &changed {
            write::replace_body(&transaction, *key, entry)?;
        }
        if !changed.is_empty() {
            transaction
                .execute("UPDATE sessions SET revision = random() WHERE key = ?1", [session])?;
        }
        transaction.commit()?;
        Ok(changed.len())
    }
}
