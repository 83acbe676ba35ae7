//! What `undo` takes back, and changes that meet.

use serde_json::json;

use crate::agent_tools::tool;
use crate::sandbox::{Sandbox, assert_has};

fn ids(sandbox: &Sandbox) -> Vec<String> {
    sandbox.note_files().into_keys().collect()
}

fn agent_saves(sandbox: &Sandbox, id: &str) {
    tool(sandbox, "remember", json!({ "id": id, "text": format!("On {id}.") })).unwrap();
}

#[test]
fn undo_takes_back_what_the_user_was_told_it_would() {
    let sandbox = Sandbox::new();
    sandbox.note("cents", "kind: fact", "Totals are cents.");
    agent_saves(&sandbox, "seed");
    assert_has(&sandbox.wont(&["undo"]), "Add seed");

    assert_has(&sandbox.wont(&["forget", "cents"]), "`wont undo` brings it back");
    agent_saves(&sandbox, "pool");
    agent_saves(&sandbox, "port");
    assert_has(&sandbox.wont(&["undo"]), "Forget cents");
    assert_has(&sandbox.wont(&["undo", "pool"]), "Add pool");
    assert_eq!(ids(&sandbox), ["project:cents", "project:port"]);
    assert_has(&sandbox.error(&["undo", "pool"]), "no change to [pool]");
}

#[cfg(unix)]
#[test]
fn a_change_made_while_the_editor_is_open_is_merged_or_refused() {
    for (meanwhile, expected) in [
        ("edit cents --set priority=high", Some("priority: high\n---\nTotals are whole cents.")),
        ("edit cents --text Euros.", None),
        ("forget cents", None),
    ] {
        let sandbox = Sandbox::new();
        sandbox.note("cents", "kind: fact", "Totals are cents.");
        let wont = env!("CARGO_BIN_EXE_wont");
        let script =
            format!("'{wont}' {meanwhile}\nsed -i.old 's/are cents/are whole cents/' \"$1\"");
        sandbox.put("../editor.sh", script);
        let scratch = sandbox.home.display().to_string();
        let sandbox = sandbox.with("EDITOR", "sh ../editor.sh").with("TMPDIR", &scratch);
        match expected {
            Some(text) => {
                sandbox.wont(&["edit", "cents"]);
                assert_has(&sandbox.note_texts()["project:cents"], text);
            }
            None => {
                let error = sandbox.error(&["edit", "cents"]);
                let copy = error.trim_end().rsplit(' ').next().unwrap();
                assert_has(&std::fs::read_to_string(copy).unwrap(), "whole cents");
                assert!(sandbox.note_texts().values().all(|text| text.contains("Euros")));
            }
        }
    }
}

#[test]
fn a_restore_names_what_returns_brings_no_mute_back_and_can_be_undone() {
    for ending in [&["unmute"][..], &["undo"]] {
        let sandbox = Sandbox::new();
        sandbox.note("yarn", "when: run pnpm\naction: deny", "Use yarn.");
        sandbox.wont(&["mute", "loses-work"]);
        sandbox.wont(&["backup", "../old.tar.gz"]);
        sandbox.wont(ending);
        sandbox.wont(&["forget", "yarn"]);
        sandbox.note("pnpm", "when: run yarn\naction: deny", "Use pnpm.");

        let plan = sandbox.wont(&["restore", "../old.tar.gz", "--dry-run"]);
        assert_has(&plan, "Would restore 1 note");
        assert_has(&plan, "yarn.md, which you had forgotten");
        assert_eq!(ids(&sandbox), ["project:pnpm"]);

        assert_has(
            &sandbox.wont(&["restore", "../old.tar.gz"]),
            "yarn.md, which you had forgotten",
        );
        sandbox.put("README.md", "Unsaved\n");
        assert_eq!(sandbox.propose("git reset --hard").decision, "ask");
        assert_has(&sandbox.wont(&["undo"]), "Restore a backup");
        assert_eq!(ids(&sandbox), ["project:pnpm"]);
    }
}
