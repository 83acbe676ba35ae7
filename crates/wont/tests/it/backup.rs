//! `backup` and `restore`.

use std::fs;
use std::io::{Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use tar::{EntryType, Header};

use crate::machines::token;
use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Transcript;

const SENSITIVE: &str = "The merger with Initech closes in June.";

fn lived_in() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.note("pnpm", "when: run npm\naction: deny", "Use pnpm for the invoices app.");
    sandbox.wont(&["remember", "--global", "--id", "tabs", "I indent with tabs."]);
    sandbox.wont(&["mute", "long-plan"]);
    for (session, day) in [("billing", "2026-03-02"), ("rounding", "2026-03-09")] {
        let said = format!("The {session} of invoices is wrong.");
        Transcript::new(&sandbox, session, day).user(&said).agent("Fixed.").save(&sandbox);
    }
    sandbox.start("live");
    sandbox.prompt("Install the invoices app.");
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
    sandbox
}

fn back_up(sandbox: &Sandbox) -> String {
    let file = sandbox.home.join("wont.tar.gz").display().to_string();
    sandbox.wont(&["backup", &file]);
    file
}

fn unpacked(file: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    GzDecoder::new(fs::File::open(file).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// One entry of a tar file, written by hand since the library refuses such names.
fn entry(name: &str, kind: EntryType, size: u64, content: &str) -> Vec<u8> {
    let mut header = Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    let mut bytes = [header.as_bytes(), content.as_bytes()].concat();
    bytes.resize(bytes.len().next_multiple_of(512), 0);
    bytes
}

fn file_entry(name: &str, content: &str) -> Vec<u8> {
    entry(name, EntryType::Regular, content.len() as u64, content)
}

#[test]
fn an_empty_home_gets_the_same_notes_history_and_evidence() {
    let first = lived_in();
    let (file, second) = (back_up(&first), first.another_machine());
    assert_has(&second.wont(&["restore", &file]), "Restored 2 notes and 3 sessions.");
    assert_eq!(second.note_texts(), first.note_texts());
    let ranking = |sandbox: &Sandbox| {
        let hits = sandbox.json(&["recall", "invoices"]);
        let brief =
            |hit: &serde_json::Value| format!("{} {} {}", hit["id"], hit["score"], hit["text"]);
        hits.as_array().unwrap().iter().map(brief).collect::<Vec<_>>()
    };
    assert_eq!(ranking(&first).len(), 4);
    assert_eq!(ranking(&second), ranking(&first));
    for table in ["events", "firings", "summaries", "conduct"] {
        let rows = |sandbox: &Sandbox| -> i64 {
            let database = rusqlite::Connection::open(sandbox.data().join("state.db")).unwrap();
            database
                .query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0))
                .unwrap()
        };
        assert!(rows(&first) > 0, "{table}");
        assert_eq!(rows(&second), rows(&first), "{table}");
    }
    for sandbox in [&first, &second] {
        assert_has(&sandbox.wont(&["restore", &file]), "no note or session that is missing");
    }
    assert_eq!(second.propose("npm ci").decision, "deny");
    assert_has(&second.wont(&["unmute"]), "[long-plan]");
}

#[test]
fn a_conflict_keeps_both_sides_until_it_is_reviewed() {
    let first = lived_in();
    let (file, second) = (back_up(&first), first.another_machine());
    second.note("pnpm", "kind: fact", "We left pnpm for bun.");
    second.note("own", "kind: fact", "Only here.");
    assert_has(&second.wont(&["restore", &file]), "`wont review`");
    let texts = second.note_texts().into_values().collect::<String>();
    for text in ["We left pnpm", "Use pnpm", "Only here."] {
        assert_has(&texts, text);
    }
    let [key] = &second.conflicts()[..] else { panic!("{:?}", second.conflicts()) };
    second.wont(&["review", "--accept", key]);
    assert_eq!(second.note_texts()["project:pnpm"], first.note_texts()["project:pnpm"]);
    assert_eq!(second.note_texts().len(), 3);
}

#[test]
fn a_backup_is_whole_while_hooks_and_notes_are_written() {
    let (first, is_done) = (lived_in(), AtomicBool::new(false));
    let file = std::thread::scope(|scope| {
        scope.spawn(|| {
            for turn in (0..500).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                first.ran("make", true, "built");
                first.note(
                    &format!("busy-{turn}"),
                    "kind: fact",
                    &format!("Port {turn} is taken."),
                );
            }
        });
        let file = back_up(&first);
        is_done.store(true, Ordering::Relaxed);
        file
    });
    let second = first.another_machine();
    second.wont(&["restore", &file]);
    let all = first.note_texts();
    assert!(second.note_texts().iter().all(|(id, text)| all[id] == *text));
    assert_eq!(second.found(&["rounding"]), ["rounding"]);
}

#[test]
fn what_was_purged_since_does_not_come_back() {
    for purge in [&["merger"][..], &["--project"]] {
        let sandbox = lived_in();
        sandbox.note("merger", "kind: fact", SENSITIVE);
        sandbox.prompt(SENSITIVE);
        Transcript::new(&sandbox, "talks", "2026-03-02").user("Call Initech.").save(&sandbox);
        let file = back_up(&sandbox);
        sandbox.wont(&["forget", "--purge", "talks"]);
        sandbox.wont(&[&["forget", "--purge"], purge].concat());
        assert_has(&sandbox.wont(&["restore", &file]), "that you have purged since");
        assert_eq!(sandbox.traces_of("initech"), [] as [std::path::PathBuf; 0]);
    }
}

#[test]
fn no_secret_leaves_in_a_backup_or_enters_by_one() {
    let first = lived_in();
    first.put(first.data().join("memory/global/by-hand.md"), format!("Use {}.", token()));
    let file = back_up(&first);
    assert!(!String::from_utf8_lossy(&unpacked(&file)).contains(&token()));
    let session = format!(
        r#"{{"session":{{"id":"s","agent":"a","project":"p-1","root":"/","title":"{}","revision":1}}}}"#,
        token()
    );
    let kind = format!(r#"{{"prompt":{{"text":"Use {}."}}}}"#, token());
    let event = format!(
        r#"{{"event":{{"live":true,"body":{{"session":"s","at":"2026-03-02T10:00:00Z","cwd":"/","kind":{kind}}}}}}}"#
    );
    let entries = [
        file_entry("wont-backup.json", r#"{"format":1}"#),
        file_entry("memory/global/key.md", &format!("Use {}.", token())),
        file_entry("history.jsonl", &format!("{session}\n{event}\n")),
    ];
    fs::write(&file, gzip(&entries.concat())).unwrap();
    let second = first.another_machine();
    assert_has(&second.wont(&["restore", &file]), "1 note and 1 session");
    assert!(second.traces_of(&token()).is_empty());
}

#[test]
fn a_bad_archive_is_refused_before_anything_changes() {
    let first = lived_in();
    let (file, second) = (back_up(&first), first.another_machine());
    let (whole, tar) = (fs::read(&file).unwrap(), unpacked(&file));
    let ending_in = |entry: Vec<u8>| gzip(&[&tar[..tar.len() - 1024], &entry].concat());
    let mut flipped = whole.clone();
    flipped[whole.len() - 6] ^= 1;
    for (bytes, cause) in [
        (whole[..whole.len() / 2].to_vec(), "incomplete"),
        (whole[..whole.len() - 4].to_vec(), "incomplete"),
        (flipped, "damaged"),
        (b"Not an archive at all.".to_vec(), "not a .tar.gz"),
        (gzip(&file_entry("memory/global/a.md", "A.")), "did not make it"),
        (ending_in(file_entry("memory/global/../../a.md", "A.")), "did not make it"),
        (ending_in(file_entry("/memory/global/a.md", "A.")), "did not make it"),
        (ending_in(file_entry("memory/.git/config", "A.")), "did not make it"),
        (ending_in(entry("memory/global/a.md", EntryType::Symlink, 0, "")), "is a link"),
        (ending_in(entry("history.jsonl", EntryType::Regular, 9 << 30, "")), "limit of 8 GiB"),
        (
            ending_in(entry("long", EntryType::GNULongName, 2 << 20, &"a".repeat(2 << 20))),
            "no file",
        ),
        (ending_in(file_entry("history.jsonl", "{}\n")), "of its history is damaged"),
        (ending_in(file_entry("wont-backup.json", r#"{"format":2}"#)), "newer Wont"),
    ] {
        fs::write(&file, bytes).unwrap();
        assert_has(&second.error(&["restore", &file]), cause);
    }
    assert!(second.note_texts().is_empty() && !second.data().join("state.db").exists());
    first.put("release.tar.gz", gzip(&file_entry("README.md", "Shop")));
    assert_has(&first.error(&["backup", "release.tar.gz"]), "is not a backup");
    assert_eq!(back_up(&first), back_up(&first));
}
