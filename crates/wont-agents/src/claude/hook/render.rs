//! Replies. The client drops a whole answer for one field that its event does not accept.

use memchr::memmem;
use serde_json::{Map, Value, json};
use wont_core::reply::{Decision, Reply};

use super::PAYLOAD_LIMIT;

/// Past this many UTF-16 units the model gets a short preview and a file's path instead.
const CONTEXT_LIMIT: usize = 10_000;

/// The answer to the event called `name`, or `None` when there is nothing to print.
///
/// Text at a stop costs a turn, so context goes out there only along with `Hold`. A decision that
/// the event cannot carry out is told as context.
pub fn render(name: &str, reply: &Reply) -> Option<String> {
    let reason = match &reply.decision {
        Decision::Ask(reason) | Decision::Deny(reason) | Decision::Hold(reason) => Some(reason),
        Decision::None | Decision::Approve => None,
    };
    let mut specific = Map::new();
    let told: Vec<&String> = match name {
        "PreToolUse" => {
            let decision = match reply.decision {
                Decision::Approve => Some("allow"),
                Decision::Ask(_) => Some("ask"),
                Decision::Deny(_) | Decision::Hold(_) => Some("deny"),
                Decision::None => None,
            };
            specific.extend(decision.map(|it| ("permissionDecision".to_owned(), json!(it))));
            specific.extend(reason.map(|it| ("permissionDecisionReason".to_owned(), json!(it))));
            reply.context.iter().collect()
        }
        "Stop" | "SubagentStop" if reason.is_none() => Vec::new(),
        "Stop" | "SubagentStop" | "SessionStart" | "SubagentStart" | "UserPromptSubmit"
        | "PostToolUse" | "PostToolUseFailure" | "PostToolBatch" => {
            reason.into_iter().chain(&reply.context).collect()
        }
        // Whatever is printed before a compaction becomes an instruction to the summariser.
        "PreCompact" | "PostCompact" | "SessionEnd" => return None,
        _ => Vec::new(),
    };
    let context = joined(told, "\n\n");
    specific.extend(context.map(|it| ("additionalContext".to_owned(), json!(capped(it)))));

    let mut answer = Map::new();
    if !specific.is_empty() {
        specific.shift_insert(0, "hookEventName".to_owned(), json!(name));
        answer.insert("hookSpecificOutput".to_owned(), Value::Object(specific));
    }
    answer.extend(joined(&reply.notices, "\n").map(|it| ("systemMessage".to_owned(), json!(it))));
    (!answer.is_empty()).then(|| Value::Object(answer).to_string())
}

/// The answer to a payload that [`parse`](super::parse) refused, from as much of it as was read.
/// A call too large to check is put to the user; anything else goes ahead, with a notice.
pub fn render_unreadable(payload_start: &[u8], reason: &str) -> Option<String> {
    let name = event_name(payload_start).unwrap_or_default();
    let mut reply = Reply::default();
    if name == "PreToolUse" && payload_start.len() >= PAYLOAD_LIMIT {
        reply.decision = Decision::Ask(format!(
            "Wont could not check this call: {reason}. Split it into smaller ones."
        ));
    } else {
        reply
            .notices
            .push(format!("Wont skipped an event: {reason}. If this goes on, run `wont doctor`."));
    }
    render(name, &reply)
}

/// Inside a string the key's quotes would be escaped, and the client writes the name before the
/// tool's input, so the first occurrence is the real one.
fn event_name(payload: &[u8]) -> Option<&str> {
    const KEY: &[u8] = br#""hook_event_name""#;
    let rest = &payload[memmem::find(payload, KEY)? + KEY.len()..];
    str::from_utf8(rest.split(|&byte| byte == b'"').nth(1)?).ok()
}

fn joined<'a>(parts: impl IntoIterator<Item = &'a String>, separator: &str) -> Option<String> {
    let parts = parts.into_iter().map(String::as_str).filter(|part| !part.trim().is_empty());
    Some(parts.collect::<Vec<_>>().join(separator)).filter(|text| !text.is_empty())
}

fn capped(mut text: String) -> String {
    if text.encode_utf16().nth(CONTEXT_LIMIT).is_some() {
        let mut units = 0;
        let end = text.find(|character: char| {
            units += character.len_utf16();
            units >= CONTEXT_LIMIT
        });
        text.truncate(end.unwrap_or(text.len()));
        text.push('…');
    }
    text
}
