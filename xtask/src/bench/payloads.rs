//! What a client sends to a hook.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Bench, Sample};

pub const ORDINARY: &str = "cd web && pnpm build 2>&1 | tail -20";
/// Only ever text in a payload.
pub const DESTRUCTIVE: &str = "git reset --hard";
pub const DECISION: &str = "permissionDecision";

pub fn hook(bench: &Bench, session: &str, event: &str, fields: &Value) -> Result<Sample> {
    hook_of(bench, &[], session, event, fields)
}

pub fn hook_of(
    bench: &Bench,
    options: &[&str],
    session: &str,
    event: &str,
    fields: &Value,
) -> Result<Sample> {
    bench.wont(&[&["hook"], options].concat(), &payload(bench, session, event, fields))
}

pub fn payload(bench: &Bench, session: &str, event: &str, fields: &Value) -> String {
    let common = json!({
        "session_id": session,
        "transcript_path": bench.sandbox.home.join(format!(".claude/projects/shop/{session}.jsonl")),
        "cwd": bench.sandbox.project,
        "permission_mode": "default",
        "hook_event_name": event,
    });
    with(common, fields.clone()).to_string()
}

pub fn bash(command: &str) -> Value {
    call("Bash", json!({"command": command}))
}

pub fn ran(command: &str, output: &str) -> Value {
    with(bash(command), json!({"tool_response": {"stdout": output}}))
}

pub fn write(bench: &Bench, path: &str) -> Value {
    let content = "export const total = sum(1, 2);\n".repeat(100);
    call("Write", json!({"file_path": bench.sandbox.project.join(path), "content": content}))
}

pub fn wrote(bench: &Bench, path: &str) -> Value {
    with(write(bench, path), json!({"tool_response": {"type": "create"}}))
}

pub fn read(bench: &Bench, path: &str) -> Value {
    call("Read", json!({"file_path": bench.sandbox.project.join(path)}))
}

pub fn call(tool: &str, input: Value) -> Value {
    json!({"tool_name": tool, "tool_input": input, "tool_use_id": "toolu_1"})
}

pub fn with(mut object: Value, more: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut object, more) {
        fields.extend(more);
    }
    object
}
