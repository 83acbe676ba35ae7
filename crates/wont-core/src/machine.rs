//! What the built-in checks may ask of the machine, beyond what the shell asks.

use std::path::{Path, PathBuf};

use wont_shell::Host;

pub trait Machine: Host {
    /// The root of the project's worktree.
    fn root(&self) -> &Path;
    /// Folders whose content is disposable, with their links resolved.
    fn temp_folders(&self) -> Vec<PathBuf>;
    /// What a read-only git query prints. `None` when git fails or is absent, and in a replay.
    fn git(&self, folder: &Path, args: &[&str]) -> Option<String>;
    /// A number that changes with a file's content, and is the same for all folders. `None` where there is no such
    /// file, and in a replay.
    fn digest(&self, file: &Path) -> Option<u64> {
        self.read(file).map(|text| digest_of(text.as_bytes()))
    }
    /// The paths in a tar or zip archive, one a line.
    fn archived(&self, _archive: &Path) -> Option<String> {
        None
    }
}

/// Leaves out what a formatter changes, which is nobody's work.
pub fn digest_of(content: &[u8]) -> u64 {
    let mut kept = content.to_vec();
    kept.retain(|byte| !is_layout(*byte));
    xxhash_rust::xxh3::xxh3_64(&kept)
}

/// Spacing, quotes and separators.
pub(crate) fn is_layout(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b'\'' | b'"' | b',' | b';' | b'(' | b')')
}
