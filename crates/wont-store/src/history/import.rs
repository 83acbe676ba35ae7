//! Merging exported history into this one, in one transaction. All of it is redacted anew.

use std::fs::File;
use std::io;

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension};
use wont_core::event::Event;
use wont_core::redacted::Redacted;
use wont_core::secrets::{SecretHashes, redact};

use super::export::{Mention, Record, records};
use super::{Entry, Purged, Tally, write};
use crate::database::{Database, Result};
use crate::files::digest;
use crate::notes::exchange::Pairing;

/// The terms on which another history is taken in.
pub(crate) struct Intake<'a> {
    pub pairing: &'a Pairing,
    /// What was purged there.
    pub purged: &'a Purged,
    /// Takes what was purged here out of an event of a project.
    pub blank: &'a dyn Fn(&str, &mut Event),
    pub is_wanted: &'a dyn Fn(&Event) -> bool,
    pub is_dry_run: bool,
    /// The values that were purged here.
    pub values: &'a SecretHashes,
}

struct Import<'a> {
    connection: &'a Connection,
    intake: &'a Intake<'a>,
    purged: &'a Purged,
    /// What the next records belong to; `None` while they are to be passed over.
    session: Option<OpenSession>,
    study: Option<(i64, String)>,
    tally: Tally,
}

struct OpenSession {
    key: i64,
    id: String,
    project: String,
    /// Its revision there, if it is new here and nothing of it was left out.
    revision: Option<i64>,
    is_new: bool,
    seen: SecretHashes,
    added: usize,
}

impl Database {
    pub(crate) fn import(&mut self, file: &File, intake: &Intake<'_>) -> Result<Tally> {
        let mut purged = self.purged()?;
        let transaction = self.begin()?;
        let (connection, tally) = (&*transaction, Tally::default());
        let mut import =
            Import { connection, intake, purged: &purged, session: None, study: None, tally };
        for record in records(file)? {
            import.take(record?)?;
        }
        import.close_session()?;
        let tally = import.tally;
        if intake.is_dry_run {
            return Ok(tally);
        }
        transaction.commit()?;
        self.adopt_purges(&mut purged, intake.purged, intake.pairing)?;
        Ok(tally)
    }
}

impl Import<'_> {
    fn take(&mut self, record: Record) -> Result<()> {
        match record {
            Record::Session { id, agent, project, root, title, revision } => {
                self.close_session()?;
                let (id, project) =
                    (redact(&id).into_owned(), self.intake.pairing.id(&project).to_owned());
                if !self.purged.has_session(&id) {
                    let is_new =
                        !self.statement("SELECT 1 FROM sessions WHERE id = ?1")?.exists([&id])?;
                    let mut seen = self.intake.values.clone();
                    let title = title.map(|title| Redacted::in_session(title, &mut seen));
                    let key = write::open_session(
                        self.connection,
                        &id,
                        &redact(&agent),
                        &project,
                        &redact(&root),
                        title.as_ref(),
                    )?;
                    let revision = is_new.then_some(revision);
                    self.session =
                        Some(OpenSession { key, id, project, revision, is_new, seen, added: 0 });
                }
            }
            Record::Event { origin, live, body } => self.take_event(*body, origin, live)?,
            Record::Firing { at, note, action, place } => {
                if let Some(session) =
                    self.session.as_ref().filter(|it| self.admits(&it.project, &note, at))
                {
                    let (note, action) = (redact(&note).into_owned(), redact(&action).into_owned());
                    let firing = write::Firing { note, action, at, place: place.cast_unsigned() };
                    write::add_firing(self.connection, session.key, &firing)?;
                }
            }
            Record::Summary { revision, body } => {
                if let Some(session) = self.session.as_ref().filter(|it| it.revision.is_some()) {
                    let body =
                        serde_json::to_string(&Redacted::new(*body)).map_err(io::Error::from)?;
                    self.statement("INSERT OR IGNORE INTO summaries VALUES (?1, ?2, ?3)")?
                        .execute((session.key, revision, body))?;
                }
            }
            Record::Study { project, kind, subject, version } => {
                self.close_session()?;
                self.study = self.open_study(&project, &kind, &subject, version)?;
            }
            Record::Evidence { of, sign, source, times, draft } => {
                if let Some(study) =
                    self.study_for(&of).filter(|_| !self.names_purged_note(&source))
                {
                    let clean = |text: String| {
                        Redacted::in_session(text, &mut self.intake.values.clone()).into_inner()
                    };
                    let (note, at, draft) =
                        (clean(of.note), of.at.as_millisecond(), draft.map(clean));
                    self.statement("INSERT INTO evidence VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)")?
                        .execute((
                            study,
                            note,
                            of.is_global,
                            at,
                            redact(&sign),
                            self.in_our_terms(&source),
                            times,
                            draft,
                        ))?;
                }
            }
            Record::Conduct { of, body } => {
                if let Some(study) = self.study_for(&of) {
                    let body = serde_json::to_string(&body).map_err(io::Error::from)?;
                    self.statement("INSERT INTO conduct VALUES (?1, ?2, ?3, ?4, ?5)")?.execute(
                        (
                            study,
                            redact(&of.note),
                            of.is_global,
                            of.at.as_millisecond(),
                            redact(&body),
                        ),
                    )?;
                }
            }
            Record::Settled(digests) => {
                let rename = |digests: String, (theirs, ours)| {
                    digests.replacen(&digest(theirs), &digest(ours), 1)
                };
                let digests =
                    self.intake.pairing.pairs().fold(redact(&digests).into_owned(), rename);
                self.statement("INSERT OR IGNORE INTO settled VALUES (?1)")?.execute([digests])?;
            }
        }
        Ok(())
    }

    fn take_event(&mut self, mut event: Event, origin: Option<i64>, is_live: bool) -> Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        (self.intake.blank)(&session.project, &mut event);
        let event = Some(event).filter(self.intake.is_wanted);
        let event = event.map(|event| Redacted::in_session(event, &mut session.seen));
        // An event that both sides have purged is blanked in the backup already.
        let is_purged = |entry: &Entry| {
            let is_in = |purged: &Purged| purged.has_entry(&session.project, &session.id, entry);
            self.purged.has_time(&session.project, entry.at)
                || (is_in(self.purged) && !is_in(self.intake.purged))
        };
        let entry = event.and_then(|event| Entry::new(event.into_inner(), origin));
        let Some(entry) = entry.filter(|entry| !is_purged(entry)) else {
            // What was derived from the whole session no longer holds.
            session.revision = None;
            return Ok(());
        };
        let is_added = if session.is_new {
            write::insert(self.connection, session.key, &entry, is_live)?
        } else {
            let same = "SELECT 1 FROM events INDEXED BY events_by_likeness WHERE session = ?1 AND likeness = ?2 AND body = ?3";
            !self.connection.prepare_cached(same)?.exists((
                session.key,
                entry.likeness,
                &entry.body,
            ))? && write::add_entry(self.connection, session.key, &entry)?
        };
        session.added += usize::from(is_added);
        Ok(())
    }

    fn close_session(&mut self) -> Result<()> {
        let Some(session) = self.session.take() else { return Ok(()) };
        if session.is_new || session.added > 0 {
            write::settle(self.connection, session.key)?;
        }
        if let Some(revision) = session.revision {
            self.statement("UPDATE sessions SET revision = ?2 WHERE key = ?1")?
                .execute((session.key, revision))?;
        }
        self.tally.sessions += usize::from(session.added > 0);
        self.tally.events += session.added;
        Ok(())
    }

    /// A study that is here already stays, unless theirs read further in the same ledger.
    fn open_study(
        &self,
        project: &str,
        kind: &str,
        subject: &str,
        version: i64,
    ) -> Result<Option<(i64, String)>> {
        let (project, subject) = (self.intake.pairing.id(project), self.in_our_terms(subject));
        if self.purged.has_session(&subject) || self.names_purged_note(&subject) {
            return Ok(None);
        }
        self.statement("DELETE FROM studies WHERE subject = ?1 AND kind = ?2 AND kind = 'ledger' AND version < ?3")?
            .execute((&subject, kind, version))?;
        let key = self
            .statement("INSERT OR IGNORE INTO studies VALUES (NULL, ?1, ?2, ?3, ?4) RETURNING key")?
            .query_row((project, redact(kind), &subject, version), |row| row.get(0))
            .optional()?;
        Ok(key.map(|key| (key, project.to_owned())))
    }

    fn study_for(&self, mention: &Mention) -> Option<i64> {
        let (key, project) = self.study.as_ref()?;
        self.admits(project, &mention.note, mention.at).then_some(*key)
    }

    fn admits(&self, project: &str, note: &str, at: Timestamp) -> bool {
        !self.purged.has_time(project, at) && !self.purged.has_note_since(self.intake.purged, note)
    }

    /// A study's subject and a piece of evidence's source may end in a note's id.
    fn names_purged_note(&self, name: &str) -> bool {
        self.purged.has_note_since(self.intake.purged, name.rsplit('/').next().unwrap_or(name))
    }

    /// They may also name a project.
    fn in_our_terms(&self, name: &str) -> String {
        let rename = |name: String, (theirs, ours): (&String, &String)| name.replace(theirs, ours);
        self.intake.pairing.pairs().fold(redact(name).into_owned(), rename)
    }

    fn statement(&self, sql: &str) -> rusqlite::Result<rusqlite::CachedStatement<'_>> {
        self.connection.prepare_cached(sql)
    }
}
