//! `forget --purge`.

use std::fs;

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Transcript;

const SENSITIVE: &str = "The merger with Initech closes in June.";

#[track_caller]
fn assert_gone(sandbox: &Sandbox) {
    sandbox.wont(&["ingest"]);
    assert!(sandbox.found(&["initech", "--all-projects"]).is_empty());
    let traces = sandbox.traces_of("initech");
    assert!(traces.is_empty(), "{traces:?}");
}

#[test]
fn a_purged_note_leaves_no_trace_and_the_others_keep_their_history() {
    for forget_first in [false, true] {
        let sandbox = Sandbox::new();
        let id = sandbox.json(&["remember", SENSITIVE])["id"].as_str().unwrap().to_owned();
        sandbox.note("kept", "kind: fact", "First.");
        sandbox.wont(&["edit", &id, "--text", "Initech has asked for another month."]);
        for text in ["Second.", "Third."] {
            sandbox.wont(&["edit", "kept", "--text", text]);
        }
        sandbox.wont(&["undo"]);
        sandbox.prompt(SENSITIVE);
        let saving = Transcript::new(&sandbox, "saving", "2026-03-02").user("Plan the quarter.");
        saving
            .call("mcp__plugin_wont_wont__remember", json!({"text": SENSITIVE}), "Saved.")
            .save(&sandbox);
        assert!(!sandbox.found(&["initech"]).is_empty());
        if forget_first {
            sandbox.wont(&["forget", &id]);
        }
        sandbox.wont(&["forget", "--purge", &id]);
        assert_gone(&sandbox);
        assert_eq!(sandbox.found(&["quarter"]), ["saving"]);
        sandbox.wont(&["undo"]);
        assert_has(&sandbox.wont(&["show", "kept"]), "First.");
    }
}

#[test]
fn a_purged_session_stays_gone_even_with_a_new_database() {
    let mut sandbox = Sandbox::new();
    sandbox.start("merger");
    sandbox.prompt(SENSITIVE);
    Transcript::new(&sandbox, "merger", "2026-03-02").user(SENSITIVE).save(&sandbox);
    Transcript::new(&sandbox, "other", "2026-03-02").user("Plan the quarter.").save(&sandbox);
    assert_eq!(sandbox.found(&["initech"]), ["merger"]);
    sandbox.wont(&["forget", "--purge", "merg"]);
    assert_gone(&sandbox);
    fs::remove_file(sandbox.data().join("state.db")).unwrap();
    sandbox.prompt(SENSITIVE);
    assert_gone(&sandbox);
    assert_eq!(sandbox.found(&["quarter"]), ["other"]);
    assert_has(&sandbox.error(&["forget", "--purge", "merg"]), "no note or session");
}

#[test]
fn a_purged_project_loses_its_notes_and_its_past() {
    let sandbox = Sandbox::new();
    sandbox.wont(&["remember", SENSITIVE]);
    sandbox.wont(&["remember", "--global", "--id", "tabs", "I indent with tabs."]);
    sandbox.prompt(SENSITIVE);
    assert_has(&sandbox.wont(&["forget", "--purge", "--project"]), "1 session");
    Transcript::new(&sandbox, "unread", "2020-03-02").user(SENSITIVE).save(&sandbox);
    assert_gone(&sandbox);
    assert_eq!(sandbox.found(&["indent"]), ["tabs"]);
}

#[test]
fn a_purge_takes_nothing_that_only_looks_like_the_note() {
    let sandbox = Sandbox::new();
    for id in ["test", "forgotten"] {
        sandbox.note(id, "kind: fact", &format!("The {id} note."));
    }
    sandbox.wont(&["forget", "forgotten"]);
    Transcript::new(&sandbox, "coding", "2026-03-02")
        .write("lib.rs", "#[test] fn okapi() {}")
        .save(&sandbox);
    assert_has(&sandbox.error(&["forget", "--purge", ""]), "no note or session");
    sandbox.wont(&["forget", "--purge", "test"]);
    assert_eq!(sandbox.found(&["okapi"]), ["coding"]);
    sandbox.wont(&["undo"]);
    assert_has(&sandbox.wont(&["show", "forgotten"]), "The forgotten note.");
}

#[test]
fn a_transcript_that_turns_up_later_does_not_bring_back_what_a_hook_saw() {
    let sandbox = Sandbox::new();
    sandbox.note("merger", "kind: fact", SENSITIVE);
    sandbox.prompt(SENSITIVE);
    sandbox.wont(&["forget", "--purge", "merger"]);
    Transcript::new(&sandbox, "first", "2026-03-02").user(SENSITIVE).save(&sandbox);
    assert_gone(&sandbox);
}

#[test]
fn a_purge_that_stopped_half_way_is_finished_by_the_next_job() {
    let sandbox = Sandbox::new();
    sandbox.note("merger", "kind: fact", SENSITIVE);
    sandbox.prompt(SENSITIVE);
    sandbox.wont(&["ingest"]);
    let database = rusqlite::Connection::open(sandbox.data().join("state.db")).unwrap();
    let refuse = "CREATE TRIGGER no BEFORE UPDATE ON events BEGIN SELECT raise(FAIL, 'no'); END";
    database.execute_batch(refuse).unwrap();
    sandbox.error(&["forget", "--purge", "merger"]);
    assert!(sandbox.note_files().is_empty());
    database.execute_batch("DROP TRIGGER no").unwrap();
    drop(database);
    sandbox.wont(&["ingest", "--background"]);
    assert_gone(&sandbox);
}

#[test]
fn a_purge_blanks_quotations_in_its_own_project_and_says_how_many_first() {
    let mut sandbox = Sandbox::new();
    sandbox.git("init ../blog");
    let request = "Why is src/lib/markdown.ts so slow on tables?";
    sandbox.note("parser", "kind: fact", "src/lib/markdown.ts\nis generated.");
    Transcript::new(&sandbox, "ours", "2026-03-02").user(request).save(&sandbox);
    let mut theirs = Transcript::new(&sandbox, "theirs", "2026-03-02").user(request);
    theirs.cwd = sandbox.home.join("blog");
    theirs.save(&sandbox);
    sandbox.wont(&["forget", "parser"]);
    assert_has(&sandbox.wont(&["forget", "--purge", "parser"]), "in 1 event of 1 session");
    assert_has(&sandbox.wont(&["show", "ours"]), "Why is [purged] so slow on tables?");
    sandbox.project = sandbox.home.join("blog");
    assert_has(&sandbox.wont(&["show", "theirs"]), request);
}

#[test]
fn a_purge_of_a_project_lists_its_folders_and_leaves_other_projects_alone() {
    let mut sandbox = Sandbox::new();
    sandbox.git("clone . ../second");
    sandbox.git("init ../blog");
    sandbox.project = sandbox.home.join("blog");
    sandbox.put("feed.rs", "fn feed() {}");
    sandbox.note("feed", "cites: feed.rs", "The feed is cached.");
    fs::remove_file(sandbox.project.join("feed.rs")).unwrap();
    sandbox.wont(&["maintain"]);
    sandbox.start("blogging");
    sandbox.project = sandbox.home.join("second");
    let said = sandbox.wont(&["forget", "--purge", "--project"]);
    for folder in ["second", "shop"] {
        assert_has(&said, &format!("\n  {}\n", sandbox.home.join(folder).display()));
    }
    sandbox.project = sandbox.home.join("blog");
    assert_has(&sandbox.start("again").text, "may be stale: feed.rs is gone");
}

/// `script`, of util-linux, gives the command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_a_purge_waits_for_a_yes() {
    let sandbox = Sandbox::new();
    sandbox.note("merger", "kind: fact", SENSITIVE);
    for (answer, notes) in [("", 1), ("n", 1), ("y", 0)] {
        let purge = format!("{} forget --purge merger", env!("CARGO_BIN_EXE_wont"));
        let line = format!("echo {answer} | script --quiet --command '{purge}' /dev/null");
        let shown = sandbox.command("sh").args(["-c", &line]).output().unwrap().stdout;
        assert_has(&String::from_utf8_lossy(&shown), "Purge it? [y/N]");
        assert_eq!(sandbox.note_files().len(), notes, "{answer}");
    }
}
