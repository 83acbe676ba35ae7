//! Git's status of named files. The last answer is kept until one of them or the repository changes, so that
//! a session start can use what the last stop found out.

use std::fs;
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::Xxh3;

use crate::git::{self, Worktree};
use crate::{Folders, files};

/// A file that changed this recently could change again within the same tick of the file system's clock.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// Entries of `XY path`, each ended by a NUL. `None` where git fails.
pub fn of(folders: &Folders, worktree: &Worktree, paths: &[&str]) -> Option<String> {
    let cache = folders
        .cache
        .join("status")
        .join(files::digest(worktree.root.as_os_str().as_encoded_bytes()));
    let validity = validity(worktree, paths);
    if let Some(kept) = validity.and_then(|validity| files::read_cache(&cache, validity)) {
        return Some(files::decode(&kept));
    }
    let options = [
        "--literal-pathspecs",
        "status",
        "--porcelain",
        "-z",
        "--no-renames",
        "--untracked-files=all",
        "--",
    ];
    let status = git::query(&worktree.root, &[&options, paths].concat())?;
    if let Some(validity) = validity {
        files::write_cache(&cache, status.clone().into_bytes(), validity);
    }
    Some(status)
}

/// A digest of all that the answer turns on; `None` where times cannot vouch for it.
fn validity(worktree: &Worktree, paths: &[&str]) -> Option<u64> {
    let of_git = ["index", "HEAD", "logs/HEAD", "reftable/tables.list"]
        .map(|name| worktree.git_folder.join(name));
    let named = paths.iter().map(|path| worktree.root.join(path));
    let mut folders: Vec<_> =
        paths.iter().flat_map(|path| std::path::Path::new(path).ancestors().skip(1)).collect();
    folders.sort_unstable();
    folders.dedup();
    let ignores = folders.iter().map(|folder| worktree.root.join(folder).join(".gitignore"));
    let settled = SystemTime::now() - CLOCK_TICK;
    let mut digest = Xxh3::new();
    for file in named.chain(of_git).chain(ignores).chain([worktree.repository.join("info/exclude")])
    {
        digest.update(file.as_os_str().as_encoded_bytes());
        let Ok(metadata) = fs::symlink_metadata(&file) else { continue };
        if metadata.is_dir() || metadata.modified().ok()? > settled {
            return None;
        }
        digest.update(
            [files::modified(&metadata), metadata.len()].map(u64::to_le_bytes).as_flattened(),
        );
    }
    Some(digest.digest())
}
