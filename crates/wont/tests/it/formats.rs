//! What Wont has stored must open whole in every later version. Never edit a sample: add one beside
//! it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use wont_core::session::Entry;
use wont_store::Database;
use wont_store::files::digest;
use wont_store::ledger::{BaselineLedger, ProjectLedger};

use crate::sandbox::{Sandbox, assert_has};

const PROJECT: &str = "shop-e765b653";

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/1").join(name)
}

/// A clone of the samples' project, on the day after them.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new().with("WONT_NOW", "2026-03-03T10:00:00Z");
    sandbox.git("remote add origin git@example.com:acme/shop.git");
    sandbox
}

fn assert_has_the_history(sandbox: &Sandbox) {
    let database = Database::open(&sandbox.data().join("state.db")).unwrap();
    let [project] = &database.projects().unwrap()[..] else { panic!("there is one project") };
    let sessions = database.sessions(project).unwrap();
    let events = sessions.iter().map(|it| (&*it.id, database.events(&it.id).unwrap().len()));
    assert_eq!(events.collect::<Vec<_>>(), [("recorded", 7), ("live", 5)]);
    assert!(sessions.iter().all(|session| database.summary(session).unwrap().is_some()));
    assert_eq!(database.firing_count("pnpm", Some(project)).unwrap().times, 1);
    let track_records = database.track_records(project).unwrap();
    assert!(track_records.iter().any(|(note, it)| note.id == "pnpm" && it.sessions.len() == 1));
    assert!(track_records.iter().any(|(note, it)| note.id == "seed" && !it.evidence.is_empty()));
    assert!(database.settled().unwrap().has(project, "draft:seed"));
    assert!(database.purged().unwrap().has_session("private"));
    assert_eq!(sandbox.found(&["rounding"]), ["recorded"]);
}

fn assert_has_the_notes(sandbox: &Sandbox) {
    let ids = ["global:tabs", "project:pnpm", "project:postgres", "project:seed"];
    assert!(sandbox.note_files().keys().eq(ids), "{:?}", sandbox.note_files());
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
    assert_has(&sandbox.wont(&["unmute"]), "[long-plan]");
}

/// Whether nothing that was stored is missing from what was read.
fn is_within(stored: &Value, read: &Value) -> bool {
    match (stored, read) {
        (Value::Object(stored), _) => {
            stored.iter().all(|(key, value)| is_within(value, &read[key]))
        }
        (Value::Array(stored), _) => {
            stored.iter().enumerate().all(|(at, it)| is_within(it, &read[at]))
        }
        _ => stored == read,
    }
}

pub fn with_the_data_folder() -> Sandbox {
    let (sandbox, folder) = (sandbox(), sample("data"));
    for file in walkdir::WalkDir::new(&folder).into_iter().flatten() {
        if let Ok(bytes) = fs::read(file.path()) {
            sandbox.put(sandbox.data().join(file.path().strip_prefix(&folder).unwrap()), bytes);
        }
    }
    let database = rusqlite::Connection::open(sandbox.data().join("state.db")).unwrap();
    database.execute_batch(&fs::read_to_string(sample("state.sql")).unwrap()).unwrap();
    sandbox
}

#[test]
fn the_data_folder_opens_whole() {
    let (sandbox, folder) = (with_the_data_folder(), sample("data"));
    assert_has_the_history(&sandbox);
    let ledger = fs::read_to_string(folder.join(format!("sessions/{PROJECT}/live.jsonl"))).unwrap();
    for line in ledger.lines().filter(|line| !line.trim().is_empty()) {
        let read = serde_json::to_value(serde_json::from_str::<Entry>(line).unwrap()).unwrap();
        assert!(is_within(&serde_json::from_str(line).unwrap(), &read), "{line}");
    }
    assert_eq!(sandbox.json(&["status", "--session", "live"])["edits"], 1);
    // Reading the ledger again adds nothing, so the events' hashes are as they were.
    assert_has_the_history(&sandbox);
    assert_has_the_notes(&sandbox);
    let doctor = sandbox.run(&["doctor"], b"").stdout;
    assert_has(&String::from_utf8_lossy(&doctor), "notes.git, by hand");
}

#[test]
fn a_backup_opens_whole() {
    let sandbox = sandbox();
    let file = sandbox.home.join("wont.tar.gz");
    let gzip = flate2::write::GzEncoder::new(fs::File::create(&file).unwrap(), Default::default());
    let mut tar = tar::Builder::new(gzip);
    tar.append_dir_all("", sample("backup")).unwrap();
    tar.append_dir_all("memory", sample("data/memory")).unwrap();
    tar.append_path_with_name(sample("data/purged.json"), "purged.json").unwrap();
    tar.into_inner().unwrap().finish().unwrap();
    sandbox.wont(&["restore", file.to_str().unwrap()]);
    assert_has_the_history(&sandbox);
    assert_has_the_notes(&sandbox);
}

/// The files are laid out as format 1 had them, beside its sample.
#[test]
fn the_marks_beside_the_ledgers_move_into_the_projects_own() {
    let sandbox = with_the_data_folder();
    let (folders, marks) = (sandbox.folders(), sandbox.data().join("sessions").join(PROJECT));
    let visits = r#"{"unsettled":[["live",41]],"last_start":"2026-03-02T09:00:00Z","opened":["2026-03-02",true],
        "last_review":"2026-03-01T09:00:00Z","sessions_since_review":3,"said":[],"sources":["0123456789abcdef"]}  "#;
    let baseline = r#"{"cites":{"00ff":{"lines":2,"sample":[7,9]}},"changed":{"0":"abcd"}}"#;
    for (path, text) in [
        ("visits.json", visits),
        ("live.state", "a fold of the ledger"),
        (&format!("branches/{}/live", digest("main")), "0000000041"),
        ("approvals/question/one", ""),
        ("approvals/question/two", ""),
        ("knowledge/init-offered", ""),
        ("knowledge/raised/condition", "live"),
        ("knowledge/baselines/claim", baseline),
        ("../../memory.lock", ""),
    ] {
        sandbox.put(marks.join(path), text);
    }
    let observed = "2026-03-02T12:00:00Z".parse().unwrap();
    wont_store::last_run::record(&folders, &format!("observed-{PROJECT}"), observed);
    sandbox.put(folders.cache.join("notes/old.cards"), "The text of a note");

    sandbox.wont(&["list"]);
    let state = ProjectLedger::new(&folders, PROJECT).state();
    assert_eq!(state.unsettled, [("live".to_owned(), Some(41))]);
    assert_eq!(state.opened, Some((jiff::civil::date(2026, 3, 2), true)));
    assert_eq!(state.sessions - state.said["deep review"].sessions, 3);
    assert_eq!((state.client_of("live", "main"), state.setbacks_read), (Some(41), Some(observed)));
    assert_eq!((state.approvals["question"].len(), &*state.said["condition"].session), (2, "live"));
    assert!(state.said.contains_key("init") && state.sources.contains("0123456789abcdef"));
    let baselines = BaselineLedger::new(&folders, PROJECT).state();
    assert_eq!(serde_json::to_string(&baselines["claim"]).unwrap(), baseline);
    let mut left: Vec<_> =
        fs::read_dir(&marks).unwrap().map(|it| it.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, ["baselines.ledger", "live.jsonl", "project.ledger"]);
    assert!(!folders.cache.join("notes/old.cards").exists());
}

#[test]
fn what_the_old_hooks_wrote_until_the_install_is_moved_too() {
    let sandbox = with_the_data_folder();
    sandbox.wont(&["list"]);
    let marks = sandbox.data().join("sessions").join(PROJECT);
    sandbox.put(marks.join("approvals/question/one"), "");
    sandbox.run(&["install"], b"");
    let state = ProjectLedger::new(&sandbox.folders(), PROJECT).state();
    assert_eq!(state.approvals["question"].len(), 1);
    assert!(!marks.join("approvals").exists());
}
