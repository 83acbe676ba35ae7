use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn a_rule_that_keeps_being_broken_rises_from_tell_to_deny() {
    let mut sandbox = Sandbox::new();
    sandbox.note("pnpm", "when: run npm", "Use pnpm.");
    sandbox.note("fixed", "when: run make\naction: tell", "Use just.");
    for day in 0..3 {
        sandbox.start_day(day);
        assert_eq!(sandbox.attempt("npm ci && make", None).decision, "");
    }
    assert!(sandbox.maintain().is_empty() && sandbox.review_keys().is_empty());
    for day in 3..6 {
        sandbox.start_day(day);
        assert_eq!(sandbox.attempt("npm ci", None).decision, "deny");
        assert_eq!(sandbox.attempt("npm ci && make", None).decision, "");
    }
    let shown = sandbox.wont(&["show", "pnpm"]);
    assert_has(
        &shown,
        "shown to the agent 6 times, stopped 3 calls, obeyed 3 times, disobeyed 3 times, in 6 sessions",
    );
    assert_has(
        &sandbox.wont(&["review"]),
        "In past sessions it would have refused 9 calls, in 6 of 6",
    );
    sandbox.start_day(6);
    assert_has(&sandbox.wont(&["statusline"]), "1 waiting in /wont:review");
    sandbox.wont(&["review", "--accept", "deny:pnpm"]);
    assert_eq!([0, 1].map(|_| sandbox.attempt("npm ci", None).decision), ["deny", "deny"]);
    sandbox.start_day(7);
    assert!(!sandbox.wont(&["statusline"]).contains("review"));
}

#[test]
fn a_rule_stays_as_strict_as_it_has_become_when_the_cache_goes_in_the_middle_of_a_turn() {
    let mut sandbox = Sandbox::new();
    sandbox.note("pnpm", "when: run npm", "Use pnpm.");
    for day in 0..3 {
        sandbox.start_day(day);
        assert_eq!(sandbox.attempt("npm ci", None).decision, "");
    }
    sandbox.maintain();
    sandbox.start_day(3);
    wont_store::cache::clear(&sandbox.folders()).unwrap();
    assert_eq!(sandbox.attempt("npm ci", None).decision, "deny");
}

#[test]
fn a_rule_that_the_user_keeps_overriding_is_offered_for_weakening_until_they_say_no() {
    let mut sandbox = Sandbox::new();
    sandbox.note("asks", "when: run make\naction: ask", "Ask first.");
    sandbox.note("denies", "when: run just\naction: deny", "Never.");
    for day in 0..3 {
        sandbox.start_day(day);
        assert_eq!(sandbox.attempt("make", None).decision, "ask");
        sandbox.attempt("just", None);
        sandbox.wont(&["mute", "denies", "--session"]);
    }
    sandbox.set_day(3);
    assert_eq!(sandbox.review_keys(), ["weaken:asks:remind", "weaken:denies:ask"]);
    sandbox.wont(&["review", "--accept", "weaken:denies:ask", "--reject", "weaken:asks:remind"]);
    sandbox.start_day(4);
    assert_eq!(["make", "just"].map(|it| sandbox.attempt(it, None).decision), ["ask", "ask"]);
    assert!(sandbox.review_keys().is_empty());
}

#[test]
fn a_noisy_learned_rule_is_muted_once() {
    let mut sandbox = Sandbox::new();
    sandbox.agent_remembers(
        json!({ "id": "noise", "text": "Prefer fd.", "when": "run ls", "action": "remind" }),
    );
    for day in 0..6 {
        sandbox.start_day(day);
        assert_eq!([0, 1].map(|_| sandbox.attempt("ls", None).decision), ["deny", ""]);
    }
    assert_eq!(sandbox.maintain(), ["muted"]);
    sandbox.start_day(6);
    assert_eq!(sandbox.propose("ls").decision, "");
    sandbox.wont(&["unmute", "noise"]);
    assert!(sandbox.maintain().is_empty());
}
