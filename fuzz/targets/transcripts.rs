//! A transcript of Claude Code, Codex or Gemini CLI, whichever its first line says.

#![cfg_attr(fuzzing, no_main)]

use std::path::Path;

use jiff::Timestamp;
use wont_agents::transcript::{Item, Reader, recognise};
use wont_core::event::Event;
use wont_core::learning::recurring::{recurrences, sightings};
use wont_core::past_tasks::Cutter;
use wont_fuzz::plain_and_windows;

wont_fuzz::target!(check);

fn check(input: &[u8]) {
    let (events, resume) = read(input, 0);
    recurrences(sightings(&events));
    Cutter::cut(Default::default(), &events);
    assert!(resume == 0 || input[resume - 1] == b'\n', "reading goes on at the start of a line");
    assert!(read(input, resume).1 >= resume);

    let (plain, windows) = plain_and_windows(input);
    assert_eq!(read(plain.as_bytes(), 0).0, read(windows.as_bytes(), 0).0);
}

/// The events from `offset` on, and where to go on reading.
fn read(text: &[u8], offset: usize) -> (Vec<Event>, usize) {
    let file = Path::new("/nowhere/chats/session.jsonl");
    let (_, decoder) = recognise(file, text, Timestamp::UNIX_EPOCH).expect("memory can be read");
    let mut reader = Reader::new(&text[offset..], offset as u64, decoder);
    let events = reader.by_ref().flatten().filter_map(|item| match item {
        Item::Event { event, .. } => Some(*event),
        Item::Title { .. } => None,
    });
    (events.collect(), reader.resume() as usize)
}
