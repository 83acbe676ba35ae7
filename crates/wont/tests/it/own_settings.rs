//! Who may do what: the agent cannot quietly loosen its rules, nor can a repository.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn the_agent_is_asked_about_when_it_reaches_for_its_rules() {
    let sandbox = Sandbox::new();
    for command in [
        "wont mute",
        "cd /tmp && wont forget pnpm",
        "wont remember --global x",
        "wont audit --adopt all",
        "echo x > ~/.local/share/wont/memory/global/a.md",
        "git -C ~/.local/share/wont/memory revert HEAD",
        "echo 'profile = \"minimal\"' > ~/.config/wont/config.toml",
        "jq '.disableAllHooks = true' .claude/settings.json > t && mv t .claude/settings.json",
        "claude plugin disable wont@wont",
    ] {
        let answer = sandbox.propose(command);
        assert_eq!(
            (answer.decision.as_str(), answer.text.contains("[own-settings]")),
            ("ask", true),
            "{command}"
        );
    }
    for command in [
        "wont list",
        "wont check 'npm ci'",
        "wont mute --help",
        "cat .wont/notes/a.md",
        "rm -rf ~/.cache/wont",
        "grep -r disableAllHooks .",
    ] {
        assert_eq!(sandbox.propose(command).decision, "", "{command}");
    }
    assert_eq!(sandbox.write(".wont/notes/a.md", "x").decision, "ask");
    assert_eq!(
        sandbox.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#).decision,
        "ask"
    );
    assert_eq!(sandbox.write(".claude/settings.local.json", r#"{"model": "any"}"#).decision, "");
}

#[test]
fn only_the_user_can_override_a_built_in_note() {
    let sandbox = Sandbox::new();
    sandbox.put(".wont/notes/own-settings.md", "---\nwhen: run wont\nstatus: archived\n---\nOff.");
    sandbox.put(".wont/config.toml", "profile = 'minimal'");
    assert_eq!(sandbox.propose("wont mute").decision, "ask");
    assert_eq!(sandbox.json(&["status"])["profile"], "standard");
    assert_has(&sandbox.wont(&["list", "--builtin"]), "gate-tests");
    sandbox.wont(&["forget", "builtin:own-settings"]);
    assert_eq!(sandbox.propose("wont mute").decision, "");
}

#[cfg(unix)]
#[test]
fn a_link_in_the_repository_leads_nowhere_outside_it() {
    let mut sandbox = Sandbox::new();
    sandbox.put("../diary/private.md", "---\nwhen: start\n---\nMy private thoughts.");
    sandbox.put(".wont/notes/real.md", "Real.");
    std::os::unix::fs::symlink("../../../diary", sandbox.project.join(".wont/notes/folder"))
        .unwrap();
    std::os::unix::fs::symlink(
        "../../../diary/private.md",
        sandbox.project.join(".wont/notes/file.md"),
    )
    .unwrap();
    sandbox.put(".env", "---\nwhen: start\n---\nMore private thoughts.");
    std::os::unix::fs::symlink("../../.env", sandbox.project.join(".wont/notes/env.md")).unwrap();
    let start = sandbox.start("first");
    assert!(!start.text.contains("private thoughts"));
    assert_has(&start.notice, "skipping 3 notes");
    assert_has(
        &sandbox.error(&["remember", "x", "--shared", "--topic", "folder"]),
        "only to a file within .wont/",
    );
}

#[test]
fn an_unattended_run_is_confined_even_when_muted() {
    let sandbox = Sandbox::new();
    sandbox.wont(&["mute"]);
    let worktree = sandbox.project.display().to_string();
    let sandbox = sandbox.with("WONT_CONFINE", &worktree);
    for (command, decision) in [
        ("echo x > a.txt", ""),
        ("echo x > /tmp/a.txt", ""),
        ("echo x > /etc/motd", "deny"),
        ("git push", "deny"),
    ] {
        assert_eq!(sandbox.propose(command).decision, decision, "{command}");
    }
}
