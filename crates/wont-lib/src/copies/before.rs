//! What a blocking hook does for the copies. It starts no git and reads no ledger.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use wont_core::event::{Edit, EventKind, Purpose, ToolAction};
use wont_core::judge::{EventAnalysis, Write};
use wont_guards::loses_work::{is_cache, is_leftover};
use wont_shell::git::Git;
use wont_shell::{Change, Command, absolute, listed};
use wont_store::copies::{Call, Copies, Foreseen, Guard, LARGEST_FILE, Line, Watched};
use wont_store::log::OrLog;

use super::candidates::Candidates;
use super::disk::{self, Copier};
use crate::app::App;

/// The agent waits for these copies, so past either limit the last scan's have to do.
const MOST_FILES: usize = 200;
const MOST_BYTES: u64 = LARGEST_FILE;

/// Whether a call may change files that are not among its writes.
pub fn has_hidden_effects(analysis: &EventAnalysis<'_>) -> bool {
    let deletes = |command: &Command| {
        command.invocation.program == "find"
            && command.invocation.args.iter().any(|arg| arg == "-delete")
    };
    match analysis.action() {
        Some(ToolAction::Other { .. }) => analysis.purpose() == Purpose::Other,
        _ => analysis.is_opaque() || analysis.script().commands.iter().any(deletes),
    }
}

/// Copies what a call is seen to overwrite or delete, and notes that the call begins.
pub fn prepare(app: &App, analysis: &EventAnalysis<'_>) {
    let EventKind::Before { call } = &analysis.event.kind else { return };
    if !app.keeps_copies_of(&app.project.root) {
        return;
    }
    let copies = app.copies();
    let Some(guard) = copies.lock_for_few().or_log("copy unsaved work") else { return };
    copy_what_is_at_stake(app, &copies, &guard, analysis).or_log("copy unsaved work");
    let foreseen = foreseen(app, analysis);
    let call = Call { id: super::id_of(analysis.event, call), began: disk::clock(), foreseen };
    copies.append(&guard, &[Line::Began(call)]).or_log("note a call among the copies");
}

/// Whether a call has left one of the latest unsaved files so changed that it is worth waiting for a scan.
pub fn looks_like_a_loss(app: &App, analysis: &EventAnalysis<'_>) -> bool {
    let root = &app.project.root;
    let is_ruined = |watched: &Watched| {
        let file = root.join(&watched.path);
        let sizes = watched.size / 2 + watched.size % 2..=watched.size.saturating_mul(2);
        disk::find(&file).is_none_or(|found| !sizes.contains(&found.len()))
            && !analysis.writes().iter().any(|write| file.starts_with(write.place.absolute()))
    };
    has_hidden_effects(analysis)
        && app.copies().watch(root).is_some_and(|watch| watch.files.iter().any(is_ruined))
}

fn copy_what_is_at_stake(
    app: &App,
    copies: &Copies,
    guard: &Guard,
    analysis: &EventAnalysis<'_>,
) -> io::Result<()> {
    let mut by_root = HashMap::from([(&app.project.root, Candidates::default())]);
    for write in analysis.writes().iter().chain(analysis.inferred_writes()) {
        let (place, path) = (&write.place, Path::new(&write.place.path));
        if place.in_project && !is_edit(analysis, write) && !is_cache(path) && !is_leftover(path) {
            let targets = by_root.entry(&place.root).or_default();
            if place.absolute().symlink_metadata().is_ok_and(|found| found.is_dir()) {
                targets.add_folder(&place.root, &place.path);
            } else {
                targets.files.push(place.path.clone());
            }
        }
    }
    let mut room = MOST_BYTES;
    for (root, targets) in by_root {
        let watch = copies.watch(root).unwrap_or_default();
        let mut stale = BTreeSet::new();
        // What the user has done to a file since the last scan is no part of this call.
        for Watched { path, stamp, .. } in &watch.files {
            if disk::find(&root.join(path)).is_none_or(|found| disk::stamp(&found) != *stamp) {
                stale.insert(path);
            }
        }
        for path in &targets.files {
            let is_new = |found| disk::changed(&found) + disk::TICK >= watch.scanned;
            let is_watched = || watch.files.iter().any(|watched| watched.path == *path);
            if disk::find(&root.join(path)).is_some_and(is_new) && !is_watched() {
                stale.insert(path);
            }
        }
        let (copier, mut versions) =
            (Copier::new(app, copies, root, &analysis.event.session), Vec::new());
        for path in stale.into_iter().take(MOST_FILES) {
            let file = root.join(path);
            let size = disk::find(&file).map_or(0, |found| found.len());
            if size <= room && app.keeps_copies_of(&file) {
                room -= size;
                versions.push((path.clone(), copier.copy(guard, path)?));
            }
        }
        copies.add(guard, root, &versions)?;
    }
    Ok(())
}

/// Whether a file tool changes a part of the file.
fn is_edit(analysis: &EventAnalysis<'_>, write: &Write) -> bool {
    let Some(ToolAction::Change { files }) = analysis.action() else { return false };
    !write.is_whole()
        && files.iter().any(|file| matches!(file.edit, Edit::Replace(_) | Edit::Insert(_)))
}

/// It is worked out beforehand, since a glob no longer names the files that it has deleted.
fn foreseen(app: &App, analysis: &EventAnalysis<'_>) -> Vec<(PathBuf, Foreseen)> {
    let overrun = overrun_sources(analysis);
    let mut foreseen = Vec::new();
    for write in analysis.writes().iter().chain(analysis.inferred_writes()) {
        let file = write.place.absolute();
        let how = match write {
            _ if write.removes() => Foreseen::Whole,
            _ if is_edit(analysis, write) => Foreseen::Edit,
            _ if !write.is_spelt_out() || write.is_edited_in_place() => Foreseen::Output,
            _ => Foreseen::Whole,
        };
        if write.place.in_project && !overrun.contains(&file) && app.keeps_copies_of(&file) {
            foreseen.push((file, how));
        }
    }
    for command in &analysis.script().commands {
        for path in discarded_by(command, &app.project.root) {
            foreseen.push((analysis.world.place(&path).absolute(), Foreseen::Whole));
        }
    }
    foreseen
}

/// The files that a line moves to a name which it then gives to another. Such a move only looks like one.
fn overrun_sources(analysis: &EventAnalysis<'_>) -> BTreeSet<PathBuf> {
    let (mut held, mut overrun) = (HashMap::new(), BTreeSet::new());
    for each in &analysis.script().changes {
        match &each.change {
            Change::Receive(source) => {
                let earlier = held.insert(&each.path, source);
                overrun.extend(earlier.map(|source| analysis.world.place(source).absolute()));
            }
            Change::MoveAway => drop(held.remove(&each.path)),
            _ => {}
        }
    }
    overrun
}

/// Where a command says that it throws changes away. The guard has weighed those of git.
fn discarded_by(command: &Command, root: &Path) -> Vec<PathBuf> {
    let invocation = &command.invocation;
    if invocation.program == "wont" && invocation.words().first() == Some(&"rescue") {
        return vec![root.to_owned()];
    }
    let Some(git) = Git::read(command) else { return Vec::new() };
    let words = &git.arguments.words;
    let is_everywhere = match git.subcommand {
        "reset" | "clean" => true,
        "checkout" | "switch" => git.arguments.has("-f --force --discard-changes"),
        _ => false,
    };
    if !listed("checkout restore", git.subcommand) && !is_everywhere {
        Vec::new()
    } else if is_everywhere || words.iter().any(|word| word.contains(['*', ':'])) {
        vec![root.to_owned()]
    } else {
        words.iter().map(|word| absolute(&git.folder, word)).collect()
    }
}
