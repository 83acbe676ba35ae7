//! A reading of git commands.

use std::path::{Path, PathBuf};

use crate::{Arguments, Command, Host, Script, absolute, listed, wildcard_match};

#[derive(Clone, Debug, PartialEq)]
pub struct Git<'a> {
    pub subcommand: &'a str,
    /// Where it runs, after any `-C` or `--work-tree`.
    pub folder: PathBuf,
    /// What follows the subcommand.
    pub arguments: Arguments<'a>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Commit {
    /// `None` when it comes from an editor or an earlier commit.
    pub message: Option<String>,
    pub amend: bool,
    /// `-a`: stages every change to a tracked file first.
    pub all: bool,
    pub dry_run: bool,
    /// Relative to [`Git::folder`].
    pub pathspecs: Vec<String>,
}

/// What a command does to the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Staging {
    /// Takes the changes to tracked files, and perhaps other files too.
    Add {
        untracked: bool,
        ignored: bool,
    },
    Unstage,
    /// `git rm --cached`
    Untrack,
}

/// The files that a command's path arguments name. With none, that is every file.
#[derive(Clone, Debug, Default)]
pub struct Pathspecs {
    included: Vec<PathBuf>,
    excluded: Vec<PathBuf>,
}

impl<'a> Git<'a> {
    /// `None` for another program, for git on another machine, and for a call that only prints help.
    pub fn read(command: &'a Command) -> Option<Self> {
        Self::read_anywhere(command).filter(|_| command.remote.is_none())
    }

    /// As [`Git::read`], on any machine.
    pub fn read_anywhere(command: &'a Command) -> Option<Self> {
        let invocation = &command.invocation;
        if invocation.program != "git" {
            return None;
        }
        let global = invocation.leading_arguments(crate::options::valued("git")?, 1);
        let variable = command.variables.iter().rfind(|(name, _)| name == "GIT_WORK_TREE");
        let work_tree = global.value("--work-tree").or(variable.map(|(_, folder)| folder.as_str()));
        let folders = global.values("-C").chain(work_tree);
        let folder = folders.fold(command.cwd.clone(), |folder, next| absolute(&folder, next));
        let mut arguments = invocation.arguments();
        if arguments.words.is_empty() || arguments.has("-h --help") {
            return None;
        }
        arguments.flags.drain(..global.flags.len());
        arguments.positions.remove(0);
        arguments.separator = arguments.separator.map(|words| words.saturating_sub(1));
        Some(Self { subcommand: arguments.words.remove(0), folder, arguments })
    }

    /// How it changes the index, and for which pathspecs.
    pub fn staging(&self) -> Option<(Staging, &[&'a str])> {
        let arguments = &self.arguments;
        let words = &arguments.words[..];
        match self.subcommand {
            _ if arguments.has("-n --dry-run") => None,
            "add" | "stage" if !words.is_empty() || arguments.has("-A --all -u --update") => {
                let (untracked, ignored) =
                    (!arguments.has("-u --update"), arguments.has("-f --force"));
                Some((Staging::Add { untracked, ignored }, words))
            }
            "reset" if !arguments.has("--soft -p --patch") => {
                Some((Staging::Unstage, self.paths_after_revisions()))
            }
            "restore" if arguments.has("-S --staged") && !words.is_empty() => {
                Some((Staging::Unstage, words))
            }
            "rm" if arguments.has("--cached") && !words.is_empty() => {
                Some((Staging::Untrack, words))
            }
            _ => None,
        }
    }

    /// The pathspecs of a `reset` or a `diff`. Without a `--`, a branch's bare name is taken for one.
    pub fn paths_after_revisions(&self) -> &[&'a str] {
        let is_revision = |word: &&&str| {
            listed("HEAD @ ORIG_HEAD", word)
                || word.contains(['~', '^'])
                || word.starts_with("origin/")
        };
        let revisions = self.arguments.words.iter().take_while(is_revision).count();
        self.arguments.words_from(self.arguments.separator.unwrap_or(revisions))
    }

    /// The branch that is checked out afterwards, if this changes it.
    pub fn switches_to(&self) -> Option<&'a str> {
        let arguments = &self.arguments;
        match (self.subcommand, &arguments.words[..]) {
            ("switch" | "checkout", _)
                if let Some(new) = arguments.value("-b -B -c -C --create --orphan") =>
            {
                Some(new)
            }
            (_, ["-"]) => None,
            ("switch", [name]) => Some(name),
            // A lone word with a dot in it is taken for a file.
            ("checkout", [name]) if arguments.separator.is_none() && !name.contains('.') => {
                Some(name)
            }
            _ => None,
        }
    }
}

impl Command {
    /// The folder that it works in, after any option such as `-C`.
    pub fn folder(&self) -> PathBuf {
        let given = || absolute(&self.cwd, self.invocation.folder_option().unwrap_or("."));
        Git::read(self).map_or_else(given, |git| git.folder)
    }
}

impl Pathspecs {
    pub fn new(folder: &Path, words: &[impl AsRef<str>]) -> Self {
        let mut pathspecs = Self::default();
        for word in words.iter().map(AsRef::as_ref) {
            match [":!", ":^", ":(exclude)"].iter().find_map(|magic| word.strip_prefix(magic)) {
                Some(path) => pathspecs.excluded.push(absolute(folder, path)),
                None if word == ":/" => pathspecs.included.push("*".into()),
                None => pathspecs.included.push(absolute(folder, word)),
            }
        }
        pathspecs
    }

    pub fn take(&self, file: &Path) -> bool {
        let names = |spec: &PathBuf| {
            file.starts_with(spec)
                || wildcard_match(&spec.to_string_lossy(), &file.to_string_lossy())
        };
        (self.included.is_empty() || self.included.iter().any(names))
            && !self.excluded.iter().any(names)
    }
}

impl Commit {
    /// Reads the command at `index`. A message in a file comes from the line itself, or else from the host.
    pub fn read(script: &Script, index: usize, host: &dyn Host) -> Option<Self> {
        let git =
            Git::read(script.commands.get(index)?).filter(|git| git.subcommand == "commit")?;
        let arguments = &git.arguments;
        let paragraphs: Vec<&str> = arguments.values("-m --message").collect();
        let message = match arguments.value("-F --file") {
            Some("-" | "/dev/stdin") => script.input(index, host),
            Some(file) => script.text_before(index, &absolute(&git.folder, file), host),
            None => (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n")),
        };
        let trailers: String = arguments
            .values("--trailer")
            .filter_map(|trailer| trailer.split_once([':', '=']))
            .map(|(name, value)| format!("\n{name}: {}", value.trim()))
            .collect();
        Some(Self {
            message: message
                .map(|message| format!("{}\n{trailers}", message.trim()).trim_end().into()),
            amend: arguments.has("--amend"),
            all: arguments.has("-a --all"),
            dry_run: arguments.has("--dry-run --short --porcelain"),
            pathspecs: arguments.words.iter().map(|&word| word.into()).collect(),
        })
    }
}
