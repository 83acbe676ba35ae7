//! Input past a limit is refused before it is held in memory, and input just below one is taken.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Output;

use serde_json::{Value, json};

use crate::sandbox::{Answer, Sandbox, assert_has, call};
use crate::transcript::Transcript;

const MIB: usize = 1 << 20;
const MEMORY: usize = 400 * MIB;

/// Writes a file larger than the memory that Wont is given. Its middle is a hole, which takes no disk.
fn put_huge(sandbox: &Sandbox, path: impl AsRef<Path>, start: &[u8], end: &[u8]) {
    sandbox.put(&path, start);
    let mut file = File::options().append(true).open(sandbox.project.join(path)).unwrap();
    file.set_len((MEMORY + 100 * MIB) as u64).unwrap();
    file.write_all(end).unwrap();
}

/// Runs Wont under the cap on memory, with the file `../input` as its input.
fn capped(sandbox: &Sandbox, args: &str) -> Output {
    let script =
        format!("touch ../input; ulimit -d {}; exec \"$0\" {args} < ../input", MEMORY >> 10);
    sandbox.command("sh").args(["-c", &script, env!("CARGO_BIN_EXE_wont")]).output().unwrap()
}

fn said(sandbox: &Sandbox, args: &str) -> String {
    let Output { status, stdout, stderr } = capped(sandbox, args);
    let said = String::from_utf8([stdout, stderr].concat()).unwrap();
    assert!(matches!(status.code(), Some(0 | 1)), "{args}: {status} {said}");
    said
}

fn too_deep() -> String {
    format!("{}ls{}", "$(".repeat(20_000), ")".repeat(20_000))
}

#[test]
fn a_huge_file_is_named_and_the_rest_works() {
    let sandbox = Sandbox::new();
    sandbox.note("pnpm", "when: run npm\naction: deny", "Use pnpm.");
    sandbox.put(".gitignore", "*");
    for path in [".wont/notes/huge.md", ".wont/config.toml", "CLAUDE.md", ".pilot/decisions.md"] {
        put_huge(&sandbox, path, b"a", b"");
    }
    for (args, refusal) in [
        ("remember --file CLAUDE.md", "CLAUDE.md is larger than 1 MiB"),
        ("replay --file CLAUDE.md", "CLAUDE.md is larger than 1 MiB"),
        ("list", "huge.md, line 1: a note may be at most 1 MiB"),
        ("list", "config.toml is ignored until it is fixed: it is larger than 1 MiB"),
        ("audit", "CLAUDE.md was left out: it is larger than 1 MiB"),
        ("import", "Skipped in decisions.md: too large"),
    ] {
        assert_has(&said(&sandbox, args), refusal);
    }
    let npm = call("Bash", json!({ "command": "npm ci" }));
    sandbox.put("../input", sandbox.payload("PreToolUse", &npm));
    assert_eq!(Answer::of(&capped(&sandbox, "hook")).decision, "deny");
}

#[test]
fn a_call_that_cannot_be_checked_is_put_to_the_user() {
    let sandbox = Sandbox::new();
    let payload =
        |command| sandbox.payload("PreToolUse", &call("Bash", json!({ "command": command })));
    let refusal = || {
        let answer = Answer::of(&capped(&sandbox, "hook"));
        assert_eq!(answer.decision, "ask");
        answer.text
    };
    put_huge(&sandbox, "../input", &payload("ls".to_owned()), b"");
    assert_has(&refusal(), "larger than 64 MiB");
    sandbox.put("../input", payload(too_deep()));
    assert_has(&refusal(), "nested more than 64 deep");
    assert_has(&said(&sandbox, &format!("check '{}'", too_deep())), "nested more than 64 deep");
}

#[test]
fn the_server_refuses_what_is_too_large_and_goes_on() {
    let sandbox = Sandbox::new();
    let request = |id: usize, method: &str, params: Value| {
        format!("{}\n", json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }))
    };
    let tool = |id, name: &str, arguments: Value| {
        request(id, "tools/call", json!({ "name": name, "arguments": arguments }))
    };
    let client = json!({ "name": "test", "version": "1" });
    let hello =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let requests = [
        request(0, "initialize", hello),
        tool(1, "recall", json!({ "query": "a".repeat(16 * MIB) })),
        tool(2, "remember", json!({ "text": "a".repeat(MIB + 1) })),
        tool(3, "check", json!({ "command": too_deep() })),
    ];
    sandbox.put("../input", requests.concat());
    let answers = said(&sandbox, "mcp");
    for refusal in [r#""id":1,"error""#, "at most 1 MiB", "nested more than 64 deep"] {
        assert_has(&answers, refusal);
    }
}

#[test]
fn a_transcript_is_read_on_after_a_huge_line() {
    let sandbox = Sandbox::new();
    let file =
        Transcript::new(&sandbox, "one", "2026-02-01").user("Knead the dough").save(&sandbox);
    let lines = fs::read(&file).unwrap();
    put_huge(&sandbox, &file, b"{", &[b"\n", &lines[..]].concat());
    assert_has(&said(&sandbox, "ingest"), "Skipped 1 bad line");
    assert_has(&sandbox.wont(&["recall", "--fast", "dough"]), "Knead the dough");
}

/// At these sizes, work that grows with the square of the input would not end.
#[test]
fn input_just_below_a_limit_is_taken() {
    let sandbox = Sandbox::new();
    let words: String =
        (0..).flat_map(|n| format!("w{n} ").into_bytes()).take(MIB - 100).map(char::from).collect();
    sandbox.put("../input", format!("---\nwhen: run npm\naction: deny\n---\nUse pnpm.\n\n{words}"));
    said(&sandbox, "remember --file -");
    let nested = format!("{}npm ci{}", "a $(".repeat(60), ")".repeat(60));
    let mut payload = sandbox.payload("PreToolUse", &call("Bash", json!({ "command": nested })));
    payload.resize(64 * MIB, b' ');
    sandbox.put("../input", payload);
    assert_eq!(Answer::of(&capped(&sandbox, "hook")).decision, "deny");
}
