//! Nothing of an excluded folder is kept, and its rules hold.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Transcript;

fn excluding(entry: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put(sandbox.home.join(".config/wont/config.toml"), format!("exclude = ['{entry}']"));
    sandbox
}

#[test]
fn the_ledger_keeps_only_what_rules_need_and_only_for_the_session() {
    let mut sandbox = excluding("$HOME/shop");
    sandbox.note("lint", "when: run git push\nneeds: ran make lint\naction: deny", "Lint first.");
    sandbox.git("switch -c acme-merger");
    sandbox.start("first");
    sandbox.prompt("Plan the acme merger for next week");
    sandbox.propose("./announce acme");
    sandbox.ran(
        "./announce acme && git commit -m 'Announce acme'",
        true,
        "[main 3a1a88b] Announce acme",
    );
    sandbox.write("plans.txt", "acme");
    assert_eq!(sandbox.propose("git push").decision, "deny");
    sandbox.ran("make lint CLIENT=acme", true, "");
    assert_eq!(sandbox.propose("git push").decision, "");
    sandbox.stop();
    sandbox.wont(&["ingest"]);
    assert_eq!(sandbox.traces_of("acme"), [""; 0].map(std::path::PathBuf::from));
    sandbox.hook("SessionEnd", &json!({}));
    let mut left = sandbox.traces_of("plans.txt");
    left.retain(|path| path.starts_with(sandbox.data()));
    assert_eq!(left, [""; 0].map(std::path::PathBuf::from));
}

#[test]
fn a_worktree_is_excluded_with_its_repository_even_once_it_is_gone() {
    let mut sandbox = excluding("~/shop");
    let (shop, worktree) = (sandbox.project.clone(), sandbox.home.join("elsewhere"));
    sandbox.git("worktree add ../elsewhere");
    sandbox.project.clone_from(&worktree);
    sandbox.prompt("Plan the acme merger for next week");
    Transcript::new(&sandbox, "first", "2026-03-01").user("Plan the acme merger").save(&sandbox);
    sandbox.wont(&["ingest"]);
    sandbox.hook("SessionEnd", &json!({}));
    sandbox.project = shop;
    sandbox.git("worktree remove ../elsewhere");
    sandbox.wont(&["ingest"]);
    assert!(sandbox.traces_of("acme").is_empty());
}

#[test]
fn a_call_that_reaches_into_an_excluded_folder_is_left_out() {
    let sandbox = excluding("${HOME}/clients/*");
    sandbox.put("../clients/one/plan.txt", "acme");
    sandbox.ran("cat ~/clients/one/plan.txt", true, "acme");
    sandbox.write("../clients/one/more.txt", "acme");
    sandbox.ran("cat README.md", true, "lantern");
    assert_eq!(sandbox.found(&["lantern"]), ["first"]);
    assert!(sandbox.traces_of("acme").is_empty());
}

#[test]
fn a_pattern_that_cannot_match_is_named() {
    for (entry, cause) in [
        ("$CLIENTS/one", "CLIENTS is not set"),
        ("~/cleints/*", "there is no folder"),
        ("~/[ab", "a bracket is never closed"),
    ] {
        let mut sandbox = excluding(entry);
        assert_has(&sandbox.start("first").notice, cause);
        assert!(!sandbox.prompt("Go on").notice.contains(cause));
        assert_has(&String::from_utf8_lossy(&sandbox.run(&["doctor"], b"").stdout), entry);
    }
    assert!(!excluding("~/sh*").start("first").notice.contains("exclude"));
}

#[test]
fn a_command_is_followed_to_the_paths_that_it_reaches() {
    let sandbox = excluding("~/clients/*");
    sandbox.put("../clients/one/plan.txt", "plan");
    for command in [
        "cd ~/clients && cat one/plan.txt",
        "grep -r x ~/clients",
        "D=~/clients; cat $D/one/plan.txt",
        "cat ~/cli*/one/plan.txt",
        "cat ~/cli*/one/gone.txt",
    ] {
        sandbox.ran(command, true, "acme");
        assert!(sandbox.traces_of("acme").is_empty(), "{command}");
    }
    sandbox.hook("Stop", &json!({ "last_assistant_message": "It says acme." }));
    assert!(sandbox.traces_of("acme").is_empty());
    sandbox.prompt("Go on");
    sandbox.ran("ls ~ && grep -r clients .", true, "lantern");
    sandbox.hook("Stop", &json!({ "last_assistant_message": "It says beacon." }));
    assert!(!sandbox.traces_of("lantern").is_empty() && !sandbox.traces_of("beacon").is_empty());
}
