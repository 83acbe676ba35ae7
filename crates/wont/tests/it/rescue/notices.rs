//! What counts as a loss, and who hears of it when.

use serde_json::json;

use super::*;
use crate::sandbox::assert_has;

#[test]
fn a_script_ruins_three_kinds_of_file_and_all_come_back() {
    for sandbox in [Sandbox::new(), Sandbox::new().without_jobs()].map(at_work) {
        let answer = sandbox.during("./scaffold --fresh", || {
            sandbox.delete("plan.md");
            sandbox.put("src/cart.js", CART);
            sandbox.put("data/results.csv", "");
        });
        let what = "Unsaved work was lost while `./scaffold --fresh` ran: data/results.csv (emptied), plan.md (deleted), \
            src/cart.js (reverted). `wont rescue data/results.csv plan.md src/cart.js` puts it back.";
        assert_eq!(answer.text.matches(what).count(), 1, "{answer:?}");
        assert_eq!(answer.notice, format!("Wont: {what}"));
        assert_eq!(sandbox.json(&["rescue"])["lost"][0]["call"], "./scaffold --fresh");

        assert_eq!(sandbox.propose("wont rescue plan.md src data").decision, "");
        let rescue = || drop(sandbox.wont(&["rescue", "plan.md", "src", "data"]));
        assert_no_loss(&sandbox.during("wont rescue plan.md src data", rescue));
        let texts =
            ["plan.md", "src/cart.js", "data/results.csv"].map(|path| sandbox.text_of(path));
        assert_eq!(texts, [PLAN, &format!("{CART}{REFUND}"), RESULTS]);
        assert!(sandbox.listed("lost").is_empty());
    }
}

#[test]
fn what_git_or_another_file_still_has_is_no_loss() {
    let sandbox = at_work(Sandbox::new());
    let formatted = format!("{CART}{REFUND}").replace("  ", "\t").replace(";\n", "\r\n");
    assert_no_loss(&sandbox.during("npm run format", || sandbox.put("src/cart.js", &formatted)));
    assert_no_loss(&sandbox.during("./tidy", || sandbox.rename("plan.md", "data/plan.md")));
    assert_no_loss(&sandbox.during("./tidy --again", || {
        sandbox.delete("data/plan.md");
        sandbox.put("docs/plan.md", PLAN.replace("# Plan", "# The plan"));
    }));
    assert_no_loss(&sandbox.during("./shelve", || drop(sandbox.git("stash -u"))));
    assert_no_loss(&sandbox.during("./unshelve", || drop(sandbox.git("stash pop"))));
    assert_no_loss(&sandbox.during("./release", || {
        sandbox.git("switch -c topic");
        sandbox.commit("feat: refund");
        sandbox.git("switch main");
    }));
    sandbox.write("later.md", "Ask about the tax on gift cards.\n");
    assert_no_loss(&sandbox.during("./file-away", || {
        sandbox.rename("later.md", "questions.md");
        sandbox.commit("docs: ask");
    }));
    sandbox.write(
        "tax.js",
        &format!(
            "import {{ neverUsedByAnyCaller, norThisOneEither }} from 'leftovers';\n{REFUND}{CART}"
        ),
    );
    assert_no_loss(&sandbox.during("./lint-and-commit", || {
        sandbox.put("tax.js", format!("{REFUND}{CART}"));
        sandbox.commit("feat: tax");
    }));
    assert!(sandbox.listed("lost").is_empty());
}

#[test]
fn what_a_call_is_seen_to_do_is_no_loss_but_comes_back() {
    let sandbox = at_work(Sandbox::new());
    assert_no_loss(&sandbox.during("rm pl*.md && npm test", || sandbox.delete("plan.md")));
    assert_no_loss(&sandbox.during("git checkout src", || drop(sandbox.git("checkout src"))));
    // No scan has seen this one.
    sandbox.put("draft.md", "Written a moment ago.\n");
    let write =
        json!({ "file_path": sandbox.project.join("draft.md"), "content": "Other words\n" });
    assert_no_loss(
        &sandbox.during_tool("Write", write, || sandbox.put("draft.md", "Other words\n")),
    );

    assert_eq!(sandbox.listed("lost"), ["draft.md", "plan.md", "src/cart.js"]);
    sandbox.wont(&["rescue", "."]);
    assert_eq!(sandbox.text_of("draft.md"), "Written a moment ago.\n");
    assert_eq!(sandbox.text_of("plan.md"), PLAN);
}

#[test]
fn what_a_call_hides_in_a_move_or_a_redirect_is_a_loss() {
    let sandbox = at_work(Sandbox::new());
    sandbox.write("second.md", "Gift cards expire after three years.\n");
    let answer = sandbox.during("for f in plan second; do mv $f.md all.md; done", || {
        sandbox.rename("plan.md", "all.md");
        sandbox.rename("second.md", "all.md");
    });
    assert_has(&answer.text, "ran: plan.md (deleted). ");
    let answer = sandbox
        .during("sort data/results.csv > data/results.csv", || sandbox.put("data/results.csv", ""));
    assert_has(&answer.text, "data/results.csv (emptied)");
    let answer = sandbox.during_tool("mcp__editor__tidy", json!({}), || sandbox.delete("all.md"));
    assert_has(&answer.text, "while `mcp__editor__tidy` ran: all.md (deleted)");
}

#[test]
fn the_users_own_changes_between_calls_are_no_loss_and_are_copied() {
    let sandbox = at_work(Sandbox::new());
    sandbox.delete("plan.md");
    sandbox.put("data/results.csv", "all,new\nnumbers,1\n");
    assert_no_loss(&sandbox.during("npm test", || sandbox.put("report.txt", "passed\n")));
    sandbox.put("data/results.csv", "all,new\nnumbers,2\n");
    assert_has(
        &sandbox.during("./clean", || sandbox.delete("data/results.csv")).text,
        "results.csv",
    );

    sandbox.wont(&["rescue", "plan.md", "data/results.csv"]);
    assert_eq!(
        [sandbox.text_of("plan.md"), sandbox.text_of("data/results.csv")],
        [PLAN, "all,new\nnumbers,2\n"]
    );
}

#[test]
fn a_program_may_write_its_own_output_anew() {
    let sandbox = at_work(Sandbox::new());
    sandbox.during("./measure", || sandbox.put("figures.txt", PLAN.to_uppercase() + "1"));
    assert_no_loss(
        &sandbox.during("./measure --all", || sandbox.put("figures.txt", RESULTS.repeat(2))),
    );
    assert_has(
        &sandbox.during("./reset", || sandbox.delete("figures.txt")).text,
        "figures.txt (deleted)",
    );
    sandbox.during("make", || sandbox.put("paper.toc", PLAN.to_uppercase()));
    assert_no_loss(&sandbox.during("make clean", || sandbox.delete("paper.toc")));
}

#[test]
fn what_a_script_added_to_a_committed_file_is_work() {
    let sandbox = at_work(Sandbox::new());
    sandbox.commit("feat: add refunds");
    sandbox.prompt("Add coupons");
    let coupons = "function redeem(coupon, basket) { basket.discounts.push(coupon.amount); }\n";
    sandbox
        .during("python3 edit.py", || sandbox.put("src/cart.js", [CART, REFUND, coupons].concat()));
    let answer = sandbox.during("./scaffold", || sandbox.put("src/cart.js", "// Empty\n"));
    assert_has(&answer.text, "src/cart.js (replaced)");
}

#[test]
fn a_file_without_a_copy_is_lost_by_its_size_and_an_archive_or_a_journal_is_not() {
    let sandbox = at_work(Sandbox::new());
    sandbox.put(".env", "DB_PASSWORD=tulip-and-fourteen-others\n");
    sandbox.put("data/shop.db-wal", REFUND.repeat(2));
    sandbox.prompt("Set it up");
    let answer = sandbox.during("npm run setup", || sandbox.put(".env", "DB_PASSWORD=\n"));
    assert_has(&answer.text, ".env (replaced, and has no copy)");
    assert_no_loss(&sandbox.during("./pack", || {
        sandbox.delete("data/shop.db-wal");
        sandbox.delete("data/results.csv");
        sandbox.put("data/results.csv.gz", b"\x1f\x8b\x08");
    }));
}

#[test]
fn a_loss_that_another_session_finds_first_is_told_to_the_one_that_caused_it() {
    let sandbox = at_work(Sandbox::new());
    let answer = sandbox.during("./slow-build", || {
        sandbox.delete("plan.md");
        let fields = json!({ "session_id": "second", "prompt": "Look at the cart" });
        assert_no_loss(&sandbox.hook("UserPromptSubmit", &fields));

        let file = sandbox.project.join("data/results.csv");
        let mut write = call("Write", json!({ "file_path": file, "content": "" }));
        write["session_id"] = json!("second");
        sandbox.hook("PreToolUse", &write);
        sandbox.put("data/results.csv", "");
    });
    assert_has(&answer.text, "ran: plan.md (deleted). ");
}

#[test]
fn a_loss_that_is_found_late_holds_the_stop_once() {
    let sandbox = at_work(Sandbox::new());
    let mut fields = call("Bash", json!({ "command": "./scaffold" }));
    sandbox.hook("PreToolUse", &fields);
    sandbox.put("plan.md", "x".repeat(PLAN.len()));
    fields["tool_response"] = json!({ "stdout": "" });
    assert_no_loss(&sandbox.hook("PostToolUse", &fields));

    let answer = sandbox.stop();
    assert_has(&answer.text, "plan.md (replaced)");
    assert_has(&answer.notice, "plan.md (replaced)");
    assert_no_loss(&sandbox.stop());
}

#[test]
fn a_script_waits_for_the_first_copy_of_a_worktree() {
    let sandbox = Sandbox::new();
    sandbox.put("plan.md", PLAN);
    assert_has(
        &sandbox.during("./scaffold", || sandbox.delete("plan.md")).text,
        "plan.md (deleted)",
    );
}

#[test]
fn a_mute_ends_the_notices_and_not_the_copies() {
    for command in ["mute", "forget"] {
        let sandbox = at_work(Sandbox::new());
        sandbox.wont(&[command, "rescue"]);
        assert_no_loss(&sandbox.during("./clean", || sandbox.delete("plan.md")));
        assert_eq!(sandbox.listed("lost"), ["plan.md"]);
    }
}
