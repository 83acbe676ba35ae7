use serde_json::{Value, json};

use super::*;
use crate::transcript::Reader;

fn user(content: Value, more: Value) -> Value {
    let mut record = json!({"type": "user", "message": {"content": content}});
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    record
}

fn typed(text: &str) -> Value {
    user(json!(text), json!({}))
}

fn says(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}})
}

fn runs(id: &str, command: &str) -> Value {
    let block =
        json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
    json!({"type": "assistant", "message": {"content": [block]}})
}

fn answers(id: &str, text: &str, is_error: bool) -> Value {
    user(
        json!([{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error}]),
        json!({}),
    )
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// The items, where to resume, and the number of bad lines.
fn read(text: &[u8], offset: u64) -> (Vec<Item>, u64, usize) {
    let decoder = Box::new(Transcript::new("s".into(), Timestamp::UNIX_EPOCH));
    let mut reader = Reader::new(&text[offset as usize..], offset, decoder);
    (reader.by_ref().map(Result::unwrap).collect(), reader.resume(), reader.bad_lines)
}

fn describe(item: &Item) -> String {
    let Item::Event { event, .. } = item else { return format!("{item:?}") };
    let what = match &event.kind {
        EventKind::Prompt { text } => format!("prompt {text}"),
        EventKind::Reply { text } => format!("reply {text}"),
        EventKind::Stop { reply, held, .. } => {
            format!("{} {reply}", if *held { "held stop" } else { "stop" })
        }
        EventKind::After { call, result } => {
            format!("{} {:?} {}", call.id, result.status, result.output)
        }
        other => format!("{other:?}"),
    };
    event.subagent.iter().map(|id| format!("{id}: ")).chain([what.trim().to_owned()]).collect()
}

fn story(records: &[Value]) -> Vec<String> {
    read(lines(records).as_bytes(), 0).0.iter().map(describe).collect()
}

fn a_session() -> Vec<Value> {
    vec![
        typed("Fix the total."),
        says("Looking."),
        runs("a", "make"),
        runs("b", "make test"),
        answers("b", "Exit code 2", true),
        answers("a", "built", false),
        says("Done."),
        user(json!("Stop hook feedback:\nRun the tests."), json!({"isMeta": true})),
        says("They pass."),
        typed("Ship it."),
        runs("c", "git push"),
        answers(
            "c",
            "The user doesn't want to proceed with this tool use. the user said:\nNot to main",
            true,
        ),
        typed("[Request interrupted by user for tool use]"),
        runs("d", "sleep 99"),
        typed("Hello again."),
    ]
}

#[test]
fn a_session_reads_as_its_hooks_saw_it() {
    let expected = [
        "prompt Fix the total.",
        "reply Looking.",
        "b Failed Exit code 2",
        "a Succeeded built",
        "stop Done.",
        "held stop They pass.",
        "prompt Ship it.",
        "c Rejected Not to main",
        "Interrupt",
        "d Unfinished",
        "prompt Hello again.",
    ];
    assert_eq!(story(&a_session()), expected);
}

#[test]
fn only_what_a_person_typed_is_a_prompt() {
    let records = [
        typed("<command-name>/clear</command-name>"),
        typed("<local-command-stdout>Bye</local-command-stdout>"),
        typed("<bash-input>ls</bash-input>"),
        user(json!("Base directory for this skill"), json!({"isMeta": true})),
        json!({"type": "attachment", "attachment": {"type": "hook_additional_context", "content": ["A note."]}}),
        typed("<task-notification>done</task-notification>"),
        typed(
            "<command-message>x</command-message>\n<command-name>/x</command-name><command-args>y</command-args>",
        ),
        typed("<system-reminder>A note.</system-reminder>Go on."),
        json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And the docs."}}),
    ];
    assert_eq!(story(&records), ["Notice", "prompt /x y", "prompt Go on.", "prompt And the docs."]);
}

#[test]
fn subagents_are_read_from_their_own_lines_and_from_progress() {
    let inside = |record| {
        let data = json!({"type": "agent_progress", "agentId": "x", "message": record});
        json!({"type": "progress", "data": data})
    };
    let mut own = says("Found it.");
    own["agentId"] = json!("y");
    let records = [
        inside(typed("Explore.")),
        inside(runs("a", "ls")),
        inside(answers("a", "src", false)),
        own,
    ];
    assert_eq!(story(&records), ["x: a Succeeded src", "y: reply Found it."]);
}

#[test]
fn bad_lines_are_counted_and_a_cut_last_line_is_not() {
    let text = format!(
        "\u{feff}{}\r\n\nnot json\n[1]\n{{\"type\":\"new\",\"data\":1}}\n{{\"type\":\"us",
        typed("Hi")
    );
    let (items, _, bad_lines) = read(text.as_bytes(), 0);
    assert_eq!(
        (items.iter().map(describe).collect::<Vec<_>>(), bad_lines),
        (vec!["prompt Hi".to_owned()], 2)
    );
}

#[test]
fn resuming_after_any_byte_finds_the_same_records() {
    let records = |items: Vec<Item>| {
        items.into_iter().filter_map(|item| {
            if let Item::Event { record, .. } = item { Some(record) } else { None }
        })
    };
    let text = lines(&a_session()).into_bytes();
    let whole: std::collections::BTreeSet<_> = records(read(&text, 0).0).collect();
    for cut in 0..text.len() {
        let (first, resume, _) = read(&text[..cut], 0);
        assert_eq!(
            whole,
            records(first).chain(records(read(&text, resume).0)).collect(),
            "cut at {cut}"
        );
    }
}

#[test]
fn a_line_past_the_limit_is_one_bad_line() {
    let mut text = vec![b'x'; crate::decoder::LINE_LIMIT as usize + 9];
    text.extend(format!("\n{}\n", typed("Hi")).bytes());
    let (items, resume, bad_lines) = read(&text, 0);
    assert_eq!((items.len(), resume, bad_lines), (1, text.len() as u64, 1));
}
