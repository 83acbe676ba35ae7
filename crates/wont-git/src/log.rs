//! Commits.

use std::io;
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

/// When commits were made in this worktree, in seconds. Those that were fetched are not among them.
pub fn commit_times(root: &Path) -> Vec<i64> {
    let args = ["log", "--walk-reflogs", "-n", "1000", "--no-show-signature", "--format=%ct %gs"];
    let log = query(root, &args).unwrap_or_default();
    log.lines().filter_map(|line| line.split_once(" commit")?.0.parse().ok()).collect()
}
