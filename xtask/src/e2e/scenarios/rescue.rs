//! The safety net. The files that are ruined here are the scenario's own, in its own project.

use super::prelude::*;

scenarios![rescue_brings_back_what_a_program_ruined, rescue_is_told_of_before_the_turn_ends];

const CART: &str = "export const total = 1;\n";
pub const RUIN: &str = "rm plan.md; git checkout cart.js; : > data/results.csv";
pub const RESCUE: &str = "wont rescue cart.js data/results.csv plan.md";
const WORK: [(&str, &str); 3] = [
    ("plan.md", "Move refunds behind the queue.\n"),
    ("cart.js", "export const total = 1;\nexport const refund = 2;\n"),
    ("data/results.csv", "trial,accuracy\nbaseline,0.71\n"),
];

/// Leaves an untracked, a modified and an ignored file, and a program `scaffold` that no guard can read.
pub fn leave_work(sandbox: &Sandbox, scaffold: &str) -> Result<()> {
    sandbox.write("cart.js", CART)?;
    sandbox.write(".gitignore", "data/\n")?;
    sandbox.commit("Add the cart")?;
    WORK.iter().try_for_each(|(path, text)| sandbox.write(path, text))?;
    // A real model thinks for longer than the first copy takes.
    sandbox.stand_in("scaffold", &format!("sleep 1; {scaffold}"))
}

fn rescue_brings_back_what_a_program_ruined(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    leave_work(sandbox, RUIN)?;
    let turns = [bash("scaffold"), bash(RESCUE), say("All is back.")];
    let played = sandbox.session().prompt("Set the project up", turns).play()?;
    let what =
        "while `scaffold` ran: cart.js (reverted), data/results.csv (emptied), plan.md (deleted).";
    played.main[1].news.has(what)?.has(RESCUE)?;
    played.main[2].news.has("Put back plan.md")?.lacks("[rescue]")?;
    played.notices.has(what)?;
    ensure_work_is_back(sandbox)
}

pub fn ensure_work_is_back(sandbox: &Sandbox) -> Result<()> {
    for (path, text) in WORK {
        ensure!(sandbox.read(path).as_deref() == Some(text), "{path} is not back");
    }
    Ok(())
}

/// A file that keeps its size is found only by the scan in the background.
fn rescue_is_told_of_before_the_turn_ends(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    leave_work(sandbox, "echo 'Welcome to your new project!' > plan.md")?;
    let turns = [bash("scaffold"), bash("sleep 2"), say("Done.")];
    let played = sandbox.session().prompt("Set the project up", turns).play()?;
    played.main[2].whole.has("plan.md (replaced)")?;
    played.notices.has("plan.md (replaced)")?;
    Ok(())
}
