//! Searching notes and history, and reading what was found.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Transcript;

fn with_history() -> Sandbox {
    let sandbox = Sandbox::new().with("WONT_NOW", "2026-03-12T12:00:00Z").with("TZ", "UTC");
    for (session, day, file) in
        [("january", "2026-01-05", "src/pool.rs"), ("recent", "2026-03-04", "src/queue.rs")]
    {
        Transcript::new(&sandbox, session, day)
            .user("Debug the pipeline timeout.")
            .write(file, "const LIMIT: u8 = 40;")
            .agent(&format!("The limit in {file} was too low.\u{1b}[2J"))
            .save(&sandbox);
    }
    sandbox
}

#[test]
fn a_note_is_found_as_it_is_now() {
    let sandbox = Sandbox::new();
    sandbox.note(
        "printers",
        "kind: lesson",
        "Label printers jam.\n\nZebra ones drop the rewind command.",
    );
    assert_eq!(sandbox.found(&["rewinding"]), ["printers"]);
    sandbox.wont(&["edit", "printers", "--text", "Label printers jam.\n\nDymo ones fade."]);
    assert_eq!(
        [sandbox.found(&["rewinding"]).len(), sandbox.found(&["dymo", "--kind", "lesson"]).len()],
        [0, 1]
    );
    assert!(sandbox.found(&["dymo", "--kind", "task"]).is_empty());
    sandbox.wont(&["forget", "printers"]);
    assert!(sandbox.found(&["dymo"]).is_empty());
}

#[test]
fn filters_and_times_choose_among_sessions() {
    let sandbox = with_history();
    for (args, expected) in [
        (&["pipeline timeout last week"][..], &["recent", "january"][..]),
        (&["pipeline timeout in January"], &["january", "recent"]),
        (&["what did we work on last week?"], &["recent"]),
        (&["find the pipeline session where nothing matches"], &[]),
        (&["timeout", "--since", "2026-02-01"], &["recent"]),
        (&["timeout", "--until", "last month"], &["january"]),
        (&["timeout", "--file", "./src/pool.rs"], &["january"]),
        (&["--file", "qu*.rs"], &["recent"]),
        (&["timeout", "--kind", "note"], &[]),
        (&["\"timeout pipeline\""], &[]),
    ] {
        assert_eq!(sandbox.found(args), expected, "{args:?}");
    }
    assert_has(&sandbox.error(&["recall", "x", "--since", "soon"]), "2027-03-01");
}

#[test]
fn a_weak_hit_looks_weak_and_chance_in_a_long_history_is_nothing() {
    let sandbox = with_history();
    let unrelated =
        "kubernetes ingress certificate renewal timeout in the staging cluster's vault sidecar";
    let nearest = sandbox.wont(&["recall", unrelated]);
    assert!(nearest.starts_with("Nothing fits well."), "{nearest}");
    assert_has(&nearest, "2026-03-04  (weak match)");
    assert_eq!(sandbox.json(&["recall", unrelated])[0]["weak"], true);

    let mut long = Transcript::new(&sandbox, "long", "2026-02-01");
    for number in 0..40 {
        long = long
            .user(&format!("Post {number} was drafted, and its preview rendered. ").repeat(500));
    }
    long.save(&sandbox);
    assert_has(&sandbox.wont(&["recall", unrelated]), "Nothing found.");
    assert_eq!(sandbox.json(&["recall", "pipeline timeout"])[0]["weak"], false);
}

#[test]
fn a_hit_says_when_it_was_and_whether_its_files_have_changed() {
    let sandbox = with_history();
    sandbox.put("src/pool.rs", "const LIMIT: u8 = 80;");
    let hit = || sandbox.wont(&["recall", "pool limit", "--limit", "1"]);
    let expected = "january@180  2026-01-05  Debug the pipeline timeout.\n  Concluded: The limit in src/pool.rs was too low.[2J\n  Changed: src/pool.rs · Tests: not run after the last change\n";
    assert_eq!(hit(), format!("{expected}  May be stale; changed since: src/pool.rs\n"));
    // A checkout gives the file a new time, and maybe other line ends.
    sandbox.put("src/pool.rs", "const LIMIT: u8 = 40;\r\n");
    assert_eq!(hit(), expected);
}

#[test]
fn show_pages_through_a_session_around_a_hit() {
    let sandbox = Sandbox::new();
    let chatter =
        |transcript: Transcript, _| transcript.user("Go on.").agent(&"Still looking. ".repeat(50));
    let start = (0..30)
        .fold(Transcript::new(&sandbox, "long-session", "2026-03-02").user("Begin."), chatter);
    (0..30)
        .fold(start.call("Bash", json!({"command": "zebractl flush"}), "flushed"), chatter)
        .save(&sandbox);
    let page =
        sandbox.wont(&["show", sandbox.json(&["recall", "zebractl"])[0]["show"].as_str().unwrap()]);
    assert_has(&page, "ran: zebractl flush\n>     → flushed");
    assert!(!page.contains("Begin.") && page.contains("it goes on: show long-ses@"), "{page}");
    assert!(!sandbox.wont(&["show", "long"]).contains("zebractl"));
    assert_has(&sandbox.wont(&["show", "long", "--full"]), "zebractl");
}

#[test]
fn what_wont_said_is_not_indexed() {
    let sandbox = Sandbox::new();
    Transcript::new(&sandbox, "echo", "2026-03-02")
        .user("Hello there.<system-reminder>Wont [x]: okapi</system-reminder>")
        .call("Bash", json!({"command": "cd web && wont list"}), "okapi")
        .call("mcp__plugin_wont_wont__recall", json!({"query": "okapi"}), "okapi")
        .save(&sandbox);
    assert_eq!([sandbox.found(&["hello"]).len(), sandbox.found(&["okapi"]).len()], [1, 0]);
}

#[test]
fn sessions_that_ask_a_question_leave_room_for_the_note_that_answers_it() {
    let sandbox = Sandbox::new();
    let question = "why do the zebra label printers lose the rewind command?";
    sandbox.note("zebra", "kind: lesson", "Zebra firmware drops a rewind while it is cold.");
    for n in 0..15 {
        Transcript::new(&sandbox, &format!("asking-{n}"), "2026-03-02")
            .user(question)
            .save(&sandbox);
    }
    assert_eq!(sandbox.found(&[question])[2], "zebra");
}

#[test]
fn a_prompt_finds_a_changed_note_and_leaves_the_index_to_the_job() {
    let sandbox = Sandbox::new();
    sandbox.note("labels", "kind: fact", "Zebra label printers lose the rewind command.");
    sandbox.wont(&["ingest", "--background"]);
    sandbox.wont(&["edit", "labels", "--text", "Okapi feeders jam on wet pellets."]);
    let is_indexed = |word| {
        let search = sandbox.home.join(".cache/wont/search");
        sandbox.traces_of(word).iter().any(|file| file.starts_with(&search))
    };
    assert!(!sandbox.prompt("Why do zebra label printers lose it?").text.contains("labels"));
    assert_has(&sandbox.prompt("Why do the okapi feeders jam?").text, "wet pellets");
    assert!(is_indexed("rewind") && !is_indexed("pellets"));
}
