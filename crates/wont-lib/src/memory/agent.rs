//! The agent's `remember`. A rule that asks or denies, and a note for more than this project, take the user's yes:
//! the hook asks for it, and the server saves only the very note that was shown.

use anyhow::{Result, bail, ensure};
use serde_json::{Map, Value};
use wont_core::event::{Event, EventKind, ToolAction};
use wont_core::note::Scope;
use wont_core::reply::Decision;
use wont_core::session::Fact;
use wont_core::spec::Action;
use wont_store::files;
use wont_store::ledger::Ledger;

use super::remember::{Occasion, SESSIONS_AT_ONCE, store};
use super::{Request, Saved};
use crate::app::App;

/// The user must be able to read all that they say yes to.
const LONGEST_QUESTION: usize = 4000;

pub fn remember(app: &App, input: Map<String, Value>) -> Result<Saved> {
    let request = Request::of_tool(input)?;
    if !needs_approval(&request) {
        return store(app, request, Occasion::ByAgent);
    }
    let digest = digest(&request);
    // Not every client tells the server which session is calling.
    let ledgers = Ledger::all_of(&app.folders, &app.project.id);
    let mut sessions = ledgers.iter().take(SESSIONS_AT_ONCE).map(Ledger::peek);
    if sessions
        .any(|session| !session.ended && session.turn.approvals.values().any(|it| *it == digest))
    {
        return store(app, request, Occasion::Approved);
    }
    let scope = request.scope;
    question(app, request)?;
    match scope {
        Scope::Project => bail!(
            "only the user can approve a rule that asks or denies, and they cannot be asked here; use `action: remind`, and tell them that `wont edit` can raise it"
        ),
        _ => bail!(
            "only the user can approve a {scope} note, and they cannot be asked here; save it for this project, or suggest `wont remember --{scope}` to them"
        ),
    }
}

/// The question that a call of `remember` takes, and what the ledger must hold for a yes to count. A note that would
/// be refused takes none, and the server says why.
pub fn ask_approval(app: &App, event: &Event) -> Option<(Decision, Fact)> {
    let EventKind::Before { call } = &event.kind else { return None };
    let ToolAction::Own { input } = &call.action else { return None };
    let can_ask = app.agent.can_ask() && app.client.attended() && app.confinement().is_none();
    let input =
        serde_json::from_str(input).ok().filter(|_| can_ask && call.tool.ends_with("remember"))?;
    let request = Request::of_tool(input).ok().filter(needs_approval)?;
    let asked = Fact::AskedToApprove { call: call.id.clone(), digest: digest(&request) };
    Some((Decision::Ask(question(app, request).ok()?), asked))
}

fn needs_approval(request: &Request) -> bool {
    let is_hard =
        |action: &String| action.trim().parse::<Action>().is_ok_and(|it| it > Action::Remind);
    request.scope != Scope::Project || request.text.list("action").iter().any(is_hard)
}

fn digest(Request { text, scope, topic, id, .. }: &Request) -> String {
    files::digest(format!("{scope} {topic:?} {id:?} {text}"))
}

fn question(app: &App, request: Request) -> Result<String> {
    let question = store(app, request, Occasion::Preview)?.to_question();
    ensure!(
        question.len() <= LONGEST_QUESTION,
        "that is too long for the user to approve; shorten the note"
    );
    Ok(question)
}
