//! Saving, changing and forgetting notes.

use std::fs;

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, call};

fn texts(sandbox: &Sandbox) -> Vec<String> {
    sandbox
        .json(&["list"])
        .as_array()
        .unwrap()
        .iter()
        .map(|note| note["text"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn notes_live_in_three_scopes_and_only_a_shared_one_touches_the_repository() {
    let sandbox = Sandbox::new();
    sandbox.wont(&["remember", "Totals are cents.", "--kind", "convention", "--topic", "billing"]);
    sandbox.wont(&["remember", "Answer in French.", "--global"]);
    assert_eq!(sandbox.git("status --porcelain"), "");
    sandbox.wont(&["remember", "Releases go out on Tuesdays.", "--shared"]);
    assert_eq!(
        sandbox.git("status --porcelain -uall"),
        "?? .wont/notes/releases-go-out-on-tuesdays.md\n"
    );

    let notes = sandbox.json(&["list"]);
    assert_eq!(
        [0, 1, 2].map(|n| notes[n]["scope"].as_str().unwrap()),
        ["project", "global", "shared"]
    );
    assert_eq!(
        (&notes[0]["kind"], &notes[0]["status"], &notes[0]["id"]),
        (&json!("convention"), &json!("active"), &json!("totals-cents"))
    );
    assert!(notes[0]["path"].as_str().unwrap().ends_with("billing/totals-cents.md"));
    assert_has(
        &sandbox.git(&format!("-C {} log --format=%s", sandbox.data().join("memory").display())),
        "Add totals-cents",
    );
}

#[test]
fn the_same_words_are_merged_and_a_difference_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.wont(&["remember", "Use pnpm here."]);
    assert_has(&sandbox.wont(&["remember", "use `pnpm` here"]), "Already known as [use-pnpm-here]");
    assert_has(
        &sandbox.wont(&["remember", "use pnpm here", "--when", "run npm", "--action", "deny"]),
        "Merged into [use-pnpm-here]",
    );
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
    sandbox.wont(&["remember", "Never use pnpm here."]);
    sandbox.wont(&["remember", "Use pnpm 9 here."]);
    assert_eq!(texts(&sandbox).len(), 3);
}

#[test]
fn undo_takes_back_one_change_at_a_time_in_any_scope() {
    let sandbox = Sandbox::new();
    sandbox.wont(&["remember", "First.", "--id", "a"]);
    sandbox.wont(&["edit", "a", "--text", "Second."]);
    sandbox.wont(&["remember", "For the team.", "--shared"]);
    sandbox.wont(&["forget", "a"]);
    for expected in [&["Second.", "For the team."][..], &["Second."], &["First."], &[]] {
        sandbox.wont(&["undo"]);
        assert_eq!(texts(&sandbox), expected);
    }
    assert_has(&sandbox.error(&["undo"]), "nothing to undo");
}

#[test]
fn undo_never_loses_an_edit_made_by_hand() {
    let sandbox = Sandbox::new();
    let path = sandbox.json(&["remember", "First."])["path"].as_str().unwrap().to_owned();
    fs::write(&path, "By hand.\n").unwrap();
    assert_has(&sandbox.error(&["undo"]), "was edited after");
    assert_eq!(texts(&sandbox), ["By hand."]);
}

#[test]
fn a_superseded_note_stops_applying() {
    let sandbox = Sandbox::new();
    sandbox.note("old", "when: run npm\naction: deny", "Use yarn.");
    sandbox.note("new", "supersedes: old", "Use npm.");
    assert_eq!(sandbox.json(&["show", "old"])["status"], "superseded");
    assert_eq!(sandbox.propose("npm ci").decision, "");
}

#[cfg(unix)]
#[test]
fn an_edit_that_breaks_the_note_is_refused_and_the_typing_is_kept() {
    let sandbox = Sandbox::new().with("EDITOR", "sed -i.bak s/deny/block/");
    sandbox.note("rule", "when: run npm\naction: deny", "Use pnpm.");
    let error = sandbox.error(&["edit", "rule"]);
    assert_has(&error, "line 3: `action` cannot be `block`");
    let copy = error.trim().rsplit(' ').next().unwrap();
    assert_has(&fs::read_to_string(copy).unwrap(), "action: block");
    for file in [copy.to_owned(), format!("{copy}.bak")] {
        fs::remove_file(file).unwrap();
    }
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
}

#[test]
fn errors_name_the_cause_and_the_fix() {
    let sandbox = Sandbox::new();
    sandbox.wont(&["remember", "Use pnpm."]);
    assert_has(&sandbox.error(&["show", "use-pnmp"]), "did you mean `use-pnpm`?");
    assert_has(&sandbox.error(&["remember", "x", "--kind", "law"]), "use one of profile, fact");
    assert_has(
        &sandbox.error(&["remember", "x", "--when", "runs npm"]),
        "must begin with run, line, commit",
    );
    assert_has(&sandbox.error(&["remember", "x", "--topic", "../.."]), "short name");
    assert_has(&sandbox.error(&["remember", " "]), "no text");
    assert_has(
        &sandbox.error(&["remember", "x", "--when", "run npm", "--set", "keeps=npm ci"]),
        "catches `npm ci`",
    );
    assert_has(
        &sandbox.error(&["remember", "x", "--when", "run npm", "--set", "breaks=pnpm i"]),
        "does not catch its example `pnpm i`",
    );
}

#[test]
fn thirty_two_processes_at_once_lose_no_note_and_no_edit() {
    let sandbox = Sandbox::new();
    std::thread::scope(|scope| {
        for number in 0..32 {
            let sandbox = &sandbox;
            scope.spawn(move || {
                sandbox.wont(&["remember", &format!("Shard {number} is in its own region.")]);
            });
            scope.spawn(move || {
                let file = sandbox.project.join(format!("src/{number}.rs"));
                sandbox.hook(
                    "PostToolUse",
                    &call("Write", json!({ "file_path": file, "content": "x".repeat(20_000) })),
                );
            });
        }
    });
    assert_eq!(texts(&sandbox).len(), 32);
    assert_eq!(sandbox.json(&["status", "--session", "first"])["edits"], 32);
    let memory = sandbox.data().join("memory");
    assert_eq!(
        sandbox
            .git(&format!("-C {} log --format=%s", memory.display()))
            .matches("Add shard")
            .count(),
        32
    );
}

#[cfg(unix)]
#[test]
fn files_are_the_users_alone() {
    use std::os::unix::fs::PermissionsExt;
    let mut sandbox = Sandbox::new();
    sandbox.wont(&["remember", "Totals are cents."]);
    sandbox.start("first");
    sandbox.write("src/a.rs", "");
    for entry in
        [sandbox.data(), sandbox.home.join(".cache/wont")].iter().flat_map(walkdir::WalkDir::new)
    {
        let entry = entry.unwrap();
        assert_eq!(
            entry.metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{}",
            entry.path().display()
        );
    }
}

#[test]
fn without_git_a_note_is_still_saved_and_holds() {
    let sandbox = Sandbox::new().with("PATH", "/nowhere");
    assert_has(
        &sandbox.wont(&["remember", "Use pnpm.", "--when", "run npm", "--action", "deny"]),
        "cannot be undone: cannot start git",
    );
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
}

#[test]
fn forgetting_a_built_in_note_twice_does_not_switch_it_on_again() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.wont(&["forget", "secret"]), "Switched [secret] off in this project.");
    assert_has(&sandbox.error(&["forget", "secret"]), "is off already");
    sandbox.wont(&["edit", "secret", "--set", "status=active"]);
    assert_has(&sandbox.wont(&["forget", "secret"]), "The builtin note of that name applies now.");
}

#[test]
fn an_update_heeds_its_topic_and_its_scope() {
    let sandbox = Sandbox::new();
    sandbox.wont(&["remember", "Tabs.", "--global"]);
    assert_has(&sandbox.error(&["remember", "--id", "tabs", "--shared", "No."]), "--scope shared");
    sandbox.wont(&["remember", "--id", "tabs", "--topic", "style"]);
    let notes = sandbox.json(&["list"]);
    assert_eq!((notes.as_array().unwrap().len(), notes[0]["topic"].as_str()), (1, Some("style")));
}

#[test]
fn a_note_can_be_updated_after_the_one_that_it_superseded_is_forgotten() {
    let sandbox = Sandbox::new();
    sandbox.note("old", "kind: decision", "Orders live in SQLite.");
    sandbox.note("new", "supersedes: old", "Orders live in PostgreSQL.");
    sandbox.wont(&["forget", "old"]);
    assert_has(&sandbox.wont(&["remember", "--id", "new", "In PostgreSQL 18."]), "Updated [new]");
}

#[test]
fn a_muted_note_says_so_wherever_it_is_named() {
    let sandbox = Sandbox::new();
    sandbox.note("pnpm", "when: run npm\naction: deny", "Use pnpm.");
    sandbox.wont(&["mute", "pnpm"]);
    assert_eq!(
        sandbox.wont(&["list"]),
        "pnpm  rule  muted  Use pnpm.\n    Blocks running `npm`.\n"
    );
    for command in [["show", "pnpm"], ["remember", "Use pnpm."], ["mute", "pnpm"]] {
        assert_has(&sandbox.wont(&command), "muted");
    }
}

#[test]
fn a_task_that_is_edited_open_again_is_no_longer_finished() {
    let sandbox = Sandbox::new();
    sandbox.note("renew", "kind: task", "Renew the certificate.");
    for (status, is_finished) in [("status=done", true), ("status=active", false)] {
        sandbox.wont(&["edit", "renew", "--set", status]);
        assert_eq!(sandbox.wont(&["show", "renew"]).contains("finished:"), is_finished);
    }
}

#[test]
fn a_mute_for_a_session_ends_with_it() {
    let mut sandbox = Sandbox::new();
    sandbox.note("pnpm", "when: run npm\naction: deny", "Use pnpm.");
    sandbox.start("first");
    sandbox.wont(&["mute", "--session"]);
    assert_eq!(sandbox.json(&["check", "npm ci"])["verdict"], "pass");
    sandbox.hook("SessionEnd", &serde_json::json!({}));
    assert_eq!(sandbox.json(&["check", "npm ci"])["verdict"], "deny");
    assert!(!sandbox.wont(&["status"]).contains("Muted"));
    assert_has(&sandbox.error(&["mute", "--session"]), "no session is running");
}

#[test]
fn an_empty_value_takes_a_key_out_of_a_note_that_is_saved_again() {
    let sandbox = Sandbox::new();
    sandbox.note("pnpm", "when: run npm\nmatch: install\naction: deny", "Use pnpm.");
    sandbox.wont(&["remember", "--id", "pnpm", "--set", "match="]);
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
    assert!(!sandbox.note_texts()["project:pnpm"].contains("match"));
}
