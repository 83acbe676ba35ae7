//! Side branches, and whether the main line has taken them in.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use wont_store::git;

use crate::app::App;

pub const MAIN_BRANCHES: [&str; 4] = ["main", "master", "trunk", "develop"];

/// The branch that is checked out, if there is a main line and this is not it.
pub fn side_branch(app: &App) -> Option<String> {
    let branch = app.project.branch().filter(|branch| !MAIN_BRANCHES.contains(&branch.as_str()))?;
    let lines = main_lines(&app.project.root);
    let is_default = lines.contains(&format!("refs/remotes/origin/{branch}"));
    (!lines.is_empty() && !is_default).then_some(branch)
}

/// Those that are merged or gone. A branch that is gone was most likely squashed.
pub fn merged(root: &Path, branches: &BTreeSet<&str>) -> BTreeSet<String> {
    if branches.is_empty() {
        return BTreeSet::new();
    }
    let lines = main_lines(root);
    let all = git::query(
        root,
        &[
            "for-each-ref",
            "--format=%(refname) %(upstream:track)",
            "refs/heads",
            "refs/remotes/origin",
        ],
    );
    let all = all.unwrap_or_default();
    let is_merged = |branch: &&&str| {
        let names = [format!("refs/heads/{branch}"), format!("refs/remotes/origin/{branch}")];
        let mut tips = all.lines().filter_map(|line| line.split_once(' '));
        tips.find(|(name, _)| names.iter().any(|own| own == name)).is_none_or(|(tip, track)| {
            track == "[gone]"
                || (has_moved(root, tip) && lines.iter().any(|line| is_taken_in(root, tip, line)))
        })
    };
    branches.iter().filter(is_merged).map(|branch| (*branch).to_owned()).collect()
}

fn main_lines(root: &Path) -> Vec<String> {
    let names = MAIN_BRANCHES
        .map(|name| [format!("refs/heads/{name}"), format!("refs/remotes/origin/{name}")]);
    let mut args =
        vec!["for-each-ref", "--format=%(if)%(symref)%(then)%(symref)%(else)%(refname)%(end)"];
    args.extend(
        names.as_flattened().iter().map(String::as_str).chain(["refs/remotes/origin/HEAD"]),
    );
    git::query(root, &args).unwrap_or_default().lines().map(str::to_owned).collect()
}

/// The main line holds a branch that has only just been made, and has taken nothing in.
fn has_moved(root: &Path, tip: &str) -> bool {
    let log = git::query(root, &["reflog", "show", "--format=%gs", "-n", "2", tip, "--"])
        .unwrap_or_default();
    !(log.lines().count() == 1 && log.starts_with("branch: Created from"))
}

/// By a merge, or else by a squash or a rebase, which leave every file as the branch has it.
fn is_taken_in(root: &Path, tip: &str, line: &str) -> bool {
    let differing =
        |args: &[&str]| git::query(root, &[&["diff-tree", "-r", "--name-only"], args].concat());
    let Some(own) = differing(&["--merge-base", line, tip]) else { return false };
    let own: HashSet<&str> = own.lines().collect();
    if own.is_empty() {
        return git::query(root, &["merge-base", "--is-ancestor", tip, line]).is_some();
    }
    differing(&[line, tip]).is_some_and(|files| !files.lines().any(|file| own.contains(file)))
}
