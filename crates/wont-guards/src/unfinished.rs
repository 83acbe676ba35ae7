//! What a session would leave undone: `uncommitted` and `tasks-untouched`.

use std::collections::BTreeSet;

use wont_core::judge::{Breach, EventAnalysis, Subject};
use wont_core::note::{Card, Kind};
use wont_core::place::Place;
use wont_core::session::Session;
use wont_core::text::some_of;
use wont_core::world::World;

pub(super) fn uncommitted(_: Subject<'_>, analysis: &EventAnalysis<'_>) -> Option<Vec<Breach>> {
    let files = left_uncommitted(analysis.world)?;
    Some(Vec::from_iter(
        (!files.is_empty())
            .then(|| Breach::new("stop", format!("Uncommitted: {}.", some_of(&files, 3)))),
    ))
}

/// As [`uncommitted_files`], but for those that the user or a rule says not to commit.
pub fn left_uncommitted(world: &dyn World) -> Option<Vec<String>> {
    let mut files = uncommitted_files(world)?;
    files.retain(|file| !world.session().is_uncommittable(file));
    let kept_out = world.kept_out_of_commits(&files);
    files.retain(|file| !kept_out.contains(file));
    Some(files)
}

/// The files that the session changed and that still differ from the last commit.
/// `None` outside git.
pub fn uncommitted_files(world: &dyn World) -> Option<Vec<String>> {
    let written: Vec<&Place> = world.session().written.keys().collect();
    let mut files = BTreeSet::new();
    // A subagent's worktree may be gone by now, and with it all that could be lost.
    for some in written.chunk_by(|a, b| a.root == b.root) {
        let paths: Vec<&str> = some
            .iter()
            .map(|place| if place.path.is_empty() { "." } else { &place.path })
            .collect();
        match world.uncommitted(&some[0].root, &paths) {
            Some(names) => files.extend(names),
            None if some[0].root == world.root() => return None,
            None => {}
        }
    }
    Some(files.into_iter().collect())
}

pub(super) fn tasks_untouched(_: Subject<'_>, analysis: &EventAnalysis<'_>) -> Option<Vec<Breach>> {
    let session = analysis.world.session();
    if session.carried_tasks.is_empty() {
        return Some(Vec::new());
    }
    let notes = analysis.world.notes();
    if notes.is_empty() {
        return None;
    }
    let is_carried = |note: &&Card| {
        note.kind == Kind::Task && note.is_active() && session.carried_tasks.contains(&*note.key())
    };
    let carried = notes.iter().filter(is_carried);
    let untouched: Vec<String> =
        carried.filter(|task| !is_touched(task, session)).map(Card::label).collect();
    Some(Vec::from_iter(
        (!untouched.is_empty())
            .then(|| Breach::new("stop", format!("Still open: {}.", some_of(&untouched, 5)))),
    ))
}

/// Whether the session opened or changed the task's note, or changed a file that it names.
fn is_touched(task: &Card, session: &Session) -> bool {
    let names = |place: &Place| {
        let file_name = place.path.rsplit('/').next().unwrap_or_default();
        task.cites.iter().any(|cited| place.path.starts_with(cited))
            || (file_name.contains('.') && task.summary.contains(file_name))
    };
    session.handled_notes.contains(&task.id) || session.written.keys().any(names)
}
