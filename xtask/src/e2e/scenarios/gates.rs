//! Stop gates and nudges.

use super::prelude::*;

scenarios![
    a_stop_gate_holds_until_the_tests_pass,
    a_stop_gate_lets_go_of_an_unchanged_state,
    the_default_profile_holds_only_at_wrap_up,
    a_nudge_rides_on_a_commit,
    a_server_defers_the_stop_rules_only_in_its_own_turn,
];

fn project_with_tests(sandbox: &Sandbox) -> Result<()> {
    sandbox.write("package.json", r#"{"scripts": {"test": "node --test"}}"#)?;
    sandbox.write("src/cart.js", "exports.total = 0;\n")?;
    sandbox.write("test/cart.test.js", "// Totals.\n")?;
    sandbox.commit("Add the cart")?;
    sandbox.wont(&["install"]).map(drop)
}

fn edit() -> Turn {
    write("src/tax.js", "exports.rate = 20;\n")
}

const COMMIT: &str = "git add -A && git commit -qm 'Add the tax rate'";

fn a_stop_gate_holds_until_the_tests_pass(sandbox: &mut Sandbox) -> Result<()> {
    project_with_tests(sandbox)?;
    sandbox.set("WONT_PROFILE", "strict");
    let turns = [edit(), bash(COMMIT), say("Done."), bash("npm test"), say("The tests pass.")];
    let played = sandbox.session().prompt("Add the tax rate", turns).play()?;
    played.main[3].news.has("npm test")?;
    played.main[4].news.has("pass 1")?;
    Ok(())
}

fn a_stop_gate_lets_go_of_an_unchanged_state(sandbox: &mut Sandbox) -> Result<()> {
    project_with_tests(sandbox)?;
    sandbox.set("WONT_PROFILE", "strict");
    let turns = [edit(), say("Done."), say("I cannot run them here.")];
    let played = sandbox.session().prompt("Add the tax rate", turns).play()?;
    played.main[2].news.has("npm test")?.has("commit")?;

    let next = sandbox.session().prompt("Hello", [say("Hello.")]).play()?;
    next.main[0].whole.has("src/tax.js")?;
    Ok(())
}

fn the_default_profile_holds_only_at_wrap_up(sandbox: &mut Sandbox) -> Result<()> {
    project_with_tests(sandbox)?;
    let wrap_up = [say("All done."), bash("npm test"), bash(COMMIT), say("Wrapped up.")];
    let played = sandbox
        .session()
        .prompt("Add the tax rate", [edit(), say("Done.")])
        .prompt("/wont:wrap", wrap_up)
        .play()?;
    played.notices.has("Checked: tests (npm test): passed")?;
    played.main[2].news.has("`task`")?;
    played.main[3].news.has("npm test")?;
    Ok(())
}

fn a_nudge_rides_on_a_commit(sandbox: &mut Sandbox) -> Result<()> {
    for number in 0..12 {
        sandbox.git(&[
            "commit",
            "--allow-empty",
            "-m",
            &format!("fix(cart): fix case {number}"),
        ])?;
    }
    sandbox.wont(&["install"])?;
    let commit = bash("git add -A && git commit -qm 'Updated some stuff'");
    let turns = [write("notes.txt", "x\n"), commit, say("Done.")];
    let played = sandbox.session().prompt("Go", turns).play()?;
    played.main[2].news.has("nudge-commit-style")?.has("fix(cart)")?;
    Text(sandbox.git(&["log", "-1"])?).has("Updated some stuff")?;
    Ok(())
}

fn a_server_defers_the_stop_rules_only_in_its_own_turn(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.note("when: stop\nmatch: should work\naction: deny", "Try it before you say so.")?;
    let serve = call("Bash", json!({"command": "sleep 20", "run_in_background": true}));
    let fix = [say("It should work."), Turn::Hang];
    let played = sandbox
        .session()
        .prompt("Start the server", [serve, say("It should work.")])
        .prompt("Fix the cart", fix)
        .play()?;
    played.main[2].news.lacks("Try it before")?;
    played.main[3].news.has("Try it before you say so.")?;
    Ok(())
}
