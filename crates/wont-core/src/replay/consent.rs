//! Whether the user had asked for a call that a rule leaves to them.

use wont_shell::listed;

use crate::event::{Event, EventKind, ToolAction};
use crate::judge::{Breach, Finding};
use crate::restrictions::{is_restriction, sentences};
use crate::text::stem;

/// Whoever asks for one of these asks for those before it too.
const STAGES: [&str; 4] =
    ["add stage", "commit", "push", "pr prs pull mr merge ship release publish deploy land"];
/// These name a tool or a general verb, and no act.
const VAGUE: &str = "git gh run create src";
/// "Ship it" and "yes, do that" may mean anything.
const MOST_WORDS_OF_AN_ASSENT: usize = 5;

/// What the user has said so far in a session.
#[derive(Default)]
pub(super) struct Consent {
    /// The latest prompt, and the reply that it answered.
    turn: Vec<String>,
    earlier: std::collections::HashSet<String>,
    last_reply: String,
    /// Whether the turn's leave may lie in words that cannot be read here.
    is_open: bool,
}

impl Consent {
    pub fn follow(&mut self, event: &Event) {
        match &event.kind {
            EventKind::Stop { reply, .. } => self.last_reply.clone_from(reply),
            EventKind::Prompt { text } if event.subagent.is_none() => {
                let reply = std::mem::take(&mut self.last_reply);
                let questions = sentences(&reply).filter(|it| it.ends_with(['?', '？']));
                let wishes = sentences(text).filter(|sentence| !is_restriction(sentence));
                self.earlier.extend(self.turn.drain(..));
                self.turn = wishes.chain(questions).flat_map(words).collect();
                let is_foreign = text.chars().any(|c| c.is_alphabetic() && !c.is_ascii());
                self.is_open = text.starts_with(['/', '<'])
                    || is_foreign
                    || (text.split_whitespace().count() <= MOST_WORDS_OF_AN_ASSENT
                        && !reply.is_empty());
            }
            // An answer in a dialog, or a skill's own steps, may hold the leave.
            EventKind::After { call, .. } if matches!(call.action, ToolAction::Other { .. }) => {
                self.is_open |= listed("AskUserQuestion ExitPlanMode Skill", &call.tool);
            }
            _ => {}
        }
    }

    pub fn judge(&self, breaches: Vec<Breach>) -> Finding {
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
