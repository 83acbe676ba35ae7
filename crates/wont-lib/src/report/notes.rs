//! Each note, whole, with the address that the page gives it.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use jiff::civil::Date;
use serde::Serialize;
use wont_core::note::{Card, Kind, Scope, Status};
use wont_core::secrets::redact;
use wont_core::text::printable;
use wont_store::notes::Catalog;

use super::dates::Dates;
use crate::app::App;
use crate::map::{Links, top_topic};

#[derive(Serialize)]
pub struct Note {
    pub id: String,
    pub address: String,
    pub kind: Kind,
    pub status: Status,
    pub scope: Scope,
    pub topic: String,
    pub date: Date,
    /// Its first paragraph.
    pub text: String,
    pub front_matter: String,
    /// All of its Markdown.
    pub body: String,
    /// The addresses of the notes that it names.
    pub links: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rejected: Vec<String>,
    /// The address of the note that took its place, or its id where there is no such note any more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
}

/// A note's address is its id, so that it outlasts a move. A later note of the same id is `scope:id`.
pub(super) struct Addresses {
    shadowed: HashSet<PathBuf>,
    ids_of_own: HashSet<String>,
}

impl Addresses {
    pub fn of(catalog: &Catalog) -> Self {
        let (mut shadowed, mut ids_of_own) = (HashSet::new(), HashSet::new());
        for card in catalog.cards.iter().filter(|card| card.scope != Scope::Builtin) {
            if !ids_of_own.insert(card.id.clone()) {
                shadowed.insert(card.path.clone());
            }
        }
        Self { shadowed, ids_of_own }
    }

    pub fn of_card(&self, card: &Card) -> String {
        let is_shadowed = match card.scope {
            Scope::Builtin => self.ids_of_own.contains(&card.id),
            _ => self.shadowed.contains(&card.path),
        };
        if is_shadowed { format!("{}:{}", card.scope, card.id) } else { card.id.clone() }
    }
}

/// The active ones first, and then the latest.
pub(super) fn all(
    app: &App,
    catalog: &Catalog,
    dates: &Dates<'_>,
    addresses: &Addresses,
) -> Vec<Note> {
    let links = Links::of(catalog);
    let (mut notes, mut successors) = (Vec::new(), HashMap::new());
    for card in catalog.cards.iter().filter(|card| card.scope != Scope::Builtin) {
        let (text, address) = (app.note_text(card).unwrap_or_default(), addresses.of_card(card));
        if card.status != Status::Draft {
            successors.extend(text.list("supersedes").into_iter().map(|id| (id, address.clone())));
        }
        // A note that was written by hand has never been redacted.
        let clean = |text: &str| printable(&redact(text));
        notes.push(Note {
            id: card.id.clone(),
            address,
            kind: card.kind,
            status: card.status,
            scope: card.scope,
            topic: top_topic(card).to_owned(),
            date: dates.written(card, &text),
            text: card.summary.clone(),
            front_matter: clean(&text.yaml()),
            body: clean(text.body().trim()),
            links: links.from(card).map(|target| addresses.of_card(target)).collect(),
            rejected: card.decision.rejected.clone(),
            superseded_by: text.list("superseded-by").pop().map(|id| clean(&id)),
        });
    }
    for note in notes.iter_mut().filter(|note| note.superseded_by.is_none()) {
        note.superseded_by = successors.get(&note.id).filter(|it| **it != note.address).cloned();
    }
    notes.sort_by_key(|note| (note.status != Status::Active, Reverse(note.date)));
    notes
}
