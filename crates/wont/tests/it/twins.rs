//! Notes that repeat, resemble or contradict each other.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn only_the_same_words_are_merged_and_a_likeness_is_pointed_out() {
    let sandbox = Sandbox::new();
    for (first, second) in [
        ("Redis replaces Memcached.", "Redis is replaced by Memcached."),
        ("The seed must be run.", "The seed has been run."),
        ("No endpoints need a token.", "Not all endpoints need a token."),
    ] {
        sandbox.wont(&["remember", first]);
        let saved = sandbox.wont(&["remember", second]);
        assert!(saved.starts_with("Saved"), "{saved}");
        assert_has(&saved, first);
        assert_has(&sandbox.wont(&["remember", &first.to_lowercase()]), "Already known");
    }
    sandbox.wont(&["maintain"]);
    let notes = sandbox.json(&["list"]);
    let active = notes.as_array().unwrap().iter().filter(|note| note["status"] == "active");
    assert_eq!(active.count(), 6);
}

#[test]
fn the_same_words_with_other_keys_are_another_note() {
    for [first, second] in [
        ["when: run git push\nif: branch main", "when: run git push\nif: branch release"],
        ["when: run git push", "when: run git push\nunless: --dry-run"],
        ["when: run git push\naction: deny", "when: run git push\naction: remind"],
        ["kind: convention\ncites: README.md", "kind: convention\ncites: docs/"],
        ["kind: convention", "kind: convention\ncites: docs/"],
        ["kind: task\ndue: 2027-03-01", "kind: task\ndue: 2027-04-01"],
    ] {
        let sandbox = Sandbox::new();
        for keys in [first, second, second] {
            let note = format!("---\n{keys}\n---\nAsk before pushing.\n");
            assert!(sandbox.run(&["remember", "--file", "-"], note.as_bytes()).status.success());
        }
        let texts: Vec<String> = sandbox.note_texts().into_values().collect();
        assert_eq!(texts.len(), 2, "{second}");
        assert_has(&texts[0], &format!("{first}\n---"));
        assert_has(&texts[1], &format!("{second}\n---"));
    }
}

#[test]
fn a_contradiction_is_told_to_the_writer_and_in_the_briefing() {
    let mut sandbox = Sandbox::new();
    sandbox.wont(&["remember", "--id", "old", "The dev server runs on port 3000."]);
    let unrelated = sandbox.wont(&["remember", "The admin server runs on port 5000."]);
    assert!(!(unrelated + &sandbox.start("one").text).contains("contradict"));
    let saved = sandbox.wont(&["remember", "--id", "new", "The dev server runs on port 4000."]);
    assert_has(&saved, "It may contradict [old]");
    assert_has(&sandbox.start("two").text, "seem to contradict each other");
}
