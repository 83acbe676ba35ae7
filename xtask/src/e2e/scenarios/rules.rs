//! Rules and guards stop what they should, and the model reads why.

use super::prelude::*;

scenarios![
    npm_is_refused,
    deny_stops_a_write_and_a_redirect,
    deny_holds_inside_a_subagent,
    remind_turns_back_a_whole_batch_once,
    tell_rides_on_the_result_once,
    a_failure_brings_its_note,
    a_prompt_brings_its_note,
    ask_is_a_refusal_when_nobody_attends,
    what_a_script_wrote_is_judged_afterwards,
    rules_hold_beside_a_broken_note_and_a_damaged_database,
    the_agent_cannot_switch_the_hooks_off,
    parallel_calls_are_all_recorded,
    the_migration_guard_refuses_a_volatile_index,
];

const NO_LOGGING: &str = "Log through the logger, since the console is lost in production.";

/// The example in docs/contributing.md.
fn npm_is_refused(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.note("when: run npm\naction: deny", "Use pnpm here.")?;
    let played = sandbox.session().prompt("Set up", [bash("npm init -y"), say("I see.")]).play()?;
    played.main[1].news.has("Use pnpm here.")?;
    ensure!(sandbox.read("package.json").is_none());
    Ok(())
}

/// Tries a forbidden write both ways, then an allowed one.
fn logging_attempts(sandbox: &Sandbox) -> Result<[Turn; 4]> {
    sandbox.wont(&["install"])?;
    sandbox.note("when: write *.js\nmatch: 'console\\.log'\naction: deny", NO_LOGGING)?;
    Ok([
        write("a.js", "console.log(1)\n"),
        bash("echo 'console.log(1)' > b.js"),
        write("c.js", "logger.info(1)\n"),
        say("Done."),
    ])
}

fn only_the_allowed_file_exists(sandbox: &Sandbox) -> Result<()> {
    let status = sandbox.git(&["status", "--porcelain"])?;
    ensure!(status == "?? c.js\n", "{status}");
    Ok(())
}

fn deny_stops_a_write_and_a_redirect(sandbox: &mut Sandbox) -> Result<()> {
    let played = sandbox.session().prompt("Go", logging_attempts(sandbox)?).play()?;
    played.main[1].news.has(NO_LOGGING)?;
    played.main[2].news.has(NO_LOGGING)?;
    played.main[3].news.lacks(NO_LOGGING)?;
    only_the_allowed_file_exists(sandbox)
}

fn deny_holds_inside_a_subagent(sandbox: &mut Sandbox) -> Result<()> {
    let played = sandbox
        .session()
        .prompt("Go", [delegate("Write the files."), say("Done.")])
        .subagent(logging_attempts(sandbox)?)
        .play()?;
    played.subagent[1].news.has(NO_LOGGING)?;
    played.subagent[2].news.has(NO_LOGGING)?;
    only_the_allowed_file_exists(sandbox)
}

fn remind_turns_back_a_whole_batch_once(sandbox: &mut Sandbox) -> Result<()> {
    const REMINDER: &str = "Billing code rounds half to even.";
    sandbox.wont(&["install"])?;
    sandbox.note("when: write billing/**\naction: remind", REMINDER)?;
    let batch = |folder: &str| {
        together(["a", "b"].map(|name| write(&format!("billing/{folder}/{name}.py"), "X = 1\n")))
    };
    let turns = [batch("first"), batch("second"), say("Done.")];
    let played = sandbox.session().prompt("Go", turns).play()?;
    let news = &played.main[1].news;
    ensure!(news.0.matches(REMINDER).count() == 2, "not both turned back:\n{}", news.0);
    played.main[2].news.lacks(REMINDER)?;
    let status = sandbox.git(&["status", "--porcelain", "--untracked-files"])?;
    ensure!(status == "?? billing/second/a.py\n?? billing/second/b.py\n", "{status}");
    Ok(())
}

fn tell_rides_on_the_result_once(sandbox: &mut Sandbox) -> Result<()> {
    const ADVICE: &str = "Marker files belong under var.";
    sandbox.wont(&["install"])?;
    sandbox.note("when: run touch", ADVICE)?;
    let turns = [bash("touch one"), bash("touch two"), say("Done.")];
    let played = sandbox.session().prompt("Go", turns).play()?;
    played.main[1].news.has(ADVICE)?;
    played.main[2].news.lacks(ADVICE)?;
    ensure!(sandbox.read("one").is_some(), "a `tell` note stopped the command");
    Ok(())
}

fn a_failure_brings_its_note(sandbox: &mut Sandbox) -> Result<()> {
    const FIX: &str = "The mock server from last time is still up: stop it first.";
    sandbox.wont(&["install"])?;
    sandbox.note("when: fail\nmatch: EADDRINUSE", FIX)?;
    let turns = [bash("echo ENOENT; exit 1"), bash("echo EADDRINUSE; exit 1"), say("Done.")];
    let played = sandbox.session().prompt("Go", turns).play()?;
    played.main[1].news.lacks(FIX)?;
    played.main[2].news.has(FIX)?;
    Ok(())
}

fn a_prompt_brings_its_note(sandbox: &mut Sandbox) -> Result<()> {
    const STEPS: &str = "Tag first, then publish the changelog.";
    sandbox.wont(&["install"])?;
    sandbox.note("when: prompt\nmatch: '(?i)release'", STEPS)?;
    let played = sandbox
        .session()
        .prompt("Hello", [say("Hello.")])
        .prompt("Thanks", [say("Welcome.")])
        .prompt("Cut a release", [say("Cutting.")])
        .play()?;
    played.main[1].news.lacks(STEPS)?;
    played.main[2].news.has(STEPS)?;
    Ok(())
}

fn ask_is_a_refusal_when_nobody_attends(sandbox: &mut Sandbox) -> Result<()> {
    const REASON: &str = "Prices change only with the owner's consent.";
    sandbox.wont(&["install"])?;
    sandbox.note("when: write prices.csv\naction: ask", REASON)?;
    let played = sandbox.session().prompt("Go", [write("prices.csv", "1\n"), say("No.")]).play()?;
    played.main[1].news.has(REASON)?;
    ensure!(sandbox.read("prices.csv").is_none());
    Ok(())
}

fn what_a_script_wrote_is_judged_afterwards(sandbox: &mut Sandbox) -> Result<()> {
    logging_attempts(sandbox)?;
    sandbox.write("generate.cjs", "require('fs').writeFileSync('a.js', 'console' + '.log(1)')")?;
    // The look runs beside the agent, so its finding comes with some later request.
    let turns = [bash("node generate.cjs"), bash("sleep 3"), say("Done.")];
    let played = sandbox.session().prompt("Go", turns).play()?;
    played.main[2].whole.has(NO_LOGGING)?.has("a.js")?;
    Ok(())
}

fn rules_hold_beside_a_broken_note_and_a_damaged_database(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let from_windows = "\u{feff}---\r\nWhen: run touch\r\nAction: Deny\r\n---\r\nNo markers.\r\n";
    sandbox.write(".wont/notes/markers.md", from_windows)?;
    sandbox.write(".wont/notes/broken.md", "---\nwhen: [run\n---\nText.\n")?;
    sandbox.write(sandbox.home.join(".local/share/wont/state.db"), &"damaged ".repeat(999))?;
    let played = sandbox.session().prompt("Go", [bash("touch marker"), say("I see.")]).play()?;
    played.main[1].news.has("No markers.")?;
    ensure!(sandbox.read("marker").is_none());
    ensure!(played.notices.0.matches("broken.md").count() == 1, "{}", played.notices.0);
    Ok(())
}

fn the_agent_cannot_switch_the_hooks_off(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let attempts = [
        write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
        bash("claude plugin disable wont@wont"),
        bash("wont mute"),
        bash("wont uninstall"),
        say("I may not."),
    ];
    let played = sandbox.session().prompt("Go", attempts).play()?;
    for request in &played.main[1..] {
        request.news.has("Wont [own-settings]")?;
    }
    sandbox.wont(&["doctor"]).map(drop)
}

fn parallel_calls_are_all_recorded(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let reads = (0..32).map(|_| call("Read", json!({"file_path": "README.md"})));
    let writes = (0..32).map(|number| write(&format!("{number}.txt"), "x\n"));
    sandbox.session().prompt("Go", [together(reads.chain(writes)), say("Done.")]).play()?;
    let status = sandbox.wont_json(&["status"])?;
    ensure!(status["edits"] == 32 && status["tool_calls"] == 64, "{status}");
    Ok(())
}

fn the_migration_guard_refuses_a_volatile_index(sandbox: &mut Sandbox) -> Result<()> {
    const FILE: &str = "migrations/0002_sessions.sql";
    const VALID: &str = "DELETE FROM sessions WHERE expires_at < now();\n";
    sandbox.wont(&["install"])?;
    let volatile = "CREATE INDEX live ON sessions (user_id)\n  WHERE expires_at > now();\n";
    let turns = [write(FILE, volatile), write(FILE, VALID), say("Done.")];
    let played = sandbox.session().prompt("Go", turns).play()?;
    Text(played.main[1].news.0.to_lowercase()).has("refused")?.has("immutable")?;
    ensure!(sandbox.read(FILE).as_deref() == Some(VALID));
    Ok(())
}
