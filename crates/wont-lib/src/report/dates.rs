//! When each note was first written, and when it became a rule. Both go by its id, so a move changes neither.

use std::collections::HashMap;
use std::path::Path;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use wont_core::note::{Card, NoteText, Scope};

use crate::app::App;

/// Git and the notes' cards keep whole seconds, so what they date may have come this much later.
const PRECISION: SignedDuration = SignedDuration::from_secs(1);

pub(super) struct Dates<'a> {
    app: &'a App,
    added: HashMap<String, Timestamp>,
    given_a_trigger: HashMap<String, Timestamp>,
}

impl<'a> Dates<'a> {
    pub fn new(app: &'a App) -> Self {
        Self {
            app,
            added: first_commits(app, "--diff-filter=A"),
            given_a_trigger: first_commits(app, "-G^[Ww]hen *:"),
        }
    }

    /// The note's own `date`, or else the first sign of it in git or on the disk.
    pub fn written(&self, card: &Card, text: &NoteText) -> Date {
        stated(text).unwrap_or_else(|| self.app.day(first_sign(card, &self.added)))
    }

    /// A time by which the note had its `when`. Its `date` tells of what it says, which may be far older.
    pub fn rule_since(&self, card: &Card) -> Timestamp {
        first_sign(card, &self.given_a_trigger) + PRECISION
    }
}

fn stated(text: &NoteText) -> Option<Date> {
    text.list("date").pop()?.parse().ok()
}

fn first_sign(card: &Card, commits: &HashMap<String, Timestamp>) -> Timestamp {
    let modified = Timestamp::from_second(card.modified).unwrap_or_default();
    commits.get(&card.id).map_or(modified, |commit| modified.min(*commit))
}

/// By a note's id: the earliest commit, in any scope of this project, that passes a filter of `git log`.
fn first_commits(app: &App, filter: &str) -> HashMap<String, Timestamp> {
    let mut first = HashMap::new();
    for scope in [Scope::Project, Scope::Global, Scope::Shared] {
        let folder = app.notes.folder(scope);
        if !folder.is_dir() {
            continue;
        }
        for commit in wont_git::log_with_files(folder, &[filter, "--", "."]).unwrap_or_default() {
            for id in commit.files.iter().filter_map(|name| Path::new(name).file_stem()?.to_str()) {
                let earliest = first.entry(id.to_owned()).or_insert(commit.at);
                *earliest = commit.at.min(*earliest);
            }
        }
    }
    first
}
