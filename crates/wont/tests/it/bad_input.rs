//! The agent's work never stops because Wont broke, and the other rules still hold.

use std::fs;

use serde_json::json;

use crate::sandbox::{Answer, Sandbox, assert_has, call};

fn guarded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.note("pnpm", "when: run npm\naction: deny", "Use pnpm.");
    sandbox
}

#[test]
fn any_input_gives_exit_zero_and_valid_output() {
    let sandbox = guarded();
    let whole = sandbox.payload("PreToolUse", &call("Bash", json!({ "command": "ls" })));
    let inputs = [
        Vec::new(),
        whole[..whole.len() / 2].to_vec(),
        vec![0xff, 0xfe, 0, 1],
        b"[".repeat(1 << 20),
        b"null".to_vec(),
        br#"{"hook_event_name": "PreToolUse", "tool_name": 3, "tool_input": [], "cwd": {}}"#
            .to_vec(),
        sandbox.payload("FromTheFuture", &json!({})),
    ];
    for input in inputs {
        assert_eq!(Answer::of(&sandbox.run(&["hook"], &input)).decision, "");
    }
}

#[test]
fn a_rule_holds_through_odd_input() {
    let sandbox = guarded();
    let payload = |fields: &str| {
        let start =
            String::from_utf8(sandbox.payload("PreToolUse", &json!({ "tool_name": "Bash" })))
                .unwrap();
        format!("{},{fields}}}", start.trim_end_matches('}')).into_bytes()
    };
    let npm = r#""tool_input": {"command": "npm ci #?"}"#;
    let not_utf8: Vec<u8> =
        payload(npm).into_iter().map(|byte| if byte == b'?' { 0xff } else { byte }).collect();
    let nested =
        payload(&format!(r#""deep": {}{}, {npm}"#, "[".repeat(50_000), "]".repeat(50_000)));
    let missing_folder =
        payload(&format!(r#"{npm}, "cwd": {}"#, json!(sandbox.project.join("gone/deeper"))));
    for input in [not_utf8, nested, missing_folder] {
        assert_eq!(Answer::of(&sandbox.run(&["hook"], &input)).decision, "deny");
    }
    assert_eq!(
        Answer::of(&sandbox.run(&["hook", "--from-the-future"], &payload(npm))).decision,
        "deny"
    );
}

#[test]
fn a_command_past_a_limit_is_asked_about() {
    let sandbox = guarded();
    let deep = sandbox.propose(&format!("{}ls{}", "$(".repeat(5000), ")".repeat(5000)));
    assert_eq!(deep.decision, "ask");
    assert_has(&deep.text, "nested more than 64 deep");
    let mut huge = sandbox.payload("PreToolUse", &call("Bash", json!({ "command": "ls" })));
    huge.resize(65 << 20, b' ');
    assert_eq!(Answer::of(&sandbox.run(&["hook"], &huge)).decision, "ask");
}

#[test]
fn a_broken_note_is_named_once_and_a_windows_note_works() {
    let mut sandbox = Sandbox::new();
    sandbox.put(".wont/notes/broken.md", "---\nwhen: run x\nmatch: '('\n---\nNo.");
    sandbox.put(
        ".wont/notes/windows.md",
        "\u{feff}---\r\nWhen: Run yarn\r\nAction: Deny\r\n---\r\nNo yarn.",
    );
    let utf16: Vec<u8> = "\u{feff}---\r\nwhen: run bun\r\naction: deny\r\n---\r\nNo bun."
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    sandbox.put(".wont/notes/notepad.MD", utf16);
    assert_has(&sandbox.start("first").notice, "broken.md, line 3: `match` is not a valid regex");
    assert_eq!(sandbox.prompt("go on").notice, "");
    assert_eq!(
        [sandbox.propose("yarn").decision, sandbox.propose("bun i").decision],
        ["deny", "deny"]
    );
}

#[test]
fn a_file_in_another_encoding_is_named_and_not_garbled() {
    let mut sandbox = Sandbox::new();
    sandbox.put(".wont/notes/menu.md", b"---\nwhen: write caf\xe9/\n---\nAsk the chef.");
    sandbox.put(".wont/config.toml", b"[sets]\ndocs = ['caf\xe9/']");
    sandbox.put("CLAUDE.md", b"N\0o\0");
    let notice = sandbox.start("first").notice;
    assert_eq!(notice.matches("line 2: this is not UTF-8").count(), 2, "{notice}");
    assert_has(&sandbox.error(&["remember", "--file", ".wont/notes/menu.md"]), "not UTF-8");
    assert_has(&sandbox.wont(&["audit"]), "CLAUDE.md was left out: line 1: this is not UTF-8");
}

#[test]
fn rules_hold_with_every_other_file_damaged() {
    let mut sandbox = guarded();
    sandbox.start("first");
    sandbox.write("a.rs", "");
    sandbox.put(sandbox.data().join("state.db"), "");
    sandbox.put(sandbox.home.join(".config/wont/config.toml"), "");
    for entry in [".cache/wont", ".config/wont", ".local/share/wont"]
        .iter()
        .flat_map(|folder| walkdir::WalkDir::new(sandbox.home.join(folder)))
    {
        let path = entry.unwrap().into_path();
        if path.is_file() && !path.starts_with(sandbox.data().join("memory")) {
            fs::write(path, b"\x07 damaged \xff".repeat(500)).unwrap();
        }
    }
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
    let start = sandbox.start("second");
    assert_has(&start.text, "Use pnpm.");
    assert_has(&start.notice, "config.toml is ignored until it is fixed");
}

#[test]
fn where_nothing_can_be_recorded_a_reminder_becomes_a_tell() {
    let mut sandbox = guarded();
    sandbox.note("careful", "when: run deploy\naction: remind", "Staging first.");
    // Repair has had its daily turn.
    sandbox.start("earlier");
    fs::remove_dir_all(sandbox.data().join("sessions")).unwrap();
    sandbox.put(sandbox.data().join("sessions"), "a file where the folder should be");
    let answer = sandbox.propose("deploy");
    assert_eq!(
        (answer.decision.as_str(), answer.text.as_str()),
        ("", "Wont [careful]: Staging first.")
    );
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
    assert_has(&sandbox.start("first").notice, "nothing is recorded");
}

#[test]
fn what_only_zsh_can_parse_is_asked_about_only_under_zsh() {
    assert_eq!(guarded().propose("for f (*.js) npm install $f").decision, "deny");
    let command = "for f (*.js) wc $f";
    assert_eq!(guarded().with("SHELL", "/bin/bash").propose(command).decision, "");
    assert_eq!(guarded().with("SHELL", "/bin/zsh").propose(command).decision, "ask");
}
