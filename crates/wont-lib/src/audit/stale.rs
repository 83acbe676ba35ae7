//! Files and scripts that the instructions cite, and that are not there.

use std::cell::LazyCell;
use std::collections::HashSet;

use serde::Serialize;
use wont_audit::directives::{Cited, Runner};
use wont_core::note::Scope;
use wont_store::files;

use super::sources::Source;
use crate::app::App;

/// How far back to look for a file's deletion.
const COMMITS_SEARCHED: &str = "--max-count=2000";

#[derive(Debug, Serialize)]
pub struct Missing {
    pub source: String,
    pub cited: String,
}

pub fn missing(app: &App, sources: &[Source], project_files: &[String]) -> Vec<Missing> {
    let root = &app.project.root;
    let deleted = LazyCell::new(|| {
        let log = [
            "log",
            COMMITS_SEARCHED,
            "--diff-filter=D",
            "--no-renames",
            "--name-only",
            "--format=",
            "-z",
        ];
        wont_git::query(root, &log).unwrap_or_default()
    });
    let present = LazyCell::new(|| endings(project_files.iter().map(String::as_str)));
    let once_present = LazyCell::new(|| endings(deleted.split(['\0', '\n'])));
    let is_missing_path = |source: &Source, path: &str| {
        let name = path.trim_end_matches('/');
        let bases = [root.as_path(), source.path.parent().unwrap_or(root)];
        // Git goes on listing a file until its deletion is staged.
        let is_listed_whole =
            project_files.binary_search_by(|listed| listed.as_str().cmp(name)).is_ok();
        if bases.iter().any(|base| base.join(name).exists())
            || present.contains(name) && !is_listed_whole
        {
            return false;
        }
        // A path that never existed may be an example, another project's, or something to create.
        let (folder, file) = name.rsplit_once('/').unwrap_or_default();
        let is_made_up = ["my", "your", "foo", "example"]
            .iter()
            .any(|start| file.to_lowercase().starts_with(start));
        let is_due = file.contains('.')
            && !is_made_up
            && (file.ends_with(".sh") || root.join(folder).is_dir());
        // Not `origin/main`.
        let is_surely_a_path = file.contains('.') || path.ends_with('/');
        let is_ours = is_listed_whole || is_due || is_surely_a_path && once_present.contains(name);
        is_ours && wont_git::query(root, &["check-ignore", "--no-index", "--", path]).is_none()
    };
    let manifests = [Runner::Package, Runner::Make, Runner::Just].map(|runner| {
        LazyCell::new(move || {
            let own = project_files
                .iter()
                .filter(|path| runner.reads(path.rsplit('/').next().unwrap_or(path)));
            own.filter(|path| root.join(path).is_file())
                .filter_map(|path| files::read_text(&root.join(path)).ok())
                .collect::<Vec<_>>()
        })
    });
    let mut seen = HashSet::new();
    let mut missing = Vec::new();
    for source in sources
        .iter()
        .filter(|source| source.scope == Scope::Project && source.path.starts_with(root))
    {
        for mention in source.mentions() {
            let cited = match mention.cited {
                Cited::Path(path) if is_missing_path(source, &path) => path,
                Cited::Script { runner, name, command }
                    if runner.lacks(&name, &manifests[runner as usize]) =>
                {
                    command
                }
                _ => continue,
            };
            if seen.insert(cited.clone()) {
                missing.push(Missing { source: source.at(mention.line), cited });
            }
        }
    }
    missing
}

/// Each run of whole names within the paths, since people cite from whichever folder they are
/// thinking of.
fn endings<'a>(paths: impl Iterator<Item = &'a str>) -> HashSet<&'a str> {
    let mut found = HashSet::new();
    for path in paths {
        let slashes = || path.match_indices('/').map(|(at, _)| at);
        for end in slashes().chain([path.len()]).rev() {
            // A folder that is known has all of its own endings in already.
            if !found.insert(&path[..end]) && end < path.len() {
                break;
            }
            found.extend(slashes().filter(|&at| at < end).map(|at| &path[at + 1..end]));
        }
    }
    found
}
