//! Setting up the other agents. Every install here names one, so that no real client is started.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, call};

fn findings(sandbox: &Sandbox, part: &str, state: &str) -> String {
    let report = sandbox.run(&["doctor", "--json"], b"").stdout;
    let report: Value = serde_json::from_slice(&report).unwrap();
    let checks = report["checks"].as_array().unwrap().iter();
    let chosen = checks.filter(|check| check["part"] == part && check["state"] == state);
    chosen.map(Value::to_string).collect()
}

#[test]
fn doctor_says_what_keeps_an_agent_from_running_the_hooks() {
    let sandbox = Sandbox::new();
    sandbox.wont(&["install", "--agent", "codex"]);
    sandbox.wont(&["install", "--agent", "gemini"]);
    assert!(findings(&sandbox, "codex", "fault").contains("/hooks"));
    assert!(findings(&sandbox, "gemini", "ok").contains("`ask` refuses"));
    assert_eq!(findings(&sandbox, "plugin", "fault"), "");

    sandbox.put(".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#);
    assert!(findings(&sandbox, "gemini", "fault").contains("switches Wont off"));

    sandbox.wont(&["uninstall", "--agent", "gemini"]);
    assert!(!sandbox.home.join(".gemini").exists() && sandbox.home.join(".codex").exists());
}

#[test]
fn one_file_that_does_not_parse_leaves_all_of_an_agents_alone() {
    let sandbox = Sandbox::new();
    let folder = sandbox.home.join(".codex");
    sandbox.put(folder.join("config.toml"), "model = ");
    assert!(sandbox.error(&["install", "--agent", "codex"]).contains("config.toml"));
    assert_eq!(fs::read_to_string(folder.join("config.toml")).unwrap(), "model = ");
    assert!(!folder.join("hooks.json").exists());
}

#[test]
fn claudes_plugin_in_codex_speaks_only_where_codex_has_no_hooks_of_its_own() {
    let sandbox = Sandbox::new().with("CLAUDE_PLUGIN_ROOT", "/p").with("PLUGIN_ROOT", "/p");
    sandbox.note("folders", "when: run mkdir\naction: ask", "New folders need a review.");
    let payload = sandbox.payload("PreToolUse", &call("Bash", json!({"command": "mkdir new"})));
    let answer = |args| String::from_utf8(sandbox.run(args, &payload).stdout).unwrap();
    assert!(answer(&[]).contains(r#""deny""#));

    sandbox.wont(&["install", "--agent", "codex"]);
    assert_eq!(answer(&[]), "");
    assert!(answer(&["hook", "--agent", "codex"]).contains(r#""deny""#));
}

#[test]
fn advice_before_a_call_comes_with_its_result_once() {
    let sandbox = Sandbox::new();
    sandbox.note("markers", "when: run touch", "Marker files go stale.");
    let fields = call("run_shell_command", json!({"command": "touch one"}));
    let is_told = ["BeforeTool", "AfterTool", "BeforeTool", "AfterTool"].map(|event| {
        let output = sandbox.run(&["hook", "--agent", "gemini"], &sandbox.payload(event, &fields));
        String::from_utf8_lossy(&output.stdout).contains("Marker files")
    });
    assert_eq!(is_told, [false, true, false, false]);
}
