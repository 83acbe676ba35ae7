//! What `remember` tells the agent of its rule, and how a correction that comes again finds that rule.

use serde_json::{Value, json};

use crate::agent_tools::{request, tool};
use crate::sandbox::{Sandbox, assert_has};

fn correct(sandbox: &Sandbox, mut note: Value) -> Result<String, String> {
    note["kind"] = json!("correction");
    tool(sandbox, "remember", note)
}

#[test]
fn remember_alone_is_loaded_from_the_start() {
    let tools = request(&Sandbox::new(), "tools/list", &json!({}));
    let loaded = tools["tools"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["_meta"]["anthropic/alwaysLoad"] == true);
    let [remember] = Vec::from_iter(loaded)[..] else { panic!("{tools}") };
    assert_eq!(remember["name"], "remember");
    assert!(remember["inputSchema"]["properties"]["when"].is_object());
}

#[test]
fn the_answer_says_which_clause_lets_the_corrected_call_through() {
    let cases = [
        (json!({ "when": "run git push" }), "It catches your earlier `git push -u origin dev`."),
        (json!({ "when": "run git pull" }), "nothing in `when` matches it"),
        (
            json!({ "when": "run git push", "match": "main" }),
            "`git push -u origin dev`: `match` is not found in it",
        ),
        (json!({ "when": "run git push", "unless": "dev" }), "`unless` exempts it"),
        (json!({ "when": "run git push", "if": "branch dev" }), "  if: branch dev"),
        (json!({ "when": "run git push", "if": "branch dev" }), "`if` does not hold"),
        (json!({ "when": "run git push", "needs": "ran make" }), "`needs` is met"),
        (json!({ "when": "reply", "match": "shipped" }), "It catches your last reply."),
        (json!({ "when": "reply", "match": "done" }), "It does not catch your last reply: `match`"),
        (json!({}), "Nothing enforces this."),
    ];
    for (mut note, expected) in cases {
        let sandbox = Sandbox::new();
        sandbox.prompt("Ship it");
        for command in ["make", "git push -u origin dev", "ls"] {
            sandbox.ran(command, true, "");
        }
        sandbox.reply("It is shipped.");
        sandbox.prompt("Not like that");
        note["text"] = json!("Not like that.");
        assert_has(&correct(&sandbox, note).unwrap(), expected);
    }
}

#[test]
fn the_answer_names_the_routes_that_are_left_open() {
    let sandbox = Sandbox::new();
    sandbox.put("Makefile", "slow:\n\tgo test -tags slow ./...\nship:\n\tterraform apply\n");
    ["src/a.ts", "src/b.tsx", "tools/c.ts"].iter().for_each(|path| sandbox.put(path, ""));
    sandbox.commit("Add files");
    let answer = |note| correct(&sandbox, note).unwrap();
    let pnpm = answer(json!({ "text": "Use pnpm.", "when": "run npm" }));
    assert_has(&pnpm, "It lets through: `yarn add`, `bun add`, `npx`.");
    assert_has(
        &answer(json!({ "text": "Too slow.", "when": "run make slow" })),
        "`go test -tags slow ./...` (which `make slow` runs)",
    );
    assert_has(
        &answer(json!({ "text": "Never make ship.", "when": "run terraform apply" })),
        "`make ship` (allowed because",
    );
    let any = json!({ "text": "Type it.", "when": "write src/**/*.ts", "match": "any", "breaks": "src/a.ts: any" });
    assert_has(&answer(any), "`*.tsx`, files in `tools/`");
}

#[test]
fn an_example_can_show_whether_its_if_holds() {
    let sandbox = Sandbox::new();
    let save = |condition, breaks, keeps| {
        correct(
            &sandbox,
            json!({ "id": "a", "text": "No.", "when": "commit", "if": condition, "breaks": breaks, "keeps": keeps }),
        )
    };
    save("branch main", "git commit -m x", "git switch -c dev && git commit -m x").unwrap();
    save("staged db/", "git add db/a.sql && git commit -m x", "git add a.md && git commit -m x")
        .unwrap();
    assert_has(
        &save("branch main", "git switch dev && git commit -m x", "ls").unwrap_err(),
        "`if` does not hold",
    );
    assert_has(
        &save("branch main", "git commit -m x", "git commit -m y").unwrap_err(),
        "`if` counts as true",
    );
}

#[test]
fn examples_of_several_triggers_do_not_get_in_each_others_way() {
    let note = json!({
        "text": "File it under Ledger.",
        "when": ["run linear issue create", "tool mcp__linear__create_issue"],
        "unless": "Ledger",
        "breaks": ["linear issue create", r#"mcp__linear__create_issue {"title": "x"}"#],
        "keeps": ["linear issue list", r#"mcp__linear__list_issues {}"#],
    });
    correct(&Sandbox::new(), note).unwrap();
}

#[test]
fn a_reworded_correction_updates_its_rule_and_another_does_not() {
    let sandbox = Sandbox::new();
    let save = |note| correct(&sandbox, note).unwrap();
    save(json!({ "text": "Use pnpm here.", "when": "run npm install", "breaks": "npm install" }));
    let reworded = save(
        json!({ "text": "This project installs with pnpm.", "when": ["run npm", "run yarn"] }),
    );
    assert_has(&reworded, "Updated [use-pnpm-here]");
    sandbox.assert_verdicts("remind", &["yarn", "npm install"]);

    save(
        json!({ "text": "No console.log in src.", "when": "write src/", "match": "console\\.log", "breaks": "src/a.ts: console.log(1)" }),
    );
    assert_has(
        &save(
            json!({ "text": "No console calls such as console.log.", "when": "write *.ts", "match": "console\\." }),
        ),
        "Updated",
    );
    for note in [
        json!({ "text": "Releases go through CI.", "when": "run npm publish" }),
        json!({ "text": "No debugger in src.", "when": "write *.ts", "match": "debugger" }),
        json!({ "text": "Sign off.", "when": "commit", "breaks": "x" }),
        json!({ "text": "One change at a time.", "when": "commit", "breaks": "x" }),
    ] {
        assert_has(&save(note), "Saved");
    }
}

#[test]
fn a_rule_that_is_given_whole_drops_the_keys_that_it_leaves_out() {
    let sandbox = Sandbox::new();
    correct(&sandbox, json!({ "id": "a", "text": "No.", "when": "run npm", "unless": "ci" }))
        .unwrap();
    assert_has(
        &correct(&sandbox, json!({ "id": "a", "when": ["run npm", "run yarn"] })).unwrap(),
        "unless: ci",
    );
    correct(&sandbox, json!({ "id": "a", "text": "No.", "when": "run npm", "breaks": "npm ci" }))
        .unwrap();
    sandbox.assert_verdicts("remind", &["npm ci"]);
}

#[test]
fn rules_that_fire_on_the_same_call_for_different_reasons_stay_apart() {
    let pairs = [
        (
            ("needs", "ran ruff", "Run the linter before you open a PR."),
            ("needs", "ran pytest", "Run the tests before you open a PR."),
        ),
        (
            ("unless", "--draft", "Open each PR as a draft."),
            ("unless", "--base dev", "Open each PR against dev."),
        ),
        (("until", "tomorrow", "No PR for now."), ("until", "1 hour", "No PR for now.")),
    ];
    for (first, second) in pairs {
        let sandbox = Sandbox::new();
        for (key, value, text) in [first, second] {
            let note = json!({ "text": text, "when": "run gh pr create", key: value, "breaks": "gh pr create" });
            assert_has(&correct(&sandbox, note).unwrap(), "Saved");
        }
    }
}

#[test]
fn a_route_is_added_by_id_and_what_a_change_drops_is_said() {
    let sandbox = Sandbox::new();
    correct(&sandbox, json!({ "id": "a", "text": "No.", "when": "run npm" })).unwrap();
    correct(&sandbox, json!({ "id": "a", "when": "run yarn", "breaks": "yarn" })).unwrap();
    sandbox.assert_verdicts("remind", &["npm ci", "yarn"]);
    assert_has(
        &correct(&sandbox, json!({ "id": "a", "when": "run yarn" })).unwrap(),
        "This takes the place of `when: run npm`.",
    );
}

#[test]
fn the_users_own_rule_gets_no_twin() {
    let sandbox = Sandbox::new();
    sandbox.note("pnpm", "when: run npm\naction: deny", "Use pnpm here.");
    assert_has(
        &correct(&sandbox, json!({ "text": "Install with pnpm.", "when": "run npm" })).unwrap(),
        "Already known as [pnpm]",
    );
}
