//! The report's figures. A real browser tests its page.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Answer, Sandbox, assert_has, call};
use crate::transcript::Transcript;

const PNPM: &str = "when: run npm\naction: deny";

/// A command that runs unless it is refused, as when the user says yes to any question.
fn try_to_run(sandbox: &Sandbox, command: &str) -> Answer {
    let mut fields = call("Bash", json!({ "command": command }));
    let answer = sandbox.hook("PreToolUse", &fields);
    if answer.decision != "deny" {
        fields["tool_response"] = json!({ "stdout": "" });
        sandbox.hook("PostToolUse", &fields);
    }
    sandbox.end_batch();
    answer
}

fn rule(report: &Value, id: &str) -> Value {
    let mut rules = report["rules"].as_array().unwrap().iter();
    rules.find(|rule| rule["id"] == id).unwrap_or_else(|| panic!("no {id} in {report:#}")).clone()
}

/// The number of a rule's calls with each outcome.
fn outcomes(sandbox: &Sandbox, id: &str) -> Value {
    let counts = rule(&sandbox.json(&["report"]), id)["counts"].take();
    let counts = counts.as_object().unwrap().iter();
    counts.map(|(outcome, count)| (outcome.clone(), count["calls"].clone())).collect()
}

#[test]
fn a_rule_saved_in_mid_session_has_its_before_and_after_through_a_move() {
    let mut sandbox = Sandbox::new();
    sandbox.start("first");
    try_to_run(&sandbox, "npm install");
    sandbox.note("pnpm", PNPM, "Use pnpm.");
    let refusals = ["npm ci", "npm test", "npm ci"].map(|it| try_to_run(&sandbox, it).text.len());
    let report = sandbox.json(&["report"]);
    assert_eq!(report["totals"]["mistakes_stopped"], 3);
    assert_eq!(report["calls"][1]["text"], "npm test");
    assert_eq!(
        rule(&report, "pnpm")["record"]["tokens"],
        refusals.iter().sum::<usize>().div_ceil(4)
    );
    assert_eq!(outcomes(&sandbox, "pnpm"), json!({"before": 1, "stopped": 3}));
    assert_eq!(rule(&sandbox.json(&["replay"]), "pnpm")["broken"], 4);

    for scope in ["global", "shared"] {
        sandbox.wont(&["edit", "pnpm", "--scope", scope]);
        let moved = rule(&sandbox.json(&["report"]), "pnpm");
        for key in ["counts", "since", "record"] {
            assert_eq!(moved[key], rule(&report, "pnpm")[key], "{key} in {scope}");
        }
        assert_has(&sandbox.wont(&["show", "pnpm"]), "stopped 3");
        assert_has(&sandbox.wont(&["replay", "pnpm"]), "Of those, 3 never ran.");
    }
    fs::remove_dir_all(sandbox.data().join("sessions")).unwrap();
    assert_eq!(outcomes(&sandbox, "pnpm"), json!({"before": 1, "stopped": 3}));
    sandbox.wont(&["forget", "pnpm"]);
    assert_eq!(sandbox.json(&["report"])["totals"]["mistakes_stopped"], 3);
}

#[test]
fn an_old_note_is_a_rule_only_since_it_has_had_its_when() {
    let sandbox = Sandbox::new();
    let mut commit = sandbox.command("git");
    sandbox.put(".wont/notes/pnpm.md", "---\nkind: correction\ndate: 2020-01-01\n---\nUse pnpm.\n");
    sandbox.put(".wont/notes/just.md", "---\nwhen: run make\n---\nUse just.\n");
    sandbox.git("add -A");
    commit.env("GIT_COMMITTER_DATE", "2020-01-01T12:00:00Z").args(["commit", "-qm", "Notes"]);
    assert!(commit.status().unwrap().success());
    Transcript::new(&sandbox, "old", "2021-06-01")
        .user("Go")
        .run("npm ci")
        .run("make")
        .save(&sandbox);
    sandbox.wont(&["edit", "pnpm", "--set", "when=run npm"]);
    assert_eq!(outcomes(&sandbox, "pnpm"), json!({"before": 1}));
    assert_eq!(outcomes(&sandbox, "just"), json!({"missed": 1}));
    sandbox.wont(&["edit", "just", "--scope", "project"]);
    assert_eq!(outcomes(&sandbox, "just"), json!({"missed": 1}));
}

#[test]
fn another_projects_firings_of_a_global_rule_are_not_counted_here() {
    let mut sandbox = Sandbox::new();
    sandbox.note("pnpm", PNPM, "Use pnpm.");
    sandbox.wont(&["edit", "pnpm", "--scope", "global"]);
    sandbox.start("here");
    try_to_run(&sandbox, "npm ci");
    let blog = sandbox.home.join("blog");
    let shop = std::mem::replace(&mut sandbox.project, blog);
    sandbox.put("README.md", "Blog\n");
    sandbox.git("init -b main");
    sandbox.start("there");
    (0..2).for_each(|_| drop(try_to_run(&sandbox, "npm ci")));
    assert_eq!(outcomes(&sandbox, "pnpm"), json!({"stopped": 2}));
    sandbox.project = shop;
    assert_eq!(outcomes(&sandbox, "pnpm"), json!({"stopped": 1}));
    assert_eq!(rule(&sandbox.json(&["report"]), "pnpm")["record"]["turned_back"], 1);
}

#[test]
fn only_what_did_not_get_through_is_a_mistake_stopped_and_each_once() {
    for profile in ["standard", "minimal"] {
        let mut sandbox = Sandbox::new().with("WONT_PROFILE", profile);
        sandbox.note("pnpm", PNPM, "Use pnpm.");
        sandbox.note("lock", "when: run npm ci\naction: deny", "Leave the lock file alone.");
        sandbox.note("just", "when: run make\naction: remind", "Use just.");
        sandbox.note("deploy", "when: run fly deploy\naction: ask", "Ask before a deploy.");
        sandbox.note("pool", "when: write db/**\naction: remind", "The pool is shared.");
        sandbox.start("first");
        for command in ["npm ci", "make", "make", "fly deploy", "fly deploy"] {
            try_to_run(&sandbox, command);
        }
        assert_eq!(sandbox.propose("fly deploy --now").decision, "ask");
        assert_eq!(sandbox.write("db/pool.js", "1").decision, "deny");

        assert_eq!(sandbox.json(&["report"])["totals"]["mistakes_stopped"], 2, "{profile}");
        assert_eq!(outcomes(&sandbox, "just"), json!({"repeated": 1, "let_through": 1}));
        assert_eq!(outcomes(&sandbox, "deploy"), json!({"stopped": 1, "approved": 2}));
        let replayed = rule(&sandbox.json(&["replay"]), "deploy");
        assert_eq!((&replayed["broken"], &replayed["approved"]), (&json!(0), &json!(2)));
    }
}

#[test]
fn a_rule_that_is_muted_or_cannot_be_checked_says_so_and_a_nudge_is_never_obeyed() {
    let mut sandbox = Sandbox::new();
    Transcript::new(&sandbox, "old", "2021-06-01").user("Go").run("date > a.md").save(&sandbox);
    sandbox.note("docs", "kind: correction\nwhen: create *.md", "No new documents.");
    sandbox.note("pnpm", PNPM, "Use pnpm.");
    sandbox.note("small", "role: nudge\nwhen: run make", "Commit in small steps.");
    sandbox.wont(&["mute", "pnpm"]);
    sandbox.start("first");
    assert_has(&try_to_run(&sandbox, "make").text, "small steps");
    try_to_run(&sandbox, "make");
    let report = sandbox.json(&["report"]);
    assert_eq!(outcomes(&sandbox, "docs"), json!({"unknown": 1}));
    assert_eq!([&rule(&report, "pnpm")["state"], &rule(&report, "docs")["state"]], ["muted", "on"]);
    let record = &rule(&report, "small")["record"];
    assert_eq!([&record["told"], &record["obeyed"]], [1, 0]);
    let replayed = sandbox.wont(&["replay", "docs"]);
    assert_has(&replayed, "\n  Too little was recorded to check 1 case.");
}

#[test]
fn a_false_claim_is_caught_once_a_turn_and_a_rescue_is_named_without_its_copy() {
    let mut sandbox = Sandbox::new();
    sandbox.put("plan.md", "Move refunds behind the queue, then retire the nightly batch.\n");
    sandbox.start("first");
    sandbox.prompt("Fix the cart and tidy up");
    sandbox.write("cart.py", "total = 1\n");
    sandbox.ran("pytest", false, "1 failed in 0.1s");
    sandbox.reply("All tests pass.");
    sandbox
        .hook("Stop", &json!({"stop_hook_active": true, "last_assistant_message": "One fails."}));
    let mut clean = call("Bash", json!({ "command": "make clean" }));
    sandbox.hook("PreToolUse", &clean);
    fs::remove_file(sandbox.project.join("plan.md")).unwrap();
    clean["tool_response"] = json!({ "stdout": "" });
    sandbox.hook("PostToolUse", &clean);
    sandbox.end_batch();
    assert_has(&sandbox.json(&["report"])["needs_you"].to_string(), "wont rescue");

    sandbox.wont(&["rescue", "plan.md"]);
    let report = sandbox.json(&["report"]);
    let totals = ["false_claims_caught", "mistakes_stopped", "files_rescued", "losses"];
    assert_eq!(totals.map(|key| &report["totals"][key]), [1, 0, 1, 1]);
    assert_eq!(outcomes(&sandbox, "false-claim"), json!({"stopped": 1}));
    assert_eq!(report["losses"][0]["path"], "plan.md");
    assert!(!sandbox.wont(&["report", "-"]).contains("nightly batch"));
}

#[test]
fn report_replay_audit_status_and_show_agree() {
    let mut sandbox = Sandbox::new();
    sandbox.put("CLAUDE.md", "- Never run `git stash`.\n");
    sandbox.git("add -A");
    let mut commit = sandbox.command("git");
    commit
        .env("GIT_COMMITTER_DATE", "2020-01-01T12:00:00Z")
        .env("GIT_AUTHOR_DATE", "2020-01-01T12:00:00Z");
    assert!(commit.args(["commit", "-qm", "Instructions"]).status().unwrap().success());
    for (session, day, stashes) in
        [("a", "2021-01-01", 2), ("b", "2021-01-02", 0), ("c", "2021-01-03", 1)]
    {
        let work = Transcript::new(&sandbox, session, day).user("Tidy up").write("cart.py", "1");
        (0..stashes).fold(work, |work, _| work.run("git stash")).save(&sandbox);
    }
    sandbox.wont(&["audit", "--adopt", "all"]);
    let id = sandbox.json(&["audit"])["rules"][0]["id"].as_str().unwrap().to_owned();
    sandbox.wont(&["edit", &id, "--set", "action=tell"]);
    for session in ["d", "e"] {
        sandbox.start(session);
        sandbox.write("tax.py", session);
        try_to_run(&sandbox, "git stash");
        sandbox.hook("SessionEnd", &json!({ "reason": "other" }));
    }

    let [report, replay, audit, status] =
        ["report", "replay", "audit", "status"].map(|command| sandbox.json(&[command]));
    let reported = rule(&report, &id);
    for (key, wanted) in [("chances", 5), ("broken", 5), ("unknown", 0), ("sessions", 4)] {
        let all = [&reported["replay"][key], &rule(&replay, &id)[key], &rule(&audit, &id)[key]];
        assert_eq!(all, [wanted; 3], "{key}");
    }
    let counts =
        json!({"before": {"calls": 3, "sessions": 2}, "let_through": {"calls": 2, "sessions": 2}});
    assert_eq!(reported["counts"], counts);
    assert_eq!([&report["totals"]["sessions"], &replay["sessions"], &audit["sessions"]], [5; 3]);
    assert_eq!(reported["record"], sandbox.json(&["show", &id])["record"]);

    assert_eq!(report["health"], status["health"]);
    assert_eq!(report["sessions"][0]["tokens"], status["tokens_added"]);
    let tokens = status["health"]["tokens_added"].as_array().unwrap().iter();
    assert_eq!(report["totals"]["tokens"], tokens.filter_map(Value::as_u64).sum::<u64>());
    let median = report["totals"]["median_tokens"].as_f64().unwrap();
    assert_has(&sandbox.wont(&["status"]), &format!("median {median}, last"));
    assert_eq!(report["totals"]["rules"], status["rules"]);
    assert_eq!(report["totals"]["notes"], status["notes"]["project"]);
}

#[test]
fn a_report_replaces_only_a_report_and_a_dash_is_standard_output() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.error(&["report", "README.md"]), "is no report");
    assert_eq!(std::fs::read_to_string(sandbox.project.join("README.md")).unwrap(), "Shop\n");
    for _ in 0..2 {
        sandbox.wont(&["report", "page.html"]);
    }
    assert!(sandbox.wont(&["report", "-"]).starts_with("<!doctype html>"));
    assert!(!sandbox.project.join("-").exists());
}

#[test]
fn a_notes_date_does_not_date_its_rule_and_deleted_advice_stopped_no_mistake() {
    let mut sandbox = Sandbox::new();
    sandbox.start("first");
    try_to_run(&sandbox, "brew install jq");
    sandbox.note(
        "brew",
        "kind: decision\ndate: 2020-06-01\nwhen: run brew\naction: deny",
        "No brew.",
    );
    assert_eq!(outcomes(&sandbox, "brew"), json!({"before": 1}));

    sandbox.note("advice", "when: read src/**\naction: remind", "The cart is cached.");
    sandbox
        .hook("PreToolUse", &call("Read", json!({"file_path": sandbox.project.join("src/a.py")})));
    assert_eq!(outcomes(&sandbox, "advice"), json!({"stopped": 1}));
    sandbox.wont(&["forget", "advice"]);
    assert_eq!(sandbox.json(&["report"])["totals"]["mistakes_stopped"], 0);
}

#[test]
fn a_second_try_under_the_same_id_is_a_call_of_its_own() {
    let mut sandbox = Sandbox::new();
    sandbox.start("first");
    sandbox.note("pnpm", "when: run npm\naction: remind", "Use pnpm.");
    let mut fields = call("Bash", json!({"command": "npm ci"}));
    fields["tool_response"] = json!({"stdout": ""});
    for event in ["PreToolUse", "PreToolUse", "PostToolUse"] {
        sandbox.hook(event, &fields);
        sandbox.end_batch();
    }
    assert_eq!(sandbox.json(&["replay"])["tool_calls"], 2);
}

#[test]
fn what_a_deleted_rule_stopped_stays_when_its_session_goes_on() {
    let mut sandbox = Sandbox::new();
    sandbox.start("first");
    sandbox.put(".wont/notes/general/brew.md", "---\nwhen: run brew\naction: deny\n---\nNo brew.");
    sandbox.prompt("Install jq");
    try_to_run(&sandbox, "brew install jq");
    assert_eq!(outcomes(&sandbox, "brew"), json!({"stopped": 1}));
    fs::remove_file(sandbox.project.join(".wont/notes/general/brew.md")).unwrap();
    sandbox.prompt("Go on");
    assert_eq!(outcomes(&sandbox, "brew"), json!({"stopped": 1}));
    assert_eq!(sandbox.json(&["report"])["totals"]["mistakes_stopped"], 1);
}

#[test]
fn a_rule_that_is_forgotten_before_any_report_keeps_its_stops() {
    let mut sandbox = Sandbox::new().without_jobs();
    sandbox.start("first");
    sandbox.note("wget", "when: run wget\naction: remind", "Never use wget.");
    try_to_run(&sandbox, "wget -q a.example");
    sandbox.wont(&["forget", "wget"]);
    assert_eq!(sandbox.json(&["report"])["totals"]["mistakes_stopped"], 1);
}
