//! What the real client shows of a secret stays out of history.

use super::prelude::*;

scenarios![a_secret_that_was_read_or_printed_stays_hidden];

fn a_secret_that_was_read_or_printed_stays_hidden(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.write(".gitignore", ".env\nconfig/\n")?;
    sandbox.write(".env", "DB_PASSWORD=harbour1gull\n")?;
    sandbox.write("config/master.key", "harbour2gull\n")?;
    let turns = [
        call("Read", json!({"file_path": sandbox.project.join(".env")})),
        bash("cat config/master.key"),
        remember(json!({"text": "The lighthouse opens with harbour1gull."})),
        say("The lighthouse takes harbour1gull and harbour2gull."),
    ];
    sandbox.session().prompt("Find the two values", turns).play()?;
    sandbox.wait_for_jobs()?;
    let hits = sandbox.wont_json(&["recall", "lighthouse", "--kind", "history"])?;
    let session = hits[0]["session"].as_str().context("the session was not stored")?;
    Text(sandbox.wont(&["show", session])?)
        .has("takes [redacted] and [redacted]")?
        .lacks("harbour")?;
    Text(sandbox.wont(&["list"])?).has("opens with [redacted]")?.lacks("harbour")?;
    Ok(())
}
