//! Asks the agent to save what it has learned, on messages that it gets anyway.

use jiff::SignedDuration;
use wont_core::event::{CallStatus, Event, EventKind};
use wont_core::respond::Response;
use wont_core::rhythm::journal;
use wont_core::rhythm::saving::{self, Unsaved, Weight};
use wont_core::session::{Fact, is_wrap_up};
use wont_core::world::World;
use wont_store::visits::{Visits, VisitsFile};

use super::Arrival;
use crate::app::App;
use crate::brief;
use crate::carry_over::CARRIED_FOR;
use crate::hook::Hook;
use crate::live::Live;
use crate::recall::short_id;
use crate::sessions::{idle, is_over};
use crate::{ingest, process};

const SESSIONS_A_REVIEW: usize = 5;
const LEAST_BETWEEN_REVIEWS: SignedDuration = SignedDuration::from_hours(7 * 24);

pub fn ask(hook: &Hook<'_>, response: &mut Response) {
    if !hook.may_volunteer() || hook.event.subagent.is_some() {
        return;
    }
    let so_far = || hook.world.session().unsaved.clone();
    let (unsaved, is_last_chance) = match &hook.event.kind {
        EventKind::Prompt { text } => {
            note_unannounced_session(hook);
            (Unsaved { prompts: so_far().prompts + 1, ..so_far() }, is_wrap_up(text))
        }
        EventKind::After { result, .. }
            if result.status == CallStatus::Succeeded && !hook.occasion.commits().is_empty() =>
        {
            (so_far(), false)
        }
        // The request went with the gates' message.
        EventKind::Stop { .. } if response.facts.contains(&Fact::AskedToSave) => {
            return follow_request(hook, response, &so_far());
        }
        _ => return,
    };
    if unsaved.weight() == Weight::Light || !saving::is_wanted(hook.world, &hook.mutes) {
        return;
    }
    if is_last_chance {
        response.reply.context.push(unsaved.request());
    } else if !unsaved.may_interrupt() || !hook.advise(response, unsaved.request()) {
        return;
    }
    response.facts.push(Fact::AskedToSave);
    follow_request(hook, response, &unsaved);
}

/// Adds the deep review if it is due, and the user's one line.
fn follow_request(hook: &Hook<'_>, response: &mut Response, unsaved: &Unsaved) {
    let review = if add_deep_review(hook, response, unsaved.weight()) {
        ", and to review decisions and the memory"
    } else {
        ""
    };
    response.reply.notices.push(notice(unsaved, review));
}

fn add_deep_review(hook: &Hook<'_>, response: &mut Response, weight: Weight) -> bool {
    let (app, now) = (hook.app, hook.event.at);
    let Ok(mut file) = VisitsFile::open(&app.folders, &app.project.id) else { return false };
    let visits = &mut file.visits;
    let is_due = (weight == Weight::Deep || visits.sessions_since_review >= SESSIONS_A_REVIEW)
        && visits
            .last_review
            .is_none_or(|last| now.duration_since(last).abs() >= LEAST_BETWEEN_REVIEWS);
    if !is_due
        || !hook.advise(response, saving::deep_review(&brief::heeded(hook.world, &hook.mutes)))
    {
        return false;
    }
    (visits.last_review, visits.sessions_since_review) = (Some(now), 0);
    // If it fails, the next request has the review again.
    let _ = file.keep();
    true
}

/// Wont was installed, or switched on, after this session's start.
fn note_unannounced_session(hook: &Hook<'_>) {
    if hook.world.session().started.is_none()
        && let Ok(mut file) = VisitsFile::open(&hook.app.folders, &hook.app.project.id)
    {
        file.visits.add(&hook.event.session, process::parent(), hook.event.at);
        let _ = file.keep();
    }
}

pub(super) fn catch_up_after_compaction(world: &Live<'_>, start: &Event, arrival: &mut Arrival) {
    let unsaved = &world.session().unsaved;
    if unsaved.weight() > Weight::Light {
        catch_up(world.app, &start.session, unsaved, arrival);
        arrival.facts.push(Fact::CaughtUp);
    }
}

/// Hands over the latest session that is over and left enough unsaved. Any other waits for the next start.
pub(super) fn catch_up_on_others(
    app: &App,
    start: &Event,
    visits: &mut Visits,
    arrival: &mut Arrival,
) {
    for place in (0..visits.unsettled.len()).rev() {
        let (id, client) = &visits.unsettled[place];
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
        let (id, _) = visits.unsettled.remove(place);
        if session.unsaved.weight() > Weight::Light && idle(&session, start.at) <= CARRIED_FOR {
            return catch_up(app, &id, &session.unsaved, arrival);
        }
    }
}

fn catch_up(app: &App, session: &str, unsaved: &Unsaved, arrival: &mut Arrival) {
    if !ingest::is_excluded(app, &app.cwd) {
        let entry = format!("{}/{}", journal::NAME, short_id(session));
        arrival.catch_up = Some(unsaved.request_from_history(&entry));
        arrival.greeting.catch_up = Some(notice(unsaved, " before this"));
    }
}

fn notice(unsaved: &Unsaved, more: &str) -> String {
    format!(
        "Wont: asked the agent to save what it learned from {}{more}. [{}]",
        unsaved.amount(),
        saving::NOTE
    )
}
