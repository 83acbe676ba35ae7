//! Takes copies away: those past the limits, those of excluded folders, and those that a purge covers.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::time::Duration;

use wont_core::secrets::SecretHashes;
use wont_store::copies::{Copies, Guard, KEPT_FOR, LARGEST_STORE, State, Version};
use wont_store::files;

use super::disk::{self, Copier};
use crate::app::App;

/// Each call adds two lines that say nothing once it has ended.
const MOST_LINES: usize = 4000;
/// Longer than any scan takes.
const PURGE_PATIENCE: Duration = Duration::from_secs(90);
/// In nanoseconds. A call that began earlier than this was turned down, or its client has gone.
const LONGEST_CALL: u64 = 24 * 3600 * 1_000_000_000;

/// For all projects, since no scan comes to one that is no longer worked on.
pub fn run(app: &App) -> io::Result<()> {
    for copies in Copies::all(&app.folders) {
        // A scan that is under way sees to the limits itself.
        let Ok(guard) = copies.lock_for_scan(Duration::ZERO) else { continue };
        let state = copies.state();
        for root in state.worktrees.keys().filter(|root| !root.exists()) {
            let copier = Copier::new(app, &copies, root, "");
            let unsaved =
                state.files(root).iter().filter(|(_, history)| history.unsaved().is_some());
            let gone: Vec<_> = unsaved.map(|(path, _)| (path.clone(), copier.gone(path))).collect();
            copies.add(&guard, root, &gone)?;
        }
        let mut excluded = Vec::new();
        for (root, histories) in &state.worktrees {
            let files = histories.keys().map(|path| root.join(path));
            excluded.extend(files.filter(|file| app.excludes_folder(file)));
        }
        excluded.sort();
        let is_kept = |root: &Path, path: &str, version: &Version| {
            let has_lapsed =
                app.config.keeps_no_copies && app.now().duration_since(version.at) > KEPT_FOR;
            !has_lapsed && excluded.binary_search(&root.join(path)).is_err()
        };
        if count_dropped(state, is_kept) > 0 {
            copies.rewrite(&guard, |state| state.retain(is_kept))?;
        }
        trim(app, &copies, &guard, copies.state())?;
    }
    Ok(())
}

/// Rewrites the ledger only if `state`, which is a recent reading of it, shows a need.
pub(super) fn trim(app: &App, copies: &Copies, guard: &Guard, mut state: State) -> io::Result<()> {
    if state.lines > MOST_LINES || state.trim(app.now(), LARGEST_STORE) {
        copies.rewrite(guard, |state| {
            state.trim(app.now(), LARGEST_STORE);
            state.running.retain(|call| disk::clock().abs_diff(call.began) < LONGEST_CALL);
        })?;
    }
    Ok(())
}

/// The project's folder may have had copies under another id, before it was joined or made a repository.
pub fn purge_project(app: &App) -> io::Result<()> {
    let own = app.copies();
    own.remove(&own.lock_for_scan(PURGE_PATIENCE)?)?;
    purge(app, |_, state| drop(state.worktrees.remove(&app.project.root)))
}

/// Drops the versions that the session's hooks found, or that its calls made.
pub fn purge_session(app: &App, session: &str) -> io::Result<()> {
    purge(app, |_, state| {
        let causes = std::mem::take(&mut state.causes);
        let (purged, others) = causes.into_iter().partition(|(_, cause)| cause.session == session);
        state.causes = others;
        state.retain(|_, _, version| {
            let call = version.verdict.as_ref().and_then(|verdict| verdict.call.as_ref());
            version.session != session && call.is_none_or(|call| !purged.contains_key(call))
        });
    })
}

/// How many copies hold any of the values.
pub fn count_values(app: &App, values: &SecretHashes) -> usize {
    let count = |copies: &Copies| count_dropped(copies.state(), is_free_of(copies, values));
    Copies::all(&app.folders).iter().map(count).sum()
}

/// A copy is byte for byte or nothing, so one that holds a value is dropped whole.
pub fn purge_values(app: &App, values: &SecretHashes) -> io::Result<()> {
    purge(app, |copies, state| {
        state.retain(is_free_of(copies, values));
        for cause in state.causes.values_mut() {
            values.hide(&mut cause.text);
        }
    })
}

fn purge(app: &App, change: impl Fn(&Copies, &mut State)) -> io::Result<()> {
    for copies in Copies::all(&app.folders) {
        copies.rewrite(&copies.lock_for_scan(PURGE_PATIENCE)?, |state| {
            state.running.clear();
            change(&copies, state);
        })?;
    }
    Ok(())
}

fn is_free_of(copies: &Copies, values: &SecretHashes) -> impl FnMut(&Path, &str, &Version) -> bool {
    let mut by_content = HashMap::new();
    move |_, path, version| {
        let is_free =
            || values.hide(&mut files::decode(&copies.read(version).unwrap_or_default())) == 0;
        values.hide(&mut path.to_owned()) == 0
            && version
                .content
                .id()
                .is_none_or(|id| *by_content.entry(id.to_owned()).or_insert_with(is_free))
    }
}

fn count_dropped(mut state: State, is_kept: impl FnMut(&Path, &str, &Version) -> bool) -> usize {
    let before = state.versions().count();
    state.retain(is_kept);
    before - state.versions().count()
}
