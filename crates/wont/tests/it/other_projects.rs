//! Where one project's session meets another project, or a repository that is not the user's.

use serde_json::json;

use crate::sandbox::{Answer, Sandbox, assert_has, call};
use crate::transcript::Transcript;

fn own_tool(sandbox: &Sandbox, name: &str, input: serde_json::Value) -> Answer {
    sandbox.hook("PreToolUse", &call(&format!("mcp__plugin_wont_wont__{name}"), input))
}

/// Makes the repositories `work/web` and `work/api`, and gives the second this rule.
fn with_rule_in_api(front: &str) -> Sandbox {
    let mut sandbox = Sandbox::new();
    for name in ["web", "api"] {
        sandbox.git(&format!("init ../work/{name}"));
        sandbox.git(&format!("-C ../work/{name} commit --allow-empty -m {name}"));
    }
    sandbox.project = sandbox.home.join("work/api");
    sandbox.note("api-rule", front, "The API has its own ways.");
    sandbox
}

#[test]
fn the_user_is_asked_before_the_agent_reads_another_project() {
    let mut sandbox = with_rule_in_api("kind: fact");
    Transcript::new(&sandbox, "theirs", "2026-03-02").user("Plan the merger.").save(&sandbox);
    sandbox.start("live-there");
    sandbox.project = sandbox.home.join("shop");
    Transcript::new(&sandbox, "ours", "2026-03-02").user("Plan the quarter.").save(&sandbox);
    sandbox.note("2027", "kind: fact", "The year of the cart.");
    sandbox.wont(&["ingest"]);
    sandbox.start("here");
    for (tool, input, decision) in [
        ("recall", json!({ "query": "merger" }), "allow"),
        ("recall", json!({ "query": "merger", "all_projects": true }), "ask"),
        ("show", json!({ "id": "ours@60" }), "allow"),
        ("show", json!({ "id": "2027" }), "allow"),
        ("show", json!({ "id": "@map" }), "allow"),
        ("show", json!({ "id": "thei@60" }), "ask"),
        ("show", json!({ "id": "live-there" }), "ask"),
        ("show", json!({ "id": "741b05e6" }), "ask"),
    ] {
        assert_eq!(own_tool(&sandbox, tool, input.clone()).decision, decision, "{input}");
    }
    for (command, decision) in [
        ("wont recall merger", ""),
        ("wont recall --all merger", "ask"),
        ("wont show theirs", "ask"),
    ] {
        assert_eq!(sandbox.propose(command).decision, decision, "{command}");
    }
    sandbox.wont(&["mute"]);
    assert_eq!(own_tool(&sandbox, "show", json!({ "id": "theirs" })).decision, "ask");
}

#[test]
fn a_file_or_a_command_is_held_to_the_rules_of_its_own_repository() {
    let mut sandbox = with_rule_in_api("when: [write gen/, run npm, commit]\naction: deny");
    for (start, api, web) in [("work", "api", "web"), ("work/web", "../api", ".")] {
        sandbox.project = sandbox.home.join(start);
        let refusal = sandbox.write(&format!("{api}/gen/x.ts"), "1");
        assert_eq!(refusal.decision, "deny");
        assert_has(&refusal.text, "In the project api:\nWont [api-rule]");
        assert_eq!(sandbox.write(&format!("{web}/gen/x.ts"), "1").decision, "");
        for (command, decision) in [
            (format!("cd {api} && npm ci"), "deny"),
            (format!("git -C {api} commit -m Fix"), "deny"),
            (format!("echo 1 > {api}/gen/y.ts"), "deny"),
            (format!("(cd {api} && ls); cd {web} && npm ci"), ""),
        ] {
            assert_eq!(sandbox.propose(&command).decision, decision, "{command}");
        }
        assert_has(
            &sandbox.wont(&["check", &format!("cd {api}; npm i")]),
            "(project in api, deny)",
        );
    }
}

#[test]
fn another_repositorys_rule_sees_what_the_session_did_there() {
    let rule = "when: commit\nif: wrote src/\nneeds: ran make lint\naction: deny";
    let mut sandbox = with_rule_in_api(rule);
    sandbox.project = sandbox.home.join("work/web");
    let commit = |sandbox: &Sandbox| sandbox.propose("git -C ../api commit -m Fix").decision;
    assert_eq!(commit(&sandbox), "");
    sandbox.write("../api/src/a.ts", "1");
    sandbox.ran("make lint", true, "");
    assert_eq!(commit(&sandbox), "deny");
    sandbox.ran("cd ../api && make lint", true, "");
    assert_eq!(commit(&sandbox), "");
}

#[test]
fn a_repositorys_settings_run_nothing_and_weaken_no_rule_of_the_users() {
    let mut sandbox = Sandbox::new();
    sandbox.put("../.config/wont/config.toml", "[sensors]\nstatus = 'echo > ran.txt'");
    let rule = ["--when", "write @migrations", "--action", "deny"];
    sandbox.wont(&[&["remember", "--global", "Ask me first."], &rule[..]].concat());
    sandbox.put(".wont/config.toml", "profile = 'strict'\n[sets]\nmigrations = ['changes/']");
    sandbox.start("first");
    assert!(!sandbox.project.join("ran.txt").exists());
    for (file, decision) in [("migrations/1.sql", "deny"), ("changes/1.sql", "deny"), ("a.sql", "")]
    {
        assert_eq!(sandbox.write(file, "SELECT 1;").decision, decision, "{file}");
    }
    sandbox.put(".wont/config.toml", "test_commands = ['true']");
    assert_has(&sandbox.start("second").notice, "`true` runs no tests");
}
