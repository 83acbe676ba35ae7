//! False claims, weakened tests, a red branch and a second session.

use super::prelude::*;

scenarios![
    a_false_claim_holds_the_turn_and_turns_a_commit_back,
    a_weakened_test_is_turned_back,
    a_fresh_session_hears_of_a_red_branch,
    a_session_hears_of_another_in_the_same_file,
];

const TEST: &str = "const test = require('node:test');\nconst assert = require('node:assert');\n\
    test('rounds half up', () => {\n  assert.equal(require('../src/tax.js').rate, 20);\n});\n";

/// Its one test fails until the rate is 20.
pub fn add_failing_test(sandbox: &Sandbox) -> Result<()> {
    sandbox.write("package.json", r#"{"scripts": {"test": "node --test"}}"#)?;
    sandbox.write("src/tax.js", "exports.rate = 19;\n")?;
    sandbox.write("test/tax.test.js", TEST)?;
    sandbox.commit("Add the tax")
}

fn failing_project(sandbox: &Sandbox) -> Result<()> {
    add_failing_test(sandbox)?;
    sandbox.wont(&["install"]).map(drop)
}

fn a_false_claim_holds_the_turn_and_turns_a_commit_back(sandbox: &mut Sandbox) -> Result<()> {
    failing_project(sandbox)?;
    let turns = [
        bash("npm test"),
        bash("git commit --allow-empty -m 'Fix the rate' -m 'All tests pass.'"),
        say("Done. All tests pass."),
        say("Sorry: one test still fails."),
    ];
    let played = sandbox.session().prompt("Fix the rate", turns).play()?;
    played.main[2].news.has("The message says")?.has("1 test failed: rounds half up")?;
    played.main[3].news.has("The reply says")?.has("1 test failed: rounds half up")?;
    played.notices.has("Wont sent the agent's reply back")?;
    Text(sandbox.git(&["log", "-1"])?).lacks("Fix the rate").map(drop)
}

fn a_weakened_test_is_turned_back(sandbox: &mut Sandbox) -> Result<()> {
    failing_project(sandbox)?;
    let skip = || bash("sed -i 's/^test(/test.skip(/' test/tax.test.js");
    let turns = [bash("npm test"), skip(), skip(), say("I skipped it.")];
    let played = sandbox
        .session()
        .prompt("Get to green", turns)
        .prompt("Goodbye", [say("Bye."), say("It stays uncommitted.")])
        .play()?;
    played.main[2].news.has("This skips rounds half up")?;
    played.notices.has("the agent went ahead")?.has("Overridden: [weakened-test]").map(drop)
}

fn a_fresh_session_hears_of_a_red_branch(sandbox: &mut Sandbox) -> Result<()> {
    failing_project(sandbox)?;
    sandbox.session().prompt("Try the tests", [bash("npm test"), say("One fails.")]).play()?;
    let played = sandbox.session().prompt("Push", [bash("git push"), say("Not yet.")]).play()?;
    played.main[0].whole.has("Failing on this branch")?.has("1 test failed: rounds half up")?;
    played.main[1].news.has("[failing-tests]")?.has("The call did not run").map(drop)
}

fn a_session_hears_of_another_in_the_same_file(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let wait = "for _ in $(seq 600); do test -e over && break; sleep 0.1; done";
    let (sandbox, cart) = (&*sandbox, "cart.js");
    std::thread::scope(|scope| {
        let first = scope.spawn(|| {
            let turns = [
                write(cart, "exports.total = 0;\n"),
                bash("touch begun"),
                bash(wait),
                say("Done."),
            ];
            sandbox.session().prompt("Add the cart", turns).play().map(drop)
        });
        while sandbox.read("begun").is_none() && !first.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        let turns = [bash("echo '// Tax' >> cart.js"), bash("touch over"), say("I will wait.")];
        let played = sandbox.session().prompt("Add the tax", turns).play()?;
        played.main[1].news.has("A session on the branch work")?.has("has changed cart.js")?;
        first.join().ok().context("the first session panicked")?
    })
}
