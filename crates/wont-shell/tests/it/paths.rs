//! Paths as Windows and macOS spell them.

use std::path::{Path, PathBuf};

use wont_shell::{FileKind, Host, from_git_bash};

#[test]
fn git_bash_names_a_drive_by_one_letter() {
    for (path, expected) in [
        ("/c/Users/Zoë/my shop", Some("C:/Users/Zoë/my shop")),
        ("/cygdrive/d/work", Some("D:/work")),
        ("/c", Some("C:/")),
        ("/cc/work", None),
        ("/1/work", None),
        ("c/work", None),
    ] {
        assert_eq!(from_git_bash(path).as_deref(), expected, "{path}");
    }
}

/// A file system that ignores case, on which all names are lower case and `link` leads elsewhere.
struct Folding;

impl Host for Folding {
    fn home(&self) -> Option<&Path> {
        None
    }

    fn variable(&self, _: &str) -> Option<String> {
        None
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        Some(if path.ends_with("link") { FileKind::Link } else { FileKind::File })
    }

    fn list(&self, _: &Path) -> Option<Vec<String>> {
        None
    }

    fn read(&self, _: &Path) -> Option<String> {
        None
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.to_string_lossy().to_lowercase().replace("link", "target").into()
    }

    fn worktree(&self, _: &Path) -> Option<PathBuf> {
        None
    }
}

#[test]
fn an_entry_is_spelt_as_on_disk_and_a_link_stays_itself() {
    assert_eq!(Folding.entry(Path::new("/P/.ENV")), Path::new("/p/.env"));
    assert_eq!(Folding.entry(Path::new("/P/link")), Path::new("/p/link"));
}
