//! Drafts from what has happened. Mining is narrow on purpose: most failures teach nothing.

mod commands;
mod complaint;
mod fragile;
#[cfg(test)]
mod tests;

use jiff::Timestamp;

pub use self::commands::in_session;
pub use self::complaint::holds_a_complaint;
pub use self::fragile::{in_git_log, log_arguments};
use crate::note::{Author, Kind, NoteText, Status, slug};
use crate::spec::{Action, RuleSpec};

/// The topic that mined notes are filed under.
pub const TOPIC: &str = "mined";

/// One source's occurrences of one lesson.
#[derive(Clone, Debug, PartialEq)]
pub struct MinedLesson {
    /// The same wherever the lesson is seen.
    pub id: String,
    pub at: Timestamp,
    pub times: u32,
    /// The whole note, if this source also shows what to do about it.
    pub draft: Option<String>,
}

/// The digest keeps `-a` from `-A`, and a mined note from one of the user's.
fn id_of(name: &str, spec: &RuleSpec) -> String {
    let trigger = format!("{:?} {:?}", spec.when, spec.pattern);
    format!("{}-{:04x}", slug(name), xxhash_rust::xxh3::xxh3_64(trigger.as_bytes()) & 0xffff)
}

fn draft(spec: &RuleSpec, text: &str) -> String {
    let mut note = NoteText::from_body(text);
    note.set("kind", Kind::Lesson);
    note.set("status", Status::Draft);
    note.set("by", Author::Wont);
    note.set_rule(spec);
    // Spelt out, so that it is never escalated: turning back a call that fails anyway saves nothing.
    note.set("action", Action::Tell);
    note.to_string()
}
