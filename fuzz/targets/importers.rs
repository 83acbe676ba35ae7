//! The files of other memory tools. The input is files parted by NUL, each with its path, from the
//! project, on its first line.

#![cfg_attr(fuzzing, no_main)]

use std::path::Path;

use wont_audit::import::Places;
use wont_fuzz::{FakeMachine, HOME, PROJECT, plain_and_windows};

wont_fuzz::target!(check);

fn check(input: &[u8]) {
    let (plain, _) = plain_and_windows(input);
    let files: Vec<_> = plain.split('\0').filter_map(|file| file.split_once('\n')).collect();
    let notes = import(&FakeMachine::new(files.iter().copied()));
    for note in &notes {
        if let Err(error) = wont_guards::validate(note) {
            assert!(error.message.contains("no text"), "{error}\n{note}");
        }
    }

    let texts: Vec<_> = files.iter().map(|(_, text)| text.replace('\n', "\r\n")).collect();
    let windows = files.iter().zip(&texts).map(|((path, _), text)| (*path, text.as_str()));
    assert_eq!(notes, import(&FakeMachine::new(windows)));
}

fn import(machine: &FakeMachine) -> Vec<String> {
    let home = Path::new(HOME);
    let places = Places {
        project: PROJECT.into(),
        origin: None,
        home: home.to_owned(),
        client: home.join(".claude"),
        auto_memory: home.join("memory"),
    };
    let mut found = wont_audit::import::find(machine, &places);
    found.extend(wont_audit::import::read(machine, &places, &home.join("stoner")));
    found.iter().flat_map(|tool| &tool.items).map(|item| item.text.to_string()).collect()
}
