use serde_json::{Value, json};
use wont_core::event::{Edit, FileEdit, Prior, Replacement};
use wont_core::reply::{Decision, Reply};

use super::*;
use crate::hook::{PAYLOAD_LIMIT, PayloadError, parse, render_unreadable};

fn read(payload: impl AsRef<[u8]>) -> Option<EventKind> {
    parse(&Claude, payload.as_ref(), Timestamp::UNIX_EPOCH).unwrap().map(|it| it.event.kind)
}

fn event(name: &str, mut fields: Value) -> Option<EventKind> {
    fields["hook_event_name"] = json!(name);
    fields["cwd"] = json!("/shop");
    read(fields.to_string())
}

fn action(tool: &str, input: Value) -> ToolAction {
    match event("PreToolUse", json!({"tool_name": tool, "tool_input": input})) {
        Some(EventKind::Before { call }) => call.action,
        other => panic!("{other:?}"),
    }
}

fn after(tool: &str, input: Value, response: Value) -> (ToolAction, CallResult) {
    let fields = json!({"tool_name": tool, "tool_input": input, "tool_response": response});
    match event("PostToolUse", fields) {
        Some(EventKind::After { call, result }) => (call.action, result),
        other => panic!("{other:?}"),
    }
}

fn change(path: &str, edit: Edit, prior: Prior) -> ToolAction {
    ToolAction::Change { files: vec![FileEdit { path: path.into(), edit, prior }] }
}

fn answer(name: &str, reply: &Reply) -> Value {
    render(name, reply).map_or(Value::Null, |text| serde_json::from_str(&text).unwrap())
}

#[test]
fn reads_who_acts() {
    let payload = br#"{"session_id":"s","agent_id":"a","hook_event_name":"SubagentStart"}"#;
    let Incoming { name, event, .. } =
        parse(&Claude, payload, Timestamp::UNIX_EPOCH).unwrap().unwrap();
    assert_eq!((&*name, &*event.session), ("SubagentStart", "s"));
    assert_eq!((event.subagent.as_deref(), event.cwd), (Some("a"), PathBuf::new()));
}

#[test]
fn reads_the_events_of_a_session() {
    let stop = |busy| Some(EventKind::Stop { reply: String::new(), held: false, busy });
    for (name, fields, expected) in [
        ("Notification", json!({}), None),
        ("SubagentStop", json!({"agent_type": ""}), None),
        ("SubagentStop", json!({"agent_type": "Explore"}), Some(EventKind::SubagentStop)),
        ("UserPromptSubmit", json!({"prompt": "<task-notification>\n"}), Some(EventKind::Notice)),
        (
            "Stop",
            json!({"background_tasks": [{"type": "subagent", "status": "running"}]}),
            stop(true),
        ),
        ("Stop", json!({"background_tasks": [{"status": "completed"}]}), stop(false)),
        (
            "SessionStart",
            json!({"source": "compact"}),
            Some(EventKind::Start { source: StartSource::Compact }),
        ),
        (
            "PostCompact",
            json!({"compact_summary": "<analysis>hm</analysis><summary>\nTax.\n</summary>"}),
            Some(EventKind::Compacted { summary: "Tax.".into() }),
        ),
    ] {
        assert_eq!(event(name, fields), expected, "{name}");
    }
}

#[test]
fn reads_each_way_to_edit() {
    let replace = Edit::Replace(vec![Replacement { old: "a".into(), new: "b".into(), all: true }]);
    let edit = json!({"file_path": "x", "old_string": "a", "new_string": "b", "replace_all": true});
    let replaced = change("/shop/x", replace, Prior::Unknown);
    assert_eq!(action("MultiEdit", json!({"file_path": "/shop/x", "edits": [edit]})), replaced);
    assert_eq!(action("Edit", edit), replaced);
    assert_eq!(
        action("NotebookEdit", json!({"notebook_path": "/n.ipynb", "new_source": "x = 2"})),
        change("/n.ipynb", Edit::Insert("x = 2".into()), Prior::Unknown)
    );
    for (response, prior) in [
        (json!({"type": "create", "originalFile": null}), Prior::Absent),
        (json!({"type": "update", "originalFile": "old"}), Prior::Text("old".into())),
        (json!({"type": "update", "originalFile": null}), Prior::Unknown),
    ] {
        let (action, _) = after("Write", json!({"file_path": "/x", "content": "new"}), response);
        assert_eq!(action, change("/x", Edit::Write("new".into()), prior));
    }
}

#[test]
fn only_the_plugins_four_tools_are_its_own() {
    let is_own = |tool: &str, source: &str| {
        let fields = json!({"tool_name": tool, "mcp_server": {"source": source}});
        matches!(event("PreToolUse", fields),
            Some(EventKind::Before { call }) if matches!(call.action, ToolAction::Own { .. }))
    };
    assert!(is_own("mcp__plugin_wont_wont__remember", "plugin"));
    assert!(!is_own("mcp__plugin_wont_wont__remember", "project"));
    assert!(!is_own("mcp__plugin_wont_wont__remember_all", "plugin"));
    assert!(!is_own("mcp__wont__remember", "plugin"));
}

#[test]
fn reads_what_a_command_did() {
    let result = |response| after("Bash", json!({"command": "make"}), response).1;
    let found = result(json!({
        "stdout": "out", "stderr": "err",
        "gitOperation": {"commit": {"sha": "3a1a88b"}},
        "bashEditDiff": {"changedFiles": ["/shop/a"]},
    }));
    let expected = CallResult {
        background: None,
        whole_output: None,
        status: CallStatus::Succeeded,
        output: "out\nerr".into(),
        commit: Some("3a1a88b".into()),
        changed: vec!["/shop/a".into()],
    };
    assert_eq!(found, expected);
    assert_eq!(result(json!({"backgroundTaskId": "b"})).status, CallStatus::Unfinished);
    assert_eq!(result(json!("plain")).output, "plain");
    assert_eq!(after("mcp__x__y", json!({}), json!([{"text": "hit"}])).1.output, "hit");
}

#[test]
fn a_batch_keeps_only_rejections_with_the_users_words() {
    let rejection = "The user doesn't want to proceed with this tool use. It was rejected. \
        To tell you how to proceed, the user said:\nUse the script";
    let calls = [rejection, "PreToolUse:Bash hook error: no", "The user table has 3 rows"]
        .map(|response| json!({"tool_name": "Bash", "tool_response": response}));
    let Some(EventKind::BatchEnd { rejected }) =
        event("PostToolBatch", json!({"tool_calls": calls}))
    else {
        panic!("not the end of a batch")
    };
    let words: Vec<_> = rejected.iter().map(|(_, result)| result.output.as_str()).collect();
    assert_eq!(words, ["Use the script"]);
}

#[test]
fn an_odd_field_does_not_hide_the_command() {
    let deep = "[".repeat(200_000) + &"]".repeat(200_000);
    for odd in [deep.as_bytes(), br#""\ud83d""#, b"\"\xff\"", b"1e999", br#"{"\udc00":1}"#] {
        let payload = [
            br#"{"hook_event_name":"PreToolUse","tool_name":"Bash","cwd":"#.as_slice(),
            odd,
            br#","tool_input":{"\ud83d":"#,
            odd,
            br#","command":"npm ci # \ud83d"}}"#,
        ];
        let Some(EventKind::Before { call }) = read(payload.concat()) else { panic!("no call") };
        assert!(
            matches!(call.action, ToolAction::Run { command } if command.starts_with("npm ci"))
        );
    }
}

#[test]
fn refuses_what_is_no_object_without_quoting_it() {
    for payload in ["", " \n", "null", "[]", r#""hunter2""#, r#"{"prompt":"hunter2"#] {
        let error = parse(&Claude, payload.as_bytes(), Timestamp::UNIX_EPOCH).unwrap_err();
        assert!(!error.to_string().contains("hunter2"), "{error}");
    }
}

#[test]
fn each_event_gets_only_what_it_accepts() {
    let reply = |decision| Reply {
        decision,
        context: vec!["c".into()],
        notices: vec!["n".into()],
        output: None,
    };
    assert_eq!(
        answer("PreToolUse", &reply(Decision::Deny("why".into()))),
        json!({"systemMessage": "n", "hookSpecificOutput": {
            "hookEventName": "PreToolUse", "additionalContext": "c",
            "permissionDecision": "deny", "permissionDecisionReason": "why",
        }})
    );
    assert_eq!(
        answer("Stop", &reply(Decision::Hold("why".into())))["hookSpecificOutput"],
        json!({"hookEventName": "Stop", "additionalContext": "why\n\nc"})
    );
    assert_eq!(answer("Stop", &reply(Decision::None)), json!({"systemMessage": "n"}));
    for name in ["PreCompact", "PostCompact", "SessionEnd"] {
        assert_eq!(render(name, &reply(Decision::None)), None);
    }
    assert_eq!(render("PreToolUse", &Reply::default()), None);
}

#[test]
fn context_stays_within_the_clients_limit() {
    for (text, units) in
        [("a".repeat(10_000), 10_000), ("a".repeat(10_001), 10_000), ("🦀".repeat(6_000), 9_999)]
    {
        let answer = answer("SessionStart", &Reply { context: vec![text], ..Reply::default() });
        let context = answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
        assert_eq!(context.encode_utf16().count(), units);
    }
}

#[test]
fn only_a_call_past_the_limit_is_put_to_the_user() {
    let mut payload = br#"{"hook_event_name": "PreToolUse", "tool_input": {"content": ""#.to_vec();
    assert!(
        render_unreadable(&Claude, &payload, "cut").unwrap().starts_with(r#"{"systemMessage""#)
    );
    payload.resize(PAYLOAD_LIMIT + 1, b'a');
    assert!(matches!(parse(&Claude, &payload, Timestamp::UNIX_EPOCH), Err(PayloadError::TooLarge)));
    assert!(
        render_unreadable(&Claude, &payload, "big")
            .unwrap()
            .contains(r#""permissionDecision":"ask""#)
    );
    assert_eq!(render_unreadable(&Claude, br#"{"hook_event_name":"PreCompact","#, "cut"), None);
}
