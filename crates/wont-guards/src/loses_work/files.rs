//! Deletes and overwrites.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wont_core::session::Origin;
use wont_shell::git::Git;
use wont_shell::{Change, FileChange, FileKind, absolute, listed, unknown};

use super::selection::{Hit, Selection};
use super::status::Status;
use super::unsaved::{COPY_FIRST, State, Work};
use super::{Author, Judge, Loss, Step, advice, copies, disposable, enumerate, target_of};

/// With more paths than this, git is asked about the whole worktree.
pub const MAX_PATHSPECS: usize = 200;

const KEEP_FIRST: &str = "Commit it or run `git stash --include-untracked` first, or name only the files that should go.";
pub const GIT_REFUSES: &str =
    "Git could not list the uncommitted work here; `wont doctor` shows why.";

impl<'a> Judge<'a> {
    pub(super) fn file_losses(&self) -> Vec<Loss> {
        self.unexplained_file_losses().into_iter().map(|loss| self.with_cause(loss)).collect()
    }

    /// Says what makes a command reach further than it was likely meant to, and how to fix that.
    fn with_cause(&self, mut loss: Loss) -> Loss {
        let Some(step) = loss.command.and_then(|index| self.step(index)) else { return loss };
        let cwd = &step.command.cwd;
        if loss.disaster && step.args().any(|word| absolute(cwd, word) == Path::new("/*")) {
            loss.what = "This deletes /*: everything on this machine.".into();
        }
        if copies::is_mirror(step) {
            loss.what += " `--delete` removes whatever the source lacks.";
            loss.safer = advice::MIRROR.into();
        }
        // The path may come from a `find` before a pipe, or be relative to a `cd`.
        let lister = || {
            self.step(step.command.piped_from.or_else(|| step.args().find_map(unknown::source))?)
        };
        let cd = || self.earlier(step.index).find(|earlier| earlier.program == "cd");
        let causes = [Some(step), lister(), cd()];
        if let Some(name) =
            causes.iter().flatten().find_map(|it| it.command.empty_variables.first())
        {
            loss.what = format!(
                "`${name}` is empty here, so the path is not the one that was meant. {}",
                loss.what
            );
            loss.safer = format!(
                "Set it in the same command, and write `\"${{{name}:?}}\"`, which fails if it is empty."
            );
        }
        loss
    }

    fn unexplained_file_losses(&self) -> Vec<Loss> {
        let mut losses = Vec::new();
        let mut hits: Vec<Hit> =
            self.script.changes.iter().filter_map(|change| self.placed_hit(change)).collect();
        hits.extend(
            self.steps().filter_map(|step| self.mirrored(step).or_else(|| self.unpacked(step))),
        );
        if hits.iter().any(|hit| hit.deletes) {
            hits.extend(self.saves().moved_to_their_end.iter().map(|(path, by)| Hit {
                path: self.machine.entry(path),
                command: Some(*by),
                deletes: true,
                recursive: true,
                selection: None,
            }));
        }
        for change in &self.script.unplaced {
            let Some(hit) = Hit::of(change) else { continue };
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
        for hit in hits.into_iter().filter(|hit| hit.deletes || self.author == Author::Line) {
            match self.place(&hit) {
                Place::Harmless => losses.extend(self.moved_work_loss(&hit)),
                Place::Lost(loss) => losses.push(loss.by(hit.command)),
                Place::Worktree(root) => by_worktree.entry(root).or_default().push(hit),
            }
        }
        // `rm -rf /*` needs one reason, not twenty.
        if let Some(worst) = losses.iter().position(|loss| loss.disaster && loss.certain) {
            return vec![losses.swap_remove(worst)];
        }
        if self.author == Author::Project {
            return Vec::new();
        }
        let mut losses: Vec<Loss> = losses
            .chunk_by(|a, b| (a.command, a.certain) == (b.command, b.certain))
            .map(merged)
            .collect();
        losses.extend(by_worktree.iter().flat_map(|(root, hits)| self.worktree_losses(root, hits)));
        losses
    }

    /// The files that would be lost with a hit, which is one of `all`.
    pub(super) fn work_hit_by(&self, hit: &Hit, all: &[Hit]) -> Vec<PathBuf> {
        let work = match self.place(hit) {
            Place::Harmless => self.moved_work(hit),
            Place::Lost(_) => return vec![hit.path.clone()],
            Place::Worktree(root) => {
                let status =
                    self.status_for(&root, all).unwrap_or_else(|| Status::all_untracked(&root));
                self.work_in(&status, std::slice::from_ref(hit))
            }
        };
        work.0.into_keys().collect()
    }

    /// The work that the agent moved to a place where nothing else would be missed, such as the temp folder.
    fn moved_work(&self, hit: &Hit) -> Work {
        let is_lost = |path: &PathBuf| {
            (hit.recursive
                || (*path == hit.path && self.machine.kind(path) == Some(FileKind::File)))
                && hit.selects(path, State::Untracked)
                && self.state_at(hit.command.unwrap_or(0), path, State::Ignored).is_some()
        };
        let paths = self.past.only_copies(&hit.path).into_iter().filter(is_lost);
        Work(paths.map(|path| (path, State::Untracked)).collect())
    }

    fn moved_work_loss(&self, hit: &Hit) -> Option<Loss> {
        let work = self.moved_work(hit);
        let names: Vec<String> = work.0.keys().map(|path| self.name(path)).collect();
        let what = format!(
            "This {} {}, the only copy of work that was moved there.",
            hit.verb(),
            enumerate(&names)
        );
        Some(self.loss_of(&work, what, COPY_FIRST)?.by(hit.command))
    }

    fn placed_hit(&self, change: &FileChange) -> Option<Hit<'a>> {
        let mut hit = Hit::of(change)?;
        let step = change.command.and_then(|index| self.step(index));
        if !hit.deletes
            && self.machine.kind(&hit.path) == Some(FileKind::Missing)
            && self.device_loss(&hit).is_none()
        {
            return None;
        }
        // A write follows a link; a delete takes the link itself.
        hit.path = if hit.deletes {
            self.machine.entry(&hit.path)
        } else {
            self.machine.resolve(&hit.path)
        };
        let Some(step) = step else { return Some(hit) };
        if let Some(git) =
            Git::read(step.command).filter(|_| !matches!(change.change, Change::Overwrite(_)))
        {
            // Without force, `git rm` and `git mv` refuse to lose anything.
            if !git.arguments.has("-f --force") {
                return None;
            }
            hit.selection = hit.deletes.then(|| Selection::by_state(State::is_tracked));
        }
        let is_folder = || self.machine.kind(&hit.path) == Some(FileKind::Folder);
        match &change.change {
            Change::Delete => {}
            _ if self.is_checked_first(step, change)
                || (hit.recursive && copies::is_mirror(step)) =>
            {
                return None;
            }
            Change::Receive(source) if self.is_rewrite(step, source, &change.path) => return None,
            Change::Receive(source) if is_folder() => {
                hit.selection = Some(self.counterparts(step, source, &hit.path))
            }
            // A folder from another machine is likely another checkout, if it holds the same names at all.
            Change::Overwrite(_) if is_folder() => {
                hit.selection = Some(Selection::by_state(State::is_tracked))
            }
            _ => {}
        }
        Some(hit)
    }

    /// Whether the line tests for a file before it writes one: `[ -f .env ] || cp .env.example .env`.
    fn is_checked_first(&self, writer: Step, change: &FileChange) -> bool {
        self.earlier(writer.index).take(4).filter(|step| listed("[ test", step.program)).any(
            |test| {
                let runs_if_present = writer.command.requires.contains(&test.index)
                    != (test.args().next() == Some("!"));
                !runs_if_present
                    && test
                        .args()
                        .any(|argument| absolute(&test.command.cwd, argument) == change.path)
            },
        )
    }

    /// Whether a file is replaced by something that the line made from it: `jq … f > tmp && mv tmp f`.
    fn is_rewrite(&self, step: Step, source: &Path, file: &Path) -> bool {
        let reads_it = |earlier: Step| {
            earlier.command.stdin_file.as_deref() == Some(file)
                || earlier.args().any(|argument| absolute(&earlier.command.cwd, argument) == file)
        };
        self.saves().is_written_before(step.index, source) && self.earlier(step.index).any(reads_it)
    }

    fn place(&self, hit: &Hit) -> Place {
        let path = hit.path.as_path();
        if let Some(loss) = self.device_loss(hit) {
            return Place::Lost(loss);
        }
        let kind = self.machine.kind(path);
        let is_folder = kind == Some(FileKind::Folder);
        let spares = match kind {
            Some(FileKind::Missing) => !hit.deletes,
            Some(FileKind::Link | FileKind::Special) => true,
            _ => is_folder && !hit.recursive,
        };
        if spares
            || hit.selection.as_ref().is_some_and(|selection| {
                selection.only_leftovers
                    && !super::outside::is_system(path)
                    && !disposable::is_backup(path)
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
        let is_expendable = || disposable::is_log(path) || self.is_own(path);
        if kind == Some(FileKind::Missing)
            || disposable::is_cache(inside)
            || (kind == Some(FileKind::File) && is_expendable())
        {
            return Place::Harmless;
        }
        match self.history_loss(hit, &root) {
            Some(loss) => Place::Lost(loss),
            None if inside.starts_with(".git") => Place::Harmless,
            None => Place::Worktree(root),
        }
    }

    /// The project or other repository that holds a path. A home folder under git is not one.
    pub(super) fn worktree_of(&self, path: &Path) -> Option<PathBuf> {
        let project = self.machine.root();
        let is_below_home = |root: &Path| {
            root.parent().is_some()
                && self.machine.home().is_none_or(|home| !home.starts_with(root))
        };
        if path.starts_with(project) && is_below_home(project) {
            return self
                .machine
                .worktree(path)
                .filter(|root| root.starts_with(project))
                .or_else(|| Some(project.into()));
        }
        (!self.is_temporary(path))
            .then(|| self.machine.worktree(path))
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
        let is_project = root == self.machine.root();
        let is_expendable = !is_project
            && (matches!(
                self.past.origin(root),
                Some(Origin::Agent | Origin::Copy { .. } | Origin::Output)
            ) || root
                .strip_prefix(self.machine.root())
                .is_ok_and(|inside| disposable::is_output(inside) || disposable::is_cache(inside)));
        if !is_hit
            || is_expendable
            || self.machine.kind(&git).is_some_and(|kind| kind != FileKind::Folder)
        {
            return None;
        }
        let loss = Loss::new(
            hit.path.to_string_lossy(),
            format!(
                "This damages the git history of {}, which holds every unpushed commit and stash.",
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

    fn status_for(&self, root: &Path, hits: &[Hit]) -> Option<Status> {
        let named = hits.iter().filter_map(|hit| hit.path.strip_prefix(root).ok());
        let pathspecs: Vec<String> = named
            .map(|inside| format!(":(literal){}", Path::new(".").join(inside).display()))
            .collect();
        let pathspecs: Vec<&str> =
            pathspecs.iter().map(String::as_str).filter(|_| hits.len() <= MAX_PATHSPECS).collect();
        self.status(root, &pathspecs, true)
    }

    fn work_in(&self, status: &Status, hits: &[Hit]) -> Work {
        let mut work = Work::default();
        for hit in hits {
            let is_wanted = |path: &Path, state| hit.selects(path, state) && !self.is_own(path);
            self.gather(status, &hit.path, hit.command.unwrap_or(0), &is_wanted, &mut work);
        }
        work
    }

    fn worktree_losses(&self, root: &Path, hits: &[Hit]) -> Vec<Loss> {
        let is_repository = self.machine.worktree(root).is_some();
        let (status, is_refused) = match self.status_for(root, hits) {
            Some(status) => (status, false),
            None if self.machine.kind(root).is_some() => {
                (Status::all_untracked(root), is_repository)
            }
            None => return hits.iter().filter_map(|hit| self.unseen_loss(hit, root)).collect(),
        };
        let losses = hits.chunk_by(|a, b| a.command == b.command).filter_map(|hits| {
            let (work, verb, command) =
                (self.work_in(&status, hits), hits[0].verb(), hits[0].command);
            let first = work.0.keys().next()?;
            let can_stash = is_repository
                && !is_refused
                && ![State::Ignored, State::Assumed, State::Skipped]
                    .into_iter()
                    .any(|state| work.has(state));
            let safer = self.unchecked_save(command.unwrap_or(0), first);
            let safer = safer.unwrap_or(if can_stash { KEEP_FIRST } else { COPY_FIRST });
            let what = if is_refused {
                let names: Vec<String> = work.0.keys().map(|path| self.name(path)).collect();
                format!("This {verb} {}. {GIT_REFUSES}", enumerate(&names))
            } else {
                format!("This {verb} {}, of which git has no copy.", self.describe(&work))
            };
            Some(self.loss_of(&work, what, safer)?.by(command))
        });
        losses.collect()
    }

    /// A hit in the project in a replay, where nothing is known of the files.
    fn unseen_loss(&self, hit: &Hit, root: &Path) -> Option<Loss> {
        let inside = hit.path.strip_prefix(root).ok()?;
        let is_expendable = disposable::is_output(inside)
            || disposable::is_leftover(inside)
            || self.is_own(&hit.path);
        let what = format!(
            "This {} {}, which may hold uncommitted work.",
            hit.verb(),
            self.name(&hit.path)
        );
        let loss = Loss::new(hit.path.to_string_lossy(), what, COPY_FIRST);
        (!is_expendable).then(|| loss.by(hit.command).uncertain())
    }
}

/// One loss for the many paths of one command.
fn merged(losses: &[Loss]) -> Loss {
    let mut first = losses[0].clone();
    if losses.len() > 1 {
        let targets: Vec<String> = losses.iter().map(|loss| loss.target.clone()).collect();
        first.what = format!("{} The same goes for {}.", first.what, enumerate(&targets[1..]));
        first.target = target_of(&targets);
        first.stakes = losses.iter().flat_map(|loss| loss.stakes.clone()).collect();
    }
    first
}

enum Place {
    Harmless,
    Lost(Loss),
    /// Git must be asked.
    Worktree(PathBuf),
}
