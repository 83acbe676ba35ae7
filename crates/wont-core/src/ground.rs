//! What the built-in checks may ask of the machine, beyond what the shell asks.

use std::path::{Path, PathBuf};

use wont_shell::Host;

pub trait Ground: Host {
    /// The root of the project's worktree.
    fn root(&self) -> &Path;
    /// Folders whose content is disposable, with their links resolved.
    fn temp_folders(&self) -> Vec<PathBuf>;
    /// What a read-only git query prints. `None` when git fails or is absent, and in a replay.
    fn git(&self, folder: &Path, args: &[&str]) -> Option<String>;
    /// The paths in a tar or zip archive, one a line.
    fn archived(&self, _archive: &Path) -> Option<String> {
        None
    }
}
