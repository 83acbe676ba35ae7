//! What came of each call or reply that a rule fired on in a live session.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::session::{Entry, Fact, RESCUE_NOTE};
use crate::spec::Action;

/// It holds no text, so that a purge need not know of it. This form is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intervention {
    pub at: Timestamp,
    /// The client's id for the call. `None` at the end of a turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// The call was refused, turned back or not approved, or the turn was held.
    Stopped,
    /// It was stopped, and the agent then did the same again.
    Repeated,
    /// The user said yes.
    Approved,
    LetThrough,
}

/// A note's id, and a place among that note's interventions.
type Place = (String, usize);

/// Takes a ledger's entries in order.
#[derive(Default)]
pub(super) struct Interventions {
    pub by_note: BTreeMap<String, Vec<Intervention>>,
    /// By call: the questions that have no answer yet.
    questions: HashMap<String, Vec<Place>>,
    /// The notes that the user has said yes to. A yes also covers later calls.
    approved: HashSet<String>,
    /// By note and target: the latest call that a reminder turned back.
    reminders: HashMap<(String, u64), usize>,
    /// By note: where it has held this turn.
    holds: HashMap<String, usize>,
    last_call: Option<String>,
}

impl Interventions {
    pub fn read(&mut self, entry: &Entry) {
        for fact in &entry.facts {
            match fact {
                Fact::Called { call } => {
                    self.last_call = Some(call.clone());
                    for (note, place) in self.questions.remove(call).unwrap_or_default() {
                        self.set(&note, place, Effect::Approved);
                        self.approved.insert(note);
                    }
                }
                Fact::ToldOfLoss { call } => {
                    self.add(RESCUE_NOTE, entry.at, Some(call.clone()), Effect::LetThrough);
                }
                Fact::Fired { note, action } if note != RESCUE_NOTE => {
                    self.fired(note, *action, entry)
                }
                Fact::TurnedBack { note, target } => {
                    let note = id_of(note);
                    if let Some(own) = self.by_note.get(note) {
                        self.reminders.insert((note.to_owned(), *target), own.len() - 1);
                    }
                }
                Fact::WentAhead { note, target } => {
                    let note = id_of(note);
                    if let Some(place) = self.reminders.remove(&(note.to_owned(), *target)) {
                        self.set(note, place, Effect::Repeated);
                    }
                }
                Fact::Stopped { .. } | Fact::Prompted { .. } => self.holds.clear(),
                _ => {}
            }
        }
    }

    fn fired(&mut self, note: &str, action: Action, entry: &Entry) {
        let has = |wanted: &dyn Fn(&Fact) -> bool| entry.facts.iter().any(wanted);
        if has(&|fact| matches!(fact, Fact::Held { .. } | Fact::Stopped { .. })) {
            let holds = has(&|fact| matches!(fact, Fact::HeldFor { note: held } if held == note));
            return self.fired_at_stop(note, holds, entry.at);
        }
        let Some((call, refused)) = attempt_of(entry) else {
            return self.fired_afterwards(note, entry);
        };
        let asks = has(&|fact| matches!(fact, Fact::Asked { note: asker, .. } if asker == note));
        let is_told = has(&|fact| matches!(fact, Fact::Told { note: told } if id_of(told) == note));
        let effect = match action {
            _ if asks || (refused && is_told && action > Action::Tell) => Effect::Stopped,
            // Another rule stopped it.
            _ if refused => return,
            Action::Ask if self.approved.contains(note) => Effect::Approved,
            _ => Effect::LetThrough,
        };
        let place = self.add(note, entry.at, Some(call.clone()), effect);
        if asks {
            self.questions.entry(call.clone()).or_default().push((note.to_owned(), place));
        }
    }

    /// A turn counts once, however often it is held.
    fn fired_at_stop(&mut self, note: &str, holds: bool, at: Timestamp) {
        match (self.holds.get(note), holds) {
            (Some(_), true) => {}
            (Some(&place), false) => self.set(note, place, Effect::Repeated),
            (None, true) => {
                let place = self.add(note, at, None, Effect::Stopped);
                self.holds.insert(note.to_owned(), place);
            }
            (None, false) => _ = self.add(note, at, None, Effect::LetThrough),
        }
    }

    /// For what a call was only found to have done once it had run.
    fn fired_afterwards(&mut self, note: &str, entry: &Entry) {
        if entry.facts.iter().any(|fact| matches!(fact, Fact::Prompted { .. })) {
            return;
        }
        let during = entry.facts.iter().find_map(|fact| match fact {
            Fact::Wrote { during, .. } => during.clone(),
            _ => None,
        });
        let call = during.or_else(|| self.last_call.clone());
        if !self.by_note.get(note).is_some_and(|own| own.iter().any(|it| it.call == call)) {
            self.add(note, entry.at, call, Effect::LetThrough);
        }
    }

    fn add(&mut self, note: &str, at: Timestamp, call: Option<String>, effect: Effect) -> usize {
        let own = self.by_note.entry(note.to_owned()).or_default();
        own.push(Intervention { at, call, effect });
        own.len() - 1
    }

    fn set(&mut self, note: &str, place: usize, effect: Effect) {
        if let Some(intervention) = self.by_note.get_mut(note).and_then(|own| own.get_mut(place)) {
            intervention.effect = effect;
        }
    }
}

/// The call that the entry is about to see made, and whether it was refused.
pub(super) fn attempt_of(entry: &Entry) -> Option<(&String, bool)> {
    entry.facts.iter().find_map(|fact| match fact {
        Fact::Attempted { call, refused, .. } => Some((call, *refused)),
        _ => None,
    })
}

/// A note's id, from the key that a session knows it by.
pub(super) fn id_of(key: &str) -> &str {
    key.strip_prefix("shared:").unwrap_or(key)
}
