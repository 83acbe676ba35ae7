//! Lines for the user alone.

use std::fs::File;
use std::io;

use wont_core::advice::{Advice, Once, Priority};
use wont_core::event::{Event, EventKind};
use wont_core::reply::Reply;
use wont_core::secrets::redact;
use wont_core::session::saved::SaveOutcome;
use wont_core::text::{count, excerpt};
use wont_store::files::digest;

use crate::app::App;
use crate::hook::Hook;
use crate::{memory, process};

const LONGEST_RULE: usize = 300;
const NO_GIT: &str = "git is not on the PATH. Rules still apply, but without git no change to a note can be undone, and Wont cannot see which work is uncommitted.";

/// The agent saves without a prompt, so the user is shown what it saved.
pub(super) fn of_saved_note(hook: &Hook<'_>) -> Vec<Advice> {
    let Some(saved) = hook.remembered() else { return Vec::new() };
    match SaveOutcome::read_back(saved) {
        None | Some((SaveOutcome::Known, _)) => Vec::new(),
        Some((outcome, id)) => {
            let catalog = hook.app.notes.catalog();
            let Some(card) = catalog.find(id) else { return Vec::new() };
            let marks = memory::marks(card.scope, card.status, None);
            let mut notice =
                format!("Wont: {outcome} [{id}]{marks}: {}", excerpt(&card.summary, 100));
            if let Some(rule) = memory::rule_in_words(hook.app, card) {
                notice += &format!(" {}", excerpt(&rule, LONGEST_RULE));
            }
            notice += &format!(" (`wont undo {id}` takes it back)");
            vec![Advice::to_user(Priority::Required, notice)]
        }
    }
}

/// Broken settings and notes, and a missing git, each once a session.
pub(super) fn of_faults(hook: &Hook<'_>) -> Vec<Advice> {
    if !is_heard(hook.event) {
        return Vec::new();
    }
    let broken = hook.world.broken_notes();
    let notes = broken.first().map(|first| {
        format!(
            "skipping {} until fixed: {first}. `wont doctor` has more.",
            count(broken.len(), "note")
        )
    });
    let lacks_git = !matches!(hook.event.kind, EventKind::After { .. }) && !process::has_git();
    let git = lacks_git.then(|| NO_GIT.to_owned());
    let settings = hook.app.faults.iter().chain(&hook.app.exclusions.faults);
    let notice = |fault: &String| {
        let text = format!("Wont: {}", excerpt(&redact(fault), 500));
        Advice::to_user(Priority::Required, text).once(Once::Session(digest(fault)))
    };
    settings.chain(&notes).chain(&git).map(notice).collect()
}

/// A ledger that cannot be written, once a session. What else is said only once would be said each
/// time now, so it is kept to the session's start.
pub(super) fn of_unwritable_ledger(app: &App, event: &Event, error: &io::Error, reply: &mut Reply) {
    let is_start = matches!(event.kind, EventKind::Start { .. });
    if !is_start {
        reply.notices.clear();
    }
    // An empty file needs no room, and the temp folder is seldom read-only along with the home.
    let ledger = app.ledger(&event.session);
    let name = format!("wont-told-{}", digest(ledger.path().as_os_str().as_encoded_bytes()));
    if is_heard(event)
        && (File::create_new((app.system.temp_folder)().join(name)).is_ok() || is_start)
    {
        let until = "Rules still apply, but nothing is recorded until that folder can be written.";
        reply.notices.push(format!("Wont {error}. {until}"));
    }
}

fn is_heard(event: &Event) -> bool {
    matches!(
        event.kind,
        EventKind::Start { .. } | EventKind::Prompt { .. } | EventKind::After { .. }
    )
}
