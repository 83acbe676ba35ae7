//! All that rules are made from: the instruction files by passage, what recurs, and the agent's drafts.

use std::collections::{HashMap, HashSet};

use wont_audit::directives::{self, Located, Proposal};
use wont_core::learning::recurring::Recurrence;
use wont_store::files;

use super::drafts::Drafts;
use super::history;
use super::sources::{self, Source, Sources};
use crate::app::App;

pub struct Material {
    pub sources: Sources,
    /// For each file, in the order of `sources`.
    pub passages: Vec<Vec<Passage>>,
    pub recurring: Vec<Recurrence>,
    pub drafts: Drafts,
}

pub struct Passage {
    pub located: Located,
    /// Stays the same until its words change, or those that it stands under.
    pub key: String,
    /// What the grammar made of it.
    pub proposals: Vec<Proposal>,
    /// Whether it tells the agent something that those do not cover.
    pub is_unchecked: bool,
}

impl Material {
    pub fn gather(app: &App) -> Self {
        let sources = sources::find(app);
        let recurring = history::recurring(app).unwrap_or_else(|error| {
            // The replay reports it, since it reads the same history.
            tracing::debug!("history was not read: {error:#}");
            Vec::new()
        });
        let passages = sources.files.iter().map(passages_of).collect();
        Self { sources, passages, recurring, drafts: Drafts::read(app) }
    }

    pub fn files(&self) -> impl Iterator<Item = (&Source, &[Passage])> {
        self.sources.files.iter().zip(self.passages.iter().map(Vec::as_slice))
    }
}

pub fn key_of(recurrence: &Recurrence) -> String {
    files::digest(&recurrence.key)
}

fn passages_of(source: &Source) -> Vec<Passage> {
    let (mut proposals, mut unchecked) = (HashMap::new(), HashSet::new());
    for directive in source.directives() {
        let place = (*directive.lines.start(), directive.words);
        if directive.proposals.is_empty() {
            unchecked.insert(place);
        } else {
            proposals.insert(place, directive.proposals);
        }
    }
    let passage = |located: Located| {
        let Located { lines, words, lead, .. } = &located;
        let place = (*lines.start(), words.clone());
        Passage {
            key: files::digest(format!("{} {:?} {lead} {words}", source.name, source.reach.globs)),
            proposals: proposals.remove(&place).unwrap_or_default(),
            is_unchecked: unchecked.contains(&place),
            located,
        }
    };
    let located = if source.is_data() { Vec::new() } else { directives::located(&source.text) };
    located.into_iter().map(passage).collect()
}
