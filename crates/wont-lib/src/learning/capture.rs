//! The hook's part in learning: it notes what the agent tried, and what the user stopped.

use wont_core::advice::{Advice, Once, Priority};
use wont_core::event::{EventKind, ToolCall};
use wont_core::note::{NoteText, Scope};
use wont_core::reply::Decision;
use wont_core::session::saved::SaveOutcome;
use wont_core::session::{Fact, Setback, StoppableCall};
use wont_core::spec::Action;
use wont_core::world::World;

use crate::app::App;
use crate::hook::Hook;
use crate::sessions;

/// What the agent tried, and what the user stopped.
pub fn observe(hook: &Hook<'_>) -> Vec<Fact> {
    match &hook.event.kind {
        EventKind::Before { call } => Vec::from_iter(attempt(hook, call)),
        _ if !hook.may_volunteer() => Vec::new(),
        EventKind::Interrupt => {
            let deed = hook.world.session().turn.attempt.clone();
            Vec::from_iter(deed.map(|deed| Fact::Objected { deed, invited: false }))
        }
        _ => Vec::new(),
    }
}

/// Invites the agent to remember why the user stopped a call.
pub fn invite(hook: &Hook<'_>) -> Vec<Advice> {
    let invitation = |deed: &StoppableCall| Advice::to_agent(Priority::High, deed.invitation());
    let advice = match &hook.event.kind {
        _ if !hook.may_volunteer() => None,
        EventKind::BatchEnd { rejected } => rejected.first().and_then(|(call, result)| {
            // A no to Wont's own question only confirms a rule that there is.
            let deed = deed(hook, call).filter(|_| !hook.world.session().has_asked(&call.id))?;
            let objected = |invited| [Fact::Objected { deed: deed.clone(), invited }];
            let later = Advice::silent().recording(objected(false));
            // With no words the turn ends, and what the user means comes with their next prompt.
            if result.output.is_empty() {
                return Some(later);
            }
            Some(invitation(&deed).recording(objected(true)).or_else(later))
        }),
        EventKind::Prompt { .. } => hook.world.session().turn.objection.as_ref().map(invitation),
        EventKind::After { .. } => after_repeat(hook),
        _ => None,
    };
    Vec::from_iter(advice)
}

/// The user has had to repeat a correction, so a reminder was not enough.
fn after_repeat(hook: &Hook<'_>) -> Option<Advice> {
    let (outcome, id) = hook.remembered().and_then(SaveOutcome::read_back)?;
    let is_repeat =
        outcome != SaveOutcome::Added && Setback::of(&hook.event.kind) == Some(Setback::Correction);
    is_repeat.then(|| offer_to_enforce(hook, id)).flatten()
}

/// For a correction that the agent has arrived at again, unless it is still working on it.
pub fn offer_to_enforce(hook: &Hook<'_>, id: &str) -> Option<Advice> {
    if hook.world.session().has_saved_this_turn(id) {
        return None;
    }
    let catalog = hook.app.notes.catalog();
    let card = catalog.find(id).filter(|card| card.is_active() && card.scope != Scope::Builtin)?;
    card.rule.as_ref().filter(|rule| rule.forbids && rule.action < Action::Ask)?;
    let advice = if hook.app.agent.can_ask() && hook.world.is_attended() {
        let text = format!(
            "Wont: the user has had to repeat [{id}]. Call `remember` now with only id \"{id}\" and action \"deny\": that asks them whether to make it a hard rule."
        );
        Advice::to_agent(Priority::Required, text).with_notice(format!(
            "Wont: you have had to repeat [{id}]. Approve the agent's next request to have such calls refused."
        ))
    } else {
        let text = format!(
            "Wont: you have had to repeat [{id}]. To have such calls refused: wont edit {id} --set action=deny"
        );
        Advice::to_user(Priority::Required, text)
    };
    Some(advice.once(Once::Session(format!("enforce {id}"))))
}

/// Gives the agent's new rule the call that the user stopped as its example, if it fires on that.
pub fn add_example(app: &App, text: &mut NoteText) {
    if text.has("when") && !text.has("breaks") {
        let deed = sessions::current(app).and_then(|ledger| ledger.peek().last_objection);
        deed.inspect(|deed| deed.exemplify(text, &app.examples()));
    }
}

/// A call that is interrupted or refused has no event of its own afterwards, so each is noted beforehand.
fn attempt(hook: &Hook<'_>, call: &ToolCall) -> Option<Fact> {
    let decision = &hook.verdict.reply.decision;
    let deed = match decision {
        Decision::None if hook.may_volunteer() => deed(hook, call),
        // What a refused change would have written may be why it was refused.
        Decision::Deny(_) => deed(hook, call).map(|deed| match deed {
            StoppableCall::Write { path, .. } => {
                StoppableCall::Write { path, added: String::new() }
            }
            other => other,
        }),
        _ => None,
    };
    let refused = matches!(decision, Decision::Deny(_));
    (deed.is_some() || !hook.verdict.facts.is_empty()).then(|| Fact::Attempted {
        call: call.id.clone(),
        refused,
        deed,
    })
}

fn deed(hook: &Hook<'_>, call: &ToolCall) -> Option<StoppableCall> {
    StoppableCall::of(call, hook.world).filter(|_| !hook.app.excludes_folder(&hook.event.cwd))
}
