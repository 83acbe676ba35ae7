use serde_json::{Value, json};

use crate::sandbox::{Answer, Sandbox, assert_has, call};

const INVITATION: &str = "the user stopped you at `npm install left-pad`";

fn reject(sandbox: &Sandbox, mut call: Value, words: &str) -> Answer {
    sandbox.hook("PreToolUse", &call);
    call["tool_response"] = json!(format!(
        "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, \
         the new_string was NOT written to the file). To tell you how to proceed, the user said:\n{words}"
    ));
    sandbox.hook("PostToolBatch", &json!({ "tool_calls": [call] }))
}

fn install() -> Value {
    call("Bash", json!({ "command": "npm install left-pad" }))
}

#[test]
fn a_rejected_call_becomes_the_example_of_the_rule_against_it() {
    let sandbox = Sandbox::new();
    assert_has(&reject(&sandbox, install(), "We use pnpm").text, INVITATION);
    assert!(!sandbox.prompt("Go on").text.contains(INVITATION));
    sandbox.agent_remembers(json!({ "text": "Use pnpm.", "when": "run npm", "action": "remind" }));
    sandbox.agent_remembers(json!({ "text": "Never yarn.", "when": "run yarn" }));
    assert_has(&sandbox.wont(&["show", "use-pnpm"]), "- npm install left-pad");
    assert!(!sandbox.wont(&["show", "never-yarn"]).contains("breaks"));
}

#[test]
fn an_interrupt_is_brought_up_once_at_the_next_prompt() {
    let sandbox = Sandbox::new();
    let interrupt = || sandbox.hook("Interrupt", &json!({ "reason": "stop" }));
    sandbox.hook("PreToolUse", &install());
    interrupt();
    assert_has(&sandbox.prompt("No, pnpm").text, INVITATION);
    // This turn made no call.
    interrupt();
    assert!(!sandbox.prompt("Go on").text.contains("stopped you"));
}

#[test]
fn a_no_to_a_rules_own_question_invites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.note("npm", "when: run npm\naction: ask", "Ask first.");
    assert_eq!(reject(&sandbox, install(), "Not now").text, "");
}

#[test]
fn a_stopped_call_leaves_no_secret() {
    let (sandbox, key) = (Sandbox::new(), concat!("ghp_", "u8Kq2Zr7Lw0Xb4Nd9Tc1Vf6Hs3Ym5Pj8AeGi"));
    let command = format!("curl -H 'Authorization: token {key}' example.com");
    assert!(
        !reject(&sandbox, call("Bash", json!({ "command": command })), "No").text.contains(key)
    );
    sandbox.agent_remembers(json!({ "text": "Use gh.", "when": "run curl" }));
    assert!(sandbox.traces_of(key).is_empty());
}
