//! `wont project`: which checkouts are one project, and fixing a wrong guess.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use wont_core::note::Scope;
use wont_core::text::{count, some_of};
use wont_search::{Index, Indexes};
use wont_store::ledger::Ledger;
use wont_store::notes::Archive;
use wont_store::project::{Members, Regrouping};
use wont_store::sync::SyncLock;
use wont_store::{Database, Project, files};

use crate::app::App;
use crate::{backup, ingest, memory};

#[derive(Serialize)]
pub struct Overview {
    pub id: String,
    pub name: String,
    #[serde(flatten)]
    pub members: Members,
    /// What may be wrong with it, and the fix.
    pub doubt: Option<String>,
}

pub fn overview(app: &App) -> Overview {
    Overview {
        id: app.project.id.clone(),
        name: app.project.name().to_owned(),
        members: app.project.members(&app.folders),
        doubt: doubt(app),
    }
}

/// Where Wont may have joined strangers, or parted what belongs together.
pub fn doubt(app: &App) -> Option<String> {
    let (project, folders) = (&app.project, &app.folders);
    let remotes = project.remotes(folders);
    // Those that the user has regrouped are as they want them.
    if remotes.len() > 1 && project.earlier_ids(folders).is_empty() {
        return Some(format!(
            "{} share one memory. If they are not one project, `wont project split` separates this one from the rest.",
            some_of(&remotes, 3)
        ));
    }
    if project.has_notes(folders) {
        return None;
    }
    if project.worktree.is_none() {
        let notes = folders.project_memory(&project.parent(folders)?);
        return Some(format!(
            "this folder is a project of its own now. Notes that were saved here earlier are in {}; `wont project split NOTE` fetches one.",
            notes.display()
        ));
    }
    let relative = project.relatives(folders).into_iter().next()?;
    let folder = shlex::try_quote(relative.to_str()?).ok()?;
    Some(format!(
        "{folder} has the same first commit, but is another project, so its notes do not apply here. If the two are one project, run `wont project join {folder}`."
    ))
}

/// Makes this project part of the other one, with all its notes and sessions.
pub fn join(app: &App, other: &App) -> Result<String> {
    let name = other.project.name();
    ensure!(app.project.id != other.project.id, "this folder is part of {name} already");
    let own = app.notes.catalog().cards.iter().filter(|it| it.scope == Scope::Project).count();
    let sessions = regroup(app, &app.project.join(&other.project, &app.folders), &[])?;
    Ok(format!(
        "Joined {name} in {}, with {} and {}. `wont project split` separates them again.",
        other.project.main_root().display(),
        count(own, "note"),
        count(sessions, "session")
    ))
}

/// Makes this checkout a project of its own, with its sessions and the notes named.
pub fn split(app: &App, notes: &[String]) -> Result<String> {
    let regrouping =
        app.project.split(&app.folders).context("no other checkout is part of this project")?;
    let from = Project { id: regrouping.from.clone(), ..app.project.clone() };
    let (folder, catalog) =
        (app.folders.project_memory(&from.id), app.in_project(from).notes.catalog());
    let mut paths = Vec::new();
    for id in notes {
        let card = memory::find(&catalog, id)?;
        ensure!(card.scope == Scope::Project, "[{id}] is {}, so it applies anyway", card.scope);
        let is_in_store = card
            .path
            .parent()
            .is_some_and(|it| files::resolve(it).starts_with(files::resolve(&folder)));
        ensure!(
            is_in_store,
            "[{id}] is a symbolic link, or is inside one; link it from the new project instead"
        );
        paths.push(card.path.clone());
    }
    let sessions = regroup(app, &regrouping, &paths)?;
    let own = catalog.cards.iter().filter(|card| card.scope == Scope::Project).count();
    let rest = match regrouping.staying.first() {
        Some(folder) => folder.display().to_string(),
        None => app.folders.project_memory(&regrouping.from).display().to_string(),
    };
    Ok(format!(
        "{} is now a project of its own, with {} and {}. {} stayed with {rest}.",
        app.project.main_root().display(),
        count(paths.len(), "note"),
        count(sessions, "session"),
        count(own.saturating_sub(paths.len()), "note"),
    ))
}

/// Returns how many sessions moved. The projects change last, so that after a kill the same
/// command finishes the work.
fn regroup(app: &App, regrouping: &Regrouping, notes: &[PathBuf]) -> Result<usize> {
    let _step = app.step("Moving notes and sessions");
    let _turn = SyncLock::take(&app.folders)?;
    let Regrouping { from, to, .. } = regrouping;
    ingest::holding_history(app, |database| {
        let sessions = going_sessions(app, database, regrouping)?;
        database.refile(sessions.iter().map(String::as_str), to)?;
        database.refile_studies(from, to, regrouping.is_join())?;
        for ledger in Ledger::all_of(&app.folders, from) {
            if regrouping.is_join() || sessions.iter().any(|id| id == ledger.session_id()) {
                ledger.move_to(&app.folders, from, to)?;
            }
        }
        Archive::lock(&app.folders)?.regroup(&app.folders, regrouping, notes)?;
        let indexes = Indexes::new(&app.folders);
        Index::remove(&indexes.history_folder(from))?;
        let mut projects = vec![to];
        if !regrouping.is_join() {
            projects.push(from);
        }
        for id in projects {
            indexes.history(database, id)?;
            let project = app.of_other_project(database, id.clone())?;
            backup::take_in_notes(&project, database)?;
            crate::health::refresh(&project, database)?;
        }
        Ok(sessions.len())
    })
}

/// Those that ran in a folder that goes, or in a worktree of one.
fn going_sessions(app: &App, database: &Database, regrouping: &Regrouping) -> Result<Vec<String>> {
    let depth_within = |path: &Path, folders: &[PathBuf]| {
        let holders = folders.iter().filter(|folder| path.starts_with(folder));
        holders.map(|folder| folder.components().count()).max()
    };
    let mut going = Vec::new();
    for session in database.sessions(&regrouping.from)? {
        let root = Project::main_root_of(&files::resolve(&session.root), &app.folders);
        if regrouping.is_join()
            || depth_within(&root, &regrouping.going) > depth_within(&root, &regrouping.staying)
        {
            going.push(session.id);
        }
    }
    Ok(going)
}
