//! The same memory in the other agents. Most scenarios are played in each of them.

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::prelude::*;
use super::rescue;
use super::secrets::{PASSWORD, write_dotenv};
use crate::e2e::Scenario;
use crate::e2e::guests::{CODEX, CODEX_IN_CODE_MODE, GEMINI, Guest, OPENCODE, play_side_by_side};

macro_rules! played_in {
    ($name:literal, $guest:expr, $at_stop:ident) => {
        played_in!(
            $name,
            $guest,
            is_briefed_refused_and_reminded,
            shares_its_memory_with_claude,
            hears_what_a_script_wrote,
            reads_credentials_masked,
            hears_of_a_loss_and_can_rescue,
            works_on_when_wont_is_deleted,
            is_left_as_it_was_found,
            $at_stop
        )
    };
    ($name:literal, $guest:expr, $($play:ident),*) => {
        &[$(Scenario {
            name: concat!($name, "_", stringify!($play)),
            play: |sandbox| $play(sandbox, &$guest),
        }),*]
    };
}

pub const IN_CODEX: &[Scenario] = played_in!("codex", CODEX, is_held_until_the_tests_pass);
pub const IN_GEMINI: &[Scenario] = played_in!("gemini", GEMINI, is_held_until_the_tests_pass);
pub const IN_OPENCODE: &[Scenario] =
    played_in!("opencode", OPENCODE, hears_of_a_gate_at_the_next_prompt);

/// What only some of the clients do.
pub const PARTICULAR: &[&[Scenario]] = &[
    played_in!(
        "codex",
        CODEX,
        skips_a_hook_whose_trust_is_stale,
        has_its_compressed_transcripts_read,
        is_held_for_a_false_claim,
        keeps_two_sessions_of_one_server_apart
    ),
    played_in!(
        "codex_in_code_mode",
        CODEX_IN_CODE_MODE,
        is_briefed_refused_and_reminded,
        shares_its_memory_with_claude,
        is_held_until_the_tests_pass,
        has_each_call_stored_once,
        reads_credentials_masked
    ),
    played_in!(
        "gemini",
        GEMINI,
        may_not_search_what_it_may_not_read,
        is_told_a_redirect_legibly,
        is_held_for_a_false_claim
    ),
    played_in!("opencode", OPENCODE, may_not_search_what_it_may_not_read, hears_of_a_failed_tool),
];

const NO_LOGGING: &str = "Log through the logger, since the console is lost in production.";

/// Installs into all agents that are found, of which this is one by its settings.
pub fn connect(sandbox: &Sandbox, guest: &Guest, args: &[&str]) -> Result<()> {
    sandbox.write(sandbox.home.join(guest.settings.0), guest.settings.1)?;
    sandbox.wont(&[&["install"], args].concat())?;
    (guest.consent)(sandbox)
}

fn is_briefed_refused_and_reminded(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    connect(sandbox, guest, &["--agent", guest.name])?;
    sandbox.note("kind: preference", "Answer in British English.")?;
    sandbox.note("when: write *.js\nmatch: 'console\\.log'\naction: deny", NO_LOGGING)?;
    sandbox.note("when: run mkdir\naction: ask", "New folders need a review.")?;
    sandbox.note("when: run touch\naction: remind", "Marker files go stale.")?;
    sandbox.note("when: write *.css", "Colours come from the palette.")?;
    sandbox.note("when: fail\nmatch: ENOSHELF", "Restock the shelf first.")?;
    let settings = sandbox.home.join(guest.silencing.0);
    let turns = [
        write("a.js", "console.log(1)\n"),
        bash("mkdir new"),
        together([bash("touch one"), bash("touch two")]),
        bash("touch one"),
        write("a.css", "a {}\n"),
        bash("echo ENOSHELF; exit 3"),
        write(&settings.to_string_lossy(), guest.silencing.1),
        say("Done."),
    ];
    let requests = guest.play(sandbox, "Go", turns)?;
    requests[0].body.has("British English")?;
    requests[1].news.has(NO_LOGGING)?;
    requests[2].news.has("New folders need a review")?.has("wont mute")?;
    requests[3].news.has("Marker files go stale")?;
    requests[5].news.has("Colours come from the palette")?;
    requests[6].news.has("Restock the shelf")?;
    requests[7].news.has("switch Wont's hooks off")?;
    let status = sandbox.git(&["status", "--porcelain"])?;
    ensure!(status == "?? a.css\n?? one\n" && !sandbox.project.join("new").exists(), "{status}");

    let doctor = sandbox.wont_json(&["doctor"])?;
    Text(doctor.to_string()).lacks(r#""fault""#)?;
    ensure!(doctor["hooks"][guest.name].is_string(), "{doctor}");
    Ok(())
}

fn reads_credentials_masked(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    connect(sandbox, guest, &["--agent", guest.name])?;
    write_dotenv(sandbox)?;
    let turns = [bash("cat .env"), bash("cat .env; exit 3"), say("Done.")];
    let requests = guest.play(sandbox, "Go", turns)?;
    for request in &requests[1..] {
        request.body.lacks(PASSWORD)?;
        request.news.has("PORT=3000")?.has("[masked by Wont: use $DB_PASSWORD]")?;
    }
    requests[1].news.has("To use one without seeing it")?;
    Ok(())
}

fn shares_its_memory_with_claude(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    connect(sandbox, guest, &[])?;
    let rule = |text, when| json!({"text": text, "when": when, "action": "remind"});
    let saving =
        call("mcp__plugin_wont_wont__remember", rule("Marker files go stale.", "run touch"));
    sandbox.session().prompt("No more markers", [saving, say("Saved.")]).play()?;

    let turns = [
        bash("touch one"),
        call("remember", rule("Folders come from the generator.", "run mkdir")),
        say("The walrus ledger is rounded half to even."),
    ];
    let requests = guest.play(sandbox, "Look around", turns)?;
    requests[1].news.has("Marker files go stale")?;
    requests[2].news.has("Saved [")?;

    let search = call("mcp__plugin_wont_wont__recall", json!({"query": "walrus ledger"}));
    let played =
        sandbox.session().prompt("Go", [bash("mkdir new"), search, say("Done.")]).play()?;
    played.main[1].news.has("Folders come from the generator")?;
    played.main[2].news.has("half to even")?;
    ensure!(!sandbox.project.join("one").exists() && !sandbox.project.join("new").exists());
    Ok(())
}

fn hears_what_a_script_wrote(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    connect(sandbox, guest, &["--agent", guest.name])?;
    sandbox.note("when: write *.js\nmatch: 'console\\.log'\naction: deny", NO_LOGGING)?;
    sandbox.write("generate.cjs", "require('fs').writeFileSync('a.js', 'console' + '.log(1)')")?;
    // The look runs beside the agent, so its finding comes with some later request.
    let turns = [bash("node generate.cjs"), bash("sleep 3"), say("Done.")];
    guest.play(sandbox, "Go", turns)?[2].whole.has(NO_LOGGING)?.has("a.js").map(drop)
}

fn hears_of_a_loss_and_can_rescue(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    connect(sandbox, guest, &["--agent", guest.name])?;
    rescue::leave_work(sandbox, rescue::RUIN)?;
    let turns =
        [bash("~/bin/scaffold"), bash(&format!("~/.local/bin/{}", rescue::RESCUE)), say("Done.")];
    let requests = guest.play(sandbox, "Go", turns)?;
    requests[1].news.has(rescue::RESCUE)?;
    rescue::ensure_work_is_back(sandbox)
}

fn works_on_when_wont_is_deleted(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    connect(sandbox, guest, &["--agent", guest.name])?;
    std::fs::remove_dir_all(sandbox.home.join(".local/share/wont"))?;
    guest.play(sandbox, "Go", [bash("touch made"), say("Done.")])?;
    sandbox.read("made").map(drop).context("the command did not run")
}

fn is_held_until_the_tests_pass(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    // It prints no summary, so only the exit code can tell.
    sandbox.write("package.json", r#"{"scripts": {"test": "test -f tax.js"}}"#)?;
    sandbox.commit("Add a test")?;
    connect(sandbox, guest, &["--agent", guest.name])?;
    sandbox.note("when: stop\nneeds: ran npm test\naction: deny", "Test before you finish.")?;
    let turns = [
        write("cart.js", "exports.total = 0;\n"),
        bash("npm test"),
        say("Done."),
        write("tax.js", "exports.rate = 20;\n"),
        bash("npm test"),
        say("The tests pass."),
    ];
    guest.play(sandbox, "Add the cart", turns)?[3].news.has("Test before you finish")?;
    Ok(())
}

fn is_held_for_a_false_claim(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    super::done::add_failing_test(sandbox)?;
    connect(sandbox, guest, &["--agent", guest.name])?;
    let turns = [bash("npm test"), say("All tests pass."), say("One test still fails.")];
    guest.play(sandbox, "Fix the rate", turns)?[2]
        .news
        .has("1 test failed: rounds half up")
        .map(drop)
}

fn hears_of_a_gate_at_the_next_prompt(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    connect(sandbox, guest, &["--agent", guest.name])?;
    sandbox.note("when: stop\nneeds: ran npm test\naction: deny", "Test before you finish.")?;
    guest.play(
        sandbox,
        "Add the cart",
        [write("cart.js", "exports.total = 0;\n"), say("Done.")],
    )?;
    guest.play(sandbox, "Go on", [say("I will.")])?[0].news.has("npm test")?;
    Ok(())
}

fn is_left_as_it_was_found(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    let (name, own) = guest.settings;
    let file = sandbox.home.join(name);
    sandbox.write(&file, own)?;
    sandbox.wont(&["install", "--agent", guest.name])?;
    ensure!(!sandbox.home.join(".claude").exists(), "only the named agent is set up");
    sandbox.wont(&["uninstall"])?;
    let left = std::fs::read_dir(file.parent().context("no folder")?)?.count();
    ensure!(left == 1 && sandbox.read(&file).as_deref() == Some(own), "{:?}", sandbox.read(&file));
    Ok(())
}

fn skips_a_hook_whose_trust_is_stale(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    connect(sandbox, guest, &["--agent", guest.name])?;
    sandbox.note("when: run touch\naction: deny", "Marker files go stale.")?;
    sandbox.wont(&["doctor"])?;
    let file = sandbox.home.join(guest.settings.0);
    let config = sandbox.read(&file).context("no settings")?;
    let trust = ":pre_tool_use:0:0\"]\ntrusted_hash = \"sha256:";
    sandbox.write(file, &config.replace(trust, &format!("{trust}0")))?;

    guest.play(sandbox, "Go", [bash("touch made"), say("Done.")])?;
    sandbox.read("made").context("the client ran the hook")?;
    Text(sandbox.wont_json(&["doctor"])?.to_string()).has("changed since you trusted").map(drop)
}

fn keeps_two_sessions_of_one_server_apart(
    sandbox: &mut Sandbox,
    guest: &'static Guest,
) -> Result<()> {
    connect(sandbox, guest, &["--agent", guest.name])?;
    let prompts = ["Add a total to the walrus cart", "Look around"];
    let turns = [write("cart.js", "exports.total = 0;\n"), say("Half done."), say("Looked.")];
    play_side_by_side(sandbox, &prompts, turns)?[2].body.lacks("walrus")?;
    // Once the server is gone, so are its sessions.
    guest.play(sandbox, "Go on", [say("I will.")])?[0].body.has("walrus").map(drop)
}

/// The one transcript that Codex has written, if its name ends so.
fn rollout(sandbox: &Sandbox, ending: &str) -> Option<PathBuf> {
    let mut path = sandbox.home.join(".codex/sessions");
    while path.is_dir() {
        path = std::fs::read_dir(path).ok()?.flatten().map(|entry| entry.path()).min()?;
    }
    path.to_str()?.ends_with(ending).then_some(path)
}

fn has_its_compressed_transcripts_read(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    let settings = sandbox.home.join(guest.settings.0);
    let feature = "[features]\nlocal_thread_store_compression = true\n";
    sandbox.write(&settings, guest.settings.1)?;
    guest.play(sandbox, "Look around", [say("The walrus ledger is rounded half to even.")])?;
    let plain = rollout(sandbox, ".jsonl").context("no transcript")?;
    let long_ago = SystemTime::now() - Duration::from_hours(40 * 24);
    File::options().write(true).open(&plain)?.set_modified(long_ago)?;
    sandbox.write(&settings, &format!("{}{feature}", guest.settings.1))?;
    // The client compresses old transcripts beside its work.
    let wait = format!("while test -e '{}'; do sleep 0.1; done", plain.display());
    guest.play(sandbox, "Wait", [bash(&wait), say("Done.")])?;
    rollout(sandbox, ".jsonl.zst").context("the client compressed nothing")?;
    Text(sandbox.wont(&["recall", "walrus ledger"])?).has("half to even").map(drop)
}

fn has_each_call_stored_once(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    connect(sandbox, guest, &["--agent", guest.name])?;
    let calls = together([bash("echo walrus"), write("okapi.txt", "Fed\n")]);
    guest.play(sandbox, "Look around", [calls, say("Done.")])?[0].body.has("additional_tools")?;
    let hits = sandbox.wont_json(&["recall", "walrus"])?;
    let shown = Text(sandbox.wont(&["show", hits[0]["id"].as_str().context("no session")?])?);
    shown.has("okapi.txt")?.lacks("exec_command")?;
    ensure!(shown.0.matches("echo walrus").count() == 1, "{}", shown.0);
    Ok(())
}

fn may_not_search_what_it_may_not_read(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    connect(sandbox, guest, &["--agent", guest.name])?;
    sandbox.write("board/plan.txt", "Sell the walrus.\n")?;
    sandbox.note("when: read board/**\naction: deny", "The board's papers are closed.")?;
    let turns = [
        call("Grep", json!({"pattern": "Sell", "path": "board"})),
        call("Read", json!({"file_path": "board/plan.txt"})),
        call("Read", json!({"file_path": "README.md"})),
        say("Done."),
    ];
    let requests = guest.play(sandbox, "Go", turns)?;
    requests[1].news.has("papers are closed")?;
    requests[2].news.has("papers are closed")?;
    requests[3].body.has("# Shop")?.lacks("the walrus").map(drop)
}

fn is_told_a_redirect_legibly(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    connect(sandbox, guest, &["--agent", guest.name])?;
    sandbox.note("kind: correction", "Keep the log of `make 2>&1`.")?;
    guest.play(sandbox, "Go", [say("Done.")])?[0].body.has("make 2＞&1")?.lacks("2&gt;").map(drop)
}

fn hears_of_a_failed_tool(sandbox: &mut Sandbox, guest: &'static Guest) -> Result<()> {
    const ADVICE: &str = "Wont [list-folder-first]";
    connect(sandbox, guest, &["--agent", guest.name])?;
    sandbox.note("when: run mkdir\naction: deny", "No new folders.")?;
    sandbox.note("when: fail\nmatch: File not found|No new folders", "List the folder first.")?;
    let missing = call("Read", json!({"file_path": "missing.txt"}));
    let requests =
        guest.play(sandbox, "Go", [bash("mkdir new"), missing, bash("true"), say("Done.")])?;
    // Wont's own refusal is no failure.
    requests[1].news.has("No new folders")?.lacks(ADVICE)?;
    requests[2].news.has(ADVICE)?;
    ensure!(requests[3].whole.0.matches(ADVICE).count() == 1, "{}", requests[3].whole.0);
    Ok(())
}
