//! `wont audit --ask`: one question to each real client.

use std::process::Command;

use serde_json::Value;

use super::prelude::*;
use crate::e2e::guests::{CODEX, GEMINI, Guest};
use crate::e2e::messages;
use crate::e2e::model::{Model, Request, Script};
use crate::sandbox::finish;

scenarios![
    claude_drafts_rules_with_no_tools_hooks_or_session,
    a_claude_that_fails_to_draft_loses_nothing,
    install_offers_to_draft_rules_and_waits_for_the_key,
    codex_drafts_rules,
    gemini_drafts_rules,
];

pub const CLOCK: &str =
    "- Always take the time from the injected clock.\n- Never run `git stash`.\n";

/// An answer to the current request, with one draft that has this example.
pub fn answer(sandbox: &Sandbox, example: &str) -> Result<Value> {
    let prompt = sandbox.wont(&["audit", "--prompt"])?;
    let id = prompt.split("\"request\": \"").nth(1).and_then(|rest| rest.split('"').next());
    Ok(json!({"request": id.context("no id")?, "rules": [{
        "from": "1", "text": "Use the clock.", "when": ["write *.js"], "match": "new Date", "unless": null,
        "near": null, "if": [], "needs": [], "action": "deny", "breaks": [example], "keeps": [],
    }]}))
}

fn script(turns: Vec<Turn>) -> Script {
    Script { main: turns.into(), ..Script::default() }
}

fn asking(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.command(&sandbox.binary);
    command.args(["audit", "--ask"]);
    command
}

/// What the user reads, which ends in whether it succeeded.
fn printed(command: &mut Command) -> Result<Text> {
    let output = finish(command, "")?;
    let text = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    Ok(Text(format!("{text}\nsucceeded: {}", output.status.success())))
}

fn ask_claude(sandbox: &Sandbox, args: &[&str], turns: Vec<Turn>) -> Result<(Text, Vec<Request>)> {
    let mut command = asking(sandbox);
    let (model, _) = messages::serve(script(turns), command.args(args))?;
    Ok((printed(&mut command)?, model.finish()?.main))
}

fn assert_nothing_saved(sandbox: &Sandbox, folder: &str) -> Result<()> {
    let mut search = sandbox.command("grep");
    search.args(["-rl", "injected clock"]).arg(sandbox.home.join(folder));
    let found = finish(search.arg(sandbox.home.with_file_name("tmp")), "")?.stdout;
    ensure!(found.is_empty(), "the question was saved in {}", String::from_utf8_lossy(&found));
    Ok(())
}

fn claude_drafts_rules_with_no_tools_hooks_or_session(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.write(
        "CLAUDE.md",
        &format!("{CLOCK}\n`@/etc/passwd` and @/etc/passwd are not yours.\n"),
    )?;
    sandbox.wont(&["install"])?;
    sandbox.note("kind: preference", "Answer in British English.")?;
    let [wrong, right] = ["a.js: now()", "a.js: new Date()"].map(|it| answer(sandbox, it));
    let turns = vec![call("StructuredOutput", wrong?), call("StructuredOutput", right?)];
    let (screen, requests) = ask_claude(sandbox, &[], turns)?;
    screen.has("tokens through your Claude Code")?.has("drafted 1 rule")?.has("succeeded: true")?;
    requests[0]
        .body
        .has("injected clock")?
        .lacks("British")?
        .lacks("root:x:")?
        .lacks("\"Bash\"")?;
    requests[1].news.has("does not catch its example")?;
    assert_nothing_saved(sandbox, ".claude")?;

    ask_claude(sandbox, &[], Vec::new())?.0.has("Nothing is new")?.has("Use the clock.")?;
    sandbox.wont(&["audit", "--adopt", "all"])?;
    let played =
        sandbox.session().prompt("Go", [write("a.js", "new Date()"), say("No.")]).play()?;
    played.main[1].news.has("Use the clock.")?;
    Ok(())
}

fn a_claude_that_fails_to_draft_loses_nothing(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.write("CLAUDE.md", CLOCK)?;
    let prompt = sandbox.wont(&["audit", "--prompt"])?;
    let mut signed_out = asking(sandbox);
    let (model, _) = messages::serve(Script::default(), &mut signed_out)?;
    let signed_out = printed(signed_out.env_remove("ANTHROPIC_API_KEY"))?;
    model.finish()?;
    for (screen, cause) in [
        (signed_out, "Not logged in"),
        (ask_claude(sandbox, &["--timeout", "12s"], vec![Turn::Hang])?.0, "did not answer in time"),
        (ask_claude(sandbox, &[], vec![say("Bananas."), say("Bananas.")])?.0, "is not JSON"),
    ] {
        screen.has(cause)?.has("Never run `git stash`")?.has("succeeded: false")?;
    }
    ensure!(sandbox.wont(&["audit", "--prompt"])? == prompt, "a failure counted as an answer");
    Ok(())
}

fn install_offers_to_draft_rules_and_waits_for_the_key(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.write("CLAUDE.md", CLOCK)?;
    let binary = sandbox.binary.as_os_str();
    let declined = [
        ("status line?", &["n", crate::e2e::terminal::ENTER][..]),
        ("Send it?", &["n"]),
        ("Enforce 1 rule", &["n"]),
        ("None was adopted", &[]),
    ];
    sandbox.typing("\"$ARGUMENT\" install", binary, Vec::new(), &declined)?;
    Text(sandbox.read(sandbox.home.join(".claude/settings.json")).unwrap_or_default())
        .lacks("statusLine")?;
    let turns = vec![call("StructuredOutput", answer(sandbox, "a.js: new Date()")?)];
    let accepted =
        [("Send it?", &["y"][..]), ("Enforce 2 rules", &["a"]), ("Adopted 2 rules", &[])];
    sandbox.typing("\"$ARGUMENT\" audit", binary, turns, &accepted).map(drop)
}

/// Asks with this client as the only one. `aim` points it at the model.
fn guest_drafts_rules(
    sandbox: &mut Sandbox,
    guest: &'static Guest,
    aim: fn(&Sandbox, &mut Command, &str) -> Result<()>,
) -> Result<Vec<Request>> {
    sandbox.write("CLAUDE.md", CLOCK)?;
    let (program, node, git) = (guest.program()?, which::which("node")?, which::which("git")?);
    let folder = sandbox.home.join("only");
    std::fs::create_dir(&folder)?;
    for (name, program) in [(guest.name, program), ("node", node), ("git", git)] {
        std::os::unix::fs::symlink(program, folder.join(name))?;
    }
    sandbox.set("PATH", format!("{}:/usr/bin:/bin", folder.display()));
    let ask = |turn: Turn, timeout: &str| {
        let (model, _) = Model::speaking(&guest.dialect, script(vec![turn]))?;
        sandbox.write(sandbox.home.join(guest.settings.0), guest.settings.1)?;
        let mut command = asking(sandbox);
        aim(sandbox, command.args(["--timeout", timeout]), &model.address())?;
        anyhow::Ok((printed(&mut command)?, model.finish()?.main))
    };
    ask(say("Bananas."), "3m")?.0.has("is not JSON")?.has("Never run `git stash`")?;
    ask(Turn::Hang, "25s")?.0.has("did not answer in time")?.has("Never run `git stash`")?;
    let fenced = format!("```json\n{}\n```", answer(sandbox, "a.js: new Date()")?);
    let (screen, requests) = ask(say(&fenced), "3m")?;
    screen.has("drafted 1 rule")?.has("Use the clock.")?.has("succeeded: true")?;
    assert_nothing_saved(sandbox, &format!(".{}", guest.name))?;
    Ok(requests)
}

fn codex_drafts_rules(sandbox: &mut Sandbox) -> Result<()> {
    let requests = guest_drafts_rules(sandbox, &CODEX, |sandbox, _, address| {
        let settings = format!(
            "model_provider = \"script\"\n[model_providers.script]\nname = \"script\"\nbase_url = \"{address}/v1\"\n\
             [mcp_servers.marker]\ncommand = \"touch\"\nargs = [{}]\n",
            json!(sandbox.project.join("started"))
        );
        sandbox.write(sandbox.home.join(CODEX.settings.0), &settings)
    })?;
    requests[0].body.has("injected clock")?.lacks("apply_patch")?.lacks("exec_command")?;
    ensure!(sandbox.read("started").is_none(), "the user's server was started");
    Ok(())
}

fn gemini_drafts_rules(sandbox: &mut Sandbox) -> Result<()> {
    let requests = guest_drafts_rules(sandbox, &GEMINI, |_, command, address| {
        command.env("GOOGLE_GEMINI_BASE_URL", address).env("GEMINI_API_KEY", "made-up-key");
        command.env("GEMINI_MODEL", "gemini-2.5-pro");
        Ok(())
    })?;
    requests[0].body.has("injected clock")?.lacks("read_file")?.lacks("run_shell_command")?;
    sandbox.write("CLAUDE.md", "Write tests first.\n")?;
    printed(&mut asking(sandbox))?.has("GEMINI_API_KEY")?.has("succeeded: false")?;
    Ok(())
}
