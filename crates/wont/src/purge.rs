//! Removing a note, a session or a project for good.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use wont_core::note::{NoteText, Scope};
use wont_core::text::{count, some_of};
use wont_store::exchange::Erased;
use wont_store::notes::Archive;
use wont_store::search::{Index, Indexes};
use wont_store::sync::Turn;
use wont_store::{Database, files, purging, repairs};

use crate::app::{self, App};
use crate::{ingest, progress, recall, repair};

/// A shorter line of a note could stand in history by chance.
const SHORTEST_TRACE: usize = 16;
const LONGEST_TRACE: usize = 80;

/// `name` is a note, one that was forgotten earlier too, or a session.
pub fn note_or_session(app: &App, name: &str) -> Result<String> {
    let done = alone(app, |database| match note(app, database, name)? {
        Some(done) => Ok(done),
        None => session(app, database, name),
    })?;
    Ok(with_caveats(app, done))
}

/// The project's history and private notes. What it shares through its own git stays.
pub fn project(app: &App) -> Result<String> {
    let (id, folder) = (&app.project.id, app.notes.folder(Scope::Project));
    let sessions = alone(app, |database| {
        purging::begin(&app.folders, &[])?;
        files::remove_folder(&app.folders.ledgers().join(id))?;
        files::remove_folder(&crate::sensors::folder(app))?;
        let sessions = database.purge_project(id, app::now())?;
        // Its identity stays, since that is how the purge is known to apply to it.
        let is_doomed = |path: &Path| path.starts_with(folder) && !path.ends_with(".identity");
        Archive::lock(&app.folders)?.purge(is_doomed, |_| Ok(()))?;
        finish(app, database, [id.clone()])?;
        Ok(count(sessions.len(), "session"))
    })?;
    let done = format!("Purged {}: {sessions} and its private notes.", app.project.name());
    Ok(with_caveats(app, done))
}

/// Completes a purge that was killed, or that a sync has brought from another machine.
pub fn finish_if_begun(app: &App) -> Result<()> {
    if purging::has_begun(&app.folders) { alone(app, |_| Ok(())) } else { Ok(()) }
}

/// Runs a purge while nothing else adds to history or syncs, and with no earlier one left undone.
fn alone<T>(app: &App, purge: impl Fn(&Database) -> Result<T>) -> Result<T> {
    let _step = progress::step("Purging");
    let _turn = Turn::take(&app.folders)?;
    ingest::holding_history(app, |database| {
        if purging::has_begun(&app.folders) {
            Archive::lock(&app.folders)?.sweep()?;
            let known = wont_store::Project::known(&app.folders);
            finish(app, database, known.into_iter().chain(database.projects()?))?;
        }
        purge(database)
    })
}

fn session(app: &App, database: &Database, name: &str) -> Result<String> {
    let Some(session) = recall::find_session(database, name)? else {
        bail!("there is no note or session `{name}`; `wont recall` finds both");
    };
    purging::begin(&app.folders, &[])?;
    for (_, ledger) in ingest::all_ledgers(app) {
        if ledger.session_id() == session.id {
            ledger.remove()?;
        }
    }
    database.purge_session(&session.id)?;
    finish(app, database, [session.project])?;
    Ok(format!(
        "Purged session {}. The client's own transcript is not Wont's to delete, but it is never read again.",
        session.id
    ))
}

fn note(app: &App, database: &Database, name: &str) -> Result<Option<String>> {
    let archive = Archive::lock(&app.folders)?;
    let catalog = app.notes.catalog();
    let card = catalog.find(name);
    if card.is_some_and(|card| card.scope == Scope::Builtin) {
        bail!("[{name}] is built in; `wont forget {name}` switches it off");
    }
    let (id, scope) = card.map_or((name, None), |card| (card.id.as_str(), Some(card.scope)));
    let folders = [Scope::Project, Scope::Global]
        .into_iter()
        .filter(|it| scope.is_none_or(|scope| (scope == Scope::Global) == (*it == Scope::Global)));
    let folders: Vec<_> = folders.map(|scope| app.notes.folder(scope)).collect();
    // Under any topic, since the note may have moved, but not another note of the same name.
    let is_it = |path: &Path| {
        let is_another = || {
            catalog
                .cards
                .iter()
                .any(|other| other.path == path && card.is_none_or(|card| card.path != path))
        };
        folders.iter().any(|folder| path.starts_with(folder))
            && path.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"))
            && !id.is_empty()
            && path.with_extension("").ends_with(id)
            && !is_another()
    };
    let project = scope.filter(|scope| *scope != Scope::Global).map(|_| &app.project.id);
    let announce = |texts: &[(PathBuf, String)]| {
        let note = |(_, text): &(_, String)| Erased {
            project: project.cloned(),
            id: id.to_owned(),
            text: text.clone(),
        };
        purging::begin(&app.folders, &texts.iter().map(note).collect::<Vec<_>>())
    };
    let archived = archive.purge(is_it, announce)?;
    drop(archive);
    let mut done = format!("Purged [{id}], its earlier texts and what history quoted of it.");
    if let Some(card) = card.filter(|card| card.scope == Scope::Shared) {
        announce(&[(card.path.clone(), app.notes.text_of(card)?)])?;
        files::remove_file(&card.path)?;
        done += " The project's own git history may still hold it.";
    } else if archived == 0 {
        return Ok(None);
    }
    finish(app, database, [])?;
    Ok(Some(done))
}

/// Takes what is left of the purged notes out of history and the ledgers, and then all that was
/// deleted out of where it lingers. `projects` have lost history already.
fn finish(
    app: &App,
    database: &Database,
    projects: impl IntoIterator<Item = String>,
) -> Result<()> {
    let mut projects = BTreeSet::from_iter(projects);
    let mut notes = BTreeMap::<_, Vec<String>>::new();
    for Erased { project, id, text } in purging::notes(&app.folders)? {
        notes.entry((project, id)).or_default().push(text);
    }
    for ((project, id), texts) in notes {
        let traces = traces(&id, &texts);
        projects.extend(database.purge_note(&id, project.as_deref(), &traces)?);
        for (holder, ledger) in ingest::all_ledgers(app) {
            if project.as_ref().is_none_or(|project| *project == holder) {
                ledger.keeping_its_date(|| ledger.blank_lines_with(&traces))?;
            }
        }
    }
    database.scrub()?;
    let indexes = Indexes::new(&app.folders.cache);
    for project in projects {
        // A deleted document lingers in an index.
        Index::remove(&indexes.history_folder(&project))?;
        indexes.history(database, &project)?;
    }
    crate::meaning::prune_history(app, database)?;
    indexes.remove_notes()?;
    files::remove_folder(&app.folders.cache.join("notes"))?;
    repair::remove_temporary_files(app)?;
    crate::health::report(app);
    Ok(purging::end(&app.folders)?)
}

/// What gives a note away in the JSON of an event or a ledger, each in two parts. Its id may be an
/// ordinary word, so that counts only where Wont wrote it.
pub fn traces(id: &str, texts: &[String]) -> Vec<[String; 2]> {
    let names = [format!("Wont [{id}]"), format!("Wont [{id},"), format!(r#""note":"{id}""#)];
    let whole = texts.iter().flat_map(|text| opening_words(text)).chain(names);
    let mut traces: Vec<_> = whole.map(|trace| [trace, String::new()]).collect();
    traces.push([format!("[{id}]"), r#""own":{"#.to_owned()]);
    traces.sort();
    traces.dedup();
    traces
}

/// The longest run of a note's first line that JSON leaves as it is.
fn opening_words(text: &str) -> Option<String> {
    let note = NoteText::new(text).ok()?;
    let line =
        note.body().lines().find(|line| line.len() >= SHORTEST_TRACE && !line.starts_with('#'))?;
    let run = line.split(['"', '\\', '\t']).max_by_key(|run| run.len())?.trim();
    (run.len() >= SHORTEST_TRACE).then(|| run[..run.floor_char_boundary(LONGEST_TRACE)].to_owned())
}

fn with_caveats(app: &App, done: String) -> String {
    let copies = repairs::damaged_copies(&app.folders.data);
    if copies.is_empty() {
        return done;
    }
    let names: Vec<_> = copies.iter().map(|copy| copy.to_string_lossy()).collect();
    format!(
        "{done}\nWhat was set aside as damaged may still hold it; delete {}.",
        some_of(&names, 6)
    )
}
