//! A file as globs see it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::text::slashed;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// The worktree that holds the file, or else the root of the file system.
    pub root: PathBuf,
    /// From `root`, with forward slashes.
    pub path: String,
    pub in_project: bool,
    /// From the home folder, for globs that begin with `~/`.
    pub from_home: Option<String>,
}

impl Place {
    pub fn new(
        file: &Path,
        worktree: Option<&Path>,
        in_project: bool,
        home: Option<&Path>,
    ) -> Self {
        let from = |base: &Path| file.strip_prefix(base).ok().map(slashed);
        let root = worktree.or_else(|| file.ancestors().last()).unwrap_or(file);
        Self {
            root: root.to_owned(),
            path: from(root).unwrap_or_default(),
            in_project,
            from_home: home.and_then(from),
        }
    }

    pub fn absolute(&self) -> PathBuf {
        self.root.join(&self.path)
    }

    pub fn is_in_a_worktree(&self) -> bool {
        self.in_project || self.root.parent().is_some()
    }

    /// The name to show: short within the project, whole outside it.
    pub fn name(&self) -> String {
        if self.in_project {
            self.path.clone()
        } else {
            self.absolute().to_string_lossy().into_owned()
        }
    }
}
