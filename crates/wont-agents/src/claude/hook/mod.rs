//! The hook protocol: a payload becomes an event, and a reply becomes the client's JSON.

mod render;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use wont_core::event::{CallResult, CallStatus, EventKind, StartSource, ToolAction, ToolCall};
use wont_core::reply::Reply;

use self::render::render;
use super::{Claude, prompts, tools};
use crate::Agent;
use crate::incoming::Incoming;
use crate::json::{Json, Object};
use crate::purpose::SKILL_COMMAND;

impl Agent for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn read(&self, payload: &Object, now: Timestamp) -> Option<Incoming> {
        let cwd = PathBuf::from(payload.get("cwd").text());
        let name = payload.get("hook_event_name").text();
        if name == "PreSkillShellCommand"
            && let own_skill @ Some(_) = own_skill(payload)
        {
            return Some(Incoming { own_skill, ..Incoming::new(payload, now, EventKind::Notice) });
        }
        let kind = kind(&name, payload, &cwd)?;
        let shells = running_tasks(payload).map(|task| task.get("id").text()).collect();
        let scheduled = if name == "Stop" { scheduled_prompts(payload) } else { None };
        Some(Incoming { shells, scheduled, ..Incoming::new(payload, now, kind) })
    }

    fn render(&self, name: &str, reply: &Reply) -> Option<String> {
        render(name, reply)
    }

    fn can_ask(&self) -> bool {
        true
    }

    fn can_mask_failures(&self) -> bool {
        false
    }

    fn has_plugin(&self) -> bool {
        true
    }

    fn listens_before_calls(&self) -> bool {
        true
    }

    fn has_async_hooks(&self) -> bool {
        true
    }
}

fn kind(name: &str, fields: &Object, cwd: &Path) -> Option<EventKind> {
    let text = |key| fields.get(key).text();
    Some(match name {
        "PreToolUse" => EventKind::Before { call: call(fields, cwd) },
        "PreSkillShellCommand" => EventKind::Before {
            call: ToolCall { tool: SKILL_COMMAND.to_owned(), ..call(fields, cwd) },
        },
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
        "UserPromptSubmit" => prompt(fields),
        "SessionStart" => EventKind::Start { source: start_source(&text("source")) },
        "SubagentStart" => EventKind::SubagentStart { role: text("agent_type") },
        // Compaction reports its summariser as a subagent with an empty type.
        "SubagentStop" if fields.get("agent_type").source() != r#""""# => EventKind::SubagentStop,
        "Stop" => EventKind::Stop {
            reply: text("last_assistant_message"),
            held: fields.get("stop_hook_active").is_true(),
            busy: running_tasks(fields).any(|task| is_an_agent(&task)),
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

/// Where the client says who sent a prompt, that counts. `sdk` is a person's, in `claude -p`.
fn prompt(fields: &Object) -> EventKind {
    let text = fields.get("prompt").text();
    let is_users = match fields.get("source").string() {
        Some(source) => matches!(source.as_str(), "user" | "sdk"),
        None => !prompts::is_from_machine(&text),
    };
    if is_users { EventKind::Prompt { text } } else { EventKind::Notice }
}

fn scheduled_prompts(fields: &Object) -> Option<Vec<String>> {
    let timers = Some(fields.get("session_crons")).filter(|timers| !timers.is_null())?;
    Some(timers.items().iter().map(|timer| timer.object().get("prompt").text()).collect())
}

fn own_skill(fields: &Object) -> Option<String> {
    if fields.get("command_source").text() != "plugin" {
        return None;
    }
    fields.get("command_name").text().strip_prefix("wont:").map(str::to_owned)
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

fn running_tasks<'a>(fields: &Object<'a>) -> impl Iterator<Item = Object<'a>> + use<'a> {
    let tasks = fields.get("background_tasks").items().into_iter().map(|task| task.object());
    tasks.filter(|task| {
        !matches!(task.get("status").text().as_str(), "completed" | "failed" | "killed" | "stopped")
    })
}

/// Agents and workflows end by themselves, where a shell may be a server that never does.
fn is_an_agent(task: &Object) -> bool {
    let kind = task.get("type").text();
    kind.is_empty() || kind.contains("agent") || kind.contains("workflow")
}

/// The summary without the tags around it and the summariser's reasoning before it.
fn summary(text: &str) -> String {
    let text = text.split_once("<summary>").map_or(text, |(_, rest)| rest);
    text.rsplit_once("</summary>").map_or(text, |(inner, _)| inner).trim().to_owned()
}
