//! Claude Code's versions, its sandbox, its other folders, and what it sends in place of a prompt.

use std::path::PathBuf;

use super::prelude::*;
use crate::toolchain;

scenarios![
    claude_of_an_old_version_is_a_fault_unless_it_runs_the_hooks,
    claude_runs_the_skills_in_its_sandbox,
    claude_keeps_its_plugins_in_another_folder,
    claude_passes_on_a_subagents_message_as_a_prompt,
    claude_keeps_the_memory_of_a_long_path_under_a_short_name,
];

const NO_MARKERS: &str = "Marker files go stale.";

/// The newest version that loads none of the hooks, and the next that was published.
pub fn old_clients() -> Result<[PathBuf; 2]> {
    let client = |version| toolchain::npm_program("@anthropic-ai/claude-code", version, "claude");
    Ok([client("2.1.252")?, client("2.1.257")?])
}

fn is_denied(sandbox: &Sandbox) -> Result<bool> {
    let played = sandbox.session().prompt("Go", [bash("touch made"), say("Done.")]).play()?;
    Ok(played.main[1].news.has(NO_MARKERS).is_ok())
}

fn claude_of_an_old_version_is_a_fault_unless_it_runs_the_hooks(
    sandbox: &mut Sandbox,
) -> Result<()> {
    sandbox.note("when: run touch\naction: deny", NO_MARKERS)?;
    for (client, works) in old_clients()?.iter().zip([false, true]) {
        sandbox.stand_in("claude", &format!("exec '{}' \"$@\"", client.display()))?;
        sandbox.wont(&["install"])?;
        ensure!(is_denied(sandbox)? == works, "the rule in {}", client.display());
        match sandbox.wont(&["doctor"]) {
            Err(report) if !works => {
                Text(report.to_string()).has("2.1.257 is the oldest").map(drop)?
            }
            report => ensure!(report.is_ok() && works, "{report:?}"),
        }
    }
    Ok(())
}

fn claude_runs_the_skills_in_its_sandbox(sandbox: &mut Sandbox) -> Result<()> {
    // The weaker kind is the one that works in a container.
    const SETTINGS: &str = r#"{"sandbox": {"enabled": true, "failIfUnavailable": true,
        "enableWeakerNestedSandbox": true}}"#;
    sandbox.write("package.json", r#"{"scripts": {"test": "jest"}}"#)?;
    sandbox.write("cart.js", "exports.total = 0;\n")?;
    sandbox.commit("Add the cart")?;
    sandbox.wont(&["install"])?;
    let work = [bash("touch ~/outside"), write("tax.js", "exports.rate = 20;\n"), say("Done.")];
    let played = sandbox
        .session()
        .args(&["--settings", SETTINGS])
        .prompt("Add the walrus tax to the cart", work)
        .prompt("/wont:eod", [say("That was the day.")])
        .prompt("/wont:week", [say("That was the week.")])
        .prompt("/wont:init", [say("What is this project?")])
        .prompt("/wont:review", [say("Nothing.")])
        .play()?;
    played.main[1].news.has("Read-only file system")?;
    played.main[3].news.has("walrus tax")?;
    played.main[4].news.has("walrus tax")?;
    played.main[5].news.has("who is it for")?.lacks("not saved")?;
    played.main[6].news.has("Nothing needs you")?;
    sandbox.wont(&["show", "stack"])?;

    sandbox.set(
        "WONT_NOW",
        (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24)).to_string(),
    );
    let next_day = sandbox.session().args(&["--settings", SETTINGS]);
    next_day.prompt("/wont:morning", [say("Good morning.")]).play()?.main[0]
        .news
        .has("walrus tax")?;
    Ok(())
}

fn claude_keeps_its_plugins_in_another_folder(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.set("CLAUDE_CODE_PLUGIN_CACHE_DIR", "~/plugins");
    sandbox.wont(&["install"])?;
    sandbox.note("when: run touch\naction: deny", NO_MARKERS)?;
    ensure!(is_denied(sandbox)?, "the rule did not hold");
    sandbox.wont(&["doctor"])?;
    let copies = sandbox.home.join("plugins/cache/wont");
    ensure!(copies.exists(), "the client did not follow the variable");
    sandbox.wont(&["uninstall"])?;
    ensure!(!copies.exists(), "the client's copies are left");
    Ok(())
}

fn claude_passes_on_a_subagents_message_as_a_prompt(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.note("when: prompt\nmatch: npm", "The user spoke of npm.")?;
    let task = json!({"description": "Help", "prompt": "Look around", "run_in_background": true});
    let message = json!({"to": "main", "summary": "Advice", "message": "No, never use npm."});
    // The subagent waits for each of the main agent's turns to end, so that their number is fixed.
    let after = |words: &str| {
        bash(&format!(
            "until grep -rqs '{words}[.]' ~/.local/share/wont/sessions; do sleep 0.1; done; sleep 1"
        ))
    };
    let played = sandbox
        .session()
        .prompt("Go", [call("Agent", task), say("Started."), say("Heard."), say("Done.")])
        .subagent([after("Started"), call("SendMessage", message), after("Heard"), say("Over.")])
        .play()?;
    played.main[2].news.has("<agent-message")?.has("never use npm")?.lacks("spoke of npm")?;
    Ok(())
}

fn claude_keeps_the_memory_of_a_long_path_under_a_short_name(sandbox: &mut Sandbox) -> Result<()> {
    let moved = sandbox.home.join(format!("🛒{}", "shop-".repeat(40)));
    std::fs::rename(&sandbox.project, &moved)?;
    sandbox.project = moved;
    sandbox.session().prompt("Go", [say("Done.")]).play()?;
    let mut folders = std::fs::read_dir(sandbox.home.join(".claude/projects"))?;
    let folder = folders.next().context("the client made no folder")??.path();
    sandbox.write(folder.join("memory/MEMORY.md"), "- The till runs Debian\n")?;
    sandbox.wont(&["import"])?;
    Text(sandbox.wont(&["list"])?).has("The till runs Debian").map(drop)
}
