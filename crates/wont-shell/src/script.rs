//! The result of analysing a command line.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Host;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// Every simple command, in the order it would start. A wrapper and what it wraps are one each.
    pub commands: Vec<Command>,
    pub changes: Vec<FileChange>,
    /// Files that are shown to the caller: `cat`, `head`, `sed -n` and their kind.
    pub reads: Vec<PathBuf>,
    /// Whether the line may change files that `changes` does not name, as a formatter or a script does.
    pub opaque: bool,
    /// Changes on another machine, or at a path that holds an [`unknown`](crate::unknown) part.
    pub unplaced: Vec<FileChange>,
    /// Whether a function starts copies of itself in new processes.
    pub forks_endlessly: bool,
    /// Why part of the line was read only command by command, without its structure.
    pub syntax_error: Option<ShellError>,
}

impl Script {
    /// The text that a file would hold when the command at `index` starts.
    pub fn text_before(&self, index: usize, file: &Path, host: &dyn Host) -> Option<String> {
        let mut appended = Vec::new();
        let mut file = file;
        let mut start = None;
        for earlier in
            self.changes.iter().rev().filter(|change| change.command.is_none_or(|by| by < index))
        {
            match &earlier.change {
                _ if earlier.path != file => {}
                Change::Overwrite(text) => {
                    start = Some(text.clone()?);
                    break;
                }
                Change::Append(text) => appended.extend(text.as_deref()),
                Change::Receive(source) => file = source,
                Change::Modify(_) | Change::MoveAway | Change::Delete => {}
            }
        }
        let start = start
            .or_else(|| host.read(file))
            .or_else(|| (!appended.is_empty()).then(String::new))?;
        Some(appended.into_iter().rfold(start, |text, more| text + more))
    }

    /// What the command at `index` reads on standard input, be it text in the line or a file.
    pub fn input(&self, index: usize, host: &dyn Host) -> Option<String> {
        let command = self.commands.get(index)?;
        command
            .stdin
            .clone()
            .or_else(|| self.text_before(index, command.stdin_file.as_ref()?, host))
    }
}

/// A program and its arguments, after expansion and with quotes removed. Globs stay as they are written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invocation {
    /// The base name: `git` for `/usr/bin/git`.
    pub program: String,
    pub args: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Command {
    pub invocation: Invocation,
    /// This one command with its variables, as `match` and `unless` see it: `CI=1 npm ci`.
    pub text: String,
    /// The same from its outermost wrapper on, as in `CI=1 uv run pytest -x`. Empty when it has none.
    pub wrapped_text: String,
    pub cwd: PathBuf,
    /// What a heredoc, a here-string or an `echo` before a pipe feeds it.
    pub stdin: Option<String>,
    /// Indices of the commands that must have succeeded for this one to start.
    pub requires: Vec<usize>,
    /// Whether success of the whole line proves that this command succeeded.
    pub proven_by_status: bool,
    /// The file that a redirect or a `cat` before a pipe feeds it.
    pub stdin_file: Option<PathBuf>,
    /// Index of the command whose output it reads through a pipe.
    pub piped_from: Option<usize>,
    /// Variables set for it alone, as in `CI=1 npm ci`, or exported earlier in the line.
    pub variables: Vec<(String, String)>,
    /// The host or container that it runs in, when that is not this machine.
    pub remote: Option<String>,
    /// Whether it only starts the commands that follow it, as `sudo` and `bash -c` do.
    pub is_wrapper: bool,
    /// How many of the commands that follow it a wrapper starts.
    pub wraps: usize,
    /// For a command that uses `$?`, the indices of the commands that succeeded if that is 0.
    pub status_of: Vec<usize>,
    /// Whether its standard output is sent to `/dev/null`.
    pub drops_output: bool,
    /// Whether its standard error is sent to a file of its own, or to `/dev/null`.
    pub diverts_errors: bool,
    /// Whether it stands in a branch that may not be taken, or after one that may exit.
    pub is_conditional: bool,
    /// The first of these alone.
    pub is_in_branch: bool,
    /// The shell script on disk that it runs, whose commands are not listed.
    pub script_file: Option<PathBuf>,
    /// The file that it runs, in whatever language, where the line names that by its path.
    pub program_file: Option<PathBuf>,
    /// The variables that are empty, and so leave a path in its arguments shorter than it was meant.
    pub empty_variables: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileChange {
    /// Absolute and normalised.
    pub path: PathBuf,
    pub change: Change,
    /// Index of the command that makes it, unless it redirects a group that runs none.
    pub command: Option<usize>,
    /// Whether it reaches all that a folder holds.
    pub recursive: bool,
}

/// Text is `None` where it cannot be known beforehand.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Overwrite(Option<String>),
    Append(Option<String>),
    /// An edit in place, with the text that it may bring in: the replacement of a `sed -i`.
    Modify(Option<String>),
    /// Receives the content of another path, by a copy or a rename.
    Receive(PathBuf),
    /// Leaves this path in a rename.
    MoveAway,
    Delete,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShellError {
    #[error("it is nested more than 64 deep")]
    TooDeep,
    #[error("it is too large to check")]
    TooLarge,
    #[error("it does not parse: {0}")]
    Syntax(String),
    #[error("Wont had an internal error while reading it")]
    Internal,
}
