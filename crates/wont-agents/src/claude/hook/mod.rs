//! The hook protocol: a payload becomes an event, and a reply becomes the client's JSON.

mod render;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use wont_core::event::{
    CallResult, CallStatus, Event, EventKind, StartSource, ToolAction, ToolCall,
};

pub use self::render::{render, render_unreadable};
use super::tools;
use crate::json::{Json, Object};

/// The largest payload that is read, in bytes.
pub const PAYLOAD_LIMIT: usize = 64 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Incoming {
    /// The client's name for the event, which [`render`] needs back.
    pub name: String,
    pub event: Event,
}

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
pub fn parse(payload: &[u8], now: Timestamp) -> Result<Option<Incoming>, PayloadError> {
    if payload.len() > PAYLOAD_LIMIT {
        return Err(PayloadError::TooLarge);
    }
    if payload.trim_ascii().is_empty() {
        return Err(PayloadError::Empty);
    }
    let text = String::from_utf8_lossy(payload);
    let fields = Object::parse(&text)
        .map_err(|error| PayloadError::Malformed { line: error.line(), column: error.column() })?;
    let name = fields.get("hook_event_name").text();
    let cwd = PathBuf::from(fields.get("cwd").text());
    Ok(kind(&name, &fields, &cwd).map(|kind| {
        let session = fields.get("session_id").text();
        let subagent = fields.get("agent_id").string().filter(|id| !id.is_empty());
        Incoming { name, event: Event { session, subagent, at: now, cwd, branch: None, kind } }
    }))
}

fn kind(name: &str, fields: &Object, cwd: &Path) -> Option<EventKind> {
    let text = |key| fields.get(key).text();
    Some(match name {
        "PreToolUse" => EventKind::Before { call: call(fields, cwd) },
        "PostToolUse" => {
            let mut call = call(fields, cwd);
            let result = tools::success(&mut call, fields.get("tool_response"));
            EventKind::After { call, result }
        }
        "PostToolUseFailure" => {
            let interrupted = fields.get("is_interrupt").is_true();
            let status = if interrupted { CallStatus::Unfinished } else { CallStatus::Failed };
            let result = CallResult { status, output: text("error"), ..CallResult::default() };
            EventKind::After { call: call(fields, cwd), result }
        }
        "PostToolBatch" => {
            let calls = fields.get("tool_calls").items().into_iter();
            EventKind::BatchEnd { rejected: calls.filter_map(|it| rejection(it, cwd)).collect() }
        }
        "UserPromptSubmit" => match text("prompt") {
            notice if notice.trim_start().starts_with("<task-notification>") => EventKind::Notice,
            text => EventKind::Prompt { text },
        },
        "SessionStart" => EventKind::Start { source: start_source(&text("source")) },
        "SubagentStart" => EventKind::SubagentStart { role: text("agent_type") },
        // Compaction reports its summariser as a subagent with an empty type.
        "SubagentStop" if fields.get("agent_type").source() != r#""""# => EventKind::SubagentStop,
        "Stop" => EventKind::Stop {
            reply: text("last_assistant_message"),
            held: fields.get("stop_hook_active").is_true(),
            busy: fields.get("background_tasks").items().into_iter().any(is_running),
        },
        "Interrupt" => EventKind::Interrupt,
        "PreCompact" => EventKind::Compacting,
        "PostCompact" => EventKind::Compacted { summary: summary(&text("compact_summary")) },
        "SessionEnd" => EventKind::End,
        _ => return None,
    })
}

fn call(fields: &Object, cwd: &Path) -> ToolCall {
    let (id, tool) = (fields.get("tool_use_id").text(), fields.get("tool_name").text());
    let mut call = tools::call(id, tool, fields.get("tool_input"), cwd);
    // Wont's own tools run without a prompt, so a project's server must not pass for the plugin's
    // by taking its name.
    if let ToolAction::Own { input } = &mut call.action
        && fields.get("mcp_server").object().get("source").string().is_some_and(|it| it != "plugin")
    {
        call.action = ToolAction::Other { input: std::mem::take(input) };
    }
    call
}

fn rejection(entry: Json, cwd: &Path) -> Option<(ToolCall, CallResult)> {
    let fields = entry.object();
    let response = fields.get("tool_response");
    // A batch holds every file that was read, and decoding them all would be wasted.
    if !response.source().starts_with("\"The user ") {
        return None;
    }
    let result = tools::failure(response.text());
    (result.status == CallStatus::Rejected).then(|| (call(&fields, cwd), result))
}

fn start_source(source: &str) -> StartSource {
    match source {
        "resume" => StartSource::Resume,
        "fork" => StartSource::Fork,
        "clear" => StartSource::Clear,
        "compact" => StartSource::Compact,
        _ => StartSource::Startup,
    }
}

fn is_running(task: Json) -> bool {
    let status = task.object().get("status").text();
    !matches!(status.as_str(), "completed" | "failed" | "killed" | "stopped")
}

/// The summary without the tags around it and the summariser's reasoning before it.
fn summary(text: &str) -> String {
    let text = text.split_once("<summary>").map_or(text, |(_, rest)| rest);
    text.rsplit_once("</summary>").map_or(text, |(inner, _)| inner).trim().to_owned()
}
