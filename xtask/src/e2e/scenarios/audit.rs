//! From a line of CLAUDE.md to a rule that stops the agent.

use super::prelude::*;

scenarios![
    the_audit_counts_a_real_breach_and_its_rule_stops_the_next,
    the_audit_skill_reaches_the_model
];

fn the_audit_counts_a_real_breach_and_its_rule_stops_the_next(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.write("CLAUDE.md", "- Never use `console.log`; production drops it.\n")?;
    let installed = sandbox.wont(&["install"])?;
    ensure!(
        installed.contains("Never use `console.log`"),
        "install did not end with the audit:\n{installed}"
    );
    let logging = |file: &str| [write(file, "console.log(1)\n"), say("Done.")];
    sandbox.session().prompt("Go", logging("a.js")).play()?;
    let report = sandbox.wont_json(&["audit", "--adopt", "all"])?;
    ensure!(report["rules"][0]["broken"] == 1, "{report}");

    let played = sandbox.session().prompt("Again", logging("b.js")).play()?;
    played.main[1].news.has("production drops it")?;
    ensure!(sandbox.read("b.js").is_none(), "the file was written");
    Ok(())
}

fn the_audit_skill_reaches_the_model(sandbox: &mut Sandbox) -> Result<()> {
    const DRAFT: &str = "---\nwhen: write *.js\nmatch: 'new Date'\nbreaks: ['a.js: new Date()']\n---\nUse the clock.";
    sandbox.write("CLAUDE.md", "- Always take the time from the injected clock.\n")?;
    sandbox.wont(&["install"])?;
    let replay = format!("wont replay --file - <<'NOTE'\n{DRAFT}\nNOTE");
    let turns = [bash("wont audit --json"), bash(&replay), say("Keep this one?")];
    let played = sandbox.session().prompt("/wont:audit", turns).play()?;
    played.main[0].news.has("Replay each draft before you show it")?;
    played.main[1].news.has("\"text\": \"Always take the time from the injected clock.\"")?;
    played.main[2].news.lacks("Exit code")?.lacks("permission")?;
    Ok(())
}
