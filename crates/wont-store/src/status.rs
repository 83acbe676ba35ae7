//! Which of some named files are not committed. The last answer is kept until one of them or the repository changes, so that
//! a session start can use what the last stop found out.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use wont_core::world::PATHS_A_CALL;
use xxhash_rust::xxh3::Xxh3;

use crate::git::{self, Worktree};
use crate::{Folders, files};

/// A file that changed this recently could change again within the same tick of the file system's clock.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// `git status` reads all of the index and of the last commit, whatever it is asked. From this size on that takes
/// longer than starting git twice.
const LARGE_INDEX_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    Exact,
    /// In a large repository, blind to what only the index knows: a file that is staged or skipped, and no more.
    Quick,
}

/// The files among `paths` that differ from the last commit. `None` where git fails.
pub fn uncommitted(
    folders: &Folders,
    worktree: &Worktree,
    paths: &[&str],
    care: Care,
) -> Option<Vec<String>> {
    let root = &worktree.root;
    let cache =
        folders.cache.join("status").join(files::digest(root.as_os_str().as_encoded_bytes()));
    let is_large = |index: fs::Metadata| index.len() > LARGE_INDEX_BYTES;
    let is_quick =
        care == Care::Quick && fs::metadata(worktree.git_folder.join("index")).is_ok_and(is_large);
    let validity = validity(worktree, paths).map(|validity| validity ^ u64::from(is_quick));
    if let Some(kept) = validity.and_then(|validity| files::read_cache(&cache, validity)) {
        return postcard::from_bytes(&kept).ok();
    }
    let names = if paths.len() > PATHS_A_CALL {
        let asked: HashSet<&Path> = paths.iter().map(Path::new).collect();
        let is_asked = |name: &String| Path::new(name).ancestors().any(|path| asked.contains(path));
        by_status(root, &[])?.into_iter().filter(is_asked).collect()
    } else if is_quick {
        by_small_index(root, paths).or_else(|| by_status(root, paths))?
    } else {
        by_status(root, paths)?
    };
    if let Some(validity) = validity {
        files::write_cache(&cache, postcard::to_stdvec(&names).ok()?, validity);
    }
    Some(names)
}

fn by_status(root: &Path, paths: &[&str]) -> Option<Vec<String>> {
    let options = [
        "--literal-pathspecs",
        "status",
        "--porcelain",
        "-z",
        "--no-renames",
        "--untracked-files=all",
        "--",
    ];
    let status = git::query(root, &[&options, paths].concat())?;
    Some(
        status.split_terminator('\0').filter_map(|line| line.get(3..)).map(str::to_owned).collect(),
    )
}

/// Holds the files against a scratch index, which has only what the last commit has at these paths.
fn by_small_index(root: &Path, paths: &[&str]) -> Option<Vec<String>> {
    let scratch = tempfile::tempdir().ok()?;
    let run = |args: &[&str]| {
        let mut git = git::command(root);
        git.env("GIT_INDEX_FILE", scratch.path().join("index")).arg("--literal-pathspecs");
        // Each of these would act on the real repository when an index is written.
        for setting in [
            "core.hooksPath=/dev/null",
            "core.splitIndex=false",
            "core.fsmonitor=false",
            "core.sparseCheckout=false",
            "index.sparse=false",
        ] {
            git.args(["-c", setting]);
        }
        git::run(git.args(args).arg("--").args(paths)).ok()
    };
    run(&["reset", "--quiet", "--no-recurse-submodules"])?;
    let names = run(&["ls-files", "-z", "--modified", "--others", "--exclude-standard"])?;
    Some(names.split_terminator('\0').map(str::to_owned).collect())
}

/// A digest of all that the answer turns on; `None` where times cannot vouch for it.
fn validity(worktree: &Worktree, paths: &[&str]) -> Option<u64> {
    let of_git = ["index", "HEAD", "logs/HEAD", "reftable/tables.list"]
        .map(|name| worktree.git_folder.join(name));
    let named = paths.iter().map(|path| worktree.root.join(path));
    let mut folders: Vec<_> =
        paths.iter().flat_map(|path| Path::new(path).ancestors().skip(1)).collect();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scratch_index_gives_the_answer_of_a_status_and_leaves_the_real_one() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        let git = |args: &str| git::run(git::isolated(root).args(args.split(' '))).unwrap();
        let put = |name: &str, text: &str| fs::write(root.join(name), text).unwrap();
        let paths =
            ["clean", "deleted", "edited", "ignored", "missing", "new[1]", "restored", "staged"];
        git("init");
        put(".gitignore", "ignored");
        ["clean", "deleted", "edited", "restored", "staged", "unasked"]
            .iter()
            .for_each(|name| put(name, "old"));
        git("add .");
        git("commit -m first");
        ["edited", "ignored", "new[1]", "staged", "unasked"]
            .iter()
            .for_each(|name| put(name, "new"));
        put("restored", "old");
        fs::remove_file(root.join("deleted")).unwrap();
        git("add staged");

        let index = fs::read(root.join(".git/index")).unwrap();
        for mut names in [by_status(root, &paths), by_small_index(root, &paths)].map(Option::unwrap)
        {
            names.sort();
            assert_eq!(names, ["deleted", "edited", "new[1]", "staged"]);
        }
        assert_eq!(fs::read(root.join(".git/index")).unwrap(), index);
    }
}
