//! What a hook is sent, in no client's words.

use std::path::PathBuf;

use serde_json::Value;
use wont_core::event::Event;
use wont_core::reply::{Decision, Reply};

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
    /// After a call: the tool's response, where a reply can take its place.
    pub output: Option<Value>,
    /// Where the client keeps the session's transcript.
    pub transcript: Option<PathBuf>,
}

const CANNOT_ASK: &str = "This needs the user's approval, and this client cannot ask for it, so the call was refused. Do not do it another way. Tell the user, who can do it themselves, or \
    allow it by running `wont mute NAME --session` in their own terminal.";

/// Why a call or a stop may not go ahead, for a client that cannot put a question to the user.
pub(crate) fn objection(decision: &Decision) -> Option<String> {
    match decision {
        Decision::Ask(reason) => Some(format!("{reason}\n{CANNOT_ASK}")),
        Decision::Deny(reason) | Decision::Hold(reason) => Some(reason.clone()),
        Decision::None | Decision::Approve => None,
    }
}

/// For a client that takes other output only as the reason why it should hold the real one back.
pub(crate) fn in_place_of_output(reply: &Reply) -> Option<String> {
    let output = reply.output.as_ref()?;
    let blocks = output.get("content").unwrap_or(output).as_array().into_iter().flatten();
    let texts: Vec<&str> =
        blocks.filter_map(|block| block["text"].as_str()).chain(output.as_str()).collect();
    let text = if texts.is_empty() { output.to_string() } else { texts.join("\n") };
    let lead =
        "The call ran, and need not be made again. This is its output, with credentials masked:";
    joined([&format!("{lead}\n{text}")].into_iter().chain(&reply.context), "\n\n")
}

pub(crate) fn joined<'a>(
    parts: impl IntoIterator<Item = &'a String>,
    separator: &str,
) -> Option<String> {
    let parts = parts.into_iter().map(String::as_str).filter(|part| !part.trim().is_empty());
    Some(parts.collect::<Vec<_>>().join(separator)).filter(|text| !text.is_empty())
}
