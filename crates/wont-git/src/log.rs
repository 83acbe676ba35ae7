//! Commits.

use std::collections::{HashMap, HashSet};
use std::io;
use std::iter::successors;
use std::path::Path;

use jiff::Timestamp;

use crate::command::{answer, query};

#[derive(Debug, PartialEq)]
pub struct Commit {
    pub id: String,
    pub short_id: String,
    pub at: Timestamp,
    pub author: String,
    pub subject: String,
    /// Empty unless they were asked for.
    pub files: Vec<String>,
}

/// The commits that `git log` lists for these arguments, the latest first.
pub fn log(folder: &Path, args: &[&str]) -> io::Result<Vec<Commit>> {
    commits(folder, &[&["log"], args].concat())
}

/// The same with each commit's files. Paths among the arguments are no patterns.
pub fn log_with_files(folder: &Path, args: &[&str]) -> io::Result<Vec<Commit>> {
    let log = ["--literal-pathspecs", "log", "--no-renames", "--no-follow", "--name-only"];
    commits(folder, &[&log, args].concat())
}

fn commits(folder: &Path, args: &[&str]) -> io::Result<Vec<Commit>> {
    let format = ["--no-show-signature", "-z", "--format=%x01%H%x00%h%x00%ct%x00%aN%x00%s"];
    let (options, paths) =
        args.split_at(args.iter().position(|arg| *arg == "--").unwrap_or(args.len()));
    let log = answer(folder, &[options, &format, paths].concat())?;
    let commit = |entry: &str| {
        let mut fields = entry.split_terminator('\0').map(|field| field.trim_start_matches('\n'));
        Some(Commit {
            id: fields.next()?.to_owned(),
            short_id: fields.next()?.to_owned(),
            at: Timestamp::from_second(fields.next()?.parse().ok()?).ok()?,
            author: fields.next()?.to_owned(),
            subject: fields.next()?.to_owned(),
            files: fields.map(str::to_owned).collect(),
        })
    };
    Ok(log.split('\u{1}').filter_map(commit).collect())
}

/// A commit that was made in this worktree, and not fetched.
pub struct MadeCommit {
    /// In seconds.
    pub at: i64,
    /// Whether a reset or an amendment has taken it back. One that was rebased or squashed still stands.
    pub is_undone: bool,
}

pub fn commits_made(root: &Path) -> Vec<MadeCommit> {
    let format = "--format=%ct%x00%H%x00%P%x00%gs";
    let args = ["log", "--walk-reflogs", "-n", "1000", "--no-show-signature", format];
    let log = query(root, &args).unwrap_or_default();
    let (mut made, mut undone) = (Vec::new(), HashSet::new());
    let (mut parents, mut head) = (HashMap::new(), "");
    for line in log.lines().rev() {
        let [at, id, its_parents, step] = Vec::from_iter(line.split('\0'))[..] else { continue };
        parents.insert(id, its_parents.split(' ').next().unwrap_or_default());
        let ancestry = |from| successors(Some(from), |id| parents.get(id).copied());
        if step.starts_with("commit") {
            made.extend(at.parse().map(|at| (id, at)));
            undone.remove(id);
        }
        if step.starts_with("commit (amend)") && head != id {
            undone.insert(head);
        } else if step.starts_with("reset") && ancestry(head).any(|earlier| earlier == id) {
            undone.extend(ancestry(head).take_while(|later| *later != id));
        } else if step.starts_with("reset") {
            for back in ancestry(id) {
                undone.remove(back);
            }
        }
        head = id;
    }
    // A commit that is made again within its second has the same id.
    let mut seen = HashSet::new();
    let commit = |(id, at)| MadeCommit { at, is_undone: undone.contains(id) || !seen.insert(id) };
    made.into_iter().map(commit).collect()
}
