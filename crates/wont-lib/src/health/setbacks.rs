//! How many corrections and failures have come since the agent last drafted rules, and when that is worth saying.

use jiff::Timestamp;
use wont_core::advice::{Advice, Once, Priority};
use wont_core::event::{EventKind, StartSource};
use wont_core::health::Summary;
use wont_store::ledger::ProjectFact;

use crate::app::App;
use crate::hook::Hook;

/// Tells the user of the audit at a start.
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
        "To have rules drafted from {unread} recent corrections and failures, run /wont:audit."
    );
    vec![Advice::to_user(Priority::Low, text).once(Once::Week("observer-suggested"))]
}

/// Notes that the agent has been shown what recurs up to now.
pub fn mark_read(app: &App) {
    app.record(&[ProjectFact::SetbacksRead { until: app.now() }]);
    app.update_snapshot(|snapshot| snapshot.health.unread = 0);
}

pub(super) fn unread<'a>(app: &App, summaries: impl Iterator<Item = &'a Summary>) -> usize {
    let since = app.project_ledger().state().setbacks_read.unwrap_or(Timestamp::MIN);
    let later = summaries.filter(|summary| summary.ended > since);
    later.map(|summary| summary.counts.corrections + summary.counts.failures).sum()
}
