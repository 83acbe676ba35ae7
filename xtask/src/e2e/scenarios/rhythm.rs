//! Saving, catching up, and the opening of a day.

use super::prelude::*;

scenarios![
    the_three_weights_of_saving_cost_no_turn,
    wrap_up_holds_one_turn_for_saving,
    what_a_compaction_took_is_caught_up,
    what_a_clear_took_is_caught_up,
    the_next_day_opens_with_the_last,
    the_days_skills_read_the_digest,
];

const REQUEST: &str = "since the last save";
const DECISION: &str = "Rates are basis points, since floats drifted.";

fn changes(name: &str, number: usize) -> Turn {
    together((0..number).map(|it| write(&format!("{name}-{it}.txt"), "20\n")))
}

fn remember_decision() -> Turn {
    remember(json!({"text": DECISION, "kind": "decision"}))
}

fn the_three_weights_of_saving_cost_no_turn(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.note("kind: decision\nrevisit: we sell in a second currency", "Totals are cents.")?;
    let played = sandbox
        .session()
        .prompt("Add five", [changes("light", 5), say("Done.")])
        .prompt("Add another", [changes("standard", 1), say("Done.")])
        .prompt("Add sixteen", [remember_decision(), changes("deep", 16), say("Done.")])
        .prompt("Thanks", [say("Welcome.")])
        .prompt("Go on", [say("Going on.")])
        .play()?;
    played.main[2].whole.lacks(REQUEST)?;
    played.main[4].news.has("6 changes since the last save")?.lacks("Deep review")?;
    played.main[7].news.has(REQUEST)?.has("Deep review")?.has("a second currency")?;
    played.main[8].news.lacks(REQUEST)?;
    played.notices.lacks("[saving]")?;
    Ok(())
}

fn wrap_up_holds_one_turn_for_saving(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let played = sandbox
        .session()
        .prompt("Add the rates", [changes("rate", 6), say("Done.")])
        .prompt("That's all for today", [say("Bye."), say("There is nothing to save.")])
        .play()?;
    played.main[2].news.has(REQUEST)?;
    played.main[3].news.has("nothing was saved")?.has("[gate-commit]")?;
    Ok(())
}

fn what_a_compaction_took_is_caught_up(sandbox: &mut Sandbox) -> Result<()> {
    caught_up_after("/compact", sandbox)?.has("summary: \"").map(drop)
}

fn what_a_clear_took_is_caught_up(sandbox: &mut Sandbox) -> Result<()> {
    caught_up_after("/clear", sandbox).map(drop)
}

/// Returns the journal entry as the agent read it.
fn caught_up_after(command: &str, sandbox: &Sandbox) -> Result<Text> {
    sandbox.wont(&["install"])?;
    let show = own_tool("show", json!({"id": "@journal/0a1b2c3d"}));
    let mut played = sandbox
        .session()
        .args(&["--session-id", "0a1b2c3d-0000-4000-8000-000000000000"])
        .prompt("Add the rates", [changes("rate", 7), say(DECISION)])
        .prompt(command, [])
        .prompt("Go on", [show, remember_decision(), say("Going on.")])
        .play()?;
    played.main[2].whole.has("Unsaved: 7 changes")?.has("@journal/0a1b2c3d")?.lacks(REQUEST)?;
    played.main[3].news.has(DECISION)?.has("rate-0.txt")?;
    let next = sandbox.session().prompt("Hello", [say("Hello.")]).play()?;
    next.main[0].whole.has(DECISION)?.lacks("Unsaved")?;
    Ok(played.main.swap_remove(3).news)
}

fn the_next_day_opens_with_the_last(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.set("TZ", "UTC0");
    sandbox.set("WONT_NOW", "2027-03-01T15:00:00Z");
    sandbox.note("kind: task\npriority: urgent", "Renew the certificate.")?;
    let turns = [changes("rate", 2), remember_decision(), say("Done.")];
    sandbox.session().prompt("Add the rates", turns).play()?;

    sandbox.set("WONT_NOW", "2027-03-02T08:00:00Z");
    let first = sandbox.session().prompt("Good morning", [say("Where shall we start?")]).play()?;
    let opening = first.main[0].whole.has("Yesterday: 1 session, 2 files changed.")?;
    opening.has("Learned: [rates-")?.has("ask where to start")?;
    opening.has("Renew the certificate.")?;
    let second = sandbox.session().prompt("Good morning", [say("Hello.")]).play()?;
    second.main[0].whole.lacks("Yesterday:")?.lacks("ask where to start")?;
    Ok(())
}

fn the_days_skills_read_the_digest(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.note("kind: task\npriority: urgent", "Renew the certificate.")?;
    let played = sandbox
        .session()
        .prompt("Add the rates for Norway", [changes("rate", 1), say("Done.")])
        .prompt("/wont:eod", [say("The day.")])
        .prompt("/wont:morning", [say("The morning.")])
        .prompt("/wont:week", [say("The week.")])
        .play()?;
    played.main[2].news.has("Asked: \"Add the rates for Norway\"")?;
    played.main[3].news.has("To do: urgent")?;
    played.main[4].news.has("Add the rates for Norway")?.has("@review")?;
    Ok(())
}
