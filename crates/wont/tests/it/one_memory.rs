//! The client's memory and instructions, and Wont's notes, are one memory.

use std::fs;

use serde_json::{Value, json};

use crate::agent_tools::tool;
use crate::holding::remember;
use crate::sandbox::{Answer, Sandbox, assert_has, call};

const FACT: &str = "package_manager.md";

/// A file of the project's auto memory.
fn memory(sandbox: &Sandbox, name: &str) -> String {
    let slug = sandbox.project.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    format!("../.claude/projects/{slug}/memory/{name}")
}

/// Writes a file as the Write tool would, and gives the hook's answer to the result.
fn write(sandbox: &Sandbox, path: &str, content: &str) -> Answer {
    let file =
        path.strip_prefix("../").map_or(sandbox.project.join(path), |rest| sandbox.home.join(rest));
    let earlier = fs::read_to_string(&file).ok();
    let mut fields = call("Write", json!({ "file_path": file, "content": content }));
    fields["tool_response"] = json!({ "type": if earlier.is_some() { "update" } else { "create" }, "originalFile": earlier });
    sandbox.put(file, content);
    sandbox.hook("PostToolUse", &fields)
}

fn fact(kind: &str, text: &str) -> String {
    format!("---\nname: a\ndescription: b\nmetadata:\n  type: {kind}\n---\n{text}\n")
}

fn active(sandbox: &Sandbox) -> Vec<Value> {
    let notes = sandbox.json(&["list"]);
    notes
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["status"] == "active")
        .map(|it| it["text"].clone())
        .collect()
}

#[test]
fn the_clients_memory_becomes_a_note_that_follows_it() {
    let mut sandbox = Sandbox::new();
    let answer =
        write(&sandbox, &memory(&sandbox, FACT), &fact("feedback", "Use pnpm, never npm."));
    assert_has(&answer.text, r#"call `remember` with id "package-manager""#);
    assert_has(&answer.notice, "Saved [package-manager]: Use pnpm, never npm.");
    assert_eq!(
        write(&sandbox, &memory(&sandbox, "MEMORY.md"), "- [pnpm](package_manager.md)\n"),
        Answer::default()
    );
    remember(&sandbox, json!({ "id": "package-manager", "when": "run npm" }));
    assert!(!sandbox.start("second").text.contains("pnpm"));
    assert!(!sandbox.prompt("Install the packages with pnpm or npm").text.contains("never npm"));

    write(&sandbox, &memory(&sandbox, FACT), &fact("feedback", "Use bun now."));
    assert_has(&sandbox.propose("npm ci").text, "Use bun now.");
    assert_eq!(sandbox.json(&["import", &memory(&sandbox, "")])["sources"][0]["notes"], json!([]));
    sandbox.put(memory(&sandbox, FACT), fact("feedback", "Use deno now."));
    sandbox.start("third");
    assert_eq!(active(&sandbox), ["Use deno now."]);
    fs::remove_file(sandbox.project.join(memory(&sandbox, FACT))).unwrap();
    assert!(!sandbox.start("fourth").text.contains("deno"));
    assert_eq!(sandbox.propose("npm ci"), Answer::default());
}

#[test]
fn a_plain_fact_asks_for_no_trigger_and_a_plan_is_no_fact() {
    let sandbox = Sandbox::new();
    assert_eq!(
        write(&sandbox, &memory(&sandbox, FACT), &fact("user", "She is new to Rust.")).text,
        ""
    );
    write(&sandbox, &memory(&sandbox, FACT), &fact("user", "She knows Rust well."));
    write(&sandbox, "../.claude/plans/a.md", "Never mind the tests.");
    write(&sandbox, "../.claude/projects/-other/memory/a.md", "The other client pays late.");
    assert_eq!(active(&sandbox), ["She knows Rust well."]);
}

#[test]
fn a_correction_that_is_saved_both_ways_is_one_note() {
    let note = json!({ "text": "Install with pnpm.", "kind": "correction", "when": "run npm" });
    let said = fact("feedback", "Use pnpm to install, never npm.");
    let sandbox = Sandbox::new();
    remember(&sandbox, note.clone());
    assert_eq!(write(&sandbox, &memory(&sandbox, FACT), &said).text, "");
    assert_eq!(active(&sandbox).len(), 1);

    let sandbox = Sandbox::new();
    write(&sandbox, &memory(&sandbox, FACT), &said);
    remember(&sandbox, note);
    assert_eq!(active(&sandbox).len(), 1);
    sandbox.assert_verdicts("remind", &["npm ci"]);
}

#[test]
fn a_rule_that_the_user_made_hard_outlasts_the_file() {
    let sandbox = Sandbox::new();
    write(&sandbox, &memory(&sandbox, FACT), &fact("feedback", "Use pnpm, never npm."));
    remember(&sandbox, json!({ "id": "package-manager", "when": "run npm", "action": "deny" }));
    write(&sandbox, &memory(&sandbox, FACT), &fact("feedback", "Anything goes."));
    assert_eq!(active(&sandbox), ["Use pnpm, never npm."]);
}

#[test]
fn the_agent_cannot_have_a_note_follow_a_file_of_its_choice() {
    let sandbox = Sandbox::new();
    tool(&sandbox, "remember", json!({ "id": "a", "text": "A.", "follows": "~/.netrc" })).unwrap();
    assert!(!sandbox.wont(&["show", "a"]).contains("follows"));
}

#[test]
fn a_line_added_to_an_instruction_file_is_followed_too() {
    let mut sandbox = Sandbox::new();
    let start = "# Shop\r\n\r\n- Totals are cents.\r\n";
    sandbox.put("CLAUDE.md", start);
    let answer = write(&sandbox, "CLAUDE.md", &format!("{start}- Never push to main.\r\n"));
    assert_has(&answer.text, r#"id "never-push-main""#);
    assert!(!sandbox.start("second").text.contains("Never push"));
    write(
        &sandbox,
        "CLAUDE.md",
        "# Shop\n\n- Totals are whole cents.\n- Never push to main or dev.\n",
    );
    assert_eq!(active(&sandbox), ["Never push to main or dev."]);

    sandbox.git("switch -c older");
    sandbox.put("CLAUDE.md", start);
    sandbox.start("third");
    assert_eq!(active(&sandbox).len(), 1);
    sandbox.git("switch main");
    write(&sandbox, "CLAUDE.md", start);
    let document: String = (0..9).map(|number| format!("- Step {number}.\n")).collect();
    write(&sandbox, "AGENTS.md", &document);
    assert_eq!(active(&sandbox).len(), 0);
}

#[test]
fn instructions_for_some_paths_are_told_where_the_client_does_not_load_them() {
    let sandbox = Sandbox::new();
    sandbox.put(
        ".claude/rules/api/a.md",
        "\u{feff}---\r\npaths: [\"api/**\"]\r\n---\r\nUse the envelope.\r\n",
    );
    sandbox.put(".claude/rules/all.md", "Be brief.\n");
    for folder in ["billing", "tax", "hidden"] {
        sandbox.put(format!("{folder}/CLAUDE.md"), "Whole cents.\n");
    }
    sandbox.put(".claude/settings.json", r#"{"claudeMdExcludes": ["**/hidden/CLAUDE.md"]}"#);
    assert_eq!(
        sandbox.write("api/a.txt", "x").text,
        "Wont: .claude/rules/api/a.md has instructions for this file:\nUse the envelope."
    );
    assert_has(&sandbox.propose("cat billing/deep/a.txt").text, "Whole cents.");
    assert_eq!(sandbox.read("tax/a.txt").text, "");
    for path in ["api/b.txt", "billing/a.txt", "tax/a.txt", "hidden/a.txt", "a.txt"] {
        assert_eq!(sandbox.write(path, "x").text, "", "{path}");
    }
    sandbox.hook("SessionStart", &json!({ "source": "compact" }));
    assert_has(&sandbox.write("tax/a.txt", "y").text, "Whole cents.");
}

#[test]
fn after_a_compaction_the_users_restrictions_come_back_as_they_were_said() {
    let sandbox = Sandbox::new();
    sandbox.prompt("Fix the totals. Don't push anything, and leave the invoices alone.");
    sandbox.prompt("Why does it never end? The log says:\n```\nDo not call this twice\n```");
    sandbox.prompt("OK, you can push now. You can take a break.");
    sandbox.prompt("yes");
    let briefing = sandbox.hook("SessionStart", &json!({ "source": "compact" })).text;
    let quotations = briefing.split_once("took it back:\n").unwrap().1;
    assert_eq!(
        quotations,
        "- \"Don't push anything, and leave the invoices alone.\"\n- \"OK, you can push now.\""
    );
}

#[test]
fn a_rule_goes_along_when_its_source_moves_or_comes_back() {
    let sandbox = Sandbox::new();
    let [old, new] = ["npm.md", "b.md"].map(|name| sandbox.home.join(&memory(&sandbox, name)[3..]));
    write(&sandbox, &memory(&sandbox, "npm.md"), &fact("feedback", "Never use npm."));
    remember(&sandbox, json!({ "id": "npm", "when": "run npm" }));
    fs::rename(&old, &new).unwrap();
    sandbox.ran(&format!("mv {} {}", old.display(), new.display()), true, "");
    sandbox.assert_verdicts("remind", &["npm ci"]);

    let [other, line] = ["- Never push on Fridays.\n", "- Never deploy on Fridays.\n"];
    sandbox.put("CLAUDE.md", other);
    write(&sandbox, "CLAUDE.md", &[other, line].concat());
    remember(&sandbox, json!({ "text": "Never deploy on Fridays.", "when": "run deploy" }));
    write(&sandbox, "CLAUDE.md", other);
    sandbox.assert_verdicts("pass", &["deploy"]);
    write(&sandbox, "CLAUDE.md", &[line, other].concat());
    sandbox.assert_verdicts("remind", &["deploy"]);
    assert_eq!(active(&sandbox).len(), 2);
}

#[test]
fn a_fact_on_the_same_subject_takes_over_no_rule() {
    let sandbox = Sandbox::new();
    remember(
        &sandbox,
        json!({ "text": "Never run the migrations by hand.", "kind": "correction", "when": "run migrate" }),
    );
    write(
        &sandbox,
        &memory(&sandbox, FACT),
        &fact("project", "Dana reviews all migrations and never works Fridays."),
    );
    assert_eq!(active(&sandbox).len(), 2);
}
