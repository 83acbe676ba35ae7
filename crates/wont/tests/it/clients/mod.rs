//! What each client does that Wont has to follow.

mod claude;
mod codex;
mod gemini;
mod opencode;
mod opencode_history;
mod opencode_store;
mod searches;

use serde_json::Value;

use crate::sandbox::Sandbox;

/// What the hook prints for another agent than Claude Code.
fn hook_of(agent: &str, sandbox: &Sandbox, event: &str, fields: &Value) -> String {
    let output = sandbox.run(&["hook", "--agent", agent], &sandbox.payload(event, fields));
    String::from_utf8(output.stdout).unwrap()
}
