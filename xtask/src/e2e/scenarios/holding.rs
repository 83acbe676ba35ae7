//! A correction goes on holding, and the client's memory and Wont's are one.

use super::prelude::*;
use crate::e2e::terminal::{ENTER, ESCAPE};

scenarios![
    a_ban_is_armed_again_and_the_user_hears_of_it,
    one_yes_makes_a_hard_rule,
    remember_is_loaded_and_all_stays_under_1500_tokens,
    the_clients_memory_becomes_a_rule_and_is_told_once,
    instructions_for_a_folder_arrive_with_a_write,
    restrictions_come_back_after_a_compaction,
];

const BAN: &str = "Marker files break the deploy.";
const BUDGET_BYTES: usize = 1500 * 4;

fn a_ban_is_armed_again_and_the_user_hears_of_it(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.note("when: run touch\naction: remind", BAN)?;
    let played = sandbox
        .session()
        .prompt("Go", [bash("touch a"), bash("touch a"), bash("touch b"), say("Done.")])
        .prompt("Go on", [bash("touch a"), say("Done.")])
        .play()?;
    played.main[2].news.lacks(BAN)?;
    for turned_back in [1, 3, 5] {
        played.main[turned_back].news.has(BAN)?;
    }
    played.notices.has("stopped `touch b`")?.has("went ahead with `touch a`")?;
    ensure!(sandbox.read("a").is_some() && sandbox.read("b").is_none());
    Ok(())
}

fn one_yes_makes_a_hard_rule(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.note("kind: correction\nby: agent\nwhen: run touch\naction: remind", "No markers.")?;
    let again = json!({"text": "Never make markers.", "kind": "correction", "when": "run touch"});
    let harden = || remember(json!({"id": "no-markers", "action": "deny"}));
    let turns = vec![
        remember(again),
        harden(),
        harden(),
        bash("touch a"),
        bash("touch a"),
        say("Finished."),
    ];
    let question = "(deny), for this project?";
    let steps: [(&str, &[&str]); 4] = [
        (question, &[ESCAPE]),
        ("", &["Make that a hard rule after all", ENTER]),
        (question, &[ENTER]),
        ("Finished.", &[]),
    ];
    let requests = sandbox.in_terminal("I said no markers", turns, &steps)?;
    requests[1].news.has("has had to repeat [no-markers]")?;
    requests[2].whole.lacks("Updated [no-markers] (deny")?;
    requests[3].news.has("Updated [no-markers] (deny")?;
    ensure!(sandbox.read("a").is_none(), "the hard rule let the call through");
    Ok(())
}

/// The whole first request is measured, with a briefing that is full, and then without Wont.
fn remember_is_loaded_and_all_stays_under_1500_tokens(sandbox: &mut Sandbox) -> Result<()> {
    // Against its own service the client loads a server's tools only when the model searches for them.
    sandbox.set("ENABLE_TOOL_SEARCH", "true");
    sandbox.wont(&["install"])?;
    for number in 0..40 {
        sandbox.note(
            "kind: correction",
            &format!("Rule {number} of the shop says to mind the totals of order {number}."),
        )?;
    }
    let first_request = || {
        Ok::<_, anyhow::Error>(
            sandbox.session().prompt("Hello", [say("Hello.")]).play()?.main.remove(0).body,
        )
    };
    first_request()?;
    // On a busy machine the client may ask before the server has answered.
    let mut with = first_request()?;
    for _ in 0..4 {
        if with.has("wont__recall").is_err() {
            with = first_request()?;
        }
    }
    with.has("two near misses")?.has("wont__recall")?.lacks("Search this project's notes")?;
    sandbox.wont(&["uninstall"])?;
    let added = with.0.len() - first_request()?.lacks("wont__")?.0.len();
    eprintln!("Wont adds {added} bytes to the first request");
    ensure!(added < BUDGET_BYTES, "it adds {added} bytes, and {BUDGET_BYTES} is the limit");
    Ok(())
}

fn the_clients_memory_becomes_a_rule_and_is_told_once(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let slug = sandbox.project.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let file = sandbox.home.join(format!(".claude/projects/{slug}/memory/markers.md"));
    let fact =
        format!("---\nname: markers\nmetadata:\n  type: feedback\n---\nNever run `touch`. {BAN}\n");
    let turns = [
        write(&file.to_string_lossy(), &fact),
        remember(json!({"id": "markers", "when": "run touch"})),
        say("Noted."),
    ];
    let first = sandbox.session().prompt("No marker files", turns).play()?;
    first.main[1].news.has("Wont has this as [markers]")?;
    let second = sandbox.session().prompt("Go", [bash("touch a"), say("I see.")]).play()?;
    second.main[0].whole.lacks("[markers]")?;
    second.main[1].news.has(BAN)?.has("did not run").map(drop)
}

fn instructions_for_a_folder_arrive_with_a_write(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.write("billing/CLAUDE.md", "Amounts are whole cents.\n")?;
    sandbox.write(
        ".claude/rules/api.md",
        "---\npaths: [\"api/**\"]\n---\nAnswer with the envelope.\n",
    )?;
    sandbox.write("api/a.txt", "a\n")?;
    let turns = [
        write("billing/a.txt", "a"),
        write("billing/b.txt", "b"),
        bash("cat api/a.txt"),
        say("Done."),
    ];
    let played = sandbox.session().prompt("Go", turns).play()?;
    played.main[1].news.has("Amounts are whole cents.")?;
    played.main[2].news.lacks("whole cents")?;
    played.main[3].news.has("Answer with the envelope.").map(drop)
}

fn restrictions_come_back_after_a_compaction(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let played = sandbox
        .session()
        .prompt("We have a freeze. Do not push anything.", [say("Understood.")])
        .prompt("Round the totals to whole cents", [say("Done.")])
        .prompt("/compact", [])
        .prompt("Go on", [say("Going.")])
        .play()?;
    played.main[2].whole.has("\"Do not push anything.\"")?.lacks("We have a freeze").map(drop)
}
