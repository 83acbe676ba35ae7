//! What analysis may ask of the machine that a command would run on.

use std::path::{Path, PathBuf};

/// A read-only view of a machine. `None` means "cannot tell", as in a replay of old history.
pub trait Host {
    /// The user's home folder.
    fn home(&self) -> Option<&Path>;
    /// An environment variable. One that is known to be unset is empty.
    fn variable(&self, name: &str) -> Option<String>;
    /// What stands at an absolute path, without following a final link.
    fn kind(&self, path: &Path) -> Option<FileKind>;
    /// The names in a folder, sorted.
    fn list(&self, folder: &Path) -> Option<Vec<String>>;
    /// The text of a regular file.
    fn read(&self, file: &Path) -> Option<String>;
    /// The path with its links resolved, as far as it exists.
    fn resolve(&self, path: &Path) -> PathBuf;
    /// The name that a delete would take away: a final link stays itself, and anything else is spelt
    /// as on disk, which matters where the file system ignores case.
    fn entry(&self, path: &Path) -> PathBuf {
        match path.parent().zip(path.file_name()) {
            Some((folder, name)) if self.kind(path) == Some(FileKind::Link) => {
                self.resolve(folder).join(name)
            }
            _ => self.resolve(path),
        }
    }
    /// The root of the git worktree that holds a path.
    fn worktree(&self, path: &Path) -> Option<PathBuf>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Missing,
    File,
    Folder,
    Link,
    /// A device, pipe or socket.
    Special,
}

/// A machine of which nothing is known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Blind;

impl Host for Blind {
    fn home(&self) -> Option<&Path> {
        None
    }

    fn variable(&self, _: &str) -> Option<String> {
        None
    }

    fn kind(&self, _: &Path) -> Option<FileKind> {
        None
    }

    fn list(&self, _: &Path) -> Option<Vec<String>> {
        None
    }

    fn read(&self, _: &Path) -> Option<String> {
        None
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn worktree(&self, _: &Path) -> Option<PathBuf> {
        None
    }
}
