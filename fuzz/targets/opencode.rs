//! A session that OpenCode stored. The first line is a message, and each further line is one of its parts.

#![cfg_attr(fuzzing, no_main)]

use std::fs;

use jiff::Timestamp;
use wont_agents::transcript::{Item, Reader, recognise};
use wont_fuzz::handle;

wont_fuzz::target!(check);

const HEADER: &str = r#"{"id": "ses_1", "directory": "/home/you/shop"}"#;

fn check(input: &[u8]) {
    let storage = tempfile::tempdir().expect("a scratch folder");
    let write = |name: &str, text: &[u8]| {
        let path = storage.path().join(name);
        fs::create_dir_all(path.parent().expect("a folder")).expect("room for a folder");
        fs::write(&path, text).expect("room for a file");
        path
    };
    let file = write("session/shop/ses_1.json", HEADER.as_bytes());
    let mut lines = input.split(|byte| *byte == b'\n').take(8);
    write("message/ses_1/msg_1.json", lines.next().unwrap_or_default());
    for (number, part) in lines.enumerate() {
        write(&format!("part/msg_1/prt_{number}.json"), part);
    }
    let (_, decoder) =
        recognise(&file, HEADER.as_bytes(), Timestamp::UNIX_EPOCH).expect("memory can be read");
    for item in Reader::new(HEADER.as_bytes(), 0, decoder).flatten() {
        if let Item::Event { event, .. } = item {
            assert_eq!(event.session, "ses_1");
            handle(&event);
        }
    }
}
