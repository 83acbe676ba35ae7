use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::hook_of;
use crate::agents::findings;
use crate::sandbox::{Sandbox, assert_has, call};

const SESSION: &str = "01a2d74e-7578-78b1-9100-eccc6cba3c8a";

#[test]
fn trust_counts_only_for_this_hook_in_this_file() {
    let sandbox = Sandbox::new();
    sandbox.wont(&["install", "--agent", "codex"]);
    // Codex itself gave this hook this hash.
    let hook =
        json!({"type": "command", "command": "exec /opt/wont hook --agent codex", "timeout": 30});
    let hash = "sha256:9fcad3cf0e49cf282d1ab2653cd1084f30362a64ae63e5613c02f6e2f93f21ef";
    let own = sandbox.home.join(".codex").join("hooks.json");
    sandbox.put(&own, json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).to_string());
    let faults = |file: &Path, place: &str, hash: &str| {
        let key = json!(format!("{}:{place}", file.display()));
        let config = format!("[hooks.state.{key}]\ntrusted_hash = \"{hash}\"\n");
        sandbox.put(own.with_file_name("config.toml"), config);
        findings(&sandbox, "codex", "fault")
    };
    assert!(!faults(&own, "pre_tool_use:0:0", hash).contains("/hooks"));
    assert_has(&faults(&own, "pre_tool_use:0:0", "sha256:00"), "changed since you trusted");
    assert_has(&faults(&own, "pre_tool_use:1:0", hash), "until you trust it");
    let of_project = sandbox.project.join(".codex/hooks.json");
    assert_has(&faults(&of_project, "pre_tool_use:0:0", hash), "until you trust it");
}

/// Here every hook has the test as its parent, as every terminal's has the daemon.
#[test]
fn the_work_of_a_session_in_another_terminal_is_not_handed_over() {
    let mut sandbox = Sandbox::new();
    let mut send = |session: &str, event: &str, fields: Value| {
        session.clone_into(&mut sandbox.session);
        sandbox.put("cart.js", "x\n");
        hook_of("codex", &sandbox, event, &fields)
    };
    let patch = "*** Begin Patch\n*** Add File: cart.js\n+x\n*** End Patch\n";
    send("one", "SessionStart", json!({"source": "startup"}));
    send("one", "UserPromptSubmit", json!({"prompt": "Add a total to the walrus cart please"}));
    send("one", "PostToolUse", call("apply_patch", json!({"command": patch})));
    send("one", "Stop", json!({}));
    assert!(!send("two", "SessionStart", json!({"source": "startup"})).contains("walrus"));
    send("one", "SessionEnd", json!({}));
    assert_has(&send("three", "SessionStart", json!({"source": "startup"})), "walrus");
}

/// A turn in code mode, in which one script runs a command and calls another server's tool.
fn rollout(sandbox: &Sandbox) -> (PathBuf, String) {
    let item = |item| ("event_msg", json!({"type": "item_completed", "item": item}));
    let folder = format!("file://{}/my%20web", sandbox.project.display());
    let script = r#"text(await tools.exec_command({cmd: "echo walrus"}));"#;
    let lines = [
        ("session_meta", json!({"id": SESSION, "cwd": sandbox.project})),
        ("event_msg", json!({"type": "task_started", "turn_id": "turn"})),
        item(json!({"type": "UserMessage", "content": [{"text": "Paint the zebra"}]})),
        (
            "response_item",
            json!({"type": "custom_tool_call", "call_id": "outer", "name": "exec", "input": script}),
        ),
        item(json!({"type": "CommandExecution", "id": "exec-1", "cwd": folder, "exit_code": 0,
            "command": ["/bin/bash", "-lc", "echo walrus"], "aggregated_output": "walrus\n"})),
        item(json!({"type": "McpToolCall", "id": "exec-2", "server": "zoo", "tool": "feed",
            "arguments": {"animal": "okapi"}, "status": "completed",
            "result": {"content": [{"type": "text", "text": "Fed."}]}})),
        (
            "response_item",
            json!({"type": "custom_tool_call_output", "call_id": "outer",
                "output": [{"text": "Script completed\n"}, {"text": "walrus\n"}]}),
        ),
        ("event_msg", json!({"type": "task_complete"})),
    ];
    let line = |(kind, payload)| {
        format!(
            "{}\n",
            json!({"timestamp": "2026-03-01T10:00:00Z", "type": kind, "payload": payload})
        )
    };
    let name = format!(".codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-{SESSION}.jsonl");
    (sandbox.home.join(name), lines.map(line).concat())
}

#[cfg(unix)]
#[test]
fn a_call_in_code_mode_is_stored_once() {
    let mut sandbox = Sandbox::new();
    SESSION.clone_into(&mut sandbox.session);
    let fields = json!({"tool_name": "Bash", "tool_use_id": "exec-1", "tool_response": "walrus\n",
        "tool_input": {"command": "echo walrus"}});
    hook_of("codex", &sandbox, "PostToolUse", &fields);
    let (file, text) = rollout(&sandbox);
    sandbox.put(file, text);
    assert_eq!(sandbox.json(&["ingest"])["events"], 3);
    let shown = sandbox.wont(&["show", SESSION]);
    assert_eq!(shown.matches("echo walrus").count(), 1, "{shown}");
    assert_eq!(sandbox.traces_of("tools.exec_command").len(), 0);
    assert_ne!(sandbox.traces_of("mcp__zoo__feed").len(), 0);
    assert_ne!(sandbox.traces_of("shop/my web").len(), 0);
}

/// A Zstandard frame that holds the text in one raw block.
fn compressed(text: &str) -> Vec<u8> {
    let length = u32::try_from(text.len()).unwrap();
    let block = (length << 3 | 1).to_le_bytes();
    [b"\x28\xb5\x2f\xfd\xa0", &length.to_le_bytes()[..], &block[..3], text.as_bytes()].concat()
}

#[test]
fn a_compressed_transcript_is_read_and_a_damaged_one_is_named() {
    let sandbox = Sandbox::new();
    let (plain, text) = rollout(&sandbox);
    let (file, bytes) = (plain.with_added_extension("zst"), compressed(&text));
    sandbox.put(&file, &bytes[..bytes.len() / 2]);
    let report = sandbox.wont(&["ingest"]);
    assert!(report.contains("Skipped") && report.contains(".jsonl.zst"), "{report}");

    sandbox.put(&file, &bytes);
    assert_eq!(sandbox.found(&["zebra"]), [SESSION]);
    assert_eq!(sandbox.json(&["ingest"])["transcripts"], 0);
    // Codex unpacks a session that is resumed.
    fs::remove_file(file).unwrap();
    sandbox.put(plain, text);
    let report = sandbox.json(&["ingest"]);
    assert_eq!((&report["transcripts"], &report["events"]), (&json!(1), &json!(0)));
}
