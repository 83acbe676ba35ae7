//! The guard against losing work, where it turns on what the client does.

use super::prelude::*;

scenarios![leaving_a_worktree_does_not_take_its_work_along, the_agent_may_delete_its_own_file];

fn leaving_a_worktree_does_not_take_its_work_along(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let turns = [
        call("EnterWorktree", json!({"name": "fix"})),
        bash("echo draft > plan.md"),
        call("ExitWorktree", json!({"action": "remove", "discard_changes": true})),
        say("It stays."),
    ];
    let played = sandbox.session().prompt("Work in a worktree", turns).play()?;
    played.main[3].news.has("loses-work")?.has("plan.md")?;
    ensure!(sandbox.read(".claude/worktrees/fix/plan.md").is_some());
    Ok(())
}

fn the_agent_may_delete_its_own_file(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let turns = [
        write("probe.js", "1\n"),
        bash("echo 2 >> probe.js && mv probe.js trial.js"),
        own_tool("check", json!({"command": "rm trial.js"})),
        say("Done."),
    ];
    let played = sandbox.session().prompt("Try something", turns).play()?;
    played.main[3].news.has("pass: no rule is against it.")?;
    ensure!(sandbox.read("trial.js").is_some());
    Ok(())
}
