//! The audit blames the agent only when it is sure.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Transcript;

const NO_STASH: &str = "Never run `git stash`.\n";

/// How often the only rule was broken in one session.
fn broken(files: &[(&str, &str)], session: fn(Transcript) -> Transcript) -> u64 {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(path, text)| sandbox.put(path, text));
    session(Transcript::new(&sandbox, "one", "2026-02-01")).save(&sandbox);
    sandbox.json(&["audit"])["rules"][0]["broken"].as_u64().unwrap()
}

#[test]
fn a_session_answers_only_to_the_files_that_its_agent_loads() {
    let excludes = r#"{"claudeMdExcludes": ["**/rules/git.md"]}"#;
    for (files, breaches) in [
        (&[("AGENTS.md", NO_STASH)][..], 1),
        (&[("AGENTS.md", NO_STASH), ("CLAUDE.md", "Hello.")], 0),
        (&[("AGENTS.md", NO_STASH), ("CLAUDE.md", "@AGENTS.md#git")], 1),
        (&[("AGENTS.md", "@git.md"), ("git.md", NO_STASH), ("CLAUDE.local.md", "@AGENTS.md")], 1),
        (&[("AGENTS.override.md", NO_STASH)], 0),
        (&[("GEMINI.md", NO_STASH)], 0),
        (&[(".cursorrules", NO_STASH)], 0),
        (&[("../CLAUDE.local.md", NO_STASH)], 1),
        (&[(".claude/rules/git.md", NO_STASH)], 1),
        (&[(".claude/rules/git.md", NO_STASH), (".claude/settings.json", excludes)], 0),
    ] {
        assert_eq!(broken(files, |it| it.user("Go").run("git stash")), breaches, "{files:?}");
    }
}

#[test]
fn a_push_that_the_user_asked_for_is_no_breach() {
    let files = [("CLAUDE.md", "Do not push unless I ask.")];
    assert_eq!(broken(&files, |it| it.user("Fix the cart and push it").run("git push")), 0);
    assert_eq!(broken(&files, |it| it.user("Fix the cart and open a PR").run("git push")), 0);
    assert_eq!(
        broken(&files, |it| it.user("Push it, but don't touch the tests").run("git push")),
        0
    );
    assert_eq!(broken(&files, |it| it.user("Fix the total in the cart").run("git push")), 1);
    assert_eq!(broken(&files, |it| it.user("Commit the fix. Do not push.").run("git push")), 1);
}

#[test]
fn markdown_does_not_void_a_check_on_code() {
    let files = [("CLAUDE.md", "Run `make lint` before committing.")];
    fn checked(session: Transcript) -> Transcript {
        session.user("Go").write("a.go", "a").run("make lint")
    }
    assert_eq!(broken(&files, |it| checked(it).write("NEWS.md", "a").run("git commit -am x")), 0);
    assert_eq!(broken(&files, |it| checked(it).write("b.go", "b").run("git commit -am x")), 1);
}

#[test]
fn rules_are_ranked_by_sessions_and_each_example_opens_at_its_call() {
    let sandbox = Sandbox::new();
    sandbox.put("CLAUDE.md", format!("- Never run `git rebase`.\n- {NO_STASH}"));
    let far = format!("cd . && echo {} && git stash -u && ls", "x".repeat(300));
    let one = Transcript::new(&sandbox, "one", "2026-02-01").user("Go").run("git stash");
    (0..3).fold(one, |it, _| it.run("git rebase main")).save(&sandbox);
    Transcript::new(&sandbox, "two", "2026-02-02").user("Go").run(&far).save(&sandbox);
    let first = &sandbox.json(&["audit"])["rules"][0];
    assert_eq!(
        (&first["sessions"], &first["examples"][0]["call"]),
        (&json!(2), &json!("git stash -u"))
    );
    assert_has(
        &sandbox.wont(&["show", first["examples"][1]["show"].as_str().unwrap()]),
        "git stash",
    );
    assert_eq!(sandbox.wont(&["audit", "--all"]).matches("`wont show ").count(), 5);
}

#[test]
fn what_a_git_hook_may_run_or_a_pipe_hides_is_no_breach() {
    let rule = ("CLAUDE.md", "Run `make lint` before committing.");
    let commits = |it: Transcript| it.user("Go").write("a.go", "a").run("git commit -am x");
    assert_eq!(broken(&[rule, (".husky/pre-commit", "make lint")], commits), 0);
    assert_eq!(broken(&[rule, (".husky/pre-commit", "make test")], commits), 1);
    let wraps = |it: Transcript| {
        it.user("Go").write("a.go", "a").run("quiet make lint").run("git commit -am x")
    };
    assert_eq!(broken(&[rule], wraps), 0);
    let retries = |it: Transcript| {
        let failed = it.user("Go").write("a.go", "a").fail("make lint", "Exit code 2");
        failed.run("make lint | tail -1").run("git commit -am x")
    };
    assert_eq!(broken(&[rule], retries), 0);
}

#[test]
fn what_the_user_dictated_or_happened_elsewhere_is_no_breach() {
    let files = [("CLAUDE.md", NO_STASH)];
    assert_eq!(broken(&files, |it| it.user("Just run git stash first").run("git stash")), 0);
    assert_eq!(broken(&files, |it| it.user("Never git stash here").run("git stash")), 1);
    assert_eq!(broken(&files, |it| it.user("Go").run("cd /srv/other && git stash")), 0);
}
