//! Replies. The client drops a whole answer for one field that its event does not accept.

use serde_json::{Map, Value, json};
use wont_core::reply::{Decision, Reply};

use crate::incoming::joined;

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
        "PreToolUse" | "PreSkillShellCommand" => {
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
    if let Some(output) = reply.output.as_ref().filter(|_| name == "PostToolUse") {
        specific.insert("updatedToolOutput".to_owned(), output.clone());
    }

    let mut answer = Map::new();
    if !specific.is_empty() {
        specific.shift_insert(0, "hookEventName".to_owned(), json!(name));
        answer.insert("hookSpecificOutput".to_owned(), Value::Object(specific));
    }
    answer.extend(joined(&reply.notices, "\n").map(|it| ("systemMessage".to_owned(), json!(it))));
    (!answer.is_empty()).then(|| Value::Object(answer).to_string())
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
