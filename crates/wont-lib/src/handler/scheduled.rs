//! Prompts that a timer of the client sends. They come just like the user's, but the stop before
//! lists them.

use std::collections::BTreeSet;

use wont_core::event::{Event, EventKind};
use wont_core::session::Fact;
use wont_store::files;

use super::record::add_facts;
use crate::app::App;

/// The list has only the start of a long prompt.
const COMPARED_CHARACTERS: usize = 1_000;

pub(super) fn record(app: &App, stop: &Event, prompts: &[String]) {
    let digests: BTreeSet<_> = prompts.iter().map(|prompt| digest(prompt)).collect();
    let ledger = app.ledger(&stop.session);
    if ledger.peek().scheduled != digests {
        add_facts(app, &ledger, stop, vec![Fact::Scheduled { digests }]);
    }
}

/// Turns a scheduled prompt into a notice, so that it is not taken for the user's words.
pub(super) fn recognise(app: &App, event: &mut Event) {
    if let EventKind::Prompt { text } = &event.kind
        && app.ledger(&event.session).peek().scheduled.contains(&digest(text))
    {
        event.kind = EventKind::Notice;
    }
}

fn digest(prompt: &str) -> String {
    files::digest(prompt.chars().take(COMPARED_CHARACTERS).collect::<String>().trim())
}
