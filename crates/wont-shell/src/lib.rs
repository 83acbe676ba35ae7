//! Turns a shell command line into the programs it runs and the files it touches.
//!
//! Nothing here runs a command or knows of notes. What depends on the machine is asked of a [`Host`].

mod host;
mod script;

pub use host::{FileKind, Host};
pub use script::{Change, Command, FileChange, Invocation, Script, ShellError};
