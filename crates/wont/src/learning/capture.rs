//! The hook's part in learning: it notes what the agent tried, and what the user stopped.

use wont_core::event::{EventKind, ToolCall};
use wont_core::learning::capture::Deed;
use wont_core::note::NoteText;
use wont_core::reply::Decision;
use wont_core::respond::Response;
use wont_core::session::Fact;
use wont_core::world::World;
use wont_store::ledger::Ledger;

use crate::app::App;
use crate::hook::Hook;
use crate::ingest::is_excluded;

/// The MCP server cannot be sure of its session, so it looks at those that were active last.
const SESSIONS_TRIED: usize = 3;

pub fn watch(hook: &Hook<'_>, response: &mut Response) {
    if !hook.may_volunteer() {
        return;
    }
    let session = || hook.world.session();
    match &hook.event.kind {
        EventKind::Before { call } => note_attempt(hook, response, call),
        EventKind::BatchEnd { rejected } => {
            let Some((call, result)) = rejected.first() else { return };
            // A no to Wont's own question only confirms a rule that there is.
            let Some(deed) = deed(hook, call).filter(|_| !session().has_asked(&call.id)) else {
                return;
            };
            // With no words the turn ends, and what the user means comes with their next prompt.
            let invited = !result.output.is_empty() && hook.advise(response, deed.invitation());
            response.facts.push(Fact::Objected { deed, invited });
        }
        EventKind::Interrupt => {
            let deed = session().turn.attempt.clone();
            response.facts.extend(deed.map(|deed| Fact::Objected { deed, invited: false }));
        }
        EventKind::Prompt { .. } => {
            if let Some(deed) = &session().turn.objection {
                hook.advise(response, deed.invitation());
            }
        }
        _ => {}
    }
}

/// Gives the agent's new rule the call that the user stopped as its example, if it fires on that.
pub fn add_example(app: &App, text: &mut NoteText) {
    if text.has("when") && !text.has("breaks") {
        let ledgers = Ledger::all_of(&app.folders, &app.project.id);
        let deeds = ledgers.iter().take(SESSIONS_TRIED).filter_map(|it| it.peek().last_objection);
        deeds.for_each(|deed| deed.exemplify(text));
    }
}

/// An interrupted call has no event of its own afterwards, so each is noted beforehand.
fn note_attempt(hook: &Hook<'_>, response: &mut Response, call: &ToolCall) {
    let decision = &response.reply.decision;
    let deed = (*decision == Decision::None).then(|| deed(hook, call)).flatten();
    if deed.is_some() || !response.facts.is_empty() {
        let refused = matches!(decision, Decision::Deny(_));
        response.facts.push(Fact::Attempted { call: call.id.clone(), refused, deed });
    }
}

fn deed(hook: &Hook<'_>, call: &ToolCall) -> Option<Deed> {
    Deed::of(call, hook.world).filter(|_| !is_excluded(hook.app, &hook.event.cwd))
}
