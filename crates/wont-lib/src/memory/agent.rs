//! The agent's `remember`. A rule that asks or denies, and a note for more than this project, take the user's yes:
//! the hook asks for it, and the server saves only the very note that was shown.

use anyhow::{Result, bail, ensure};
use serde_json::{Map, Value};
use wont_core::event::{Event, EventKind, ToolAction};
use wont_core::note::Scope;
use wont_core::reply::Decision;
use wont_core::session::{Fact, Session};
use wont_core::spec::Action;
use wont_store::files;
use wont_store::ledger::Ledger;

use super::remember::{Occasion, store};
use super::{Request, Saved, revision};
use crate::app::App;

/// The user must be able to read all that they say yes to.
const LONGEST_QUESTION: usize = 4000;

pub fn remember(app: &App, input: Map<String, Value>) -> Result<Saved> {
    let request = Request::of_tool(input)?;
    if !needs_approval(&request) {
        return store(app, request, Occasion::ByAgent);
    }
    if is_approved(app, &digest(app, &request)) {
        return store(app, request, Occasion::Approved);
    }
    let scope = request.scope;
    question(app, request)?;
    match scope {
        Scope::Project => bail!(
            "only the user can approve a rule that asks or denies, and they cannot be asked here; use `action: remind`, and tell them that `wont edit ID --set action=deny` makes it stricter"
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
    let asked = Fact::AskedToApprove { call: call.id.clone(), digest: digest(app, &request) };
    Some((Decision::Ask(question(app, request).ok()?), asked))
}

fn needs_approval(request: &Request) -> bool {
    let is_hard =
        |action: &String| action.trim().parse::<Action>().is_ok_and(|it| it > Action::Remind);
    request.scope != Scope::Project || request.text.list("action").iter().any(is_hard)
}

/// Of the request, and of the note that it would change as that is now.
fn digest(app: &App, request: &Request) -> String {
    let (catalog, mut completed) = (app.notes.catalog(), request.clone());
    revision::complete(app, &catalog, &mut completed);
    let basis = completed.id.and_then(|id| Some(catalog.find(&id)?.revision));
    let Request { text, scope, topic, id, .. } = request;
    files::digest(format!("{scope} {topic:?} {id:?} {basis:?} {text}"))
}

/// After `/clear` the server no longer knows which session is calling.
fn is_approved(app: &App, digest: &str) -> bool {
    let own = app
        .client
        .session()
        .map(|id| app.ledger(&id).peek())
        .filter(|it| it.started.is_some() && !it.ended);
    let has_asked =
        |session: Session| !session.ended && session.turn.approvals.values().any(|it| it == digest);
    let any = || {
        Ledger::all_of(&app.folders, &app.project.id)
            .iter()
            .take(super::SESSIONS_AT_ONCE)
            .map(Ledger::peek)
            .any(has_asked)
    };
    own.map_or_else(any, has_asked)
}

fn question(app: &App, request: Request) -> Result<String> {
    let question = store(app, request, Occasion::Preview)?.to_question();
    ensure!(
        question.len() <= LONGEST_QUESTION,
        "that is too long for the user to approve; shorten the note"
    );
    Ok(question)
}
