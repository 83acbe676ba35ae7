//! The files that git shows nearly always change with one.

use std::collections::BTreeMap;
use std::fmt;

use wont_core::place::Place;
use wont_guards::loses_work::is_lock_file;

/// Older habits say little, and walking all of a long history takes seconds.
const OLDEST: &str = "HEAD~3000";
const COMMITS_READ: &str = "30";
/// A larger commit is a sweep, which ties nothing together.
const LARGEST_COMMIT: usize = 20;
const FEWEST_TOGETHER: usize = 4;
const NEARLY_ALWAYS_PERCENT: usize = 75;

pub struct Companion {
    pub path: String,
    together: usize,
    commits: usize,
}

/// The closest first.
pub fn companions(file: &Place) -> Vec<Companion> {
    let log = |range: &str| {
        let args = ["--no-merges", "--full-diff", "-n", COMMITS_READ, range, "--", &file.path];
        wont_git::log_with_files(&file.root, &args)
    };
    let mut commits = log(&format!("{OLDEST}..HEAD")).or_else(|_| log("HEAD")).unwrap_or_default();
    commits.retain(|commit| (1..=LARGEST_COMMIT).contains(&commit.files.len()));
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for path in commits.iter().flat_map(|commit| &commit.files) {
        *counts.entry(path).or_default() += 1;
    }
    counts.retain(|path, together| {
        *together >= FEWEST_TOGETHER
            && *together * 100 >= commits.len() * NEARLY_ALWAYS_PERCENT
            && *path != file.path
            // A tool keeps those in step.
            && !is_lock_file(path.as_ref())
            && file.root.join(path).exists()
    });
    let companion = |(path, together): (&str, usize)| Companion {
        path: path.to_owned(),
        together,
        commits: commits.len(),
    };
    let mut companions: Vec<Companion> = counts.into_iter().map(companion).collect();
    companions.sort_by_key(|companion| std::cmp::Reverse(companion.together));
    companions
}

impl fmt::Display for Companion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} ({} of {} commits)", self.path, self.together, self.commits)
    }
}
