//! Lines for the user alone.

use wont_core::event::EventKind;
use wont_core::learning::saved::Outcome;
use wont_core::respond::Response;
use wont_core::secrets::redact;
use wont_core::text::{count, excerpt};
use wont_store::files::digest;

use super::Hook;

/// The agent saves without a prompt, so the user is shown what it saved.
pub(super) fn of_saved_note(hook: &Hook<'_>, response: &mut Response) {
    let is_known = |line: &str| matches!(Outcome::read_back(line), Some((Outcome::Known, _)));
    if let Some(saved) = hook.remembered().filter(|line| !is_known(line)) {
        response
            .reply
            .notices
            .push(format!("Wont: {} (`wont undo` takes it back)", excerpt(saved, 160)));
    }
}

/// Broken settings and notes, each once a session.
pub(super) fn of_faults(hook: &Hook<'_>, response: &mut Response) {
    if !matches!(
        hook.event.kind,
        EventKind::Start { .. } | EventKind::Prompt { .. } | EventKind::After { .. }
    ) {
        return;
    }
    let broken = hook.world.catalog_if_loaded().map_or(&[][..], |catalog| &catalog.broken);
    let notes = broken.first().map(|first| {
        format!(
            "skipping {} until mended: {first}. `wont doctor` has more.",
            count(broken.len(), "note")
        )
    });
    for fault in hook.app.faults.iter().chain(&notes) {
        if hook.is_first(response, digest(fault)) {
            response.reply.notices.push(format!("Wont: {}", excerpt(&redact(fault), 500)));
        }
    }
}
