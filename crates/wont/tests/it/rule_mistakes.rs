//! A rule that is not understood whole is named and denies nothing, and every rule can be met.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, call};

/// Puts a rule into the repository by hand, and returns what the user is told at the next start.
fn by_hand(sandbox: &mut Sandbox, keys: &str) -> String {
    let text = format!("---\n{keys}\naction: deny\n---\nNot here.\n");
    sandbox.put(".wont/notes/typed.md", text);
    sandbox.start(&wont_store::files::digest(keys)).notice
}

#[test]
fn a_rule_that_would_differ_from_what_was_written_is_named_with_the_fix() {
    let mut sandbox = Sandbox::new();
    let narrowed = [
        ("matches: as any", "write `match`"),
        ("pattern: as any", "write `match`"),
        ("except: tests", "write `unless`"),
        ("excludePaths: [tests]", "write `unless`"),
        ("paths: [lib]", "name the files in `when`"),
        ("only_in: lib", "name the files in `when`"),
        ("iff: branch release", "write `if`"),
        ("branch: release", "write `if`"),
        ("enabled: false", "`status: archived`"),
        ("expires: 2020-01-01", "write `until`"),
        ("until: soon", "year-month-day"),
        ("sources: '*.go'", "move its value"),
        ("scope: lib/**", "name the files in `when`"),
        ("state: disabled", "`status: archived`"),
        (r"match: color:\s* #[0-9a-f]+", "single quotes"),
        ("match: /any/i", "'(?i)any'"),
        (r"match: /console\.log/", "no slashes"),
        ("match: |\n  one\n  two", "separate alternatives"),
        ("if: branch not main", "with `!`"),
    ];
    let narrowed = narrowed.map(|(keys, fix)| (format!("when: write *\n{keys}"), fix));
    let dead = [
        ("run npm, yarn", "a list in [brackets]"),
        ("run npm|yarn", "a list in [brackets]"),
        ("run npm or yarn", "a list in [brackets]"),
        ("run npm install <package>", "write `*`"),
        ("run ^npm.*", "regex in `match`"),
        ("tool Bash(npm:*)", "`run npm`"),
        ("tool Edit|Write", "a list in [brackets]"),
        ("tool mcp__github__.*", "only `*`"),
        (r"write .*\.ts$", "write a glob"),
        ("write src except tests", "with `!`"),
        ("write $OUT_DIR/*", "variables"),
        ("write #drafts/", "single quotes"),
    ];
    let dead = dead.map(|(when, fix)| (format!("when: {when}"), fix));
    for (keys, fix) in narrowed.into_iter().chain(dead) {
        let notice = by_hand(&mut sandbox, &keys);
        assert!(notice.contains("typed.md") && notice.contains(fix), "{keys}: {notice}");
        assert_eq!(sandbox.write("src/a.ts", "color: red").decision, "", "{keys}");
    }
}

#[test]
fn the_keys_of_other_tools_do_no_harm() {
    let mut sandbox = Sandbox::new();
    let keys = "when: run npm # The old way.\naliases: [npm ban]\ncssclasses: [wide]\npublish: false\n\
        created-on: 2026-01-02\nenabled: yes\nseverity: high\nlanguage: en\nrelated-files: [a.md]\nreview-after: 2028-01-01\nscope: project\nsidebar_position: 3\nreviewed_by: Ops\ndescription: Run pnpm";
    assert!(!by_hand(&mut sandbox, keys).contains("typed"));
    assert_eq!(sandbox.propose("npm ci").decision, "deny");
}

#[test]
fn a_clause_with_one_likely_meaning_has_that_meaning() {
    let mut sandbox = Sandbox::new();
    sandbox.put("my docs/old.md", "Old");
    for (keys, breaks, keeps) in [
        ("when: run \"npm install\"", "npm install x", "npm test"),
        ("when: read $HOME/.ssh/*", "cat ~/.ssh/config", "cat ~/.profile"),
        ("when: write .ts", "touch src/a.ts", "touch src/a.js"),
        ("when: write *.ts,*.js", "touch a.js", "touch a.py"),
        ("when: write app/[id]/page.tsx", "touch 'app/[id]/page.tsx'", "touch app/i/page.tsx"),
        ("when: write app/[...slug]/**", "touch 'app/[...slug]/a/b.ts'", "touch app/s/b.ts"),
        ("when: write src/[ab]/x.ts", "touch src/a/x.ts", "touch src/c/x.ts"),
        ("when: write .dart", "touch lib/a.dart", "touch lib/a.d"),
        ("when: write in out", "touch in/a", "touch src/a"),
        ("when: run ls\nmatch: '/(etc|usr)/'", "ls /etc/", "ls etc"),
        ("when: run ls\nmatch: -l.* # Long ones, see [1].", "ls -la", "ls"),
        ("when: run make deploy\nneeds: ran make", "make deploy", "make"),
        ("when: tool Bash\nmatch: deploy\nneeds: ran make", "./deploy; make", "make"),
        (
            "when: write db/\nneeds: [wrote db/a.sql, ran make]",
            "touch db/a.sql",
            "make && touch db/a.sql",
        ),
        ("when: write *.[ch]", "touch a.h", "touch a.o"),
        ("when: write my docs/**", "touch 'my docs/a.md'", "touch docs/a.md"),
        ("when: write vendor docs/**", "touch docs/a.md", "touch 'my docs/a.md'"),
        ("when: run git\nmatch: |\n  push", "git push", "git pull"),
        ("when: run git\nmatch: /tmp/", "git add /tmp/a", "git add tmp"),
        ("when: run make\nif: [branch main, branch release]", "make", "git switch -c a && make"),
    ] {
        assert!(!by_hand(&mut sandbox, keys).contains("typed"), "{keys}");
        let decisions = [breaks, keeps].map(|command| sandbox.propose(command).decision);
        assert_eq!(decisions, ["deny", ""], "{keys}");
    }
}

#[test]
fn a_file_that_was_meant_as_a_rule_and_is_not_read_as_one_is_named() {
    let rule = "---\nwhen: run npm\naction: deny\n---\nUse pnpm.\n";
    let conflict = format!("<<<<<<< HEAD\n{rule}=======\nUse yarn.\n>>>>>>> other\n");
    for (file, text, fix) in [
        ("notes/npm.md", "when: run npm\naction: deny\n\nUse pnpm.\n", "a line of `---`"),
        ("notes/npm.md", "+++\nwhen = \"run npm\"\n+++\nUse pnpm.\n", "a line of `---`"),
        ("notes/npm.md", "---\ntrigger: run npm\n---\nUse pnpm.\n", "write `when`"),
        ("notes/npm.md", &conflict, "merge conflict"),
        ("notes/npm.txt", rule, "ends in .md"),
        ("npm.md", rule, "move it there"),
        ("rules/npm.md", rule, "move it there"),
    ] {
        let mut sandbox = Sandbox::new();
        sandbox.put(".wont/README.md", "Rules are in notes/.\n");
        sandbox.put(".wont/notes/ports.txt", "3000\n");
        sandbox.put(format!(".wont/{file}"), text);
        let notice = sandbox.start("first").notice;
        assert_has(&notice, "skipping 1 note");
        assert!(notice.contains(file) && notice.contains(fix), "{notice}");
    }
}

#[test]
fn every_rule_has_a_way_to_be_met() {
    let mut sandbox = Sandbox::new();
    for missing in ["docs/schema.md", "docs/*.md", "SCHEMA.md"] {
        by_hand(&mut sandbox, &format!("when: write db/\nneeds: read {missing}"));
        assert_eq!(sandbox.write("db/1.sql", "").decision, "", "{missing}");
    }
    sandbox.put("deep/SCHEMA.md", "Tables");
    assert_eq!(sandbox.write("db/1.sql", "").decision, "deny");

    by_hand(&mut sandbox, "when: run pnpm\nneeds: [ran pnpm install, ran pnpm lint]");
    let decisions = ["pnpm build", "pnpm install"].map(|it| sandbox.propose(it).decision);
    assert_eq!(decisions, ["deny", ""]);
    by_hand(&mut sandbox, "when: write src/\nneeds: wrote *.test.ts");
    let decisions =
        ["a.ts", "a.test.ts", "a.ts"].map(|it| sandbox.write(&format!("src/{it}"), "").decision);
    assert_eq!(decisions, ["deny", "", ""]);

    by_hand(&mut sandbox, "when: commit\nneeds: ran pnpm test");
    let tests = "set -o pipefail; pnpm test | tee out.txt";
    assert_eq!(sandbox.propose(&format!("{tests} && git commit -m Fix")).decision, "");
    assert_eq!(sandbox.propose("git commit -m Fix").decision, "deny");
    sandbox.ran(tests, true, "");
    assert_eq!(sandbox.propose("git commit -m Fix").decision, "");
}

#[test]
fn only_an_agent_or_a_shell_of_this_turn_defers_the_stop_rules() {
    let sandbox = Sandbox::new();
    sandbox.note("proof", "when: stop\nmatch: should work\naction: deny", "Try it first.");
    let is_held = |kind: &str| {
        let tasks = json!([{ "id": "b1", "type": kind, "status": "running" }]);
        let stop =
            json!({ "last_assistant_message": "It should work.", "background_tasks": tasks });
        !sandbox.hook("Stop", &stop).text.is_empty()
    };
    sandbox.prompt("Start the dev server.");
    let mut launch = call("Bash", json!({ "command": "pnpm dev", "run_in_background": true }));
    launch["tool_response"] = json!({ "stdout": "", "backgroundTaskId": "b1" });
    sandbox.hook("PostToolUse", &launch);
    assert!(!is_held("shell"));
    sandbox.prompt("Now fix the cart.");
    assert_eq!(["subagent", "workflow", "shell"].map(is_held), [false, false, true]);
}
