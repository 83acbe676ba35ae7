//! What can be seen of one folder that tells which project it belongs to.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use wont_git::Worktree;

use crate::files::{digest, resolve};

/// A clone of a clone is followed this far, which also ends a loop of origins.
const LONGEST_CHAIN: usize = 8;

/// A repository with all its worktrees, or a folder without git.
#[derive(Clone, Debug)]
pub(super) struct Checkout {
    pub path: PathBuf,
    /// Stands for the folder itself, under whatever name.
    pub id: String,
    /// The same for the worktree in use, where that is not the folder above.
    pub worktree_id: Option<String>,
    pub first_commit: Option<String>,
    /// `None` without git.
    pub origin: Option<Origin>,
    /// The checkout on this machine that it was cloned from.
    pub source: Option<Worktree>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// A host and a path, or the path of a bare repository.
    Remote(String),
    /// The id of a checkout that has no origin: this one, or the one that it was cloned from.
    Folder(String),
}

impl Checkout {
    pub fn of_folder(path: &Path) -> Self {
        let id = folder_id(path).unwrap_or_else(|| path_id(path, ""));
        let path = path.to_owned();
        Self { path, id, worktree_id: None, first_commit: None, origin: None, source: None }
    }

    pub fn of_worktree(worktree: &Worktree) -> Self {
        let first_commit = first_commit(worktree);
        let id_of = |worktree: &Worktree| {
            let folder = lasting_folder(worktree);
            folder_id(folder)
                .unwrap_or_else(|| path_id(folder, first_commit.as_deref().unwrap_or_default()))
        };
        let (mut source, mut remote) = (None, None);
        for _ in 0..LONGEST_CHAIN {
            let current: &Worktree = source.as_ref().unwrap_or(worktree);
            let Some(url) = origin_url(&current.root) else { break };
            let path = resolve(&current.main_root().join(url.trim_start_matches("file://")));
            let is_it = |found: &Worktree| found.root == path || found.root.join(".git") == path;
            remote = address(&url);
            if remote.is_some() {
                break;
            }
            match Worktree::holding(&path).filter(is_it) {
                Some(found) => source = Some(found),
                None => {
                    remote = Some(path.display().to_string());
                    break;
                }
            }
        }
        let origin = match remote {
            Some(remote) => Origin::Remote(remote),
            None => Origin::Folder(id_of(source.as_ref().unwrap_or(worktree))),
        };
        Self {
            path: worktree.main_root().to_owned(),
            id: id_of(worktree),
            worktree_id: folder_id(worktree.main_root()),
            origin: Some(origin),
            source,
            first_commit,
        }
    }

    /// What lies at exactly this path now.
    pub fn at(path: &Path) -> Option<Self> {
        match Worktree::holding(path).filter(|worktree| worktree.root == path) {
            Some(worktree) => Some(Self::of_worktree(&worktree)),
            None => path.is_dir().then(|| Self::of_folder(path)),
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.id).chain(&self.worktree_id)
    }
}

pub(super) fn origin_url(folder: &Path) -> Option<String> {
    Some(wont_git::query(folder, &["config", "--get", "remote.origin.url"])?.trim().to_owned())
}

/// The worktrees of a bare repository come and go, so there the repository itself is the checkout.
fn lasting_folder(worktree: &Worktree) -> &Path {
    let has_main_worktree = worktree.repository.ends_with(".git");
    if has_main_worktree { worktree.main_root() } else { &worktree.repository }
}

fn first_commit(worktree: &Worktree) -> Option<String> {
    // A shallow clone's oldest commit is only where it was cut.
    if worktree.repository.join("shallow").exists() {
        return None;
    }
    let roots = ["rev-list", "--max-parents=0", "--first-parent", "HEAD"];
    wont_git::query(&worktree.root, &roots)?.lines().next().map(str::to_owned)
}

/// A remote's host and path, the same over HTTPS and SSH, and without any credential. `None` for a
/// local one.
pub(super) fn address(url: &str) -> Option<String> {
    let rest =
        url.split_once("://").map_or(url.contains(':').then_some(url), |(_, rest)| Some(rest))?;
    let (host, path) =
        rest.rsplit_once('@').map_or(rest, |(_, rest)| rest).split_once([':', '/'])?;
    let path = path
        .split_once('/')
        .filter(|(port, _)| url.contains("://") && port.parse::<u16>().is_ok())
        .map_or(path, |(_, path)| path);
    let path = path.split('?').next()?.trim_matches('/').trim_end_matches(".git");
    (host.len() > 1).then(|| format!("{host}/{path}").to_lowercase())
}

/// No other folder has both its moment of birth and its inode. Not every file system keeps the first.
pub(super) fn folder_id(folder: &Path) -> Option<String> {
    let metadata = fs::metadata(folder).ok()?;
    let born = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos().to_string();
    #[cfg(unix)]
    let born = format!("{born}-{}", std::os::unix::fs::MetadataExt::ino(&metadata));
    Some(born)
}

fn path_id(folder: &Path, first_commit: &str) -> String {
    digest(format!("{first_commit} {}", folder.display()))
}

#[cfg(test)]
mod tests {
    use super::address;

    #[test]
    fn a_remote_is_the_same_however_it_is_reached() {
        for url in [
            "git@Example.com:acme/shop.git",
            "https://me:hunter2@example.com/acme/shop/",
            "ssh://git@example.com:2222/acme/shop",
        ] {
            assert_eq!(address(url).as_deref(), Some("example.com/acme/shop"), "{url}");
        }
        for local in ["../shop.git", "file:///srv/shop", "C:/code/shop"] {
            assert_eq!(address(local), None, "{local}");
        }
    }
}
