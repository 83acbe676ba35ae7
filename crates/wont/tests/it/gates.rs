//! Stop gates, the user's own stop rules, and nudges.

use serde_json::json;

use crate::sandbox::{Answer, Sandbox, assert_has};

fn node_project(profile: &str) -> Sandbox {
    let mut sandbox = Sandbox::new().with("WONT_PROFILE", profile);
    sandbox.put("package.json", r#"{"scripts": {"test": "vitest run"}}"#);
    sandbox.commit("chore: set up");
    sandbox.start("first");
    sandbox
}

#[test]
fn by_default_a_stop_says_nothing_and_the_status_line_has_what_is_unmet() {
    let sandbox = node_project("standard");
    sandbox.write("src/cart.js", "1");
    assert_eq!(sandbox.stop(), Answer::default());
    assert_has(&sandbox.wont(&["statusline"]), "1 edit · 1 file not committed · tests not run\n");
    sandbox.ran("npm test", true, "");
    sandbox.commit("feat: cart");
    assert_has(&sandbox.wont(&["statusline"]), "1 edit · tests passed\n");
}

#[test]
fn a_gate_that_three_sessions_in_a_row_ignore_goes_quiet_until_it_is_unmuted() {
    let mut sandbox = node_project("standard");
    let mut push_untested = |session: usize, runs_tests: bool| {
        sandbox.start(&format!("session-{session}"));
        sandbox.write("src/cart.js", &session.to_string());
        let was_reminded = sandbox.propose("git push").decision == "deny";
        sandbox.end_batch();
        if runs_tests {
            sandbox.ran("npm test", true, "");
        }
        sandbox.propose("git push");
        sandbox.hook("SessionEnd", &json!({}));
        was_reminded
    };
    let heeds = [false, false, true, false, false, false, false];
    let reminded =
        Vec::from_iter(heeds.iter().enumerate().map(|(at, heeds)| push_untested(at, *heeds)));
    assert_eq!(reminded, [true, true, true, true, true, true, false]);
    assert_eq!(sandbox.json(&["status"])["quiet"], json!(["gate-tests"]));
    sandbox.wont(&["unmute", "gate-tests"]);
    assert_eq!(sandbox.propose("git push").decision, "deny");
}

#[test]
fn wrap_up_holds_for_all_four_gates_at_once_and_lets_go_when_they_are_met() {
    let mut sandbox = node_project("standard");
    sandbox.note("refunds", "kind: task", "Finish the refunds in src/refund.js.");
    sandbox.start("second");
    sandbox.write("src/cart.js", "1");
    sandbox.write("db/migrations/001_cart.sql", "create table cart ();");
    sandbox.stop();
    sandbox.prompt("Thanks, that's all for today.");
    let held = sandbox.stop().text;
    for gate in ["[gate-tests]", "[gate-docs]", "[gate-commit]", "[gate-tasks]"] {
        assert_has(&held, gate);
    }
    sandbox.write("src/refund.js", "1");
    sandbox.write("docs/cart.md", "1");
    sandbox.ran("npm test", true, "");
    sandbox.commit("feat: cart");
    let stop = sandbox.stop();
    assert!(stop.text.is_empty() && stop.notice.starts_with("Wont's receipt"), "{stop:?}");
}

#[test]
fn a_turn_is_never_held_without_cause_or_without_end() {
    let sandbox = node_project("strict");
    assert_eq!(sandbox.stop(), Answer::default());
    sandbox.write("src/cart.js", "1");
    assert_eq!(
        sandbox.hook("Stop", &json!({ "background_tasks": [{ "status": "running" }] })),
        Answer::default()
    );
    sandbox.hook("SessionStart", &json!({ "source": "compact" }));
    assert_has(&sandbox.stop().text, "[gate-tests]");
    assert_eq!(sandbox.stop().text, "", "the state is unchanged");
    sandbox.prompt("What does the cart do?");
    assert_eq!(sandbox.stop().text, "", "this turn changed nothing");
    let held = ["2", "3", "4"].map(|edit| {
        sandbox.write("src/cart.js", edit);
        !sandbox.stop().text.is_empty()
    });
    assert_eq!(held, [true, true, false]);
}

#[test]
fn a_push_is_turned_back_once_while_tests_are_due() {
    let sandbox = node_project("standard");
    sandbox.write("src/cart.js", "1");
    assert_eq!(sandbox.propose("npm test && git push").decision, "");
    assert_eq!(sandbox.propose("git push").decision, "deny");
    sandbox.end_batch();
    assert_eq!(sandbox.propose("git push").decision, "");
}

#[test]
fn in_a_monorepo_a_pass_clears_the_packages_that_it_covers() {
    let sandbox = Sandbox::new().with("WONT_PROFILE", "strict");
    sandbox.put("web/package.json", r#"{"scripts": {"test": "jest"}}"#);
    sandbox.put("api/go.mod", "module api\n");
    sandbox.put("api/main_test.go", "");
    sandbox.write("web/src/a.js", "1");
    sandbox.write("api/main.go", "1");
    sandbox.ran("cd web && npm test", true, "");
    let held = sandbox.stop().text;
    assert_has(&held, "`go test ./...` (for api) has not passed");
    assert!(!held.contains("npm test"), "{held}");
}

#[test]
fn config_replaces_sets_and_test_commands() {
    let sandbox = node_project("strict");
    sandbox
        .put(".wont/config.toml", "test_commands = ['bin/verify']\n[sets]\nsource = ['rules/']\n");
    sandbox.write("src/cart.js", "1");
    assert!(!sandbox.stop().text.contains("[gate-tests]"));
    sandbox.write("rules/a.txt", "1");
    assert_has(&sandbox.stop().text, "`verify` has not passed");
}

#[test]
fn the_minimal_profile_runs_only_guards_and_the_users_rules() {
    let mut sandbox = node_project("minimal");
    sandbox.note(
        "types",
        "when: stop\nif: wrote *.js\nneeds: ran tsc\naction: deny",
        "Type-check before you finish.",
    );
    assert_eq!(sandbox.start("second"), Answer::default());
    sandbox.write("src/cart.js", "1");
    let held = [(); 3].map(|()| sandbox.stop().text);
    assert!(
        held[0].contains("[types]")
            && !held[0].contains("gate")
            && held[1] == held[0]
            && held[2].is_empty(),
        "{held:?}"
    );
}

#[test]
fn a_tell_at_a_stop_waits_for_the_next_prompt() {
    let sandbox = node_project("standard");
    sandbox.note("brief", "when: stop", "Keep summaries short.");
    assert_eq!(sandbox.stop(), Answer::default());
    assert_has(&sandbox.prompt("next").text, "Keep summaries short.");
    sandbox.stop();
    assert_eq!(sandbox.prompt("next").text, "");
}

#[test]
fn nudges_ride_on_a_call_once_each() {
    let sandbox = node_project("standard");
    sandbox.put("src/cart.test.js", "");
    (0..5).for_each(|number| sandbox.commit(&format!("fix: number {number}")));
    let told: Vec<usize> = (0..24)
        .filter(|edit| !sandbox.write("src/cart.js", &edit.to_string()).text.is_empty())
        .collect();
    assert_eq!(told, [20]);
    let commit = sandbox.propose("git add -A && git commit -m 'Changed the cart'");
    assert_eq!(commit.decision, "");
    assert_has(&commit.text, "Commit subjects here look like \"fix: number 4\".");
    assert_has(&commit.text, "It has src/cart.js but not src/cart.test.js.");
    sandbox.hook("SessionStart", &json!({ "source": "compact" }));
    assert_eq!(
        sandbox.propose("git add -A && git commit -m 'Changed the cart'"),
        Answer::default()
    );
}

#[test]
fn offered_notes_work_once_switched_on() {
    let sandbox = node_project("standard");
    let plan: String = (0..60).map(|step| format!("- step {step}\n")).collect();
    sandbox.put("PLAN.md", &plan);
    sandbox.put("db/migrations/001.sql", "select 1;");
    sandbox.commit("chore: plan");
    assert_eq!(
        sandbox.json(&["check", "--write", "PLAN.md", "--content", "new"])["verdict"],
        "pass"
    );
    for id in ["long-plan", "committed-migration", "tests-first"] {
        sandbox.wont(&["edit", id, "--set", "status=active"]);
    }
    assert_eq!(
        [
            sandbox.write("PLAN.md", "new").decision,
            sandbox.write("PLAN.md", &format!("{plan}more")).decision
        ],
        ["ask", ""]
    );
    assert_eq!(
        [
            sandbox.write("db/migrations/001.sql", "").decision,
            sandbox.write("db/migrations/002.sql", "").decision
        ],
        ["ask", ""]
    );
    assert_has(&sandbox.write("src/cart.js", "1").text, "[tests-first]");
}
