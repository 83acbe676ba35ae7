//! All that rules are made from: the instruction files by passage, what recurs, and the agent's drafts.

use std::collections::HashMap;

use wont_audit::directives::{self, Directive, Located};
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
    pub directive: Option<Directive>,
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
    let directives = source.directives().into_iter();
    let mut directives: HashMap<_, _> =
        directives.map(|it| ((*it.lines.start(), it.words.clone()), it)).collect();
    let passage = |located: Located| Passage {
        key: files::digest(format!(
            "{} {:?} {} {}",
            source.name, source.reach.globs, located.lead, located.words
        )),
        directive: directives.remove(&(*located.lines.start(), located.words.clone())),
        located,
    };
    let located = if source.is_data() { Vec::new() } else { directives::located(&source.text) };
    located.into_iter().map(passage).collect()
}
