//! What a client cannot take at one event is kept for the next at which it can.

use std::mem::take;

use wont_core::event::{Event, EventKind, StartSource};
use wont_core::reply::{Decision, Reply};
use wont_core::respond::Response;
use wont_core::session::Fact;
use wont_core::world::World;
use wont_store::files::digest;

use super::{Hook, handle, record};
use crate::app::App;

pub(super) fn carry_over(hook: &Hook<'_>, response: &mut Response) {
    let agent = hook.app.agent;
    match &hook.event.kind {
        EventKind::Before { call } if !agent.listens_before_calls() => {
            let Response { reply, facts } = response;
            let is_refused = matches!(reply.decision, Decision::Ask(_) | Decision::Deny(_));
            if !is_refused && !reply.context.is_empty() {
                let text = take(&mut reply.context).join("\n\n");
                facts.push(Fact::Withheld { call: call.id.clone(), text });
            }
        }
        EventKind::After { call, .. } if !agent.listens_before_calls() => {
            response.reply.context.extend(hook.world.session().withheld.get(&call.id).cloned());
            deliver(hook, response);
        }
        EventKind::Prompt { .. } if !agent.listens_before_calls() => deliver(hook, response),
        EventKind::Stop { .. } if !agent.can_hold_a_stop() => {
            if let Decision::Hold(text) = take(&mut response.reply.decision) {
                response.reply.notices.push(text.clone());
                response.facts.push(Fact::Postponed { text });
            }
        }
        _ => {}
    }
}

/// Keeps the context of a reply that no client will read.
pub(super) fn postpone(reply: &mut Reply) -> impl Iterator<Item = Fact> + use<> {
    take(&mut reply.context).into_iter().map(|text| Fact::Postponed { text })
}

/// Plays the events of a compaction that the client did not announce, the first time that its
/// summary shows.
pub(super) fn catch_up_on_compaction(app: &App, event: &Event, summary: String) {
    let (ledger, what) = (app.ledger(&event.session), digest(&summary));
    if ledger.peek().said_once.contains(&what) {
        return;
    }
    let start = EventKind::Start { source: StartSource::Compact };
    let mut facts = vec![Fact::SaidOnce { what }];
    for kind in [EventKind::Compacting, start, EventKind::Compacted { summary }] {
        facts.extend(postpone(&mut handle(app, &event.with_kind(kind))));
    }
    let _ = record::add_facts(app, &ledger, event, facts);
}

fn deliver(hook: &Hook<'_>, response: &mut Response) {
    let postponed = &hook.world.session().mind(hook.event.subagent.as_deref()).postponed;
    if !postponed.is_empty() {
        response.reply.context.extend_from_slice(postponed);
        response.facts.push(Fact::Delivered { count: postponed.len() });
    }
}
