//! `wont hook`: one payload in, nothing or one JSON object out, and exit 0 whatever happens.

use std::io::{Read, Write};
use std::{env, panic};

use wont_agents::hook::{Incoming, PAYLOAD_LIMIT};
use wont_agents::{Agent, Claude, agent_named, hook as wire};
use wont_core::event::{Event, EventKind, ToolAction};
use wont_core::reply::{Decision, Reply};
use wont_lib::app::App;
use wont_lib::handler;
use wont_lib::handler::afterwards::{self, Runner};
use wont_lib::setup::{ClientSetup, Connection};
use wont_store::Folders;

use crate::system::{self, SYSTEM};
use crate::{clock, jobs};

const UNCHECKED: &str =
    "Wont had an internal error, so this call was not checked against your rules.";

#[derive(Clone, Copy, PartialEq)]
enum Timing {
    /// The client waits for the answer.
    Blocking,
    /// `--afterwards`: the client runs it beside the agent's work.
    Afterwards,
}

pub fn main() {
    let has_flag = |flag| env::args_os().any(|arg| arg == flag);
    let timing = if has_flag("--afterwards") { Timing::Afterwards } else { Timing::Blocking };
    let mut payload = Vec::with_capacity(16 << 10);
    // What was read before an error is judged like any other cut payload.
    let _ = std::io::stdin().lock().take(PAYLOAD_LIMIT as u64 + 1).read_to_end(&mut payload);
    let Some(agent) = caller().filter(|_| !SYSTEM.is_off()) else { return };
    if timing == Timing::Afterwards && !jobs::are_on() {
        return;
    }
    if has_flag("--job") {
        return run_job(agent, &payload);
    }
    let answer = match panic::catch_unwind(|| wire::parse(agent, &payload, clock::now())) {
        Ok(Ok(Some(incoming))) => answer_safely(agent, incoming, timing),
        Ok(Err(error)) if timing == Timing::Blocking => {
            wire::render_unreadable(agent, &payload, &error.to_string())
        }
        _ => None,
    };
    if let Some(answer) = answer {
        let _ = std::io::stdout().lock().write_all((answer + "\n").as_bytes());
    }
}

/// Takes an event from the hook that started it, and leaves what it finds in the ledger.
fn run_job(agent: &'static dyn Agent, event: &[u8]) {
    if let (Ok(event), Ok(folders)) = (serde_json::from_slice::<Event>(event), system::folders()) {
        afterwards::look(
            &App::of_session(&SYSTEM, agent, folders, &event.cwd),
            &event,
            Runner::Job,
        );
    }
}

/// The agent to answer. One that this build does not know gets no answer, in any format.
fn caller() -> Option<&'static dyn Agent> {
    if let Some(name) = env::args_os().skip_while(|arg| arg != "--agent").nth(1) {
        return agent_named(name.to_str()?);
    }
    let borrower = wont_agents::plugin_borrower(|name| env::var_os(name));
    let Some(guest) = borrower else { return Some(&Claude) };
    // It has loaded Claude Code's plugin, which must not speak beside its own hooks.
    let setups = system::open_app().map(|app| ClientSetup::all(&app, Some(guest.name())));
    let is_absent = |setup: &ClientSetup| setup.connection() == Connection::Absent;
    setups.is_ok_and(|setups| setups.iter().all(is_absent)).then_some(guest)
}

fn answer_safely(agent: &'static dyn Agent, incoming: Incoming, timing: Timing) -> Option<String> {
    let name = incoming.name.clone();
    let may_do_harm = timing == Timing::Blocking && may_do_harm(&incoming.event);
    let mut reply = Reply::default();
    let trouble = match panic::catch_unwind(|| {
        system::folders().map(|folders| answer(agent, folders, incoming, timing))
    }) {
        Ok(Ok(answer)) => return answer,
        Ok(Err(error)) => format!("Wont is not running: {error}."),
        Err(_) => {
            if may_do_harm {
                reply.decision = Decision::Ask(UNCHECKED.to_owned());
            }
            "Wont had an internal error and skipped this event. Run `wont doctor`.".to_owned()
        }
    };
    reply.notices.push(trouble);
    agent.render(&name, &reply)
}

/// Whether the event is a command or a write that has yet to run, which must not pass unchecked.
fn may_do_harm(event: &Event) -> bool {
    let EventKind::Before { call } = &event.kind else { return false };
    matches!(call.action, ToolAction::Run { .. } | ToolAction::Change { .. })
}

/// The client's JSON for one event.
fn answer(
    agent: &'static dyn Agent,
    folders: Folders,
    mut incoming: Incoming,
    timing: Timing,
) -> Option<String> {
    let app = App::of_session(&SYSTEM, agent, folders, &incoming.event.cwd);
    incoming.event.cwd.clone_from(&app.cwd);
    incoming.event.branch = app.project.branch();
    let name = incoming.name.clone();
    let reply = match timing {
        Timing::Blocking => handler::answer(&app, incoming),
        Timing::Afterwards => afterwards::look(&app, &incoming.event, Runner::SecondHook),
    };
    agent.render(&name, &reply)
}
