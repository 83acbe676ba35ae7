//! Removing a note, a session or a project for good.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use wont_core::note::{NoteText, Scope};
use wont_core::text::{count, some_of};
use wont_store::exchange::Erased;
use wont_store::notes::Archive;
use wont_store::search::{Index, Indexes};
use wont_store::sync::Turn;
use wont_store::{Database, files};

use crate::app::{self, App};
use crate::{ingest, recall};

/// A shorter line of a note could stand in history by chance.
const SHORTEST_TRACE: usize = 16;
const LONGEST_TRACE: usize = 80;

/// `name` is a note, one that was forgotten earlier too, or a session.
pub fn note_or_session(app: &App, name: &str) -> Result<String> {
    let _step = crate::progress::step("Purging");
    let (_lock, database) = open(app)?;
    let done = match note(app, &database, name)? {
        Some(done) => done,
        None => {
            let Some(session) = recall::find_session(&database, name)? else {
                bail!("there is no note or session `{name}`; `wont recall` finds both");
            };
            database.purge_session(&session.id)?;
            let mut ledgers = ingest::all_ledgers(app).into_iter().map(|(_, ledger)| ledger);
            ledgers.try_for_each(|ledger| {
                if ledger.session_id() == session.id { ledger.remove() } else { Ok(()) }
            })?;
            reindex(app, &database, &[session.project])?;
            crate::health::report(app);
            format!(
                "Purged session {}. The client's own transcript is not Wont's to delete, but it is never read again.",
                session.id
            )
        }
    };
    Ok(with_caveats(app, done))
}

/// The project's history and private notes. What it shares through its own git stays.
pub fn project(app: &App) -> Result<String> {
    let _step = crate::progress::step("Purging");
    let (_lock, database) = open(app)?;
    let id = &app.project.id;
    let sessions = database.purge_project(id, app::now())?;
    files::remove_folder(&app.folders.ledgers().join(id))?;
    files::remove_folder(&crate::sensors::folder(app))?;
    reindex(app, &database, std::slice::from_ref(id))?;
    crate::health::report(app);
    let folder = app.notes.folder(Scope::Project);
    // Its identity stays, since that is how the purge is known to apply to it.
    Archive::lock(&app.folders)?
        .purge(|path| path.starts_with(folder) && !path.ends_with(".identity"))?;
    clear_note_caches(app)?;
    let done = format!(
        "Purged {}: {} and its private notes.",
        app.project.name(),
        count(sessions.len(), "session")
    );
    Ok(with_caveats(app, done))
}

/// What is not in the database yet could not be purged from it, so it catches up first.
fn open(app: &App) -> Result<((Turn<'_>, fs::File), Database)> {
    ingest::with_history(app, |_| Ok(()))?;
    Ok(((Turn::take(&app.folders)?, ingest::lock(app)?), Database::open(&app.folders.database())?))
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
    let mut texts = archive.purge(is_it)?;
    if let Some(card) = card.filter(|card| card.scope == Scope::Shared) {
        texts.push(app.notes.text_of(card)?);
        fs::remove_file(&card.path)?;
    }
    if texts.is_empty() {
        return Ok(None);
    }
    let project = scope.filter(|scope| *scope != Scope::Global).map(|_| app.project.id.as_str());
    clear_traces(app, database, id, project, &texts)?;
    let shared = if scope == Some(Scope::Shared) {
        " The project's own git history may still hold it."
    } else {
        ""
    };
    Ok(Some(format!("Purged [{id}], its earlier texts and what history quoted of it.{shared}")))
}

/// Completes here the purges that a sync has brought from another machine.
pub fn follow(app: &App, erased: Vec<Erased>) -> Result<()> {
    let mut notes = BTreeMap::<_, Vec<String>>::new();
    for Erased { project, id, text } in erased {
        notes.entry((project, id)).or_default().push(text);
    }
    if notes.is_empty() {
        return Ok(());
    }
    let (_locks, database) = open(app)?;
    notes.iter().try_for_each(|((project, id), texts)| {
        clear_traces(app, &database, id, project.as_deref(), texts)
    })
}

/// Takes what is left of a note out of history, the ledgers and the caches, within `project` or
/// everywhere.
fn clear_traces(
    app: &App,
    database: &Database,
    id: &str,
    project: Option<&str>,
    texts: &[String],
) -> Result<()> {
    let traces = traces(id, texts);
    reindex(app, database, &database.purge_note(id, project, &traces)?)?;
    for (holder, ledger) in ingest::all_ledgers(app) {
        if project.is_none_or(|project| project == holder) {
            ledger.blank_lines_with(&traces)?;
        }
    }
    clear_note_caches(app)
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

/// A deleted document lingers in an index, so it is built anew.
fn reindex(app: &App, database: &Database, projects: &[String]) -> Result<()> {
    let indexes = Indexes::new(&app.folders.cache);
    for project in projects {
        Index::remove(&indexes.history_folder(project))?;
        indexes.history(database, project)?;
    }
    crate::meaning::prune_history(app, database)
}

fn clear_note_caches(app: &App) -> Result<()> {
    Indexes::new(&app.folders.cache).remove_notes()?;
    Ok(files::remove_folder(&app.folders.cache.join("notes"))?)
}

fn with_caveats(app: &App, done: String) -> String {
    let copies = Database::damaged_copies(&app.folders.database());
    if copies.is_empty() {
        return done;
    }
    let names: Vec<_> = copies.iter().map(|copy| copy.to_string_lossy()).collect();
    format!(
        "{done}\nA damaged database that was set aside may still hold it; delete {}.",
        some_of(&names, 6)
    )
}
