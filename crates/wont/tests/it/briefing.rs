//! The briefing and the carry-over of work.

use serde_json::json;

#[cfg(unix)]
use crate::sandbox::{Answer, call};
use crate::sandbox::{Sandbox, assert_has};

#[test]
fn brief_prints_exactly_what_the_hook_sends() {
    let mut sandbox = Sandbox::new();
    sandbox.wont(&["remember", "Use pnpm.", "--kind", "correction"]);
    sandbox.wont(&["remember", "Ship refunds.", "--kind", "task"]);
    let start = sandbox.start("first");
    assert_eq!(sandbox.wont(&["brief"]).trim_end(), start.text);
    let short =
        sandbox.hook("SubagentStart", &json!({ "agent_id": "a1", "agent_type": "Explore" })).text;
    assert!(short.contains("Use pnpm.") && !short.contains("refunds"), "{short}");
}

/// Windows does not tell a hook its client, so there a session that was cut off has to go idle.
#[cfg(unix)]
#[test]
fn work_is_carried_over_on_its_own_branch_until_that_is_merged() {
    let mut sandbox = Sandbox::new();
    sandbox.git("switch -c refunds");
    sandbox.start("first");
    sandbox.prompt("Add refunds to the cart");
    sandbox.write("src/refund.rs", "1");
    sandbox.ran("git commit -m 'Begin refunds'", true, "");
    sandbox.ran("make lint", false, "no");
    let start = sandbox.start("second");
    for part in [
        "Last session on refunds (just now, cut off)",
        "Uncommitted: src/refund.rs.",
        "`make lint`, failed",
        "Add refunds to the cart",
        "\"Begin refunds\"",
    ] {
        assert_has(&start.text, part);
    }
    assert_has(&start.notice, "the last session was cut off. Uncommitted: src/refund.rs.");

    sandbox.commit("Refunds");
    assert!(!sandbox.start("third").text.contains("Uncommitted"));
    sandbox.git("switch main");
    assert!(!sandbox.start("fourth").text.contains("Last session"));
    sandbox.git("merge refunds");
    sandbox.git("switch refunds");
    assert!(!sandbox.start("fifth").text.contains("Last session"));
}

#[test]
fn after_compaction_the_work_is_the_sessions_own() {
    let mut sandbox = Sandbox::new();
    sandbox.start("first");
    sandbox.write("src/refund.rs", "1");
    let again = sandbox.hook("SessionStart", &json!({ "source": "compact" }));
    assert_has(
        &again.text,
        "Work in progress on main:\n- Left undone: Uncommitted: src/refund.rs.",
    );
    assert_eq!(again.notice, "");
}

#[cfg(unix)]
#[test]
fn a_live_sessions_work_is_never_handed_to_another() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;
    let mut sandbox = Sandbox::new();
    let edit = sandbox.payload(
        "PostToolUse",
        &call("Write", json!({ "file_path": sandbox.project.join("a.rs"), "content": "" })),
    );
    let script = r#"printf %s "$1" | "$0" hook; echo ready; read -r _"#;
    let mut client = sandbox.command("sh");
    client.args(["-c", script, env!("CARGO_BIN_EXE_wont"), &String::from_utf8(edit).unwrap()]);
    let mut client = client.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(client.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();

    let mentions = |start: Answer| start.text.contains("a.rs");
    assert!(!mentions(sandbox.start("second")));
    client.kill().unwrap();
    client.wait().unwrap();
    assert!(mentions(sandbox.start("third")));
}

#[test]
fn a_start_tells_the_user_only_of_work_that_a_crash_left_and_only_once() {
    let mut sandbox = Sandbox::new();
    sandbox.note("jam", "kind: lesson\nby: agent\nstatus: draft", "Printers jam.");
    sandbox.wont(&["maintain"]);
    assert_eq!(
        sandbox.start("first").notice,
        "If you like, /wont:init asks a few questions about this project."
    );
    (0..6).for_each(|number| drop(sandbox.write("a.txt", &number.to_string())));
    let second = sandbox.start("second");
    assert_eq!(second.notice, "Wont: the last session was cut off. Uncommitted: a.txt.");
    assert_has(&second.text, "Unsaved: 6 changes");
    let third = sandbox.start("third");
    assert_eq!(third.notice, "");
    assert_has(&third.text, "Uncommitted: a.txt.");
    assert_eq!(sandbox.hook("SessionStart", &json!({ "source": "clear" })).notice, "");
}

#[test]
fn a_failed_last_command_alone_is_told_only_to_the_agent() {
    let mut sandbox = Sandbox::new();
    sandbox.start("first");
    sandbox.ran("git commit -m 'Add refunds'", true, "");
    sandbox.ran("git push", false, "no remote");
    sandbox.hook("SessionEnd", &json!({}));
    let start = sandbox.start("second");
    assert_has(&start.text, "`git push`, failed");
    assert_eq!(start.notice, "");
}

#[test]
fn what_a_crash_left_is_carried_past_later_sessions_and_only_in_its_worktree() {
    let mut sandbox = Sandbox::new();
    sandbox.put("Cargo.toml", "[package]\nname = \"shop\"\n");
    sandbox.commit("chore: add the manifest");
    sandbox.git("clone . ../second");
    sandbox.start("crash");
    sandbox.write("src/cart.rs", "fn total() {}");
    sandbox.ran("cargo test", false, "test result: FAILED. 0 passed; 1 failed");
    for number in 0..20 {
        sandbox.start(&format!("typo-{number}"));
        sandbox.write("README.md", &format!("Shop {number}\n"));
        sandbox.git("commit -m Typo README.md");
    }
    let briefing = sandbox.start("third").text;
    assert_has(&briefing, "Uncommitted: src/cart.rs.");
    assert_has(&briefing, "`cargo test` failed");

    let shop = std::mem::replace(&mut sandbox.project, sandbox.home.join("second"));
    assert!(!sandbox.start("elsewhere").text.contains("cart.rs"));
    sandbox.project = shop;
    sandbox.start("fix");
    sandbox.write("src/cart.rs", "fn total() -> u8 { 0 }");
    sandbox.ran("cargo test", true, "test result: ok. 1 passed; 0 failed");
    sandbox.commit("Fix the cart");
    assert!(!sandbox.start("last").text.contains("Left undone"));
}
