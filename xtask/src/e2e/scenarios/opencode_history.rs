//! The sessions that OpenCode stores, from before the install and after it.

use super::agents::connect;
use super::prelude::*;
use super::secrets::{PASSWORD, write_dotenv};
use crate::e2e::guests::OPENCODE;

scenarios![opencode_has_its_earlier_sessions_read, opencode_has_each_event_stored_once];

/// The scripted model cannot tell this client's subagents apart, so their turns come in line.
fn delegate() -> Turn {
    call(
        "Task",
        json!({"description": "Count", "prompt": "Count them", "subagent_type": "general"}),
    )
}

/// Each stored event, with whether a hook saw it and whether the client's store had it.
fn events(sandbox: &Sandbox) -> Result<Vec<(String, bool, bool)>> {
    let database = rusqlite::Connection::open(sandbox.home.join(".local/share/wont/state.db"))?;
    let mut rows =
        database.prepare("SELECT body, live, origin IS NOT NULL FROM events ORDER BY at, key")?;
    let events = rows.query_map([], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?;
    Ok(events.collect::<rusqlite::Result<_>>()?)
}

fn opencode_has_its_earlier_sessions_read(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.write("AGENTS.md", "Never run `git stash`.\n")?;
    sandbox.commit("Add a rule")?;
    write_dotenv(sandbox)?;
    let turns = [
        bash("git stash"),
        call("Read", json!({"file_path": ".env"})),
        bash("echo okapi; exit 3"),
        delegate(),
        bash("echo tapir"),
        say("There are three."),
        say(&format!("The walrus ledger is rounded half to even. I logged in with {PASSWORD}.")),
    ];
    OPENCODE.play(sandbox, "Look around", turns)?;
    connect(sandbox, &OPENCODE, &["--agent", "opencode"])?;

    let stored = events(sandbox)?;
    let event = |part: &str| {
        let found = stored.iter().find(|(body, ..)| body.contains(part));
        found
            .map(|(body, ..)| Text(body.clone()))
            .with_context(|| format!("no {part} in {stored:?}"))
    };
    event("echo okapi")?.has(r#""status":"failed""#)?;
    event("echo tapir")?.has(r#""subagent":"ses_"#)?;
    event("walrus")?.has(r#""stop""#)?.lacks(PASSWORD)?;
    Text(sandbox.wont(&["recall", "walrus ledger"])?).has("half to even")?;
    let audit = sandbox.wont_json(&["audit"])?;
    ensure!(audit["rules"][0]["broken"] == 1, "{audit}");
    Ok(())
}

fn opencode_has_each_event_stored_once(sandbox: &mut Sandbox) -> Result<()> {
    connect(sandbox, &OPENCODE, &["--agent", "opencode"])?;
    sandbox.note("kind: preference", "Answer in British English.")?;
    sandbox.note("when: run mkdir\naction: deny", "No new folders.")?;
    sandbox.note("when: run echo", "Echoes are cheap.")?;
    sandbox.note("when: tool grep", "Searches are dear.")?;
    let turns = [
        bash("mkdir new"),
        bash("echo okapi"),
        call("Grep", json!({"pattern": "Shop"})),
        delegate(),
        bash("printf tapir"),
        say("There are three."),
        say("The walrus ledger is rounded half to even."),
    ];
    let requests = OPENCODE.play(sandbox, "Look around", turns)?;
    requests[3].body.has("British English")?.has("Echoes are cheap")?.has("Searches are dear")?;
    sandbox.wait_for_jobs()?;
    sandbox.wont(&["ingest"])?;

    let stored = events(sandbox)?;
    for part in ["Look around", "echo okapi", r#""tool":"grep""#, "printf tapir", "walrus"] {
        let found: Vec<_> = stored.iter().filter(|(body, ..)| body.contains(part)).collect();
        ensure!(matches!(found[..], [(_, true, true)]), "{part}: {stored:#?}");
    }
    Text(format!("{stored:?}")).lacks("British")?.lacks("are cheap")?.lacks("are dear")?;
    let refused = stored.iter().find(|(body, ..)| body.contains("mkdir new"));
    Text(refused.context("no refused call")?.0.clone()).has(r#""status":"blocked""#).map(drop)
}
