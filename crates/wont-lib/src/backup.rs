//! `wont backup` and `wont restore`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use wont_search::Indexes;
use wont_store::backup::{self, Backup, Blanker, Terms};
use wont_store::notes::exchange::Erased;
use wont_store::{Database, files};

use crate::app::App;
use crate::purge::Quotes;
use crate::{ingest, knowledge, learning};

#[derive(Serialize)]
pub struct Written {
    pub file: PathBuf,
    #[serde(flatten)]
    pub contents: backup::Written,
}

#[derive(Serialize)]
pub struct Restored(pub backup::Restored);

pub fn write(app: &App, file: &Path) -> Result<Written> {
    let _step = app.step("Backing up");
    let file = files::resolve(&app.cwd.join(file));
    ensure!(
        backup::may_replace(&file),
        "{} already exists and is not a backup; name a new file",
        file.display()
    );
    let write = |database: &Database| Ok(backup::write(&app.folders, database, &file, app.now())?);
    // Holding history keeps a purge from coming between the reading of the notes and that of the events.
    let caught_up = ingest::holding_history(app, |database| {
        // Ledgers are not in a backup, so all that they hold goes into the database first.
        for id in database.projects()? {
            let project = app.of_other_project(database, id)?;
            learning::study_ledgers(&project, database, &project.notes.catalog())?;
            crate::health::refresh(&project, database)?;
        }
        write(database)
    });
    // A store that cannot be written is backed up as it stands, with the warning that any reader gets.
    let as_it_stands = |database: &Database| ingest::lock(app).and_then(|_lock| write(database));
    let contents = caught_up.or_else(|_| ingest::with_history(app, as_it_stands))?;
    file.parent().inspect(|folder| crate::leftovers::remove_leftovers_in(folder));
    Ok(Written { file, contents })
}

pub fn restore(app: &App, file: &Path, is_dry_run: bool) -> Result<Restored> {
    let _step = app.step("Restoring");
    let backup = Backup::open(file, &app.folders)
        .with_context(|| format!("nothing was restored from {}", file.display()))?;
    let _lock = ingest::lock(app)?;
    let mut database = Database::open(&app.folders.database())?;
    let is_wanted = |event: &wont_core::event::Event| !app.excludes(event);
    let terms = Terms { is_dry_run, blanker: &blanker, is_wanted: &is_wanted };
    let restored = backup.restore(&app.folders, &mut database, &terms)?;
    if is_dry_run {
        return Ok(Restored(restored));
    }
    ingest::sessions_of_format_1(app, &database)?;
    let indexes = Indexes::new(&app.folders);
    for project in database.projects()? {
        indexes.history(&database, &project)?;
    }
    take_in_notes(app, &database)?;
    Ok(Restored(restored))
}

fn blanker(purged: &[Erased]) -> Blanker {
    let quotes = |note: &Erased| Quotes::new(&note.id, std::slice::from_ref(&note.text));
    let notes: Vec<_> = purged.iter().map(|note| (note.project.clone(), quotes(note))).collect();
    Box::new(move |project, event| {
        for (owner, quotes) in &notes {
            if owner.as_ref().is_none_or(|owner| owner == project) {
                quotes.blank_event(event);
            }
        }
    })
}

/// Lets the hooks know of notes that came from elsewhere, and of the conflicts that wait.
pub fn take_in_notes(app: &App, database: &Database) -> Result<()> {
    knowledge::survey::refresh(app);
    crate::maintain::publish(app, database).map(drop)
}
