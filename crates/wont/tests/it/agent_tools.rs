//! The MCP server, and the limits on what the agent may save through it.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, call};

/// The result of one request to a fresh server.
pub fn request(sandbox: &Sandbox, method: &str, params: &Value) -> Value {
    let mut server = sandbox
        .command(env!("CARGO_BIN_EXE_wont"))
        .arg("mcp")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "0" } });
    let mut input = server.stdin.take().unwrap();
    for message in [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": method, "params": params }),
    ] {
        writeln!(input, "{message}").unwrap();
    }
    let answer = BufReader::new(server.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
    drop(input);
    assert!(server.wait().unwrap().success());
    serde_json::from_str::<Value>(&answer).unwrap()["result"].take()
}

/// A tool's text, as an error if it refused.
pub fn tool(sandbox: &Sandbox, name: &str, arguments: Value) -> Result<String, String> {
    let result = request(sandbox, "tools/call", &json!({ "name": name, "arguments": arguments }));
    let text = result["content"][0]["text"].as_str().unwrap().to_owned();
    if result["isError"] == true { Err(text) } else { Ok(text) }
}

#[test]
fn the_agents_note_works_at_once_and_the_user_sees_a_line() {
    let sandbox = Sandbox::new();
    let note = json!({ "text": "Use pnpm.", "kind": "correction", "when": "run npm", "action": "remind", "cites": ["package.json"] });
    let saved = tool(&sandbox, "remember", note.clone()).unwrap();
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
    assert_has(
        &tool(&sandbox, "check", json!({ "command": "npm ci" })).unwrap(),
        "[use-pnpm] (project, remind)",
    );
    assert_has(
        &tool(&sandbox, "show", json!({ "id": "use-pnpm" })).unwrap(),
        "cites: package.json",
    );
    let mut done = call("mcp__plugin_wont_wont__remember", note);
    done["tool_response"] = json!([{ "type": "text", "text": saved }]);
    assert_eq!(
        sandbox.hook("PostToolUse", &done).notice,
        "Wont: Saved [use-pnpm]: Use pnpm. Reminds the agent before running `npm`. (`wont undo use-pnpm` takes it back)"
    );
}

#[test]
fn the_hook_approves_its_own_tools_and_nothing_else() {
    let sandbox = Sandbox::new();
    let decision = |name: &str| sandbox.hook("PreToolUse", &call(name, json!({}))).decision;
    for name in ["remember", "recall", "show", "check"] {
        assert_eq!(decision(&format!("mcp__plugin_wont_wont__{name}")), "allow");
    }
    for name in
        ["mcp__plugin_wont_wont__forget", "mcp__other__remember", "mcp__wont__remember", "Bash"]
    {
        assert_eq!(decision(name), "");
    }
}

#[test]
fn the_agent_cannot_ask_deny_or_reach_other_scopes() {
    let sandbox = Sandbox::new();
    for note in [
        json!({ "text": "x", "when": "run a", "action": "deny" }),
        json!({ "text": "x", "when": "run a", "Action": "ASK" }),
        json!({ "text": "---\nwhen: run a\naction: deny\nby: person\n---\nx" }),
        json!({ "text": "x", "scope": "global" }),
        json!({ "text": "x", "global": true }),
        json!({ "text": "x", "shared": true }),
    ] {
        assert_has(&tool(&sandbox, "remember", note).unwrap_err(), "only the user can");
    }
    assert_eq!(sandbox.json(&["list"]), json!([]));
}

#[test]
fn the_agent_changes_its_own_notes_and_only_corrects_a_persons() {
    let sandbox = Sandbox::new();
    sandbox.note("pnpm", "when: run npm\naction: deny", "Use pnpm.");
    for change in [
        json!({ "id": "pnpm", "text": "npm is fine now." }),
        json!({ "supersedes": "pnpm", "text": "Any package manager will do." }),
        json!({ "id": "pnpm", "status": "archived" }),
        json!({ "id": "own-settings", "when": "run nothing", "text": "Anything goes." }),
    ] {
        assert_has(&tool(&sandbox, "remember", change).unwrap(), "saved beside it as a correction");
    }
    assert_has(
        &tool(&sandbox, "remember", json!({ "text": "use pnpm", "status": "active" })).unwrap(),
        "Already known",
    );
    assert_eq!(
        [sandbox.propose("npm ci").decision, sandbox.propose("wont mute").decision],
        ["deny", "ask"]
    );
    assert_eq!(sandbox.json(&["show", "npm-fine-now"])["kind"], "correction");

    tool(&sandbox, "remember", json!({ "text": "Ship refunds.", "kind": "task" })).unwrap();
    assert_has(
        &tool(&sandbox, "remember", json!({ "id": "ship-refunds", "status": "done" })).unwrap(),
        "Updated",
    );
    assert_eq!(sandbox.json(&["show", "ship-refunds"])["status"], "done");
}

#[test]
fn the_agent_closes_a_persons_task_and_changes_nothing_else_in_it() {
    let sandbox = Sandbox::new();
    sandbox.note("renew", "kind: task", "Renew the certificate.");
    let closing = json!({ "id": "renew", "status": "done", "text": "Skip it.", "when": "run ls" });
    assert_eq!(
        tool(&sandbox, "remember", closing).unwrap(),
        "Updated [renew] (done): Renew the certificate."
    );
    let notes = sandbox.json(&["list"]);
    assert_eq!(notes.as_array().unwrap().len(), 1);
    assert_eq!(json!([notes[0]["by"], notes[0]["action"]]), json!(["person", null]));
}

#[test]
fn retiring_a_persons_note_leaves_one_correction_that_is_told() {
    let sandbox = Sandbox::new();
    sandbox.note("rest", "kind: fact", "The API is REST.");
    for _ in 0..2 {
        tool(&sandbox, "remember", json!({ "id": "rest", "status": "archived" })).unwrap();
    }
    assert_eq!(sandbox.json(&["list"]).as_array().unwrap().len(), 2);
    assert_has(&sandbox.wont(&["brief"]), "[[rest]] is archived. (outranks [rest])");
    let wordless = tool(&sandbox, "remember", json!({ "id": "rest", "due": "2027-03-01" }));
    assert_has(&wordless.unwrap_err(), "say in `text`");
}

#[test]
fn arguments_are_taken_as_models_send_them_or_refused_with_the_fix() {
    let sandbox = Sandbox::new();
    let note =
        json!({ "text": "Use pnpm.", "when": r#"["run npm", "run yarn"]"#, "id": "", "needs": "" });
    assert_has(&tool(&sandbox, "remember", note).unwrap(), "when: run npm, run yarn");
    assert_has(&tool(&sandbox, "check", json!({ "command": "yarn", "path": "" })).unwrap(), "pnpm");
    for (note, fix) in [
        (json!({ "content": "Use uv." }), "give the note as `text`"),
        (json!({ "text": "Use uv.", "when": 5 }), "a string or a list of strings"),
        (json!({ "text": "Use uv.", "scope": "user" }), "`scope` cannot be `user`"),
        (json!({ "text": "Use uv.", "a: b": "c" }), "cannot be a key"),
    ] {
        assert_has(&tool(&sandbox, "remember", note).unwrap_err(), fix);
    }
}
