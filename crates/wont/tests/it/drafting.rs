//! `wont audit --prompt` and `--answer`, and the proof that every proposal must pass.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Transcript;

const RULES: &str =
    "# Zeit\n\n- Die Zeit kommt immer von der Uhr.\n\n# Stil\n\nKurze Funktionen.\n";

fn prompt(sandbox: &Sandbox) -> String {
    sandbox.wont(&["audit", "--prompt"])
}

/// Returns what Wont says of the answer.
pub fn answer(sandbox: &Sandbox, rules: &Value) -> String {
    let prompt = prompt(sandbox);
    let id = prompt.split("\"request\": \"").nth(1).unwrap().split('"').next().unwrap();
    let answer = json!({"request": id, "rules": rules}).to_string();
    let output = sandbox.run(&["audit", "--answer", "-"], answer.as_bytes());
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn ban(from: &str, pattern: &str, example: &str) -> Value {
    json!({
        "from": from, "text": format!("No {pattern}."), "when": ["write *.js"], "match": pattern,
        "action": "deny", "breaks": [format!("a.js: {example}")],
    })
}

#[test]
fn a_draft_becomes_a_rule_and_only_what_changed_is_asked_again() {
    let sandbox = Sandbox::new();
    sandbox.put("CLAUDE.md", RULES);
    sandbox.put("Makefile", "lint:\n\teslint .\n");
    assert_has(&prompt(&sandbox), "Makefile lint: eslint .");
    assert_has(&prompt(&sandbox), "[1] - Die Zeit kommt immer von der Uhr.");
    assert_has(&answer(&sandbox, &json!([ban("1", "new Date", "new Date()")])), "drafted 1 rule");
    assert_has(&prompt(&sandbox), "Nothing is new");
    assert_eq!(sandbox.json(&["list"]), json!([]));

    sandbox.put("CLAUDE.md", format!("Neu.\n\n{RULES}\nKeine Klassen.\n"));
    let later = prompt(&sandbox);
    assert_has(&later, "\nKurze Funktionen.\n\n[4] Keine Klassen.");
    assert!(!later.contains("Die Zeit"), "{later}");
    assert_has(&sandbox.wont(&["audit"]), "deny · CLAUDE.md:5");
    sandbox.wont(&["audit", "--adopt", "all"]);
    sandbox.assert_verdicts("deny", &["echo 'new Date()' > b.js"]);
}

#[test]
fn a_draft_that_fails_goes_back_once() {
    let sandbox = Sandbox::new();
    sandbox.put("CLAUDE.md", RULES);
    let wrong = json!([ban("1", "new Date", "now()"), ban("99", "x", "x"), ban("2", "(", "(")]);
    assert_has(
        &answer(&sandbox, &wrong),
        "dropped 1 that did not. `wont audit --prompt` sends back 2",
    );
    assert_has(&prompt(&sandbox), "does not catch its example");
    assert_has(&answer(&sandbox, &wrong), "dropped 3");
    assert_has(&prompt(&sandbox), "Nothing is new");
    assert_eq!(sandbox.json(&["audit"])["rules"], json!([]));
}

#[test]
fn nonsense_and_an_answer_to_other_files_change_nothing() {
    let sandbox = Sandbox::new();
    sandbox.put("CLAUDE.md", RULES);
    let before = prompt(&sandbox);
    for (answer, cause) in [
        ("", "empty"),
        ("I cannot help.", "not JSON"),
        (r#"{"rules": 3}"#, "a list of `rules`"),
        (r#"{"request": "other", "rules": []}"#, "may have changed"),
    ] {
        let output = sandbox.run(&["audit", "--answer", "-"], answer.as_bytes());
        assert!(!output.status.success() && !output.stdout.is_empty());
        assert_has(&String::from_utf8_lossy(&output.stderr), cause);
    }
    assert_eq!(prompt(&sandbox), before);
}

#[test]
fn what_the_tree_or_the_log_contradicts_is_no_deny() {
    let sandbox = Sandbox::new();
    sandbox.put("CLAUDE.md", "- Follow Conventional Commits.\n- Kein alter Stil.\n");
    for number in 0..12 {
        let logs = if number < 2 { "log(1)\n".repeat(20) } else { String::new() };
        sandbox.put(format!("src/{number}.js"), format!("var a\n{logs}"));
        sandbox.commit("Add a file");
    }
    let drafts = [ban("2", "var ", "var a"), ban("2", "log", "log()"), ban("2", "eval", "eval()")];
    answer(&sandbox, &json!(drafts));
    let report = sandbox.json(&["audit"]);
    let of = |list: &str, key: &str| {
        Value::from_iter(report[list].as_array().unwrap().iter().map(|it| it.pointer(key).cloned()))
    };
    assert_eq!(of("rules", "/text"), json!(["No log.", "No eval."]));
    assert_eq!(of("rules", "/action"), json!(["remind", "deny"]));
    assert_eq!(of("set_aside", "/source"), json!(["CLAUDE.md:1", "CLAUDE.md:2"]));
    assert_has(&sandbox.wont(&["audit"]), "12 lines in 12 of 12 files break it");
    assert_has(&sandbox.wont(&["audit", "--adopt", "all"]), "Adopted 2 rules");
    assert_has(&sandbox.wont(&["audit", "--adopt", "no-var"]), "Adopted 1 rule");
}

#[test]
fn what_recurs_is_shown_and_comes_back_as_notes() {
    let sandbox = Sandbox::new();
    let questions =
        ["Does it need tests?", "ok, does this need any tests?", "Do we need tests for it?"];
    for (day, question) in (1..).zip(questions) {
        let session = Transcript::new(&sandbox, &format!("s{day}"), &format!("2026-02-0{day}"));
        let error = format!("Exit code 1\nzsh:1: no matches found: --include=*.{day}");
        let session = session.user("commit and push").user(question);
        session
            .fail("grep -r x --include=*.go", &error)
            .run("grep -r x --include='*.go'")
            .save(&sandbox);
    }
    let screen = sandbox.wont(&["audit"]);
    assert_has(&screen, "You said \"Does it need tests?\" 3 times in 3 sessions.");
    assert_has(&screen, "came 3 times in 3 sessions; `grep -r x --include='*.go'` then worked.");
    assert!(!screen.contains("commit and push"), "{screen}");

    let request = prompt(&sandbox);
    let number =
        |start: &str| request.split(start).next().unwrap().rsplit('[').next().unwrap().to_owned();
    answer(
        &sandbox,
        &json!([
            {"from": number("] The user said"), "text": "Add tests unasked.", "when": "start", "action": "tell"},
            {
                "from": number("] An error came"), "text": "Quote globs.", "when": "fail", "match": "no matches found",
                "action": "tell", "breaks": "zsh: no matches found: *.a",
            },
        ]),
    );
    assert_has(&sandbox.wont(&["audit", "--adopt", "all"]), "Adopted 2 rules");
    assert_has(&sandbox.wont(&["audit", "--adopt", "all"]), "Already adopted");
    let mut sandbox = sandbox;
    assert_has(&sandbox.start("new").text, "Add tests unasked.");
    assert_has(&sandbox.ran("ls *.b", false, "zsh: no matches found: *.b").text, "Quote globs.");
}

#[test]
fn a_rule_on_committed_code_holds_at_the_commit_alone() {
    let sandbox = Sandbox::new();
    sandbox.put("old.js", "console.log(0)\n");
    sandbox.commit("Start");
    sandbox.put("CLAUDE.md", "No `console.log` in committed code.");
    sandbox.wont(&["audit", "--adopt", "all"]);
    sandbox.put("old.js", "console.log(0)\nrun()\n");
    sandbox.put("new.js", "console.log(1)\n");
    sandbox.assert_verdicts("pass", &["echo 'console.log(2)' > b.js", "git commit -am 'Run'"]);
    sandbox.assert_verdicts("deny", &["git add -A && git commit -m 'Add'"]);
    sandbox.assert_verdicts(
        "pass",
        &["sed -i /console/d new.js && git add new.js && git commit -m 'Add'"],
    );
    sandbox.assert_verdicts("deny", &["git add new.js && git commit -m 'Add' && rm new.js"]);
    sandbox.git("mv old.js moved.js");
    sandbox.assert_verdicts("pass", &["git commit -m 'Move'"]);
    sandbox.git("add new.js");
    sandbox.put("new.js", "clean()\n");
    sandbox.assert_verdicts("deny", &["git commit -m 'Add'"]);
    sandbox.assert_verdicts("pass", &["git commit -am 'Add'"]);
}

#[test]
fn files_that_never_changed_together_are_set_aside() {
    let sandbox = Sandbox::new();
    sandbox.put("CLAUDE.md", "If you edit `en.yml`, edit `de.yml` too.");
    for number in 0..6 {
        sandbox.put("en.yml", number.to_string());
        sandbox.commit("Reword");
    }
    assert_has(&sandbox.wont(&["audit"]), "6 of 6 recent commits break it");
}

#[test]
fn a_draft_keeps_to_its_files_folder_and_outlives_the_cache_once_adopted() {
    let sandbox = Sandbox::new();
    sandbox.put("web/CLAUDE.md", "Kein npm.");
    let draft = json!({"from": 1, "text": "No npm.", "when": "run npm", "action": "deny", "breaks": "npm i"});
    answer(&sandbox, &json!([draft]));
    sandbox.wont(&["audit", "--adopt", "all"]);
    sandbox.assert_verdicts("pass", &["npm i"]);
    wont_store::cache::clear(&sandbox.folders()).unwrap();
    assert_eq!(sandbox.json(&["audit"])["rules"][0]["adopted"], true);
}
