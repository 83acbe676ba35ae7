//! Side branches, and whether the main line has taken them in.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::command::query;
use crate::status::PATHS_A_CALL;
use crate::worktree::Worktree;

const MAIN_BRANCHES: [&str; 4] = ["main", "master", "trunk", "develop"];
const SHORTEST_TELLING_SUBJECT: usize = 16;

/// What became of a branch that is no longer open.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fate {
    Merged,
    /// It was deleted with its work.
    Dropped,
}

/// Whether the worktree is on a side branch that the main line has taken in since that time.
pub fn is_merged_since(worktree: &Worktree, since: Timestamp) -> bool {
    worktree.branch().is_some_and(|branch| !MAIN_BRANCHES.contains(&branch.as_str()))
        && has_main_line_moved(worktree, since)
        && is_merged(&worktree.root, "HEAD", &main_lines(&worktree.root))
}

/// Told without starting git, and true where in doubt.
pub fn has_main_line_moved(worktree: &Worktree, since: Timestamp) -> bool {
    worktree.may_have_moved(main_references().as_flattened(), since)
}

/// The branch that is checked out, if there is a main line and this is not it.
pub fn side_branch(worktree: &Worktree) -> Option<String> {
    let branch = worktree.branch().filter(|branch| !MAIN_BRANCHES.contains(&branch.as_str()))?;
    let lines = main_lines(&worktree.root);
    let is_default = lines.contains(&format!("refs/remotes/origin/{branch}"));
    (!lines.is_empty() && !is_default).then_some(branch)
}

/// What became of each branch that is no longer open. One that is gone without a trace was most
/// likely squashed, and what is `known` of a gone one stands, since git's reflog forgets.
pub fn fates(
    root: &Path,
    branches: &BTreeSet<&str>,
    known: impl Fn(&str) -> Option<Fate>,
) -> BTreeMap<String, Fate> {
    let lines = main_lines(root);
    let all = query(
        root,
        &[
            "for-each-ref",
            "--format=%(refname) %(upstream:track)",
            "refs/heads",
            "refs/remotes/origin",
        ],
    );
    let all = all.unwrap_or_default();
    let moves = LazyCell::new(|| {
        query(root, &["reflog", "show", "--format=%H %gs", "HEAD", "--"]).unwrap_or_default()
    });
    let fate = |branch: &str| {
        let names = [format!("refs/heads/{branch}"), format!("refs/remotes/origin/{branch}")];
        let mut tips = all.lines().filter_map(|line| line.split_once(' '));
        let is_in_a_line = |tip: &str| is_merged(root, tip, &lines);
        if let Some((tip, track)) = tips.find(|(name, _)| names.iter().any(|own| own == name)) {
            let is_merged = track == "[gone]" || (has_moved(root, tip) && is_in_a_line(tip));
            return is_merged.then_some(Fate::Merged);
        }
        let known = known(branch);
        if known == Some(Fate::Merged) {
            return known;
        }
        Some(match last_tip(&moves, branch) {
            Some(tip) if is_in_a_line(tip) => Fate::Merged,
            Some(_) => Fate::Dropped,
            None => known.unwrap_or(Fate::Merged),
        })
    };
    branches.iter().filter_map(|&branch| Some((branch.to_owned(), fate(branch)?))).collect()
}

fn is_merged(root: &Path, tip: &str, lines: &[String]) -> bool {
    lines.iter().any(|line| is_taken_in(root, tip, line))
}

fn main_references() -> [[String; 2]; 4] {
    MAIN_BRANCHES.map(|name| [format!("refs/heads/{name}"), format!("refs/remotes/origin/{name}")])
}

fn main_lines(root: &Path) -> Vec<String> {
    let names = main_references();
    let mut args =
        vec!["for-each-ref", "--format=%(if)%(symref)%(then)%(symref)%(else)%(refname)%(end)"];
    args.extend(
        names.as_flattened().iter().map(String::as_str).chain(["refs/remotes/origin/HEAD"]),
    );
    query(root, &args).unwrap_or_default().lines().map(str::to_owned).collect()
}

/// Where a deleted branch stood when it was last left.
fn last_tip<'a>(moves: &'a str, branch: &str) -> Option<&'a str> {
    let leaving = format!(" checkout: moving from {branch} to ");
    moves.lines().skip_while(|line| !line.contains(&leaving)).nth(1)?.split(' ').next()
}

/// The main line holds a branch that has only just been made, and has taken nothing in.
fn has_moved(root: &Path, tip: &str) -> bool {
    let log =
        query(root, &["reflog", "show", "--format=%gs", "-n", "2", tip, "--"]).unwrap_or_default();
    !(log.lines().count() == 1 && log.starts_with("branch: Created from"))
}

/// By a merge, or else by a squash or a rebase, which leave every file as the branch has it until
/// the main line moves on.
fn is_taken_in(root: &Path, tip: &str, line: &str) -> bool {
    let differing =
        |args: &[&str]| query(root, &[&["diff-tree", "-r", "--name-only"], args].concat());
    let Some(own) = differing(&["--merge-base", line, tip]) else { return false };
    let own: HashSet<&str> = own.lines().collect();
    if own.is_empty() {
        return query(root, &["merge-base", "--is-ancestor", tip, line]).is_some();
    }
    differing(&[line, tip]).is_some_and(|files| !files.lines().any(|file| own.contains(file)))
        || left_a_trace(root, tip, line, &own).unwrap_or_default()
}

/// Whether a later commit of the main line, to the branch's files, has one of them as the branch
/// left it, or repeats one of its subjects.
fn left_a_trace(root: &Path, tip: &str, line: &str, files: &HashSet<&str>) -> Option<bool> {
    let log = |range: String, format: &[&str]| {
        let options = ["--literal-pathspecs", "log", "--no-show-signature", "--no-renames", &range];
        let files: Vec<&str> = files.iter().copied().take(PATHS_A_CALL).collect();
        query(root, &[&options, format, &["--raw", "--no-abbrev", "--"], &files].concat())
    };
    let own = log(format!("{line}..{tip}"), &["--format=%s"])?;
    let later = log(format!("{tip}..{line}"), &["--format=%B"])?;
    // A changed file's line is `:MODE MODE OLD NEW STATUS`.
    let is_a_trace = |entry: &str| match entry.strip_prefix(':') {
        Some(change) => change.split(' ').nth(3).is_some_and(|content| {
            content.contains(|digit| digit != '0') && later.contains(content)
        }),
        None => entry.len() >= SHORTEST_TELLING_SUBJECT && later.contains(entry),
    };
    Some(own.lines().any(is_a_trace))
}
