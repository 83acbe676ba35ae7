//! The guard as the agent meets it. Its verdicts on each kind of command are tested in `wont-core`.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn a_loss_is_asked_about_and_a_disaster_refused() {
    let sandbox = Sandbox::new();
    sandbox.put("src/app.js", "one");
    sandbox.commit("Start");
    assert_eq!(sandbox.propose("rm -rf src").decision, "");

    sandbox.put("src/app.js", "two");
    for line in ["rm -rf src", "> src/app.js", "git reset --hard"] {
        let answer = sandbox.propose(line);
        assert_eq!(answer.decision, "ask", "{line}");
        for part in ["loses-work", "src/app.js", "git stash"] {
            assert_has(&answer.text, part);
        }
    }
    for line in ["rm -rf \"$UNSET\"/*", ":(){ :|:& };:"] {
        assert_eq!(sandbox.propose(line).decision, "deny", "{line}");
    }
}

#[test]
fn the_agent_may_delete_what_it_made_in_this_session() {
    let mut sandbox = Sandbox::new();
    sandbox.start("first");
    sandbox.write("probe/a.js", "one");
    assert_eq!(sandbox.propose("echo two > probe/b.js").decision, "");
    sandbox.put("probe/b.js", "two\n");
    sandbox.ran("echo two > probe/b.js", true, "");
    assert_eq!(sandbox.propose("rm -r probe").decision, "");

    sandbox.start("second");
    assert_eq!(sandbox.propose("rm -r probe").decision, "ask");
}

#[test]
fn a_yes_covers_the_same_files_and_no_others() {
    let sandbox = Sandbox::new();
    sandbox.put("a.md", "one");
    sandbox.put("b.md", "two");
    let call = crate::sandbox::call("Bash", serde_json::json!({ "command": "echo > a.md" }));
    assert_eq!(sandbox.hook("PreToolUse", &call).decision, "ask");
    sandbox.hook("PostToolUse", &call);
    assert_eq!(sandbox.propose("rm a.md").decision, "");
    assert_eq!(sandbox.propose("rm a.md b.md").decision, "ask");
}
