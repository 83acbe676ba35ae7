//! What a rule can say beyond a command or an added text.

use crate::sandbox::{Sandbox, assert_has};

fn with_rule(front: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .put("tests/test_tax.py", "def test_a():\n    assert a\n\ndef test_b():\n    assert b\n");
    sandbox.put("web/app/a.ts", "");
    sandbox.commit("Add files");
    sandbox.note("rule", &format!("{front}\naction: deny"), "No.");
    sandbox
}

#[test]
fn delete_fires_on_a_file_that_goes() {
    let sandbox = with_rule(
        "when: delete tests/**\nbreaks: [tests/a.py, git rm tests/a.py, find tests -delete]\nkeeps: 'tests/a.py: x'",
    );
    sandbox.assert_verdicts(
        "deny",
        &["rm tests/test_tax.py", "git rm -r tests", "mv tests old", ": > tests/test_tax.py"],
    );
    sandbox.assert_verdicts(
        "pass",
        &["git mv tests/test_tax.py tests/test_vat.py", "echo x >> tests/test_tax.py"],
    );
}

#[test]
fn delete_with_match_fires_on_text_that_goes() {
    let sandbox = with_rule("when: delete *.py\nmatch: assert\nbreaks: 'a.py: assert x'");
    sandbox.assert_verdicts("deny", &["sed -i '/assert b/d' tests/test_tax.py", "rm -r tests"]);
    sandbox.assert_verdicts(
        "pass",
        &["sed -i 's/assert b/assert c/' tests/test_tax.py", "git mv tests spec"],
    );
    assert_has(
        &sandbox.write("tests/test_tax.py", "assert a\n").text,
        "This takes `assert` out of tests/test_tax.py.",
    );
    assert_eq!(sandbox.write("tests/test_tax.py", "assert b\nassert c\n").decision, "");
}

#[test]
fn line_shows_match_the_whole_line() {
    let sandbox = with_rule("when: line pytest\nmatch: '\\| *(head|tail)'\nunless: pipefail");
    sandbox.assert_verdicts("deny", &["uv run pytest 2>&1 | tail -5"]);
    sandbox
        .assert_verdicts("pass", &["pytest", "git log | tail", "set -o pipefail; pytest | tail"]);
}

#[test]
fn in_names_the_folder_that_a_command_works_in() {
    let sandbox =
        with_rule("when: run npm\nif: not in web/\nbreaks: npm ci\nkeeps: cd web && npm ci");
    sandbox.assert_verdicts("deny", &["npm ci", "cd tests && npm ci", "(cd web); npm ci"]);
    sandbox.assert_verdicts("pass", &["cd web/app && npm ci", "npm --prefix web ci"]);
    let sandbox = with_rule("when: run npm\nif: in .");
    sandbox.assert_verdicts("deny", &["npm ci"]);
    sandbox.assert_verdicts("pass", &["cd web && npm ci"]);
}

#[test]
fn a_rule_may_turn_on_whether_its_file_is_committed_or_was_read() {
    let sandbox =
        with_rule("when: write tests/\nif: committed\nbreaks: tests/old.py\nkeeps: tests/new.py");
    let decisions = ["tests/new.py", "tests/new.py", "tests/test_tax.py"]
        .map(|path| sandbox.write(path, "x").decision);
    assert_eq!(decisions, ["", "", "deny"]);

    let sandbox = with_rule("when: write\nneeds: read it\nbreaks: src/a.py");
    assert_has(
        &sandbox.propose("echo x >> tests/test_tax.py").text,
        "Read tests/test_tax.py first.",
    );
    assert_eq!(sandbox.write("notes.txt", "x").decision, "");
    sandbox.read("tests/test_tax.py");
    assert_eq!(sandbox.propose("echo x >> tests/test_tax.py; echo y >> notes.txt").decision, "");
}

#[test]
fn one_of_several_needs_will_do() {
    let sandbox = with_rule("when: run deploy\nneeds: [ran tox or ran nox -s unit, ran lint]");
    sandbox.assert_verdicts("pass", &["lint && tox && deploy", "lint && nox -s unit && deploy"]);
    sandbox.assert_verdicts("deny", &["lint && deploy", "tox && deploy"]);
    assert_has(
        &sandbox.error(&["remember", "No.", "--when", "commit", "--set", "needs=ran tox or nox"]),
        "its own `ran`",
    );
}

#[test]
fn near_keeps_an_exception_to_its_own_match() {
    let sandbox = with_rule("when: write *.rs\nmatch: unsafe\nunless: SAFETY\nnear: 1");
    let excused = "// SAFETY: checked\nunsafe {}\n";
    assert_eq!(sandbox.write("a.rs", excused).decision, "");
    assert_eq!(sandbox.write("a.rs", &format!("{excused}\nunsafe {{}}\n")).decision, "deny");
    assert_eq!(sandbox.write("a.rs", "unsafe {}\n").decision, "deny");
}

#[test]
fn a_claim_is_judged_in_a_turn_that_changed_nothing() {
    let sandbox = with_rule("when: reply\nmatch: tests pass\nneeds: ran pytest");
    sandbox.prompt("How are we doing?");
    assert_has(
        &sandbox.reply("All tests pass.").text,
        "Found `tests pass` in the reply. `pytest` has not passed.",
    );
    sandbox.ran("pytest", true, "");
    assert_eq!(sandbox.reply("All tests pass.").text, "");
}

#[test]
fn a_rule_ends_by_the_users_own_clock() {
    let at = |sandbox: Sandbox, time| sandbox.with("TZ", "JST-9").with("WONT_NOW", time);
    let sandbox = at(Sandbox::new(), "2027-03-01T16:00:00Z");
    sandbox.note("today", "when: run git push\nuntil: today\naction: deny", "No push today.");
    sandbox.note(
        "hour",
        "when: run make\nuntil: 1 hour\naction: deny",
        "The build server is down.",
    );
    assert_has(&sandbox.wont(&["show", "today"]), "2027-03-02");
    assert_eq!(sandbox.propose("make").decision, "deny");
    let sandbox = at(sandbox, "2027-03-02T14:59:00Z");
    assert_eq!(
        [sandbox.propose("git push").decision, sandbox.propose("make").decision],
        ["deny", ""]
    );
    let mut sandbox = at(sandbox, "2027-03-02T15:01:00Z");
    assert_eq!(sandbox.propose("git push").decision, "");
    assert!(!sandbox.start("next").text.contains("No push"));
}

#[test]
fn a_claim_may_need_a_change_in_this_very_turn() {
    let sandbox = with_rule("when: reply\nmatch: I fixed\nneeds: wrote this turn");
    sandbox.write("a.txt", "a");
    assert_eq!(sandbox.reply("I fixed it.").text, "");
    sandbox.prompt("It still fails");
    assert_has(&sandbox.reply("I fixed it.").text, "This turn has changed nothing.");
}

#[test]
fn what_takes_the_place_of_removed_text_can_excuse_it() {
    let sandbox = with_rule("when: delete *.py\nmatch: assert\nunless: moved to\nnear: 0");
    assert_eq!(sandbox.write("tests/test_tax.py", "assert a\n").decision, "deny");
    assert_eq!(sandbox.write("tests/test_tax.py", "assert a\n# moved to test_vat\n").decision, "");
}
