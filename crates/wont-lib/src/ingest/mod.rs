//! Bringing transcripts and ledgers into history, and history into the index.

mod ledgers;
mod pipeline;
mod redact_again;
mod refile;
mod seen;
mod stores;
mod transcripts;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use serde::Serialize;
use wont_search::{Indexes, SearchError};
use wont_store::database::DatabaseError;
use wont_store::history::{Batch, Bookmark, Purged};
use wont_store::{Database, Lock};

pub use self::ledgers::retire_ledgers;
pub use self::redact_again::{Places, count_values, purge_values};
pub use self::refile::sessions_of_format_1;
pub use self::seen::secrets_in_transcript;
use crate::app::App;
use crate::progress::Unit;
use crate::project_secrets;

const LONG_PATIENCE: Duration = Duration::from_secs(600);
/// A command does not wait long for a job that is doing the same work.
const SHORT_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Request {
    /// Files and folders. With none, transcripts are read from where the agents keep them.
    pub paths: Vec<PathBuf>,
    /// Files every session under this project, wherever it ran.
    pub project: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct IngestReport {
    /// Those that were new or had grown.
    pub transcripts: usize,
    /// Whether there were any at all.
    #[serde(skip)]
    pub found_any: bool,
    pub sessions: usize,
    pub events: usize,
    pub bad_lines: usize,
    /// What went wrong without stopping the rest.
    pub troubles: Vec<String>,
    #[serde(skip)]
    pub touched: BTreeSet<String>,
    /// Whether a secret was hidden in events that were stored already.
    #[serde(skip)]
    pub has_old_text: bool,
}

/// Reads what is new, and leaves every project searchable.
pub fn run(app: &App, request: &Request) -> Result<IngestReport> {
    let _lock = lock(app)?;
    with_database(app, Database::open, |database| {
        let report = absorb(app, database, request)?;
        let _step = app.step("Indexing");
        let indexes = Indexes::new(&app.folders);
        for project in database.projects()? {
            indexes.history(database, &project)?;
        }
        Ok(report)
    })
}

/// Runs `read` on a database that holds all that has happened so far, unless a job is still seeing
/// to that. Where the database cannot be written, it is read as it stands.
pub fn with_history<T>(app: &App, read: impl Fn(&Database) -> Result<T>) -> Result<T> {
    with_database(app, Database::open_to_read, |database| {
        let caught_up = match app.folders.lock(Lock::History, SHORT_PATIENCE) {
            Ok(_lock) => catch_up(app, database),
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(()),
            Err(error) => Err(error.into()),
        };
        match caught_up {
            Err(error) if is_damage(&error) => return Err(error),
            Err(error) => (app.system.warn)(&format!("the latest work may be left out: {error:#}")),
            Ok(()) => {}
        }
        read(database)
    })
}

/// Runs `change` on a database that holds all that has happened so far, and that nobody else adds
/// to meanwhile.
pub fn holding_history<T>(app: &App, change: impl Fn(&Database) -> Result<T>) -> Result<T> {
    let _lock = lock(app)?;
    with_database(app, Database::open, |database| {
        catch_up(app, database)?;
        change(database)
    })
}

/// Keeps others from adding to history.
pub fn lock(app: &App) -> Result<File> {
    let _step = app.step("Waiting for another `wont` that is writing history");
    match app.folders.lock(Lock::History, LONG_PATIENCE) {
        Err(error) if error.kind() == ErrorKind::WouldBlock => {
            bail!("another `wont` is still writing history; try again later")
        }
        lock => Ok(lock?),
    }
}

/// Runs `work`, and once more on a new database if it finds this one damaged.
fn with_database<T>(
    app: &App,
    open: fn(&Path) -> Result<Database, DatabaseError>,
    work: impl Fn(&mut Database) -> Result<T>,
) -> Result<T> {
    let path = app.folders.database();
    let attempt = || work(&mut open(&path)?);
    match attempt() {
        Err(error) if is_damage(&error) && Database::set_aside_if_damaged(&path)?.is_some() => {
            attempt()
        }
        outcome => outcome,
    }
}

/// Settings that cannot be read hold back what is new, and every command says so already.
fn catch_up(app: &App, database: &mut Database) -> Result<()> {
    if app.has_broken_config {
        return Ok(());
    }
    absorb(app, database, &Request::default()).map(drop)
}

fn absorb(app: &App, database: &mut Database, request: &Request) -> Result<IngestReport> {
    if app.has_broken_config {
        bail!(
            "fix {} first, since it may exclude folders from history",
            app.folders.config_file().display()
        );
    }
    let values = redact_again::if_due(app, database)?;
    let (bookmarks, purged) = (database.bookmarks()?, database.purged()?);
    refile::sessions(app, database)?;
    let mut report = IngestReport::default();
    let progress = (app.system.progress)("Reading sessions", Unit::Bytes);
    let of_projects = project_secrets::ByFolder::new(app);
    // Ledgers go first: a hook knows a session's project better than a path in a transcript does.
    ledgers::absorb(app, database, &bookmarks, &purged, &values, &of_projects, &mut report)?;
    let mut found = transcripts::find(app, &request.paths, &mut report.troubles)?;
    report.found_any = !found.is_empty();
    let stores = stores::expand(app, request, &mut found, &bookmarks, &mut report.troubles);
    let changed = transcripts::changed(&found, &bookmarks);
    progress.add_length(changed.iter().map(|source| source.stamp.size - source.start).sum());
    let seen = seen::learn_across_files(&found, &changed, &bookmarks)?;
    let read = |source: &_, send: &dyn Fn(_) -> bool| {
        let secrets =
            transcripts::Secrets { purged: &values, seen: &seen, of_projects: &of_projects };
        transcripts::read(app, request, source, secrets, &*progress, send)
    };
    let mut ledgers = None;
    pipeline::in_order(&changed, read, |part: std::io::Result<transcripts::Part>| {
        match part {
            Ok(part) => {
                if part.secrets.is_empty() {
                    report.add(database, &part.batches, part.reached.as_ref(), &purged)?;
                } else {
                    // The bookmark comes last, so that a kill leaves this to be done again.
                    report.add(database, &part.batches, None, &purged)?;
                    let ledgers = ledgers.get_or_insert_with(|| redact_again::ledgers(app));
                    for batch in &part.batches {
                        report.has_old_text |= redact_again::in_session(
                            database,
                            &batch.session,
                            &*ledgers,
                            &part.secrets,
                        )?;
                    }
                    report.add(database, &[], part.reached.as_ref(), &purged)?;
                }
                report.transcripts += usize::from(part.reached.is_some());
                report.bad_lines += part.bad_lines;
            }
            Err(error) => report.troubles.push(error.to_string()),
        }
        Ok(())
    })?;
    stores::mark_read(database, &stores, &purged)?;
    if report.has_old_text {
        redact_again::wipe_old_text(app, database)?;
    }
    if let Some(project) = &request.project {
        database.refile(found.iter().map(|source| source.session()), project)?;
    }
    Ok(report)
}

fn is_damage(error: &anyhow::Error) -> bool {
    match error.downcast_ref::<SearchError>() {
        Some(SearchError::Database(error)) => error.is_damage(),
        _ => error.downcast_ref::<DatabaseError>().is_some_and(DatabaseError::is_damage),
    }
}

impl IngestReport {
    fn add(
        &mut self,
        database: &mut Database,
        batches: &[Batch],
        reached: Option<&Bookmark>,
        purged: &Purged,
    ) -> Result<()> {
        for (batch, added) in batches.iter().zip(database.add(batches, reached, purged)?) {
            self.events += added;
            self.sessions += usize::from(added > 0 && self.touched.insert(batch.session.clone()));
        }
        Ok(())
    }
}
