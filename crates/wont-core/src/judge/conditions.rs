//! `if`: the clauses that arm a rule.

use wont_shell::git::Git;
use wont_shell::{absolute, unknown};

use super::session_changes::changes;
use super::{Commit, EventAnalysis, Subject};
use crate::place::Place;
use crate::rule::{Condition, PathSet, Rule};
use crate::session::is_plumbing;

/// Whether all of `if` holds; `None` where that cannot be known.
pub(super) fn is_armed(
    rule: &Rule,
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> Option<bool> {
    let mut all = Some(true);
    for condition in &rule.conditions {
        match holds(condition, subject, analysis) {
            Some(false) => return Some(false),
            Some(true) => {}
            None => all = None,
        }
    }
    all
}

fn holds(
    condition: &Condition,
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> Option<bool> {
    let world = analysis.world;
    match condition {
        Condition::Wrote(paths) => Some(!changes(&[paths], subject, analysis).is_empty()),
        Condition::Staged(paths) => is_staged(paths, subject, analysis),
        Condition::Branch(names) => branch(subject, analysis)
            .map(|branch| names.holds_branch(&branch) && !branch.is_empty()),
        Condition::In(folders) => {
            let package = subject
                .command()
                .and_then(|index| analysis.script().commands[index].invocation.workspace());
            let folder = absolute(&subject.folder(analysis), package.unwrap_or("."));
            let holds = folders.hold(&world.place(&folder), world.config());
            // A package's name need not be its folder's.
            let is_sure = holds || package.is_none() || folders.is_only_root();
            (is_sure && !unknown::within(&folder.to_string_lossy())).then_some(holds)
        }
        Condition::Committed => match subject {
            Subject::Write(write, _) if write.was_absent() => Some(false),
            _ => subject.place().map_or(Some(false), |place| world.is_committed(place)),
        },
        Condition::Not(inner) => holds(inner, subject, analysis).map(|holds| !holds),
    }
}

pub(super) fn is_staged(
    paths: &PathSet,
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> Option<bool> {
    let as_it_stands = Commit::of_index(&analysis.event.cwd);
    let commit = analysis
        .commits()
        .iter()
        .find(|commit| Some(commit.command) >= subject.command())
        .unwrap_or(&as_it_stands);
    let holds = |place: &Place| paths.holds_anywhere(place, analysis.world.config());
    let holds_within = |place: &Place| {
        holds(place) || holds(&Place { path: format!("{}/…", place.path), ..place.clone() })
    };
    let is_named = || commit.named(analysis.world).iter().any(holds_within);
    // In `make generate && git add db`, the files have yet to change.
    let earlier = &analysis.script().commands[..commit.command];
    let may_generate = || {
        earlier
            .iter()
            .any(|it| it.invocation.program != "git" && !is_plumbing(&it.invocation.program))
    };
    match analysis.files_of(commit) {
        Some(files) if files.iter().any(|file| holds(&file.place)) => Some(true),
        Some(_) => Some(false).filter(|_| !(may_generate() && is_named())),
        None => is_named().then_some(true),
    }
}

/// The branch that the subject acts on, after any switch earlier in its line.
fn branch(subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Option<String> {
    let commands = &analysis.script().commands;
    let mut earlier = commands[..subject.command().unwrap_or(0)].iter().rev();
    let switched = earlier.find_map(|command| Git::read(command)?.switches_to());
    switched.map(str::to_owned).or_else(|| match subject {
        Subject::Write(write, _) | Subject::Removal(write) => {
            analysis.world.branch(&write.place.root)
        }
        _ => analysis.world.branch(&subject.folder(analysis)),
    })
}
