//! Removing a note, a session or a project for good. Each purge is first planned, so that the user
//! can be told what it will take.

mod note;
mod quotes;
pub mod value;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use wont_core::note::Scope;
use wont_core::text::{count, some_of};
use wont_search::{Index, Indexes};
use wont_store::history::StoredSession;
use wont_store::ledger::{self, Ledger};
use wont_store::notes::Archive;
use wont_store::notes::exchange::Erased;
use wont_store::sync::SyncLock;
use wont_store::{Database, Project, cache, purging, repairs};

use self::note::NotePurge;
pub use self::quotes::Quotes;
use crate::app::App;
use crate::{copies, ingest};

pub struct Plan {
    /// What will go, for the user.
    pub description: String,
    target: Target,
}

enum Target {
    Note(NotePurge),
    Session(StoredSession),
    Project,
}

impl Plan {
    /// `name` is a note, one that was forgotten earlier too, or a session.
    pub fn for_name(app: &App, name: &str) -> Result<Self> {
        alone(app, |database| {
            if let Some(note) = NotePurge::find(app, name)? {
                let description = note.describe(app, database)?;
                return Ok(Self { description, target: Target::Note(note) });
            }
            let Some(session) = crate::sessions::find_session(database, name)? else {
                bail!("there is no note or session `{name}`; `wont recall` finds both");
            };
            let description = format!(
                "This removes for good the session {} of {} in {}, with {}.",
                session.id,
                app.day(session.started),
                session.root.display(),
                count(database.events(&session.id)?.len(), "event")
            );
            Ok(Self { description, target: Target::Session(session) })
        })
    }

    /// The project's history and private notes. What it shares through its own git stays.
    pub fn for_project(app: &App) -> Result<Self> {
        let sessions = alone(app, |database| Ok(database.sessions(&app.project.id)?))?;
        let catalog = app.notes.catalog();
        let notes = catalog.cards.iter().filter(|card| card.scope == Scope::Project).count();
        let mut description = format!(
            "This removes for good {} and {} of {}, which covers:",
            count(sessions.len(), "session"),
            count(notes, "private note"),
            app.project.name()
        );
        let folders = folders_of(app, &sessions);
        let is_within_another =
            |folder: &Path| folder.ancestors().skip(1).any(|above| folders.contains(above));
        for folder in folders.iter().filter(|folder| !is_within_another(folder)) {
            description += &format!("\n  {}", folder.display());
        }
        Ok(Self { description, target: Target::Project })
    }

    /// Returns what to tell the user.
    pub fn run(&self, app: &App) -> Result<String> {
        let done = alone(app, |database| match &self.target {
            Target::Note(note) => {
                let done = note.erase(app)?;
                finish(app, database, [])?;
                Ok(done)
            }
            Target::Session(session) => purge_session(app, database, session),
            Target::Project => purge_project(app, database),
        })?;
        Ok(with_caveats(app, done))
    }
}

/// Completes a purge that was killed, or that a sync has brought from another machine.
pub fn finish_if_begun(app: &App) -> Result<()> {
    if purging::has_begun(&app.folders) { alone(app, |_| Ok(())) } else { Ok(()) }
}

/// Runs a purge while nothing else adds to history or syncs, and with no earlier one left undone.
fn alone<T>(app: &App, purge: impl Fn(&Database) -> Result<T>) -> Result<T> {
    let _step = app.step("Purging");
    let _turn = SyncLock::take(&app.folders)?;
    ingest::holding_history(app, |database| {
        if purging::has_begun(&app.folders) {
            Archive::lock(&app.folders)?.sweep()?;
            let known = Project::known(&app.folders);
            finish(app, database, known.into_iter().chain(database.projects()?))?;
        }
        purge(database)
    })
}

fn purge_session(app: &App, database: &Database, session: &StoredSession) -> Result<String> {
    purging::begin(&app.folders, &[])?;
    for (_, ledger) in Ledger::all(&app.folders) {
        if ledger.session_id() == session.id {
            ledger.remove()?;
        }
    }
    copies::upkeep::purge_session(app, &session.id)?;
    database.purge_session(&session.id)?;
    finish(app, database, [session.project.clone()])?;
    Ok(format!(
        "Purged session {}. Wont does not delete the agent's own transcript, but will never read it again.",
        session.id
    ))
}

fn purge_project(app: &App, database: &Database) -> Result<String> {
    let (id, folder) = (&app.project.id, app.notes.folder(Scope::Project));
    purging::begin(&app.folders, &[])?;
    ledger::remove_project(&app.folders, id)?;
    copies::upkeep::purge_project(app)?;
    let sessions = database.purge_project(id, app.now())?;
    let was_brought_along = app.project.earlier_files(&app.folders);
    let archive = Archive::lock(&app.folders)?;
    // Its identity stays, since that is how the purge is known to apply to it.
    let is_doomed = |path: &Path| {
        (path.starts_with(folder) || was_brought_along(path)) && !path.ends_with(".identity")
    };
    // Which files exist changes as the purge goes on, so they are picked first.
    let doomed: BTreeSet<PathBuf> =
        archive.texts(is_doomed)?.into_iter().map(|(path, _)| path).collect();
    archive.purge(|path| doomed.contains(path), |_| Ok(()))?;
    drop(archive);
    finish(app, database, [id.clone()])?;
    let sessions = count(sessions.len(), "session");
    Ok(format!("Purged {}: {sessions} and its private notes.", app.project.name()))
}

/// Every folder in which the project is or was worked on.
fn folders_of(app: &App, sessions: &[StoredSession]) -> BTreeSet<PathBuf> {
    let roots = sessions.iter().map(|session| session.root.clone());
    let folders = roots.chain(app.project.paths(&app.folders)).chain([app.project.root.clone()]);
    folders.filter(|folder| folder.is_absolute()).collect()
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
        let (quotes, project) = (Quotes::new(&id, &texts), project.as_deref());
        let is_concerned = |holder: &str| project.is_none_or(|project| project == holder);
        projects.extend(database.purge_note(&id, project, &|event| quotes.blank_event(event))?);
        projects.extend(database.rewrite_titles(project, &|title| quotes.blank_text(title))?);
        let ledgers = Ledger::all(&app.folders);
        let ledgers = ledgers.iter().filter(|(holder, _)| is_concerned(holder));
        database.rewrite_ledgers(ledgers.map(|(_, it)| it), |_, it| quotes.blank_entry(it))?;
    }
    database.scrub()?;
    let indexes = Indexes::new(&app.folders);
    for project in projects {
        // A deleted document lingers in an index.
        Index::remove(&indexes.history_folder(&project))?;
        indexes.history(database, &project)?;
    }
    crate::meaning::prune_history(app, database)?;
    indexes.remove_notes()?;
    cache::clear(&app.folders)?;
    crate::leftovers::remove_temporary_files(app)?;

    Ok(purging::end(&app.folders)?)
}

fn with_caveats(app: &App, done: String) -> String {
    let copies = repairs::damaged_copies(&app.folders.data);
    if copies.is_empty() {
        return done;
    }
    let names: Vec<_> = copies.iter().map(|copy| copy.to_string_lossy()).collect();
    format!(
        "{done}\nA damaged copy that Wont set aside may still contain it; delete {}.",
        some_of(&names, 6)
    )
}
