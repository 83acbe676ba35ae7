//! What changed in the notes, and when, as git has it.

use jiff::Timestamp;
use serde::Serialize;
use wont_core::note::Scope;
use wont_core::secrets::redact;
use wont_core::text::excerpt;

use crate::app::App;

const MOST_CHANGES: usize = 10;

/// The latest first.
#[derive(Debug, Default, Serialize)]
#[serde(transparent)]
pub struct AuditLog(pub Vec<Change>);

#[derive(Debug, PartialEq, Serialize)]
pub struct Change {
    pub at: Timestamp,
    pub commit: String,
    pub author: String,
    pub subject: String,
}

/// For the files that `glob` matches in these scopes' folders. Shared notes have the project's own log.
pub fn audit_log(app: &App, scopes: &[Scope], glob: &str) -> AuditLog {
    let (most, pathspec) = (format!("--max-count={MOST_CHANGES}"), format!(":(glob,icase){glob}"));
    let folders =
        scopes.iter().map(|scope| app.notes.folder(*scope)).filter(|folder| folder.is_dir());
    let logs = folders.flat_map(|folder| wont_git::log(folder, &[&most, "--", &pathspec]));
    let mut changes: Vec<Change> = logs.flatten().map(Change::of).collect();
    changes.sort_by_key(|change| std::cmp::Reverse(change.at));
    changes.dedup();
    changes.truncate(MOST_CHANGES);
    AuditLog(changes)
}

impl Change {
    fn of(commit: wont_git::Commit) -> Self {
        Self {
            at: commit.at,
            commit: commit.short_id,
            author: excerpt(&commit.author, 40),
            subject: excerpt(&redact(&commit.subject), 100),
        }
    }
}
