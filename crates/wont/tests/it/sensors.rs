//! Sensors, with a stand-in for `gh` and a bare repository for a remote.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::sandbox::{Sandbox, assert_has};

const GH: &str = r#"echo called >> "$HOME/calls"
case $1 in
run) echo '[{"workflowName":"Lint","headSha":"abcdef12345","status":"completed","conclusion":"success"},
  {"workflowName":"Tests","headSha":"abcdef12345","status":"completed","conclusion":"failure"},
  {"workflowName":"Deploy","headSha":"0123456789a","status":"completed","conclusion":"failure"}]' ;;
pr) echo '[{"number":9,"title":"Bump\u001b[2J it","headRefName":"bump","isDraft":true,"reviewDecision":""},
  {"number":7,"title":"Refunds","headRefName":"main","isDraft":false,"reviewDecision":"CHANGES_REQUESTED"}]' ;;
esac"#;

/// Without jobs a start reads the sensors itself, and so has them in its briefing.
fn strict_with_gh(script: &str) -> Sandbox {
    let sandbox = Sandbox::new().without_jobs();
    let gh = sandbox.home.join("bin/gh");
    sandbox.put(&gh, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(gh, fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}/bin:{}", sandbox.home.display(), std::env::var("PATH").unwrap());
    sandbox
        .with("PATH", &path)
        .with("WONT_PROFILE", "strict")
        .with("WONT_NOW", "2027-03-01T10:00:00Z")
}

fn configure(sandbox: &Sandbox, sensors: &str) {
    sandbox.put(sandbox.home.join(".config/wont/config.toml"), format!("[sensors]\n{sensors}"));
}

#[test]
fn ci_and_pull_requests_are_told_once_and_cached() {
    let mut sandbox = strict_with_gh(GH);
    let text = sandbox.start("first").text;
    assert_has(&text, "- CI failed (Tests) on main at abcdef1.");
    assert_has(
        &text,
        "2 open pull requests: #7 \"Refunds\" (this branch) (changes requested), #9 \"Bump[2J it\" (draft)",
    );
    assert!(!sandbox.prompt("go on").text.contains("CI"));
    assert_has(&sandbox.start("second").text, "CI failed");
    assert_eq!(fs::read_to_string(sandbox.home.join("calls")).unwrap().lines().count(), 2);

    sandbox.put(
        sandbox.home.join("bin/gh"),
        format!("#!/bin/sh\n{}", GH.replace("failure", "success")),
    );
    let sandbox = sandbox.with("WONT_NOW", "2027-03-01T10:11:00Z");
    sandbox.stop();
    let news = sandbox.prompt("go on").text;
    assert!(news.contains("CI passed") && !news.contains("Refunds"), "{news}");
}

#[test]
fn new_commits_are_counted_and_the_repository_stays_as_it_is() {
    let mut sandbox = strict_with_gh("exit 1");
    sandbox.git("init --bare ../remote.git");
    sandbox.git("remote add origin ../remote.git");
    sandbox.git("push -u origin main");
    assert!(!sandbox.start("first").text.contains("Status checks"));
    sandbox.git("clone -b main ../remote.git ../theirs");
    for subject in ["One", "Two"] {
        sandbox.git(&format!("-C ../theirs commit --allow-empty -m {subject}"));
    }
    sandbox.git("-C ../theirs push");
    let state = |sandbox: &Sandbox| sandbox.git("count-objects -v") + &sandbox.git("for-each-ref");
    let before = state(&sandbox);
    sandbox = sandbox.with("WONT_NOW", "2027-03-01T11:00:00Z");
    assert_has(
        &sandbox.start("second").text,
        "origin/main has 2 new commits; the latest is \"Two\".",
    );
    assert!(state(&sandbox) == before && !sandbox.project.join(".git/FETCH_HEAD").exists());

    fs::remove_dir_all(sandbox.home.join("remote.git")).unwrap();
    let offline = sandbox.with("WONT_NOW", "2027-03-01T11:30:00Z").start("third");
    assert!(!offline.text.contains("Status checks") && offline.notice.is_empty(), "{offline:?}");
}

#[test]
fn own_commands_are_redacted_and_one_that_hangs_or_fails_is_left_out() {
    let mut sandbox = strict_with_gh("echo not json");
    let secret = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    sandbox.put(sandbox.home.join("day"), format!("9:00 Stand-up\n\n14:00 Rotate {secret}\n"));
    configure(
        &sandbox,
        "calendar = 'cat ~/day'\nslow = 'echo early; sleep 600'\nbad = 'echo oops; exit 1'",
    );
    let text = sandbox.start("first").text;
    assert_has(&text, "- calendar: 9:00 Stand-up; 14:00 Rotate");
    assert!(["early", "oops", "CI", &secret].iter().all(|part| !text.contains(part)), "{text}");
}

#[test]
fn nothing_runs_outside_the_strict_profile_or_from_a_repositorys_config() {
    let mut sandbox = strict_with_gh(GH).with("WONT_PROFILE", "standard");
    configure(&sandbox, "ci = ''\npulls = ''\nown = 'touch ~/own'");
    sandbox.put(".wont/config.toml", "[sensors]\ntheirs = 'touch ~/theirs'");
    let ran =
        |sandbox: &Sandbox| ["calls", "own", "theirs"].map(|name| sandbox.home.join(name).exists());
    sandbox.start("first");
    assert_eq!(ran(&sandbox), [false; 3]);
    sandbox = sandbox.with("WONT_PROFILE", "strict");
    sandbox.start("second");
    assert_eq!(ran(&sandbox), [false, true, false]);
}

#[test]
fn with_jobs_on_a_hook_only_repeats_what_the_job_read() {
    let sandbox = strict_with_gh(GH).with("WONT_BACKGROUND", "on");
    assert!(!sandbox.prompt("go on").text.contains("CI") && !sandbox.home.join("calls").exists());
    sandbox.wont(&["ingest", "--background"]);
    assert_has(&sandbox.prompt("go on").text, "CI failed");
}
