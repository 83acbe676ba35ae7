//! Saving, showing, changing and forgetting notes.

pub mod agent;
mod change;
mod guidance;
mod limits;
mod naming;
mod remember;
mod request;
mod revision;
mod saved;
mod secrets;
mod sharing;
mod tool_input;
mod trial;
mod twins;
mod view;

use anyhow::{Result, anyhow};
use wont_core::note::Card;
use wont_store::notes::Catalog;

pub use self::change::{edit, forget, move_to, undo};
pub use self::naming::free_id;
pub use self::remember::{remember, save};
pub use self::request::{Request, key};
pub use self::saved::{Saved, marks};
pub use self::view::{Filter, Listing, Row, Shown, list, rule_in_words, show};

/// How many of a project's latest sessions may still be running.
const SESSIONS_AT_ONCE: usize = 16;
const REDACTED: &str = "Something that looked like a secret was replaced by a marker.";

/// The note of that id. The error names the nearest one, or the fault that keeps it from loading.
pub fn find<'a>(catalog: &'a Catalog, id: &str) -> Result<&'a Card> {
    catalog.find(id).ok_or_else(|| {
        if let Some(broken) = catalog.find_broken(id) {
            return anyhow!("{broken}; fix it with `wont edit {id}`");
        }
        let likeness = |card: &Card| strsim::jaro_winkler(&card.id, id);
        match catalog
            .cards
            .iter()
            .filter(|card| likeness(card) > 0.85)
            .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        {
            Some(nearest) => anyhow!("there is no note `{id}`; did you mean `{}`?", nearest.id),
            None => anyhow!("there is no note `{id}`; `wont list` shows them all"),
        }
    })
}

/// What is said when a change was made but git could not record it.
fn unrecorded(error: std::io::Error) -> String {
    format!("The change is made, but it cannot be undone: {error}")
}
