//! History and evidence as JSON lines, the form that they have in a backup.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};

use jiff::Timestamp;
use rusqlite::Row;
use serde::{Deserialize, Serialize};
use wont_core::event::Event;
use wont_core::health::Summary;
use wont_core::learning::record::Conduct;

use super::time;
use crate::database::{Database, Result};
use crate::notes::exchange::is_project_id;

const LINE_LIMIT: u64 = 64 << 20;

/// One line. A record of a session's or a study's follows the line that opens it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Record {
    Session {
        id: String,
        agent: String,
        project: String,
        root: String,
        title: Option<String>,
        revision: i64,
    },
    Event {
        origin: Option<i64>,
        live: bool,
        body: Box<Event>,
    },
    Firing {
        at: Timestamp,
        note: String,
        action: String,
        place: i64,
    },
    Summary {
        revision: i64,
        body: Box<Summary>,
    },
    Study {
        project: String,
        kind: String,
        subject: String,
        version: i64,
    },
    Evidence {
        of: Mention,
        sign: String,
        source: String,
        times: u32,
        draft: Option<String>,
    },
    Conduct {
        of: Mention,
        body: Conduct,
    },
    Settled(String),
}

/// The note and the time that a row of a study is about.
#[derive(Serialize, Deserialize)]
pub(super) struct Mention {
    pub note: String,
    pub is_global: bool,
    pub at: Timestamp,
}

#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub sessions: usize,
    pub events: usize,
}

/// Makes a row's record. `None` where its JSON is damaged, so that it is of no use here either.
type Reader = fn(&Row) -> rusqlite::Result<Option<Record>>;
type Table = (&'static str, Reader);

/// Each query for what opens a group has its key first.
const SESSIONS: Table =
    ("SELECT key, id, agent, project, root, title, revision FROM sessions ORDER BY key", |row| {
        let (id, agent, project) = (row.get(1)?, row.get(2)?, row.get(3)?);
        let (root, title, revision) = (row.get(4)?, row.get(5)?, row.get(6)?);
        Ok(Some(Record::Session { id, agent, project, root, title, revision }))
    });
const OF_A_SESSION: &[Table] = &[
    ("SELECT body, origin, live FROM events WHERE session = ?1 ORDER BY at, key", |row| {
        let (origin, live) = (row.get(1)?, row.get(2)?);
        Ok(body(row, 0)?.map(|body| Record::Event { origin, live, body }))
    }),
    ("SELECT at, note, action, place FROM firings WHERE session = ?1", |row| {
        let (at, note, action, place) = (time(row, 0)?, row.get(1)?, row.get(2)?, row.get(3)?);
        Ok(Some(Record::Firing { at, note, action, place }))
    }),
    ("SELECT body, revision FROM summaries WHERE session = ?1", |row| {
        let revision = row.get(1)?;
        Ok(body(row, 0)?.map(|body| Record::Summary { revision, body }))
    }),
];
const STUDIES: Table = ("SELECT key, project, kind, subject, version FROM studies", |row| {
    let (project, kind, subject, version) = (row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?);
    Ok(Some(Record::Study { project, kind, subject, version }))
});
const OF_A_STUDY: &[Table] = &[
    (
        "SELECT note, is_global, at, sign, source, times, draft FROM evidence WHERE study = ?1",
        |row| {
            let (sign, source, times, draft) = (row.get(3)?, row.get(4)?, row.get(5)?, row.get(6)?);
            Ok(Some(Record::Evidence { of: mention(row)?, sign, source, times, draft }))
        },
    ),
    ("SELECT note, is_global, at, body FROM conduct WHERE study = ?1", |row| {
        let of = mention(row)?;
        Ok(body(row, 3)?.map(|body| Record::Conduct { of, body }))
    }),
];
const SETTLED: Table =
    ("SELECT 0, digest FROM settled", |row| Ok(Some(Record::Settled(row.get(1)?))));

impl Database {
    /// Writes everything as it stood at one moment, while others go on adding to it.
    pub(crate) fn export(&self, out: &mut impl Write) -> Result<Tally> {
        let transaction = self.connection.unchecked_transaction()?;
        let mut tally = Tally::default();
        let mut write = |read: Reader, row: &Row| -> Result<()> {
            let Some(record) = read(row)? else { return Ok(()) };
            tally.sessions += usize::from(matches!(record, Record::Session { .. }));
            tally.events += usize::from(matches!(record, Record::Event { .. }));
            serde_json::to_writer(&mut *out, &record).map_err(io::Error::from)?;
            Ok(out.write_all(b"\n")?)
        };
        for ((query, read), members) in
            [(SESSIONS, OF_A_SESSION), (STUDIES, OF_A_STUDY), (SETTLED, &[])]
        {
            let mut statement = transaction.prepare(query)?;
            let mut groups = statement.query([])?;
            while let Some(group) = groups.next()? {
                write(read, group)?;
                for (query, read) in members {
                    let mut statement = transaction.prepare_cached(query)?;
                    let mut rows = statement.query([group.get::<_, i64>(0)?])?;
                    while let Some(row) = rows.next()? {
                        write(*read, row)?;
                    }
                }
            }
        }
        Ok(tally)
    }
}

pub(crate) fn validate(file: &File) -> io::Result<()> {
    records(file)?.try_for_each(|record| record.map(drop))
}

/// From the file's start, one line in memory at a time.
pub(super) fn records(mut file: &File) -> io::Result<impl Iterator<Item = io::Result<Record>>> {
    file.rewind()?;
    let (mut reader, mut line) = (BufReader::new(file), Vec::new());
    Ok((1..).map_while(move |number: u64| {
        line.clear();
        match reader.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut line) {
            Ok(0) => None,
            Ok(_) => {
                let record = serde_json::from_slice(&line).ok().filter(is_sound);
                let fault = || io::Error::other(format!("line {number} of its history is damaged"));
                Some(record.ok_or_else(fault))
            }
            Err(error) => Some(Err(error)),
        }
    }))
}

/// A project's id names folders.
fn is_sound(record: &Record) -> bool {
    match record {
        Record::Session { project, .. } | Record::Study { project, .. } => is_project_id(project),
        _ => true,
    }
}

fn body<T: serde::de::DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<Option<T>> {
    Ok(serde_json::from_slice(row.get_ref(column)?.as_bytes().unwrap_or_default()).ok())
}

fn mention(row: &Row) -> rusqlite::Result<Mention> {
    Ok(Mention { note: row.get(0)?, is_global: row.get(1)?, at: time(row, 2)? })
}
