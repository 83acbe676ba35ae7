//! Follows the values of secret variables through a line, without knowing them.

use std::path::{Path, PathBuf};

use wont_core::judge::EventAnalysis;
use wont_core::secrets::is_secret_name;
use wont_core::world::World;
use wont_shell::{FileKind, Host, Script, analyze};

/// Stands for the value of a secret variable.
const VARIABLE: &str = "wont-secret-variable-";

/// The event's line as it would run on [`WithSecrets`]. `None` if it expands nothing.
pub fn marked_script(analysis: &EventAnalysis<'_>) -> Option<Script> {
    let line = Some(analysis.line()).filter(|line| line.contains('$'))?;
    analyze(line, &analysis.event.cwd, &WithSecrets(analysis.world)).ok()
}

/// The secret variables whose values are in a text of that script.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(VARIABLE).skip(1).filter_map(|rest| rest.split('-').next())
}

/// The machine, with each secret variable set to a text that names it.
pub struct WithSecrets<'a>(pub &'a dyn World);

impl Host for WithSecrets<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        if is_secret_name(name) {
            Some(format!("{VARIABLE}{name}-"))
        } else {
            self.0.variable(name)
        }
    }

    fn home(&self) -> Option<&Path> {
        self.0.home()
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        self.0.kind(path)
    }

    fn list(&self, folder: &Path) -> Option<Vec<String>> {
        self.0.list(folder)
    }

    fn read(&self, file: &Path) -> Option<String> {
        self.0.read(file)
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        self.0.resolve(path)
    }

    fn worktree(&self, path: &Path) -> Option<PathBuf> {
        self.0.worktree(path)
    }
}
