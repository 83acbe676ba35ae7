//! What changed in the notes, and when, as git has it.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;
use wont_core::note::Scope;
use wont_core::secrets::redact;
use wont_core::text::excerpt;
use wont_store::git;

use crate::app::{self, App};

const MOST_CHANGES: usize = 10;

/// The latest first.
#[derive(Debug, Default, Serialize)]
#[serde(transparent)]
pub struct AuditLog(Vec<Change>);

#[derive(Debug, PartialEq, Serialize)]
struct Change {
    at: Timestamp,
    commit: String,
    author: String,
    subject: String,
}

/// For the files that `glob` matches in these scopes' folders. Shared notes have the project's own log.
pub fn audit_log(app: &App, scopes: &[Scope], glob: &str) -> AuditLog {
    let (most, pathspec) = (format!("--max-count={MOST_CHANGES}"), format!(":(glob,icase){glob}"));
    let args =
        ["log", "--no-show-signature", "--format=%ct%x09%h%x09%aN%x09%s", &most, "--", &pathspec];
    let folders =
        scopes.iter().map(|scope| app.notes.folder(*scope)).filter(|folder| folder.is_dir());
    let logs: Vec<String> = folders.filter_map(|folder| git::query(folder, &args)).collect();
    let mut changes: Vec<Change> =
        logs.iter().flat_map(|log| log.lines()).filter_map(Change::parse).collect();
    changes.sort_by_key(|change| std::cmp::Reverse(change.at));
    changes.dedup();
    changes.truncate(MOST_CHANGES);
    AuditLog(changes)
}

impl Change {
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.splitn(4, '\t');
        Some(Self {
            at: Timestamp::from_second(fields.next()?.parse().ok()?).ok()?,
            commit: fields.next()?.to_owned(),
            author: excerpt(fields.next()?, 40),
            subject: excerpt(&redact(fields.next()?), 100),
        })
    }
}

impl fmt::Display for AuditLog {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.is_empty() {
            writeln!(out, "\nLatest changes")?;
        }
        let zone = app::time_zone();
        self.0.iter().try_for_each(|Change { at, commit, author, subject }| {
            writeln!(
                out,
                "  {} {commit} {author}: {subject}",
                zone.to_datetime(*at).strftime("%F %R")
            )
        })
    }
}
