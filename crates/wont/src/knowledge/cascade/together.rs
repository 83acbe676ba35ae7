//! The files that git shows nearly always change with one.

use std::collections::BTreeMap;
use std::fmt;

use wont_core::world::Place;
use wont_store::git;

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
        let options = "--literal-pathspecs log --no-merges --no-renames --no-follow --no-show-signature --full-diff \
            --name-only -z --format=%x01 -n";
        let args: Vec<&str> =
            options.split_whitespace().chain([COMMITS_READ, range, "--", &file.path]).collect();
        git::query(&file.root, &args)
    };
    let log = log(&format!("{OLDEST}..HEAD")).or_else(|| log("HEAD")).unwrap_or_default();
    let commits = log.split('\u{1}').map(|commit| {
        commit
            .split('\0')
            .map(|name| name.trim_start_matches('\n'))
            .filter(|name| !name.is_empty())
            .collect()
    });
    let commits: Vec<Vec<&str>> =
        commits.filter(|it: &Vec<&str>| (1..=LARGEST_COMMIT).contains(&it.len())).collect();
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    commits.iter().flatten().for_each(|path| *counts.entry(path).or_default() += 1);
    counts.retain(|path, together| {
        *together >= FEWEST_TOGETHER
            && *together * 100 >= commits.len() * NEARLY_ALWAYS_PERCENT
            && *path != file.path
            && !is_lock_file(path)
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

/// A tool keeps those in step.
fn is_lock_file(path: &str) -> bool {
    [".lock", ".lockb", "-lock.json", "-lock.yaml", "go.sum"].iter().any(|end| path.ends_with(end))
}

impl fmt::Display for Companion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} ({} of {} commits)", self.path, self.together, self.commits)
    }
}
