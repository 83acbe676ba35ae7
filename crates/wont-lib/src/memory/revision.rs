//! What the agent leaves unsaid when it saves a correction: which rule it rewords, and that the rule should hold.

use wont_core::learning::rewording::{self, REACH_KEYS};
use wont_core::note::{Card, Kind, Note, Scope, Status};
use wont_core::spec::Action;
use wont_store::notes::Catalog;

use super::{Request, limits, twins};
use crate::app::App;

pub(super) fn complete(app: &App, catalog: &Catalog, request: &mut Request) {
    let note_of = |card: &Card| Note::parse(&app.notes.text_of(card).ok()?).ok();
    let named = request.id.as_deref().and_then(|id| catalog.find(id));
    let new = Note::parse(&request.text.to_string()).ok();
    let mut old = named.and_then(note_of);
    if let Some(new) = new.as_ref().filter(|new| {
        request.id.is_none() && new.supersedes.is_empty() && new.status == Status::Active
    }) {
        let may_be_reworded = |card: &&Card| {
            let is_order = card.forbids()
                || (card.rule.is_none()
                    && (card.kind == Kind::Correction || card.follows.is_some()));
            is_order && limits::is_agents_own(card) && card.until.is_some() == new.until.is_some()
        };
        let examples = app.examples();
        let reworded =
            twins::neighbours(catalog, Scope::Project).filter(may_be_reworded).find_map(|card| {
                let note = note_of(card)?;
                Some((card, rewording::as_change_of(&note, new, &request.text, &examples)?, note))
            });
        if let Some((card, change, note)) = reworded {
            (request.id, request.text, old) = (Some(card.id.clone()), change, Some(note));
            // Near misses of the old rule need not be ones of the new.
            if !request.text.has("keeps")
                && old.as_ref().is_some_and(|old| {
                    old.spec.when != new.spec.when || old.spec.pattern != new.spec.pattern
                })
            {
                request.text.set_yaml("keeps", "");
            }
        }
    } else if named.is_some()
        && ["when", "breaks"].iter().all(|key| request.text.has(key))
        && !request.text.body().trim().is_empty()
    {
        // A rule that is given whole replaces the old one, with the keys that it leaves out.
        let left_out = Vec::from_iter(REACH_KEYS.iter().filter(|key| !request.text.has(key)));
        left_out.into_iter().for_each(|key| request.text.set_yaml(key, ""));
    }
    // What is only told arrives after the mistake has been made again.
    let is_correction = [&new, &old]
        .into_iter()
        .flatten()
        .any(|note| note.kind == Kind::Correction || note.follows.is_some());
    let forbids =
        new.and_then(|new| new.rule).is_some_and(|rule| rule.forbids || !rule.needs.is_empty());
    if is_correction
        && forbids
        && !request.text.has("action")
        && old.is_none_or(|old| old.rule.is_none())
    {
        request.text.set("action", Action::Remind);
    }
}
