//! Telling the user's prompts from the other messages that the client sends in their place.
//!
//! Nothing marks a saved task that runs before a session's first turn has ended, or tells a scheduled prompt from the
//! same words typed by the user.

/// The elements in which the client wraps what agents, servers and timers say. Not every tag is
/// one of them, since people paste markup.
const TAGS: [&str; 16] = [
    "agent-message",
    "artifact-room-event",
    "channel source=",
    "coordinator-relay",
    "coordinator-task",
    "cross-session-message",
    "fetched-web-content",
    "fork-boilerplate",
    "non-user-message",
    "remote-review",
    "remote-review-progress",
    "slack-ping",
    "slack-tag-message",
    "task-notification",
    "teammate-message",
    "tick",
];

/// The sentences that it may put in front of such a message. A person's prompt can start alike,
/// so they count only with one of their endings.
const SENTENCES: [&str; 4] = [
    "Another Claude session sent a message",
    "A peer session sent a message",
    "The coordinator sent a message",
    "Activity was observed in the bound conversation",
];
const ENDINGS: [&str; 2] = [":", " while you were working:"];

/// The headings of its notices, and those of `/loop`.
const OPENINGS: [&str; 5] = [
    "[SYSTEM NOTIFICATION - NOT USER INPUT]",
    "[SCHEDULED TASK - AUTOMATED FIRING",
    "# Autonomous loop tick",
    "# Autonomous loop check",
    "# /loop tick",
];

pub fn is_from_machine(text: &str) -> bool {
    let text = text.trim_start();
    let Some(element) = text.strip_prefix('<') else {
        let mut rests = SENTENCES.iter().filter_map(|sentence| text.strip_prefix(sentence));
        return OPENINGS.iter().any(|opening| text.starts_with(opening))
            || rests.any(|rest| ENDINGS.iter().any(|ending| rest.starts_with(ending)));
    };
    let ends_name = |next: char| next == '>' || next == '"' || next.is_whitespace();
    TAGS.iter().any(|tag| element.strip_prefix(tag).is_some_and(|rest| rest.starts_with(ends_name)))
}
