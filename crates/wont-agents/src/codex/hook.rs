//! The hook protocol, which is Claude Code's but for the tools and some of the answers.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::json;
use wont_core::event::{CallResult, EventKind, ToolAction, ToolCall};
use wont_core::reply::{Decision, Reply};

use super::{Codex, rollout, tools};
use crate::incoming::{Incoming, in_place_of_output, joined, objection};
use crate::json::Object;
use crate::tools::content_text;
use crate::{Agent, Claude};

impl Agent for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn read(&self, payload: &Object, now: Timestamp) -> Option<Incoming> {
        let text = |key| payload.get(key).text();
        let transcript = PathBuf::from(text("transcript_path"));
        let incoming = |kind| Incoming::new(payload, now, kind);
        Some(match text("hook_event_name").as_str() {
            "PreToolUse" => {
                let call = call(payload);
                let outer = payload.get("parent_tool_use_id").string();
                // An ephemeral session has no transcript. Parallel calls come within a second.
                let batch = rollout::batch_of(&transcript, outer.as_ref().unwrap_or(&call.id))
                    .unwrap_or(now.as_second().unsigned_abs());
                Incoming { batch: Some(batch), ..incoming(EventKind::Before { call }) }
            }
            "PostToolUse" => {
                let call = call(payload);
                let result = result(&call, payload, &transcript);
                incoming(EventKind::After { call, result })
            }
            // A subagent's prompts are its parent's words.
            "UserPromptSubmit" if !text("agent_id").is_empty() => incoming(EventKind::Notice),
            _ => Claude.read(payload, now)?,
        })
    }

    fn render(&self, name: &str, reply: &Reply) -> Option<String> {
        let reason = objection(&reply.decision);
        if matches!(name, "Stop" | "SubagentStop") && reason.is_some() {
            let reason = joined(reason.iter().chain(&reply.context), "\n\n");
            let notices = joined(&reply.notices, "\n");
            let answer = json!({"decision": "block", "reason": reason, "systemMessage": notices});
            return Some(answer.to_string());
        }
        if let Some(reason) = in_place_of_output(reply) {
            let notices = joined(&reply.notices, "\n");
            return Some(
                json!({"decision": "block", "reason": reason, "systemMessage": notices})
                    .to_string(),
            );
        }
        // The client takes `ask` and `allow` for a failed hook, and runs the call.
        let decision = reason.map_or(Decision::None, Decision::Deny);
        Claude.render(name, &Reply { decision, ..reply.clone() })
    }

    fn listens_before_calls(&self) -> bool {
        true
    }

    fn has_async_hooks(&self) -> bool {
        true
    }

    fn has_shared_daemon(&self) -> bool {
        true
    }
}

fn call(payload: &Object) -> ToolCall {
    let text = |key| payload.get(key).text();
    tools::call(
        text("tool_use_id"),
        text("tool_name"),
        payload.get("tool_input"),
        text("cwd").as_ref(),
    )
}

fn result(call: &ToolCall, payload: &Object, transcript: &Path) -> CallResult {
    let response = payload.get("tool_response");
    let output = content_text(response);
    match call.action {
        ToolAction::Run { .. } => {
            let status = tools::status(rollout::exit_code(transcript, &call.id));
            CallResult { status, output, ..CallResult::default() }
        }
        _ if response.object().get("isError").is_true() => tools::failure(output),
        _ => tools::result(call, &output),
    }
}
