//! `wont backup` and `wont restore`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::HumanBytes;
use serde::Serialize;
use wont_core::text::{count, some_of};
use wont_store::backup::{self, Backup, Blanker, Terms};
use wont_store::exchange::Erased;
use wont_store::search::Indexes;
use wont_store::{Database, files};

use crate::app::{self, App};
use crate::purge::Quotes;
use crate::{ingest, knowledge, learning, mute, repair};

const MOST_NOTES_NAMED: usize = 20;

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

pub fn restore(app: &App, file: &Path, is_dry_run: bool) -> Result<Restored> {
    let _step = crate::progress::step("Restoring");
    let backup = Backup::open(file, &app.folders)
        .with_context(|| format!("nothing was restored from {}", file.display()))?;
    let _lock = ingest::lock(app)?;
    let mut database = Database::open(&app.folders.database())?;
    let is_wanted = |event: &wont_core::event::Event| !ingest::is_event_excluded(app, event);
    let terms = Terms { is_dry_run, blanker: &blanker, is_wanted: &is_wanted };
    let restored = backup.restore(&app.folders, &mut database, &terms)?;
    if is_dry_run {
        return Ok(Restored(restored));
    }
    ingest::sessions_of_format_1(app, &database)?;
    let indexes = Indexes::new(&app.folders.cache);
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
        let backup::Restored { notes, returned, mutes, history, dry_run, .. } = &self.0;
        let (restored, took) =
            if *dry_run { ("Would restore", "Would take") } else { ("Restored", "Took") };
        match (notes.added.len(), history.sessions) {
            (0, 0) => writeln!(out, "The backup has no note or session that is missing here.")?,
            (notes, sessions) => {
                let (notes, sessions) = (count(notes, "note"), count(sessions, "session"));
                writeln!(out, "{restored} {notes} and {sessions}.")?
            }
        }
        let new: Vec<&String> = notes.added.iter().filter(|it| !returned.contains(it)).collect();
        for path in returned {
            writeln!(out, "  {path}, which you had forgotten or moved")?;
        }
        for path in new.iter().take(MOST_NOTES_NAMED) {
            writeln!(out, "  {path}")?;
        }
        if new.len() > MOST_NOTES_NAMED {
            writeln!(out, "  and {} more, which --json lists", new.len() - MOST_NOTES_NAMED)?;
        }
        for path in &notes.updated {
            writeln!(out, "  {path}, in place of a file that was no valid note")?;
        }
        if !mutes.is_empty() {
            let muted: Vec<String> = mutes.iter().map(mute::describe).collect();
            writeln!(
                out,
                "{took} its mutes, since there never were any here: {}.",
                muted.join("; ")
            )?;
        }
        if self.0.config {
            writeln!(out, "{took} its config.toml, since there was none here.")?;
        }
        if self.0.purged > 0 {
            writeln!(out, "Left out {} that you have purged since.", count(self.0.purged, "note"))?;
        }
        write_loose_ends(out, &self.0.conflicts, &self.0.left_out)?;
        if !dry_run && (!notes.added.is_empty() || !mutes.is_empty()) {
            writeln!(out, "`wont undo` takes the notes and mutes out again.")?;
        }
        Ok(())
    }
}
