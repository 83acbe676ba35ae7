use serde_json::json;

use super::hook_of;
use crate::sandbox::{Sandbox, assert_has, call};

#[test]
fn a_tool_that_fails_meets_the_rules_and_one_that_never_ran_does_not() {
    let mut sandbox = Sandbox::new();
    sandbox.note("failed", "when: fail\nmatch: '.'", "Look before you try again.");
    for (error, has_failed) in [
        ("Could not find oldString in the file.", true),
        ("File not found: cart.js", true),
        ("The user rejected permission to use this specific tool call.", false),
        ("The user has specified a rule which prevents you from using this tool call.", false),
        ("Tool execution aborted", false),
    ] {
        sandbox.session.push('x');
        let mut fields = call("edit", json!({"filePath": "cart.js", "oldString": "a"}));
        fields["error"] = json!(error);
        let answer = hook_of("opencode", &sandbox, "PostToolUseFailure", &fields);
        assert_eq!(answer.contains("Look before"), has_failed, "{error}");
    }
}

#[test]
fn install_tells_of_the_wait_for_npm() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.wont(&["install", "--agent", "opencode"]), "from npm");
    assert!(!sandbox.wont(&["install", "--agent", "gemini"]).contains("from npm"));
}
