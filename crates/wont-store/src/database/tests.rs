use wont_core::event::{Event, EventKind};
use wont_core::redacted::Redacted;

use super::*;
use crate::history::{Batch, Entry};

#[test]
fn a_newer_format_is_refused_and_left_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.db");
    Database::open(&path)
        .unwrap()
        .connection
        .pragma_update(None, "user_version", FORMAT + 1)
        .unwrap();
    let before = fs::read(&path).unwrap();
    assert!(matches!(Database::open(&path), Err(DatabaseError::Newer { .. })));
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[test]
fn a_damaged_file_is_set_aside_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.db");
    let junk = "not a database ".repeat(100);
    fs::write(&path, &junk).unwrap();
    assert!(Database::open(&path).unwrap().sessions("any").unwrap().is_empty());
    let copies = repairs::damaged_copies(folder.path());
    assert_eq!(
        copies.iter().map(|copy| fs::read_to_string(copy).unwrap()).collect::<Vec<_>>(),
        [junk]
    );
    assert_eq!(Database::set_aside_if_damaged(&path).unwrap(), None);
}

const SESSIONS: usize = 20;
const PROMPTS: usize = 100;

/// A closed database of about 80 pages.
fn filled(path: &Path) {
    let mut database = Database::open(path).unwrap();
    for number in 0..SESSIONS {
        let session = format!("session-{number}");
        let entry = |place: usize| {
            let kind = EventKind::Prompt { text: format!("{place} {}", "word ".repeat(80)) };
            let (at, cwd) = (Default::default(), "/shop".into());
            let event =
                Event { session: session.clone(), subagent: None, at, cwd, branch: None, kind };
            Entry::recorded(Redacted::new(event), &format!("{number} {place}"))
        };
        let entries = (0..PROMPTS).flat_map(entry).collect();
        let batch = Batch { session, project: "shop".into(), entries, ..Batch::default() };
        database.add(&[batch], None, &Default::default()).unwrap();
    }
}

fn events_in(path: &Path) -> usize {
    let database = Database::open(path).unwrap();
    let sessions = database.find_sessions("session-").unwrap();
    sessions.iter().map(|session| database.events(&session.id).unwrap().len()).sum()
}

#[test]
fn a_salvage_loses_only_what_was_on_the_bad_pages() {
    type Harm = fn(&mut Vec<u8>);
    fn garble(bytes: &mut [u8], page: usize) {
        bytes[page * PAGE_BYTES..][..PAGE_BYTES].fill(0xa5);
    }
    let cases: [(&str, bool, Harm, usize); 6] = [
        ("the header", false, |bytes| bytes[..100].fill(0), 100),
        ("the first page", false, |bytes| garble(bytes, 0), 100),
        ("the first page, after a vacuum", true, |bytes| garble(bytes, 0), 100),
        ("the table of sessions", false, |bytes| garble(bytes, 1), 100),
        (
            "scattered pages",
            false,
            |bytes| [25, 26, 29, 50].map(|page| garble(bytes, page)).into_iter().collect(),
            93,
        ),
        ("the last third", false, |bytes| bytes.truncate(bytes.len() * 2 / 3 + 7), 55),
    ];
    let folder = tempfile::tempdir().unwrap();
    let whole = folder.path().join("whole.db");
    filled(&whole);
    for (harm, is_vacuumed, cause, least_percent) in cases {
        let path = folder.path().join(harm);
        fs::copy(&whole, &path).unwrap();
        if is_vacuumed {
            Database::open(&path).unwrap().scrub().unwrap();
        }
        let mut bytes = fs::read(&path).unwrap();
        cause(&mut bytes);
        fs::write(&path, &bytes).unwrap();
        assert_eq!(Database::condition(&path).unwrap(), Condition::Damaged, "{harm}");
        let aside = Database::set_aside_if_damaged(&path).unwrap().unwrap();
        assert!(fs::read(aside).unwrap() == bytes, "{harm}: the original changed");
        assert_eq!(Database::condition(&path).unwrap(), Condition::Current, "{harm}");
        let saved = events_in(&path);
        assert!(saved * 100 >= SESSIONS * PROMPTS * least_percent, "{harm}: {saved} events");
    }
}

#[test]
fn impossible_times_are_fixed_without_loss() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.db");
    filled(&path);
    let database = Database::open(&path).unwrap();
    let harm = "UPDATE sessions SET ended = 9e18 WHERE key = 1; UPDATE sessions SET started = 5 WHERE key = 2;
                UPDATE events SET at = -1 WHERE key = 1; INSERT INTO firings VALUES (1, 1, -7, 'note', 'tell', 0)";
    database.connection.execute_batch(harm).unwrap();
    assert!(database.sessions("shop").is_err());
    assert_eq!(database.impossible_times().unwrap(), 4);
    database.fix_times().unwrap();
    assert_eq!((database.impossible_times().unwrap(), events_in(&path)), (0, SESSIONS * PROMPTS));
}
