//! Finds a worktree and its branch without starting git.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::process::{ask, decode, unguarded};

#[derive(Clone, Debug, PartialEq)]
pub struct Worktree {
    pub root: PathBuf,
    /// The git folder that all worktrees of one repository share.
    pub repository: PathBuf,
    /// The part of it that is this worktree's own.
    pub git_folder: PathBuf,
}

impl Worktree {
    /// The innermost worktree that holds a path whose links are resolved.
    pub fn holding(path: &Path) -> Option<Self> {
        path.ancestors().find_map(Self::at)
    }

    pub(crate) fn at(root: &Path) -> Option<Self> {
        let marker = root.join(".git");
        if fs::metadata(&marker).ok()?.is_dir() {
            // Git passes over a folder that lacks these, and takes the repository above.
            ["HEAD", "objects"]
                .iter()
                .try_for_each(|name| fs::metadata(marker.join(name)).ok().map(drop))?;
            return Some(Self {
                root: root.to_owned(),
                repository: marker.clone(),
                git_folder: marker,
            });
        }
        let git_folder =
            root.join(fs::read_to_string(marker).ok()?.strip_prefix("gitdir:")?.trim());
        let shared = fs::read_to_string(git_folder.join("commondir")).unwrap_or_default();
        let repository = git_folder.join(shared.trim());
        Some(Self {
            root: root.to_owned(),
            repository: dunce::canonicalize(&repository).unwrap_or(repository),
            git_folder,
        })
    }

    /// The root of the repository's first worktree.
    pub fn main_root(&self) -> &Path {
        self.repository.parent().filter(|_| self.repository.ends_with(".git")).unwrap_or(&self.root)
    }

    /// Whether any of these references may have moved since a time, told without starting git.
    pub(crate) fn may_have_moved(&self, references: &[String], since: Timestamp) -> bool {
        let stores =
            references.iter().map(String::as_str).chain(["packed-refs", "reftable/tables.list"]);
        let mut times = stores.filter_map(|name| fs::metadata(self.repository.join(name)).ok());
        times.any(|store| {
            let modified = store.modified().ok().and_then(|time| Timestamp::try_from(time).ok());
            modified.is_some_and(|modified| modified.as_second() >= since.as_second())
        })
    }

    /// `None` when HEAD is detached.
    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.git_folder.join("HEAD")).ok()?;
        match head.trim().strip_prefix("ref: refs/heads/")? {
            // A repository that keeps its references in a table leaves this in the file.
            ".invalid" => {
                let mut git = unguarded(&self.root);
                let name =
                    ask(git.args(["symbolic-ref", "--short", "HEAD"])).map(|name| decode(&name));
                Some(name.ok()?.trim().to_owned())
            }
            name => Some(name.to_owned()),
        }
    }
}
