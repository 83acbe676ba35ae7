//! Notes that the code or the calendar has overtaken, and conventions that nobody has confirmed.

use anyhow::Result;
use wont_core::note::{Card, Scope, Stage, Status};
use wont_store::files::digest;

use super::Item;
use super::item::{quote, rewrite};
use crate::knowledge::{decisions, survey as worktree};
use crate::learning::NotesWithEvidence;

pub(super) fn stale<'a>(survey: &'a NotesWithEvidence<'a>) -> Result<Vec<Item<'a>>> {
    let (app, stale) = (survey.app, survey.app.notes.survey().stale);
    let baseline_digest = worktree::baseline_digests(app);
    let item = |card: &'a Card| {
        let why = stale.get(&*card.key())?;
        // A note that was kept may go stale again.
        let key = format!("stale:{}:{}", card.key(), &baseline_digest(card)[..6]);
        let question =
            format!("Archive [{0}]? {why}. To update it instead, run `wont edit {0}`.", card.id);
        let keep = move || {
            worktree::accept(app, card);
            Ok(())
        };
        Some(retirement(survey, card, Status::Archived, key, question).on_no(keep))
    };
    Ok(survey.active().filter_map(item).collect())
}

pub(super) fn due_decisions<'a>(survey: &'a NotesWithEvidence<'a>) -> Result<Vec<Item<'a>>> {
    let item = |decisions::Due { card, condition }| {
        let key = format!("revisit:{}:{}", card.key(), &digest(condition)[..6]);
        let question = format!("Abandon [{}]? It is due for another look: {condition}.", card.id);
        retirement(survey, card, Status::Abandoned, key, question)
    };
    Ok(decisions::due(survey.app, survey.active(), survey.now).into_iter().map(item).collect())
}

pub(super) fn emerging_conventions<'a>(survey: &'a NotesWithEvidence<'a>) -> Result<Vec<Item<'a>>> {
    let item = |card: &'a Card| {
        let yes = move || {
            let message = format!("Confirm {}", card.id);
            rewrite(survey.app, &message, [card], |[text]| text.set("stage", Stage::Confirmed))?;
            Ok(format!("[{}] is confirmed.", card.id))
        };
        let question = "Is this convention settled now?".to_owned();
        let item = Item::new(format!("convention:{}", card.id), question, "confirms it.", yes);
        item.evidence([quote(card)]).minor(true)
    };
    let emerging = survey.active().filter(|card| card.is_emerging && card.scope != Scope::Shared);
    Ok(emerging.map(item).collect())
}

/// Only a yes takes a note out of use, so that waving a question away loses nothing.
fn retirement<'a>(
    survey: &'a NotesWithEvidence<'a>,
    card: &'a Card,
    status: Status,
    key: String,
    question: String,
) -> Item<'a> {
    let yes = move || {
        rewrite(survey.app, &format!("Retire {}", card.id), [card], |[text]| {
            text.set("status", status)
        })?;
        Ok(format!("[{}] is {status}.", card.id))
    };
    let place = if card.scope == Scope::Shared { " in the repository" } else { "" };
    Item::new(key, question, format!("marks it {status}{place}; a no leaves it as it is."), yes)
        .evidence([quote(card)])
}
