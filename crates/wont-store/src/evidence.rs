//! What has been seen of each note: its evidence, its record, and the questions that are settled.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;
use wont_core::learning::confidence::Evidence;
use wont_core::learning::record::Conduct;
use wont_core::note::{Card, Scope};
use wont_core::redacted::Redacted;

use crate::database::{Database, Result};
use crate::files::digest;
use crate::history::time;

/// A global note has one record for all projects. Any other has one in each.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NoteName {
    pub id: String,
    pub is_global: bool,
}

impl NoteName {
    pub fn of(card: &Card) -> Self {
        Self { id: card.id.clone(), is_global: card.scope == Scope::Global }
    }

    pub fn in_project(id: &str) -> Self {
        Self { id: id.to_owned(), is_global: false }
    }
}

/// All that one source yields. It replaces the earlier study of that kind and subject.
#[derive(Debug, Default)]
pub struct Study {
    pub kind: &'static str,
    /// Where this is a session's id, the study is purged with the session.
    pub subject: String,
    pub version: i64,
    pub findings: Vec<EvidenceRow>,
    pub conduct: Vec<(NoteName, Timestamp, Conduct)>,
}

#[derive(Debug)]
pub struct EvidenceRow {
    pub note: NoteName,
    pub evidence: Evidence,
    pub draft: Option<Redacted<String>>,
}

/// What one note did in one session.
#[derive(Debug)]
pub struct ConductRow {
    pub project: String,
    pub session: String,
    pub note: String,
    pub conduct: Conduct,
}

/// One note's rows, oldest first.
#[derive(Debug, Default)]
pub struct TrackRecord {
    pub evidence: Vec<Evidence>,
    pub sessions: Vec<Conduct>,
    pub drafts: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Settled(HashSet<String>);

impl Settled {
    pub fn has(&self, project: &str, key: &str) -> bool {
        self.0.contains(&settled_digest(project, key))
    }
}

impl Database {
    pub fn keep_studies(&self, project: &str, studies: &[Study]) -> Result<()> {
        if studies.is_empty() {
            return Ok(());
        }
        let transaction = self.begin()?;
        let run = |sql| transaction.prepare_cached(sql);
        for Study { kind, subject, version, findings, conduct } in studies {
            run("DELETE FROM studies WHERE subject = ?1 AND kind = ?2")?
                .execute((subject, kind))?;
            let study = run("INSERT INTO studies VALUES (NULL, ?1, ?2, ?3, ?4)")?
                .insert((project, kind, subject, version))?;
            for EvidenceRow { note, evidence: Evidence { at, sign, source, times }, draft } in
                findings
            {
                let (at, sign, draft) = (at.as_millisecond(), sign.to_string(), draft.as_deref());
                run("INSERT INTO evidence VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)")?.execute((
                    study,
                    &note.id,
                    note.is_global,
                    at,
                    sign,
                    source,
                    times,
                    draft,
                ))?;
            }
            for (note, at, conduct) in conduct {
                let body = serde_json::to_string(conduct).map_err(std::io::Error::from)?;
                run("INSERT INTO conduct VALUES (?1, ?2, ?3, ?4, ?5)")?.execute((
                    study,
                    &note.id,
                    note.is_global,
                    at.as_millisecond(),
                    body,
                ))?;
            }
        }
        Ok(transaction.commit()?)
    }

    /// By subject.
    pub fn study_versions(&self, project: &str, kind: &str) -> Result<HashMap<String, i64>> {
        let mut statement = self
            .connection
            .prepare("SELECT subject, version FROM studies WHERE project = ?1 AND kind = ?2")?;
        let rows = statement.query_map((project, kind), |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(rows.collect::<rusqlite::Result<_>>()?)
    }

    /// The project's and the global ones, whether or not there is such a note.
    pub fn track_records(&self, project: &str) -> Result<BTreeMap<NoteName, TrackRecord>> {
        let mut track_records: BTreeMap<NoteName, TrackRecord> = BTreeMap::new();
        let mut statement = self.connection.prepare(
            "SELECT note, is_global, at, sign, source, times, draft FROM evidence JOIN studies ON key = study
             WHERE project = ?1 OR is_global ORDER BY at",
        )?;
        let mut rows = statement.query([project])?;
        while let Some(row) = rows.next()? {
            let name = NoteName { id: row.get(0)?, is_global: row.get(1)? };
            let track_record = track_records.entry(name).or_default();
            let (at, source, times) = (time(row, 2)?, row.get(4)?, row.get(5)?);
            let sign = row.get::<_, String>(3)?.parse().ok();
            track_record.evidence.extend(sign.map(|sign| Evidence { at, sign, source, times }));
            track_record.drafts.extend(row.get::<_, Option<String>>(6)?);
        }
        for row in self.conduct_rows(project)? {
            // What a note did in this project stays with it when it moves to another scope.
            let scopes = if row.project == project { &[false, true][..] } else { &[true] };
            for &is_global in scopes {
                let name = NoteName { id: row.note.clone(), is_global };
                track_records.entry(name).or_default().sessions.push(row.conduct.clone());
            }
        }
        Ok(track_records)
    }

    /// What notes did in the project's sessions, and global ones in any. Oldest first.
    pub fn conduct_rows(&self, project: &str) -> Result<Vec<ConductRow>> {
        let mut statement = self.connection.prepare(
            "SELECT project, subject, note, body FROM conduct JOIN studies ON key = study
             WHERE project = ?1 OR is_global ORDER BY at",
        )?;
        let (mut rows, mut found) = (statement.query([project])?, Vec::new());
        while let Some(row) = rows.next()? {
            if let Ok(conduct) = serde_json::from_str(&row.get::<_, String>(3)?) {
                let (project, session, note) = (row.get(0)?, row.get(1)?, row.get(2)?);
                found.push(ConductRow { project, session, note, conduct });
            }
        }
        Ok(found)
    }

    /// Drops what was seen of a project's note before `time`.
    pub fn drop_evidence(&self, project: &str, note: &str, time: Timestamp) -> Result<()> {
        for table in ["evidence", "conduct"] {
            let delete = format!(
                "DELETE FROM {table} WHERE note = ?2 AND NOT is_global AND at < ?3
                 AND study IN (SELECT key FROM studies WHERE project = ?1)"
            );
            self.connection.prepare_cached(&delete)?.execute((
                project,
                note,
                time.as_millisecond(),
            ))?;
        }
        Ok(())
    }

    pub fn settle(&self, project: &str, key: &str) -> Result<()> {
        self.connection
            .execute("INSERT OR IGNORE INTO settled VALUES (?1)", [settled_digest(project, key)])?;
        Ok(())
    }

    pub fn settled(&self) -> Result<Settled> {
        let mut statement = self.connection.prepare("SELECT digest FROM settled")?;
        Ok(Settled(statement.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?))
    }

    /// Has the studies of sessions follow those to another project, and with `all` the rest too.
    pub fn refile_studies(&self, from: &str, to: &str, all: bool) -> Result<()> {
        let update = "UPDATE studies SET project = ?2 WHERE project = ?1
                      AND (?3 OR subject IN (SELECT id FROM sessions WHERE project = ?2))";
        self.connection.execute(update, (from, to, all))?;
        Ok(())
    }

    /// Of a note of `project`, or of a global one.
    pub(crate) fn purge_evidence_of_note(&self, note: &str, project: Option<&str>) -> Result<()> {
        // A study of the note itself has it in its subject, and another note's evidence may in its
        // source.
        let is_named = |column| format!("substr('/' || {column}, -length(?1) - 1) = '/' || ?1");
        let is_within = "(?2 IS NULL OR study IN (SELECT key FROM studies WHERE project = ?2))";
        let is_its_own = format!("note = ?1 AND is_global = (?2 IS NULL) AND {is_within}");
        for delete in [
            format!(
                "DELETE FROM studies WHERE {} AND (?2 IS NULL OR project = ?2)",
                is_named("subject")
            ),
            format!(
                "DELETE FROM evidence WHERE ({is_its_own}) OR source = ?2 || '/' || ?1
                 OR ({} AND {is_within})",
                is_named("source")
            ),
            format!("DELETE FROM conduct WHERE {is_its_own}"),
        ] {
            self.connection.execute(&delete, (note, project))?;
        }
        Ok(())
    }

    pub(crate) fn purge_evidence_of_project(&self, project: &str) -> Result<()> {
        let delete = "DELETE FROM studies WHERE project = ?1
                      AND key NOT IN (SELECT study FROM evidence WHERE is_global)";
        self.connection.execute(delete, [project])?;
        let from_it = "DELETE FROM evidence WHERE substr(source, 1, length(?1) + 1) = ?1 || '/'";
        self.connection.execute(from_it, [project])?;
        Ok(())
    }
}

/// The project has a part of its own, since a restore may have to give it another id.
fn settled_digest(project: &str, key: &str) -> String {
    digest(project) + &digest(key)
}
