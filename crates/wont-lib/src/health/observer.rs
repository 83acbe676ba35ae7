//! How far the observer agent has read, and when it is worth suggesting.

use jiff::Timestamp;
use wont_agents::claude::OBSERVER;
use wont_core::advice::{Advice, Once, Priority};
use wont_core::event::{EventKind, StartSource};
use wont_core::health::Summary;
use wont_core::world::World;
use wont_store::ledger::ProjectFact;

use crate::app::App;
use crate::hook::Hook;

/// Tells the user of the observer at a start.
pub fn suggest(hook: &Hook<'_>) -> Vec<Advice> {
    let is_startup = hook.event.kind == EventKind::Start { source: StartSource::Startup };
    if !is_startup
        || !hook.app.agent.has_plugin()
        || !hook.may_volunteer()
        || !hook.world.is_attended()
    {
        return Vec::new();
    }
    let unread = hook.world.snapshot().health.unread;
    if unread < hook.app.config.health.unread_setbacks {
        return Vec::new();
    }
    let text = format!(
        "To draw notes from {unread} recent corrections and failures, ask for the wont:observer agent. wont:curator then tidies up."
    );
    vec![Advice::to_user(Priority::Low, text).once(Once::Week("observer-suggested"))]
}

/// Notes when the observer has done its reading.
pub fn follow(hook: &Hook<'_>) {
    if hook.event.kind != EventKind::SubagentStop {
        return;
    }
    let subagent =
        hook.event.subagent.as_ref().and_then(|id| hook.world.session().subagents.get(id));
    if subagent.is_some_and(|subagent| subagent.role == OBSERVER) {
        hook.app.record(&[ProjectFact::ObserverFinished]);
        // The next report counts what is left.
        hook.app.update_snapshot(|snapshot| snapshot.health.unread = 0);
    }
}

/// Notes how far the latest digest went. That counts as read once the observer has finished.
pub fn offer_until(app: &App, until: Timestamp) {
    app.record(&[ProjectFact::ObserverOffered { until }]);
}

/// The time up to which the observer has read in this project.
pub fn read_until(app: &App) -> Timestamp {
    app.project_ledger().state().observer_read.unwrap_or(Timestamp::MIN)
}

pub(super) fn unread<'a>(app: &App, summaries: impl Iterator<Item = &'a Summary>) -> usize {
    let since = read_until(app);
    let later = summaries.filter(|summary| summary.ended > since);
    later.map(|summary| summary.counts.corrections + summary.counts.failures).sum()
}
