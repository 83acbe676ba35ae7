//! Which events the user keeps out of history.

use std::path::Path;

use wont_core::event::Event;
use wont_store::ledger::Ledger;

use crate::app::App;

pub fn is_excluded(app: &App, cwd: &Path) -> bool {
    app.exclusions.has_folder(cwd)
}

pub fn is_event_excluded(app: &App, event: &Event) -> bool {
    is_excluded(app, &event.cwd) || app.exclusions.is_reached_by(event)
}

/// A worktree that has been deleted no longer says whose it was, but the session's ledger does.
pub(super) fn was_excluded_before_it_went(app: &App, event: &Event) -> bool {
    if app.exclusions.is_empty() || event.cwd.exists() {
        return false;
    }
    let mut projects = std::fs::read_dir(app.folders.ledgers()).into_iter().flatten().flatten();
    projects.any(|project| {
        let project = project.file_name();
        Ledger::new(&app.folders, &project.to_string_lossy(), &event.session).peek().was_excluded
    })
}
