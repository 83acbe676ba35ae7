use serde_json::json;

use super::hook_of;
use crate::agents::{findings, in_gemini};
use crate::sandbox::{Sandbox, assert_has, call};

#[test]
fn its_sandbox_is_a_fault() {
    let mut sandbox = Sandbox::new();
    let user = sandbox.home.join(".gemini/settings.json");
    sandbox.put(&user, r#"{"tools": {"sandbox": "podman"}}"#);
    sandbox.wont(&["install", "--agent", "gemini"]);
    let (container, seatbelt) = (Some("runs none"), Some("from writing"));
    for (of_project, dotenv, variable, effect) in [
        (json!(null), "", "", container),
        (json!(false), "", "", None),
        (json!("docker"), "", "", container),
        (json!("sandbox-exec"), "", "", seatbelt),
        (json!(true), "", "", Some("`tools.sandbox`")),
        (json!({"enabled": true, "command": "runsc"}), "", "", container),
        (json!({"enabled": false, "command": "docker"}), "", "", None),
        (json!(true), "", "0", None),
        (json!(false), "", " Docker", container),
        (json!(false), "A=1\nexport GEMINI_SANDBOX=\"lxc\" # Safer", "", container),
        (json!(false), "# GEMINI_SANDBOX=docker\nGEMINI_SANDBOX_IMAGE=a", "", None),
        (json!(false), "GEMINI_SANDBOX=docker", "false", None),
    ] {
        sandbox.put(".gemini/settings.json", json!({"tools": {"sandbox": of_project}}).to_string());
        sandbox.put(".env", dotenv);
        sandbox = sandbox.with("GEMINI_SANDBOX", variable);
        match effect {
            Some(effect) => assert_has(&findings(&sandbox, "gemini", "fault"), effect),
            None => assert_eq!(findings(&sandbox, "gemini", "fault"), ""),
        }
    }
}

#[test]
fn transcripts_are_found_where_its_sandbox_keeps_them() {
    let sandbox = Sandbox::new();
    let folder = sandbox.home.join(".cache/.gemini/tmp/shop");
    let at = "2026-03-01T10:00:00Z";
    let first = json!({"sessionId": "boxed", "projectHash": "ab", "startTime": at});
    let prompt = json!({"id": "1", "timestamp": at, "type": "user", "content": "Paint the zebra"});
    sandbox.put(folder.join(".project_root"), sandbox.project.to_str().unwrap());
    sandbox
        .put(folder.join("chats/session-2026-03-01-boxed.jsonl"), format!("{first}\n{prompt}\n"));
    assert_eq!(sandbox.found(&["zebra"]), ["boxed"]);
}

#[test]
fn context_has_no_sign_that_it_would_escape_and_a_refusal_keeps_them() {
    let sandbox = Sandbox::new();
    sandbox.note("logs", "kind: correction", "Keep logs with `make <target> 2>&1`.");
    sandbox.note("quiet", "when: run make\naction: deny", "Run `just 2>&1`.");
    let briefing = in_gemini(&sandbox, "SessionStart", &json!({"source": "startup"}));
    assert_has(&briefing, "make ＜target＞ 2＞&1");
    assert_has(&briefing, "plain ASCII");
    assert!(!briefing.contains(['<', '>']), "{briefing}");
    let make = call("run_shell_command", json!({"command": "make"}));
    assert_has(&hook_of("gemini", &sandbox, "BeforeTool", &make), "just 2>&1");
}
