//! What the line itself does with work before it destroys some: staging, committing, stashing and copying it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use wont_shell::git::{Git, Pathspecs, Staging};
use wont_shell::{Change, FileChange, FileKind, absolute, listed};

use super::selection::Selection;
use super::unsaved::State;
use super::{Judge, LOOK_BACK, Step};

#[derive(Default)]
pub struct Saves {
    git: Vec<GitStep>,
    /// Files and folders that get a lasting copy.
    copied: HashMap<PathBuf, Vec<Backup>>,
    /// The commands that delete something.
    deleters: HashSet<usize>,
    /// The first command that changes each path.
    written: HashMap<PathBuf, usize>,
    /// Files and folders that are moved to a place that a later command deletes, each with that command.
    pub moved_to_their_end: Vec<(PathBuf, usize)>,
}

struct Backup {
    command: usize,
    /// Where it goes, if the line says so.
    destination: Option<PathBuf>,
    is_recursive: bool,
}

struct GitStep {
    command: usize,
    /// Whether it can well fail, as a commit does on a hook.
    may_fail: bool,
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
        for FileChange { path, change, command, recursive } in changes {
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
                None => {
                    let copy = Backup {
                        command,
                        destination: Some(path.clone()),
                        is_recursive: *recursive,
                    };
                    self.copied.entry(source.clone()).or_default().push(copy);
                }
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
            State::Assumed | State::Skipped => return false,
            State::Untracked => Self::Unignored,
            State::Ignored => Self::Everything,
        }
    }
}

/// A file's state after a change to the index, given its state before the line.
fn staged(staging: Staging, state: State, first: State) -> State {
    match (staging, state) {
        (_, State::Assumed | State::Skipped) => state,
        (Staging::Add { untracked: false, .. }, State::Untracked)
        | (Staging::Add { ignored: false, .. }, State::Ignored) => state,
        (Staging::Add { .. }, _) => State::Staged,
        _ if !first.is_tracked() => first,
        (Staging::Unstage, _) => State::Edited,
        (Staging::Untrack, _) => State::Untracked,
    }
}

impl Judge<'_> {
    /// What has become of a file's state when a command starts. `None` if it has a copy by then.
    pub(super) fn state_at(&self, index: usize, path: &Path, first: State) -> Option<State> {
        if self.copies_before(index, path).any(|copy| self.is_sure_of(copy, index)) {
            return None;
        }
        let git = &self.saves().git;
        let end = git.partition_point(|step| step.command < index);
        let (mut now, mut stashed) = (Some(first), None);
        for step in &git[end.saturating_sub(LOOK_BACK)..end] {
            let is_in_doubt = step.may_fail && !self.depends_on(index, step.command);
            if is_in_doubt || !path.starts_with(&step.worktree) || !step.pathspecs.take(path) {
                continue;
            }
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

    /// Whether a command starts only if an earlier one has succeeded.
    pub(super) fn depends_on(&self, index: usize, earlier: usize) -> bool {
        let Some(step) = self.step(index) else { return false };
        let proves_it = |check: Step| {
            let tests_status = check.command.status_of.contains(&earlier)
                && check.args().any(|word| listed("-eq = ==", word));
            let compares = check.index > earlier && listed("diff cmp", check.program);
            check.index == earlier || tests_status || compares
        };
        step.command.requires.iter().filter_map(|&check| self.step(check)).any(proves_it)
            || self.exits_on_failure(earlier, index)
    }

    /// Whether a command is followed by a branch that ends the line where it fails, as after `if ! cp …`.
    fn exits_on_failure(&self, command: usize, before: usize) -> bool {
        let start = command + 1 + self.step(command).map_or(0, |step| step.command.wraps);
        let after = (start..before).take(LOOK_BACK).filter_map(|index| self.step(index));
        let mut branch =
            after.skip_while(|test| test.command.status_of.contains(&command)).take_while(|step| {
                step.command.is_conditional && !step.command.requires.contains(&command)
            });
        branch.any(|step| listed("exit return", step.program))
    }

    /// The advice for work that the line tries to save first, without a look at whether it did.
    pub(super) fn unchecked_save(&self, index: usize, path: &Path) -> Option<&'static str> {
        let is_unchecked = |by: usize| by < index && !self.depends_on(index, by);
        let mut git = self.saves().git.iter();
        let is_tried = self.copies_before(index, path).any(|copy| is_unchecked(copy.command))
            || git.any(|step| step.may_fail && is_unchecked(step.command));
        is_tried.then_some(
            "It runs even if the command that saves the work fails. Join the two with `&&`.",
        )
    }

    /// The copies that take a file along, of those made before a command.
    fn copies_before(&self, index: usize, file: &Path) -> impl Iterator<Item = &Backup> {
        let copies = file.ancestors().flat_map(|source| {
            self.saves().copied.get(source).into_iter().flatten().map(move |copy| (source, copy))
        });
        let takes_file = move |(source, copy): &(&Path, &Backup)| {
            let Some(step) = self.step(copy.command).filter(|_| copy.command < index) else {
                return false;
            };
            let arguments = step.command.invocation.arguments();
            let mut excluded: Vec<&str> = arguments.values("--exclude").collect();
            if step.program == "zip" {
                excluded.extend(step.args().skip_while(|word| *word != "-x").skip(1));
            }
            // What a filter of another kind leaves out is not worked out.
            let is_filtered = arguments.has(
                "--exclude-from --filter --files-from --existing --max-size --exclude-vcs-ignores",
            );
            let from = source.parent().unwrap_or(source);
            (copy.is_recursive || *source == file)
                && !is_filtered
                && Selection::excluding(
                    from,
                    excluded.into_iter().map(|it| it.trim_end_matches("/*")),
                )
                .selects(file, State::Untracked)
        };
        copies.filter(takes_file).map(|(_, copy)| copy)
    }

    /// A delete must depend on the copy. To overwrite, it is enough that the copy has a folder to go to.
    fn is_sure_of(&self, copy: &Backup, index: usize) -> bool {
        let has_room = || {
            let step = self.step(copy.command).filter(|step| !step.command.is_conditional);
            step.zip(copy.destination.as_ref())
                .is_some_and(|(step, file)| self.has_folder(step, file))
        };
        self.depends_on(index, copy.command)
            || (!self.saves().deleters.contains(&index) && has_room())
    }

    /// Whether the folder of a file exists when a command starts.
    fn has_folder(&self, step: Step, file: &Path) -> bool {
        let folder = file.parent().unwrap_or(file);
        let makes_it = |earlier: Step| {
            earlier.program == "mkdir"
                && earlier
                    .args()
                    .any(|made| absolute(&earlier.command.cwd, made).starts_with(folder))
        };
        self.machine.kind(folder) != Some(FileKind::Missing)
            || self.earlier(step.index).any(makes_it)
    }

    pub(super) fn saves(&self) -> &Saves {
        self.saves.get_or_init(|| {
            let mut saves = Saves::default();
            let changes = &self.script.changes;
            saves.follow(changes);
            let mut outputs = HashMap::new();
            let mut deleted = HashMap::new();
            for change in changes.iter().chain(&self.script.unplaced) {
                let Some(command) = change.command else { continue };
                if change.change == Change::Delete {
                    saves.deleters.insert(command);
                    deleted.insert(change.path.as_path(), command);
                } else {
                    outputs.insert(command, change.path.as_path());
                }
            }
            for step in self.steps().filter(|step| !step.only_shows()) {
                let output = outputs.get(&step.index).copied();
                let destination = output.map(Path::to_owned).or_else(|| zip_file(step));
                let mut around = destination.iter().flat_map(|file| file.ancestors());
                if around.any(|above| deleted.get(above).is_some_and(|by| *by > step.index)) {
                    continue;
                }
                for path in archived_by(step) {
                    let is_recursive = step.program != "zip"
                        || step.command.invocation.has_flag("-r --recurse-paths");
                    let copy = Backup {
                        command: step.index,
                        destination: destination.clone(),
                        is_recursive,
                    };
                    saves.copied.entry(path).or_default().push(copy);
                }
                if Git::read(step.command)
                    .is_some_and(|git| listed("clean worktree", git.subcommand))
                {
                    saves.deleters.insert(step.index);
                }
                saves.git.extend(self.git_step(step, output));
            }
            saves
        })
    }

    /// `output` is the file that the command writes to.
    fn git_step(&self, step: Step, output: Option<&Path>) -> Option<GitStep> {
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
            ("diff", _)
                if output.is_some() && !arguments.has("--stat --name-only --name-status") =>
            {
                let cover =
                    if arguments.has("--cached --staged") { Cover::Staged } else { Cover::Tracked };
                (Effect::Keep(cover), git.paths_after_revisions())
            }
            _ => return None,
        };
        let folder = self.machine.resolve(&git.folder);
        let (worktree, pathspecs) =
            (self.machine.worktree(&folder)?, Pathspecs::new(&folder, paths));
        let may_fail = git.subcommand == "commit"
            || (git.subcommand == "diff"
                && output.is_some_and(|file| !self.has_folder(step, file)));
        Some(GitStep { command: step.index, may_fail, worktree, pathspecs, effect })
    }
}

/// The archive that `zip` or `7z a` writes.
fn zip_file(step: Step) -> Option<PathBuf> {
    let at = ["zip", "7z"].iter().position(|program| *program == step.program)?;
    Some(absolute(&step.command.cwd, step.command.invocation.words().get(at)?))
}

/// The files and folders that a command puts into an archive.
pub fn archived_by(step: Step) -> Vec<PathBuf> {
    if !listed("tar gtar bsdtar zip 7z", step.program) {
        return Vec::new();
    }
    let arguments = step.command.invocation.arguments();
    let creates = arguments.has("-c --create") || !step.program.ends_with("tar");
    let folder = absolute(&step.command.cwd, arguments.value("-C --directory").unwrap_or("."));
    arguments.words.iter().filter(|_| creates).map(|word| absolute(&folder, word)).collect()
}
