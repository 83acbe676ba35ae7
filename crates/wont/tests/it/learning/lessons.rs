use std::fs;

use serde_json::json;

use crate::agent_tools::tool;
use crate::sandbox::{Sandbox, assert_has};

#[test]
fn a_mined_lesson_goes_from_silent_draft_to_law_and_falls_when_it_stops_being_true() {
    let mut sandbox = Sandbox::new();
    for day in 0..5 {
        sandbox.start_day(day);
        assert_eq!(sandbox.stumble_over_python().text, "");
        let acts: &[&str] = [&["drafted"][..], &[], &[], &[], &["activated"]][day as usize];
        assert_eq!(sandbox.maintain(), acts);
    }
    let id = sandbox.only_note();
    assert_eq!(sandbox.confidence(&id), 0.6);
    for day in 5..8 {
        sandbox.start_day(day);
        assert_has(&sandbox.stumble_over_python().text, "`python3` works");
    }
    sandbox.maintain();
    assert_has(&sandbox.start_day(8).text, "Key lessons:\n- `python` fails here");
    for day in 9..13 {
        sandbox.start_day(day);
        sandbox.attempt("python tool.py", None);
    }
    assert_eq!(sandbox.maintain(), ["archived"]);
    assert_has(&sandbox.wont(&["show", &id]), "2030-01-13  0.10  contradicted (shop-12)");
    assert!(!sandbox.start_day(13).text.contains("python"));
}

#[test]
fn an_unused_lesson_is_told_less_and_less_and_only_a_learned_one() {
    let mut sandbox = Sandbox::new();
    sandbox.start_day(0);
    let lesson = "The ledger importer rounds refunds twice.";
    sandbox.agent_remembers(
        json!({ "id": "own", "kind": "lesson", "text": lesson, "when": "run ledger" }),
    );
    sandbox.note("persons", "kind: lesson", "Printers jam.");
    sandbox.put(".wont/notes/teams.md", "---\nkind: lesson\nby: agent\n---\nScanners jam.");
    sandbox.put(".wont/config.toml", "[learning]\nloss_unused = 0.5");
    sandbox.commit("chore: share a note");
    let mut told_on = |day| {
        sandbox.set_day(day);
        sandbox.maintain();
        sandbox.start_day(day);
        let in_briefing = sandbox.wont(&["brief"]).contains(lesson);
        (sandbox.confidence("own"), in_briefing, sandbox.propose("ledger").text.contains(lesson))
    };
    assert_eq!(told_on(30), (0.45, false, true));
    assert_eq!(told_on(150), (0.25, false, false));
    sandbox.set_day(999);
    assert_eq!(sandbox.maintain(), ["archived"]);
    assert_eq!(["persons", "teams"].map(|id| sandbox.confidence(id)), [0.8, 0.8]);
    assert_eq!(sandbox.git("status --porcelain"), "");
    // Upkeep is not what the user did last.
    assert_has(&sandbox.wont(&["undo"]), "persons");
}

#[test]
fn a_lesson_ages_from_its_date_even_if_no_hook_saw_it_saved() {
    let mut sandbox = Sandbox::new();
    sandbox.set_day(0);
    tool(&sandbox, "remember", json!({ "kind": "lesson", "text": "Printers jam." })).unwrap();
    sandbox.set_day(61);
    sandbox.maintain();
    assert_eq!(sandbox.confidence("printers-jam"), 0.4);
}

#[test]
fn a_gotcha_gains_from_an_error_that_it_fixed_and_not_from_being_matched() {
    let mut sandbox = Sandbox::new();
    sandbox.start_day(0);
    let (text, error) = ("Stop the dev server first.", Some("listen EADDRINUSE"));
    sandbox.agent_remembers(json!({ "id": "port", "kind": "lesson", "text": text, "when": "fail", "match": "EADDRINUSE" }));
    for (day, confidence) in [(1, 0.5), (2, 0.6)] {
        sandbox.start_day(day);
        assert_has(&sandbox.attempt("vite", error).text, text);
        sandbox.attempt("vite", error.filter(|_| day == 1));
        assert_eq!(sandbox.confidence("port"), confidence);
    }
}

#[test]
fn a_diary_tag_of_two_days_becomes_a_working_pattern() {
    let mut sandbox = Sandbox::new();
    for (day, tag) in [(0, "pictures"), (0, "mornings"), (0, "mornings"), (1, "Pictures")] {
        sandbox.start_day(day);
        sandbox.agent_remembers(
            json!({ "kind": "diary", "text": format!("Bo likes {tag}."), "tags": tag }),
        );
    }
    assert_eq!(sandbox.maintain(), ["graduated"]);
    let briefing = sandbox.start_day(2).text;
    assert_has(&briefing, "Working patterns:\n- Bo likes Pictures.");
    assert!(!briefing.contains("mornings"));
    sandbox.set_day(70);
    assert_eq!(sandbox.maintain(), ["archived"]);
    sandbox.wont(&["forget", "patterns-pictures"]);
    assert!(sandbox.maintain().is_empty());
}

#[test]
fn a_duplicate_gives_way_and_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.note("copy", "kind: lesson\nby: agent", "Totals are stored in cents.");
    sandbox.note("original", "kind: lesson", "totals are stored in cents");
    sandbox.note("other", "kind: lesson\nwhen: run psql", "Totals are stored in pence.");
    assert_eq!(sandbox.maintain(), ["merged"]);
    assert_has(&sandbox.wont(&["show", "copy"]), "superseded-by: original");
    assert_eq!(sandbox.confidence("original"), 0.9);
}

#[test]
fn thresholds_come_from_the_users_config_and_a_lost_cache_is_rebuilt() {
    let mut sandbox = Sandbox::new();
    sandbox.put("../.config/wont/config.toml", "[learning]\nlaw_from = 0.8");
    sandbox.note("printers", "kind: lesson", "Printers jam.");
    sandbox.maintain();
    assert_has(&sandbox.start_day(0).text, "Key lessons:\n- Printers jam.");
    fs::remove_dir_all(sandbox.home.join(".cache")).unwrap();

    assert_has(&sandbox.start_day(0).text, "Key lessons:");
    sandbox.put("../.config/wont/config.toml", "[learning]\nlaw_from = 80");
    assert_has(&sandbox.start_day(1).notice, "line 2: 80 is not between 0 and 1");
}

#[test]
fn the_background_job_does_upkeep_at_most_daily() {
    let mut sandbox = Sandbox::new();
    let notes_after_job = |sandbox: &Sandbox| {
        sandbox.wont(&["ingest", "--background"]);
        sandbox.json(&["list"]).as_array().unwrap().len()
    };
    sandbox.start_day(0);
    assert_eq!(notes_after_job(&sandbox), 0);
    sandbox.stumble_over_python();
    assert_eq!(notes_after_job(&sandbox), 0);
    sandbox.set_day(1);
    assert_eq!(notes_after_job(&sandbox), 1);
}

#[test]
fn a_purge_takes_the_evidence_along() {
    let mut sandbox = Sandbox::new();
    sandbox.start_day(0);
    sandbox.stumble_over_python();
    sandbox.maintain();
    let id = sandbox.only_note();
    sandbox.wont(&["forget", "--purge", &id]);
    assert!(sandbox.maintain().is_empty());
    assert!(sandbox.traces_of(&id).is_empty() && sandbox.traces_of("fails here").is_empty());
}
