//! Commands that lay many files over a folder: copies, mirrors and archives.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use wont_shell::git::Git;
use wont_shell::{Arguments, FileKind, absolute, listed, normalize, unknown};

use super::selection::{Hit, Selection};
use super::unsaved::State;
use super::{Judge, Step, outside};

const TAR: &str = "tar gtar bsdtar";

/// What an archive holds.
enum Content<'a> {
    Names(String),
    /// The files that another `tar` packs, from its folder.
    Packed(PathBuf, Arguments<'a>),
}

impl<'a> Judge<'a> {
    /// The files in a folder that a copy of another folder would replace.
    pub(super) fn counterparts(
        &self,
        step: Step,
        source: &Path,
        destination: &Path,
    ) -> Selection<'a> {
        let is_checked_out = |earlier: Git| {
            let mut words = earlier.arguments.words.iter();
            listed("clone worktree", earlier.subcommand)
                && words.any(|word| source.starts_with(absolute(&earlier.folder, word)))
        };
        let spared = step.command.invocation.arguments();
        let unspared = Selection::excluding(destination, spared.values("--exclude"));
        if self.machine.kind(source) == Some(FileKind::Missing)
            && self.earlier_git(step).any(is_checked_out)
        {
            return Selection::new(move |path, state| {
                state.is_tracked() && unspared.selects(path, state)
            });
        }
        let (machine, source, destination) =
            (self.machine, source.to_owned(), destination.to_owned());
        Selection::new(move |path, state| {
            let kind = path
                .strip_prefix(&destination)
                .ok()
                .and_then(|inside| machine.kind(&source.join(inside)));
            kind.is_some_and(|kind| kind != FileKind::Missing) && unspared.selects(path, state)
        })
    }

    /// The folder that an `rsync --delete` or `aws s3 sync --delete` makes equal to another.
    pub(super) fn mirrored(&self, step: Step) -> Option<Hit<'a>> {
        if !is_mirror(step) || step.command.remote.is_some() || step.only_shows() {
            return None;
        }
        let arguments = step.command.invocation.arguments();
        let [.., source, destination] = arguments.words[..] else { return None };
        if arguments.has("-n --list-only -b --backup")
            || destination.contains(':')
            || unknown::within(destination)
        {
            return None;
        }
        let mut path = self.machine.resolve(&absolute(&step.command.cwd, destination));
        if step.program == "rsync" && !source.ends_with(['/', '.', '*']) {
            path.push(source.rsplit(['/', ':']).next()?);
        }
        let selection = Some(Selection::excluding(&path, arguments.values("--exclude")));
        (self.machine.kind(&path) != Some(FileKind::Missing) || outside::is_system(&path)).then(
            || Hit { path, command: Some(step.index), deletes: true, recursive: true, selection },
        )
    }

    /// The files that unpacking an archive replaces, where its content can be known.
    pub(super) fn unpacked(&self, step: Step) -> Option<Hit<'a>> {
        if !(listed(TAR, step.program) || step.program == "unzip") || step.command.remote.is_some()
        {
            return None;
        }
        let arguments = step.command.invocation.arguments();
        let (replaces, archive, folder, members) = match step.program {
            "unzip" => (
                arguments.has("-o") && !arguments.has("-l -t -p -n"),
                arguments.words.first().copied(),
                "-d",
                1,
            ),
            _ => {
                let keeps = arguments
                    .has("-k --keep-old-files --skip-old-files --keep-newer-files -O --to-stdout");
                (
                    arguments.has("-x --extract") && !keeps,
                    arguments.value("-f --file"),
                    "-C --directory",
                    0,
                )
            }
        };
        let cwd = &step.command.cwd;
        let folder = self.machine.resolve(&absolute(cwd, arguments.value(folder).unwrap_or(".")));
        if !replaces
            || self.machine.kind(&folder) != Some(FileKind::Folder)
            || self.worktree_of(&folder).is_none()
        {
            return None;
        }
        let archive = archive.filter(|file| *file != "-").map(|file| absolute(cwd, file));
        let members = arguments.words_from(members);
        let is_member = |name: &Path| {
            members.is_empty() || members.iter().any(|member| name.starts_with(normalize(member)))
        };
        let stripped =
            arguments.value("--strip-components").and_then(|count| count.parse().ok()).unwrap_or(0);
        let selection = match self
            .content(step, archive.or_else(|| step.command.stdin_file.clone()))?
        {
            Content::Names(names) => {
                let names = names.lines().map(Path::new).filter(|name| is_member(&normalize(name)));
                let paths = names.map(|name| {
                    normalize(folder.join(name.iter().skip(stripped).collect::<PathBuf>()))
                });
                let paths: HashSet<PathBuf> = paths.collect();
                paths.iter().find(|path| self.machine.kind(path) == Some(FileKind::File))?;
                Selection::new(move |path, _| paths.contains(path))
            }
            Content::Packed(source, packing) if stripped == 0 => {
                let packed: Vec<PathBuf> =
                    packing.words.iter().map(|word| absolute(&folder, word)).collect();
                let present = self.counterparts(step, &source, &folder);
                Selection::new(move |path, state: State| {
                    packed.iter().any(|top| path.starts_with(top)) && present.selects(path, state)
                })
            }
            Content::Packed(..) => return None,
        };
        Some(Hit {
            path: folder,
            command: Some(step.index),
            deletes: false,
            recursive: true,
            selection: Some(selection),
        })
    }

    /// What an archive holds that lies in a file, or else comes through a pipe.
    fn content(&self, step: Step, archive: Option<PathBuf>) -> Option<Content<'a>> {
        let maker = match archive {
            Some(file) if !self.saves().is_written_before(step.index, &file) => {
                return self.machine.archived(&file).map(Content::Names);
            }
            Some(file) => self.script.changes.iter().find(|change| change.path == file)?.command,
            None => step.command.piped_from,
        };
        let maker = self.step(maker?)?;
        if listed(TAR, maker.program) {
            let arguments = maker.command.invocation.arguments();
            let folder =
                absolute(&maker.command.cwd, arguments.value("-C --directory").unwrap_or("."));
            return Some(Content::Packed(folder, arguments));
        }
        let git = Git::read(maker.command).filter(|git| git.subcommand == "archive")?;
        let listing =
            [&["ls-tree", "-r", "-z", "--name-only", "--"], &git.arguments.words[..]].concat();
        let prefix = git.arguments.value("--prefix").unwrap_or("");
        let names = self.git(&git.folder, &listing)?;
        Some(Content::Names(
            names.split_terminator('\0').flat_map(|name| [prefix, name, "\n"]).collect(),
        ))
    }
}

pub fn is_mirror(step: Step) -> bool {
    (step.program == "rsync" || (step.program == "aws" && step.args().any(|word| word == "sync")))
        && step.args().any(|word| word.starts_with("--del"))
}
