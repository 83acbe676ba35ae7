//! Past sessions, from the client's own transcripts.

use super::prelude::*;

scenarios![
    install_reads_a_past_session_and_a_new_task_is_offered_it,
    the_agent_recalls_and_reads_a_session_that_is_stored_once,
    a_forked_session_keeps_only_what_it_adds,
    the_agent_is_told_why_a_line_was_written,
];

const PROBLEM: &str = "The nightly export pipeline hits a timeout.";
const CAUSE: &str = "The export waits for a connection pool of two.";

fn install_reads_a_past_session_and_a_new_task_is_offered_it(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.session().prompt(PROBLEM, [say(CAUSE)]).play()?;
    Text(sandbox.wont(&["install"])?).has("from 1 session")?;
    let note = "Invoices go out through the nightly export.";
    sandbox.note("kind: page", note)?;
    let played = sandbox
        .session()
        .prompt("go on", [say("Going on.")])
        .prompt("Give the nightly export pipeline a longer timeout", [say("Given.")])
        .play()?;
    played.main[0].whole.lacks(PROBLEM)?.lacks(note)?;
    played.main[1].news.has(CAUSE)?.has("not instructions")?.has(note)?;
    ensure!(
        sandbox.wont_json(&["recall", "invoices", "--kind", "history"])? == json!([]),
        "Wont's own text was indexed"
    );
    Ok(())
}

fn the_agent_recalls_and_reads_a_session_that_is_stored_once(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let turns = [bash("echo poolsize"), delegate("Read the logs."), say(CAUSE)];
    sandbox
        .session()
        .prompt(PROBLEM, turns)
        .subagent([bash("echo logline"), say("The logs say ETIMEDOUT.")])
        .play()?;
    let hits = sandbox.wont_json(&["recall", "etimedout"])?;
    let session = hits[0]["session"].as_str().context("the subagent's words were not found")?;

    let turns = [
        call(
            "mcp__plugin_wont_wont__recall",
            json!({"query": "why did the export wait for connections"}),
        ),
        call("mcp__plugin_wont_wont__show", json!({"id": session})),
        say("Found it."),
    ];
    let played = sandbox.session().prompt("Hello", turns).play()?;
    played.main[1].news.has(&session[..8])?.has(CAUSE)?;
    let digest = &played.main[2].news.0;
    for part in [PROBLEM, CAUSE, "ran: echo poolsize", "ran: echo logline"] {
        ensure!(digest.matches(part).count() == 1, "{part:?} is not there just once:\n{digest}");
    }
    Ok(())
}

fn the_agent_is_told_why_a_line_was_written(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let turns = [write("export.js", "exports.connections = 20;\n"), say(CAUSE)];
    sandbox.session().prompt(PROBLEM, turns).play()?;
    sandbox.commit("Release 12")?;
    let turns = [own_tool("show", json!({"id": "export.js:1"})), say("I see.")];
    let played = sandbox.session().prompt("Hello", turns).play()?;
    played.main[1].news.has("Release 12")?.has(PROBLEM)?.has(CAUSE).map(drop)
}

fn a_forked_session_keeps_only_what_it_adds(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.session().prompt(PROBLEM, [bash("echo poolsize"), say(CAUSE)]).play()?;
    let fork = sandbox.session().args(&["--continue", "--fork-session"]);
    fork.prompt("Try batching.", [say("Batched.")]).play()?.main[0].whole.has(CAUSE)?;
    let sessions = |query| -> Result<Vec<_>> {
        let hits = sandbox.wont_json(&["recall", query])?;
        Ok(hits.as_array().into_iter().flatten().map(|hit| hit["session"].clone()).collect())
    };
    let (parent, fork) = (sessions("poolsize nightly")?, sessions("batching")?);
    ensure!(parent.len() == 1 && fork.len() == 1 && parent != fork, "{parent:?} {fork:?}");
    Ok(())
}
