//! Work that the line itself puts somewhere safe before it destroys the original.

use std::path::{Path, PathBuf};

use wont_shell::git::Git;
use wont_shell::{Change, absolute, listed};

use super::Judge;
use super::work::State;

/// Folders or files whose content has a copy, each with the states that the copy covers.
#[derive(Default)]
pub struct Saved(Vec<(PathBuf, Cover)>);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Cover {
    Staged,
    Tracked,
    Unignored,
    Everything,
}

impl Saved {
    pub fn covers(&self, path: &Path, state: State) -> bool {
        let needed = match state {
            State::Staged => Cover::Staged,
            State::Edited | State::Conflicted => Cover::Tracked,
            State::Untracked => Cover::Unignored,
            State::Ignored => Cover::Everything,
        };
        self.0.iter().any(|(saved, cover)| *cover >= needed && path.starts_with(saved))
    }
}

impl Judge<'_> {
    /// What has been stashed, committed, copied or archived when the command at `index` starts.
    pub(super) fn saved_before(&self, index: usize) -> Saved {
        let (mut saved, mut stashed, mut added) = (Vec::new(), Vec::new(), Vec::new());
        for step in self.steps().take(index).filter(|step| !step.only_shows()) {
            let Some(git) = Git::read(step.command) else {
                let mode = step.args().next().unwrap_or("");
                let creates = mode == "--create" || (!mode.starts_with("--") && mode.contains('c'));
                if (step.program == "tar" && creates) || listed("zip 7z", step.program) {
                    saved.extend(
                        step.args()
                            .map(|path| (absolute(&step.command.cwd, path), Cover::Everything)),
                    );
                }
                continue;
            };
            let arguments = &git.arguments;
            let scope = |paths: &[&str], cover| -> Vec<(PathBuf, Cover)> {
                let whole = paths.is_empty().then(|| self.ground.worktree(&git.folder)).flatten();
                paths
                    .iter()
                    .map(|path| absolute(&git.folder, path))
                    .chain(whole)
                    .map(|path| (path, cover))
                    .collect()
            };
            match (git.subcommand, arguments.word(0)) {
                ("stash", "pop" | "drop" | "clear") => stashed.clear(),
                ("stash", verb @ ("" | "push" | "save")) => {
                    let cover = match (
                        arguments.has("-a --all"),
                        arguments.has("-u --include-untracked"),
                    ) {
                        (true, _) => Cover::Everything,
                        (_, true) => Cover::Unignored,
                        _ => Cover::Tracked,
                    };
                    stashed.extend(scope(
                        if verb == "push" { arguments.words_from(1) } else { &[] },
                        cover,
                    ));
                }
                ("add", _) => {
                    let cover = if arguments.has("-u --update") {
                        Cover::Tracked
                    } else {
                        Cover::Unignored
                    };
                    added.extend(scope(&arguments.words, cover));
                }
                ("commit", _) => {
                    let is_direct = arguments.has("-a --all") || !arguments.words.is_empty();
                    saved.extend(scope(
                        &arguments.words,
                        if is_direct { Cover::Tracked } else { Cover::Staged },
                    ));
                    saved.append(&mut added);
                }
                ("diff", first)
                    if self.is_kept_patch(step.index)
                        && !arguments.has("--stat --name-only --name-status") =>
                {
                    let cover = if arguments.has("--cached --staged") {
                        Cover::Staged
                    } else {
                        Cover::Tracked
                    };
                    saved.extend(scope(arguments.words_from(usize::from(first == "HEAD")), cover));
                }
                _ => {}
            }
        }
        let earlier =
            self.script.changes.iter().filter(|change| change.command.is_some_and(|by| by < index));
        let deleted: Vec<_> = self
            .script
            .changes
            .iter()
            .filter(|change| change.change == Change::Delete)
            .take(100)
            .collect();
        for copy in earlier {
            if let Change::Receive(source) = &copy.change
                && !deleted
                    .iter()
                    .any(|later| later.command > copy.command && copy.path.starts_with(&later.path))
            {
                saved.push((source.clone(), Cover::Everything));
            }
        }
        saved.append(&mut stashed);
        Saved(saved)
    }

    fn is_kept_patch(&self, index: usize) -> bool {
        self.script.changes.iter().any(|change| change.command == Some(index))
    }
}
