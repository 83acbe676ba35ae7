//! Each kind of damage, caused and then fixed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Transcript;

const DAY: Duration = Duration::from_secs(24 * 3600);

/// A note, and a session that only the database still holds.
fn used() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.note("cents", "kind: fact", "Totals are whole cents.");
    let transcript =
        Transcript::new(&sandbox, "zebra", "2026-03-01").user("Paint the zebra").save(&sandbox);
    sandbox.wont(&["ingest"]);
    fs::remove_file(transcript).unwrap();
    sandbox
}

impl Sandbox {
    /// What `doctor` finds that `--fix` fixes.
    fn damage(&self) -> String {
        self.findings(&[], |check| check["mend"].as_str().is_some_and(|fix| fix.contains("--fix")))
    }

    fn findings(&self, flags: &[&str], is_wanted: fn(&serde_json::Value) -> bool) -> String {
        let output = self.run(&[&["doctor", "--json"], flags].concat(), b"");
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let checks = report["checks"].as_array().unwrap().iter().filter(|check| is_wanted(check));
        checks.map(|check| format!("{}\n", check["finding"])).collect()
    }

    #[track_caller]
    fn assert_fixes(&self, finding: &str) {
        assert_has(&self.damage(), finding);
        assert_has(&self.findings(&["--fix"], |check| check["state"] == "fixed"), finding);
        assert_eq!(self.damage(), "");
        assert_eq!(self.found(&["zebra"]), ["zebra"]);
        assert_has(&self.wont(&["list"]), "whole cents");
    }

    fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.data().join("state.db")).unwrap()
    }

    fn ledger(&self) -> PathBuf {
        let project = self.json(&["status"])["project"].as_str().unwrap().to_owned();
        self.data().join(format!("sessions/{project}/{}.jsonl", self.session))
    }

    fn index_files(&self) -> impl Iterator<Item = PathBuf> {
        let all = walkdir::WalkDir::new(self.home.join(".cache/wont/search")).into_iter().flatten();
        all.map(|entry| entry.into_path())
            .filter(|path| path.extension().is_some_and(|end| end == "store"))
    }
}

fn date(path: &Path, time: SystemTime) {
    File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

fn garble(path: &Path, range: std::ops::Range<usize>) {
    let mut bytes = fs::read(path).unwrap();
    bytes[range].fill(0xa5);
    fs::write(path, bytes).unwrap();
}

#[test]
fn a_start_salvages_the_database_and_tells_the_user_once() {
    let mut sandbox = used().without_jobs();
    assert_eq!(sandbox.damage(), "");
    sandbox.start("first");
    garble(&sandbox.data().join("state.db"), 0..4096);
    assert_has(
        &sandbox.start("second").notice,
        "found its database damaged, and saved 1 event. The original is kept",
    );
    assert!(!sandbox.start("third").notice.contains("database"));
    assert_eq!(sandbox.found(&["zebra"]), ["zebra"]);
}

#[test]
fn the_background_job_repairs_and_the_next_prompt_tells() {
    let sandbox = used();
    sandbox.index_files().for_each(|file| garble(&file, 0..8));
    sandbox.wont(&["ingest", "--background"]);
    assert_has(&sandbox.prompt("Hello").notice, "Wont repaired its index: damaged.");
    assert_eq!((sandbox.prompt("Hello").notice, sandbox.damage()), Default::default());
}

#[test]
fn a_session_whose_row_is_lost_returns_to_its_project() {
    let sandbox = used();
    garble(&sandbox.data().join("state.db"), 16384..32768);
    sandbox.assert_fixes("damaged");
}

#[test]
fn a_stale_index_catches_up() {
    let sandbox = used();
    sandbox.database().execute_batch("UPDATE sessions SET revision = 1").unwrap();
    sandbox.assert_fixes("out of date");
}

#[test]
fn a_locked_database_is_not_taken_for_a_damaged_one() {
    let mut sandbox = used();
    let holder = sandbox.database();
    holder.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").unwrap();
    assert!(!sandbox.start("first").notice.contains("database"));
    assert_has(&sandbox.wont(&["status"]), "Older sessions are left out");
    drop(holder);
    assert_eq!(sandbox.damage(), "");
}

#[test]
fn impossible_times_are_set_right() {
    let mut sandbox = used();
    sandbox.start("first");
    sandbox.database().execute_batch("UPDATE sessions SET started = -9e18").unwrap();
    sandbox.assert_fixes("1 row with an impossible time");
    date(&sandbox.ledger(), SystemTime::now() + 900 * DAY);
    sandbox.assert_fixes("1 file dated in the future");
}

#[test]
fn an_older_format_is_upgraded_and_a_newer_one_left_alone() {
    let sandbox = used();
    let path = sandbox.data().join("state.db");
    let older = sandbox.data().join("older.db");
    let first_format = include_str!("../../../wont-store/src/database/001-history.sql");
    let connection = rusqlite::Connection::open(&older).unwrap();
    connection
        .execute_batch(&format!(
            "PRAGMA page_size = 16384; {first_format}; PRAGMA user_version = 1"
        ))
        .unwrap();
    connection.execute("ATTACH ?1 AS now", [path.to_str()]).unwrap();
    connection.execute_batch("INSERT INTO sessions SELECT * FROM now.sessions; INSERT INTO events SELECT * FROM now.events").unwrap();
    drop(connection);
    fs::rename(older, &path).unwrap();
    sandbox.assert_fixes("older format");

    sandbox.database().execute_batch("PRAGMA user_version = 999").unwrap();
    let before = fs::read(&path).unwrap();
    assert_has(&sandbox.findings(&["--fix"], |check| check["state"] == "fault"), "newer Wont");
    assert_has(&sandbox.wont(&["status"]), "Older sessions are left out");
    assert!(fs::read(&path).unwrap() == before);
}

#[test]
fn oversized_logs_shrink_and_keep_what_they_held() {
    let sandbox = used();
    let reader = sandbox.database();
    reader.execute_batch("UPDATE sessions SET title = 'Held open'").unwrap();
    let log = File::options().write(true).open(sandbox.data().join("state.db-wal")).unwrap();
    log.set_len(70 << 20).unwrap();
    sandbox.assert_fixes("a log of 70 MiB");

    sandbox.ran("make quagga", true, &"long output ".repeat(1000));
    let ledger = sandbox.ledger();
    let line = fs::read_to_string(&ledger).unwrap();
    fs::write(&ledger, line + &(" ".repeat(1 << 20) + "\n").repeat(33)).unwrap();
    sandbox.hook("SessionEnd", &json!({}));
    sandbox.assert_fixes("1 session log over 32 MiB");
    assert!(ledger.metadata().unwrap().len() < 1000);
    assert_eq!(sandbox.json(&["status"])["tool_calls"], 1);
    assert_eq!(sandbox.found(&["quagga"]), ["first"]);
}

#[test]
fn only_stale_temporary_files_go() {
    let sandbox = used();
    let stale = [".tmp-wont-a", "memory/.git/.tmp-wont-b", "../../../shop/.tmp-wont-c"];
    let kept = [".tmp-mine", "../../../shop/.tmpA1b2C3", "runs/task/.tmp-wont-d", "locks/notes"];
    for name in stale.iter().chain(&kept) {
        sandbox.put(sandbox.data().join(name), "");
        date(&sandbox.data().join(name), SystemTime::now() - DAY);
    }
    sandbox.put(sandbox.data().join(".tmp-wont-fresh"), "");
    sandbox.assert_fixes("3 temporary files");
    assert!(stale.iter().all(|name| !sandbox.data().join(name).exists()));
    assert!(kept.iter().chain(&[".tmp-wont-fresh"]).all(|name| sandbox.data().join(name).exists()));
}

#[test]
fn a_session_that_never_ended_is_closed_quietly_and_can_go_on() {
    let mut sandbox = used().with("WONT_NOW", "2027-03-01T10:00:00Z");
    sandbox.start("killed");
    sandbox = sandbox.with("WONT_NOW", "2027-03-03T10:00:00Z");
    assert_eq!(sandbox.damage(), "");
    sandbox = sandbox.with("WONT_NOW", "2027-03-05T10:00:00Z");
    assert_has(&sandbox.damage(), "1 session never ended");
    assert!(!sandbox.start("next").notice.contains("repaired"));
    let killed = |sandbox: &Sandbox| sandbox.json(&["status", "--session", "killed"]);
    assert_eq!(
        json!([killed(&sandbox)["ended"], killed(&sandbox)["last_active"]]),
        json!([true, "2027-03-01T10:00:00Z"])
    );
    sandbox.session = "killed".into();
    sandbox.prompt("Still here");
    assert_eq!(killed(&sandbox)["ended"], false);
}

#[test]
fn missing_folders_come_back_and_a_file_in_the_way_is_set_aside() {
    let mut sandbox = used();
    fs::remove_dir_all(sandbox.data().join("memory/.git")).unwrap();
    fs::remove_dir_all(sandbox.home.join(".cache")).unwrap();
    sandbox.assert_fixes("not being kept in git");

    sandbox.put(sandbox.data().join("sessions"), "in the way");
    assert_has(&sandbox.damage(), "a file in place of");
    sandbox.assert_fixes("sessions");
    assert_eq!(sandbox.traces_of("in the way").len(), 1);

    fs::remove_dir_all(sandbox.data()).unwrap();
    sandbox.start("first");
    sandbox.write("a.rs", "");
    assert_eq!(sandbox.json(&["status"])["edits"], 1);
}

#[test]
fn history_is_searched_while_the_database_is_locked() {
    let sandbox = used();
    sandbox.prompt("Feed the okapi");
    let holder = sandbox.database();
    holder.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").unwrap();
    let output = sandbox.run(&["recall", "zebra"], b"");
    assert_has(&String::from_utf8_lossy(&output.stdout), "Paint the zebra");
    assert_has(&String::from_utf8_lossy(&output.stderr), "latest work may be left out");
    drop(holder);
    assert_eq!(sandbox.found(&["okapi"]), ["first"]);
}

#[test]
fn notes_and_history_are_searched_without_a_cache() {
    let sandbox = used();
    fs::remove_dir_all(sandbox.home.join(".cache")).unwrap();
    sandbox.put(sandbox.home.join(".cache"), "No folder can be made here.");
    assert_eq!([sandbox.found(&["zebra"]), sandbox.found(&["cents"])], [["zebra"], ["cents"]]);
}

#[test]
fn no_lock_that_a_killed_git_left_stops_a_purge() {
    let sandbox = used();
    for lock in ["index.lock", "packed-refs.lock", "packed-refs.new", "refs/heads/main.lock"] {
        sandbox.put(sandbox.data().join("memory/.git").join(lock), "");
    }
    sandbox.wont(&["forget", "--purge", "cents"]);
    assert_eq!(sandbox.traces_of("whole cents"), [] as [PathBuf; 0]);
}

#[test]
fn a_corrupt_repository_keeps_the_notes_and_their_history_up_to_the_damage() {
    let sandbox = used();
    let memory = format!("-C '{}'", sandbox.data().join("memory").display());
    sandbox.note("tabs", "kind: fact", "We indent with tabs.");
    let tree = sandbox.git(&format!("{memory} rev-parse HEAD^{{tree}}"));
    let object = format!("memory/.git/objects/{}/{}", &tree[..2], tree[2..].trim());
    fs::remove_file(sandbox.data().join(object)).unwrap();
    sandbox.assert_fixes("git repository is damaged");
    assert_has(&sandbox.wont(&["list"]), "tabs");
    assert_has(&sandbox.wont(&["undo"]), "cents");
    assert_has(&sandbox.wont(&["forget", "--purge", "tabs"]), "memory.damaged-");
}

#[test]
fn an_undo_that_was_killed_before_its_commit_does_not_block_the_next() {
    let sandbox = used();
    let file = &sandbox.note_files()["project:cents"];
    let earlier = fs::read(file).unwrap();
    sandbox.wont(&["edit", "cents", "--text", "Totals are floats."]);
    fs::write(file, earlier).unwrap();
    assert_has(&sandbox.wont(&["undo"]), "Update cents");
    sandbox.wont(&["undo"]);
    assert!(!file.exists());
}
