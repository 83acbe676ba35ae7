use proptest::prelude::*;

use super::*;
use crate::note::Note;
use crate::place::Place;
use crate::session::{Entry, Session};

fn card(id: &str, scope: Scope, front: &str, text: &str) -> Card {
    let note = Note::parse(&format!("---\n{front}\n---\n{text}")).unwrap();
    note.into_card(id.into(), "billing".into(), scope, Default::default(), 0)
}

fn work() -> Work {
    let place = Place::new("/shop/src/refund.rs".as_ref(), Some("/shop".as_ref()), true, None);
    let mut session = Session::default();
    let facts = vec![Fact::Wrote { place, during: None, code: None }];
    session.apply(Entry::<()> {
        at: Timestamp::default(),
        subagent: None,
        branch: Some("main".into()),
        facts,
        event: None,
    });
    Work::new(
        &session,
        false,
        vec![Unmet { details: "Uncommitted: src/refund.rs.".into(), is_about_last_run: false }],
    )
}

struct Told {
    text: String,
    left_out: usize,
}

fn brief(cards: &[Card]) -> Told {
    brief_with(cards, &[], Vec::new())
}

fn brief_with(cards: &[Card], laws: &[Law<'_>], requests: Vec<&str>) -> Told {
    let aside =
        |heading: &str| Section { heading: heading.into(), lines: vec!["- word ".repeat(30); 4] };
    let situation = Situation {
        work: Some(&work()),
        revisits: vec!["Revisit: the queue. ".repeat(9)],
        opening: aside("Yesterday:"),
        sensors: aside("Sensors:"),
        requests,
        ..Situation::default()
    };

    let briefing = compose(&Vec::from_iter(cards), laws, situation, &Config::default());
    Told { text: briefing.text, left_out: briefing.left_out.len() }
}

#[test]
fn parts_come_in_order_and_only_fitting_lessons_are_told() {
    let text = brief(&[
        card("fits", Scope::Shared, "kind: lesson", "A refund is rounded once."),
        card("other", Scope::Shared, "kind: lesson", "Printers jam."),
        card("later", Scope::Project, "kind: task", "Tidy up."),
        card("soon", Scope::Project, "kind: task\ndue: 2027-01-05", "Ship it."),
        card("me", Scope::Global, "kind: profile", "Writes Rust."),
        card("law", Scope::Project, "when: start", "Totals are cents."),
        card("pnpm", Scope::Project, "kind: correction", "Use pnpm."),
    ])
    .text;
    let order = [
        "[pnpm]",
        "[law]",
        "[me]",
        "(due 2027-01-05) [soon]",
        "[later]",
        "Uncommitted",
        "[fits, from the repository]",
        "billing (7)",
        "`remember`",
    ];
    assert!(order.map(|mark| text.find(mark).expect(mark)).is_sorted(), "{text}");
    assert!(!text.contains("Printers"));
}

#[test]
fn ten_full_laws_and_two_requests_leave_room_for_every_part() {
    let text = "A refund is rounded once, after tax. ".repeat(5);
    let kinds = "correction profile convention task lesson fact".split(' ');
    let fronts = kinds.map(|kind| format!("kind: {kind}")).chain(["when: start".into()]);
    let cards: Vec<Card> = fronts
        .enumerate()
        .map(|(n, front)| {
            card(&format!("refund-rounded-once-after-{n}"), Scope::Project, &front, &text)
        })
        .collect();
    let (law, request) = ("l".repeat(120), "r".repeat(160));
    let text = brief_with(&cards, &[(&cards[0], &*law); 10], vec![&request; 2]).text;
    assert!(text.len() <= BYTES && text.matches(&law).count() == 10, "{text}");
    let parts = "Corrections: Always: Profile: Conventions: Revisit: Yesterday: tasks: session Lessons Sensors: Recently Topics: `remember`";
    parts.split(' ').for_each(|part| assert!(text.contains(part), "{part} is missing from {text}"));
}

#[test]
fn a_convention_of_one_folder_says_which() {
    let local = card("api", Scope::Project, "kind: convention\ncites: src/api/", "Never throw.");
    assert!(brief(&[local]).text.contains("- In src/api/: Never throw. [api]"));
}

#[test]
fn a_correction_names_the_note_that_it_outranks() {
    let correction = card("now", Scope::Project, "kind: correction\ncorrects: api", "GraphQL.");
    assert!(brief(&[correction]).text.contains("- GraphQL. (outranks [api]) [now]"));
}

#[test]
fn a_rule_from_an_instruction_file_is_not_said_again() {
    let rule = card("lint", Scope::Project, "when: run npm", "Lint first.");
    assert!(brief(std::slice::from_ref(&rule)).text.contains("[lint]"));
    assert!(!brief(&[Card { topic: ADOPTED_TOPIC.into(), ..rule }]).text.contains("[lint]"));
}

#[test]
fn an_imported_note_is_no_news() {
    let note = card("oven", Scope::Project, "imported: cognito", "The oven is gas.");
    assert!(!brief(&[note]).text.contains("[oven]"));
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn any_store_fits_the_budget_with_every_part(each in 1..120usize, words in 1..90usize, shared: bool) {
        let scope = if shared { Scope::Shared } else { Scope::Project };
        let fronts = ["kind: correction", "when: start", "kind: profile", "kind: task", "kind: lesson"];
        let text = "refund 税 ".repeat(words);
        let cards: Vec<Card> = (0..each * 5).map(|n| card(&format!("note-{n}"), scope, fronts[n % 5], &text)).collect();
        let briefing = brief(&cards);
        prop_assert!(briefing.text.len() <= BYTES);
        for heading in ["Corrections:", "Always:", "Profile:", "Open tasks:", "Last session", "Topics:", "Revisit:", "Yesterday:", "Sensors:"] {
            prop_assert!(briefing.text.contains(heading), "{heading} is missing from {}", briefing.text);
        }
        let from_repository = briefing.text.lines().filter(|line| line.ends_with("repository]"));
        prop_assert!(from_repository.map(str::len).sum::<usize>() <= BYTES / 2);
        prop_assert_eq!(briefing.text.matches("[note-").count() + briefing.left_out, cards.len());
    }
}
