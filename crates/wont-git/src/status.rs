//! Which files are not committed, and which there are at all.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use crate::command::answer;

/// Keeps a command line within what every system allows.
pub(crate) const PATHS_A_CALL: usize = 200;

/// A file that differs from the last commit.
#[derive(Debug, PartialEq)]
pub struct ChangedFile {
    /// From the worktree's root. An ignored folder ends in a slash.
    pub path: String,
    pub state: FileState,
}

/// How a file compares with the index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileState {
    Staged,
    Modified,
    Deleted,
    Untracked,
    Ignored,
}

/// The changed and untracked files under these paths. With no paths, or very many, it lists all.
pub fn status(root: &Path, paths: &[&str]) -> io::Result<Vec<ChangedFile>> {
    let paths = if paths.len() > PATHS_A_CALL { &[] } else { paths };
    changed_files(root, &[&["--untracked-files=all", "--"], paths].concat())
}

/// All that deleting the worktree would take, with a new folder as one entry.
pub fn status_with_ignored(root: &Path) -> io::Result<Vec<ChangedFile>> {
    changed_files(root, &["--ignored"])
}

/// Every changed and untracked file, and what is ignored as far down as a pattern names it. Git does not look into
/// an ignored folder for this.
pub fn status_of_all(root: &Path) -> io::Result<Vec<ChangedFile>> {
    changed_files(root, &["--untracked-files=all", "--ignored=matching"])
}

fn changed_files(root: &Path, options: &[&str]) -> io::Result<Vec<ChangedFile>> {
    let status = ["--literal-pathspecs", "status", "--porcelain", "-z", "--no-renames"];
    let mut files = Vec::new();
    for line in names(root, &[&status, options].concat())? {
        let Some((code, path)) = line.split_at_checked(3) else { continue };
        let state = match code.as_bytes()[1] {
            b' ' => FileState::Staged,
            b'D' => FileState::Deleted,
            b'?' => FileState::Untracked,
            b'!' => FileState::Ignored,
            _ => FileState::Modified,
        };
        files.push(ChangedFile { path: path.to_owned(), state });
    }
    Ok(files)
}

/// The tracked files and those that are not ignored, in order. A deleted one stays until that is staged.
pub fn listed_files(root: &Path) -> io::Result<Vec<String>> {
    let mut files = names(root, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
    files.sort_unstable();
    files.dedup();
    Ok(files)
}

/// Those of the listed files that are there.
pub fn present_files(root: &Path) -> io::Result<Vec<String>> {
    let mut files = listed_files(root)?;
    let deleted: HashSet<String> =
        names(root, &["ls-files", "-z", "--deleted"])?.into_iter().collect();
    files.retain(|file| !deleted.contains(file));
    Ok(files)
}

pub fn committed_files(root: &Path) -> io::Result<Vec<String>> {
    names(root, &["ls-tree", "-r", "-z", "--name-only", "HEAD"])
}

/// The files that were added since a commit, and those that were deleted.
pub fn added_and_deleted_since(root: &Path, commit: &str) -> io::Result<[Vec<String>; 2]> {
    let args = ["diff-tree", "-r", "-z", "--name-status", "--diff-filter=AD", commit, "HEAD"];
    let (mut added, mut deleted) = (Vec::new(), Vec::new());
    for [status, path] in names(root, &args)?.as_chunks().0 {
        if status == "A" { &mut added } else { &mut deleted }.push(path.clone());
    }
    Ok([added, deleted])
}

/// The files that have any of these whole words, among those that are not ignored.
pub fn files_with(root: &Path, words: &[&str], pathspecs: &[String]) -> Vec<String> {
    let among = if root.join(".git").exists() { "--untracked" } else { "--no-index" };
    let options = "--exclude-standard --no-color --no-recurse-submodules -I -w -F -l -z";
    let mut args = vec!["grep", among];
    args.extend(options.split(' ').chain(words.iter().flat_map(|word| ["-e", word])));
    args.extend(["--"].into_iter().chain(pathspecs.iter().map(String::as_str)));
    // Git fails where no file has any.
    names(root, &args).unwrap_or_default()
}

fn names(root: &Path, args: &[&str]) -> io::Result<Vec<String>> {
    Ok(answer(root, args)?.split_terminator('\0').map(str::to_owned).collect())
}
