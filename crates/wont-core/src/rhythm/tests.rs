use jiff::Timestamp;
use jiff::civil::date;

use super::tasks::Rank;
use crate::note::{Note, Scope};
use crate::session::{Timeline, Unsaved, Weight};

#[test]
fn the_weight_follows_changes_and_prompts() {
    for (changes, prompts, weight) in [
        (5, 14, Weight::Light),
        (6, 0, Weight::Standard),
        (0, 15, Weight::Standard),
        (15, 99, Weight::Standard),
        (16, 0, Weight::Deep),
    ] {
        assert_eq!(Unsaved { changes, prompts, ..Unsaved::default() }.weight(), weight);
    }
}

#[test]
fn a_task_is_ranked_by_its_date_and_its_priority() {
    for (front, rank) in [
        ("priority: P0", Rank::UrgentAndImportant),
        ("priority: high\ndue: 2027-03-02", Rank::UrgentAndImportant),
        ("priority: low\ndue: 2026-11-30", Rank::Urgent),
        ("priority: urgent, not important", Rank::Urgent),
        ("priority: important but not urgent", Rank::Important),
        ("priority: 1\ndue: 2027-03-03", Rank::Important),
        ("due: 2027-04-01", Rank::Other),
        ("priority: Someday", Rank::Someday),
    ] {
        let note = Note::parse(&format!("---\nkind: task\n{front}\n---\nShip it.")).unwrap();
        let task = note.into_card("ship".into(), String::new(), Scope::Project, "".into(), 0);
        assert_eq!(Rank::of(&task, date(2027, 3, 1)), rank, "{front}");
    }
}

#[test]
fn a_session_is_cut_at_midnight_in_kathmandu() {
    let at = |time: &str| format!("2027-03-{time}+05:45").parse::<Timestamp>().unwrap();
    let mut timeline = Timeline::default();
    for (step, time) in (1..).zip(["01T23:50", "01T23:59", "02T00:01", "02T09:00"]) {
        timeline.mark(at(time), step);
    }
    assert_eq!(timeline.steps_within(&(at("01T00:00")..at("02T00:00"))), 1..3);
    assert!(timeline.steps_within(&(at("03T00:00")..at("04T00:00"))).is_empty());
    assert_eq!(timeline.last_before(at("02T00:00")), Some(at("01T23:50")));
}
