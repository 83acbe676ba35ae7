use std::fs;

use wont_core::event::{CallResult, EventKind, ToolAction, ToolCall};
use wont_core::redacted::Redacted;

use super::*;

fn event(second: i64, kind: EventKind) -> Redacted<Event> {
    let at = Timestamp::from_second(second).unwrap();
    Redacted::new(Event {
        session: "s".into(),
        subagent: None,
        at,
        cwd: "/shop".into(),
        branch: None,
        kind,
    })
}

fn prompt(text: &str) -> EventKind {
    EventKind::Prompt { text: text.into() }
}

fn run(id: &str, output: &str) -> EventKind {
    let call = ToolCall {
        id: id.into(),
        tool: "Bash".into(),
        action: ToolAction::Run { command: "make".into() },
    };
    EventKind::After { call, result: CallResult { output: output.into(), ..CallResult::default() } }
}

fn recorded(kinds: &[EventKind]) -> Vec<Entry> {
    (0..)
        .zip(kinds)
        .flat_map(|(n, kind)| Entry::recorded(event(n * 10, kind.clone()), &n.to_string()))
        .collect()
}

fn live(kinds: &[EventKind]) -> Vec<Entry> {
    (0..).zip(kinds).flat_map(|(n, kind)| Entry::live(event(n * 10 + 1, kind.clone()))).collect()
}

fn batch(session: &str, entries: Vec<Entry>) -> Batch {
    let (agent, project, root) = ("claude".into(), "shop".into(), "/shop".into());
    Batch { session: session.into(), agent, project, root, entries, ..Batch::default() }
}

fn add(database: &mut Database, session: &str, entries: Vec<Entry>) -> usize {
    database.add(&[batch(session, entries)], None, &database.purged().unwrap()).unwrap()[0]
}

fn kinds(database: &Database, session: &str) -> Vec<EventKind> {
    database.events(session).unwrap().into_iter().map(|event| event.kind).collect()
}

fn scratch() -> (tempfile::TempDir, Database) {
    let folder = tempfile::tempdir().unwrap();
    let database = Database::open(&folder.path().join("state.db")).unwrap();
    (folder, database)
}

#[test]
fn an_event_seen_both_ways_is_stored_once_whichever_comes_first() {
    let stop = EventKind::Stop { reply: "Done.".into(), held: false, busy: true };
    let by_hook = [prompt("yes"), run("1", ""), prompt("yes"), stop.clone()];
    let by_transcript =
        [prompt("yes"), run("1", "ok"), prompt("yes"), EventKind::Reply { text: "Done.".into() }];
    for hook_first in [true, false] {
        let (_folder, mut database) = scratch();
        let mut arrivals =
            [live(&by_hook), recorded(&by_transcript), live(&by_hook), recorded(&by_transcript)];
        if !hook_first {
            arrivals.reverse();
        }
        assert_eq!(arrivals.map(|entries| add(&mut database, "s", entries)), [4, 0, 0, 0]);
        assert_eq!(
            kinds(&database, "s"),
            [prompt("yes"), run("1", "ok"), prompt("yes"), stop.clone()]
        );
    }
}

#[test]
fn a_fork_keeps_only_what_it_adds() {
    let (_folder, mut database) = scratch();
    add(&mut database, "parent", recorded(&[prompt("one")]));
    add(&mut database, "copy", recorded(&[prompt("one")]));
    add(&mut database, "fork", recorded(&[prompt("one"), prompt("two")]));
    assert_eq!(kinds(&database, "fork"), [prompt("two")]);
    let ids: Vec<_> =
        database.sessions("shop").unwrap().into_iter().map(|session| session.id).collect();
    assert_eq!(ids, ["parent", "fork"]);
}

#[test]
fn long_output_keeps_its_head_and_tail() {
    let (_folder, mut database) = scratch();
    add(
        &mut database,
        "s",
        recorded(&[run("1", &format!("first {} 3 failed", "é ".repeat(50_000)))]),
    );
    let [EventKind::After { result, .. }] = &kinds(&database, "s")[..] else {
        panic!("one call was stored")
    };
    assert!(
        result.output.starts_with("first")
            && result.output.ends_with("3 failed")
            && result.output.len() < 9000
    );
}

#[test]
fn a_purged_session_is_gone_from_disk_and_stays_gone() {
    let (folder, mut database) = scratch();
    let said = [prompt("the merger with Initech")];
    add(&mut database, "s", recorded(&said));
    database.purge_session("s").unwrap();
    database.scrub().unwrap();
    assert_eq!(
        add(&mut database, "s", live(&said)) + add(&mut database, "fork", recorded(&said)),
        0
    );
    for file in fs::read_dir(folder.path()).unwrap() {
        assert!(
            memchr::memmem::find(&fs::read(file.unwrap().path()).unwrap(), b"Initech").is_none()
        );
    }
}

#[test]
fn a_purged_project_takes_only_later_events() {
    let (_folder, mut database) = scratch();
    database.purge_project("shop", Timestamp::from_second(5).unwrap()).unwrap();
    add(&mut database, "s", recorded(&[prompt("before"), prompt("after")]));
    assert_eq!(kinds(&database, "s"), [prompt("after")]);
}

#[test]
fn a_project_purged_while_the_clock_was_ahead_still_takes_new_work() {
    let (_folder, mut database) = scratch();
    database.purge_project("shop", Timestamp::MAX).unwrap();
    assert_eq!(add(&mut database, "s", live(&[prompt("after")])), 1);
}

#[test]
fn many_writers_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("state.db");
    std::thread::scope(|scope| {
        for writer in 0..32 {
            scope.spawn(move || {
                let mut batch = batch("s", live(&[run(&writer.to_string(), "")]));
                let at = Timestamp::from_second(writer).unwrap();
                batch.firings.push(Firing {
                    note: "use-pnpm".into(),
                    action: "deny".into(),
                    at,
                    place: 0,
                });
                Database::open(path).unwrap().add(&[batch], None, &Purged::default()).unwrap();
            });
        }
    });
    let database = Database::open(path).unwrap();
    assert_eq!(kinds(&database, "s").len(), 32);
    let count = FiringCount { times: 32, sessions: 1, last: Timestamp::from_second(31).ok() };
    assert_eq!(database.firing_count("use-pnpm", Some("shop")).unwrap(), count);
}
