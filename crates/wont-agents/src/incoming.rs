//! What a hook is sent, in no client's words.

use std::path::PathBuf;

use wont_core::event::Event;
use wont_core::reply::Decision;

#[derive(Clone, Debug, PartialEq)]
pub struct Incoming {
    /// The client's name for the event, which [`Agent::render`] needs back.
    pub name: String,
    pub event: Event,
    /// Where no event ends a batch: a number that the calls of one answer of the model share.
    pub batch: Option<u64>,
    /// Where no event marks a compaction: the summary that the conversation now begins with.
    pub summary: Option<String>,
    /// At a stop: the client's ids of the commands that still run in the background.
    pub shells: Vec<String>,
    /// At a stop: the prompts that a timer of the client will send. Long ones are cut.
    pub scheduled: Option<Vec<String>>,
    /// The skill of Wont's own that is about to run its command.
    pub own_skill: Option<String>,
    /// Where the client keeps the session's transcript.
    pub transcript: Option<PathBuf>,
}

const CANNOT_ASK: &str = "This needs the user's yes, and this client cannot ask for it, so the call \
    was refused. Do not reach the same end another way. Tell the user, who can do it themselves, or \
    allow it by running `wont mute NAME --session` in their own terminal.";

/// Why a call or a stop may not go ahead, for a client that cannot put a question to the user.
pub(crate) fn objection(decision: &Decision) -> Option<String> {
    match decision {
        Decision::Ask(reason) => Some(format!("{reason}\n{CANNOT_ASK}")),
        Decision::Deny(reason) | Decision::Hold(reason) => Some(reason.clone()),
        Decision::None | Decision::Approve => None,
    }
}

pub(crate) fn joined<'a>(
    parts: impl IntoIterator<Item = &'a String>,
    separator: &str,
) -> Option<String> {
    let parts = parts.into_iter().map(String::as_str).filter(|part| !part.trim().is_empty());
    Some(parts.collect::<Vec<_>>().join(separator)).filter(|text| !text.is_empty())
}
