//! What a client cannot take at one event is kept for the next at which it can.

use std::mem::take;

use wont_core::event::EventKind;
use wont_core::reply::Decision;
use wont_core::respond::Response;
use wont_core::session::Fact;
use wont_core::world::World;

use super::Hook;

pub(super) fn carry_over(hook: &Hook<'_>, response: &mut Response) {
    let (agent, Response { reply, facts }) = (hook.app.agent, response);
    let withheld = |call: &str| hook.world.session().withheld.get(call).cloned();
    match &hook.event.kind {
        EventKind::Before { call } if !agent.listens_before_calls() => {
            let is_refused = matches!(reply.decision, Decision::Ask(_) | Decision::Deny(_));
            if !is_refused && !reply.context.is_empty() {
                let text = take(&mut reply.context).join("\n\n");
                facts.push(Fact::Withheld { call: call.id.clone(), text });
            }
        }
        EventKind::After { call, .. } if !agent.listens_before_calls() => {
            reply.context.extend(withheld(&call.id));
        }
        EventKind::Stop { .. } if !agent.can_hold_a_stop() => {
            if let Decision::Hold(text) = take(&mut reply.decision) {
                reply.notices.push(text.clone());
                facts.push(Fact::Withheld { call: String::new(), text });
            }
        }
        EventKind::Prompt { .. } if !agent.can_hold_a_stop() => reply.context.extend(withheld("")),
        _ => {}
    }
}
