//! What the agents' hook protocols share.

use std::path::PathBuf;

use jiff::Timestamp;
use memchr::memmem;
use wont_core::event::{Event, EventKind, ToolAction};
use wont_core::reply::{Decision, Reply};

use crate::Agent;
pub use crate::incoming::Incoming;
use crate::json::{Json, Object};

/// The largest payload that is read, in bytes.
pub const PAYLOAD_LIMIT: usize = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum PayloadError {
    #[error("the hook's input is larger than {} MiB", PAYLOAD_LIMIT >> 20)]
    TooLarge,
    #[error("the hook's input is empty")]
    Empty,
    /// The parser's own message would quote the input, which may hold a secret.
    #[error("the hook's input is not a whole JSON object (line {line}, column {column})")]
    Malformed { line: usize, column: usize },
}

/// Reads a payload. An event that Wont has no use for gives `None`.
pub fn parse(
    agent: &dyn Agent,
    payload: &[u8],
    now: Timestamp,
) -> Result<Option<Incoming>, PayloadError> {
    if payload.len() > PAYLOAD_LIMIT {
        return Err(PayloadError::TooLarge);
    }
    if payload.trim_ascii().is_empty() {
        return Err(PayloadError::Empty);
    }
    let text = String::from_utf8_lossy(payload);
    let fields = Object::parse(&text)
        .map_err(|error| PayloadError::Malformed { line: error.line(), column: error.column() })?;
    Ok(agent.read(&fields, now))
}

/// The answer to a payload that [`parse`] refused, from as much of it as was read.
/// A call too large to check is put to the user; anything else goes ahead, with a notice.
pub fn render_unreadable(agent: &dyn Agent, payload_start: &[u8], reason: &str) -> Option<String> {
    let name = event_name(payload_start).unwrap_or_default();
    let mut reply = Reply::default();
    if matches!(name, "PreToolUse" | "BeforeTool") && payload_start.len() >= PAYLOAD_LIMIT {
        reply.decision = Decision::Ask(format!(
            "Wont could not check this call: {reason}. Split it into smaller ones."
        ));
    } else {
        reply
            .notices
            .push(format!("Wont skipped an event: {reason}. If this goes on, run `wont doctor`."));
    }
    agent.render(name, &reply)
}

impl Incoming {
    /// Every client names the event, the session and the folder alike.
    pub(crate) fn new(payload: &Object, now: Timestamp, kind: EventKind) -> Self {
        let session = payload.get("session_id").text();
        let subagent = payload.get("agent_id").string().filter(|id| !id.is_empty());
        let cwd = PathBuf::from(payload.get("cwd").text());
        // The response to an edit holds the whole file, of which the model is shown nothing.
        let output = match &kind {
            EventKind::After { call, .. } if !matches!(call.action, ToolAction::Change { .. }) => {
                Some(payload.get("tool_response")).filter(|it| !it.is_null()).map(Json::value)
            }
            _ => None,
        };
        let event = Event { session, subagent, at: now, cwd, branch: None, kind };
        Self {
            name: payload.get("hook_event_name").text(),
            event,
            batch: None,
            summary: None,
            shells: Vec::new(),
            scheduled: None,
            own_skill: None,
            output,
            transcript: payload.get("transcript_path").string().map(PathBuf::from),
        }
    }
}

/// Inside a string the key's quotes would be escaped, and the client writes the name before the
/// tool's input, so the first occurrence is the real one.
fn event_name(payload: &[u8]) -> Option<&str> {
    const KEY: &[u8] = br#""hook_event_name""#;
    let rest = &payload[memmem::find(payload, KEY)? + KEY.len()..];
    str::from_utf8(rest.split(|&byte| byte == b'"').nth(1)?).ok()
}
