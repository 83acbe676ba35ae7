//! The words of the calls that the replay did not meet, from history or else from the session's ledger.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use wont_core::event::{CallStatus, Event, EventKind};
use wont_core::replay::describe;
use wont_core::session::{Fact, StoppableCall};
use wont_core::text::excerpt;
use wont_store::Database;
use wont_store::history::StoredSession;

use super::calls::Call;
use crate::app::App;
use crate::past_tasks::locator;
use crate::sessions::in_shares;

const LONGEST_TEXT: usize = 400;

/// What is found of the call at a place in the list.
struct Found {
    place: usize,
    text: String,
    detail: String,
    show: String,
}

pub(super) fn fill_in(app: &App, database: &Database, calls: &mut [Call]) -> Result<()> {
    let mut wanted: HashMap<&str, Vec<(usize, &Call)>> = HashMap::new();
    for (place, call) in calls.iter().enumerate().filter(|(_, call)| call.text.is_empty()) {
        wanted.entry(&call.session).or_default().push((place, call));
    }
    let mut sessions = database.sessions(&app.project.id)?;
    sessions.retain(|session| wanted.contains_key(&*session.id));
    let read = |database: &Database, share: &[StoredSession]| {
        let of = |it: &StoredSession| in_session(app, database, it, &wanted[&*it.id]);
        share.iter().map(of).collect::<Result<Vec<_>>>()
    };
    let found = in_shares(database, &sessions, read)?;
    for Found { place, text, detail, show } in found.into_iter().flatten().flatten() {
        let call = &mut calls[place];
        (call.text, call.detail, call.show) = (text, detail, show);
    }
    Ok(())
}

fn in_session(
    app: &App,
    database: &Database,
    session: &StoredSession,
    calls: &[(usize, &Call)],
) -> Result<Vec<Found>> {
    let ids: HashSet<&str> = calls.iter().filter_map(|(_, call)| call.id.as_deref()).collect();
    let (mut by_id, mut stops) = (HashMap::new(), HashMap::new());
    database.each_event(&session.id, |event| match &event.kind {
        EventKind::After { call, .. } if ids.contains(&*call.id) => {
            by_id.insert(call.id.clone(), words_of(&event));
        }
        EventKind::Stop { .. } => _ = stops.insert(event.at.as_millisecond(), words_of(&event)),
        _ => {}
    })?;
    // A call that still waits for the user's answer is not in history.
    if by_id.len() < ids.len() {
        for fact in app.ledger(&session.id).entries().flat_map(|entry| entry.facts) {
            let (call, text) = match fact {
                Fact::Attempted { call, deed: Some(deed), .. } => (call, describe_deed(deed)),
                Fact::Asked { call, target, .. } => (call, target),
                _ => continue,
            };
            by_id.entry(call).or_insert((excerpt(&text, LONGEST_TEXT), String::new()));
        }
    }
    let found = |&(place, call): &(usize, &Call)| {
        let words = match &call.id {
            Some(id) => by_id.get(id),
            None => stops.get(&call.at.as_millisecond()),
        };
        let (text, detail) = words.cloned().unwrap_or_default();
        Found { place, text, detail, show: locator(&session.id, session.started, call.at) }
    };
    Ok(calls.iter().map(found).collect())
}

/// The event in a line, and the refusal or the reply that goes with it.
fn words_of(event: &Event) -> (String, String) {
    let detail = match &event.kind {
        EventKind::After { result, .. } if result.status == CallStatus::Blocked => &*result.output,
        EventKind::Stop { reply, .. } => reply,
        _ => "",
    };
    (describe(event, None), excerpt(detail, LONGEST_TEXT))
}

fn describe_deed(deed: StoppableCall) -> String {
    match deed {
        StoppableCall::Run(text) | StoppableCall::Tool(text) => text,
        StoppableCall::Write { path, .. } => format!("a change to {path}"),
    }
}
