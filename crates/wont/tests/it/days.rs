//! The journal, the digest, and the opening of a day.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};
use crate::saving::remembered;

const ASK: &str = "ask where to start";

fn at(sandbox: Sandbox, time: &str) -> Sandbox {
    sandbox.with("TZ", "EST5").with("WONT_NOW", &format!("2027-{time}:00-05:00"))
}

/// Monday, 1 March. The second session goes on past midnight in UTC.
fn after_a_day() -> Sandbox {
    let mut sandbox = at(Sandbox::new(), "03-01T09:00");
    sandbox.note("tidy", "kind: task", "Tidy the imports.");
    sandbox.note("audit", "kind: task\npriority: important", "Plan the audit.");
    sandbox.note("ship", "kind: task\npriority: high\ndue: 2027-03-02", "Ship refunds.");
    sandbox.note("cents", "kind: decision", "Totals are cents.");
    sandbox.start("monday-early");
    sandbox.prompt("Add partial refunds to the cart");
    sandbox.write("src/refund.js", "1");
    sandbox.ran("npm test", true, "");
    sandbox.ran("git commit -m 'Add refunds'", true, "");
    remembered(&sandbox, "cents", "decision");
    sandbox.stop();
    sandbox = at(sandbox, "03-01T22:00");
    assert!(!sandbox.start("monday-late").text.contains("Yesterday"));
    sandbox.prompt("Round the tax once per invoice");
    sandbox.write("src/tax.js", "1");
    sandbox
}

#[test]
fn a_days_digest_gathers_every_session_and_project_and_ranks_the_tasks() {
    let mut sandbox = after_a_day();
    let shop = std::mem::replace(&mut sandbox.project, sandbox.home.join("blog"));
    sandbox.put("post.md", "");
    sandbox.git("init -b main");
    sandbox.start("writing");
    sandbox.prompt("Draft the launch post for Friday");
    sandbox.project = shop;
    let text = sandbox.wont(&["digest", "--day"]);
    let order = [
        "Monday 2027-03-01",
        "shop (this project): 2 sessions, 2 files changed, 1 commit",
        "\"Add partial refunds to the cart\"",
        "Tests: passed",
        "Tests: not run",
        "Totals are cents. [cents]",
        "urgent and important\n    - Ship refunds.",
        "[audit]",
        "[tidy]",
        "blog: 1 session",
    ];
    assert!(
        order.map(|part| text.find(part).unwrap_or_else(|| panic!("{part}: {text}"))).is_sorted(),
        "{text}"
    );
    assert!(!sandbox.wont(&["digest", "--here"]).contains("blog"));
    assert_eq!(sandbox.json(&["list"]).as_array().unwrap().len(), 4);
    assert_has(&sandbox.error(&["digest", "--day", "someday"]), "2027-03-01");
}

#[test]
fn a_session_that_runs_over_midnight_is_cut_there() {
    let sandbox = at(after_a_day(), "03-04T00:10");
    sandbox.prompt("Now print the rounded tax");
    sandbox.write("src/print.js", "1");
    let files =
        |args: &[&str]| sandbox.json(&[&["digest"], args].concat())["projects"][0]["files"].clone();
    assert_eq!(files(&[]), json!(["src/print.js"]));
    assert_eq!(files(&["--day", "last"]), json!(["src/refund.js", "src/tax.js"]));
    assert_eq!(files(&["--day", "yesterday"]), json!([]));
    assert_eq!(files(&["--week"]).as_array().unwrap().len(), 3);
}

#[test]
fn the_next_day_opens_once_and_asks_only_where_no_task_is_named() {
    for (prompt, asks) in [("Good morning!", true), ("Fix the tax rounding", false)] {
        let mut sandbox = at(after_a_day(), "03-02T08:00");
        sandbox.note("day-2027-03-01", "kind: diary", "Refunds are in; tax is half done.");
        let start = sandbox.start("tuesday");
        let tally = "Yesterday: 2 sessions, 2 files changed, 1 commit.";
        for part in [tally, "tax is half done", "Learned: [cents]", "Open tasks:\n- Ship refunds."]
        {
            assert_has(&start.text, part);
        }
        assert!(!start.notice.contains("esterday"));
        assert_eq!(sandbox.prompt(prompt).text.contains(ASK), asks);
        assert!(!sandbox.prompt("hello").text.contains(ASK));
        assert!(!sandbox.start("tuesday-later").text.contains("Yesterday"));
        assert!(!sandbox.prompt("hello").text.contains(ASK));
    }
}

#[test]
fn a_script_at_dawn_leaves_the_opening_to_the_person() {
    let mut sandbox = at(after_a_day(), "03-03T05:00").with("CLAUDE_CODE_SESSION_ATTENDED", "0");
    sandbox.start("script");
    sandbox.variables.pop();
    assert_has(&sandbox.start("person").text, "Monday 2027-03-01: 2 sessions");
}

#[test]
fn after_two_weeks_a_reorientation_takes_the_place_of_the_bridge() {
    let mut sandbox = after_a_day().with("GIT_COMMITTER_DATE", "2027-03-10T10:00:00Z");
    sandbox.put("src/billing/plans.js", "1");
    sandbox.commit("Add plans");
    sandbox = at(sandbox, "03-21T23:00");
    let start = sandbox.start("back");
    for part in
        ["Back after 20 days", "1 commit by Dev", "src/billing", "\"Add plans\"", "Round the tax"]
    {
        assert_has(&start.text, part);
    }
    assert!(!start.text.contains("Last session"));
    assert_has(&sandbox.wont(&["show", "@journal"]), "Changed: src/tax.js");
    assert!(!sandbox.start("again").text.contains("Back after"));
}

#[test]
fn the_briefing_has_every_part_with_five_thousand_notes() {
    let mut sandbox = after_a_day().without_jobs().with("WONT_PROFILE", "strict");
    sandbox.put(
        sandbox.home.join(".config/wont/config.toml"),
        "[sensors]\ncalendar = 'echo Stand-up'",
    );
    sandbox.note(
        "queue",
        "kind: decision\nrevisit: after 2027-02-01",
        "Jobs go through one queue.",
    );
    (0..6).for_each(|_| drop(sandbox.write("src/refund.js", "2")));
    let folder = sandbox.json(&["list"])[0]["path"].as_str().map(std::path::PathBuf::from).unwrap();
    let kinds = [
        "correction",
        "profile",
        "convention",
        "task",
        "lesson",
        "fact",
        "fact\nwhen: start",
        "page",
    ];
    for number in 0..5000 {
        let text = format!(
            "The refund of order {number} is rounded once, after tax and before any discount applies."
        );
        let path =
            folder.with_file_name(format!("topic-{}/a-note-with-a-name-{number}.md", number % 30));
        sandbox.put(path, format!("---\nkind: {}\n---\n{text}\n", kinds[number % kinds.len()]));
    }
    sandbox = at(sandbox, "03-02T08:00");
    let left_out = sandbox.json(&["brief"])["left_out"].as_array().unwrap().len();
    let text = sandbox.start("tuesday").text;
    assert!(text.len() <= 680 * 4 && left_out > 3000, "{left_out}: {text}");
    let parts = "Corrections: Always: Profile: Conventions: Revisit: Yesterday: tasks: undone: Lessons Stand-up Topics: Unsaved:";
    parts.split(' ').for_each(|part| assert_has(&text, part));
}

#[test]
fn the_opening_does_not_repeat_the_last_session() {
    let mut sandbox = at(Sandbox::new(), "03-01T09:00");
    sandbox.start("monday");
    sandbox.write("src/refund.js", "1");
    sandbox.ran("git commit -m 'Add refunds'", true, "");
    let text = at(sandbox, "03-02T08:00").start("tuesday").text;
    assert_has(&text, "Yesterday: 1 session, 1 file changed, 1 commit.\nLast session");
    assert_eq!(text.matches("Add refunds").count(), 1, "{text}");
}
