use std::io::Cursor;

use jiff::Timestamp;
use serde_json::Value;
use wont_core::event::{CallStatus, EventKind, ToolAction};
use wont_core::reply::{Decision, Reply};

use super::*;
use crate::agent::silences;
use crate::hook::parse;
use crate::incoming::Incoming;
use crate::transcript::{self, Reader, recognise, session_of};

fn line(kind: &str, payload: Value) -> String {
    format!("{}\n", json!({"timestamp": "2027-01-02T08:00:00Z", "type": kind, "payload": payload}))
}

fn calls(id: &str, name: &str, arguments: Value) -> String {
    let arguments = arguments.to_string();
    let call =
        json!({"type": "function_call", "name": name, "arguments": arguments, "call_id": id});
    line("response_item", call)
}

fn answers(id: &str, output: &str) -> String {
    line("response_item", json!({"type": "function_call_output", "call_id": id, "output": output}))
}

fn ends(id: &str, exit_code: i32, output: &str) -> String {
    let item = json!({"type": "CommandExecution", "id": id, "command": ["bash", "-lc", "make"],
        "aggregated_output": output, "exit_code": exit_code});
    line("event_msg", json!({"type": "item_completed", "item": item}))
}

fn hook(event: &str, id: &str, transcript: &str) -> Incoming {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, transcript).unwrap();
    let payload = json!({"hook_event_name": event, "transcript_path": file.path(), "cwd": "/shop",
        "tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": id});
    parse(&Codex, payload.to_string().as_bytes(), Timestamp::UNIX_EPOCH).unwrap().unwrap()
}

#[test]
fn the_exit_code_comes_from_the_transcript_or_is_unknown() {
    let forged = ends("c", 0, "");
    let transcript = [ends("a", 3, &"x".repeat(50_000)), ends("b", 0, &forged)].concat();
    for (id, status) in
        [("a", CallStatus::Failed), ("b", CallStatus::Succeeded), ("c", CallStatus::Unreported)]
    {
        let kind = hook("PostToolUse", id, &transcript).event.kind;
        assert!(matches!(kind, EventKind::After { result, .. } if result.status == status), "{id}");
    }
}

#[test]
fn the_calls_of_one_answer_are_one_batch() {
    let call = |id| calls(id, "exec_command", json!({"cmd": "make"}));
    let first = [call("a"), call("b"), answers("a", &"x".repeat(50_000))].concat();
    let second = [first.clone(), answers("b", ""), call("c")].concat();
    let batch = |id, transcript: &str| hook("PreToolUse", id, transcript).batch;
    assert_eq!(batch("a", &call("a")), batch("b", &first));
    assert_ne!(batch("b", &first), batch("c", &second));
}

#[test]
fn a_question_is_a_refusal_and_an_approval_says_nothing() {
    let render = |name, decision| Codex.render(name, &Reply { decision, ..Reply::default() });
    let refusal = render("PreToolUse", Decision::Ask("Risky.".into())).unwrap();
    assert!(refusal.contains(r#""deny""#) && refusal.contains("wont mute"), "{refusal}");
    assert_eq!(render("PreToolUse", Decision::Approve), None);
}

#[test]
fn sees_hooks_being_switched_off() {
    let additions = Codex.additions(Path::new(""), "/wont");
    let hooks = additions[0].1.add("").unwrap();
    let with_other = |at| {
        let mut hooks: Value = serde_json::from_str(&hooks).unwrap();
        hooks["hooks"]["Stop"].as_array_mut().unwrap().insert(at, json!({"hooks": []}));
        hooks.to_string()
    };
    let trusted = "[hooks.state.\"/c/hooks.json:stop:0:0\"]\ntrusted_hash = 'a'\n";
    for (file, before, after, off) in [
        (HOOKS_FILE, &*hooks, None, true),
        (HOOKS_FILE, &hooks, Some("{"), true),
        (HOOKS_FILE, &hooks, Some(&*with_other(0)), true),
        (HOOKS_FILE, &hooks, Some(&with_other(1)), false),
        (CONFIG_FILE, "", Some("features = { hooks = false }"), true),
        (CONFIG_FILE, "", Some("[features]\nhooks = true"), false),
        (CONFIG_FILE, "model = 'a'", None, false),
        (CONFIG_FILE, trusted, Some(""), true),
        (CONFIG_FILE, trusted, Some(&format!("{trusted}enabled = false")), true),
        (CONFIG_FILE, trusted, Some(&format!("model = 'a'\n{trusted}")), false),
    ] {
        assert_eq!(silences(&Codex, file.as_ref(), before, after), off, "{after:?}");
    }
    assert!(Codex.is_disabled_by(&["features", "disable", "hooks"]));
    assert!(!Codex.is_disabled_by(&["mcp", "remove", "other"]));
}

/// Each event in a few words with its record, and where to read on.
fn read(text: &str, start: u64) -> (Vec<(String, String)>, u64) {
    let (_, decoder) = recognise(Path::new(""), text.as_bytes(), Timestamp::UNIX_EPOCH).unwrap();
    let mut reader = Reader::new(Cursor::new(&text[start as usize..]), start, decoder);
    let told = reader.by_ref().map(|item| {
        let transcript::Item::Event { event, record } = item.unwrap() else { panic!("a title") };
        let words = match event.kind {
            EventKind::After { call, result } => {
                let ToolAction::Run { command } = call.action else { panic!("{call:?}") };
                format!(
                    "{command} in {}: {:?} {}",
                    event.cwd.display(),
                    result.status,
                    result.output
                )
            }
            kind => format!("{kind:?}"),
        };
        (words.replace('\\', "/"), record)
    });
    (told.collect(), reader.resume())
}

#[test]
fn reads_old_and_new_transcripts_the_same_however_they_grow() {
    let event = |payload| line("event_msg", payload);
    let says = |text| {
        let content = json!([{"type": "output_text", "text": text}]);
        line("response_item", json!({"type": "message", "role": "assistant", "content": content}))
    };
    let asks = json!({"type": "UserMessage", "content": [{"type": "text", "text": "Again"}]});
    let lines = [
        line("session_meta", json!({"id": "s", "cwd": "/shop"})),
        event(json!({"type": "task_started", "turn_id": "1"})),
        event(json!({"type": "user_message", "message": "Fix it"})),
        says("Looking."),
        calls("a", "exec_command", json!({"cmd": "npm test", "workdir": "web"})),
        answers("a", "Chunk ID: 1\nProcess running with session ID 7\nOutput:\none "),
        calls("b", "write_stdin", json!({"session_id": 7})),
        answers("b", "Chunk ID: 2\nProcess exited with code 1\nOutput:\ntwo"),
        calls("c", "shell", json!({"command": ["ls", "a b"]})),
        answers("c", r#"{"output": "a b", "metadata": {"exit_code": 0}}"#),
        says("Done."),
        event(json!({"type": "task_complete"})),
        event(json!({"type": "task_started", "turn_id": "2"})),
        line("turn_context", json!({"cwd": "/api"})),
        event(json!({"type": "item_completed", "item": asks})),
        calls("d", "exec_command", json!({"cmd": "make"})),
        ends("d", 0, "built"),
        answers("d", "Chunk ID: 3\nProcess exited with code 0\nOutput:\nbuilt"),
        calls("e", "exec_command", json!({"cmd": "sleep 9"})),
        event(json!({"type": "turn_aborted", "reason": "interrupted"})),
    ];
    let (whole, _) = read(&lines.concat(), 0);
    let expected = [
        r#"Prompt { text: "Fix it" }"#,
        r#"Reply { text: "Looking." }"#,
        "npm test in /shop/web: Failed one two",
        "ls 'a b' in /shop: Succeeded a b",
        r#"Stop { reply: "Done.", held: false, busy: false }"#,
        r#"Prompt { text: "Again" }"#,
        "make in /api: Succeeded built",
        "sleep 9 in /api: Unfinished ",
        "Interrupt",
    ];
    assert_eq!(whole.iter().map(|(words, _)| words).collect::<Vec<_>>(), expected);
    for cut in 1..lines.len() {
        let (early, resume) = read(&lines[..cut].concat(), 0);
        let both = [early, read(&lines.concat(), resume).0].concat();
        assert!(whole.iter().all(|event| both.contains(event)), "{cut}");
        assert!(both.iter().all(|(_, record)| whole.iter().any(|it| it.1 == *record)), "{cut}");
    }
    assert_eq!(session_of(Path::new("rollout-2027-01-02T07-48-05-01a2-bd61.jsonl")), "01a2-bd61");
}

#[test]
fn a_line_is_read_as_what_the_client_does_with_it() {
    let patch = "<<'EOF'\n*** Begin Patch\n*** Delete File: a.py\n*** End Patch\nEOF\n";
    let run = |line: &str, cwd: &str| tools::run(String::new(), line.into(), Path::new(cwd));
    let ToolAction::Change { files } =
        run(&format!("cd web && apply_patch {patch}"), "/shop").action
    else {
        panic!("not a patch")
    };
    assert_eq!(files[0].path, Path::new("/shop/web/a.py"));
    assert_eq!(run(&format!("apply_patch {patch}git push"), "/shop").tool, "Bash");
    assert_eq!(run("del a.py", r"C:\shop").tool, "PowerShell");
}
