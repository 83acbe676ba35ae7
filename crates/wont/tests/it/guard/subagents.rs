//! A subagent that has a worktree of its own.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, call};

const OWN: &str = ".claude/worktrees/fix";

fn decision(sandbox: &Sandbox, agent: &str, folder: &str, tool: &str, input: Value) -> String {
    let mut fields = call(tool, input);
    fields["agent_id"] = json!(agent);
    fields["cwd"] = json!(sandbox.project.join(folder));
    sandbox.hook("PreToolUse", &fields).decision
}

#[test]
fn it_changes_no_other_checkout_by_whichever_tool() {
    let sandbox = Sandbox::new();
    sandbox.git(&format!("worktree add -b fix {OWN}"));
    sandbox.git("worktree add -b other .claude/worktrees/other");
    let run = |line| decision(&sandbox, "one", OWN, "Bash", json!({"command": line}));
    for line in [
        "echo a >> ../../../README.md",
        "sed -i s/a/b/ ../other/README.md",
        "cd ../../.. && git switch -c new",
        "git -C ../../.. commit -am 'fix: all'",
        "cd ../../.. && npx prettier --write src",
        "cd ../../.. && npm install left-pad",
    ] {
        assert_eq!(run(line), "ask", "{line}");
    }
    for line in [
        "echo a >> README.md && git commit -am 'fix: all'",
        "cat ../../../README.md; cp ../../../README.md copy.md; echo a > /tmp/log",
        "git -C ../../.. status; git -C ../../.. stash list; git -C ../../.. branch",
        "cargo fmt; cd ../../.. && cargo fmt --check",
    ] {
        assert_eq!(run(line), "", "{line}");
    }
    let write = |agent, folder, file: &str| {
        let input = json!({"file_path": sandbox.project.join(file), "content": "a\n"});
        decision(&sandbox, agent, folder, "Write", input)
    };
    assert_eq!(write("one", OWN, "pay.js"), "ask");
    // A later `cd` does not change whose worktree is whose.
    assert_eq!(write("one", ".", "pay.js"), "ask");
    assert_eq!(write("two", ".", &format!("{OWN}/pay.js")), "");
    assert_eq!(write("two", OWN, "pay.js"), "");
    assert_eq!(write("", OWN, "pay.js"), "");
}
