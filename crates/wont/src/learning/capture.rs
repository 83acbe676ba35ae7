//! The hook's part in learning: it notes what the agent tried, and what the user stopped.

use wont_core::event::{EventKind, ToolCall};
use wont_core::health::Setback;
use wont_core::learning::capture::Deed;
use wont_core::learning::escalation::forbids;
use wont_core::learning::saved::Outcome;
use wont_core::note::{Card, Note, NoteText};
use wont_core::reply::Decision;
use wont_core::respond::Response;
use wont_core::session::Fact;
use wont_core::spec::Action;
use wont_core::world::World;

use crate::app::App;
use crate::hook::Hook;
use crate::ingest::is_excluded;
use crate::sessions;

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
        EventKind::After { .. } => offer_to_enforce(hook, response),
        _ => {}
    }
}

/// The user has had to repeat a correction, so a reminder was not enough.
fn offer_to_enforce(hook: &Hook<'_>, response: &mut Response) {
    let Some((Outcome::Known, id)) = hook.remembered().and_then(Outcome::read_back) else { return };
    if Setback::of(&hook.event.kind) != Some(Setback::Correction)
        || hook.world.session().saved_notes.contains_key(id)
    {
        return;
    }
    let catalog = hook.app.notes.catalog();
    let is_mild_ban = |card: &Card| {
        let note = hook.app.notes.text_of(card).ok().and_then(|text| Note::parse(&text).ok());
        note.is_some_and(|note| note.spec.action < Action::Ask && forbids(card, &note))
    };
    if catalog.find(id).is_some_and(is_mild_ban) && hook.is_first(response, format!("enforce {id}"))
    {
        response.reply.notices.push(format!(
            "Wont: [{id}] says so already. To have such calls refused: wont edit {id} --set action=deny"
        ));
    }
}

/// Gives the agent's new rule the call that the user stopped as its example, if it fires on that.
pub fn add_example(app: &App, text: &mut NoteText) {
    if text.has("when") && !text.has("breaks") {
        let deed = sessions::current(app).and_then(|ledger| ledger.peek().last_objection);
        deed.inspect(|deed| deed.exemplify(text));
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
