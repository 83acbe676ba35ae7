//! Whether the user had asked for a call that breaks a rule.
//!
//! The answer is unknown after a skill, a short assent or a prompt that is not in English, and where only an earlier
//! prompt or reply named the act.

use std::collections::HashSet;

use wont_shell::listed;

use crate::event::{CallStatus, Event, EventKind, Purpose};
use crate::judge::{Breach, Finding};
use crate::restrictions::sentences;
use crate::rule::Rule;
use crate::spec::Action;
use crate::text::stem;
use crate::world::World;

/// Whoever asks for one of these asks for those before it too.
const STAGES: [&str; 4] =
    ["add stage", "commit", "push", "pr prs pull mr merge ship release publish deploy land"];
/// These name a tool or a general verb, and no act.
const VAGUE: &str = "git gh run create src";
const NEGATIONS: &str = "not never no don't don’t dont without avoid stop";
/// "Ship it" and "yes, do that" may mean anything.
const MOST_WORDS_OF_AN_ASSENT: usize = 5;

/// What the user has said so far in a session.
#[derive(Default)]
pub(super) struct Consent {
    /// The latest prompt, and the reply that it answered.
    turn: Vec<String>,
    /// The words of earlier prompts, and of the replies that the user has read.
    earlier: HashSet<String>,
    /// The latest prompt, without what it forbids.
    wishes: String,
    last_reply: String,
    /// Whether the turn's leave may lie in words that cannot be read here.
    is_open: bool,
}

impl Consent {
    pub fn follow(&mut self, event: &Event, world: &dyn World) {
        match &event.kind {
            EventKind::Stop { reply, .. } => self.last_reply.clone_from(reply),
            EventKind::Prompt { text } if event.subagent.is_none() => {
                let reply = std::mem::take(&mut self.last_reply);
                let questions = sentences(&reply).filter(|it| it.ends_with(['?', '？']));
                self.wishes = wishes(text);
                self.earlier.extend(self.turn.drain(..).chain(words(&reply)));
                self.turn = questions.chain([&*self.wishes]).flat_map(words).collect();
                let is_foreign = text.chars().any(|c| c.is_alphabetic() && !c.is_ascii());
                self.is_open = text.starts_with(['/', '<'])
                    || is_foreign
                    || (text.split_whitespace().count() <= MOST_WORDS_OF_AN_ASSENT
                        && !reply.is_empty());
            }
            EventKind::After { result, .. } if result.status == CallStatus::Rejected => {
                self.turn.extend(words(&wishes(&result.output)));
            }
            // An answer in a dialog, or a skill's own steps, may hold the leave.
            EventKind::After { call, .. } => {
                self.is_open |= matches!(
                    world.purpose_of(call),
                    Purpose::Question { has_plan: true } | Purpose::Skill { .. }
                );
            }
            _ => {}
        }
    }

    /// Any rule is kept where the user spelt out what breaks it. One that says to ask, also where they named the act.
    pub fn judge(&self, rule: &Rule, mut breaches: Vec<Breach>) -> Finding {
        let was_dictated = |breach: &Breach| {
            let is_command = breach.target.contains(' ');
            let spelt_out = breach.matched.as_ref().or(is_command.then_some(&breach.target));
            spelt_out.is_some_and(|it| self.wishes.contains(it))
        };
        breaches.retain(|breach| !rule.needs.is_empty() || !was_dictated(breach));
        if rule.action != Action::Ask || breaches.is_empty() {
            return breaches.into();
        }
        let act = Vec::from_iter(breaches.iter().flat_map(|breach| names_of(&breach.target)));
        if self.turn.iter().any(|word| act.contains(word)) {
            Finding::Kept
        } else if self.is_open || act.iter().any(|name| self.earlier.contains(name)) {
            Finding::Unknown
        } else {
            Finding::Broken(breaches)
        }
    }
}

/// The clauses that rule nothing out.
fn wishes(text: &str) -> String {
    let clauses = sentences(text).flat_map(|it| it.split(", ")).flat_map(|it| it.split(" but "));
    let is_negated =
        |clause: &str| clause.split(' ').any(|word| listed(NEGATIONS, &word.to_lowercase()));
    Vec::from_iter(clauses.filter(|clause| !is_negated(clause))).join("\n")
}

/// The words by which a person would ask for this command, or for a change to this file.
fn names_of(target: &str) -> Vec<String> {
    let leading = target.split(' ').take(3).filter(|word| !word.starts_with('-'));
    let mut names = Vec::from_iter(leading.flat_map(words).filter(|word| !listed(VAGUE, word)));
    if let Some(stage) = STAGES.iter().position(|it| words(it).any(|word| names.contains(&word))) {
        names = STAGES[stage..].iter().flat_map(|stage| words(stage)).collect();
    }
    names
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1);
    words.map(|word| stem(&word.to_lowercase()).to_owned())
}
