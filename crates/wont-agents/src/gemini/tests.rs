use jiff::Timestamp;
use wont_core::event::{CallStatus, Event, EventKind};
use wont_core::reply::{Decision, Reply};

use super::*;
use crate::agent::silences;
use crate::decoder::Item;
use crate::hook::parse;
use crate::transcript::{Reader, recognise};

fn event(payload: Value) -> Event {
    parse(&Gemini, payload.to_string().as_bytes(), Timestamp::UNIX_EPOCH).unwrap().unwrap().event
}

fn ran(content: &str) -> Event {
    event(json!({"hook_event_name": "AfterTool", "cwd": "/shop", "tool_name": "run_shell_command",
        "tool_input": {"command": "make", "dir_path": "web"}, "tool_response": {"llmContent": content}}))
}

#[test]
fn a_command_passes_only_by_the_clients_own_lines() {
    for (content, status, output) in [
        ("Output: (empty)\nProcess Group PGID: 1", CallStatus::Succeeded, ""),
        ("Output: a\nb\nExit Code: 3\nProcess Group PGID: 1", CallStatus::Failed, "a\nb"),
        (
            "Output: a\nSignal: 9\nBackground PIDs: 2\nProcess Group PGID: 1",
            CallStatus::Failed,
            "a",
        ),
        ("Output: Exit Code: 3\nProcess Group PGID: 1", CallStatus::Succeeded, "Exit Code: 3"),
        (
            "Command: make\nDirectory: web\nOutput: a\nError: (none)\nExit Code: 0\nSignal: (none)\n\
            Background PIDs: (none)\nProcess Group PGID: 1",
            CallStatus::Succeeded,
            "a",
        ),
        ("A summary.", CallStatus::Unreported, "A summary."),
        ("Command was cancelled.", CallStatus::Unfinished, "Command was cancelled."),
    ] {
        let event = ran(&format!("<untrusted_context>\n{content}\n</untrusted_context>"));
        let EventKind::After { result, .. } = event.kind else { panic!("{content}") };
        assert_eq!((result.status, &*result.output), (status, output));
        assert_eq!(event.cwd, Path::new("/shop/web"));
    }
}

#[test]
fn wonts_own_words_are_no_prompt() {
    let prompt = |text: &str| event(json!({"hook_event_name": "BeforeAgent", "prompt": text})).kind;
    let text = "Fix it".to_owned();
    assert_eq!(prompt("<hook_context>Cents.</hook_context>\n\nFix it"), EventKind::Prompt { text });
    let hold = Reply { decision: Decision::Hold("Test.".into()), ..Reply::default() };
    let answer: Value = serde_json::from_str(&Gemini.render("AfterAgent", &hold).unwrap()).unwrap();
    assert_eq!(prompt(answer["reason"].as_str().unwrap()), EventKind::Notice);
}

#[test]
fn sees_hooks_being_switched_off() {
    let ours = Gemini.additions(Path::new(""), "/wont")[0].1.add("").unwrap();
    for (before, after, off) in [
        (&*ours, "{}", true),
        (&ours, &ours.replacen('{', "{ \"ui\": {}, // mine\n", 1), false),
        ("", r#"{"hooksConfig": {"enabled": false}}"#, true),
        ("", r#"{"hooksConfig": {"disabled": ["wont"]}}"#, true),
        ("", r#"{"hooksConfig": {"disabled": ["other"]}}"#, false),
    ] {
        assert_eq!(silences(&Gemini, Path::new(""), before, Some(after)), off, "{after}");
    }
}

#[test]
fn a_transcript_gives_each_event_once_and_as_the_hook_did() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(".project_root"), "/shop").unwrap();
    let output = "Output: built\nProcess Group PGID: 1";
    let looking = |status| {
        let result = json!([{"functionResponse": {"response": {"output": output}}}]);
        let call = json!({"id": "c", "name": "run_shell_command", "status": status,
            "args": {"dir_path": "web", "command": "make"}, "result": result});
        json!({"id": "2", "type": "gemini", "content": "Looking.", "toolCalls": [call]})
    };
    let asks = |id, text| json!({"id": id, "type": "user", "content": [{"text": text}]});
    let lines = [
        json!({"sessionId": "s", "projectHash": "h"}),
        asks("0", "<session_context>Folders</session_context>"),
        asks("1", "Fix it"),
        json!({"id": "2", "type": "gemini", "content": "Looking."}),
        looking("scheduled"),
        looking("success"),
        looking("success"),
        json!({"id": "3", "type": "gemini", "content": "Done."}),
        asks("4", "Thanks"),
        asks("5", "<state_snapshot>"),
        asks("6", "Thanks"),
        json!({"$patch": {"removeIds": ["4"]}}),
        asks("7", "Bye"),
    ];
    let document = json!({"sessionId": "s", "projectHash": "h", "messages": lines[1..]});
    let text = lines.map(|line| format!("{line}\n")).concat();
    let kinds = |name: &str, text: &str| {
        let file = folder.path().join("chats").join(name);
        let (_, decoder) = recognise(&file, text.as_bytes(), Timestamp::UNIX_EPOCH).unwrap();
        let kinds = Reader::new(text.as_bytes(), 0, decoder).map(|item| match item.unwrap() {
            Item::Event { event, .. } if event.cwd.starts_with("/shop") => event.kind,
            other => panic!("{other:?}"),
        });
        kinds.collect::<Vec<_>>()
    };
    let expected = [
        EventKind::Prompt { text: "Fix it".into() },
        EventKind::Reply { text: "Looking.".into() },
        ran(output).kind,
        EventKind::Stop { reply: "Done.".into(), held: false, busy: false },
        EventKind::Prompt { text: "Thanks".into() },
        EventKind::Compacted { summary: "<state_snapshot>".into() },
        EventKind::Prompt { text: "Bye".into() },
    ];
    assert_eq!(kinds("session-1.jsonl", &text), expected);
    assert_eq!(kinds("session-1.json", &format!("{document:#}")), expected);
}
