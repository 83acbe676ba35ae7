//! The reply when the agent wants to end its turn. Holding it costs a model turn, so it is rare and bounded.

use super::{Firing, Responder, lines_of};
use crate::config::Profile;
use crate::note::{Card, Role};
use crate::reply::Decision;
use crate::rhythm::saving::{self, LAST_CALL};
use crate::session::{Fact, Reminders, Weight};
use crate::spec::Action;

const MOST_HOLDS_IN_A_ROW: usize = 2;

impl Responder<'_> {
    pub(super) fn at_stop(&mut self, was_held: bool, busy: bool) {
        if busy {
            return;
        }
        let session = self.analysis.world.session();
        let turn = &session.turn;
        let has_work_to_judge = session.has_work_to_judge();
        // The agent that has just saved a rule on its words will quote them as it says so.
        let is_just_saved = |card: &Card| {
            session.has_saved_this_turn(&card.id)
                && card.rule.as_ref().is_some_and(|it| it.reads_text())
        };
        let firings =
            self.firings_among(|card| session.judges_at_stop(card) && !is_just_saved(card));
        let (binding, advice): (Vec<_>, Vec<_>) =
            firings.into_iter().partition(|firing| firing.action() > Action::Tell);
        for firing in advice
            .iter()
            .filter(|firing| !session.agent_context(None).told.contains_key(&*firing.card.key()))
        {
            self.response.facts.push(Fact::Postponed {
                call: None,
                note: Some(firing.card.key().into_owned()),
                text: firing.to_line(),
            });
        }

        let gates_hold =
            turn.wrapping_up || self.analysis.world.config().profile == Profile::Strict;
        let holding: Vec<Firing<'_>> = binding
            .iter()
            .filter(|firing| gates_hold || firing.card.role != Some(Role::Gate))
            .cloned()
            .collect();
        let state = self.state_of(&holding);
        let insists = holding.iter().any(|firing| firing.action() == Action::Deny);
        let is_news = !session.held_states.contains(&state);
        // Without a ledger there is no count, so only the client's word can bound the holds.
        let may_hold =
            if self.context.can_record { turn.holds < MOST_HOLDS_IN_A_ROW } else { !was_held };
        let gates = (!holding.is_empty() && (is_news || insists)).then(|| lines_of(&holding));
        let false_claim = holding.iter().find(|it| gates.is_some() && it.reads_the_record());
        let gates_told = if gates.is_some() { &holding[..] } else { &[] };
        if may_hold && self.hold(gates, state) {
            let facts = gates_told.iter().map(|it| Fact::HeldFor { note: it.card.id.clone() });
            self.response.facts.extend(facts);
            if let Some(firing) = false_claim {
                self.response
                    .reply
                    .notices
                    .push(format!("Wont sent the agent's reply back: {}", firing.to_notice()));
            }
            return;
        }

        let (ignored, binding): (Vec<_>, Vec<_>) =
            binding.into_iter().partition(Firing::is_about_the_reply);
        for firing in &ignored {
            let target = Reminders::digest("stop");
            self.response
                .facts
                .push(Fact::WentAhead { note: firing.card.key().into_owned(), target });
        }
        if let Some(first) = ignored.first() {
            self.response
                .reply
                .notices
                .push(format!("Wont: the reply still goes against a rule. {}", first.to_notice()));
        }
        let unmet: Vec<String> = binding.iter().map(|firing| firing.card.id.clone()).collect();
        // Between wrap-ups a gate is standing state, which the status line shows.
        let is_new = |firing: &&Firing<'_>| {
            !session.unmet.contains(&firing.card.id)
                && (gates_hold || firing.card.role != Some(Role::Gate))
        };
        let news: Vec<String> = binding.iter().filter(is_new).map(Firing::to_notice).collect();
        if has_work_to_judge && !news.is_empty() {
            self.response.reply.notices.push(format!("Wont: {}", news.join(" · ")));
        }
        self.response.facts.push(Fact::Stopped { unmet: has_work_to_judge.then_some(unmet) });
    }

    /// Holds the turn for the gates and, at wrap-up, for what is unsaved, in one message. False if neither calls for it.
    fn hold(&mut self, gates: Option<String>, state: u64) -> bool {
        let world = self.analysis.world;
        let unsaved = &world.session().unsaved;
        let may_ask =
            world.session().turn.wrapping_up && saving::is_wanted(world, self.context.mutes);
        let request = if may_ask && unsaved.weight() > Weight::Light {
            self.response.facts.push(Fact::AskedToSave);
            Some(unsaved.request())
        } else {
            (may_ask && unsaved.is_awaited).then(|| LAST_CALL.to_owned())
        };
        let mut lines: Vec<String> = gates.into_iter().chain(request).collect();
        if lines.is_empty() {
            return false;
        }
        lines.push("Fix this before you finish, or tell the user why not.".to_owned());
        self.response.facts.push(Fact::Held { state });
        self.response.reply.decision = Decision::Hold(lines.join("\n"));
        true
    }

    /// A digest of what is unmet and of the edits so far: the same one is never held for twice. A rule on
    /// replies is armed again at each prompt.
    fn state_of(&self, holding: &[Firing<'_>]) -> u64 {
        let notes: Vec<_> = holding.iter().map(|firing| firing.card.key()).collect();
        let session = self.analysis.world.session();
        let prompt = holding.iter().any(Firing::is_about_the_reply).then_some(session.prompts);
        let state =
            format!("{}{}", notes.join(" "), prompt.map(|it| it.to_string()).unwrap_or_default());
        xxhash_rust::xxh3::xxh3_64_with_seed(state.as_bytes(), session.edits as u64)
    }
}

impl Firing<'_> {
    fn is_about_the_reply(&self) -> bool {
        self.card.role.is_none()
            && self
                .card
                .rule
                .as_ref()
                .is_some_and(|rule| rule.forbids && (rule.reads_text() || rule.reads_claims()))
    }
}
