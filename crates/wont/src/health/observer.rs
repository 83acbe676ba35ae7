//! How far the observer agent has read, and when it is worth suggesting.

use jiff::{SignedDuration, Timestamp};
use wont_agents::claude::OBSERVER;
use wont_core::event::{EventKind, StartSource};
use wont_core::health::Summary;
use wont_core::respond::Response;
use wont_core::world::World;
use wont_store::pulse;
use wont_store::visits::VisitsFile;

use super::Outlook;
use crate::app::App;
use crate::hook::Hook;

const SUGGESTED: &str = "observer-suggested";
const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Tells the user of the observer at a start, and notes when it has done its reading.
pub fn attend(hook: &Hook<'_>, response: &mut Response) {
    let (app, now) = (hook.app, hook.event.at);
    match &hook.event.kind {
        EventKind::Start { source: StartSource::Startup }
            if app.agent.has_plugin() && hook.may_volunteer() && hook.world.is_attended() =>
        {
            let unread = hook.world.outlook().unread;
            let is_recent = |then: Timestamp| now.duration_since(then).abs() < WEEK;
            if unread >= app.config.health.unread_setbacks
                && response.has_room_for_offer()
                && !pulse::last(&app.folders, SUGGESTED).is_some_and(is_recent)
            {
                pulse::record(&app.folders, SUGGESTED, now);
                response.reply.notices.push(format!(
                    "To draw notes from {unread} recent corrections and failures, ask for the wont:observer \
                    agent. wont:curator then tidies up."
                ));
            }
        }
        EventKind::SubagentStop => {
            let subagent =
                hook.event.subagent.as_ref().and_then(|id| hook.world.session().subagents.get(id));
            if subagent.is_some_and(|subagent| subagent.role == OBSERVER)
                && let Ok(mut file) = VisitsFile::open(&app.folders, &app.project.id)
            {
                file.visits.observed = file.visits.offered;
                let _ = file.keep();
                // The next report counts what is left.
                Outlook { unread: 0, ..Outlook::read(app) }.write(app);
            }
        }
        _ => {}
    }
}

/// Notes how far the latest digest went. That counts as read once the observer has finished.
pub fn offer_until(app: &App, until: Timestamp) {
    if let Ok(mut file) = VisitsFile::open(&app.folders, &app.project.id) {
        file.visits.offered = Some(until);
        let _ = file.keep();
    }
}

/// The time up to which the observer has read in this project.
pub fn read_until(app: &App) -> Timestamp {
    VisitsFile::open(&app.folders, &app.project.id)
        .ok()
        .and_then(|file| file.visits.observed)
        .unwrap_or(Timestamp::MIN)
}

pub(super) fn unread<'a>(app: &App, summaries: impl Iterator<Item = &'a Summary>) -> usize {
    let since = read_until(app);
    let later = summaries.filter(|summary| summary.ended > since);
    later.map(|summary| summary.counts.corrections + summary.counts.failures).sum()
}
