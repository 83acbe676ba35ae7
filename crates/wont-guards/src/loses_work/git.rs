//! Git commands that throw away what is in the worktree.

use std::path::Path;

use wont_shell::git::{Git, Pathspecs};
use wont_shell::{FileKind, absolute, unknown, wildcard_match};

use super::files::GIT_REFUSES;
use super::unsaved::{COPY_FIRST, State, Work};
use super::work::Wanted;
use super::{Judge, Loss, Step, disposable};

const STASH_FIRST: &str = "Run `git stash` instead: it clears the same changes and keeps them.";
const STASH_UNTRACKED: &str =
    "See the list with `git clean -nd`, or keep the files with `git stash --include-untracked`.";
const SPARE_IGNORED: &str = "See the list with `git clean -ndx`, then name the folders to clean, as in `git clean -fdx dist`.";

impl Judge<'_> {
    pub(super) fn git_loss(&self, step: Step) -> Option<Loss> {
        let git = Git::read_anywhere(step.command)?;
        let arguments = &git.arguments;
        let is_forced = || arguments.has("-f --force --discard-changes");
        let is_reset = |path: &Path, state: State| {
            state.is_tracked() && state != State::Skipped && self.reaches_into(&git, path)
        };
        let everything = || self.discard(step, &git.folder, &[], &is_reset);
        let discarded = match git.subcommand {
            "reset" if arguments.has("--hard") => everything(),
            "checkout" | "restore" if arguments.has("-p --patch") => None,
            "checkout" => match self.checkout_paths(&git) {
                ([], _) if is_forced() => everything(),
                ([], _) => None,
                (paths, from_commit) => self.restore(step, &git, paths, from_commit),
            },
            "switch" if is_forced() => everything(),
            "restore"
                if arguments.words.is_empty() && !arguments.has("--pathspec-from-file")
                    || arguments.has("-S --staged") && !arguments.has("-W --worktree") =>
            {
                None
            }
            "restore" => {
                self.restore(step, &git, &arguments.words, arguments.has("-s --source -S --staged"))
            }
            "checkout-index" if is_forced() => self.restore(step, &git, &arguments.words, false),
            "read-tree" if arguments.has("-u") && arguments.has("--reset") => everything(),
            "apply" => self.reversed_diff_loss(step),
            "clean" if !arguments.has("-n -i --interactive") => self.clean(step, &git),
            "worktree" if arguments.word(0) == "remove" => self.worktree_removal_loss(step, &git),
            "submodule"
                if is_forced()
                    || arguments.has("--hard")
                    || arguments.word(1).contains("--hard") =>
            {
                let paths =
                    if arguments.word(0) == "foreach" { &[] } else { arguments.words_from(1) };
                let is_submodule = |path: &Path, state| {
                    state == State::Edited && self.machine.kind(path) == Some(FileKind::Folder)
                };
                self.discard(step, &git.folder, paths, &is_submodule)
            }
            "push" => self.push_loss(step, &git),
            _ => None,
        };
        match discarded {
            Some(loss) if loss.certain => Some(loss),
            unsure => self.ref_loss(step, &git).or(unsure),
        }
    }

    /// `git diff | git apply -R` and its kind, which undo the changes and keep no patch.
    pub(super) fn reversed_diff_loss(&self, step: Step) -> Option<Loss> {
        let piped = step.command.piped_from.filter(|_| matches!(step.program, "git" | "patch"))?;
        let diff = Git::read(self.step(piped)?.command).filter(|git| git.subcommand == "diff")?;
        let (arguments, paths) =
            (step.command.invocation.arguments(), diff.paths_after_revisions());
        let revisions = &diff.arguments.words[..diff.arguments.words.len() - paths.len()];
        let undoes = arguments.has("-R --reverse") != diff.arguments.has("-R")
            && !arguments.has("--cached --check --stat");
        (undoes && matches!(revisions, [] | ["HEAD"]))
            .then(|| self.restore(step, &diff, paths, !revisions.is_empty()))?
    }

    /// The paths that a `checkout` restores, and whether it takes them from a commit.
    fn checkout_paths<'a>(&self, git: &'a Git) -> (&'a [&'a str], bool) {
        let arguments = &git.arguments;
        let names_file = |word: &str| match self.machine.kind(&absolute(&git.folder, word)) {
            _ if word.contains('*') || word.starts_with(":/") => true,
            _ if unknown::within(word) => self.origin(word).is_some_and(|(step, _)| {
                step.args().any(|word| matches!(word, "--name-only" | "ls-files"))
            }),
            Some(FileKind::Missing) => false,
            // A branch wins over a file of the same name.
            Some(_) => {
                word == "."
                    || self
                        .query(
                            git,
                            &["rev-parse", "--verify", "--quiet", &format!("refs/heads/{word}")],
                        )
                        .is_none()
            }
            None => word == ".",
        };
        let first = match (arguments.separator, &arguments.words[..]) {
            (Some(first), _) => first,
            _ if arguments.has("-b -B --orphan --detach -t --track") => usize::MAX,
            (None, [word, ..]) if names_file(word) => 0,
            _ => 1,
        };
        (arguments.words_from(first), first > 0)
    }

    fn restore(&self, step: Step, git: &Git, paths: &[&str], from_commit: bool) -> Option<Loss> {
        // Taking one side of a conflict loses nothing: both are commits.
        self.discard(step, &git.folder, paths, &|path, state| {
            (matches!(state, State::Edited | State::Assumed)
                || (from_commit && state == State::Staged))
                && self.reaches_into(git, path)
        })
    }

    /// Whether a command that resets a tracked path changes what it holds, which for a submodule it must be told to.
    fn reaches_into(&self, git: &Git, path: &Path) -> bool {
        self.machine.kind(path) != Some(FileKind::Folder)
            || git.arguments.has("--recurse-submodules")
            || self.query(git, &["config", "--bool", "submodule.recurse"]).as_deref()
                == Some("true")
    }

    fn clean(&self, step: Step, git: &Git) -> Option<Loss> {
        let arguments = &git.arguments;
        if !arguments.has("-f --force")
            && !step.args().any(|word| word.to_lowercase().contains("requireforce"))
        {
            return None;
        }
        let paths = if arguments.words.is_empty() { &["."] } else { &arguments.words[..] };
        let is_wanted = |path: &Path, state| {
            let is_kept = |pattern: &str| {
                let pattern = pattern.trim_matches('/');
                disposable::names(path).any(|name| wildcard_match(pattern, name))
                    || Pathspecs::new(&git.folder, &[pattern]).take(path)
            };
            !arguments.values("-e --exclude").any(is_kept)
                && match state {
                    State::Untracked => !arguments.has("-X"),
                    State::Ignored => arguments.has("-x -X"),
                    _ => false,
                }
        };
        self.discard(step, &git.folder, paths, &is_wanted)
    }

    pub(super) fn discard(
        &self,
        step: Step,
        folder: &Path,
        pathspecs: &[&str],
        wanted: Wanted,
    ) -> Option<Loss> {
        let unseen = |place: &str| {
            let what = format!("This throws away any uncommitted work in {place}.");
            Loss::new(format!("uncommitted work in {place}"), what, STASH_FIRST)
        };
        if let Some(place) = &step.command.remote {
            return Some(unseen(&format!("the repository on {place}")));
        }
        if self.is_scratch_repository(folder)
            || self.machine.kind(folder) == Some(FileKind::Missing)
        {
            return None;
        }
        // What another command lists is most often all that has changed.
        let pathspecs =
            if pathspecs.iter().any(|spec| unknown::within(spec)) { &[] } else { pathspecs };
        let with_ignored = wanted(folder, State::Ignored);
        let Some(status) = self.status(folder, pathspecs, with_ignored) else {
            let loss = unseen(&self.name(folder));
            return Some(match self.git_refuses(folder) {
                true => Loss {
                    what: format!("{} {GIT_REFUSES}", loss.what),
                    safer: COPY_FIRST.into(),
                    ..loss
                },
                false => loss.uncertain(),
            });
        };
        // The agent may drop a file of its own by name, but a sweep would take its new work along unseen.
        let is_dropped = |path: &Path| {
            pathspecs.iter().any(|spec| *spec != "." && path.starts_with(absolute(folder, spec)))
                && self.is_own(path)
        };
        // Where a check for a clean worktree is going to fail, this never runs.
        let mut checks = step.command.requires.iter().filter_map(|&index| self.step(index));
        let is_dirty =
            |states: &[State]| status.entries.values().any(|state| states.contains(state));
        if checks.any(|check| is_dirty(self.ruled_out_by(check, folder))) {
            return None;
        }
        let is_lost = |path: &Path, state| wanted(path, state) && !is_dropped(path);
        let mut work = Work::default();
        self.gather(&status, &status.root, step.index, &is_lost, &mut work);
        let safer = match (work.has(State::Ignored), work.has(State::Untracked)) {
            (true, _) => SPARE_IGNORED,
            (_, true) => STASH_UNTRACKED,
            _ if work.has(State::Assumed) => COPY_FIRST,
            _ => STASH_FIRST,
        };
        let what = format!("This throws away {}, of which git has no copy.", self.describe(&work));
        let unchecked = self.unchecked_save(step.index, work.0.keys().next()?);
        self.loss_of(&work, what, unchecked.unwrap_or(safer))
    }

    /// The states that no file is in once a check for a clean worktree has passed.
    fn ruled_out_by(&self, check: Step, folder: &Path) -> &'static [State] {
        let lister = || {
            self.origin(check.args().skip_while(|word| *word != "-z").nth(1)?)
                .map(|(lister, _)| lister)
        };
        let asker = if check.program == "git" { Some(check) } else { lister() };
        let Some(git) =
            asker.and_then(|step| Git::read(step.command)).filter(|git| git.folder == folder)
        else {
            return &[];
        };
        let is_verdict =
            git.arguments.has("--quiet --exit-code") && !git.arguments.has("--cached --staged");
        match (git.subcommand, &git.arguments.words[..]) {
            ("diff", []) if is_verdict => &[State::Edited],
            ("diff" | "diff-index", ["HEAD"]) if is_verdict => &[State::Edited, State::Staged],
            ("status", []) if check.program != "git" => {
                &[State::Edited, State::Staged, State::Untracked]
            }
            _ => &[],
        }
    }

    /// Whether a folder is temporary, and the project is not.
    pub(super) fn is_scratch_repository(&self, folder: &Path) -> bool {
        self.is_temporary(folder) && !self.is_temporary(self.machine.root())
    }

    pub(super) fn query(&self, git: &Git, args: &[&str]) -> Option<String> {
        let output = self.git(&git.folder, args)?;
        Some(output.trim_end().into())
    }
}
