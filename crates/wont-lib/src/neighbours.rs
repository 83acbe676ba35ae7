//! A call that reaches into another repository is held to that repository's rules too.

use std::collections::BTreeSet;
use std::path::Path;

use wont_core::event::EventKind;
use wont_core::judge::{EventAnalysis, RuleBook};
use wont_core::mutes::Mutes;
use wont_core::session::Session;
use wont_core::world::World;
use wont_guards::Guards;
use wont_shell::git::Git;
use wont_store::project::worktree_of;
use wont_store::{Project, files};

use crate::app::App;
use crate::live::LiveWorld;

/// Another project, as the call meets it.
pub struct Neighbour<'a> {
    pub name: &'a str,
    pub analysis: &'a EventAnalysis<'a>,
    /// Its private and shared rules. The global and built-in ones have had their say.
    pub book: &'a RuleBook,
    pub mutes: &'a Mutes,
}

/// Visits each other project with rules in which the call runs, reads or writes.
pub fn each(app: &App, analysis: &EventAnalysis<'_>, mut visit: impl FnMut(Neighbour<'_>)) {
    if !matches!(analysis.event.kind, EventKind::Before { .. }) {
        return;
    }
    for project in reached(app, analysis) {
        let other = app.in_project(project);
        // No prompt of this session has looked for notes that were changed there by hand.
        other.notes.catalog();
        let book = other.notes.own_rules();
        if book.is_empty() {
            continue;
        }
        let session = seen_from(&other, app, analysis.world.session());
        let world = LiveWorld::of_session(&other, &session).into_neighbour();
        visit(Neighbour {
            name: other.project.name(),
            analysis: &EventAnalysis::new(analysis.event, &world, &Guards),
            book: &book,
            mutes: &other.notes.mutes().in_session(&analysis.event.session),
        });
    }
}

fn reached(app: &App, analysis: &EventAnalysis<'_>) -> Vec<Project> {
    let written = analysis.writes().iter().map(|write| &write.place);
    let mut folders: BTreeSet<_> =
        written.chain(analysis.reads()).map(|it| it.absolute()).collect();
    for command in &analysis.script().commands {
        let folder = Git::read(command).map_or_else(|| command.cwd.clone(), |git| git.folder);
        folders.insert(if folder == app.project.root { folder } else { files::resolve(&folder) });
    }
    folders.remove(&app.project.root);
    let own = app.project.worktree.as_ref().map(|worktree| &worktree.repository);
    let worktrees = folders.iter().filter_map(|path| worktree_of(path, &app.folders));
    let roots: BTreeSet<_> =
        worktrees.filter(|it| Some(&it.repository) != own).map(|it| it.root).collect();
    roots.iter().map(|root| Project::at(root, &app.folders)).collect()
}

/// What the session has done, as far as that lies in the other project.
fn seen_from(other: &App, own: &App, session: &Session) -> Session {
    let world = LiveWorld::new(other);
    session.within(&own.project.root, &|path: &Path| world.place(path))
}
