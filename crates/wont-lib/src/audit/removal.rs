//! Whether the line that a rule came from was removed, or is only absent here: on an older branch,
//! or on another machine.

use std::collections::BTreeSet;
use std::path::Path;

use wont_audit::directives;
use wont_core::secrets::redact;
use wont_store::files;
use wont_store::ledger::ProjectFact;

use super::adopted::Adopted;
use crate::app::App;

const COMMITS_SEARCHED: &str = "--max-count=50";

/// The lines that this machine has seen in their files, each on a branch of a worktree.
pub(super) struct SeenLines {
    seen: BTreeSet<String>,
    new: Vec<String>,
}

impl SeenLines {
    pub fn read(app: &App) -> Self {
        Self { seen: app.project_ledger().state().sources, new: Vec::new() }
    }

    pub fn add(&mut self, app: &App, note: &Adopted) {
        let key = key(app, note);
        if !self.seen.contains(&key) {
            self.new.push(key);
        }
    }

    pub fn has(&self, app: &App, note: &Adopted) -> bool {
        self.seen.contains(&key(app, note))
    }

    /// If this fails, the next look at the files sees the same lines.
    pub fn keep(self, app: &App) {
        app.record(&Vec::from_iter(
            self.new.into_iter().map(|line| ProjectFact::SawSource { line }),
        ));
    }
}

/// The passages that the file has had in the commits that led to this worktree's.
pub(super) fn earlier_passages(app: &App, file: &Path) -> BTreeSet<String> {
    let Ok(inside) = file.strip_prefix(&app.project.root) else { return BTreeSet::new() };
    let name = inside.to_string_lossy();
    // With this much context, each patch holds the whole file.
    let patches = ["-p", "--unified=1000000", "--no-color", "--no-ext-diff", "--no-textconv"];
    let log = [&["log", COMMITS_SEARCHED, "--format=%x00"], &patches[..], &["--", &name]].concat();
    let log = wont_git::query(&app.project.root, &log).unwrap_or_default();
    let mut passages = BTreeSet::new();
    for patch in log.split('\0') {
        let lines = patch.lines().skip_while(|line| !line.starts_with("@@")).skip(1);
        let kept = lines.filter_map(|line| line.strip_prefix([' ', '+']));
        let text = kept.collect::<Vec<_>>().join("\n");
        passages.extend(directives::passages(&redact(&text)).into_iter().map(|(_, words)| words));
    }
    passages
}

fn key(app: &App, note: &Adopted) -> String {
    sighting(app, &app.path_of(&note.file), &note.says)
}

/// Stands for a line that was seen in a file, on this machine and on this branch.
pub fn sighting(app: &App, path: &Path, says: &str) -> String {
    let branch = app.project.branch().filter(|_| path.starts_with(&app.project.root));
    files::digest(format!("{} {branch:?} {says}", path.display()))
}
