//! The rules that came from an instruction file, and whether the file still says them.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;
use wont_audit::directives;
use wont_core::note::{Card, Note, Scope};
use wont_core::spec::RuleSpec;
use wont_core::text::excerpt;
use wont_store::notes::Catalog;

use super::removal::{SeenLines, earlier_passages};
use super::sources::{self, Sources};
use crate::app::App;

/// How alike two wordings must be for one to count as an edit of the other.
const LEAST_LIKENESS: f64 = 0.5;

/// An active note with the keys `source` and `says`.
#[derive(Debug)]
pub struct Adopted {
    pub id: String,
    pub card: Card,
    pub file: String,
    pub line: usize,
    pub says: String,
    /// The sentence that the audit made of those words. A rule that was drafted by hand has none.
    pub reads_as: Option<String>,
    pub spec: RuleSpec,
}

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

impl Adopted {
    pub fn all(app: &App, catalog: &Catalog) -> Vec<Self> {
        let cards = catalog
            .cards
            .iter()
            .filter(|card| card.is_active() && card.rule.is_some() && card.scope != Scope::Builtin);
        cards.filter_map(|card| Self::of(app, card)).collect()
    }

    fn of(app: &App, card: &Card) -> Option<Self> {
        let note = Note::parse(&app.notes.text_of(card).ok()?).ok()?;
        let text = |key: &str| note.other.get(key)?.as_str().map(str::to_owned);
        let source = text("source")?;
        let (file, line) = source.rsplit_once(':')?;
        let (file, line, says, reads_as) =
            (file.to_owned(), line.parse().ok()?, text("says")?, text("reads-as"));
        Some(Self {
            id: card.id.clone(),
            card: card.clone(),
            file,
            line,
            says,
            reads_as,
            spec: note.spec,
        })
    }

    /// Whether this is the note for a proposal, even if the user has edited its rule since.
    pub fn stands_for(&self, sentence: &str, spec: &RuleSpec, scope: Scope) -> bool {
        let reaches = scope != Scope::Global || self.card.scope == Scope::Global;
        reaches && (self.reads_as.as_deref() == Some(sentence) || self.spec == *spec)
    }
}

pub fn drifted(app: &App, adopted: &[Adopted]) -> Vec<Drift> {
    if adopted.is_empty() { Vec::new() } else { drifted_among(app, adopted, &sources::find(app)) }
}

pub(super) fn drifted_among(app: &App, adopted: &[Adopted], sources: &Sources) -> Vec<Drift> {
    let (mut files, mut earlier) = (HashMap::new(), HashMap::new());
    let (mut drifted, mut seen) = (Vec::new(), SeenLines::read(app));
    for note in adopted {
        let path = sources::path_of(app, &note.file);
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
