//! A commit that a line would make, and the files that it would hold.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use wont_shell::git::{self, Git, Pathspecs, Staging};
use wont_shell::{Script, absolute, unknown};

use super::{Write, write};
use crate::event::{Edit, FileEdit, Prior};
use crate::place::Place;
use crate::rule::Rule;
use crate::world::World;

#[derive(Debug)]
pub struct Commit {
    pub command: usize,
    pub folder: PathBuf,
    /// `None` where it comes from an editor or from something that cannot be read.
    pub message: Option<String>,
    /// What earlier commands of the line, and the commit's own options, do to the index.
    stagings: Vec<IndexChange>,
    /// Whether what is staged now stays out: the commit names its files, or an earlier one took it.
    leaves_index: bool,
    files: OnceCell<Option<Vec<StagedFile>>>,
    /// The files of which the disk has another text than the index.
    unstaged: OnceCell<HashSet<String>>,
    renames: OnceCell<HashMap<String, String>>,
}

#[derive(Debug)]
struct IndexChange {
    command: usize,
    folder: PathBuf,
    /// Empty for the whole tree.
    pathspecs: Vec<String>,
    staging: Staging,
}

#[derive(Clone, Debug)]
pub struct StagedFile {
    pub place: Place,
    /// Whether its text will be the working tree's, as opposed to what the index has now.
    pub from_worktree: bool,
    /// Against the commit's parents.
    change: OnceCell<Option<Write>>,
    /// As if it were new, for a rule that does not ask what is added.
    whole: OnceCell<Option<Write>>,
}

impl Commit {
    pub(super) fn all_in(script: &Script, world: &dyn World) -> Vec<Self> {
        let (mut commits, mut stagings) = (Vec::new(), Vec::new());
        let mut emptied = HashSet::new();
        for (command, each) in script.commands.iter().enumerate() {
            let Some(git) = Git::read(each) else { continue };
            let change = |staging, pathspecs| IndexChange {
                command,
                folder: git.folder.clone(),
                pathspecs,
                staging,
            };
            if let Some((staging, words)) = git.staging() {
                stagings.push(change(staging, words.iter().map(|&word| word.into()).collect()));
            } else if let Some(commit) =
                git::Commit::read(script, command, world).filter(|commit| !commit.dry_run)
            {
                let names_files = !commit.pathspecs.is_empty();
                let leaves_index = names_files || !emptied.insert(git.folder.clone());
                if commit.all || names_files {
                    stagings.push(change(
                        Staging::Add { untracked: false, ignored: false },
                        commit.pathspecs,
                    ));
                }
                commits.push(Self {
                    command,
                    // A message that opens with something unknown cannot be held to a format.
                    message: commit.message.filter(|message| !message.starts_with(unknown::MARK)),
                    stagings: std::mem::take(&mut stagings),
                    leaves_index,
                    ..Self::of_index(&git.folder)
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
            stagings: Vec::new(),
            leaves_index: false,
            files: OnceCell::new(),
            unstaged: OnceCell::new(),
            renames: OnceCell::new(),
        }
    }

    /// `None` where git cannot be asked.
    pub(super) fn files(&self, world: &dyn World, writes: &[Write]) -> Option<&[StagedFile]> {
        self.files.get_or_init(|| self.ask_git(world, writes)).as_deref()
    }

    /// What the commit does to one of its files. `None` if it deletes it, or the rule's `match` is nowhere in it.
    pub(super) fn change_to<'a>(
        &self,
        file: &'a StagedFile,
        rule: &Rule,
        world: &dyn World,
        writes: &[Write],
    ) -> Option<&'a Write> {
        let Place { root, path, .. } = &file.place;
        let stored = |tree: &str, path: &str| {
            world.git(root, &["cat-file", "blob", &format!("{tree}:{path}")])
        };
        let unstaged = || {
            let names = world.git(root, &["diff", "--name-only", "--no-renames", "-z"]);
            names.unwrap_or_default().split_terminator('\0').map(str::to_owned).collect()
        };
        let mut earlier = writes.iter().filter(|it| it.command < Some(self.command));
        let in_line = earlier.find(|write| write.place.absolute() == file.place.absolute());
        let after = match in_line.filter(|_| file.from_worktree) {
            // What `sed -i` or a move leaves is not known to be new.
            Some(write)
                if write.removes() || write.is_edited_in_place() || write.moved_from.is_some() =>
            {
                return None;
            }
            Some(write) => write.texts(world).after.clone(),
            None if !file.from_worktree && self.unstaged.get_or_init(unstaged).contains(path) => {
                stored("", path)?
            }
            None => world.read(&file.place.absolute())?,
        };
        if rule.pattern.is_none() {
            return file.whole.get_or_init(|| as_write(file, after, Prior::Absent, world)).as_ref();
        }
        // Most files end here, so that a large commit starts git only a few times.
        if rule.pattern.as_ref().is_some_and(|pattern| !pattern.is_match(&after)) {
            return None;
        }
        let change = || {
            // Text that a rename or a merge brings along was committed before.
            let old_path =
                self.renames.get_or_init(|| renames(root, world)).get(path).unwrap_or(path);
            let parents = ["HEAD", "MERGE_HEAD"].into_iter();
            let prior = Prior::Text(
                Vec::from_iter(parents.filter_map(|it| stored(it, old_path))).join("\n"),
            );
            as_write(file, after, prior, world)
        };
        file.change.get_or_init(change).as_ref()
    }

    /// The paths that the line itself names for this commit, which are known even without git.
    pub(super) fn named(&self, world: &dyn World) -> Vec<Place> {
        let mut files = Vec::new();
        for change in &self.stagings {
            if let Staging::Add { .. } = change.staging {
                files.extend(change.pathspecs.iter().map(|spec| absolute(&change.folder, spec)));
            } else {
                let pathspecs = Pathspecs::new(&change.folder, &change.pathspecs);
                files.retain(|file| !pathspecs.take(file));
            }
        }
        files.iter().map(|file| world.place(file)).collect()
    }

    fn ask_git(&self, world: &dyn World, writes: &[Write]) -> Option<Vec<StagedFile>> {
        let top = world.place(&world.worktree(&self.folder)?);
        let mut files: BTreeMap<String, bool> = BTreeMap::new();
        if !self.leaves_index {
            let names =
                world.git(&top.root, &["diff", "--cached", "--name-only", "--no-renames", "-z"])?;
            files.extend(names.split_terminator('\0').map(|name| (name.to_owned(), false)));
        }
        for change in &self.stagings {
            let pathspecs = Pathspecs::new(&world.resolve(&change.folder), &change.pathspecs);
            match change.staging {
                _ if world.worktree(&change.folder).as_ref() != Some(&top.root) => {}
                Staging::Add { untracked, ignored } => {
                    // Git refuses a pathspec outside the worktree, and so adds nothing.
                    let listed = change.listed(untracked, ignored, world).unwrap_or_default();
                    // Git cannot list what the line has yet to write.
                    let earlier =
                        writes.iter().filter(|write| write.command < Some(change.command));
                    let mut fresh: Vec<&str> = earlier
                        .filter(|write| {
                            write.place.root == top.root && pathspecs.take(&write.place.absolute())
                        })
                        .filter(|write| untracked || write.creates(world) == Some(false))
                        .map(|write| write.place.path.as_str())
                        .collect();
                    if !ignored {
                        let ignored = world.ignored(&top.root, &fresh);
                        fresh.retain(|path| !ignored.contains(*path));
                    }
                    files.extend(
                        listed
                            .split_terminator('\0')
                            .chain(fresh)
                            .map(|name| (name.to_owned(), true)),
                    );
                }
                Staging::Unstage | Staging::Untrack => {
                    files.retain(|name, _| !pathspecs.take(&top.root.join(name)))
                }
            }
        }
        let file = |(path, from_worktree)| StagedFile {
            place: Place { path, ..top.clone() },
            from_worktree,
            change: OnceCell::new(),
            whole: OnceCell::new(),
        };
        Some(files.into_iter().map(file).collect())
    }
}

fn as_write(file: &StagedFile, text: String, prior: Prior, world: &dyn World) -> Option<Write> {
    let edit = FileEdit { path: file.place.absolute(), edit: Edit::Write(text), prior };
    write::of_edits(&[edit], world).into_iter().next()
}

/// The old path of each file that is staged under a new one.
fn renames(root: &Path, world: &dyn World) -> HashMap<String, String> {
    let listed = world.git(
        root,
        &["diff", "--cached", "--name-status", "--find-renames", "--diff-filter=R", "-z"],
    );
    let fields = Vec::from_iter(listed.iter().flat_map(|it| it.split_terminator('\0')));
    fields.chunks_exact(3).map(|it| (it[2].to_owned(), it[1].to_owned())).collect()
}

impl IndexChange {
    /// The files on disk that an `add` takes, each ended by a NUL.
    fn listed(&self, untracked: bool, ignored: bool, world: &dyn World) -> Option<String> {
        let mut args = vec!["ls-files", "-z", "--full-name", "--modified"];
        args.extend(untracked.then_some("--others"));
        args.extend((untracked && !ignored).then_some("--exclude-standard"));
        args.push("--");
        // What another command lists is most often all that has changed.
        if self.pathspecs.is_empty()
            || self.pathspecs.iter().any(|spec| unknown::source(spec).is_some())
        {
            args.push(":/");
        } else {
            args.extend(self.pathspecs.iter().map(String::as_str));
        }
        world.git(&self.folder, &args)
    }
}
