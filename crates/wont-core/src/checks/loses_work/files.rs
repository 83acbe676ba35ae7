//! Deletes and overwrites.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wont_shell::git::Git;
use wont_shell::{Change, FileChange, FileKind, absolute, listed, unknown};

use super::selection::Selection;
use super::work::{State, Status, Work};
use super::{Judge, Loss, Step, disposable, enumerate, target_of};

/// With more paths than this, git is asked about the whole worktree.
const MAX_PATHSPECS: usize = 200;

const RSYNC_VALUED: &str =
    "-e --rsh --exclude --include -f --filter --exclude-from --profile --region";

const KEEP_FIRST: &str = "Commit it or run `git stash --include-untracked` first, or name only the files that should go.";
pub const COPY_FIRST: &str =
    "Keep a copy first, as in `cp -a PATH PATH.bak`, or name only the files that should go.";

/// A path that a command deletes or overwrites.
#[derive(Clone)]
pub struct Hit {
    pub path: PathBuf,
    pub command: Option<usize>,
    pub deletes: bool,
    pub recursive: bool,
    /// Which of the files below the path are hit, if not all.
    pub selection: Option<Selection>,
}

impl Hit {
    pub fn verb(&self) -> &'static str {
        if self.deletes { "deletes" } else { "overwrites" }
    }

    pub fn selects(&self, path: &Path, state: State) -> bool {
        self.selection.as_ref().is_none_or(|selection| selection.selects(path, state))
    }
}

impl Judge<'_> {
    pub(super) fn file_losses(&self) -> Vec<Loss> {
        let mut losses = Vec::new();
        let mut hits: Vec<Hit> =
            self.script.changes.iter().flat_map(|change| self.hits(change)).collect();
        hits.extend(self.steps().filter_map(|step| self.mirrored(step)));
        for change in &self.script.unplaced {
            let Some(hit) = self.hit(change) else { continue };
            match self.remote_place(&hit) {
                Some(place) => {
                    losses.extend(self.remote_loss(&hit, place).map(|loss| loss.by(hit.command)))
                }
                None => match self.selected(&hit) {
                    Some(selected) => hits.extend(selected),
                    None => losses.extend(self.unknown_loss(&hit).map(|loss| loss.by(hit.command))),
                },
            }
        }
        let mut by_worktree: BTreeMap<PathBuf, Vec<Hit>> = BTreeMap::new();
        for hit in hits {
            match self.place(&hit) {
                Place::Harmless => {}
                Place::Lost(loss) => losses.push(loss.by(hit.command)),
                Place::Worktree(root) => by_worktree.entry(root).or_default().push(hit),
            }
        }
        // `rm -rf /*` needs one reason, not twenty.
        if let Some(worst) = losses.iter().position(|loss| loss.disaster && loss.certain) {
            return vec![losses.swap_remove(worst)];
        }
        let mut losses: Vec<Loss> = losses
            .chunk_by(|a, b| (a.command, a.certain) == (b.command, b.certain))
            .map(merged)
            .collect();
        losses.extend(by_worktree.iter().flat_map(|(root, hits)| self.worktree_losses(root, hits)));
        losses
    }

    fn hit(&self, change: &FileChange) -> Option<Hit> {
        let deletes = change.change == Change::Delete;
        let destroys =
            deletes || matches!(change.change, Change::Overwrite(_) | Change::Receive(_));
        let FileChange { command, recursive, .. } = *change;
        destroys.then(|| Hit {
            path: change.path.clone(),
            command,
            deletes,
            recursive,
            selection: None,
        })
    }

    fn hits(&self, change: &FileChange) -> Vec<Hit> {
        let Some(mut hit) = self.hit(change) else { return Vec::new() };
        if !hit.deletes
            && self.ground.kind(&hit.path) == Some(FileKind::Missing)
            && self.device_loss(&hit).is_none()
        {
            return Vec::new();
        }
        // A write follows a link; a delete takes the link itself.
        hit.path =
            if hit.deletes { self.ground.entry(&hit.path) } else { self.ground.resolve(&hit.path) };
        let git = change.command.and_then(|index| Git::read(self.step(index)?.command));
        if let Some(git) = git.filter(|_| !matches!(change.change, Change::Overwrite(_))) {
            // Without force, `git rm` and `git mv` refuse to lose anything.
            if !git.arguments.has("-f --force") {
                return Vec::new();
            }
            hit.selection = Some(Selection::by_state(State::is_tracked));
        }
        let earlier =
            || self.script.changes.iter().take_while(|other| !std::ptr::eq(*other, change));
        match &change.change {
            _ if !hit.deletes && self.is_checked_first(change) => return Vec::new(),
            Change::Receive(_) if self.is_rewrite(change) => return Vec::new(),
            Change::Receive(source) if self.ground.kind(&hit.path) == Some(FileKind::Folder) => {
                hit.selection = Some(self.counterparts(source, &hit.path));
            }
            // What the line has moved into a folder goes with that folder.
            Change::Delete if hit.recursive => {
                let arrivals =
                    earlier().take(1_000).filter(|other| other.path.starts_with(&change.path));
                let sources = arrivals.filter_map(|other| {
                    if let Change::Receive(from) = &other.change { Some(from) } else { None }
                });
                let moved = sources.filter(|from| {
                    earlier().any(|other| other.change == Change::MoveAway && other.path == **from)
                });
                return moved
                    .map(|from| Hit { path: from.clone(), ..hit.clone() })
                    .chain([hit.clone()])
                    .collect();
            }
            _ => {}
        }
        vec![hit]
    }

    /// Whether the line tests for a file before it writes one: `[ -f .env ] || cp .env.example .env`.
    fn is_checked_first(&self, change: &FileChange) -> bool {
        let Some(writer) = change.command.and_then(|index| self.step(index)) else { return false };
        let nearby = self.steps().take(writer.index).skip(writer.index.saturating_sub(4));
        nearby.filter(|step| listed("[ test", step.program)).any(|test| {
            let runs_if_present =
                writer.command.requires.contains(&test.index) != (test.args().next() == Some("!"));
            !runs_if_present
                && test.args().any(|argument| absolute(&test.command.cwd, argument) == change.path)
        })
    }

    /// Whether a file is replaced by something that the line made from it: `jq … f > tmp && mv tmp f`.
    fn is_rewrite(&self, change: &FileChange) -> bool {
        let Change::Receive(source) = &change.change else { return false };
        let is_made_here = self
            .script
            .changes
            .iter()
            .any(|other| other.command < change.command && other.path == *source);
        let reads_it = |step: Step| {
            step.command.stdin_file.as_ref() == Some(&change.path)
                || step.args().any(|argument| absolute(&step.command.cwd, argument) == change.path)
        };
        is_made_here && self.steps().take(change.command.unwrap_or(0)).any(reads_it)
    }

    /// The folder that an `rsync --delete` or `aws s3 sync --delete` makes equal to another.
    fn mirrored(&self, step: Step) -> Option<Hit> {
        let mirrors = step.program == "rsync"
            || (step.program == "aws" && step.args().any(|word| word == "sync"));
        if !mirrors
            || step.command.remote.is_some()
            || !step.args().any(|word| word.starts_with("--del"))
            || step.only_shows()
        {
            return None;
        }
        let arguments = step.command.invocation.arguments_with(RSYNC_VALUED);
        let [.., source, destination] = arguments.words[..] else { return None };
        if arguments.has("-n --list-only -b --backup")
            || destination.contains(':')
            || unknown::within(destination)
        {
            return None;
        }
        let mut path = self.ground.resolve(&absolute(&step.command.cwd, destination));
        if step.program == "rsync" && !source.ends_with(['/', '.', '*']) {
            path.push(source.rsplit(['/', ':']).next()?);
        }
        let selection = Some(Selection::excluding(&path, arguments.values("--exclude")));
        let hit =
            Hit { path, command: Some(step.index), deletes: true, recursive: true, selection };
        (self.ground.kind(&hit.path) != Some(FileKind::Missing)
            || super::outside::is_system(&hit.path))
        .then_some(hit)
    }

    fn place(&self, hit: &Hit) -> Place {
        let path = hit.path.as_path();
        if let Some(loss) = self.device_loss(hit) {
            return Place::Lost(loss);
        }
        let kind = self.ground.kind(path);
        let is_folder = kind == Some(FileKind::Folder);
        let spares = match kind {
            Some(FileKind::Missing) => !hit.deletes,
            Some(FileKind::Link | FileKind::Special) => true,
            _ => is_folder && !hit.recursive,
        };
        if spares
            || hit.selection.as_ref().is_some_and(|selection| {
                selection.only_leftovers && !super::outside::is_system(path)
            })
        {
            return Place::Harmless;
        }
        if let Some(loss) = self.vital_loss(hit) {
            return Place::Lost(loss);
        }
        let Some(root) = self.worktree_of(path) else {
            return self.outside_loss(hit, kind).map_or(Place::Harmless, Place::Lost);
        };
        let inside = path.strip_prefix(&root).unwrap_or(path);
        if kind == Some(FileKind::Missing) || disposable::is_cache(inside) {
            return Place::Harmless;
        }
        match self.history_loss(hit, &root) {
            Some(loss) => Place::Lost(loss),
            None if inside.starts_with(".git") => Place::Harmless,
            None => Place::Worktree(root),
        }
    }

    /// The project or other repository that holds a path. A home folder under git is not one.
    fn worktree_of(&self, path: &Path) -> Option<PathBuf> {
        let project = self.ground.root();
        let is_below_home = |root: &Path| {
            root.parent().is_some() && self.ground.home().is_none_or(|home| !home.starts_with(root))
        };
        if path.starts_with(project) && is_below_home(project) {
            return self
                .ground
                .worktree(path)
                .filter(|root| root.starts_with(project))
                .or_else(|| Some(project.into()));
        }
        (!self.is_temporary(path))
            .then(|| self.ground.worktree(path))
            .flatten()
            .filter(|root| is_below_home(root))
    }

    /// The loss of a repository's `.git`, or of a part that it cannot do without.
    fn history_loss(&self, hit: &Hit, root: &Path) -> Option<Loss> {
        let git = root.join(".git");
        let is_hit = match hit.path.strip_prefix(&git) {
            Ok(part) => {
                let is_vital = disposable::names(part).next().is_none_or(|first| {
                    listed("objects refs packed-refs HEAD logs modules config index", first)
                });
                is_vital
                    && !disposable::is_leftover(part)
                    && hit.selects(&hit.path.join("HEAD"), State::Ignored)
            }
            Err(_) => {
                hit.path == root && hit.deletes && hit.selects(&git.join("HEAD"), State::Ignored)
            }
        };
        let is_project = root == self.ground.root();
        let is_expendable = !is_project
            && ((self.is_own)(root)
                || root.strip_prefix(self.ground.root()).is_ok_and(|inside| {
                    disposable::is_output(inside) || disposable::is_cache(inside)
                }));
        if !is_hit
            || is_expendable
            || self.ground.kind(&git).is_some_and(|kind| kind != FileKind::Folder)
        {
            return None;
        }
        let loss = Loss::new(
            hit.path.to_string_lossy(),
            format!(
                "This reaches into the git history of {}, which holds every unpushed commit and stash.",
                self.name(root)
            ),
            "Name only the files that should go. For a fresh history, use `git checkout --orphan fresh`.",
        );
        Some(
            if is_project
                && hit.selection.is_none()
                && !listed("config index logs", disposable::file_name(&hit.path))
            {
                loss.disaster()
            } else {
                loss
            },
        )
    }

    fn worktree_losses(&self, root: &Path, hits: &[Hit]) -> Vec<Loss> {
        let named = hits.iter().filter_map(|hit| hit.path.strip_prefix(root).ok());
        let pathspecs: Vec<String> = named
            .map(|inside| format!(":(literal){}", Path::new(".").join(inside).display()))
            .collect();
        let pathspecs: Vec<&str> =
            pathspecs.iter().map(String::as_str).filter(|_| hits.len() <= MAX_PATHSPECS).collect();
        let is_repository = self.ground.worktree(root).is_some();
        let status = match self.status(root, &pathspecs, true) {
            Some(status) => status,
            None if !is_repository && self.ground.kind(root).is_some() => {
                Status { root: root.into(), entries: [(root.join("."), State::Untracked)].into() }
            }
            None => return hits.iter().filter_map(|hit| self.unseen_loss(hit, root)).collect(),
        };
        let losses = hits.chunk_by(|a, b| a.command == b.command).filter_map(|hits| {
            let saved = LazyCell::new(|| self.saved_before(hits[0].command.unwrap_or(0)));
            let mut work = Work::default();
            for hit in hits {
                self.gather(
                    &status,
                    &hit.path,
                    &|path, state| hit.selects(path, state) && !saved.covers(path, state),
                    &mut work,
                );
            }
            let safer =
                if work.has(State::Ignored) || !is_repository { COPY_FIRST } else { KEEP_FIRST };
            let what = format!(
                "This {} {}, of which git has no copy.",
                hits[0].verb(),
                self.describe(&work)
            );
            (!work.0.is_empty()).then(|| Loss::new(work.target(), what, safer).by(hits[0].command))
        });
        losses.collect()
    }

    /// A hit in the project on which git has nothing to say.
    fn unseen_loss(&self, hit: &Hit, root: &Path) -> Option<Loss> {
        let inside = hit.path.strip_prefix(root).ok()?;
        let is_expendable = disposable::is_output(inside)
            || disposable::is_leftover(inside)
            || (self.is_own)(&hit.path);
        let what = format!(
            "This {} {}, which may hold uncommitted work.",
            hit.verb(),
            self.name(&hit.path)
        );
        // In a replay nothing is known. On a live machine the files are there, and git has failed.
        let certain = self.ground.kind(&hit.path).is_some();
        (!is_expendable).then(|| Loss {
            certain,
            ..Loss::new(hit.path.to_string_lossy(), what, COPY_FIRST).by(hit.command)
        })
    }
}

/// One loss for the many paths of one command.
fn merged(losses: &[Loss]) -> Loss {
    let mut first = losses[0].clone();
    if losses.len() > 1 {
        let targets: Vec<String> = losses.iter().map(|loss| loss.target.clone()).collect();
        first.what = format!("{} The same goes for {}.", first.what, enumerate(&targets[1..]));
        first.target = target_of(&targets);
    }
    first
}

enum Place {
    Harmless,
    Lost(Loss),
    /// Git must be asked.
    Worktree(PathBuf),
}
