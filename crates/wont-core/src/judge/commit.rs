//! A commit that a line would make, and the files that it would hold.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wont_shell::git::{self, Git};
use wont_shell::{Script, unknown};

use super::Occasion;
use crate::world::{Place, World};

#[derive(Debug)]
pub struct Commit {
    pub command: usize,
    pub folder: PathBuf,
    /// `None` where it comes from an editor or from something that cannot be read.
    pub message: Option<String>,
    /// What earlier commands of the line, and the commit's own options, take from the working tree.
    takings: Vec<Taking>,
    /// Whether the commit names its files, and so leaves the rest of the index out.
    leaves_index: bool,
    files: OnceCell<Option<Vec<StagedFile>>>,
}

#[derive(Debug)]
struct Taking {
    command: usize,
    folder: PathBuf,
    /// Empty for the whole tree.
    pathspecs: Vec<String>,
    untracked: bool,
    ignored: bool,
}

#[derive(Clone, Debug)]
pub struct StagedFile {
    pub place: Place,
    /// Whether its text will be the working tree's, as opposed to what the index has now.
    pub from_worktree: bool,
}

impl Commit {
    pub(super) fn all_in(script: &Script, world: &dyn World) -> Vec<Self> {
        let mut commits = Vec::new();
        let mut takings = Vec::new();
        for (command, each) in script.commands.iter().enumerate() {
            let Some(git) = Git::read(each) else { continue };
            let folder = git.folder.clone();
            if let Some(add) = git
                .add()
                .filter(|add| !add.dry_run && (add.all || add.update || !add.pathspecs.is_empty()))
            {
                let (untracked, ignored) = (!add.update, add.force);
                takings.push(Taking {
                    command,
                    folder,
                    pathspecs: add.pathspecs,
                    untracked,
                    ignored,
                });
            } else if let Some(commit) =
                git::Commit::read(script, command, world).filter(|commit| !commit.dry_run)
            {
                let leaves_index = !commit.pathspecs.is_empty();
                if commit.all || leaves_index {
                    let (folder, pathspecs) = (folder.clone(), commit.pathspecs);
                    takings.push(Taking {
                        command,
                        folder,
                        pathspecs,
                        untracked: false,
                        ignored: false,
                    });
                }
                // A message that opens with something unknown cannot be held to a format.
                let message = commit.message.filter(|message| !message.starts_with(unknown::MARK));
                let takings = std::mem::take(&mut takings);
                commits.push(Self {
                    command,
                    folder,
                    message,
                    takings,
                    leaves_index,
                    files: OnceCell::new(),
                });
            }
        }
        commits
    }

    /// As a commit would be made now, with no command to stage more.
    pub(super) fn of_index(folder: &Path) -> Self {
        let folder = folder.to_owned();
        Self {
            command: 0,
            folder,
            message: None,
            takings: Vec::new(),
            leaves_index: false,
            files: OnceCell::new(),
        }
    }

    /// `None` where git cannot be asked.
    pub fn files(&self, occasion: &Occasion<'_>) -> Option<&[StagedFile]> {
        self.files.get_or_init(|| self.ask_git(occasion)).as_deref()
    }

    /// The paths that the line itself names for this commit, which are known even without git.
    pub(super) fn named(&self, world: &dyn World) -> Vec<Place> {
        let places = |taking: &Taking| {
            taking
                .pathspecs
                .iter()
                .map(|spec| world.place(&taking.path_of(spec)))
                .collect::<Vec<_>>()
        };
        self.takings.iter().flat_map(places).collect()
    }

    fn ask_git(&self, occasion: &Occasion<'_>) -> Option<Vec<StagedFile>> {
        let world = occasion.world;
        let top = world.place(&world.worktree(&self.folder)?);
        let mut files: BTreeMap<String, bool> = BTreeMap::new();
        let mut add = |names: &str, from_worktree| {
            files.extend(names.split_terminator('\0').map(|name| (name.to_owned(), from_worktree)));
        };
        if !self.leaves_index {
            add(
                &world
                    .git(&top.root, &["diff", "--cached", "--name-only", "--no-renames", "-z"])?,
                false,
            );
        }
        for taking in &self.takings {
            let mut args = vec!["ls-files", "-z", "--full-name", "--modified"];
            args.extend(taking.untracked.then_some("--others"));
            args.extend((taking.untracked && !taking.ignored).then_some("--exclude-standard"));
            args.push("--");
            args.extend(taking.pathspecs.iter().map(String::as_str));
            args.extend(taking.pathspecs.is_empty().then_some(":/"));
            add(&world.git(&taking.folder, &args)?, true);
            // Git cannot list what the line has yet to write.
            let earlier =
                occasion.writes().iter().filter(|write| write.command < Some(taking.command));
            let mut fresh: Vec<&str> = earlier
                .filter(|write| {
                    write.place.root == top.root && taking.takes(&write.place.absolute())
                })
                .filter(|write| taking.untracked || write.creates(world) == Some(false))
                .map(|write| write.place.path.as_str())
                .collect();
            if !taking.ignored {
                let ignored = world.ignored(&top.root, &fresh);
                fresh.retain(|path| !ignored.contains(*path));
            }
            add(&fresh.join("\0"), true);
        }
        Some(
            files
                .into_iter()
                .map(|(path, from_worktree)| StagedFile {
                    place: Place { path, ..top.clone() },
                    from_worktree,
                })
                .collect(),
        )
    }
}

impl Taking {
    fn path_of(&self, pathspec: &str) -> PathBuf {
        wont_shell::normalize(self.folder.join(pathspec))
    }

    fn takes(&self, file: &Path) -> bool {
        let names = |spec: &String| {
            let path = self.path_of(spec);
            file.starts_with(&path)
                || fast_glob::glob_match(&*path.to_string_lossy(), &*file.to_string_lossy())
        };
        self.pathspecs.is_empty() || self.pathspecs.iter().any(names)
    }
}
