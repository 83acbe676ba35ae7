//! From a line of CLAUDE.md to a rule that stops the agent.

use super::drafting::{CLOCK, answer};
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
    sandbox.write("CLAUDE.md", CLOCK)?;
    sandbox.wont(&["install"])?;
    let answer = answer(sandbox, "a.js: new Date()")?;
    let answering = format!("wont audit --answer - <<'JSON'\n{answer}\nJSON");
    let turns = [bash("wont audit --prompt"), bash(&answering), say("Keep this one?")];
    let played = sandbox.session().prompt("/wont:audit", turns).play()?;
    played.main[0].news.has("Ask which to keep")?;
    played.main[1].news.has("[1] - Always take the time from the injected clock.")?;
    played.main[2].news.has("drafted 1 rule")?.has("Use the clock.")?;
    Ok(())
}
