//! What one session knows of another's work: failing tests, files in hand, and the receipt.

use serde_json::json;

use crate::claims::{FAILED, PASSED, python_project};
use crate::sandbox::{Sandbox, assert_has};

fn next_session(sandbox: &mut Sandbox, id: &str) -> String {
    sandbox.hook("SessionEnd", &json!({ "reason": "other" }));
    sandbox.start(id).text
}

fn at_wrap_up(sandbox: &Sandbox) -> String {
    sandbox.prompt("That's all for today.");
    sandbox.stop().text
}

#[test]
fn failing_tests_stay_known_on_their_branch_until_they_pass() {
    let mut sandbox = python_project();
    let names = (1..=11).map(|number| format!("FAILED tests/test_tax.py::test_{number}\n"));
    sandbox.ran("pytest", false, &(String::from_iter(names) + "11 failed in 1s"));
    let facts = "11 tests failed: test_1, test_2, test_3 and 8 more.";
    assert_has(
        &sandbox.wont(&["status", "--markdown"]),
        "failed: `test_1`, `test_2`, `test_3` and 8 more.\n",
    );
    next_session(&mut sandbox, "second");
    assert_has(&next_session(&mut sandbox, "third"), facts);
    assert_has(&sandbox.wont(&["statusline"]), "11 tests failed");
    assert_eq!(sandbox.propose("pytest && git push").decision, "");
    assert_eq!(sandbox.propose("git push origin other").decision, "");
    assert_has(&sandbox.propose("git push").text, facts);

    sandbox.git("switch -c other");
    assert!(!next_session(&mut sandbox, "fourth").contains("failed"));
    sandbox.ran("pytest", true, PASSED);
    sandbox.git("switch main");
    assert_has(&next_session(&mut sandbox, "fifth"), facts);
    sandbox.ran("pytest tests/test_tax.py::test_2", true, PASSED);
    assert_has(&next_session(&mut sandbox, "sixth"), "10 tests failed: test_1, test_3");
    sandbox.ran("pytest", true, PASSED);
    assert!(!next_session(&mut sandbox, "seventh").contains("failed"));
    assert_eq!(sandbox.propose("git push").decision, "");
}

#[test]
fn a_new_branch_takes_its_failing_tests_along() {
    let sandbox = python_project();
    sandbox.ran("pytest", false, FAILED);
    sandbox.git("switch -c fix");
    sandbox.ran("git switch -c fix", true, "");
    assert_has(&sandbox.propose("git push -u origin fix").text, "test_rounds");
}

#[test]
fn a_failure_while_the_work_is_stashed_is_not_the_branch_s() {
    let sandbox = python_project();
    sandbox.ran("git stash && pytest | tail -3; git stash pop", true, FAILED);
    assert_eq!(sandbox.propose("git push").decision, "");
}

#[test]
fn an_edit_is_turned_back_once_while_another_live_session_has_changed_the_file() {
    let mut sandbox = python_project();
    let (first, second) = (sandbox.project.clone(), sandbox.home.join("refunds"));
    sandbox.git(&format!("worktree add -b refunds {}", second.display()));
    sandbox.write("shop/tax.py", "first\n");
    sandbox.write("shop/cart.py", "first\n");
    sandbox.project = second;
    sandbox.start("second");
    assert_eq!(sandbox.write("shop/refund.py", "second\n").text, "");
    let told = sandbox.write("shop/tax.py", "second\n");
    assert_has(
        &told.text,
        &format!("A session on the branch main, in {}, has changed shop/tax.py", first.display()),
    );
    assert_eq!(sandbox.write("shop/tax.py", "second\n").decision, "");
    sandbox.prompt("Go on with the refunds");
    assert_eq!(sandbox.write("shop/tax.py", "again\n").text, "");
    assert_has(
        &sandbox.wont(&["status"]),
        "first (claude) on main, active just now, changed shop/cart.py",
    );
    assert_eq!(sandbox.json(&["status"])["live_sessions"].as_array().unwrap().len(), 2);

    sandbox.hook("SessionEnd", &json!({ "session_id": "first", "cwd": first, "reason": "other" }));
    assert_eq!(sandbox.write("shop/cart.py", "second\n").text, "");
}

#[test]
fn in_one_worktree_only_uncommitted_work_is_in_the_way() {
    let mut sandbox = python_project();
    sandbox.start("second");
    sandbox.session = "first".into();
    sandbox.write("shop/tax.py", "first\n");
    sandbox.commit("fix: the tax");
    sandbox.write("shop/cart.py", "first\n");
    sandbox.session = "second".into();
    assert_eq!(sandbox.write("shop/tax.py", "second\n").text, "");
    assert_has(&sandbox.write("shop/cart.py", "second\n").text, "in this worktree");
}

#[test]
fn the_receipt_is_the_same_at_wrap_up_in_status_and_for_a_pull_request() {
    let sandbox = python_project();
    sandbox.ran("ruff check .", true, "All checks passed!");
    sandbox.write("shop/tax.py", "changed\n");
    sandbox.ran("pytest", true, PASSED);
    sandbox.commit("fix: round down");
    sandbox.ran("git commit -am 'fix: round down'", true, "");
    assert!(!sandbox.stop().notice.contains("receipt"));
    sandbox.prompt("That's all for today.");
    assert_eq!(
        sandbox.stop().notice,
        "Wont's receipt [receipt]\n  Changed: shop/tax.py\n  Commits: fix: round down\n  \
         Checked: tests (pytest): passed\n  Not checked: lint, since shop/tax.py changed"
    );
    assert_has(&sandbox.wont(&["status"]), "Not checked  lint, since shop/tax.py changed");
    assert_has(
        &sandbox.wont(&["status", "--markdown"]),
        "- **Checked:** tests (`pytest`): passed\n",
    );
    let receipt = &sandbox.json(&["status"])["receipt"];
    assert_eq!(receipt["not_checked"], json!([{ "kind": "lint", "since": "shop/tax.py" }]));
    assert_eq!(receipt["checked"][0]["outcome"], "passed");
}

#[test]
fn a_file_that_is_not_to_be_committed_is_not_left_undone() {
    let ways: [&dyn Fn(&mut Sandbox); 5] = [
        &|sandbox| drop(sandbox.prompt("Keep your notes in plan.txt, but don't commit it.")),
        &|sandbox| {
            sandbox.note("plan", "when: commit plan.txt\naction: deny", "The plan is private.")
        },
        &|sandbox| {
            sandbox.note(
                "plan",
                "when: run git add plan.txt\naction: remind",
                "The plan is private.",
            )
        },
        &|sandbox| {
            sandbox.note(
                "plan",
                "when: commit\nif: staged *.txt\naction: deny",
                "The plan is private.",
            )
        },
        &|sandbox| {
            sandbox.note("plan", "kind: correction", "Never commit plan.txt.");
            sandbox.start("second");
        },
    ];
    for (number, say_so) in ways.iter().enumerate() {
        let mut sandbox = python_project();
        sandbox.note(
            "tests",
            "when: commit\nneeds: ran pytest\naction: deny",
            "Test before a commit.",
        );
        say_so(&mut sandbox);
        sandbox.write("plan.txt", "Round down.\n");
        assert_eq!(at_wrap_up(&sandbox), "", "{number}");
        sandbox.write("CHANGES", "Rounds down.\n");
        assert_has(&at_wrap_up(&sandbox), "Uncommitted: CHANGES.\n");
        assert!(
            !next_session(&mut sandbox, "next").contains("Uncommitted: CHANGES, plan.txt"),
            "{number}"
        );
    }
}

#[test]
fn many_files_that_are_not_to_be_committed_excuse_no_other() {
    let sandbox = python_project();
    sandbox.note("plans", "when: commit\nif: staged *.txt\naction: deny", "Plans are private.");
    (0..25).for_each(|number| drop(sandbox.write(&format!("a{number}.txt"), "Round down.\n")));
    sandbox.write("b", "Rounds down.\n");
    assert_has(&at_wrap_up(&sandbox), "Uncommitted: b.\n");
}

#[test]
fn nothing_is_left_undone_while_the_user_wants_no_commit() {
    let sandbox = python_project();
    sandbox.prompt("Note the change, and don't commit yet.");
    sandbox.write("CHANGES", "Rounds down.\n");
    assert_eq!(at_wrap_up(&sandbox), "");
    sandbox.prompt("Add the date and commit it.");
    sandbox.write("CHANGES", "Monday: rounds down.\n");
    assert_has(&at_wrap_up(&sandbox), "Uncommitted: CHANGES");
}
