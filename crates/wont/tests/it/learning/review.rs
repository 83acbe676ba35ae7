use std::fs;

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn a_draft_is_approved_for_good_or_rejected_for_good() {
    for (flag, status) in [("--accept", "active"), ("--reject", "abandoned")] {
        let mut sandbox = Sandbox::new();
        assert_eq!(sandbox.wont(&["review"]), "Nothing needs you.\n");
        sandbox.start_day(0);
        sandbox.stumble_over_python();
        let key = sandbox.review_keys().remove(0);
        let answer = format!("wont review {flag} {key}");
        assert_eq!(
            [&answer, "wont review --json"].map(|it| sandbox.propose(it).decision),
            ["ask", ""]
        );
        sandbox.wont(&["review", flag, &key]);
        assert_has(&sandbox.error(&["review", flag, &key]), "is not waiting");
        sandbox.start_day(900);
        assert!(sandbox.review_keys().is_empty());
        assert_eq!(sandbox.json(&["list"])[0]["status"], status);
        assert_eq!(sandbox.stumble_over_python().text.is_empty(), status == "abandoned");
    }
}

#[test]
fn a_correction_that_has_held_is_merged() {
    let mut sandbox = Sandbox::new();
    sandbox.start_day(0);
    sandbox.note("host", "kind: fact", "We deploy to Heroku.");
    sandbox.agent_remembers(json!({ "id": "host", "text": "We deploy to Fly." }));
    for day in 1..=5 {
        assert!(sandbox.review_keys().is_empty());
        sandbox.start_day(day);
        sandbox.prompt("Hello");
    }
    assert_eq!(sandbox.confidence("host"), 0.6);
    assert_has(&sandbox.wont(&["review"]), "makes [host] read: We deploy to Fly.");
    sandbox.wont(&["review", "--accept", "merge:deploy-fly"]);
    assert_eq!(sandbox.json(&["show", "host"])["text"], "We deploy to Fly.");
    assert_eq!(sandbox.json(&["show", "deploy-fly"])["status"], "superseded");
    sandbox.wont(&["undo"]);
    assert_eq!(sandbox.json(&["show", "host"])["text"], "We deploy to Heroku.");
}

#[test]
fn a_lesson_of_two_projects_is_offered_as_global() {
    let mut sandbox = Sandbox::new();
    let wordings = [
        "Restart the dev server after changing environment variables.",
        "After changing env variables, restart the dev server.",
    ];
    for (project, text) in ["shop", "blog"].into_iter().zip(wordings) {
        sandbox.project = sandbox.home.join(project);
        sandbox.put("README.md", project);
        for day in 0..2 {
            assert!(sandbox.review_keys().is_empty());
            sandbox.start_day(day);
            sandbox.agent_remembers(json!({ "kind": "lesson", "text": text }));
        }
    }
    let key = sandbox.review_keys().remove(0);
    sandbox.wont(&["review", "--accept", &key]);
    sandbox.project = sandbox.home.join("shop");
    let notes = sandbox.json(&["list"]);
    let states = [0, 1].map(|at| format!("{} {}", notes[at]["scope"], notes[at]["status"]));
    assert_eq!(states, [r#""project" "superseded""#, r#""global" "active""#]);
    assert!(sandbox.review_keys().is_empty());
}

#[test]
fn ten_laws_fit_the_briefing_and_an_eleventh_waits_for_a_place() {
    let mut sandbox = Sandbox::new();
    sandbox.put("../.config/wont/config.toml", "[learning]\nlaw_from = 0.8");
    for (day, id) in (0..).zip('a'..='k') {
        sandbox.note(
            &id.to_string(),
            "kind: lesson",
            &format!("Law {day:02} {}.", "x".repeat(112)),
        );
        if day >= 9 {
            sandbox.set_day(day);
            sandbox.maintain();
        }
    }
    let laws = |briefing: String| {
        assert!(briefing.len() <= 2800);
        let lines = briefing.lines().skip_while(|line| *line != "Key lessons:").skip(1);
        lines.map_while(|line| line.strip_prefix("- Law ")?[..2].parse().ok()).collect::<Vec<u8>>()
    };
    assert_eq!(laws(sandbox.start_day(11).text), Vec::from_iter(0..10));
    assert_eq!(sandbox.review_keys(), ["law:k"]);
    sandbox.wont(&["review", "--accept", "law:k"]);
    assert_eq!(laws(sandbox.start_day(12).text), Vec::from_iter(1..11));
}

#[test]
fn mature_lessons_on_one_subject_are_written_out_and_overwrite_nothing() {
    let sandbox = Sandbox::new();
    for (id, text) in [("a", "Pass -X."), ("b", "Quote names."), ("c", "Use the replica.")] {
        assert!(sandbox.review_keys().is_empty());
        sandbox.note(id, "kind: lesson\nwhen: run psql", text);
    }
    sandbox.put(".claude/skills/psql/SKILL.md", "Mine.");
    assert_has(&sandbox.error(&["review", "--accept", "skill:psql"]), "exists already");
    let args = ["review", "--accept", "skill:psql", "--as", "rule", "--draft", "-"];
    assert!(sandbox.run(&args, b"Mind psql.").status.success());
    assert_eq!(
        fs::read_to_string(sandbox.project.join(".claude/rules/psql.md")).unwrap(),
        "Mind psql.\n"
    );
    assert!(sandbox.review_keys().is_empty());
}

#[test]
fn an_adopted_rule_follows_its_line_or_goes_with_it() {
    let sandbox = Sandbox::new();
    sandbox.put("CLAUDE.md", "- Never run `terraform apply` in this repository.\n");
    sandbox.wont(&["audit", "--adopt", "all"]);
    for (text, stopped) in [
        ("- Never run `terraform destroy` in this repository.\n", [false, true]),
        ("", [false, false]),
    ] {
        assert!(sandbox.review_keys().is_empty());
        sandbox.put("CLAUDE.md", text);
        sandbox.wont(&["review", "--accept", &sandbox.review_keys()[0]]);
        let is_stopped =
            |verb| sandbox.propose(&format!("terraform {verb}")).text.contains("CLAUDE.md");
        assert_eq!(["apply", "destroy"].map(is_stopped), stopped);
    }
}
