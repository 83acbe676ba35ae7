//! Search by meaning, with the real model. Words alone would find nothing here, as `--fast` shows.

use std::fs::{self, File};
use std::thread;
use std::time::{Duration, Instant};

use tiny_http::{Response, Server};
use wont_search::embed::MODEL_NAME;

use super::prelude::*;
use crate::toolchain;

scenarios![
    by_meaning_the_agent_finds_a_past_session,
    by_meaning_notes_and_sessions_are_found_until_purged,
    by_meaning_history_is_embedded_in_the_background,
];

const WEBHOOK: &str = "Customers were charged twice when the payment webhook was delivered again.";
const BILLING: &str = "shoppers overcharged";
const OTHERS: [&str; 2] = [
    "The nightly pipeline times out because the test database is not seeded.",
    "The mobile app talks to the API through GraphQL only.",
];

fn by_meaning_the_agent_finds_a_past_session(sandbox: &mut Sandbox) -> Result<()> {
    install_from_a_mirror(sandbox)?;
    for prompt in [OTHERS[0], WEBHOOK, OTHERS[1]] {
        sandbox.session().prompt(prompt, [say("Understood.")]).play()?;
    }
    let recall = call("mcp__plugin_wont_wont__recall", json!({"query": BILLING}));
    let played = sandbox.session().prompt("Hello", [recall, say("Hello.")]).play()?;
    played.main[1].news.has(WEBHOOK)?.lacks(OTHERS[1])?;
    Ok(())
}

fn by_meaning_notes_and_sessions_are_found_until_purged(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.set("WONT_MODEL", toolchain::model_folder()?);
    save_transcripts(sandbox)?;
    sandbox.note("kind: fact", "Totals are whole cents, never floats.")?;
    sandbox.wont(&["ingest"])?;
    ensure!(found(sandbox, &[BILLING])? == ["session-0"]);
    let notes = found(sandbox, &["how do we represent money", "--kind=note"])?;
    ensure!(notes.len() == 1, "{notes:?}");
    for unanswered in [&[BILLING, "--fast"][..], &["banana bread recipe"]] {
        ensure!(found(sandbox, unanswered)?.is_empty(), "{unanswered:?} found something");
    }

    let vectors = sandbox.home.join(".cache/wont/search/vectors");
    sandbox.wont(&["forget", "--purge", "session-0"])?;
    sandbox.wont(&["forget", "--purge", &notes[0]])?;
    ensure!(fs::read_dir(vectors.join("history"))?.count() == OTHERS.len());
    ensure!(!vectors.join("notes").exists());
    ensure!(found(sandbox, &[BILLING])?.is_empty());
    Ok(())
}

fn by_meaning_history_is_embedded_in_the_background(sandbox: &mut Sandbox) -> Result<()> {
    save_transcripts(sandbox)?;
    sandbox.wont(&["install", "--semantic", &toolchain::model_folder()?.to_string_lossy()])?;
    let start = Instant::now();
    while !sandbox.wont_json(&["doctor"])?.to_string().contains("3 of 3 sessions embedded") {
        ensure!(start.elapsed() < Duration::from_secs(120), "the job did not finish");
        thread::sleep(Duration::from_secs(1));
    }
    ensure!(found(sandbox, &[BILLING])? == ["session-0"]);

    sandbox.wont(&["uninstall"])?;
    ensure!(found(sandbox, &[BILLING])?.is_empty(), "the model is still there");
    Ok(())
}

/// Runs `wont install --semantic` against a stand-in for Hugging Face on loopback.
fn install_from_a_mirror(sandbox: &mut Sandbox) -> Result<()> {
    let server = Server::http("127.0.0.1:0").map_err(anyhow::Error::from_boxed)?;
    sandbox.set("HF_ENDPOINT", format!("http://{}/", server.server_addr()));
    let serve = || {
        server.incoming_requests().try_for_each(|request| {
            let rest = request.url().strip_prefix(&format!("/{MODEL_NAME}/resolve/"));
            let name = rest.and_then(|rest| rest.split_once('/')).map(|(_commit, name)| name);
            let path = toolchain::model_folder()?.join(name.context("a wrong address")?);
            Ok(request.respond(Response::from_file(File::open(path)?))?)
        })
    };
    thread::scope(|scope| {
        let serving = scope.spawn(serve);
        let installed = sandbox.wont(&["install", "--semantic"]);
        server.unblock();
        serving.join().ok().context("the server panicked")?.and(installed.map(drop))
    })
}

fn save_transcripts(sandbox: &Sandbox) -> Result<()> {
    for (number, prompt) in [WEBHOOK].iter().chain(&OTHERS).enumerate() {
        let id = format!("session-{number}");
        let record = json!({
            "type": "user", "uuid": id, "sessionId": id, "cwd": sandbox.project,
            "timestamp": "2027-01-01T10:00:00Z", "message": {"content": prompt},
        });
        let path = sandbox.home.join(format!(".claude/projects/-shop/{id}.jsonl"));
        sandbox.write(path, &format!("{record}\n"))?;
    }
    Ok(())
}

fn found(sandbox: &Sandbox, arguments: &[&str]) -> Result<Vec<String>> {
    let hits = sandbox.wont_json(&[&["recall"], arguments].concat())?;
    let hits = hits.as_array().context("the hits are no list")?;
    Ok(hits.iter().filter_map(|hit| Some(hit["id"].as_str()?.to_owned())).collect())
}
