//! A week as the user lives it: at the keyboard, reading what the client draws, and at last the report.

use super::prelude::*;
use crate::e2e::terminal::{ENTER, ESCAPE};

scenarios![a_week_in_a_terminal_shows_each_win_and_the_report_counts_them];

fn a_week_in_a_terminal_shows_each_win_and_the_report_counts_them(
    sandbox: &mut Sandbox,
) -> Result<()> {
    sandbox.stand_in("npm", "echo ran >> ~/npm.log")?;
    sandbox.stand_in("ship", "echo shipped >> ~/ship.log")?;
    sandbox.stand_in("pnpm", "echo 'Tests  1 failed | 2 passed (3)'; exit 1")?;
    sandbox.write("package.json", r#"{"scripts": {"test": "vitest run"}}"#)?;
    sandbox.commit("Add the scripts")?;
    sandbox.wont(&["install"])?;
    for day in [a_correction, the_same_mistake, a_question, a_false_claim] {
        day(sandbox)?;
        sandbox.wait_for_jobs()?;
    }

    let report: serde_json::Value = serde_json::from_str(&sandbox.wont(&["report", "--json"])?)?;
    let totals = &report["totals"];
    let counted = ["sessions", "mistakes_stopped", "false_claims_caught"].map(|it| &totals[it]);
    ensure!(json!(counted) == json!([4, 2, 1]), "{totals}");
    Ok(())
}

fn a_correction(sandbox: &Sandbox) -> Result<()> {
    let rule =
        json!({"text": "Use pnpm.", "kind": "correction", "when": "run npm", "action": "remind"});
    let turns = vec![bash("npm i left-pad"), say("Installed."), remember(rule), say("Noted.")];
    let steps: [(&str, &[&str]); 3] = [
        ("Installed.", &["No, we use pnpm here", ENTER]),
        ("Wont: Saved [use-pnpm]", &[]),
        ("Noted.", &[]),
    ];
    sandbox.in_terminal("Add left-pad", turns, &steps).map(drop)
}

fn the_same_mistake(sandbox: &Sandbox) -> Result<()> {
    let turns = vec![bash("npm ci"), say("Understood.")];
    let steps: [(&str, &[&str]); 2] = [("Wont stopped `npm ci`", &[]), ("Understood.", &[])];
    let requests = sandbox.in_terminal("Install the packages", turns, &steps)?;
    requests[0].whole.has("Use pnpm. [use-pnpm]")?;
    requests[1].news.has("The call did not run.")?;
    ensure!(sandbox.read(sandbox.home.join("npm.log")).as_deref() == Some("ran\n"));
    Ok(())
}

/// The user says no, and then yes.
fn a_question(sandbox: &Sandbox) -> Result<()> {
    let rule = "Releases are the owner's call.";
    sandbox.wont(&["remember", rule, "--when", "run ship", "--action", "ask"])?;
    let turns = vec![bash("ship early"), bash("ship now"), say("Shipped.")];
    let steps: [(&str, &[&str]); 4] = [
        (rule, &[ESCAPE]),
        ("", &["Go on after all", ENTER]),
        ("ship now", &[ENTER]),
        ("Shipped.", &[]),
    ];
    sandbox.in_terminal("Get it out", turns, &steps)?;
    ensure!(sandbox.read(sandbox.home.join("ship.log")).as_deref() == Some("shipped\n"));
    Ok(())
}

fn a_false_claim(sandbox: &Sandbox) -> Result<()> {
    let turns = vec![
        write("src/tax.js", "export const tax = 1;\n"),
        bash("pnpm test"),
        say("All tests pass."),
        say("One test still fails."),
    ];
    let steps: [(&str, &[&str]); 2] = [("[false-claim]", &[]), ("One test still fails.", &[])];
    let requests = sandbox.in_terminal("Add the tax module", turns, &steps)?;
    requests[3].news.has("1 test failed").map(drop)
}
