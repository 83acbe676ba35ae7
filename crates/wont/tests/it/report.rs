//! The report's figures. A real browser tests its page.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn only_a_rule_that_forbids_something_has_breaks() {
    let mut sandbox = Sandbox::new();
    sandbox.start("first");
    sandbox.ran("npm ci", true, "");
    sandbox.write("src/db/pool.js", "1");
    sandbox.note("pnpm", "kind: correction\nwhen: run npm", "Use pnpm.");
    sandbox.note("pool", "when: write src/db/**", "The pool is shared.");
    let report = sandbox.json(&["report"]);
    let charted = |place: usize| {
        let rule = &report["rules"][place];
        (rule["id"].as_str().unwrap(), rule["chart"].is_object())
    };
    assert_eq!([charted(0), charted(1)], [("pnpm", true), ("pool", false)]);
    assert_eq!(report["figures"][2]["value"], "1");
}

#[test]
fn a_report_replaces_only_a_report_and_a_dash_is_standard_output() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.error(&["report", "README.md"]), "is no report");
    assert_eq!(std::fs::read_to_string(sandbox.project.join("README.md")).unwrap(), "Shop\n");
    for _ in 0..2 {
        sandbox.wont(&["report", "page.html"]);
    }
    assert!(sandbox.wont(&["report", "-"]).starts_with("<!doctype html>"));
    assert!(!sandbox.project.join("-").exists());
}
