//! One memory. What the agent writes to its client's memory or instructions becomes a note at once, and that note
//! changes and ends with it.

mod followers;
mod source;

use std::collections::BTreeSet;

use anyhow::Result;
use wont_core::advice::{Advice, Priority};
use wont_core::event::{CallStatus, EventKind};
use wont_core::judge::Write;
use wont_core::note::{Card, Kind, Status};
use wont_core::restrictions::{concerns_an_act, is_restriction, sentences};
use wont_core::session::Fact;
use wont_core::session::saved::SaveOutcome;
use wont_core::text::excerpt;
use wont_core::world::World;
use wont_store::files;
use wont_store::log::OrLog;

use self::followers::{Followers, is_follower};
use self::source::{Source, Statement};
use crate::hook::Hook;
use crate::learning::capture::offer_to_enforce;
use crate::live::LiveWorld;
use crate::memory::Saved;

const FOLLOWING: &str = "follow the client's memory";
/// An edit that adds more is a document being written, and not a thing being remembered.
const MOST_LINES_AN_EDIT: usize = 8;

pub fn follow(hook: &Hook<'_>) -> Vec<Advice> {
    let EventKind::After { result, .. } = &hook.event.kind else { return Vec::new() };
    let has_run = matches!(result.status, CallStatus::Succeeded | CallStatus::Unreported);
    if !has_run || !hook.may_volunteer() || hook.analysis.changes_only_hosted_files() {
        return Vec::new();
    }
    let writes = hook.analysis.writes().iter().chain(hook.analysis.writes_to_client_memory());
    writes.flat_map(|write| after_write(hook, write).or_log(FOLLOWING)).flatten().collect()
}

/// Catches up on what was changed by hand, or in a session without Wont. Returns whether any note has changed.
pub fn catch_up(world: &LiveWorld<'_>) -> bool {
    let (app, cards) = (world.app, &world.catalog().cards);
    let may_have_changed =
        |card: &&Card| match card.follows.as_ref().map(|name| app.path_of(name).metadata()) {
            Some(Ok(file)) => {
                (files::modified(&file) / 1_000_000_000).cast_signed() >= card.modified
            }
            _ => card.is_active(),
        };
    let followers = cards.iter().filter(|card| is_follower(card)).filter(may_have_changed);
    let names: BTreeSet<&str> = followers.filter_map(|card| card.follows.as_deref()).collect();
    let sources =
        names.into_iter().filter_map(|name| Source::at(world, &world.place(&app.path_of(name))));
    let changed = sources.flat_map(|source| {
        Followers::of(world, &source, cards).keep_in_step(None).or_log(FOLLOWING)
    });
    changed.flatten().count() > 0
}

fn after_write(hook: &Hook<'_>, write: &Write) -> Result<Vec<Advice>> {
    let Some(source) =
        Source::at(hook.world, &write.place).filter(|_| !hook.app.excludes(hook.event))
    else {
        return Ok(Vec::new());
    };
    let catalog = hook.app.notes.catalog();
    let followers = Followers::of(hook.world, &source, &catalog.cards);
    let brought_in = source.brought_in_by(write.texts(hook.world));
    let changed = followers
        .keep_in_step(Some(&Vec::from_iter(brought_in.iter().map(|(it, _)| it.clone()))))?;
    let has_new_words =
        |saved: &&Saved| catalog.find(&saved.id).is_some_and(|card| card.summary != saved.text);
    let mut advice =
        Vec::from_iter(changed.iter().filter(has_new_words).filter_map(ask_if_rule_fits));
    advice.push(Advice::silent().recording(changed.iter().map(remembered)));
    let is_new = |(statement, is_reworded): &&(Statement, bool)| {
        !is_reworded
            && !followers.has(statement)
            && changed.iter().all(|saved| saved.text != statement.words)
    };
    for (statement, _) in
        brought_in.iter().filter(is_new).filter(|_| brought_in.len() <= MOST_LINES_AN_EDIT)
    {
        let saved = followers.take_in(statement)?;
        let was_followed = catalog.find(&saved.id).is_some_and(|card| card.follows.is_some());
        advice.extend(if was_followed { None } else { offer_to_enforce(hook, &saved.id) });
        advice.push(announcement(&saved, statement));
    }
    Ok(advice)
}

fn remembered(saved: &Saved) -> Fact {
    Fact::Remembered { note: saved.id.clone(), kind: None, outcome: saved.outcome }
}

fn ask_if_rule_fits(saved: &Saved) -> Option<Advice> {
    let (id, rule) = (&saved.id, saved.rule.as_ref().filter(|_| saved.status == Status::Active)?);
    let text = format!(
        "Wont: [{id}] has the new text, but still its old rule ({rule}). If that no longer fits, call `remember` with the id and a new rule."
    );
    Some(Advice::to_agent(Priority::Required, text))
}

fn announcement(saved: &Saved, Statement { kind, words }: &Statement) -> Advice {
    let id = &saved.id;
    let is_order =
        matches!(kind, Kind::Correction | Kind::Preference) || sentences(words).any(is_restriction);
    let text = match saved.rule.is_none() && is_order && concerns_an_act(words) {
        true => format!(
            "Wont has this as [{id}], but nothing enforces it. To have the mistake stopped, call `remember` with id \"{id}\", `when` and examples."
        ),
        false => String::new(),
    };
    let advice = Advice::to_agent(Priority::Required, text).recording([remembered(saved)]);
    let notice = format!(
        "Wont: Saved [{id}]: {} (`wont undo {id}` takes it back)",
        excerpt(&saved.text, 100)
    );
    if saved.outcome == SaveOutcome::Added { advice.with_notice(notice) } else { advice }
}
