//! `wont audit`, from instruction files and history to rules that hold.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Transcript;

const NO_NPM: &str = "Use `pnpm`, not `npm`.\n";

fn column(report: &Value, list: &str, key: &str) -> Vec<String> {
    let rows = report[list].as_array().unwrap().iter();
    rows.map(|row| row[key].as_str().unwrap().to_owned()).collect()
}

fn commit_on(sandbox: &Sandbox, day: &str) {
    sandbox.git("add -A");
    sandbox.git(&format!("commit -m docs --date {day}T00:00:00Z"));
}

fn ran(transcript: Transcript, command: &str, output: &str) -> Transcript {
    transcript.call("Bash", json!({ "command": command }), output)
}

#[test]
fn rules_are_ranked_by_breaches_since_their_line_was_written() {
    let sandbox = Sandbox::new();
    sandbox.put("CLAUDE.md", "- Never run `git stash`.\n- Keep functions short.\n");
    commit_on(&sandbox, "2026-01-01");
    sandbox
        .put("CLAUDE.md", format!("- Never run `git stash`.\n- Keep functions short.\n- {NO_NPM}"));
    commit_on(&sandbox, "2026-03-01");
    let early = Transcript::new(&sandbox, "early", "2026-02-01").user("Tidy up");
    ran(ran(early, "git stash", ""), "npm ci", "").save(&sandbox);
    let late = Transcript::new(&sandbox, "late", "2026-04-01").user("Add a package");
    ran(ran(late, "npm ci", ""), "npm install left-pad", "").save(&sandbox);

    let report = sandbox.json(&["audit"]);
    assert_eq!(column(&report, "rules", "source"), ["CLAUDE.md:3", "CLAUDE.md:1"]);
    let npm = &report["rules"][0];
    assert_eq!((&npm["broken"], &npm["broken_earlier"]), (&json!(2), &json!(1)));
    assert_eq!(npm["examples"][0]["call"], "npm install left-pad");
    assert_eq!(column(&report, "unchecked", "text"), ["Keep functions short."]);
    let screen = sandbox.wont(&["audit"]);
    assert_has(&screen, "2 of 2  Never run `npm`; use `pnpm`.");
    assert_has(&screen, "1 instruction needs judgement to check");
    assert_eq!(sandbox.json(&["list"]), json!([]));
}

#[test]
fn an_adopted_rule_holds_and_adopting_again_changes_nothing() {
    let sandbox = Sandbox::new();
    let text = "Never run `make clean`; it wipes the cache.\n\nAsk before pushing.\n";
    sandbox.put("CLAUDE.md", text);
    assert_has(&sandbox.error(&["audit", "--adopt", "nothing"]), "no rule `nothing`");
    assert_has(&sandbox.wont(&["audit", "--adopt", "no-make-clean"]), "Adopted 1 rule");
    let answer = sandbox.propose("make clean");
    assert_eq!(answer.decision, "deny");
    assert_has(&answer.text, "it wipes the cache");
    assert_eq!(sandbox.propose("git push").decision, "");

    assert_has(&sandbox.wont(&["audit", "--adopt", "all"]), "Adopted 1 rule");
    assert_eq!(sandbox.propose("git push").decision, "ask");
    let notes = sandbox.json(&["list"]);
    assert_has(&sandbox.wont(&["audit", "--adopt", "all"]), "Already adopted");
    assert_eq!(sandbox.json(&["list"]), notes);
    assert_eq!(std::fs::read_to_string(sandbox.project.join("CLAUDE.md")).unwrap(), text);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let text = "Before committing:\n\n```sh\nmake lint\n```\n";
    let utf16 =
        [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in
        [text.replace('\n', "\r\n").into_bytes(), text.replace('\n', "\r").into_bytes(), utf16]
    {
        sandbox.put("CLAUDE.md", bytes);
        let rule = &sandbox.json(&["audit"])["rules"][0];
        assert_eq!(
            [&rule["text"], &rule["source"]],
            ["Run `make lint` before committing.", "CLAUDE.md:4"]
        );
    }
}

#[test]
fn one_undo_takes_back_all_that_was_adopted() {
    let sandbox = Sandbox::new();
    sandbox.put("CLAUDE.md", "Never run `make clean`.\n\nAsk before pushing.\n");
    sandbox.wont(&["audit", "--adopt", "all"]);
    sandbox.wont(&["undo"]);
    assert_eq!(sandbox.json(&["list"]), json!([]));
}

#[test]
fn each_kind_of_file_is_found_and_speaks_for_its_own_part() {
    let sandbox = Sandbox::new();
    let slug = sandbox.project.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    for (path, text) in [
        ("../.claude/CLAUDE.md", "Never run `sudo`."),
        ("CLAUDE.md", "See @docs/style.md and @package.json"),
        ("docs/style.md", "No `debugger`. Back to @../CLAUDE.md"),
        ("package.json", "{\"description\": \"Never run `ls`.\"}"),
        ("AGENTS.md", "No `debugger`.\n\nNever run `yarn`."),
        (".claude/rules/api.md", "---\npaths:\n  - api/**\n---\nNever use `print()`."),
        (".cursor/rules/sql.mdc", "---\nglobs: *.sql\n---\nNo `SELECT *`."),
        (".cursor/rules/release.mdc", "---\nalwaysApply: false\n---\nNever run `git push`."),
        ("web/GEMINI.md", "Never use `eval()`."),
        ("tests/fixtures/AGENTS.md", "Never run `cat`."),
        (&format!("../.claude/projects/{slug}/memory/feedback.md"), "Never run `git stash`."),
    ] {
        sandbox.put(path, text);
    }
    let report = sandbox.json(&["audit", "--adopt", "all"]);
    let expected = [
        "Never run `sudo`.",
        "Never use `debugger`.",
        "Never run `yarn`.",
        "Never use `print()` in `api/**`.",
        "Never use `SELECT *` in `*.sql`.",
        "Never use `eval()` in `web/`.",
        "Never run `git stash`.",
    ];
    assert_eq!(column(&report, "rules", "text"), expected);
    assert_eq!(column(&report, "rules", "scope")[..2], ["global", "project"]);
    assert_eq!(column(&report, "unchecked", "text"), ["Never run `git push`."]);
    assert_eq!(sandbox.write("web/a.js", "eval(a)").decision, "deny");
    assert_eq!(sandbox.write("api/a.js", "eval(a)").decision, "");
}

#[test]
fn a_rule_follows_its_source() {
    let sandbox = Sandbox::new();
    sandbox.put("CLAUDE.md", format!("{NO_NPM}\nNever run `git stash`.\n\nNever run `sudo`.\n"));
    sandbox.wont(&["audit", "--adopt", "all"]);
    sandbox.put(
        "CLAUDE.md",
        format!("# Moved\n\n{NO_NPM}\nNever run `git stash`.\n\nNever run `sudo`.\n"),
    );
    assert_eq!(sandbox.json(&["audit"])["drifted"], json!([]));

    sandbox.put("CLAUDE.md", "Use `npm`, not `pnpm`.\n\nNever run `git stash`; commit instead.\n");
    let screen = sandbox.wont(&["audit"]);
    assert_has(&screen, "[no-npm] came from CLAUDE.md:1, which has changed");
    assert_has(&screen, "[no-git-stash] came from CLAUDE.md:3, which has changed");
    assert_has(&screen, "[no-sudo] came from CLAUDE.md:5, which is gone");

    assert_has(&sandbox.wont(&["audit", "--adopt", "all"]), "It supersedes [no-npm]");
    assert_eq!(column(&sandbox.json(&["audit"]), "drifted", "id"), ["no-sudo"]);
    assert_eq!(sandbox.propose("npm ci").decision, "");
    assert_eq!(sandbox.propose("pnpm i").decision, "deny");
    assert_has(&sandbox.propose("git stash").text, "commit instead");
}

#[test]
fn a_rule_drifts_when_its_file_is_no_longer_imported() {
    let sandbox = Sandbox::new();
    sandbox.put("CLAUDE.md", "@docs/tools.md");
    sandbox.put("docs/tools.md", NO_NPM);
    sandbox.wont(&["audit", "--adopt", "all"]);
    assert_eq!(sandbox.json(&["audit"])["drifted"], json!([]));
    sandbox.put("CLAUDE.md", "Be brief.");
    assert_has(&sandbox.wont(&["audit"]), "[no-npm] came from docs/tools.md:1, which is gone");
}

#[test]
fn a_drafted_rule_takes_its_directive_off_the_unchecked() {
    let sandbox = Sandbox::new();
    sandbox.put("CLAUDE.md", "Always take the time from the clock.\n");
    let front = "when: write *\nmatch: Date\nsource: CLAUDE.md:1\nsays: Always take the time from the clock.";
    sandbox.note("clock", front, "Use the clock.");
    assert_eq!(sandbox.json(&["audit"])["unchecked"], json!([]));
    sandbox.put("CLAUDE.md", "");
    assert_eq!(column(&sandbox.json(&["audit"]), "drifted", "id"), ["clock"]);
}

#[test]
fn what_is_cited_and_gone_and_what_mostly_fails_is_named() {
    let sandbox = Sandbox::new();
    sandbox.put("lib/old/cart.ts", "");
    sandbox.put("web/src/app.ts", "");
    sandbox.put(".gitignore", "web/out.js\n");
    sandbox.put("package.json", r#"{"scripts": {"test": "vitest"}}"#);
    sandbox.commit("chore: add files");
    sandbox.git("rm -r lib");
    let text = "See `lib/old/cart.ts`, `src/app.ts`, `web/out.js` and `owner/repo`.\n\n```\nnpm run lint\nnpm test\n```";
    sandbox.put("CLAUDE.md", text);
    sandbox.commit("chore: drop the cart");
    let failed = " Test Files  1 failed (1)\n      Tests  2 failed (2)\n";
    let session = Transcript::new(&sandbox, "one", "2026-02-01").user("Fix the tests");
    (0..3).fold(session, |session, _| ran(session, "npm test 2>&1 | tail", failed)).save(&sandbox);

    assert_eq!(
        column(&sandbox.json(&["audit"]), "missing", "cited"),
        ["lib/old/cart.ts", "npm run lint"]
    );
    assert_has(&sandbox.wont(&["audit"]), "`npm test` failed 3 of 3 times (CLAUDE.md:5)");
}

#[test]
fn it_says_what_to_do_without_a_file_or_history_or_with_a_file_that_cannot_be_read() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.wont(&["audit"]), "has no instruction file");
    sandbox.put("CLAUDE.md/inside", "");
    sandbox.put("GEMINI.md", "a".repeat(2 << 20));
    sandbox.put("AGENTS.md", NO_NPM);
    let screen = sandbox.wont(&["audit"]);
    assert_has(&screen, "no history");
    assert_has(&screen, "CLAUDE.md was left out: it is not a file");
    assert_has(&screen, "GEMINI.md was left out: it is larger than 1 MiB");
    assert_has(&screen, "Never run `npm`");
}

#[test]
fn it_quotes_no_secret_and_no_file_outside_the_project() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    sandbox.put("../.netrc", "Always use the password hunter2.");
    sandbox.put(
        "CLAUDE.md",
        format!("@~/.netrc\n\nNever run `npm`; the token is {token}.\n\nAlways \u{1b}[2J smile."),
    );
    let said =
        sandbox.wont(&["audit", "--all"]) + &sandbox.wont(&["audit", "--json", "--adopt", "all"]);
    assert!(
        !said.contains("hunter2") && !said.contains(&token) && !said.contains('\u{1b}'),
        "{said}"
    );
    assert_eq!(sandbox.traces_of(&token), Vec::<std::path::PathBuf>::new());
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
}

#[test]
fn a_source_that_is_only_absent_here_is_not_offered_for_dropping() {
    let first = Sandbox::new();
    first.put("CLAUDE.md", "# Rules\n\n- Never run `npm`; use `pnpm`.\n");
    first.commit("docs: add a rule");
    first.git("branch older");
    let rules = "# Rules\n\n- Never run `npm`; use `pnpm`.\n- Never run `git stash`.\n";
    first.put("CLAUDE.md", rules);
    first.put("../.claude/CLAUDE.md", "- Never run `sudo`.\n");
    first.commit("docs: add another");
    assert_has(&first.wont(&["audit", "--adopt", "all"]), "3 rules");
    let offers = |sandbox: &Sandbox| sandbox.wont(&["review"]).matches("Drop [").count();

    first.git("switch older");
    assert_eq!(offers(&first), 0);
    first.git("switch main");
    first.wont(&["backup", "../wont.tar.gz"]);
    let second = first.another_machine();
    second.wont(&["restore", first.home.join("wont.tar.gz").to_str().unwrap()]);
    assert_eq!(offers(&second), 0);

    second.git("rm CLAUDE.md");
    second.commit("docs: drop the rules");
    assert_eq!(offers(&second), 2);
    first.put("../.claude/CLAUDE.md", "Be brief.\n");
    assert_eq!(offers(&first), 1);
}
