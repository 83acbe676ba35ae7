//! `wont backup` and `wont restore`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::HumanBytes;
use serde::Serialize;
use wont_core::text::{count, some_of};
use wont_store::backup::{self, Backup};
use wont_store::exchange::Erased;
use wont_store::search::Indexes;
use wont_store::{Database, files};

use crate::app::{self, App};
use crate::{ingest, knowledge, learning, purge, repair};

#[derive(Serialize)]
pub struct Written {
    file: PathBuf,
    #[serde(flatten)]
    contents: backup::Written,
}

#[derive(Serialize)]
pub struct Restored(backup::Restored);

pub fn write(app: &App, file: &Path) -> Result<Written> {
    let _step = crate::progress::step("Backing up");
    let file = files::resolve(&app.cwd.join(file));
    ensure!(
        backup::may_replace(&file),
        "{} is there already and is no backup; name a new file",
        file.display()
    );
    let write = |database: &Database| Ok(backup::write(&app.folders, database, &file, app::now())?);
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
    file.parent().inspect(|folder| repair::remove_leftovers_in(folder));
    Ok(Written { file, contents })
}

pub fn restore(app: &App, file: &Path) -> Result<Restored> {
    let _step = crate::progress::step("Restoring");
    let backup = Backup::open(file, &app.folders)
        .with_context(|| format!("nothing was restored from {}", file.display()))?;
    let _lock = ingest::lock(app)?;
    let mut database = Database::open(&app.folders.database())?;
    let traces = |note: &Erased| purge::traces(&note.id, std::slice::from_ref(&note.text));
    let is_wanted = |event: &wont_core::event::Event| !ingest::is_excluded(app, &event.cwd);
    let restored = backup.restore(&app.folders, &mut database, traces, &is_wanted)?;
    let indexes = Indexes::new(&app.folders.cache);
    for project in database.projects()? {
        indexes.history(&database, &project)?;
    }
    take_in_notes(app, &database)?;
    Ok(Restored(restored))
}

/// Lets the hooks know of notes that came from elsewhere, and of the conflicts that wait.
pub fn take_in_notes(app: &App, database: &Database) -> Result<()> {
    knowledge::survey::refresh(app);
    learning::publish(app, database).map(drop)
}

/// The lines on what a merge could not settle by itself.
pub fn write_loose_ends(
    out: &mut fmt::Formatter<'_>,
    conflicts: &[String],
    left_out: &BTreeMap<String, String>,
) -> fmt::Result {
    if !conflicts.is_empty() {
        let names = some_of(conflicts, 5);
        writeln!(
            out,
            "The two sides differ on {names}. This side's text applies, and `wont review` lets you take the other."
        )?;
    }
    left_out.iter().try_for_each(|(path, reason)| writeln!(out, "Left out {path}: {reason}."))
}

impl fmt::Display for Written {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let backup::Written { notes, history, bytes, left_out } = &self.contents;
        let (notes, sessions) = (count(*notes, "note"), count(history.sessions, "session"));
        let (file, size) = (self.file.display(), HumanBytes(*bytes));
        writeln!(out, "Backed up {notes} and {sessions} to {file} ({size}).")?;
        write_loose_ends(out, &[], left_out)
    }
}

impl fmt::Display for Restored {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let backup::Restored { notes, conflicts, purged, history, config, left_out } = &self.0;
        match (notes.added.len(), history.sessions) {
            (0, 0) => writeln!(out, "The backup has no note or session that is missing here.")?,
            (notes, sessions) => writeln!(
                out,
                "Restored {} and {}.",
                count(notes, "note"),
                count(sessions, "session")
            )?,
        }
        if *config {
            writeln!(out, "Took its config.toml, since there was none here.")?;
        }
        if *purged > 0 {
            writeln!(out, "Left out {} that you have purged since.", count(*purged, "note"))?;
        }
        write_loose_ends(out, conflicts, left_out)
    }
}
