//! Adopted rules whose line in an instruction file has changed or gone.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;
use wont_audit::directives;
use wont_core::text::excerpt;

use super::adopted::Adopted;
use super::removal::{SeenLines, earlier_passages};
use super::sources::{self, Sources};
use crate::app::App;

/// How alike two wordings must be for one to count as an edit of the other.
const LEAST_LIKENESS: f64 = 0.5;

/// A rule whose source no longer says what it did.
#[derive(Debug, Serialize)]
pub struct Drift {
    pub id: String,
    /// Where the line is now, or was.
    pub source: String,
    pub said: String,
    /// `None` where the line is gone from what the agent is given.
    pub says: Option<String>,
}

impl fmt::Display for Drift {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, source, .. } = self;
        match &self.says {
            Some(says) => write!(
                out,
                "[{id}] came from {source}, which has changed: \"{}\"",
                excerpt(says, 80)
            ),
            None => write!(
                out,
                "[{id}] came from {source}, which is gone from the instructions; `wont forget {id}` drops the rule"
            ),
        }
    }
}

pub fn drifted(app: &App, adopted: &[Adopted]) -> Vec<Drift> {
    if adopted.is_empty() { Vec::new() } else { drifted_among(app, adopted, &sources::find(app)) }
}

pub(super) fn drifted_among(app: &App, adopted: &[Adopted], sources: &Sources) -> Vec<Drift> {
    let (mut files, mut earlier) = (HashMap::new(), HashMap::new());
    let (mut drifted, mut seen) = (Vec::new(), SeenLines::read(app));
    for note in adopted {
        let path = app.path_of(&note.file);
        let passages = files.entry(&note.file).or_insert_with(|| {
            let text = sources::read(app, &path);
            text.map(|text| directives::passages(&text.unwrap_or_default()))
        });
        // A file that cannot be read is reported as that.
        let Ok(passages) = passages else { continue };
        // A rule that was drafted by hand may come from any file.
        let is_dropped = note.reads_as.is_some() && sources.lack(&path);
        let is_in_file = passages.iter().any(|(_, words)| *words == note.says);
        if is_in_file && !is_dropped {
            seen.add(app, note);
            continue;
        }
        let mut was_committed = || {
            let passages =
                earlier.entry(&note.file).or_insert_with(|| earlier_passages(app, &path));
            !is_in_file && passages.contains(&note.says)
        };
        // A line that was never here may well stand on another branch or machine.
        if !seen.has(app, note) && !was_committed() {
            continue;
        }
        let passages = if is_dropped { &[][..] } else { passages };
        // Another rule's unchanged source is not what this line became.
        let unclaimed =
            passages.iter().filter(|(_, words)| adopted.iter().all(|other| other.says != *words));
        let likeness = |words: &str| strsim::sorensen_dice(words, &note.says);
        let nearest = unclaimed
            .filter(|(_, words)| likeness(words) >= LEAST_LIKENESS)
            .max_by(|a, b| likeness(&a.1).total_cmp(&likeness(&b.1)));
        drifted.push(Drift {
            id: note.id.clone(),
            source: format!("{}:{}", note.file, nearest.map_or(note.line, |(line, _)| *line)),
            said: note.says.clone(),
            says: nearest.map(|(_, words)| words.clone()),
        });
    }
    seen.keep(app);
    drifted
}

/// Has the lines of all adopted rules seen, where they are there.
pub(super) fn note_sources(app: &App) {
    drifted(app, &Adopted::all(app, &app.notes.catalog()));
}
