//! Asks the agent to save what it has learned, on messages that it gets anyway.

use jiff::SignedDuration;
use wont_core::advice::{Advice, Once, Priority, topics};
use wont_core::event::{CallStatus, Event, EventKind};
use wont_core::rhythm::{journal, saving};
use wont_core::session::{Fact, Unsaved, Weight, is_wrap_up};
use wont_core::world::World;
use wont_store::ledger::ProjectFact;

use super::StartAdvice;
use crate::app::App;
use crate::carry_over::CARRIED_FOR;
use crate::hook::Hook;
use crate::live::LiveWorld;
use crate::process;
use crate::sessions::{idle, is_over, short_id};

const SESSIONS_A_REVIEW: usize = 5;
const LEAST_BETWEEN_REVIEWS: SignedDuration = SignedDuration::from_hours(7 * 24);

pub fn ask(hook: &Hook<'_>) -> Vec<Advice> {
    if !hook.may_volunteer() || hook.event.subagent.is_some() {
        return Vec::new();
    }
    let so_far = || hook.world.session().unsaved.clone();
    let (unsaved, is_last_chance) = match &hook.event.kind {
        EventKind::Prompt { text } => {
            // Wont was installed, or switched on, after this session's start.
            if hook.world.session().started.is_none() {
                hook.app.record(&[super::started(hook.event, 0)]);
            }
            (Unsaved { prompts: so_far().prompts + 1, ..so_far() }, is_wrap_up(text))
        }
        EventKind::After { result, .. }
            if result.status == CallStatus::Succeeded && !hook.analysis.commits().is_empty() =>
        {
            (so_far(), false)
        }
        // The request went with the gates' message.
        EventKind::Stop { .. } if hook.verdict.facts.contains(&Fact::AskedToSave) => {
            return vec![with_deep_review(hook, Advice::silent(), &so_far())];
        }
        _ => return Vec::new(),
    };
    if unsaved.weight() == Weight::Light
        || !saving::is_wanted(hook.world, hook.mutes)
        || !(is_last_chance || unsaved.may_interrupt())
    {
        return Vec::new();
    }
    let priority = if is_last_chance { Priority::Required } else { Priority::High };
    let request = Advice::to_agent(priority, unsaved.request()).recording([Fact::AskedToSave]);
    vec![with_deep_review(hook, request, &unsaved)]
}

/// Adds the deep review if it is due and there is room for it.
fn with_deep_review(hook: &Hook<'_>, request: Advice, unsaved: &Unsaved) -> Advice {
    let (project, now) = (hook.world.project_state(), hook.event.at);
    let last = project.said.get(topics::DEEP_REVIEW);
    let sessions_since = project.sessions - last.map_or(0, |said| said.sessions);
    let is_due = (unsaved.weight() == Weight::Deep || sessions_since >= SESSIONS_A_REVIEW)
        && last.is_none_or(|said| now.duration_since(said.at).abs() >= LEAST_BETWEEN_REVIEWS);
    if !is_due {
        return request;
    }
    let review = saving::deep_review(&hook.world.heeded(hook.mutes));
    Advice::to_agent(Priority::High, format!("{}\n\n{review}", request.text).trim_start())
        .covering([Once::in_project(topics::DEEP_REVIEW)])
        .recording(request.facts.clone())
        .or_else(request)
}

pub(super) fn catch_up_after_compaction(
    world: &LiveWorld<'_>,
    start: &Event,
    advice: &mut StartAdvice,
) {
    let unsaved = &world.session().unsaved;
    if unsaved.weight() > Weight::Light {
        catch_up(world.app, &start.session, unsaved, advice);
        advice.facts.push(Fact::CaughtUp);
    }
}

/// Hands over the latest session that is over and left enough unsaved. Any other waits for the next start.
pub(super) fn catch_up_on_others(world: &LiveWorld<'_>, start: &Event, advice: &mut StartAdvice) {
    let app = world.app;
    for (id, client) in world.project_state().unsettled.iter().rev() {
        // Another client that is still running catches up on its own sessions.
        if client
            .is_some_and(|client| Some(client) != process::parent() && process::is_running(client))
        {
            continue;
        }
        let session = app.ledger(id).peek();
        if *id == start.session
            || !is_over(&session, *client, process::parent().as_slice(), start.at)
        {
            continue;
        }
        advice.project_facts.push(ProjectFact::Settled { session: id.clone() });
        if session.unsaved.weight() > Weight::Light && idle(&session, start.at) <= CARRIED_FOR {
            return catch_up(app, id, &session.unsaved, advice);
        }
    }
}

fn catch_up(app: &App, session: &str, unsaved: &Unsaved, advice: &mut StartAdvice) {
    if !app.excludes_folder(&app.cwd) {
        let entry = format!("{}/{}", journal::NAME, short_id(session));
        advice.catch_up = Some(unsaved.request_from_history(&entry));
    }
}
