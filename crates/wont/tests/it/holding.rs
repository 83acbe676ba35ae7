//! A rule that forbids goes on holding, the user hears of it, and one yes makes it hard.

use serde_json::{Value, json};

use crate::agent_tools::tool;
use crate::sandbox::{Answer, Sandbox, assert_has, call};

pub const REMEMBER: &str = "mcp__plugin_wont_wont__remember";

/// Calls `remember` as the client would, with a yes to any question. Gives the server's answer, and the hook's after it.
pub fn remember(sandbox: &Sandbox, note: Value) -> (String, Answer) {
    let mut fields = call(REMEMBER, note.clone());
    sandbox.hook("PreToolUse", &fields);
    let saved = tool(sandbox, "remember", note).unwrap();
    fields["tool_response"] = json!([{ "type": "text", "text": saved }]);
    (saved, sandbox.hook("PostToolUse", &fields))
}

fn attempt(sandbox: &Sandbox, command: &str) -> Answer {
    let answer = sandbox.propose(command);
    sandbox.end_batch();
    answer
}

#[test]
fn a_ban_is_armed_again_for_each_target_and_at_each_prompt() {
    let sandbox = Sandbox::new();
    sandbox.note("pnpm", "when: run npm\naction: remind", "Use pnpm.");
    assert_eq!(
        attempt(&sandbox, "cd web && npm ci").notice,
        r#"Wont stopped `npm ci`: "Use pnpm." [pnpm]"#
    );
    let again = attempt(&sandbox, "npm ci");
    assert_eq!(
        (&*again.decision, &*again.notice),
        ("", r#"Wont: the agent went ahead with `npm ci`, against "Use pnpm." [pnpm]"#)
    );
    assert_eq!(attempt(&sandbox, "npm ci"), Answer::default());
    assert_eq!(attempt(&sandbox, "npm add x").decision, "deny");
    sandbox.prompt("Go on");
    assert_eq!(attempt(&sandbox, "npm ci").decision, "deny");
}

#[test]
fn each_commit_is_a_new_target() {
    let sandbox = Sandbox::new();
    sandbox.note("main", "when: commit\nif: branch main\naction: remind", "Branch first.");
    let commit = || attempt(&sandbox, "git commit -m x").decision;
    assert_eq!([commit(), commit()], ["deny", ""]);
    sandbox.ran("git commit -m x", true, "");
    assert_eq!(commit(), "deny");
}

#[test]
fn reading_a_file_disarms_advice_and_no_ban() {
    let sandbox = Sandbox::new();
    sandbox.note("generated", "when: write gen/\naction: remind", "Never edit these by hand.");
    sandbox.note("billing", "when: write billing/\naction: remind", "Round half to even.");
    for (path, decision) in [("gen/a.ts", "deny"), ("billing/a.ts", "")] {
        assert_ne!(sandbox.read(path).text, "");
        sandbox.prompt("Go on");
        assert_eq!(sandbox.write(path, "x").decision, decision, "{path}");
    }
}

#[test]
fn a_rule_on_replies_holds_once_a_prompt() {
    let sandbox = Sandbox::new();
    sandbox.note("plain", "when: reply\nmatch: absolutely right\naction: remind", "No flattery.");
    for _ in 0..2 {
        sandbox.prompt("That is wrong");
        assert_has(&sandbox.reply("You are absolutely right.").text, "No flattery.");
        let again = sandbox.reply("You are absolutely right.");
        assert_eq!(again.text, "");
        assert_has(&again.notice, "still goes against");
    }
}

fn with_agents_rule() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.start("first");
    sandbox.ran("npm ci", true, "");
    sandbox.prompt("No npm");
    remember(&sandbox, json!({ "text": "Use pnpm.", "kind": "correction", "when": "run npm" }));
    sandbox
}

#[test]
fn the_server_saves_a_hard_rule_only_as_it_was_shown() {
    let sandbox = with_agents_rule();
    let hard = json!({ "id": "use-pnpm", "action": "deny" });
    assert_has(&tool(&sandbox, "remember", hard.clone()).unwrap_err(), "only the user");
    let question = sandbox.hook("PreToolUse", &call(REMEMBER, hard.clone()));
    assert_eq!(question.decision, "ask");
    assert_has(
        &question.text,
        "[use-pnpm] (deny), for this project?\nUse pnpm.\nBlocks running `npm`.\nIt would have triggered 1 time",
    );
    sandbox.assert_verdicts("remind", &["npm ci"]);
    assert!(
        tool(
            &sandbox,
            "remember",
            json!({ "id": "use-pnpm", "action": "deny", "when": "run git" })
        )
        .is_err()
    );
    tool(&sandbox, "remember", hard).unwrap();
    sandbox.assert_verdicts("deny", &["npm ci"]);
    remember(&sandbox, json!({ "id": "use-pnpm", "action": "tell", "text": "Either will do." }));
    sandbox.assert_verdicts("deny", &["npm ci"]);
}

#[test]
fn a_no_or_an_absent_user_approves_nothing() {
    let sandbox = with_agents_rule();
    let hard = json!({ "id": "use-pnpm", "action": "deny" });
    let mut fields = call(REMEMBER, hard.clone());
    sandbox.hook("PreToolUse", &fields);
    fields["tool_response"] = json!("The user doesn't want to proceed with this tool use.");
    sandbox.hook("PostToolBatch", &json!({ "tool_calls": [fields] }));
    assert!(tool(&sandbox, "remember", hard.clone()).is_err());

    // A yes is for the note as it was shown.
    sandbox.hook("PreToolUse", &call(REMEMBER, hard.clone()));
    tool(&sandbox, "remember", json!({ "id": "use-pnpm", "when": "run git" })).unwrap();
    assert!(tool(&sandbox, "remember", hard.clone()).is_err());
    sandbox.prompt("Go on");

    let sandbox = sandbox.with("CLAUDE_CODE_SESSION_ATTENDED", "0");
    assert_eq!(sandbox.hook("PreToolUse", &call(REMEMBER, hard.clone())).decision, "allow");
    assert!(tool(&sandbox, "remember", hard).is_err());
}

#[test]
fn a_yes_moves_a_note_to_every_project_but_never_replaces_a_guard() {
    let sandbox = with_agents_rule();
    let wider = json!({ "id": "use-pnpm", "scope": "global" });
    assert_has(
        &sandbox.hook("PreToolUse", &call(REMEMBER, wider.clone())).text,
        "for all your projects",
    );
    remember(&sandbox, wider);
    let notes = sandbox.json(&["list"]);
    assert_eq!((notes.as_array().unwrap().len(), &notes[0]["scope"]), (1, &json!("global")));

    let guard = json!({ "id": "loses-work", "text": "Be careful.", "when": "run nothing", "action": "deny" });
    assert_eq!(sandbox.hook("PreToolUse", &call(REMEMBER, guard.clone())).decision, "allow");
    assert_has(&tool(&sandbox, "remember", guard).unwrap_err(), "built in");
}

#[test]
fn a_correction_that_is_repeated_brings_the_offer_of_a_hard_rule() {
    let sandbox = with_agents_rule();
    let again = |text| {
        remember(&sandbox, json!({ "text": text, "kind": "correction", "when": "run npm" })).1
    };
    assert_eq!(again("Use pnpm here.").text, "");
    sandbox.prompt("I said pnpm");
    assert_has(&again("Install with pnpm, never npm.").text, r#"id "use-pnpm" and action "deny""#);
}
