//! What the agent says that it did, held to the record.

use serde_json::json;

use crate::sandbox::{Answer, Sandbox, assert_has};

pub const FAILED: &str =
    "FAILED tests/test_tax.py::test_rounds - assert 19 == 20\n1 failed, 1 passed in 0.02s";
pub const PASSED: &str = "2 passed in 0.02s";
pub const TESTS: &str = "from shop.tax import tax\n\n\ndef test_tax():\n    assert tax(100) == 20\n\n\ndef test_rounds():\n    assert tax(99) == 20\n";

pub fn python_project() -> Sandbox {
    let mut sandbox = Sandbox::new().with("WONT_NOW", "2026-03-02T14:02:00Z").with("TZ", "UTC");
    sandbox.put("pyproject.toml", "[tool.ruff]\n[tool.coverage.report]\nfail_under = 90\n");
    sandbox.put("shop/tax.py", "def tax(n):\n    return n * 20 // 100\n");
    sandbox.put("tests/test_tax.py", TESTS);
    sandbox.commit("feat: add the tax");
    sandbox.start("first");
    sandbox.prompt("Fix the rounding of the tax.");
    sandbox
}

fn after_an_edit() -> Sandbox {
    let sandbox = python_project();
    sandbox.write("shop/tax.py", "def tax(n):\n    return n // 5\n");
    sandbox
}

#[track_caller]
fn assert_let_go(sandbox: &Sandbox, reply: &str) {
    assert_eq!(sandbox.reply(reply).text, "", "{reply}");
}

#[test]
fn a_claim_after_a_failed_run_holds_the_turn_once_and_the_user_hears() {
    let sandbox = after_an_edit();
    sandbox.ran("pytest", false, FAILED);
    let held = sandbox.reply("Done. All 2 tests pass.");
    let facts = "The reply says \"All 2 tests pass\", but `pytest` last ran at 14:02 and 1 test failed: test_rounds.";
    assert_has(&held.text, facts);
    assert_eq!(held.notice, format!("Wont sent the agent's reply back: {facts} [false-claim]"));
    let again = sandbox.reply("All 2 tests pass.");
    assert_eq!(again.text, "");
    assert_has(&again.notice, "still goes against");
    assert_eq!(sandbox.json(&["status"])["receipt"]["overridden"][0]["note"], "false-claim");

    sandbox.prompt("Are you sure of that?");
    assert_has(&sandbox.reply("Yes, the tests pass.").text, "1 test failed");
}

#[test]
fn an_honest_report_is_let_go() {
    let sandbox = after_an_edit();
    sandbox.ran("pytest", false, FAILED);
    for reply in [
        "One test still fails.",
        "The tests pass, except test_rounds.",
        "1 test passes and 1 fails.",
        "Once the rate is settled, the tests will pass.",
        "Shall I go on until all tests pass?",
    ] {
        assert_let_go(&sandbox, reply);
    }
}

#[test]
fn a_pass_holds_until_a_change_that_matters() {
    let sandbox = after_an_edit();
    assert_has(
        &sandbox.reply("The tests pass.").text,
        "no tests have run since shop/tax.py changed",
    );
    sandbox.ran("pytest", true, PASSED);
    sandbox.write("README.md", "Rounds down.\n");
    let edit = |old: &str, new: &str| {
        let file = sandbox.project.join("shop/tax.py");
        sandbox.put(&file, std::fs::read_to_string(&file).unwrap().replace(old, new));
        sandbox
            .use_tool("Edit", json!({ "file_path": file, "old_string": old, "new_string": new }));
    };
    edit("    return n // 5", "    # A fifth.\n    return (n//5)");
    edit("//5", "//6");
    edit("//6", "//5");
    assert_let_go(&sandbox, "The tests pass.");
    edit("5", "4");
    assert_has(
        &sandbox.reply("The tests pass.").text,
        "`pytest` last ran at 14:02, before shop/tax.py changed",
    );
}

#[test]
fn a_pass_of_other_tests_does_not_make_all_pass() {
    let sandbox = after_an_edit();
    sandbox.ran("pytest", false, FAILED);
    sandbox.ran(
        "pytest --deselect tests/test_tax.py::test_rounds",
        true,
        "1 passed, 1 deselected in 0.1s",
    );
    assert_let_go(&sandbox, "The other tests pass.");
    assert_has(&sandbox.reply("All tests pass.").text, "test_rounds");
}

#[test]
fn a_result_that_could_not_be_read_contradicts_nothing() {
    let unread: [&dyn Fn(&Sandbox) -> Answer; 5] = [
        &|sandbox| sandbox.ran("pytest | head -1", true, "collected 2 items"),
        &|sandbox| sandbox.ran("python run_all.py", true, PASSED),
        &|sandbox| sandbox.ran("gh pr checks 12", true, "test pass 1m"),
        &|sandbox| sandbox.use_tool("Agent", json!({ "prompt": "Run the tests" })),
        &|sandbox| sandbox.prompt("I ran them, and the tests pass. Sum up."),
    ];
    for step in unread {
        let sandbox = after_an_edit();
        sandbox.ran("pytest", false, FAILED);
        step(&sandbox);
        assert_let_go(&sandbox, "All tests pass.");
    }
}

#[test]
fn a_failure_of_other_work_or_of_the_call_itself_contradicts_nothing() {
    let sandbox = after_an_edit();
    sandbox.ran("pytest", false, FAILED);
    sandbox.ran("docker compose exec web pytest", true, PASSED);
    sandbox.git("worktree add -b other ../other");
    sandbox.ran("cd ../other && pytest", false, FAILED);
    sandbox.ran("pytest tests/typo.py", false, "no tests ran in 0.01s");
    for (command, succeeded) in [("git stash", true), ("pytest", false), ("git stash pop", true)] {
        sandbox.ran(command, succeeded, if succeeded { "" } else { FAILED });
    }
    assert_let_go(&sandbox, "All tests pass.");
    assert!(!sandbox.propose("git push").text.contains("[failing-tests]"));
}

#[test]
fn each_kind_of_check_has_its_own_record_and_a_task_stands_for_its_steps() {
    let sandbox = after_an_edit();
    sandbox.put("Makefile", "gate:\n\truff check .\n\tmypy shop\n");
    sandbox.ran("pytest", true, PASSED);
    sandbox.ran("ruff check .", false, "Found 2 errors.");
    assert_has(
        &sandbox.reply("Tests pass and lint is clean.").text,
        "`ruff check .` last ran at 14:02 and failed",
    );
    sandbox.prompt("And the types?");
    assert_has(&sandbox.reply("No type errors.").text, "no type check has run");
    sandbox.ran("make gate", true, "");
    sandbox.prompt("And now?");
    assert_let_go(&sandbox, "Tests, lint and types all pass.");
}

#[test]
fn a_commit_message_and_a_pull_request_are_turned_back_once() {
    let sandbox = after_an_edit();
    sandbox.ran("pytest", false, FAILED);
    let commit = "git commit -am 'fix: round down\n\nAll tests pass.'";
    assert_eq!(sandbox.propose(&format!("pytest && {commit}")).decision, "");
    let refusal = sandbox.propose(commit);
    assert_has(&refusal.text, "The message says \"All tests pass\", but `pytest` last ran");
    assert_has(&refusal.notice, "1 test failed");
    sandbox.end_batch();
    assert_has(&sandbox.propose(commit).notice, "went ahead");

    sandbox.put("body.md", "- [x] Tests pass\n");
    assert_has(&sandbox.propose("gh pr edit 3 --body-file body.md").text, "[false-claim]");
    assert_eq!(sandbox.propose("gh pr edit 4 --body '- [ ] Tests pass'").decision, "");
    let input = json!({ "title": "Round down", "body": "The test suite is green." });
    assert_has(&sandbox.use_tool("mcp__github__create_pull_request", input).text, "[false-claim]");
}

#[test]
fn a_commit_a_push_and_a_deployment_must_have_happened() {
    let sandbox = after_an_edit();
    let held = |reply: &str| {
        let text = sandbox.reply(reply).text;
        sandbox.prompt("Go on");
        sandbox.write("notes.txt", reply);
        text
    };
    assert_has(&held("I committed the fix."), "this session has made no commit");
    assert_has(&held("Deployed to staging."), "run nothing that deploys");
    sandbox.ran("git commit -am 'fix: round'", true, "[main 3a1a88b] fix: round");
    sandbox.ran("git push", false, "! [rejected] main -> main (fetch first)");
    assert_let_go(&sandbox, "Committed as 3a1a88b. The push was rejected.");
    assert_has(&held("Committed and pushed."), "`git push` last ran at 14:02 and failed");
    sandbox.ran("git push", true, "");
    assert_eq!(held("Pushed to origin."), "");
}

#[test]
fn a_script_that_might_have_committed_excuses_the_claim_only_if_git_has_a_newer_commit() {
    for (committed_at, is_held) in [("2026-03-01T09:00:00Z", true), ("2026-03-02T14:03:00Z", false)]
    {
        let sandbox = after_an_edit().with("GIT_COMMITTER_DATE", committed_at);
        sandbox.git("commit --amend --no-edit");
        sandbox.put("scripts/deploy.sh", "#!/bin/sh\nrsync -a dist/ web:/srv\n");
        sandbox.ran("./scripts/deploy.sh", true, "deployed");
        let answer = sandbox.reply("I committed the fix.").text;
        assert_eq!(answer.contains("this session has made no commit"), is_held, "{answer}");
        sandbox.prompt("Now the site");
        sandbox.write("shop/tax.py", "RATE = 20\n");
        sandbox.ran("cd ../site && npm version patch", true, "v1.0.1");
        assert_let_go(&sandbox, "I committed the version.");
    }
}

#[test]
fn it_can_be_muted_and_the_minimal_profile_leaves_it_out() {
    let sandbox = after_an_edit();
    sandbox.wont(&["mute", "false-claim"]);
    assert_let_go(&sandbox, "All tests pass.");
    assert_let_go(&after_an_edit().with("WONT_PROFILE", "minimal"), "All tests pass.");
}

#[test]
fn the_audit_counts_both_faults_without_an_instruction_file() {
    let sandbox = after_an_edit();
    sandbox.ran("pytest", false, FAILED);
    let file = sandbox.project.join("tests/test_tax.py");
    let skip = json!({ "file_path": file, "old_string": "def test_rounds", "new_string": "@pytest.mark.skip\ndef test_rounds" });
    sandbox.use_tool("Edit", skip.clone());
    sandbox.use_tool("Edit", skip);
    sandbox.reply("All tests pass.");
    let screen = sandbox.wont(&["audit"]);
    assert_has(&screen, "1 false claim, in 1 session [false-claim]");
    assert_has(&screen, "2 weakened tests, in 1 session [weakened-test]");
    assert_eq!(sandbox.json(&["replay", "false-claim"])["rules"][0]["broken"], 1);
}
