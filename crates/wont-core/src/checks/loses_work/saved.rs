//! What the line itself does with work before it destroys some: staging, committing, stashing and copying it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use wont_shell::git::{Git, Pathspecs, Staging};
use wont_shell::{Change, FileChange, absolute, listed};

use super::work::State;
use super::{Judge, LOOK_BACK, Step};

#[derive(Default)]
pub struct Saves {
    git: Vec<GitStep>,
    /// Files and folders that get a lasting copy, each with the first command that makes one.
    copied: HashMap<PathBuf, usize>,
    /// The first command that changes each path.
    written: HashMap<PathBuf, usize>,
    /// Files and folders that are moved to a place that a later command deletes, each with that command.
    pub moved_to_their_end: Vec<(PathBuf, usize)>,
}

struct GitStep {
    command: usize,
    worktree: PathBuf,
    pathspecs: Pathspecs,
    effect: Effect,
}

#[derive(Clone, Copy)]
enum Effect {
    Stage(Staging),
    /// Into a commit or a patch.
    Keep(Cover),
    Stash(Cover),
    DropStash,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Cover {
    Staged,
    Tracked,
    Unignored,
    Everything,
}

impl Saves {
    /// What has become of a file's state when a command starts. `None` if it has a copy by then.
    pub fn state_at(&self, index: usize, path: &Path, first: State) -> Option<State> {
        if path.ancestors().any(|above| self.copied.get(above).is_some_and(|by| *by < index)) {
            return None;
        }
        let end = self.git.partition_point(|step| step.command < index);
        let steps = self.git[end.saturating_sub(LOOK_BACK)..end].iter();
        let (mut now, mut stashed) = (Some(first), None);
        for step in
            steps.filter(|step| path.starts_with(&step.worktree) && step.pathspecs.take(path))
        {
            now = match (step.effect, now) {
                (Effect::Stage(staging), Some(state)) => Some(staged(staging, state, first)),
                (Effect::Keep(cover), Some(state)) if cover.takes(state) => None,
                (Effect::Stash(cover), Some(state)) if cover.takes(state) => {
                    stashed = now;
                    None
                }
                (Effect::DropStash, None) => stashed.take(),
                _ => now,
            };
        }
        now
    }

    pub fn is_written_before(&self, index: usize, path: &Path) -> bool {
        self.written.get(path).is_some_and(|by| *by < index)
    }

    /// Notes the copies that last, and the moves that do not.
    fn follow(&mut self, changes: &[FileChange]) {
        let (mut deleted, mut passed_on, mut moved) =
            (HashMap::new(), BTreeMap::new(), HashSet::new());
        for FileChange { path, change, command, .. } in changes {
            let command = command.unwrap_or(0);
            self.written.entry(path.clone()).or_insert(command);
            match change {
                Change::Delete => _ = deleted.insert(path.as_path(), command),
                Change::Receive(source) => _ = passed_on.insert(source.as_path(), command),
                Change::MoveAway => _ = moved.insert((path, command)),
                _ => {}
            }
        }
        for FileChange { path, change, command, .. } in changes {
            let (Change::Receive(source), &Some(command)) = (change, command) else { continue };
            let is_later = |by: &usize| *by > command;
            let is_passed_on = || {
                let inside = passed_on
                    .range(path.as_path()..)
                    .take_while(|(each, _)| each.starts_with(path));
                let around = path.ancestors().filter_map(|above| passed_on.get(above));
                inside.map(|(_, by)| by).chain(around).any(is_later)
            };
            let deletion =
                path.ancestors().filter_map(|above| deleted.get(above).copied()).find(is_later);
            match deletion.filter(|_| !is_passed_on()) {
                None => _ = self.copied.entry(source.clone()).or_insert(command),
                Some(by) if moved.contains(&(source, command)) => {
                    self.moved_to_their_end.push((source.clone(), by))
                }
                Some(_) => {}
            }
        }
    }
}

impl Cover {
    fn takes(self, state: State) -> bool {
        self >= match state {
            State::Staged => Self::Staged,
            State::Edited | State::Conflicted => Self::Tracked,
            State::Untracked => Self::Unignored,
            State::Ignored => Self::Everything,
        }
    }
}

/// A file's state after a change to the index, given its state before the line.
fn staged(staging: Staging, state: State, first: State) -> State {
    match (staging, state) {
        (Staging::Add { untracked: false, .. }, State::Untracked)
        | (Staging::Add { ignored: false, .. }, State::Ignored) => state,
        (Staging::Add { .. }, _) => State::Staged,
        _ if !first.is_tracked() => first,
        (Staging::Unstage, _) => State::Edited,
        (Staging::Untrack, _) => State::Untracked,
    }
}

impl Judge<'_> {
    pub(super) fn saves(&self) -> &Saves {
        self.saves.get_or_init(|| {
            let mut saves = Saves::default();
            saves.follow(&self.script.changes);
            let writers: HashSet<_> =
                self.script.changes.iter().map(|change| change.command).collect();
            for step in self.steps().filter(|step| !step.only_shows()) {
                for path in archived_by(step) {
                    saves.copied.entry(path).or_insert(step.index);
                }
                saves.git.extend(self.git_step(step, writers.contains(&Some(step.index))));
            }
            saves
        })
    }

    fn git_step(&self, step: Step, writes_file: bool) -> Option<GitStep> {
        let git = Git::read(step.command)?;
        let arguments = &git.arguments;
        let (effect, paths) = match (git.subcommand, arguments.word(0)) {
            _ if let Some((staging, paths)) = git.staging() => (Effect::Stage(staging), paths),
            ("stash", "pop" | "drop" | "clear") => (Effect::DropStash, &[][..]),
            ("stash", verb)
                if listed("push save", verb)
                    || verb.is_empty()
                    || arguments.separator == Some(0) =>
            {
                let cover =
                    match (arguments.has("-a --all"), arguments.has("-u --include-untracked")) {
                        (true, _) => Cover::Everything,
                        (_, true) => Cover::Unignored,
                        _ if arguments.has("-S --staged") => Cover::Staged,
                        _ => Cover::Tracked,
                    };
                let first = if verb == "save" { usize::MAX } else { usize::from(verb == "push") };
                (Effect::Stash(cover), arguments.words_from(first))
            }
            ("commit", first) if first.is_empty() && !arguments.has("-a --all") => {
                (Effect::Keep(Cover::Staged), &[][..])
            }
            ("commit", _) => (Effect::Keep(Cover::Tracked), &arguments.words[..]),
            ("diff", _) if writes_file && !arguments.has("--stat --name-only --name-status") => {
                let cover =
                    if arguments.has("--cached --staged") { Cover::Staged } else { Cover::Tracked };
                (Effect::Keep(cover), git.paths_after_revisions())
            }
            _ => return None,
        };
        let folder = self.ground.resolve(&git.folder);
        let (worktree, pathspecs) =
            (self.ground.worktree(&folder)?, Pathspecs::new(&folder, paths));
        Some(GitStep { command: step.index, worktree, pathspecs, effect })
    }
}

/// The files and folders that a command puts into an archive.
fn archived_by(step: Step) -> Vec<PathBuf> {
    if !listed("tar gtar bsdtar zip 7z", step.program) {
        return Vec::new();
    }
    let arguments = step.command.invocation.arguments();
    let creates = arguments.has("-c --create") || !step.program.ends_with("tar");
    let folder = absolute(&step.command.cwd, arguments.value("-C --directory").unwrap_or("."));
    arguments.words.iter().filter(|_| creates).map(|word| absolute(&folder, word)).collect()
}
