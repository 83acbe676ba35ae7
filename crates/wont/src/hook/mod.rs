//! `wont hook`: one payload in, nothing or one JSON object out, and exit 0 whatever happens.

mod afterwards;
mod handler;
mod notices;
mod record;

use std::io::{Read, Write};
use std::panic;

use wont_agents::claude::hook::{self as wire, Incoming, PAYLOAD_LIMIT};
use wont_core::reply::Reply;
use wont_store::{Folders, pulse};

pub use self::handler::{Hook, handle};
use crate::app::{self, App};

#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    /// The client waits for the answer.
    Blocking,
    /// `--afterwards`: the client runs it beside the agent's work.
    Afterwards,
}

pub fn main(timing: Timing) {
    let mut payload = Vec::with_capacity(16 << 10);
    // What was read before an error is judged like any other cut payload.
    let _ = std::io::stdin().lock().take(PAYLOAD_LIMIT as u64 + 1).read_to_end(&mut payload);
    if app::is_off() {
        return;
    }
    let answer = match panic::catch_unwind(|| wire::parse(&payload, app::now())) {
        Ok(Ok(Some(incoming))) => answer_safely(incoming, timing),
        Ok(Err(error)) if timing == Timing::Blocking => {
            wire::render_unreadable(&payload, &error.to_string())
        }
        _ => None,
    };
    if let Some(answer) = answer {
        let _ = std::io::stdout().lock().write_all((answer + "\n").as_bytes());
    }
}

fn answer_safely(incoming: Incoming, timing: Timing) -> Option<String> {
    let name = incoming.name.clone();
    let trouble = match panic::catch_unwind(|| {
        app::folders().map(|folders| answer(folders, incoming, timing))
    }) {
        Ok(Ok(answer)) => return answer,
        Ok(Err(error)) => format!("Wont is not running: {error}."),
        Err(_) => {
            "Wont hit a fault of its own and skipped this event. Run `wont doctor`.".to_owned()
        }
    };
    wire::render(&name, &Reply { notices: vec![trouble], ..Reply::default() })
}

/// The client's JSON for one event.
fn answer(
    folders: Folders,
    Incoming { name, mut event }: Incoming,
    timing: Timing,
) -> Option<String> {
    let app = App::of_session(folders, &event.cwd);
    event.cwd.clone_from(&app.cwd);
    event.branch = app.project.branch();
    let reply = match timing {
        Timing::Blocking => {
            pulse::record(&app.folders, &name, event.at);
            let reply = handle(&app, &event);
            crate::health::catch_up(&app, &event.kind);
            crate::background::start_if_due(&app, &event);
            reply
        }
        Timing::Afterwards if app::runs_background_jobs() => afterwards::look(&app, &event),
        Timing::Afterwards => return None,
    };
    wire::render(&name, &reply)
}
