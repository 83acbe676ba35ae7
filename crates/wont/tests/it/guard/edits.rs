//! File tools and patches that would take away the only copy of a file.

use serde_json::json;

use crate::sandbox::{Answer, Sandbox, assert_has, call};

fn diary() -> String {
    (1..40).map(|day| format!("Day {day}: counted {} crates by hand\n", day * 7)).collect()
}

fn write(sandbox: &Sandbox, path: &str, content: &str) -> Answer {
    let input = json!({"file_path": sandbox.project.join(path), "content": content});
    sandbox.hook("PreToolUse", &call("Write", input))
}

fn patch(sandbox: &Sandbox, body: &str) -> String {
    let input = json!({"command": format!("*** Begin Patch\n{body}\n*** End Patch\n")});
    let payload = sandbox.payload("PreToolUse", &call("apply_patch", input));
    Answer::of(&sandbox.run(&["hook", "--agent", "codex"], &payload)).decision
}

#[test]
fn a_write_is_asked_about_where_most_of_an_unsaved_text_goes() {
    let sandbox = Sandbox::new();
    sandbox.put("saved.md", diary());
    sandbox.put("tuned.md", diary());
    sandbox.put(".gitignore", "dist/\nprivate.md\n");
    sandbox.commit("docs: add the diaries");
    for path in ["notes.md", "private.md", "README.md", "dist/app.js"] {
        sandbox.put(path, diary());
    }
    sandbox.put("tuned.md", diary() + "Done.\n");
    sandbox.put(".nvmrc", "20\n");
    for path in ["notes.md", "private.md", "README.md"] {
        let answer = write(&sandbox, path, "# Summary\n");
        assert_eq!(answer.decision, "ask", "{path}");
        assert_has(&answer.text, &format!("{path}, of which git has no copy"));
    }
    for path in ["saved.md", "tuned.md", "dist/app.js", "new.md", ".nvmrc"] {
        assert_eq!(write(&sandbox, path, "22\n").decision, "", "{path}");
    }
    let reversed: String = diary().lines().rev().map(|line| format!("- {line}\n")).collect();
    for kept in [format!("# Diary\n{}More.\n", diary()), diary().replace('\n', " "), reversed] {
        assert_eq!(write(&sandbox, "notes.md", &kept).decision, "", "{kept}");
    }
}

#[test]
fn the_agent_may_write_its_own_draft_again_until_someone_else_adds_to_it() {
    let sandbox = Sandbox::new();
    sandbox.write("draft.md", &diary());
    assert_eq!(write(&sandbox, "draft.md", "Short.\n").decision, "");
    sandbox.put("draft.md", diary() + "The user's own thoughts.\n");
    assert_eq!(write(&sandbox, "draft.md", "Short.\n").decision, "ask");
}

#[test]
fn a_patch_may_rename_an_unsaved_file_but_not_delete_it() {
    let sandbox = Sandbox::new();
    sandbox.put("notes.md", diary());
    sandbox.put("photo.raw", [0xff, 0xfe, 0, 1]);
    let signed = |sign| diary().lines().map(|line| format!("{sign}{line}\n")).collect::<String>();
    for body in [
        "*** Delete File: notes.md".to_owned(),
        "*** Delete File: photo.raw".to_owned(),
        "*** Add File: notes.md\n+New".to_owned(),
        format!("*** Update File: notes.md\n@@\n{}+New", signed('-')),
    ] {
        assert_eq!(patch(&sandbox, &body), "deny", "{body}");
    }
    for body in [
        "*** Delete File: README.md".to_owned(),
        "*** Update File: notes.md\n*** Move to: diary.md\n@@\n-Day 1: counted 7 crates by hand\n+Day 1".to_owned(),
        format!("*** Delete File: notes.md\n*** Add File: notes.md\n{}+More", signed('+')),
        format!("*** Delete File: notes.md\n*** Add File: diary.md\n{}", signed('+')),
    ] {
        assert_eq!(patch(&sandbox, &body), "", "{body}");
    }
}

#[test]
fn no_credential_of_an_unsaved_file_is_dropped_unasked() {
    let sandbox = Sandbox::new();
    let settings =
        format!("{}DB_PASSWORD=harbour1gull\nPORT=3000\n", diary().replace("Day", "# Day"));
    sandbox.put(".gitignore", ".env\n");
    sandbox.put(".env", &settings);
    assert_eq!(write(&sandbox, ".env", &settings.replace("harbour1gull", "")).decision, "ask");
    assert_eq!(patch(&sandbox, "*** Update File: .env\n@@\n-DB_PASSWORD=harbour1gull"), "deny");
    assert_eq!(write(&sandbox, ".env", &settings.replace("3000", "3001")).decision, "");
    assert_eq!(patch(&sandbox, "*** Update File: .env\n@@\n PORT=3000\n+DEBUG=1"), "");
}
