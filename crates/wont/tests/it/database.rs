//! The database where SQLite's usual ways would give wrong answers.

use rusqlite::Connection;

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Transcript;

fn say(sandbox: &Sandbox, session: &str, words: &str) {
    let file = Transcript::new(sandbox, session, "2026-03-01").user(words).save(sandbox);
    sandbox.wont(&["ingest"]);
    std::fs::remove_file(file).unwrap();
}

#[test]
fn a_locked_database_is_read_with_the_rows_that_are_still_in_its_log() {
    let sandbox = Sandbox::new();
    say(&sandbox, "zebra", "Paint the zebra");
    let holder = Connection::open(sandbox.data().join("state.db")).unwrap();
    let change = "PRAGMA locking_mode = EXCLUSIVE; UPDATE sessions SET title = 'Committed';
        BEGIN EXCLUSIVE; UPDATE sessions SET title = 'Pending'";
    holder.execute_batch(change).unwrap();
    assert_has(&sandbox.wont(&["show", "zebra"]), "Committed");
    let left = std::fs::read_dir(sandbox.data()).unwrap().map(|it| it.unwrap().file_name());
    assert_eq!(left.filter(|name| name.to_string_lossy().starts_with(".tmp")).count(), 0);
}

/// A host that mounts the home folder leaves the file so.
#[test]
fn a_database_without_wal_serves_every_command_and_stays_so() {
    let sandbox = Sandbox::new();
    sandbox.note("paint", "when: prompt\nmatch: zebra", "Stripes go last.");
    say(&sandbox, "zebra", "Paint the zebra");
    let mode = |query| {
        let connection = Connection::open(sandbox.data().join("state.db")).unwrap();
        connection.query_row(query, [], |row| row.get::<_, String>(0)).unwrap()
    };
    assert_eq!(mode("PRAGMA journal_mode"), "wal");
    mode("PRAGMA journal_mode = DELETE");
    say(&sandbox, "okapi", "Feed the okapi");
    for command in [
        "replay paint",
        "review",
        "digest --week",
        "status",
        "backup all.tar.gz",
        "restore all.tar.gz",
        "forget --purge paint",
    ] {
        sandbox.wont(&command.split(' ').collect::<Vec<_>>());
    }
    assert_eq!(sandbox.found(&["okapi"]), ["okapi"]);
    assert_eq!(mode("PRAGMA journal_mode"), "delete");
}
