//! Rules about order: `commit`, `if` and `needs`.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, call};

const COMMIT: &str = "git commit -m 'fix: total'";

fn sandbox() -> Sandbox {
    Sandbox::new().with("WONT_PROFILE", "minimal")
}

#[test]
fn ran_means_passed_since_the_last_write() {
    let sandbox = sandbox();
    sandbox.put(".gitignore", "*.log\n");
    sandbox.note("tested", "when: commit\nneeds: ran pytest\naction: deny", "Test first.");
    sandbox.write("cart.py", "x = 1\n");
    assert_has(&sandbox.propose(COMMIT).text, "`pytest` has not passed since cart.py changed.");
    sandbox.ran("pytest", false, "1 failed");
    assert_has(&sandbox.propose(COMMIT).text, "`pytest` failed on its last run");
    sandbox.write("cart.py", "x = 2\n");
    sandbox.ran("pytest | head -1", true, "collecting");
    assert_has(
        &sandbox.propose(COMMIT).text,
        "its result is unknown: run it in the foreground, without a pipe",
    );
    sandbox.ran("uv run pytest -q 2>&1 | tail -3", true, "...\n3 passed in 0.10s");
    sandbox.write("debug.log", "ignored");
    assert_eq!(sandbox.propose(COMMIT).decision, "");
    assert_eq!(sandbox.propose(&format!("sed -i s/2/3/ cart.py && {COMMIT}")).decision, "deny");
    sandbox.ran("pytest && echo 'x = 4' >> cart.py", true, "");
    assert_eq!(sandbox.propose(COMMIT).decision, "deny");
}

#[test]
fn a_summary_past_the_clients_cut_is_read_from_the_file_that_it_kept() {
    let sandbox = sandbox();
    sandbox.note("tested", "when: commit\nneeds: ran cargo test\naction: deny", "Test first.");
    let shown = "test a ... ok\n".repeat(2_200);
    for (summary, decision) in
        [("FAILED. 1 passed; 1 failed", "deny"), ("ok. 2 passed; 0 failed", "")]
    {
        let kept = sandbox.home.join("output.txt");
        std::fs::write(&kept, format!("{shown}test result: {summary}\n")).unwrap();
        let mut run = call("Bash", json!({ "command": "cargo test 2>&1 | cat" }));
        run["tool_response"] = json!({ "stdout": shown[..30_000], "persistedOutputPath": kept });
        sandbox.hook("PostToolUse", &run);
        assert_eq!(sandbox.propose(COMMIT).decision, decision, "{summary}");
    }
}

#[test]
fn only_an_and_chain_stands_for_a_pass() {
    let sandbox = sandbox();
    sandbox.note("tested", "when: commit\nneeds: ran pytest\naction: deny", "Test first.");
    for (before, decision) in [
        ("pytest &&", ""),
        ("uv run pytest && git add -A &&", ""),
        ("pytest;", "deny"),
        ("pytest | tail &&", "deny"),
        ("pytest ||", "deny"),
    ] {
        assert_eq!(sandbox.propose(&format!("{before} {COMMIT}")).decision, decision, "{before}");
    }
}

#[test]
fn a_subagents_run_counts_and_another_sessions_does_not() {
    let mut sandbox = sandbox();
    sandbox.note(
        "tested",
        "when: commit\nif: wrote src/\nneeds: ran cargo test\naction: deny",
        "Test first.",
    );
    assert_eq!(sandbox.propose(COMMIT).decision, "");
    sandbox.write("src/lib.rs", "");
    let mut run = call("Bash", json!({ "command": "cargo test" }));
    run["agent_id"] = json!("a1");
    sandbox.session = "other".into();
    sandbox.hook("PostToolUse", &run);
    sandbox.session = "first".into();
    assert_eq!(sandbox.propose(COMMIT).decision, "deny");
    sandbox.hook("PostToolUse", &run);
    sandbox.write("docs/a.md", "");
    assert_eq!(sandbox.propose(COMMIT).decision, "");
}

#[test]
fn staged_includes_what_the_line_would_stage() {
    let sandbox = sandbox();
    sandbox.put("schema.sql", "a\n");
    sandbox.commit("schema");
    sandbox.note(
        "alone",
        "when: commit\nif: staged *.sql\naction: deny",
        "Schema changes need review.",
    );
    sandbox.put("schema.sql", "b\n");
    sandbox.put("notes.txt", "b\n");
    for (command, decision) in [
        ("git commit -m x", ""),
        ("git add notes.txt && git commit -m x", ""),
        ("git add . && git commit -m x", "deny"),
        ("git commit -am x", "deny"),
        ("git commit -m x schema.sql", "deny"),
        ("echo c > new.sql && git add new.sql && git commit -m x", "deny"),
    ] {
        assert_eq!(sandbox.propose(command).decision, decision, "{command}");
    }
    sandbox.git("add schema.sql");
    assert_eq!(
        [
            sandbox.propose("git commit -m x").decision,
            sandbox.propose("git commit -m x README.md").decision
        ],
        ["deny", ""]
    );
}

#[test]
fn branch_and_message_are_judged() {
    let sandbox = sandbox();
    sandbox.note("not-main", "when: commit\nif: branch main\naction: deny", "Use a branch.");
    sandbox.note(
        "format",
        "when: commit\nunless: '\\A(fix|feat): '\naction: ask\nbreaks: Fixed it\nkeeps: 'fix: it'",
        "Use a prefix.",
    );
    assert_eq!(sandbox.propose(COMMIT).decision, "deny");
    assert_eq!(sandbox.propose(&format!("git checkout -b fix/total && {COMMIT}")).decision, "");
    sandbox.git("switch -c side");
    assert_eq!(
        sandbox.propose("git commit -m \"$(cat <<'E'\nfeat: more\n\nBody.\nE\n)\"").decision,
        ""
    );
    assert_eq!(sandbox.propose("git commit -m 'More'").decision, "ask");
}

#[test]
fn needs_wrote_and_read_must_all_hold() {
    let sandbox = sandbox();
    sandbox.note("api", "when: run git push\nif: wrote api/\nneeds: [wrote CHANGELOG.md, read README.md]\naction: deny", "Tell the users.");
    sandbox.write("api/v1.rs", "");
    assert_has(
        &sandbox.propose("git push").text,
        "api/v1.rs changed. Nothing in CHANGELOG.md was written. Read README.md first.",
    );
    sandbox.write("CHANGELOG.md", "v1");
    assert_eq!(sandbox.propose("git push").decision, "deny");
    sandbox.ran("cat README.md", true, "Shop");
    assert_eq!(sandbox.propose("git push").decision, "");
}

#[test]
fn the_ledger_counts_edits_commits_and_subagents() {
    let mut sandbox = Sandbox::new();
    sandbox.start("first");
    sandbox.write("src/a.rs", "");
    sandbox.write("../.claude/projects/shop/memory/MEMORY.md", "the client's own");
    sandbox.ran("echo x >> src/a.rs", true, "");
    sandbox.ran(COMMIT, false, "hook failed");
    sandbox.ran(&format!("{COMMIT} | tail -1"), true, "[main 3a1a88b] fix: total");
    sandbox.prompt("<task-notification>done</task-notification>");
    for (agent, events) in
        [("a1", &["SubagentStart", "SubagentStop"][..]), ("a2", &["SubagentStart"])]
    {
        for event in events {
            sandbox.hook(event, &json!({ "agent_id": agent, "agent_type": "reviewer" }));
        }
    }
    let status = sandbox.json(&["status", "--session", "first"]);
    assert_eq!(
        ["edits", "commits", "tool_calls", "prompts"].map(|key| status[key].as_u64().unwrap()),
        [2, 1, 5, 0]
    );
    assert_eq!(status["running_subagents"], json!(["reviewer (a2)"]));
}

#[test]
fn what_a_command_expands_is_never_stored() {
    let sandbox = Sandbox::new().with("DB_WORD", "quince-marmalade");
    sandbox.put("word.txt", "plum-crumble");
    sandbox.note("ask", "when: run deploy\naction: ask", "Sure?");
    let command = "deploy $DB_WORD $(cat word.txt)";
    let asked = sandbox.propose(command).text;
    sandbox.ran(command, true, "");
    let ledger = walkdir::WalkDir::new(sandbox.data().join("sessions")).into_iter();
    let stored: String =
        ledger.flat_map(|entry| std::fs::read_to_string(entry.unwrap().path())).collect();
    assert_has(&stored, "deploy");
    assert!([asked, stored].iter().all(|text| !text.contains("quince") && !text.contains("plum")));
}
