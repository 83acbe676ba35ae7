//! Failures that stop nothing are logged, and `doctor` shows them.

use std::fs;

use crate::sandbox::{Sandbox, assert_has};

fn log_of(sandbox: &Sandbox) -> String {
    fs::read_to_string(wont_store::log::file(&sandbox.folders())).unwrap_or_default()
}

#[test]
fn a_session_that_goes_well_logs_nothing() {
    let mut sandbox = Sandbox::new();
    sandbox.note("cents", "kind: decision\ncites: README.md", "Totals are whole cents.");
    sandbox.start("first");
    sandbox.prompt("Round the totals in the cart module");
    sandbox.write("cart.py", "total = 1");
    sandbox.stop();
    sandbox.hook("SessionEnd", &serde_json::json!({}));
    assert_eq!(log_of(&sandbox), "");
}

#[test]
fn doctor_shows_why_a_job_failed() {
    let mut sandbox = Sandbox::new();
    sandbox.put(sandbox.data().join("state.db/in-the-way"), "");
    sandbox.start("first");
    let report = String::from_utf8(sandbox.run(&["doctor"], b"").stdout).unwrap();
    assert_has(report.split_once("Last errors").unwrap().1, "ERROR upkeep failed: ");
}

#[test]
fn the_switch_adds_each_call_to_git_without_its_arguments() {
    let sandbox = Sandbox::new().with("WONT_LOG", "debug");
    sandbox.put("merger-with-globex.md", "unsaved");
    sandbox.propose("rm merger-with-globex.md");
    let log = log_of(&sandbox);
    assert_has(&log, "DEBUG git status took ");
    assert!(!log.contains("globex"), "{log}");
}

#[test]
fn the_log_is_redacted() {
    let sandbox = Sandbox::new();
    let token = ["ghp_", "Zx81kQm3Vb7LpT0aHs5dJw9RcY2nE6uFg4Ki"].concat();
    wont_store::log::append(&sandbox.folders(), &format!("now WARN cannot read {token}")).unwrap();
    let log = log_of(&sandbox);
    assert!(log.contains("[redacted]") && !log.contains(&token), "{log}");
}

#[test]
fn the_log_stays_within_its_size() {
    let sandbox = Sandbox::new();
    let folders = sandbox.folders();
    for number in 0..1000 {
        wont_store::log::append(&folders, &format!("now WARN {number} {}", "word ".repeat(300)))
            .unwrap();
    }
    let sizes =
        fs::read_dir(&folders.cache).unwrap().map(|file| file.unwrap().metadata().unwrap().len());
    assert!(sizes.sum::<u64>() < (1 << 20) + 4096);
    assert!(wont_store::log::last_errors(&folders, 1)[0].starts_with("now WARN 999 "));
}
