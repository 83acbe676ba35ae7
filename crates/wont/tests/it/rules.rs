//! Triggers and the four actions, through the hook.

use serde_json::json;

use crate::sandbox::{Answer, Sandbox, assert_has, call};

#[test]
fn run_sees_commands_and_never_text() {
    let sandbox = Sandbox::new();
    sandbox.note(
        "pnpm",
        "when: [run npm, run git push --force]\nunless: DRY=1\naction: deny",
        "Not here.",
    );
    for command in [
        "cd web && CI=1 npm ci",
        "sudo bash -c 'npm i'",
        "echo $(npm bin)",
        "git -C . push origin side --force",
        "DRY=1 ls; npm ci",
    ] {
        assert_has(&sandbox.propose(command).text, "[pnpm]: Not here.");
    }
    for command in [
        "grep npm README.md",
        "pnpm add x",
        "git commit -m 'drop npm ci'",
        "git stash push --force",
        "DRY=1 npm ci",
    ] {
        assert_eq!(sandbox.propose(command), Answer::default(), "{command}");
    }
}

#[test]
fn write_holds_whichever_tool_changes_the_file() {
    let sandbox = Sandbox::new();
    sandbox.put("gen/api.ts", "x\n");
    sandbox.commit("chore: generate");
    sandbox.note("generated", "when: write gen/*.ts\naction: deny", "Change the schema instead.");
    let file = sandbox.project.join("gen/api.ts");
    for call in [
        call("Write", json!({ "file_path": file, "content": "y" })),
        call("Edit", json!({ "file_path": file, "old_string": "x", "new_string": "y" })),
        call("NotebookEdit", json!({ "notebook_path": file, "new_source": "y" })),
    ] {
        assert_eq!(sandbox.hook("PreToolUse", &call).decision, "deny");
    }
    for command in [
        "echo y > gen/api.ts",
        "cd gen && date | tee -a api.ts",
        "sed -i s/x/y/ gen/*.ts",
        "cat <<E >gen/new.ts\ny\nE",
        "mv gen/api.ts a",
        "rm -r gen",
        "cp README.md gen/api.ts",
    ] {
        assert_has(&sandbox.propose(command).text, "[generated]");
    }
    for command in ["cat gen/api.ts", "sed s/x/y/ gen/api.ts > out.ts", "echo y > /tmp/gen/api.ts"]
    {
        assert_eq!(sandbox.propose(command).decision, "", "{command}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_no_way_around_a_rule() {
    let sandbox = Sandbox::new();
    sandbox.put("gen/api.ts", "x\n");
    std::os::unix::fs::symlink("gen/api.ts", sandbox.project.join("alias.ts")).unwrap();
    std::os::unix::fs::symlink("gen", sandbox.project.join("other")).unwrap();
    sandbox.note("generated", "when: write gen/\naction: deny", "No.");
    assert_eq!(sandbox.write("alias.ts", "y").decision, "deny");
    assert_eq!(sandbox.write("other/api.ts", "y").decision, "deny");
    assert!(!sandbox.propose("rm alias.ts").text.contains("[generated]"));
}

#[test]
fn match_fires_on_what_a_change_brings_in_and_unless_sees_the_whole_file() {
    let sandbox = Sandbox::new();
    sandbox.note("no-any", "when: write *.ts !*.test.ts\nmatch: '\\bas any\\b'\nunless: allow-any\naction: deny\nbreaks: ['x as any', 'src/a.ts: x as any']\nkeeps: ['a.test.ts: x as any', 'x as Anything']", "Type it.");
    sandbox.put("old.ts", "a as any;\nb as number;\n");
    sandbox.put("allowed.ts", "// allow-any\nb as number;\n");
    let edit = |name: &str, new: &str| {
        let input = json!({ "file_path": sandbox.project.join(name), "old_string": "number", "new_string": new });
        sandbox.hook("PreToolUse", &call("Edit", input))
    };
    assert_has(&edit("old.ts", "any").text, "Found `as any` in old.ts.");
    assert_eq!(edit("old.ts", "string").decision, "");
    assert_eq!(edit("allowed.ts", "any").decision, "");
    assert_eq!(sandbox.write("old.ts", "// moved\na as any;\n").decision, "");
    assert_eq!(sandbox.propose("git mv old.ts new.ts").decision, "");
    assert_eq!(sandbox.propose("sed -i 's/a/c as any/' old.ts").decision, "deny");
    assert_eq!(sandbox.propose("echo 'c as any' > /tmp/x && mv /tmp/x new.ts").decision, "deny");
}

#[test]
fn create_edit_read_and_tool_are_told_apart() {
    let sandbox = Sandbox::new();
    sandbox.note("no-new-docs", "when: create *.md\naction: deny", "No new pages.");
    sandbox.note("frozen", "when: edit *.lock\naction: deny", "Frozen.");
    sandbox.note("private", "when: read .env\naction: deny", "Private.");
    sandbox.note("no-web", "when: tool web*\nmatch: example\\.org\naction: deny", "Offline.");
    assert_eq!(
        [sandbox.write("NOTES.md", "x").decision, sandbox.write("README.md", "x").decision],
        ["deny", ""]
    );
    assert_eq!(
        [sandbox.write("a.lock", "x").decision, sandbox.write("a.lock", "y").decision],
        ["", "deny"]
    );
    assert_eq!(
        sandbox
            .hook(
                "PreToolUse",
                &call("Read", json!({ "file_path": sandbox.project.join("web/.env") }))
            )
            .decision,
        "deny"
    );
    assert_eq!(sandbox.propose("cat .env").decision, "deny");
    let fetch =
        |url: &str| sandbox.hook("PreToolUse", &call("WebFetch", json!({ "url": url }))).decision;
    assert_eq!([fetch("https://example.org"), fetch("https://example.com")], ["deny", ""]);
}

#[test]
fn tell_is_said_once_until_compaction() {
    let sandbox = Sandbox::new();
    sandbox.note("slow", "when: run make", "Use -j8.");
    assert_eq!(
        sandbox.propose("make"),
        Answer { text: "Wont [slow]: Use -j8.".into(), ..Answer::default() }
    );
    assert_eq!(sandbox.propose("make"), Answer::default());
    sandbox.hook("SessionStart", &json!({ "source": "compact" }));
    assert_has(&sandbox.propose("make").text, "-j8");
}

#[test]
fn remind_turns_back_a_whole_batch_for_each_agent() {
    let mut sandbox = Sandbox::new();
    sandbox.note("careful", "kind: correction\nwhen: run deploy\naction: remind", "Staging first.");
    assert_has(&sandbox.start("first").text, "Staging first.");
    assert_eq!(
        [sandbox.propose("deploy a").decision, sandbox.propose("deploy b").decision],
        ["deny", "deny"]
    );
    sandbox.end_batch();
    assert_eq!(sandbox.propose("deploy a").decision, "");
    let mut in_subagent = call("Bash", json!({ "command": "deploy c" }));
    in_subagent["agent_id"] = json!("a1");
    assert_eq!(sandbox.hook("PreToolUse", &in_subagent).decision, "deny");
    sandbox.hook("PreCompact", &json!({ "trigger": "auto" }));
    assert_eq!(sandbox.propose("deploy a").decision, "deny");
}

#[test]
fn reading_a_file_counts_as_its_reminder() {
    let sandbox = Sandbox::new();
    sandbox.note("money", "when: write src/pay.rs\naction: remind", "Amounts are cents.");
    let read = sandbox.hook(
        "PreToolUse",
        &call("Read", json!({ "file_path": sandbox.project.join("src/pay.rs") })),
    );
    assert_eq!(
        (read.decision.as_str(), read.text.as_str()),
        ("", "Wont [money]: Amounts are cents.")
    );
    sandbox.end_batch();
    assert_eq!(sandbox.write("src/pay.rs", "x"), Answer::default());
}

#[test]
fn a_yes_covers_one_rule_and_target_and_after_three_sessions_an_exception_is_offered() {
    let mut sandbox = Sandbox::new();
    sandbox.note("reset", "when: run resetdb\naction: ask", "This drops data.");
    for session in ["a", "b", "c"] {
        sandbox.start(session);
        let reset = call("Bash", json!({ "command": "resetdb dev" }));
        assert_eq!(sandbox.hook("PreToolUse", &reset).decision, "ask");
        assert_eq!(sandbox.propose("resetdb dev").decision, "ask");
        sandbox.hook("PostToolUse", &reset);
        assert_eq!(
            [sandbox.propose("resetdb dev").decision, sandbox.propose("resetdb prod").decision],
            ["", "ask"]
        );
        assert_eq!(
            sandbox.stop().notice.contains("wont mute reset --target 'resetdb dev'"),
            session == "c"
        );
    }
    sandbox.wont(&["mute", "reset", "--target", "resetdb dev"]);
    sandbox.start("d");
    assert_eq!(
        [sandbox.propose("resetdb dev").decision, sandbox.propose("resetdb prod").decision],
        ["", "ask"]
    );
    assert_eq!(
        sandbox.with("CLAUDE_CODE_SESSION_ATTENDED", "0").propose("resetdb prod").decision,
        "deny"
    );
}

#[test]
fn the_strictest_action_wins_and_every_reason_is_given() {
    let sandbox = Sandbox::new();
    for action in ["tell", "remind", "ask", "deny"] {
        sandbox.note(
            action,
            &format!("when: run ship\naction: {action}"),
            &format!("Reason to {action}."),
        );
    }
    sandbox.note("draft", "when: run ship\naction: deny\nstatus: draft", "Unproven.");
    assert_eq!(sandbox.json(&["check", "ship it"])["verdict"], "deny");
    let answer = sandbox.propose("ship it");
    assert_eq!((answer.decision.as_str(), answer.text.matches("Reason to").count()), ("deny", 4));
    assert!(!answer.text.contains("Unproven"));
}

#[test]
fn a_call_gets_at_most_three_lessons_and_two_other_notes() {
    let sandbox = Sandbox::new();
    for number in 0..4 {
        for kind in ["lesson", "fact"] {
            sandbox.put(
                format!(".wont/notes/{kind}{number}.md"),
                format!("---\nkind: {kind}\nwhen: run make\n---\nA {kind}."),
            );
        }
    }
    let told = |answer: Answer| {
        (answer.text.matches("A lesson").count(), answer.text.matches("A fact").count())
    };
    assert_eq!([told(sandbox.propose("make")), told(sandbox.propose("make"))], [(3, 2), (1, 2)]);
}

#[test]
fn fail_and_prompt_notes_are_told_at_their_moment() {
    let sandbox = Sandbox::new();
    sandbox.note(
        "port",
        "when: fail\nmatch: EADDRINUSE\nbreaks: 'listen EADDRINUSE'",
        "Stop the dev server first.",
    );
    sandbox.note("release", "when: prompt\nmatch: (?i)release", "Releases need a changelog.");
    assert_eq!(sandbox.ran("grep EADDRINUSE log", true, "EADDRINUSE").text, "");
    assert_has(&sandbox.ran("node server.js", false, "listen EADDRINUSE :3000").text, "dev server");
    assert_eq!(sandbox.prompt("<task-notification>Release built</task-notification>").text, "");
    assert_has(&sandbox.prompt("Cut a Release").text, "changelog");
}

#[test]
fn a_changed_note_applies_when_promised() {
    let sandbox = Sandbox::new();
    let rule = |program: &str| format!("---\nwhen: run {program}\naction: deny\n---\nNo.");
    sandbox.put(".wont/notes/tools/a.md", rule("one"));
    assert_eq!(sandbox.propose("one").decision, "deny");
    sandbox.put(".wont/notes/tools/a.md", rule("two"));
    sandbox.prompt("go on");
    assert_eq!(sandbox.propose("two").decision, "deny");
    sandbox.put(".wont/notes/tools/a.md", rule("three"));
    sandbox.ran("git pull", true, "");
    assert_eq!(sandbox.propose("three").decision, "deny");
    sandbox.put(".wont/notes/tools/a.md", rule("four"));
    sandbox.hook(
        "PostToolUse",
        &call(
            "Write",
            json!({ "file_path": sandbox.project.join(".wont/notes/tools/a.md"), "content": "" }),
        ),
    );
    assert_eq!([sandbox.propose("four").decision, sandbox.propose("three").decision], ["deny", ""]);
}

#[test]
fn mute_and_the_variable_switch_rules_off() {
    let mut sandbox = Sandbox::new();
    sandbox.note("pnpm", "when: run npm\naction: deny", "Use pnpm.");
    sandbox.start("first");
    sandbox.wont(&["mute", "pnpm", "--session"]);
    assert_eq!(sandbox.propose("npm ci").decision, "");
    sandbox.start("second");
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
    sandbox.wont(&["mute"]);
    let start = sandbox.start("third");
    assert_eq!((start.text.as_str(), start.notice.contains("muted")), ("", true));
    assert_eq!(sandbox.propose("npm ci").decision, "");
    sandbox.wont(&["undo"]);
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
    assert_eq!(sandbox.with("WONT_OFF", "1").propose("npm ci"), Answer::default());
}

#[test]
fn what_a_script_changed_is_found_afterwards() {
    let sandbox = Sandbox::new();
    sandbox.put("earlier.py", "print(1)\n");
    std::fs::File::open(sandbox.project.join("earlier.py"))
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    sandbox.note("no-print", "when: write *.py\nmatch: print\\(\naction: deny", "Use the logger.");
    let generate = call("Bash", json!({ "command": "python3 generate.py" }));
    sandbox.hook("PreToolUse", &generate);
    sandbox.put("made.py", "print(2)\n");
    let answer = sandbox.hook("PostToolUse", &generate);
    assert_has(
        &answer.text,
        "Found `print(` in made.py. The last command changed made.py, which breaks this.",
    );
    assert_eq!(sandbox.json(&["status"])["files"], json!(["made.py"]));
}

#[test]
fn an_answer_is_short_however_many_rules_fire() {
    let mut sandbox = Sandbox::new();
    for number in 0..300 {
        let text = format!("---\nwhen: commit\naction: deny\n---\n{}", "Not yet. ".repeat(60));
        sandbox.put(format!(".wont/notes/rule-{number}.md"), text);
    }
    sandbox.start("first");
    let answer = sandbox.propose("git commit -m Fix");
    assert!(answer.decision == "deny" && answer.text.len() <= 8000, "{}", answer.text.len());
    assert_has(&answer.text, " more lines.\nThe call was refused.");
}
