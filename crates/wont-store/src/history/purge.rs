//! Removing history for good. The rows linger in the file until [`Database::scrub`].

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wont_core::event::Event;

use super::Entry;
use super::entry::hash;
use crate::database::{Database, Result};
use crate::files::{digest, read_json_if_there, write_atomic};
use crate::notes::exchange::Pairing;

/// What must not come back. It has a file of its own, to outlive a database that is damaged or
/// deleted.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Purged {
    sessions: BTreeSet<String>,
    /// The origins of purged events, which a fork would bring back.
    events: BTreeSet<i64>,
    /// All of a project up to a time, which covers transcripts that were never read.
    projects: BTreeMap<String, Timestamp>,
    /// Purged events by session and likeness. One that only a hook had shown has no origin, yet a
    /// transcript or a backup may have it.
    copies: BTreeSet<i64>,
    /// How often a note of each name was purged, by the name's digest.
    notes: BTreeMap<String, u32>,
}

/// An event that quotes what is purged.
pub struct Quotation {
    pub session: String,
    origin: Option<i64>,
    likeness: i64,
}

impl Purged {
    pub fn has_session(&self, session: &str) -> bool {
        self.sessions.contains(session)
    }

    pub(super) fn has_entry(&self, project: &str, session: &str, entry: &Entry) -> bool {
        entry.origin.is_some_and(|origin| self.events.contains(&origin))
            || self.has_time(project, entry.at)
            || self.copies.contains(&copy_key(session, entry.likeness))
    }

    pub(super) fn has_time(&self, project: &str, at: Timestamp) -> bool {
        self.projects.get(project).is_some_and(|&until| at <= until)
    }

    /// Whether the note was purged after `earlier` was written.
    pub(super) fn has_note_since(&self, earlier: &Self, note: &str) -> bool {
        let name = digest(note);
        self.notes.get(&name) > earlier.notes.get(&name)
    }
}

fn copy_key(session: &str, likeness: i64) -> i64 {
    hash(session) ^ likeness
}

impl Database {
    pub fn purged(&self) -> Result<Purged> {
        Ok(read_json_if_there(&self.purged_path())?.unwrap_or_default())
    }

    pub fn purge_session(&self, session: &str) -> Result<()> {
        self.purge(self.purged()?, &[session.to_owned()])
    }

    /// Returns the ids of the sessions that went.
    pub fn purge_project(&self, project: &str, now: Timestamp) -> Result<Vec<String>> {
        let sessions: Vec<_> =
            self.sessions(project)?.into_iter().map(|session| session.id).collect();
        let mut purged = self.purged()?;
        purged.projects.insert(project.to_owned(), now);
        self.purge_evidence_of_project(project)?;
        self.purge(purged, &sessions)?;
        Ok(sessions)
    }

    /// The events of `project`, or of all projects, that `edit` would change.
    pub fn events_changed_by(
        &self,
        project: Option<&str>,
        edit: &dyn Fn(&mut Event),
    ) -> Result<Vec<Quotation>> {
        let mut statement = self.connection.prepare(
            "SELECT body, id, origin, likeness FROM events JOIN sessions ON sessions.key = session
             WHERE ?1 IS NULL OR project = ?1",
        )?;
        let (mut rows, mut found) = (statement.query([project])?, Vec::new());
        while let Some(row) = rows.next()? {
            let body = row.get_ref(0)?.as_bytes().unwrap_or_default();
            let Ok(stored) = serde_json::from_slice::<Event>(body) else { continue };
            let mut event = stored.clone();
            edit(&mut event);
            if event != stored {
                let (session, origin, likeness) = (row.get(1)?, row.get(2)?, row.get(3)?);
                found.push(Quotation { session, origin, likeness });
            }
        }
        Ok(found)
    }

    /// Deletes the record of a note of `project`, or of a global one, and has `blank` take its
    /// quotations out of events. Returns the projects that had such events.
    pub fn purge_note(
        &self,
        note: &str,
        project: Option<&str>,
        blank: &dyn Fn(&mut Event),
    ) -> Result<BTreeSet<String>> {
        let mut purged = self.purged()?;
        *purged.notes.entry(digest(note)).or_default() += 1;
        for Quotation { session, origin, likeness } in self.events_changed_by(project, blank)? {
            purged.copies.insert(copy_key(&session, likeness));
            purged.events.extend(origin);
        }
        self.save_purged(&purged)?;
        let transaction = self.begin()?;
        let within = "session IN (SELECT key FROM sessions WHERE ?1 IS NULL OR project = ?1)";
        transaction.execute(
            &format!("DELETE FROM firings WHERE {within} AND note = ?2"),
            (project, note),
        )?;
        self.purge_evidence_of_note(note, project)?;
        transaction.commit()?;
        Ok(self.rewrite_events(project, blank)?.projects)
    }

    /// Has `edit` change the titles of sessions, and returns the projects in which it did.
    pub fn rewrite_titles(
        &self,
        project: Option<&str>,
        edit: &dyn Fn(&mut String),
    ) -> Result<BTreeSet<String>> {
        let mut changed = BTreeSet::new();
        for session in self.sessions_where("?1 IS NULL OR project = ?1", [project])? {
            let mut title = session.title.clone();
            title.iter_mut().for_each(edit);
            if title != session.title {
                let update = "UPDATE sessions SET title = ?2, revision = random() WHERE id = ?1";
                self.connection.execute(update, (&session.id, title))?;
                changed.insert(session.project);
            }
        }
        Ok(changed)
    }

    /// Takes over another history's purges, but for those of sessions and projects that this one
    /// holds.
    pub(super) fn adopt_purges(
        &self,
        ours: &mut Purged,
        theirs: &Purged,
        pairing: &Pairing,
    ) -> Result<()> {
        let holds = |condition: &str, values: (&str, i64)| {
            let query = format!("SELECT 1 FROM sessions WHERE {condition} = ?1 AND started <= ?2");
            self.connection.prepare_cached(&query)?.exists(values)
        };
        for session in &theirs.sessions {
            if !holds("id", (session, i64::MAX))? {
                ours.sessions.insert(session.clone());
            }
        }
        for (project, until) in theirs.projects.iter().map(|(id, until)| (pairing.id(id), *until)) {
            if !holds("project", (project, until.as_millisecond()))?
                && !ours.has_time(project, until)
            {
                ours.projects.insert(project.to_owned(), until);
            }
        }
        ours.events.extend(&theirs.events);
        ours.copies.extend(&theirs.copies);
        for (note, times) in &theirs.notes {
            let own = ours.notes.entry(note.clone()).or_default();
            *own = (*own).max(*times);
        }
        Ok(self.save_purged(ours)?)
    }

    fn purge(&self, mut purged: Purged, sessions: &[String]) -> Result<()> {
        let mut origins = self.connection.prepare(
            "SELECT origin FROM events JOIN sessions ON sessions.key = session WHERE id = ?1 AND origin IS NOT NULL",
        )?;
        for session in sessions {
            purged.sessions.insert(session.clone());
            for origin in origins.query_map([session], |row| row.get(0))? {
                purged.events.insert(origin?);
            }
        }
        self.save_purged(&purged)?;
        for session in sessions {
            self.connection.execute("DELETE FROM sessions WHERE id = ?1", [session])?;
        }
        Ok(())
    }

    fn save_purged(&self, purged: &Purged) -> io::Result<()> {
        write_atomic(&self.purged_path(), &serde_json::to_vec(purged)?)
    }

    fn purged_path(&self) -> PathBuf {
        self.path.with_file_name("purged.json")
    }
}
