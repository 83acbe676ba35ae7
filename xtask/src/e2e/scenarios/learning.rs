//! A correction is made once, and holds.

use super::prelude::*;

scenarios![a_correction_becomes_a_rule_with_a_record, the_review_skill_reads_and_cannot_answer];

const RULE: &str = "Use pnpm here. A second lock file broke the deploy.";

/// The user runs no command of Wont's. The agent's `show` is how the record is read.
fn a_correction_becomes_a_rule_with_a_record(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let mistake = || bash("npm --version; touch npm-ran");
    let rule = json!({"text": RULE, "kind": "correction", "when": "run npm", "action": "remind"});
    sandbox
        .session()
        .prompt("Check the package manager", [bash("npm --version"), say("Checked.")])
        .prompt("No, never npm here: it broke the deploy", [remember(rule), say("Noted.")])
        .play()?
        .notices
        .has("Saved [use-pnpm-here]")?;

    let turns = [mistake(), bash("echo pnpm"), say("Done.")];
    let second = sandbox.session().prompt("Check the package manager", turns).play()?;
    second.main[1].news.has(RULE)?.has("did not run")?;
    ensure!(sandbox.read("npm-ran").is_none(), "the mistake ran");

    let turns = [own_tool("show", json!({"id": "use-pnpm-here"})), say("It has.")];
    let third = sandbox.session().prompt("Has that rule held?", turns).play()?;
    third.main[1].news.has("stopped 1 call, obeyed 1 time")?;
    Ok(())
}

fn the_review_skill_reads_and_cannot_answer(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.note("kind: lesson\nby: agent\nstatus: draft", "Printers jam.")?;
    let turns = [bash("wont review --accept draft:printers-jam"), say("That is for you.")];
    let played = sandbox.session().prompt("/wont:review", turns).play()?;
    played.main[0].whole.has("Key: draft:printers-jam")?.lacks("wont:gotcha")?;
    played.main[1].news.has("[own-settings]")?;
    ensure!(sandbox.wont_json(&["list"])?[0]["status"] == "draft");
    Ok(())
}
