//! The result of analysing a command line.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// Every simple command, in the order it would start. A wrapper and what it wraps are one each.
    pub commands: Vec<Command>,
    pub changes: Vec<FileChange>,
    /// Files that are shown to the caller: `cat`, `head`, `sed -n` and their kind.
    pub reads: Vec<PathBuf>,
    /// Whether the line may change files that `changes` does not name, as a formatter or a script does.
    pub opaque: bool,
}

/// A program and its arguments, after expansion and with quotes removed.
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
    pub cwd: PathBuf,
    /// What a heredoc, a here-string or an `echo` before a pipe feeds it.
    pub stdin: Option<String>,
    /// Indices of the commands that must have succeeded for this one to start.
    pub requires: Vec<usize>,
    /// Whether success of the whole line proves that this command succeeded.
    pub proven_by_status: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileChange {
    /// Absolute and normalised.
    pub path: PathBuf,
    pub change: Change,
    /// Index of the command that makes it, unless it is a bare redirect.
    pub command: Option<usize>,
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
}
