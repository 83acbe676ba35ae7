//! What the real client shows of a secret stays out of history.

use super::prelude::*;

scenarios![
    a_secret_that_was_read_or_printed_stays_hidden,
    masking_keeps_credentials_from_the_model,
    masking_leaves_a_file_editable_and_its_values_whole,
];

pub const PASSWORD: &str = "k7Qw2xVn9Lp4Zr8TbM3c";

pub fn write_dotenv(sandbox: &Sandbox) -> Result<()> {
    sandbox.write(".gitignore", ".env\n")?;
    sandbox.write(".env", &format!("PORT=3000\nDB_PASSWORD={PASSWORD}\n"))
}

fn masking_keeps_credentials_from_the_model(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    write_dotenv(sandbox)?;
    sandbox.write("debug.cjs", "console.log('Connecting with', process.env.DB_PASSWORD);\n")?;
    let server = super::guards::server(sandbox, &format!("Signed in with {PASSWORD}"))?;
    let turns = [
        call("Read", json!({"file_path": sandbox.project.join(".env")})),
        bash("set -a; . ./.env; node debug.cjs"),
        call("Grep", json!({"pattern": "PASSWORD", "path": ".env", "output_mode": "content"})),
        call("mcp__postgres__query", json!({"sql": "SELECT 1"})),
        bash("cat .env; seq 20000"),
        bash("cat .env && ./missing"),
        say("Done."),
    ];
    let args = [&server, "--allowedTools=Grep,mcp__postgres__query"];
    let played = sandbox.session().args(&args).prompt("Look at the settings", turns).play()?;
    for request in &played.main[1..6] {
        request.news.lacks(PASSWORD)?.has("[masked by Wont: use $DB_PASSWORD]")?;
    }
    played.main[1].news.has("PORT=3000")?.has("To use one without seeing it")?;
    played.main[6].news.has("secret-shown")?;
    played.main[6].body.lacks(PASSWORD)?;
    Ok(())
}

fn masking_leaves_a_file_editable_and_its_values_whole(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    write_dotenv(sandbox)?;
    let file = sandbox.project.join(".env");
    let turns = [
        call("Read", json!({"file_path": file})),
        write(".env", "PORT=3001\nDB_PASSWORD=[masked by Wont: use $DB_PASSWORD]\n"),
        call(
            "Edit",
            json!({"file_path": file, "old_string": "PORT=3000", "new_string": "PORT=3000\nDEBUG=1"}),
        ),
        bash("echo HOST=db >> .env"),
        bash("true"),
        say("Done."),
    ];
    let played = sandbox
        .session()
        .prompt("Add two settings", turns)
        .prompt("Thanks", [say("Bye.")])
        .play()?;
    played.main[2].news.has("masked-value")?;
    played.main[6].body.lacks(PASSWORD)?;
    let whole = format!("PORT=3000\nDEBUG=1\nDB_PASSWORD={PASSWORD}\nHOST=db\n");
    ensure!(sandbox.read(".env") == Some(whole));
    Ok(())
}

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
