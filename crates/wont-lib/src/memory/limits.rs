//! What the agent may save without the user's yes, and what it may not even with one.

use anyhow::{Result, ensure};
use wont_core::note::{Author, Card, Kind, Note, NoteText, Scope, Status};
use wont_core::spec::Action;
use wont_store::notes::Catalog;

use super::Request;

/// Turns the agent's request into one that it may make, and says so where that is another.
pub(super) fn impose(catalog: &Catalog, request: &mut Request) -> Result<Option<String>> {
    let text = &mut request.text;
    text.set("by", Author::Agent);
    let named = request.id.iter().cloned().chain(text.list("supersedes"));
    let Some(card) = named.filter_map(|id| catalog.find(&id)).find(|card| !is_agents_own(card))
    else {
        return Ok(None);
    };
    let id = &card.id;
    let status = text.list("status").pop().and_then(|status| status.parse::<Status>().ok());
    let ending = status.filter(|status| status.has_ended());
    if text.body().trim().is_empty() {
        ensure!(
            ending.is_some(),
            "[{id}] can be changed only by the user; say in `text` what is true now"
        );
        text.set_body(&ending.unwrap_or(Status::Archived).as_correction_of(id));
    }
    // That was meant for the note. Its correction has to be active to be of any use.
    if ending.is_some() {
        text.remove("status");
    }
    text.remove("supersedes");
    text.set("kind", Kind::Correction);
    text.set("corrects", id);
    (request.id, request.topic) = (None, Some(card.topic.clone()));
    Ok(Some(format!(
        "[{id}] can be changed only by the user, so this was saved beside it as a correction."
    )))
}

/// A question on one note cannot show that another is switched off by it.
pub(super) fn check_approvable(catalog: &Catalog, request: &Request) -> Result<()> {
    ensure!(request.scope != Scope::Builtin, "a note can be for this project, global or shared");
    let id = request
        .id
        .as_deref()
        .map(|id| catalog.find(id).map_or(id, |card| &card.id))
        .unwrap_or_default();
    ensure!(
        !crate::builtin::has(id),
        "[{id}] is built in; the user can change it with `wont edit {id}`"
    );
    Ok(())
}

/// The one change that the agent may make to a note of the user's: a task of this project is done.
pub(super) fn closing_of_task(catalog: &Catalog, request: &Request) -> Option<NoteText> {
    let card = catalog.find(request.id.as_deref()?)?;
    let is_done = request.text.list("status").pop()?.parse::<Status>().ok()? == Status::Done;
    let is_plain_task = card.kind == Kind::Task && card.rule.is_none();
    (is_done && is_plain_task && card.scope == Scope::Project && !is_agents_own(card)).then(|| {
        let mut text = NoteText::default();
        text.set("status", Status::Done);
        text
    })
}

/// Holds the note as it would be stored to the limits, whatever its keys were called on the way.
pub(super) fn check(note: &Note) -> Result<()> {
    ensure!(
        note.spec.action <= Action::Remind && note.author == Author::Agent && note.role.is_none(),
        "only the user can save a rule that asks or denies; use `action: remind`, and tell them that `wont edit` can make it stricter"
    );
    Ok(())
}

/// Whether this author may rewrite the note, or supersede it.
pub(super) fn may_change(author: Author, card: &Card) -> bool {
    card.scope != Scope::Builtin && (author == Author::Person || is_agents_own(card))
}

/// It wrote it, here, and the user has not made it binding.
pub(super) fn is_agents_own(card: &Card) -> bool {
    let is_binding = card.rule.as_ref().is_some_and(|rule| rule.action > Action::Remind);
    card.author == Author::Agent
        && card.scope == Scope::Project
        && (card.kind != Kind::Profile || card.follows.is_some())
        && !is_binding
}
