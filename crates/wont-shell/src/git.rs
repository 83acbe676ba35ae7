//! A reading of git commands.

use std::path::PathBuf;

use crate::{Arguments, Command, Host, Script, absolute};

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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Add {
    /// `-A`: without pathspecs, the whole worktree.
    pub all: bool,
    /// `-u`: tracked files only.
    pub update: bool,
    /// `-f`: ignored files too.
    pub force: bool,
    pub dry_run: bool,
    /// Relative to [`Git::folder`].
    pub pathspecs: Vec<String>,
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
        let folders = global.values("-C").chain(global.value("--work-tree"));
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

    pub fn add(&self) -> Option<Add> {
        matches!(self.subcommand, "add" | "stage").then(|| Add {
            all: self.arguments.has("-A --all"),
            update: self.arguments.has("-u --update"),
            force: self.arguments.has("-f --force"),
            dry_run: self.arguments.has("-n --dry-run"),
            pathspecs: self.pathspecs(),
        })
    }

    fn pathspecs(&self) -> Vec<String> {
        self.arguments.words.iter().map(|&word| word.into()).collect()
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
            pathspecs: git.pathspecs(),
        })
    }
}
