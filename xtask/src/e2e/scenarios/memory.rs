//! What the agent is told, and when.

use super::prelude::*;

scenarios![
    a_note_saved_over_mcp_opens_the_next_session,
    the_briefing_returns_after_compaction,
    the_briefing_returns_after_clear,
    a_subagent_gets_a_short_briefing,
    work_left_by_a_killed_session_is_carried_over,
    the_clients_own_memory_is_no_edit,
];

const CORRECTION: &str = "Totals are whole cents, never floats.";

fn a_note_saved_over_mcp_opens_the_next_session(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let note = json!({"text": CORRECTION, "kind": "correction"});
    let turns = [remember(note), say("Noted.")];
    let first = sandbox.session().prompt("No floats for money!", turns).play()?;
    first.main[0].whole.has("remember")?.lacks(CORRECTION)?;
    first.notices.has("whole cents")?;

    let recall = own_tool("recall", json!({"query": "floats"}));
    let second = sandbox.session().prompt("Hello", [recall, say("Hello.")]).play()?;
    second.main[0].whole.has(CORRECTION)?;
    second.main[1].news.has(CORRECTION)?;
    ensure!(sandbox.git(&["status", "--porcelain", "--ignored"])?.is_empty());
    Ok(())
}

fn the_briefing_returns_after_compaction(sandbox: &mut Sandbox) -> Result<()> {
    the_briefing_returns_after("/compact", sandbox)
}

fn the_briefing_returns_after_clear(sandbox: &mut Sandbox) -> Result<()> {
    the_briefing_returns_after("/clear", sandbox)
}

fn the_briefing_returns_after(command: &str, sandbox: &Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.note("kind: correction", CORRECTION)?;
    let played = sandbox
        .session()
        .prompt("Add the rate", [write("src/tax.py", "RATE = 20\n"), say("Added.")])
        .prompt(command, [])
        .prompt("Go on", [say("Going on.")])
        .play()?;
    let after = played.main[2].whole.has(CORRECTION)?.has("src/tax.py")?;
    ensure!(after.0.matches(CORRECTION).count() == 1, "told twice:\n{}", after.0);
    Ok(())
}

fn a_subagent_gets_a_short_briefing(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.note("kind: correction", CORRECTION)?;
    sandbox.note("kind: task", "Renew the wildcard certificate.")?;
    let played = sandbox
        .session()
        .prompt("Get a review", [delegate("Review the cart."), say("Reviewed.")])
        .subagent([say("Looks fine.")])
        .play()?;
    played.main[0].whole.has("wildcard certificate")?;
    played.subagent[0].whole.has(CORRECTION)?.lacks("wildcard certificate")?;
    Ok(())
}

fn work_left_by_a_killed_session_is_carried_over(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let turns = [write("src/refunds.py", "def refund(): ...\n"), Turn::Hang];
    sandbox.session().prompt("Add partial refunds", turns).play()?;

    let next = sandbox.session().prompt("Hello", [say("Hello.")]).play()?;
    next.main[0].whole.has("src/refunds.py")?;
    next.notices.has("refunds")?;
    Ok(())
}

fn the_clients_own_memory_is_no_edit(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let slug = sandbox.project.to_string_lossy().replace(|it: char| !it.is_alphanumeric(), "-");
    let memory = sandbox.home.join(".claude/projects").join(slug).join("memory/MEMORY.md");
    let turns =
        [write(&memory.to_string_lossy(), "- cents\n"), write("a.py", "A = 1\n"), say("Ok.")];
    sandbox.session().prompt("Note that", turns).play()?;
    ensure!(sandbox.read(memory).is_some(), "the client did not write its memory");
    let status = sandbox.wont_json(&["status"])?;
    ensure!(status["edits"] == 1 && status["tool_calls"] == 2, "{status}");
    Ok(())
}
