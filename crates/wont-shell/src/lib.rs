//! Turns a shell command line into the programs it runs and the files it touches.
//!
//! Nothing here runs a command or knows of notes. What depends on the machine is asked of a [`Host`].

mod arguments;
pub mod git;
mod host;
mod options;
mod path;
mod pattern;
pub mod powershell;
mod script;
mod synonyms;
mod syntax;
pub mod toolchains;
pub mod unknown;
mod walk;
mod word_lists;
mod wrappers;

pub use arguments::{Arguments, Flag};
pub use host::{Blind, FileKind, Host};
pub use path::{absolute, expand_glob, from_git_bash, normalize, wildcard_match};
pub use pattern::CommandPattern;
pub use script::{Change, Command, FileChange, Invocation, Script, ShellError};
pub use synonyms::Synonym;
pub use syntax::delimited;
pub use walk::{analyze, brought_in};
pub use word_lists::listed;
