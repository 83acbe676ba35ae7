//! The one place that orders advice, holds it to the budgets, keeps it for later and records it.

use std::mem::take;

use super::Response;
use crate::advice::{Advice, Once, Priority, Reader};
use crate::event::EventKind;
use crate::judge::EventAnalysis;
use crate::reply::Decision;
use crate::session::Fact;
use crate::text::BYTES_PER_TOKEN;

/// All advice between two compactions, the briefing included.
pub const ADVICE_BYTES: usize = 1750 * BYTES_PER_TOKEN;
/// Decisions on the files that are read must leave room for what an edit breaks.
const LOW_PRIORITY_BYTES: usize = ADVICE_BYTES * 4 / 5;
/// One prompt or one edit leaves room for later ones.
const BYTES_A_PROMPT: usize = 2800;
const BYTES_A_CALL: usize = 1600;
/// With this many lines to read, the user is offered nothing more.
const LINES_FOR_THE_USER: usize = 2;

/// What a client cannot be told, and must therefore hear later.
#[derive(Clone, Copy)]
pub struct ClientLimits {
    pub listens_before_calls: bool,
    pub can_hold_a_stop: bool,
}

impl Response {
    /// Offers each piece, by priority and then in the order given.
    pub fn deliver(&mut self, analysis: &EventAnalysis<'_>, mut advice: Vec<Advice>) {
        advice.sort_by_key(|advice| advice.priority);
        for advice in advice {
            self.offer(analysis, advice);
        }
    }

    /// Returns whether it was said.
    pub(super) fn offer(&mut self, analysis: &EventAnalysis<'_>, advice: Advice) -> bool {
        if advice.once.as_ref().is_some_and(|once| self.has_said(once) || was_said(analysis, once))
        {
            return false;
        }
        if !self.has_room_for(analysis, &advice) {
            return advice.fallback.is_some_and(|fallback| self.offer(analysis, *fallback));
        }
        let Advice { text, reader, priority, once, covers, notice, facts, .. } = advice;
        match reader {
            _ if text.is_empty() => {}
            Reader::User => self.reply.notices.push(text),
            Reader::Agent => {
                if priority != Priority::Required {
                    self.facts.push(Fact::Spent { bytes: text.len() });
                }
                self.reply.context.push(text);
            }
        }
        self.reply.notices.extend(notice);
        self.facts.extend(facts);
        for once in once.into_iter().chain(covers) {
            match once {
                Once::Rule(note) => self.facts.push(Fact::Told { note }),
                Once::Context(note) => self.facts.push(Fact::Mentioned { note }),
                Once::Session(what) => self.facts.push(Fact::SaidOnce { what }),
                Once::Project { .. } | Once::Week(_) => self.lasting.push(once),
            }
        }
        true
    }

    /// Keeps for later what this client cannot take at this event.
    pub fn fit_to_client(&mut self, event: &EventKind, client: ClientLimits) {
        match event {
            EventKind::Before { call } if !client.listens_before_calls => {
                let is_refused =
                    matches!(self.reply.decision, Decision::Ask(_) | Decision::Deny(_));
                if !is_refused && !self.reply.context.is_empty() {
                    let text = take(&mut self.reply.context).join("\n\n");
                    self.facts.push(Fact::Postponed {
                        text,
                        call: Some(call.id.clone()),
                        note: None,
                    });
                }
            }
            EventKind::Stop { .. } if !client.can_hold_a_stop => {
                if let Decision::Hold(text) = take(&mut self.reply.decision) {
                    self.reply.notices.push(text.clone());
                    self.facts.push(Fact::Postponed { text, call: None, note: None });
                }
            }
            _ => {}
        }
    }

    /// Keeps the context of a reply that no client will read, for the next result or prompt.
    pub fn postpone(&mut self) {
        for text in take(&mut self.reply.context) {
            self.facts.push(Fact::Postponed { text, call: None, note: None });
        }
    }

    /// Says what was kept for this event.
    pub(super) fn deliver_postponed(&mut self, analysis: &EventAnalysis<'_>) {
        let (agent, mut count) = (analysis.event.subagent.as_deref().unwrap_or_default(), 0);
        for postponed in &analysis.world.session().postponed {
            let advice = Advice::to_agent(Priority::Required, &postponed.text);
            let advice = match (&postponed.call, &postponed.note, &analysis.event.kind) {
                (Some(id), _, EventKind::After { call, .. }) if *id == call.id => advice,
                (_, Some(note), EventKind::Prompt { .. }) => advice
                    .once(Once::Rule(note.clone()))
                    .recording([Fact::Spent { bytes: postponed.text.len() }]),
                _ if postponed.is_for_next_event_of(agent) => {
                    count += 1;
                    advice
                }
                _ => continue,
            };
            self.offer(analysis, advice);
        }
        if count > 0 {
            self.facts.push(Fact::Delivered { count });
        }
    }

    fn has_room_for(&self, analysis: &EventAnalysis<'_>, advice: &Advice) -> bool {
        if advice.reader == Reader::User {
            return advice.priority != Priority::Low
                || self.reply.notices.len() < LINES_FOR_THE_USER;
        }
        let spent = |fact: &Fact| if let Fact::Spent { bytes } = fact { *bytes } else { 0 };
        let now = self.facts.iter().map(spent).sum::<usize>() + advice.text.len();
        let in_all = || {
            analysis.world.session().agent_context(analysis.event.subagent.as_deref()).spent + now
        };
        let is_prompt = matches!(analysis.event.kind, EventKind::Prompt { .. });
        match advice.priority {
            Priority::Required => true,
            Priority::High => in_all() <= ADVICE_BYTES,
            Priority::Normal => {
                in_all() <= ADVICE_BYTES
                    && now <= if is_prompt { BYTES_A_PROMPT } else { BYTES_A_CALL }
            }
            Priority::Low => in_all() <= LOW_PRIORITY_BYTES,
        }
    }

    fn has_said(&self, once: &Once) -> bool {
        let records_it = |fact: &Fact| match (once, fact) {
            (Once::Rule(key) | Once::Context(key), Fact::Told { note })
            | (Once::Context(key), Fact::Mentioned { note }) => key == note,
            (Once::Session(key), Fact::SaidOnce { what }) => key == what,
            _ => false,
        };
        self.lasting.contains(once) || self.facts.iter().any(records_it)
    }
}

/// Whether an earlier event said it. A feature asks this only to spare itself work.
pub fn was_said(analysis: &EventAnalysis<'_>, once: &Once) -> bool {
    let agent_context =
        || analysis.world.session().agent_context(analysis.event.subagent.as_deref());
    match once {
        Once::Rule(note) => agent_context().told.contains_key(note),
        Once::Context(key) => agent_context().has_seen(key),
        Once::Session(key) => analysis.world.session().said_once.contains(key),
        Once::Project { .. } | Once::Week(_) => {
            analysis.world.was_said_before_session(once, analysis.event.at)
        }
    }
}
