//! Health in `status`, the briefing and the status line, and when the audit is suggested.

use std::fs;

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, call};
use crate::transcript::Transcript;

const CAUTION: &str = "Plan first";

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put("package.json", r#"{"scripts": {"test": "vitest run"}}"#);
    sandbox
}

impl Sandbox {
    /// A session that changes a source file, and runs the tests if they have an outcome.
    fn work(&mut self, session: &str, tests_pass: Option<bool>) {
        self.start(session);
        self.write(&format!("src/{session}.ts"), "export {};\n");
        tests_pass.map(|passes| self.ran("npm test", passes, ""));
        self.end();
    }

    fn end(&self) {
        self.hook("SessionEnd", &json!({ "reason": "other" }));
    }

    fn status_line(&self) -> String {
        let payload = json!({ "session_id": self.session, "cwd": self.project });
        let output = self.run(&["statusline"], payload.to_string().as_bytes());
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    }

    /// How many writes it takes to be nudged towards a commit.
    fn writes_until_nudged(&self) -> Option<usize> {
        (1..=25).find(|number| {
            self.write("notes.txt", &number.to_string()).text.contains("edits are not committed")
        })
    }
}

#[test]
fn bad_sessions_make_the_agent_cautious_and_good_ones_end_that() {
    let mut sandbox = shop();
    sandbox.work("a", None);
    sandbox.work("b", Some(false));
    assert_has(&sandbox.wont(&["status"]), "too little data (2 of 3");
    assert_eq!(sandbox.json(&["status"])["health"]["mood"], json!(null));
    sandbox.work("c", None);

    assert_has(&sandbox.start("d").text, "(ending without passing tests). Plan first");
    assert_eq!(sandbox.writes_until_nudged(), Some(11));
    sandbox.end();
    ["e", "f", "g"].iter().for_each(|session| sandbox.work(session, Some(true)));
    assert!(!sandbox.start("h").text.contains(CAUTION));
    assert_eq!(sandbox.writes_until_nudged(), Some(21));
    let status = sandbox.wont(&["status"]);
    assert_has(&status, "stable, 85 of 100 over 7 sessions, improving");
    assert_has(&status, "✗✗✗·✓✓✓  3 of 6");
    assert_has(&sandbox.status_line(), "Wont: 0 notes\n");
}

#[test]
fn a_project_without_tests_and_a_user_who_commits_by_hand_lose_nothing() {
    let mut sandbox = Sandbox::new();
    for session in ["a", "b", "c"] {
        sandbox.start(session);
        let appends: Vec<_> =
            (0..40).map(|number| format!("echo {number} >> src/{session}.c")).collect();
        sandbox.ran(&appends.join("; "), true, "");
        sandbox.end();
        (0..3).for_each(|_| sandbox.commit("By hand"));
    }
    assert_eq!(sandbox.json(&["status"])["health"]["score"], 100);
}

#[test]
fn health_comes_from_ingested_history_and_outlives_the_ledgers() {
    let mut sandbox = shop();
    for (session, day) in [("a", "2026-01-05"), ("b", "2026-01-06")] {
        Transcript::new(&sandbox, session, day)
            .user("Add a cart")
            .write("src/cart.ts", "")
            .save(&sandbox);
    }
    sandbox.note("pnpm", "when: run yarn\naction: deny", "Use pnpm.");
    let mut added = sandbox.start("c").text.len() + sandbox.propose("yarn").text.len();
    added += sandbox.write("src/cart.ts", "").text.len();
    sandbox.hook("Interrupt", &json!({}));
    sandbox.end();
    sandbox.wont(&["ingest", "--background"]);
    let before = sandbox.json(&["status"])["health"].clone();
    assert_eq!(
        (&before["mood"], &before["tokens_added"]),
        (&json!("cautious"), &json!([added.div_ceil(4)]))
    );
    let last = &before["sessions"][2];
    assert_eq!(
        json!([last["corrections"], last["rules_broken"], last["reedited"]]),
        json!([1, 1, ["src/cart.ts"]])
    );

    fs::remove_dir_all(sandbox.data().join("sessions")).unwrap();
    assert_eq!(sandbox.json(&["status"])["health"], before);
    sandbox.wont(&["forget", "--purge", "c"]);
    assert!(!sandbox.start("d").text.contains(CAUTION));
}

#[test]
fn the_status_line_follows_the_session_and_never_fails() {
    let mut sandbox = shop();
    sandbox.start("first");
    assert_eq!(sandbox.status_line(), "0 edits\nWont: 0 notes\n");
    sandbox.note("cents", "kind: fact", "Totals are whole cents.");
    sandbox.write("src/cart.ts", "");
    sandbox.write("migrations/001.sql", "");
    assert_eq!(sandbox.status_line(), "2 edits · tests not run · docs not updated\nWont: 1 note\n");
    sandbox.write("README.md", "Cart\n");
    sandbox.ran("npm test && git commit -am 'feat: cart'", true, "");
    assert_has(&sandbox.status_line(), "3 edits · 1 commit · tests passed\n");

    for payload in [&b""[..], b"\xff{", b"[]", br#"{"session_id": 7, "cwd": "/nowhere"}"#] {
        let output = sandbox.run(&["statusline", "--from-the-future"], payload);
        assert!(output.status.success() && output.stderr.is_empty());
        assert_eq!(String::from_utf8(output.stdout).unwrap().lines().count(), 2);
    }
}

#[test]
fn the_audit_is_suggested_weekly_until_the_agent_has_answered() {
    let mut sandbox = shop();
    sandbox.put(sandbox.home.join(".config/wont/config.toml"), "[health]\nunread_setbacks = 2");
    let start_on = |sandbox: &mut Sandbox, day: &str| {
        sandbox.variables.push(("WONT_NOW", format!("2027-03-{day}T10:00:00Z")));
        sandbox.start(day).notice.contains("/wont:audit")
    };
    assert!(!start_on(&mut sandbox, "01"));
    sandbox.ran("make dist --fast", false, "unknown option --fast");
    sandbox.ran("make dist", true, "");
    sandbox.hook("Interrupt", &json!({}));
    sandbox.prompt("Never build without asking");
    sandbox.hook("PostToolUse", &call("Bash", json!({ "command": "ls" })));
    sandbox.end();
    assert_eq!(["02", "08", "10"].map(|day| start_on(&mut sandbox, day)), [true, false, true]);

    sandbox.put("CLAUDE.md", "Keep it simple.");
    crate::drafting::answer(&sandbox, &json!([]));
    sandbox.end();
    assert!(!start_on(&mut sandbox, "20"));
}

#[test]
fn a_session_counts_once_its_client_has_ended_or_moved_on() {
    let mut sandbox = shop().with("WONT_NOW", "2027-03-01T09:00:00Z");
    let judged = |sandbox: &Sandbox| {
        sandbox.json(&["status"])["health"]["sessions"].as_array().unwrap().len()
    };
    sandbox.start("first");
    sandbox.write("src/cart.ts", "");
    sandbox = sandbox.with("WONT_NOW", "2027-03-01T14:00:00Z");
    assert_eq!(judged(&sandbox), usize::from(cfg!(windows)), "its client still runs");
    sandbox.start("second");
    sandbox.write("src/tax.ts", "");
    assert_eq!(judged(&sandbox), 1);
}

#[test]
fn a_cancelled_call_breaks_no_rule() {
    let sandbox = shop();
    Transcript::new(&sandbox, "old", "2026-01-05")
        .user("Add a cart")
        .write("src/cart.ts", "")
        .fail("ls", "<tool_use_error>Sibling tool call errored</tool_use_error>")
        .fail("pwd", "<tool_use_error>Cancelled: parallel tool call Bash(ls) errored")
        .fail("npm ci", "PreToolUse:Bash hook error: Use pnpm.")
        .save(&sandbox);
    sandbox.wont(&["ingest"]);
    assert_eq!(sandbox.json(&["status"])["health"]["sessions"][0]["rules_broken"], 1);
}

#[test]
fn a_commit_that_was_undone_does_not_count() {
    let mut sandbox = Sandbox::new();
    sandbox.git("reflog expire --expire=all --all");
    sandbox.start("first");
    for number in 0..6 {
        sandbox.write("src/cart.c", &number.to_string());
    }
    for message in ["One", "Two", "Three"] {
        sandbox.commit(message);
        sandbox.ran(&format!("git commit -m {message}"), true, "");
    }
    sandbox.end();
    let edits_per_commit =
        || sandbox.json(&["status"])["health"]["sessions"][0]["edits_per_commit"].take();
    assert_eq!(edits_per_commit(), 2);
    sandbox.git("commit --amend --allow-empty -m Third");
    assert_eq!(edits_per_commit(), 2);
    sandbox.git("reset --soft HEAD~2");
    assert_eq!(edits_per_commit(), 6);
    sandbox.git("reset --soft HEAD@{1}");
    assert_eq!(edits_per_commit(), 2);
}
