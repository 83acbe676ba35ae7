//! Rules whose record says that they are too weak or too strict, and those whose source has changed.

use anyhow::Result;
use wont_core::learning::date_of;
use wont_core::learning::escalation::Case;
use wont_core::note::{Card, Scope, Status};
use wont_core::spec::Action;
use wont_core::text::count;
use wont_store::files::digest;

use super::Item;
use super::item::{quote, rewrite};
use crate::app::App;
use crate::audit::{self, Adopted};
use crate::learning::NotesWithEvidence;
use crate::replay::replay;

const EXAMPLES_SHOWN: usize = 2;

pub(super) fn drifted<'a>(survey: &'a NotesWithEvidence<'a>) -> Result<Vec<Item<'a>>> {
    let (app, adopted) = (survey.app, Adopted::all(survey.app, &survey.catalog));
    let items = audit::drifted(app, &adopted).into_iter().filter_map(|drift| {
        let (card, source) = (survey.catalog.find(&drift.id)?, drift.source);
        let (id, now) = (&card.id, drift.says.as_deref());
        let (question, change) = match now {
            Some(_) => (
                format!("Update [{id}] from {source}? The line that it came from has changed."),
                "makes a rule from the new line, or archives the old rule if none can be made.",
            ),
            None => (
                format!("Drop [{id}]? The line that it came from, {source}, is gone."),
                "archives it.",
            ),
        };
        let evidence =
            [Some(format!("It said: {}", drift.said)), now.map(|says| format!("It says: {says}"))];
        // A later change to the line is another question.
        let key = format!("source:{}:{}", card.key(), &digest(now.unwrap_or_default())[..4]);
        let is_rewritten = now.is_some();
        let yes = move || {
            if is_rewritten && let Some(done) = audit::adopt_source(app, &source)? {
                return Ok(done);
            }
            rewrite(app, &format!("Archive {id}"), [card], |[text]| {
                text.set("status", Status::Archived)
            })?;
            Ok(format!("Archived [{id}]."))
        };
        let item = Item::new(key, question, change, yes).evidence(evidence.into_iter().flatten());
        Some(item.for_all_projects(card.scope == Scope::Global))
    });
    Ok(items.collect())
}

pub(super) fn ignored<'a>(survey: &'a NotesWithEvidence<'a>) -> Result<Vec<Item<'a>>> {
    // A lesson that is ignored loses confidence instead: nobody has said that it is right.
    let cases = cases(survey)
        .filter(|case| !case.card.is_on_trial() || survey.confidence(case.card).vouched);
    let items = cases.filter_map(|case| {
        let (card, sessions) = (case.card, count(case.ignored_in()?, "recent session"));
        let question = format!(
            "Refuse what [{}] forbids? The agent read it and went ahead in {sessions}.",
            card.id
        );
        let item =
            change_of_action(survey, card, format!("deny:{}", card.key()), question, Action::Deny);
        Some(item.more(|| replayed(survey.app, card)))
    });
    Ok(items.collect())
}

pub(super) fn overridden<'a>(survey: &'a NotesWithEvidence<'a>) -> Result<Vec<Item<'a>>> {
    let items = cases(survey).filter_map(|case| {
        let (card, sessions) = (case.card, count(case.overridden_in()?, "recent session"));
        let weaker = match card.rule.as_ref()?.action {
            Action::Deny => Action::Ask,
            Action::Ask => Action::Remind,
            Action::Remind | Action::Tell => Action::Tell,
        };
        let question = format!("Weaken [{}]? You overrode it in {sessions}.", card.id);
        Some(change_of_action(
            survey,
            card,
            format!("weaken:{}:{weaker}", card.key()),
            question,
            weaker,
        ))
    });
    Ok(items.collect())
}

fn cases<'a>(survey: &'a NotesWithEvidence<'a>) -> impl Iterator<Item = Case<'a>> {
    let mutes = survey.app.notes.mutes().in_session("");
    survey
        .active()
        .filter(move |card| !mutes.silence(&card.id, None))
        .filter_map(|card| survey.case(card))
}

fn change_of_action<'a>(
    survey: &'a NotesWithEvidence<'a>,
    card: &'a Card,
    key: String,
    question: String,
    action: Action,
) -> Item<'a> {
    let place = if card.scope == Scope::Shared { ", in the repository's file" } else { "" };
    let yes = move || {
        rewrite(survey.app, &format!("Set {} to {action}", card.id), [card], |[text]| {
            text.set("action", action);
            text.remove("by");
        })?;
        Ok(format!("[{}] is now `{action}`.", card.id))
    };
    Item::new(key, question, format!("sets `action: {action}`{place}."), yes)
        .evidence([quote(card), format!("So far: {}", survey.account(card).record)])
        .for_all_projects(card.scope == Scope::Global)
}

fn replayed(app: &App, card: &Card) -> Result<Vec<String>> {
    let report = replay(app, &[(card.clone(), None)])?;
    let (record, sessions) = (&report.rules[0], count(report.sessions, "session"));
    let total = format!(
        "In past sessions it would have refused {}, in {} of {sessions}",
        count(record.broken, "call"),
        record.sessions
    );
    let examples = record
        .examples
        .iter()
        .take(EXAMPLES_SHOWN)
        .map(|it| format!("{}: {}", date_of(it.date), it.call));
    Ok([total].into_iter().chain(examples).collect())
}
