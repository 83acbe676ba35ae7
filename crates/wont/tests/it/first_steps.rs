//! What someone sees who does not know the commands or the rule language.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn bare_wont_says_how_things_stand_and_what_to_do() {
    let sandbox = Sandbox::new();
    let overview = sandbox.wont(&[]);
    assert_has(&overview, "Wont is not connected to any agent yet.\n");
    assert_has(&overview, "has no notes yet.\n\nNext:\n  wont install ");
    sandbox.wont(&["forget", "loses-work"]);
    assert_has(&sandbox.wont(&[]), "Switched off: [loses-work].");
    sandbox.put(".wont/notes/broken.md", "---\nwhen: [\n---\nText.\n");
    assert_has(&sandbox.wont(&[]), "see how to fix 1 note that cannot be read");
}

#[test]
fn help_begins_with_the_commands_most_used_and_a_guess_leads_to_the_right_one() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.wont(&["help"]), "\n\nMost used:\n  status ");
    for (guess, command) in [("search", "recall"), ("rules", "list"), ("off", "mute")] {
        let output = sandbox.run(&[guess, "x"], b"");
        assert_eq!(output.status.code(), Some(2));
        assert_has(&String::from_utf8_lossy(&output.stderr), &format!("tip: `wont {command}"));
    }
}

#[test]
fn a_rule_is_said_whole_wherever_it_is_confirmed_or_listed() {
    let sandbox = Sandbox::new();
    let rule = "Reminds the agent before running `git push`, on branch `main`";
    let keys = ["--when", "run git push", "--action", "remind", "--set", "if=branch main"];
    assert_has(
        &sandbox.wont(&[&["remember", "--id", "push", "It deploys."], &keys[..]].concat()),
        rule,
    );
    let rule = format!("{rule}, unless `make check` has passed.");
    assert_has(&sandbox.wont(&["edit", "push", "--set", "needs=ran make check"]), &rule);
    assert_has(&sandbox.wont(&["list"]), &rule);
    assert_has(&sandbox.wont(&["show", "push"]), &rule);
}

#[test]
fn a_moved_note_says_where_it_stops_applying_and_leaves_private_paths_behind() {
    let sandbox = Sandbox::new();
    let (home, project) = (sandbox.home.display(), sandbox.project.display());
    let text = format!("Run {project}/bin/seed with {home}/keys, and not {project}2/seed.");
    sandbox.wont(&["remember", "--global", "--id", "seed", "--set", "source=~/notes.md", &text]);
    let moved = sandbox.wont(&["edit", "seed", "--scope", "shared"]);
    assert_has(&moved, "It no longer applies in your other projects.");
    let note = std::fs::read_to_string(sandbox.project.join(".wont/notes/seed.md")).unwrap();
    assert_has(&note, "Run ./bin/seed with ~/keys, and not ~/");
    assert!(!note.contains("notes.md") && !note.contains(&home.to_string()), "{note}");
    sandbox.wont(&["edit", "seed", "--text", &format!("Look in {home}/clients.")]);
    assert_has(&sandbox.wont(&["show", "seed"]), "Look in ~/clients.");
    assert_has(
        &sandbox.wont(&["edit", "seed", "--scope", "project"]),
        "stops applying for your team",
    );
}
