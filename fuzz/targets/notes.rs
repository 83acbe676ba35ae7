//! A note's file: read with its examples, changed a key at a time, and written back.

#![cfg_attr(fuzzing, no_main)]

use wont_core::note::{NoteText, links, slug};
use wont_fuzz::plain_and_windows;

wont_fuzz::target!(check);

fn check(input: &[u8]) {
    let (plain, windows) = plain_and_windows(input);
    let name = slug(&plain);
    assert!(!name.is_empty() && !name.contains(['/', '\\', '.']), "{name}");
    any_text_can_be_stored(&plain);

    assert_eq!(NoteText::new(&plain), NoteText::new(&windows));
    let note = match wont_guards::validate(&plain) {
        Ok(note) => note,
        Err(error) => return assert!((1..=plain.lines().count() + 1).contains(&error.line)),
    };
    links(&note.body);
    if let Some(words) = note.spec.in_words(note.until) {
        assert!(words.ends_with('.'), "{words}");
    }
    assert!(!note.summary.contains(char::is_control));

    let mut text = NoteText::new(&plain).expect("the text of a note");
    // Front matter without a key is not read as YAML, so its comments may hold what YAML refuses.
    if text.keys().next().is_none() && plain.starts_with("---") {
        return;
    }
    text.set("added", &note.summary);
    let changed =
        wont_guards::validate(&text.to_string()).expect("setting a key leaves a valid note");
    assert_eq!((&changed.spec, &changed.body), (&note.spec, &note.body));
}

/// As a value it comes back the same, and as a body it never turns into keys.
fn any_text_can_be_stored(text: &str) {
    let read_back = |note: &NoteText| NoteText::new(&note.to_string()).expect("what was written");
    let mut note = NoteText::from_body(text);
    assert_eq!(read_back(&note).body().trim(), text.trim());
    note.set("match", text);
    assert_eq!(read_back(&note).list("match"), [text]);
}
