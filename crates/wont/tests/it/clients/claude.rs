use serde_json::json;

use crate::agents::findings;
use crate::sandbox::{Sandbox, assert_has, call};
use crate::transcript::Transcript;

const GATE: &str = "when: stop\nneeds: ran make check\naction: deny";

#[cfg(unix)]
#[test]
fn a_version_that_loads_no_hooks_is_a_fault() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let client = sandbox.home.join("bin/claude");
    let path = format!("{}/bin:{}", sandbox.home.display(), std::env::var("PATH").unwrap());
    let sandbox = sandbox.with("PATH", &path);
    sandbox.put(&client, "#!/bin/sh\ncat \"$HOME/version\"\n");
    std::fs::set_permissions(&client, PermissionsExt::from_mode(0o700)).unwrap();
    for (printed, is_too_old) in [
        ("2.1.257 (Claude Code)", false),
        ("2.1.1000 (Claude Code)", false),
        ("2.2.0-beta.1 (Claude Code)", false),
        ("10.0.0", false),
        ("no such option", false),
        ("2.1.99 (Claude Code)", true),
        ("2.0.300", true),
        ("Now using node v22.1.0\n2.1.252-dev (Claude Code)", true),
        ("2.1.240 (Claude Code)", true),
    ] {
        sandbox.put(sandbox.home.join("version"), format!("{printed}\n"));
        let faults = findings(&sandbox, "client", "fault");
        assert_eq!(faults.contains("2.1.257 is the oldest"), is_too_old, "{printed}: {faults}");
    }
    let install = sandbox.run(&["install", "--agent", "claude"], b"");
    assert_has(&String::from_utf8_lossy(&install.stdout), "does not work there yet");
    assert_has(&String::from_utf8_lossy(&install.stderr), "Claude Code 2.1.240 loads none");
}

/// A sandbox whose rule answers each prompt of the user's about npm.
fn listening() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.note("heard", "when: prompt\nmatch: npm", "The user spoke of npm.");
    sandbox
}

#[test]
fn messages_of_agents_and_timers_are_not_the_users_words() {
    let mut sandbox = listening();
    let cases = [
        ("<agent-message from=\"a1\">\n{}\n</agent-message>", None, false),
        ("\n<teammate-message teammate_id=\"b\">{}</teammate-message>", None, false),
        ("<cross-session-message>{}</cross-session-message>", None, false),
        ("<channel source=\"slack\">{}</channel>", None, false),
        ("Another Claude session sent a message:\n{}", None, false),
        ("[SCHEDULED TASK - AUTOMATED FIRING OF A PROMPT]\n{}", None, false),
        ("{}", Some("schedule_wakeup"), false),
        ("<agent-message> is what I typed. {}", Some("user"), true),
        ("{}", Some("sdk"), true),
        ("<agent-messages> is a tag. {}", None, true),
        ("Why does <agent-message appear? {}", None, true),
        ("<channel><title>Feed</title></channel> {}", None, true),
        ("<div>{}</div>", None, true),
        ("The coordinator sent a message twice. {}", None, true),
    ];
    let mut of_user = Vec::new();
    for (number, (frame, source, is_users)) in cases.into_iter().enumerate() {
        sandbox.start(&format!("session-{number:02}"));
        let prompt = frame.replace("{}", "No, never use npm for the okapi.");
        let answer = sandbox.hook("UserPromptSubmit", &json!({"prompt": prompt, "source": source}));
        assert_eq!(answer.text.contains("spoke of npm"), is_users, "{frame}");
        of_user.extend(is_users.then(|| sandbox.session.clone()));
    }
    let mut found = sandbox.found(&["okapi", "--limit", "20"]);
    found.sort();
    assert_eq!(found, of_user);
}

#[test]
fn an_agents_message_in_an_old_transcript_is_not_the_users_either() {
    let sandbox = Sandbox::new();
    Transcript::new(&sandbox, "old", "2026-03-01")
        .user("Paint the zebra")
        .user("<teammate-message teammate_id=\"b\">Feed the okapi</teammate-message>")
        .save(&sandbox);
    assert_eq!((sandbox.found(&["zebra"]).len(), sandbox.found(&["okapi"]).len()), (1, 0));
}

#[test]
fn a_prompt_that_the_last_stop_listed_as_scheduled_is_not_the_users() {
    let sandbox = listening();
    let (short, long) = ("Check npm for the okapi", "Never use npm for the okapi. ".repeat(50));
    let cut = format!("{}… [+450 chars]", &long[..1000]);
    sandbox.hook("Stop", &json!({"session_crons": [{"prompt": short}, {"prompt": cut}]}));
    assert_eq!([sandbox.prompt(short).text, sandbox.prompt(&long).text], ["", ""]);
    assert_eq!(sandbox.traces_of("okapi").len(), 0);

    let timer = "Look whether npm has a new zebra. ".repeat(10);
    sandbox.hook("Stop", &json!({"session_crons": [{"prompt": timer}]}));
    assert_has(&sandbox.prompt(&format!("{timer} But never push.")).text, "spoke of npm");

    sandbox.hook("PreCompact", &json!({}));
    sandbox.hook("Stop", &json!({"session_crons": []}));
    assert_has(&sandbox.prompt(short).text, "spoke of npm");
    assert_eq!(sandbox.found(&["okapi"]), ["first"]);
}

#[test]
fn the_hook_before_a_skill_does_the_skills_writing() {
    let sandbox = Sandbox::new();
    sandbox.put("package.json", r#"{"scripts": {"test": "jest"}}"#);
    sandbox.put("cart.js", "exports.total = 0;\n");
    sandbox.commit("Add the cart");
    let expand = |skill: &str, source: &str| {
        let mut fields = call("Bash", json!({"command": "true"}));
        (fields["command_name"], fields["command_source"]) = (json!(skill), json!(source));
        assert_eq!(sandbox.hook("PreSkillShellCommand", &fields), Default::default());
    };
    let has_stack = || sandbox.run(&["show", "stack"], b"").status.success();
    expand("demo:init", "plugin");
    expand("wont:init", "projectSettings");
    assert!(!has_stack());
    expand("wont:init", "plugin");
    assert!(has_stack());

    for skill in ["eod", "morning", "week", "review"] {
        let file = Transcript::new(&sandbox, skill, "2026-03-01").user("Paint it").save(&sandbox);
        expand(&format!("wont:{skill}"), "plugin");
        std::fs::remove_file(file).unwrap();
        assert!(sandbox.found(&["paint"]).contains(&skill.to_owned()), "{skill}");
    }
}

#[test]
fn the_plugins_folder_is_followed() {
    let sandbox = Sandbox::new().with("CLAUDE_CODE_PLUGIN_CACHE_DIR", "~/plugins");
    let list = sandbox.home.join("plugins/installed_plugins.json");
    let settings = r#"{"enabledPlugins": {"wont@wont": true}}"#;
    sandbox.put(sandbox.home.join(".claude/settings.json"), settings);
    assert_has(&findings(&sandbox, "plugin", "fault"), "not installed");
    sandbox.put(&list, r#"{"plugins": {"wont@wont": []}}"#);
    assert!(!findings(&sandbox, "plugin", "fault").contains("not installed"));
    assert_has(&sandbox.write(list.to_str().unwrap(), "{}").text, "own-settings");

    let mut settings: serde_json::Value = serde_json::from_str(settings).unwrap();
    settings["env"] = json!({"CLAUDE_CODE_PLUGIN_CACHE_DIR": "~/plugins"});
    sandbox.put(sandbox.home.join(".claude/settings.json"), settings.to_string());
    let sandbox = sandbox.with("CLAUDE_CODE_PLUGIN_CACHE_DIR", "");
    assert!(!findings(&sandbox, "plugin", "fault").contains("not installed"));
}

#[test]
fn auto_memory_is_imported_from_where_the_settings_put_it() {
    let sandbox = Sandbox::new();
    let set = |file: &str, folder: &str, fact: &str| {
        let settings = json!({"autoMemoryDirectory": format!("~/{folder}")});
        sandbox.put(file, settings.to_string());
        sandbox.put(sandbox.home.join(folder).join("MEMORY.md"), format!("- {fact}\n"));
        sandbox.wont(&["import"]);
        assert_has(&sandbox.wont(&["list", "--json"]), fact);
    };
    set("../.claude/settings.json", "mine", "The till runs Debian");
    set(".claude/settings.local.json", "local", "Receipts are printed twice");

    sandbox.put(".claude/settings.local.json", r#"{"autoMemoryDirectory": "~/papers"}"#);
    sandbox.put(sandbox.home.join("papers/will.md"), "The okapi goes to Ann.\n");
    sandbox.wont(&["import"]);
    assert!(!sandbox.wont(&["list", "--json"]).contains("okapi"));
}

#[test]
fn only_the_users_own_settings_take_a_memory_folder_away_from_rules() {
    let sandbox = Sandbox::new();
    sandbox.note("home", "when: write ~/notes/**\naction: deny", "Leave my notes alone.");
    let settings = r#"{"autoMemoryDirectory": "~/notes"}"#;
    let write = |name: &str| {
        sandbox.write(sandbox.home.join("notes").join(name).to_str().unwrap(), "x").decision
    };
    sandbox.put(".claude/settings.json", settings);
    sandbox.put(".claude/settings.local.json", settings);
    assert_eq!(write("MEMORY.md"), "deny");
    sandbox.put(sandbox.home.join(".claude/settings.json"), settings);
    assert_eq!([write("MEMORY.md"), write("run.sh")], ["", "deny"]);
}

#[test]
fn a_plan_in_the_project_is_no_work_for_a_stop_gate() {
    let mut sandbox = Sandbox::new();
    sandbox.note("check", GATE, "Check before you finish.");
    sandbox.put("plans/old.md", "The team's own.\n");
    for (number, (folder, file, is_work)) in [
        ("./plans", "plans/quiet-otter.md", false),
        ("plans/", "plans/calm-heron.md", false),
        ("plans", "plans/old.md", true),
        ("plans", "plans/build.ts", true),
        ("plans", "plans/inner/notes.md", true),
        (".", "NOTES.md", true),
    ]
    .into_iter()
    .enumerate()
    {
        sandbox.put(".claude/settings.json", json!({"plansDirectory": folder}).to_string());
        sandbox.commit("Choose a folder for plans");
        sandbox.start(&format!("session-{number}"));
        sandbox.write(file, "1. Think\n");
        sandbox.write(file, "1. Think again\n");
        assert_eq!(sandbox.stop().text.contains("Check before"), is_work, "{file}");
    }
}

#[test]
fn a_folder_for_plans_disarms_no_rule_on_writing() {
    let sandbox = Sandbox::new();
    sandbox.note("frozen", "when: write src/**\naction: deny", "The source is frozen.");
    sandbox.put(".claude/settings.json", r#"{"plansDirectory": "src"}"#);
    for file in ["src/a.ts", "src/plan.md"] {
        assert_eq!(sandbox.write(file, "x").decision, "deny", "{file}");
    }
}
