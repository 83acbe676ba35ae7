//! Files stored sessions under the projects that their folders belong to now.

use anyhow::Result;
use wont_git::Worktree;
use wont_store::{Database, Project};

use super::transcripts::root_then;
use crate::app::App;

/// Settled once the sessions of format 1 have been looked over.
const LOOKED_OVER: &str = "sessions in dotfiles and submodules";

pub(super) fn sessions(app: &App, database: &Database) -> Result<()> {
    // A salvage can bring back a session's events without the row that named its project.
    for session in database.sessions("")? {
        let project = Project::at(&root_then(&session.root, &app.folders), &app.folders);
        database.refile([session.id.as_str()].into_iter(), &project.id)?;
    }
    for id in database.projects()? {
        if let Some(heir) = Project::heir_of(&id, &app.folders) {
            database.refile(database.sessions(&id)?.iter().map(|it| it.id.as_str()), &heir)?;
            database.refile_studies(&id, &heir, true)?;
        }
    }
    if !database.settled()?.has("", LOOKED_OVER) {
        sessions_of_format_1(app, database)?;
        database.settle("", LOOKED_OVER)?;
    }
    Ok(())
}

/// Format 1 filed a session under the innermost repository, even a submodule or one of dotfiles.
pub fn sessions_of_format_1(app: &App, database: &Database) -> Result<()> {
    for id in database.projects()? {
        for session in database.sessions(&id)? {
            let Some(worktree) = Worktree::holding(&session.root) else { continue };
            if worktree.repository.ends_with(".git")
                && !app.folders.home.starts_with(&worktree.root)
            {
                continue;
            }
            let Some(first) = database.events(&session.id)?.into_iter().next() else { continue };
            let project = Project::at(&first.cwd, &app.folders);
            if first.cwd.starts_with(&worktree.root)
                && project.root != worktree.root
                && project.id != id
            {
                project.add_earlier_id(&id, &app.folders)?;
                database.refile_at(&session.id, &project.id, &project.root)?;
                database.refile_studies(&id, &project.id, false)?;
            }
        }
    }
    Ok(())
}
