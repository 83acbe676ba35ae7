//! Setting up the other agents. Every install here names one, so that no real client is started.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Answer, Sandbox, assert_has, call};

pub fn findings(sandbox: &Sandbox, part: &str, state: &str) -> String {
    let report = sandbox.run(&["doctor", "--json"], b"").stdout;
    let report: Value = serde_json::from_slice(&report).unwrap();
    let checks = report["checks"].as_array().unwrap().iter();
    let chosen = checks.filter(|check| check["part"] == part && check["state"] == state);
    chosen.map(Value::to_string).collect()
}

pub fn in_gemini(sandbox: &Sandbox, event: &str, fields: &Value) -> String {
    Answer::of(&sandbox.run(&["hook", "--agent", "gemini"], &sandbox.payload(event, fields))).text
}

#[test]
fn doctor_says_what_keeps_an_agent_from_running_the_hooks() {
    let sandbox = Sandbox::new();
    sandbox.wont(&["install", "--agent", "codex"]);
    sandbox.wont(&["install", "--agent", "gemini"]);
    assert!(findings(&sandbox, "codex", "fault").contains("/hooks"));
    assert!(findings(&sandbox, "gemini", "ok").contains("`ask` rules refuse"));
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
    let is_told = ["BeforeTool", "AfterTool", "BeforeTool", "AfterTool"]
        .map(|event| in_gemini(&sandbox, event, &fields).contains("Marker files"));
    assert_eq!(is_told, [false, true, false, false]);
}

#[test]
fn what_a_job_finds_comes_with_a_later_result_once() {
    let sandbox = Sandbox::new();
    sandbox.note("logging", "when: write *.js\nmatch: console\naction: deny", "Use the logger.");
    let run = |command| call("run_shell_command", json!({"command": command}));
    in_gemini(&sandbox, "BeforeTool", &run("make"));
    sandbox.put("a.js", "console.log(1)");
    assert_eq!(in_gemini(&sandbox, "AfterTool", &run("make")), "");
    let mut results = (0..2000).map(|_| in_gemini(&sandbox, "AfterTool", &run("ls")));
    assert_has(&results.find(|told| !told.is_empty()).unwrap(), "Use the logger.");
    assert_eq!(results.next().unwrap(), "");
}

#[test]
fn gemini_is_briefed_again_once_after_each_compaction() {
    let sandbox = Sandbox::new();
    sandbox.note("cents", "kind: correction", "Totals are whole cents.");
    let is_briefed = ["First.", "First.", "Second."].map(|summary| {
        let texts = [summary, "Got it. Thanks for the additional context!", "Go on"];
        let request = json!({"messages": texts.map(|text| json!({"content": text}))});
        in_gemini(&sandbox, "BeforeModel", &json!({"llm_request": request}));
        in_gemini(&sandbox, "BeforeAgent", &json!({"prompt": "Go on"})).contains("whole cents")
    });
    assert_eq!(is_briefed, [true, false, true]);
}

#[test]
fn an_empty_file_is_empty_again_after_an_uninstall() {
    let sandbox = Sandbox::new();
    let file = sandbox.home.join(".gemini/settings.json");
    sandbox.put(&file, "\r\n");
    sandbox.wont(&["install", "--agent", "gemini"]);
    sandbox.wont(&["uninstall", "--agent", "gemini"]);
    assert_eq!(fs::read_to_string(file).unwrap(), "\r\n");
}
