//! What the hooks wrote down, moved into history.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::PathBuf;

use anyhow::Result;
use jiff::SignedDuration;
use wont_agents::{Agent, Claude, transcript};
use wont_core::redacted::{Redact, Redacted};
use wont_core::secrets::SecretHashes;
use wont_core::session::{self, Fact};
use wont_store::Database;
use wont_store::history::{Batch, Bookmark, Entry, Firing, Purged, Stamp};
use wont_store::ledger::Ledger;

use super::transcripts::root_then;
use super::{IngestReport, redact_again};
use crate::app::App;
use crate::project_secrets::ByFolder;

const PART_BYTES: u64 = 4 << 20;
/// Until then a ledger still serves to resume its session, or to carry its work over.
const RETIREMENT_AGE: SignedDuration = SignedDuration::from_hours(30 * 24);

pub fn absorb(
    app: &App,
    database: &mut Database,
    bookmarks: &HashMap<PathBuf, Bookmark>,
    purged: &Purged,
    values: &SecretHashes,
    of_projects: &ByFolder<'_>,
    report: &mut IngestReport,
) -> Result<()> {
    for (project, ledger) in Ledger::all(&app.folders) {
        // A session that was purged while it ran has gone on writing.
        if purged.has_session(ledger.session_id()) {
            ledger.remove()?;
            continue;
        }
        let Ok(stamp) = ledger.path().metadata().map(|metadata| Stamp::of(&metadata)) else {
            continue;
        };
        let bookmark = bookmarks.get(ledger.path());
        if bookmark.is_some_and(|bookmark| bookmark.stamp == stamp) {
            continue;
        }
        let (mut offset, mut is_last) = (bookmark.map_or(0, Bookmark::resume), false);
        let session = ledger.peek();
        let mut secrets =
            Secrets { purged: values, of_projects, known: values.clone(), are_late: false };
        secrets.known.merge(&session.secrets);
        let must_expire = session.ended && !session.secrets.is_empty();
        while !is_last {
            let mut batch = Batch {
                session: ledger.session_id().to_owned(),
                project: project.clone(),
                ..Batch::default()
            };
            Claude.name().clone_into(&mut batch.agent);
            is_last = read_part(app, &ledger, &mut secrets, &mut offset, &mut batch)?;
            let reached =
                is_last.then(|| Bookmark::new(ledger.path(), stamp, offset)).transpose()?;
            report.add(database, &[batch], reached.as_ref(), purged)?;
        }
        if secrets.are_late || must_expire {
            report.has_old_text |=
                redact_again::in_session(database, ledger.session_id(), [&ledger], &secrets.known)?;
        }
        if must_expire && ledger.peek().ended {
            database.rewrite_ledgers([&ledger], |_, entry| entry.expire())?;
        }
    }
    Ok(())
}

/// Deletes old ledgers that history holds all of.
pub fn retire_ledgers(app: &App, database: &Database) -> Result<()> {
    let bookmarks = database.bookmarks()?;
    let limit = app.now() - RETIREMENT_AGE;
    for (_, ledger) in Ledger::all(&app.folders) {
        let stamp = Stamp::of(&ledger.path().metadata()?);
        // The file's date may have been set while the clock was behind.
        if i128::from(stamp.modified) < limit.as_nanosecond()
            && bookmarks.get(ledger.path()).is_some_and(|it| it.stamp == stamp)
            && ledger.peek().last_active.is_none_or(|last| last < limit)
        {
            ledger.remove()?;
        }
    }
    bookmarks
        .keys()
        .filter(|path| !transcript::exists(path))
        .try_for_each(|path| Ok(database.drop_bookmark(path)?))
}

/// What to hide in a ledger's events.
struct Secrets<'a> {
    purged: &'a SecretHashes,
    of_projects: &'a ByFolder<'a>,
    /// Those that were purged, and all that the session has seen.
    known: SecretHashes,
    /// Whether one of them may stand in what was written before it was known.
    are_late: bool,
}

/// Reads whole lines from `offset`, moving it on, and says whether they were the last.
fn read_part(
    app: &App,
    ledger: &Ledger,
    secrets: &mut Secrets<'_>,
    offset: &mut u64,
    batch: &mut Batch,
) -> io::Result<bool> {
    let mut reader = BufReader::new(File::open(ledger.path())?);
    let limit = reader.seek(SeekFrom::Start(*offset))? + PART_BYTES;
    let mut line = Vec::new();
    while *offset < limit {
        line.clear();
        reader.read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            return Ok(true);
        }
        *offset += line.len() as u64;
        let Ok(mut entry) = serde_json::from_slice::<session::Entry>(&line) else { continue };
        secrets.are_late |= matches!(entry.facts[..], [Fact::SawSecrets(_)])
            || (!secrets.purged.is_empty() && entry.hide_values(secrets.purged) > 0);
        if let [Fact::RunsIn { agent }] = &entry.facts[..] {
            batch.agent.clone_from(agent);
        }
        batch.firings.extend(entry.facts.into_iter().filter_map(|fact| match fact {
            Fact::Fired { note, action } => {
                Some(Firing { note, action: action.to_string(), at: entry.at, place: *offset })
            }
            _ => None,
        }));
        if let Some(mut event) = entry.event.filter(|event| !app.excludes(event)) {
            if batch.entries.is_empty() {
                batch.root = root_then(&event.cwd, &app.folders);
            }
            let of_project = secrets.of_projects.around(&batch.root);
            secrets.are_late |= of_project.learn(&mut event, &mut secrets.known);
            batch.entries.extend(Entry::live(Redacted::in_session(event, &mut secrets.known)));
        }
    }
    Ok(false)
}
