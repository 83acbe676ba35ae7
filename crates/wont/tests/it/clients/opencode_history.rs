//! The sessions that OpenCode has stored become history.

use std::fs;

use serde_json::json;
use wont_core::event::{Event, EventKind};
use wont_store::Database;

use super::hook_of;
use super::opencode_store::{BEGINNING, DATA, Store, failed, ran, synthetic, text, tool};
use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Transcript;

/// A line for each stored event.
fn history(sandbox: &Sandbox, session: &str) -> Vec<String> {
    sandbox.wont(&["ingest"]);
    let events = Database::open(&sandbox.folders().database()).unwrap().events(session).unwrap();
    let line = |event: Event| {
        let what = match event.kind {
            EventKind::Prompt { text } => format!("prompt {text}"),
            EventKind::Reply { text } => format!("reply {text}"),
            EventKind::Stop { reply, .. } => format!("stop {reply}"),
            EventKind::Compacted { summary } => format!("compacted {summary}"),
            EventKind::After { call, result } => {
                format!("{} {:?} {}", call.id, result.status, result.output)
            }
            other => format!("{other:?}"),
        };
        format!("{} {what}", event.subagent.unwrap_or_default()).trim().to_owned()
    };
    events.into_iter().map(line).collect()
}

#[test]
fn a_stored_session_becomes_the_events_that_hooks_would_have_shown() {
    let sandbox = Sandbox::new();
    let store = Store::new(&sandbox);
    store.session("ses_a", None);
    store.user("ses_a", &[text("Round it"), synthetic("A briefing")]);
    let mut marked = ran("marked", Some(0), "fine\n\nAdvice");
    marked["state"]["metadata"]["wont"] = json!("Advice");
    let mut unmarked = ran("unmarked", Some(0), "fine\n\nAdvice");
    unmarked["state"]["metadata"]["output"] = json!("fine");
    let parts = [
        json!({"type": "reasoning", "text": "Hmm"}),
        text("Looking"),
        marked,
        unmarked,
        ran("red", Some(1), "1 failed"),
        ran("slow", None, ""),
        failed(
            "no",
            "The user rejected permission to use it with the following feedback: Use pnpm",
        ),
        failed("refused", "Wont [rule]: No."),
    ];
    store.agent("ses_a", &parts);
    for (child, parent) in [("ses_b", "ses_a"), ("ses_c", "ses_b")] {
        store.session(child, Some(parent));
        store.user(child, &[text("Count them")]);
        store.agent(child, &[text("Three")]);
    }
    let aborted = json!({"role": "assistant", "error": {"name": "MessageAbortedError"}});
    store.message("ses_a", aborted, &[failed("cut", "Tool execution aborted")]);
    store.user("ses_a", &[synthetic("The following tool was executed by the user")]);
    store.agent("ses_a", &[ran("mine", None, "")]);
    store.user("ses_a", &[json!({"type": "compaction", "auto": true, "overflow": true})]);
    store.message("ses_a", json!({"role": "assistant", "summary": true}), &[text("So far")]);
    store.user("ses_a", &[text("Round it")]);
    store.agent("ses_a", &[text("Half to even")]);
    let expected = [
        "prompt Round it",
        "reply Looking",
        "marked Succeeded fine",
        "unmarked Succeeded fine",
        "red Failed 1 failed",
        "slow Unfinished",
        "no Rejected Use pnpm",
        "refused Blocked Wont [rule]: No.",
        "ses_b reply Three",
        "ses_c reply Three",
        "cut Unfinished Tool execution aborted",
        "Interrupt",
        "compacted So far",
        "stop Half to even",
    ];
    assert_eq!(history(&sandbox, "ses_a"), expected);
    assert_has(&sandbox.wont(&["recall", "half to even"]), "Half to even");
}

#[test]
fn only_what_changed_is_read_while_the_client_writes() {
    let sandbox = Sandbox::new();
    let store = Store::new(&sandbox);
    store.chat("ses_a", "Walrus");
    store.chat("ses_b", "Okapi");
    let read = || {
        let report = sandbox.json(&["ingest"]);
        assert_eq!(report["troubles"], json!([]));
        ["transcripts", "events"].map(|key| report[key].as_u64().unwrap())
    };
    assert_eq!([read(), read()], [[2, 4], [0, 0]]);
    store.connection.execute_batch("BEGIN IMMEDIATE").unwrap();
    store.agent("ses_b", &[tool("call", "bash", json!({"status": "pending"}))]);
    assert_eq!(read(), [0, 0]);
    store.connection.execute_batch("COMMIT").unwrap();
    assert_eq!(read(), [1, 0]);
    let finish =
        "UPDATE part SET data = ?1, time_updated = time_updated + 1 WHERE data LIKE '%pending%'";
    store.connection.execute(finish, [ran("ls", Some(0), "").to_string()]).unwrap();
    assert_eq!(read(), [1, 1]);
    store.fork("ses_a", "ses_f");
    store.user("ses_f", &[text("Another way")]);
    assert_eq!(history(&sandbox, "ses_f"), ["prompt Another way"]);
}

#[test]
fn a_closed_store_is_left_as_it_was_and_not_opened_until_it_changes() {
    let sandbox = Sandbox::new();
    let store = Store::new(&sandbox);
    store.chat("ses_a", "Walrus");
    store.connection.close().unwrap();
    let before = fs::read(&store.path).unwrap();
    let copy = sandbox.home.join("100% #1.sqlite");
    sandbox.put(&copy, &before);
    assert_has(&sandbox.wont(&["ingest", copy.to_str().unwrap()]), "Added 2 events");
    assert_has(&sandbox.wont(&["ingest"]), "up to date");
    assert_eq!(fs::read_dir(sandbox.home.join(DATA)).unwrap().count(), 1);
    assert_eq!(fs::read(&store.path).unwrap(), before);

    let modified = store.path.metadata().unwrap().modified().unwrap();
    fs::write(&store.path, vec![b'x'; before.len()]).unwrap();
    fs::File::options().write(true).open(&store.path).unwrap().set_modified(modified).unwrap();
    assert_eq!(sandbox.json(&["ingest"])["troubles"], json!([]));
}

#[test]
fn what_a_hook_saw_is_stored_once() {
    let mut sandbox = Sandbox::new();
    let store = Store::new(&sandbox);
    store.session("ses_a", None);
    store.user("ses_a", &[text("Round it")]);
    store.agent("ses_a", &[ran("ls", Some(0), "cart.js")]);
    store.agent("ses_a", &[text("Done")]);
    sandbox.session = "ses_a".into();
    let call = json!({"tool_name": "bash", "tool_use_id": "ls", "tool_input": {"command": "ls"}, "exit_code": 0});
    hook_of("opencode", &sandbox, "UserPromptSubmit", &json!({"prompt": "Round it"}));
    hook_of("opencode", &sandbox, "PostToolUse", &call);
    hook_of("opencode", &sandbox, "Stop", &json!({"last_assistant_message": "Done"}));
    assert_eq!(
        history(&sandbox, "ses_a"),
        ["prompt Round it", "ls Succeeded cart.js", "stop Done"]
    );
}

#[test]
fn secrets_excluded_folders_and_purged_sessions_stay_out() {
    let sandbox = Sandbox::new();
    let config = sandbox.home.join(".config/wont/config.toml");
    sandbox.put(&config, "exclude = ['$HOME/merger']");
    let mut store = Store::new(&sandbox);
    store.chat("ses_a", "I logged in with plum-Tiger-4417x");
    store.session("ses_b", Some("ses_a"));
    let output = "<content>\n1: DB_PASSWORD=plum-Tiger-4417x\n</content>";
    let state = json!({"status": "completed", "input": {"filePath": ".env"}, "output": output});
    store.agent("ses_b", &[tool("env", "read", state)]);
    store.chat("ses_gone", "Okapi");
    store.folder = sandbox.home.join("merger");
    store.chat("ses_closed", "Acme");
    assert_has(&history(&sandbox, "ses_a")[1], "I logged in with");

    sandbox.wont(&["forget", "--purge", "ses_gone", "--yes"]);
    store.folder.clone_from(&sandbox.project);
    store.agent("ses_gone", &[text("Okapi again")]);
    store.fork("ses_gone", "ses_fork");
    store
        .connection
        .execute("DELETE FROM part WHERE session_id = 'ses_fork' AND data LIKE '%again%'", [])
        .unwrap();
    sandbox.wont(&["ingest"]);
    for word in ["plum-Tiger", "Okapi", "Acme"] {
        assert!(sandbox.traces_of(word).is_empty(), "{word}");
    }
    sandbox.put(&config, "");
    assert_eq!(history(&sandbox, "ses_closed"), ["prompt Tell me", "stop Acme"]);
}

#[test]
fn a_damaged_or_newer_store_is_named_and_stops_nothing_else() {
    let sandbox = Sandbox::new();
    Transcript::new(&sandbox, "one", "2026-02-01").user("Go").save(&sandbox);
    sandbox.put(sandbox.home.join(DATA).join("opencode-dev.db"), "Not a database. ".repeat(99));
    let store = Store::new(&sandbox);
    store.chat("ses_a", "Walrus");
    let newer = "UPDATE part SET data = '{' WHERE data LIKE '%Tell me%';
        CREATE TABLE session_message AS SELECT 'ses_new' AS session_id, 'user' AS type";
    store.connection.execute_batch(newer).unwrap();
    let report = sandbox.wont(&["ingest"]);
    for part in [
        "from 2 sessions",
        "1 bad line",
        "dev.db: OpenCode's store is damaged",
        "some sessions are in a form",
    ] {
        assert_has(&report, part);
    }
    store.connection.execute_batch("DROP TABLE part").unwrap();
    assert_has(&sandbox.wont(&["ingest"]), "a newer Wont may read it (no such table: part)");
    assert_has(&sandbox.wont(&["recall", "walrus"]), "Walrus");
}

#[test]
fn the_audit_goes_by_the_files_that_opencode_loads() {
    const RULE: &str = "Never run `git stash`.\n";
    for (files, breaches) in [
        (&[("AGENTS.md", RULE), ("CLAUDE.md", "Hello.")][..], 1),
        (&[("CLAUDE.md", RULE)], 1),
        (&[("CLAUDE.md", RULE), ("AGENTS.md", "Hello.")], 0),
        (&[("GEMINI.md", RULE)], 0),
        (&[("../.claude/CLAUDE.md", RULE)], 1),
        (&[("../.claude/CLAUDE.md", RULE), ("../.config/opencode/AGENTS.md", "Hello.")], 0),
    ] {
        let sandbox = Sandbox::new();
        files.iter().for_each(|(path, text)| sandbox.put(path, text));
        let store = Store::new(&sandbox);
        store.chat("ses_a", "Walrus");
        store.agent("ses_a", &[ran("git stash", Some(0), "")]);
        assert_eq!(sandbox.json(&["audit"])["rules"][0]["broken"], breaches, "{files:?}");
    }
}

#[test]
fn the_json_files_of_early_versions_are_read_and_repeat_nothing_of_the_store() {
    let sandbox = Sandbox::new();
    Store::new(&sandbox).chat("ses_a", "Walrus");
    let put = |path: &str, value: serde_json::Value| {
        sandbox.put(sandbox.home.join(format!("{DATA}/storage/{path}.json")), format!("{value:#}"));
    };
    for (id, parent, role, words, at) in [
        ("ses_a", None, "user", "Tell me", 1000),
        ("ses_b", Some("ses_a"), "assistant", "Three", 5000),
    ] {
        let time = json!({"created": BEGINNING + at, "completed": BEGINNING + at});
        put(
            &format!("session/shop/{id}"),
            json!({"id": id, "parentID": parent, "directory": sandbox.project}),
        );
        put(&format!("message/{id}/msg_{at}"), json!({"role": role, "time": time}));
        put(&format!("part/msg_{at}/prt_1"), text(words));
    }
    assert_eq!(history(&sandbox, "ses_a"), ["prompt Tell me", "stop Walrus", "ses_b reply Three"]);

    sandbox.put(
        sandbox.home.join(format!("{DATA}/storage/session/shop/ses_c.json")),
        "{\"id\": \"ses_",
    );
    assert_eq!(sandbox.json(&["ingest"])["bad_lines"], 1);
}
