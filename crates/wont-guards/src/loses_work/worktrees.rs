//! Removing a linked worktree, which takes its ignored files along even without force.

use std::path::{Path, PathBuf};

use wont_shell::git::Git;
use wont_shell::{FileKind, absolute, unknown};

use super::unsaved::State;
use super::{Judge, Loss, Step, disposable};

impl Judge<'_> {
    pub(super) fn worktree_removal_loss(&self, step: Step, git: &Git) -> Option<Loss> {
        let name = git.arguments.word(1);
        let is_forced = git.arguments.has("-f --force");
        if step.command.remote.is_some() && !is_forced {
            return None;
        }
        let mut folders = vec![absolute(&git.folder, name)];
        // Git also takes the end of a worktree's path.
        if unknown::within(name) || self.machine.kind(&folders[0]) == Some(FileKind::Missing) {
            folders = self.worktrees(git).into_iter().skip(1).collect();
            folders.retain(|folder| unknown::within(name) || folder.ends_with(name));
        }
        // Git removes only a linked worktree, whose `.git` is a file.
        folders.retain(|folder| {
            self.machine.kind(&folder.join(".git")).is_none_or(|kind| kind == FileKind::File)
        });
        folders.iter().find_map(|folder| {
            let folder = self.machine.resolve(folder);
            let files = self.worktree_files_loss(step, git, &folder, is_forced);
            let files = files.filter(|loss| loss.certain || is_forced);
            files.or_else(|| self.detached_commits_loss(step, &folder))
        })
    }

    fn worktree_files_loss(
        &self,
        step: Step,
        git: &Git,
        folder: &Path,
        is_forced: bool,
    ) -> Option<Loss> {
        // Files such as `.env` are often copied into each worktree.
        let is_elsewhere = |path: &Path| {
            let (Ok(inside), Some(FileKind::File)) =
                (path.strip_prefix(folder), self.machine.kind(path))
            else {
                return false;
            };
            let main = self.worktrees(git).into_iter().next();
            main.is_some_and(|main| {
                self.machine.digest(&main.join(inside)) == self.machine.digest(path)
            })
        };
        // Without force git refuses where it sees a change, but it does not see these.
        let is_lost = |path: &Path, state| match state {
            State::Ignored => {
                !disposable::is_checkout_litter(path.strip_prefix(folder).unwrap_or(path))
                    && !is_elsewhere(path)
            }
            State::Assumed | State::Skipped => true,
            _ => is_forced,
        };
        let loss = self.discard(step, folder, &[], &is_lost)?;
        let safer = "Commit or stash there first, and copy out what git ignores; `git worktree remove PATH` then needs no force.";
        Some(Loss { safer: safer.into(), ..loss })
    }

    /// The commits that only a worktree's detached `HEAD` holds.
    fn detached_commits_loss(&self, step: Step, folder: &Path) -> Option<Loss> {
        if step.command.remote.is_some()
            || self.is_scratch_repository(folder)
            || self.machine.kind(&folder.join(".git")) != Some(FileKind::File)
        {
            return None;
        }
        let tip = self.git(folder, &["rev-list", "-1", "HEAD", "--not", "--glob=refs/*", "--"])?;
        let what =
            format!("This drops commits that are on no branch, only in {}.", self.name(folder));
        let loss = Loss::new(
            format!("commits in {}", folder.display()),
            what,
            "Keep them first with `git -C PATH branch backup`.",
        );
        (!tip.is_empty()).then(|| loss.at_stake(&tip))
    }

    /// The main worktree first.
    fn worktrees(&self, git: &Git) -> Vec<PathBuf> {
        let list = self.query(git, &["worktree", "list", "--porcelain"]).unwrap_or_default();
        list.lines().filter_map(|line| line.strip_prefix("worktree ")).map(PathBuf::from).collect()
    }
}
