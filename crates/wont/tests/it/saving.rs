//! Requests to save: their weights, what they ride on, and the catch-up.

use serde_json::json;

use crate::sandbox::{Answer, Sandbox, assert_has, call};

const REQUEST: &str = "since the last save";
const REVIEW: &str = "Deep review";

fn started() -> Sandbox {
    let mut sandbox = Sandbox::new().with("WONT_NOW", "2027-03-01T10:00:00Z");
    sandbox.start("first");
    sandbox
}

/// Changes that no gate minds.
fn change(sandbox: &Sandbox, times: usize) {
    for _ in 0..times {
        let input = json!({ "file_path": sandbox.project.join("README.md"), "content": "Shop\n" });
        sandbox.hook("PostToolUse", &call("Write", input));
    }
}

pub fn remembered(sandbox: &Sandbox, id: &str, kind: &str) {
    let mut fields = call("mcp__plugin_wont_wont__remember", json!({ "text": "…", "kind": kind }));
    fields["tool_response"] = json!([{ "type": "text", "text": format!("Saved [{id}]: …") }]);
    sandbox.hook("PostToolUse", &fields);
}

#[test]
fn the_sixth_change_asks_once_on_the_next_prompt_and_never_at_a_stop() {
    let sandbox = started();
    change(&sandbox, 5);
    assert!(!sandbox.prompt("go on").text.contains(REQUEST));
    change(&sandbox, 1);
    assert_eq!(sandbox.stop(), Answer::default());
    let asked = sandbox.prompt("go on");
    for part in ["6 changes", "decisions", "conventions", "pages", "diary", "tasks"] {
        assert_has(&asked.text, part);
    }
    assert!(!asked.text.contains(REVIEW));
    assert_eq!(asked.notice, "");
    assert_eq!(sandbox.stop(), Answer::default());
    assert_eq!(sandbox.prompt("go on"), Answer::default());
}

#[test]
fn talk_alone_asks_at_the_fifteenth_prompt() {
    let sandbox = started();
    let asked = (1..=17).filter(|_| sandbox.prompt("go on").text.contains("15 prompts"));
    assert_eq!(asked.collect::<Vec<_>>(), [15]);
}

#[test]
fn a_request_rides_on_a_commit_at_most_three_times_a_context() {
    let sandbox = started();
    let asked = [(); 4].map(|()| {
        change(&sandbox, 6);
        assert!(!sandbox.ran("git commit -am 'docs: x'", false, "no").text.contains(REQUEST));
        sandbox.ran("git commit -am 'docs: x'", true, "").text.contains(REQUEST)
    });
    assert_eq!(asked, [true, true, true, false]);
}

#[test]
fn saving_unasked_counts_unless_it_is_only_a_correction() {
    for (kind, is_asked) in [("decision", false), ("correction", true)] {
        let sandbox = started();
        change(&sandbox, 6);
        remembered(&sandbox, "cents", kind);
        assert_eq!(sandbox.prompt("go on").text.contains(REQUEST), is_asked, "{kind}");
    }
}

#[test]
fn the_deep_review_comes_with_sixteen_changes_and_at_most_weekly() {
    let mut sandbox = started();
    let revisit = "kind: decision\nrevisit: [the team outgrows one server, after 2030-01-01]";
    sandbox.note("sqlite", revisit, "Orders live in SQLite.");
    change(&sandbox, 16);
    let asked = sandbox.prompt("go on");
    assert_has(&asked.text, "Revisit [sqlite] if: the team outgrows one server");
    assert!(!asked.text.contains("2030"));
    assert_has(&sandbox.wont(&["show", "@review"]), "Orders live in SQLite. [sqlite]");
    for (now, is_deep) in [("2027-03-07T10:00:00Z", false), ("2027-03-08T11:00:00Z", true)] {
        sandbox = sandbox.with("WONT_NOW", now);
        change(&sandbox, 16);
        let asked = sandbox.prompt("go on").text;
        assert_eq!((asked.contains(REQUEST), asked.contains(REVIEW)), (true, is_deep), "{now}");
    }
}

#[test]
fn the_fifth_session_adds_the_deep_review() {
    let mut sandbox = Sandbox::new();
    let deep = (1..=6).filter(|number| {
        sandbox.start(&format!("session-{number}"));
        change(&sandbox, 6);
        sandbox.prompt("go on").text.contains(REVIEW)
    });
    assert_eq!(deep.collect::<Vec<_>>(), [5]);
}

#[test]
fn wrap_up_holds_once_with_the_gates_and_only_if_nothing_was_saved() {
    let sandbox = started();
    change(&sandbox, 6);
    assert_has(&sandbox.prompt("That's all for today").text, REQUEST);
    remembered(&sandbox, "refunds", "task");
    assert_eq!(sandbox.stop().text, "");

    change(&sandbox, 6);
    sandbox.write("notes.txt", "1");
    sandbox.prompt("/wont:wrap");
    let held = sandbox.stop().text;
    assert_has(&held, "[gate-commit]");
    assert_has(&held, "nothing was saved");
    assert_eq!(sandbox.stop().text, "");
}

#[test]
fn an_agent_that_goes_on_changing_at_wrap_up_is_let_go() {
    let sandbox = started();
    sandbox.prompt("/wont:wrap");
    let held = [(); 3].map(|()| {
        change(&sandbox, 16);
        sandbox.stop().text
    });
    assert_eq!(held.each_ref().map(|text| text.contains(REQUEST)), [true, true, false]);
    assert_eq!(held.map(|text| text.contains(REVIEW)), [true, false, false]);
}

#[test]
fn a_compaction_is_caught_up_once_from_history() {
    let sandbox = started();
    sandbox.prompt("Keep totals in cents from now on");
    change(&sandbox, 7);
    sandbox.hook("PreCompact", &json!({ "trigger": "auto" }));
    let compact = || sandbox.hook("SessionStart", &json!({ "source": "compact" }));
    let start = compact();
    sandbox.hook("PostCompact", &json!({ "compact_summary": "Chose integers over decimals." }));
    assert_has(&start.text, "Unsaved: 7 changes");
    assert_has(&start.text, "@journal/first");
    assert_eq!(start.notice, "");
    let entry = sandbox.wont(&["show", "@journal/first"]);
    for part in ["user: \"Keep totals in cents", "summary: \"Chose integers", "Changed: README.md"]
    {
        assert_has(&entry, part);
    }
    assert!(!sandbox.prompt("go on").text.contains(REQUEST));
    assert!(!compact().text.contains("Unsaved"));
}

#[test]
fn a_session_that_is_over_is_caught_up_by_the_next_one_only() {
    let mut sandbox = started();
    change(&sandbox, 6);
    sandbox.git("switch -c other");
    assert_has(&sandbox.wont(&["brief"]), "@journal/first");
    assert_has(&sandbox.start("second").text, "@journal/first");
    change(&sandbox, 5);
    assert!(!sandbox.start("third").text.contains("Unsaved"));
}

#[test]
fn asking_can_be_switched_off() {
    let after = |args: &[&str]| {
        let sandbox = started();
        sandbox.wont(args);
        sandbox
    };
    let minimal = started().with("WONT_PROFILE", "minimal");
    for mut sandbox in
        [minimal, after(&["mute"]), after(&["mute", "saving"]), after(&["forget", "saving"])]
    {
        change(&sandbox, 6);
        assert!(!sandbox.prompt("/wont:wrap").text.contains(REQUEST));
        assert_eq!(sandbox.stop().text, "");
        assert!(!sandbox.start("second").text.contains("Unsaved"));
    }
}

#[test]
fn a_finished_task_is_verified_only_by_tests_that_passed_after_the_work() {
    let sandbox = started();
    let close = || {
        sandbox.note("refunds", "kind: task\nstatus: done\nverified: true", "Ship refunds.");
        sandbox.json(&["digest"])["projects"][0]["finished"][0]["verified"].clone()
    };
    sandbox.ran("npm test", true, "");
    sandbox.write("src/refund.js", "1");
    assert_eq!(close(), false);
    sandbox.ran("npm test", false, "1 failing");
    assert_eq!(close(), false);
    sandbox.ran("npm test", true, "");
    assert_eq!(close(), true);
}
