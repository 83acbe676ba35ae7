//! Onboarding.

use serde_json::json;

use crate::agent_tools::tool;
use crate::sandbox::{Sandbox, assert_has};

fn web_shop() -> Sandbox {
    let sandbox = Sandbox::new();
    let manifest = json!({ "scripts": { "test": "vitest", "build": "vite build" }, "dependencies": { "react": "19" } });
    sandbox.put("package.json", manifest.to_string());
    sandbox.put("pnpm-lock.yaml", "");
    for file in ["cart/sum", "cart/tax", "payments/card", "ui/list", "ui/author"] {
        sandbox.put(format!("src/{file}.ts"), "");
        sandbox.commit(&format!("feat: {file}"));
    }
    sandbox
}

#[test]
fn the_scan_is_saved_once_and_asks_by_size() {
    let sandbox = web_shop();
    let report = sandbox.json(&["init"]);
    assert_eq!(
        (&report["test_command"], &report["build_command"]),
        (&json!("pnpm test"), &json!("pnpm run build"))
    );
    assert_eq!(report["critical_paths"], json!([{ "path": "src/payments/", "why": "money" }]));
    assert_eq!(report["modules"][0], json!({ "name": "src/cart/", "source_files": 2 }));
    assert_has(&sandbox.wont(&["brief"]), "Stack: TypeScript, react. Test with `pnpm test`.");
    assert_has(&sandbox.wont(&["show", "stack"]), "a prefix and a colon");
    assert_eq!(sandbox.git("status --porcelain"), "");

    sandbox.wont(&["edit", "stack", "--text", "My own words."]);
    (0..300).for_each(|n| sandbox.put(format!("src/ui/{n}.ts"), ""));
    let again = sandbox.json(&["init"]);
    let asked = |report: &serde_json::Value| report["questions"].as_array().unwrap().len();
    assert_eq!((asked(&report), asked(&again)), (4, 7));
    assert_has(&sandbox.wont(&["show", "stack"]), "My own words.");
}

#[test]
fn a_workspace_is_tested_whole() {
    let sandbox = Sandbox::new();
    sandbox.put("Cargo.toml", "[package]\nname = \"shop\"\n[workspace]\nmembers = [\"cart\"]\n");
    sandbox.put("cart/Cargo.toml", "[package]\nname = \"cart\"\n");
    sandbox.put("cart/src/lib.rs", "");
    sandbox.put("examples/web/package.json", "{\"scripts\": {\"test\": \"jest\"}}");
    sandbox.put("examples/web/index.js", "");
    let packages =
        json!([{ "folder": "", "test": "cargo test --workspace", "build": "cargo build" }]);
    assert_eq!(sandbox.json(&["init"])["packages"], packages);
}

#[test]
fn an_empty_project_gets_no_placeholder() {
    let sandbox = Sandbox::new();
    sandbox.wont(&["init"]);
    assert_eq!(sandbox.json(&["list"]), json!([]));
}

#[test]
fn shared_takes_the_projects_notes_and_leaves_the_users() {
    let sandbox = web_shop();
    for (id, topic) in [("brief", "onboarding"), ("user", "you")] {
        tool(
            &sandbox,
            "remember",
            json!({ "id": id, "topic": topic, "kind": "profile", "text": id }),
        )
        .unwrap();
    }
    assert!(!sandbox.wont(&["init", "--shared"]).contains("What is this project"));
    let shared = "?? .wont/notes/onboarding/brief.md\n?? .wont/notes/onboarding/stack.md\n";
    assert_eq!(sandbox.git("status --porcelain -uall"), shared);
}

#[test]
fn it_is_offered_once_and_only_to_a_person() {
    let mut sandbox = Sandbox::new().with("CLAUDE_CODE_SESSION_ATTENDED", "0");
    assert!(!sandbox.start("a").notice.contains("/wont:init"));
    sandbox.variables.pop();
    assert_has(&sandbox.start("b").notice, "/wont:init");
    assert!(!sandbox.start("c").notice.contains("/wont:init"));
}
