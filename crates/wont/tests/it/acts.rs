//! A rule names an act: under any of its spellings, through a server's tool, and inside a task.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};

fn with_rule(front: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.note("rule", &format!("{front}\naction: deny"), text);
    sandbox
}

#[test]
fn synonyms_hold_for_when_match_and_unless() {
    let cases: [(&str, &[&str], &[&str]); 8] = [
        (
            "when: run git\nmatch: --no-verify",
            &["git commit -nm x", "git -c core.hooksPath=/dev/null commit -m x"],
            &["git log -n 3", "git commit -m -n"],
        ),
        ("when: run git push --force", &["git push origin +dev"], &["git push origin dev"]),
        (
            "when: run git push\nmatch: 'push (--force|-f)'",
            &["git push origin +dev", "git push -fu origin dev"],
            &["git push -u origin dev"],
        ),
        (
            "when: run git checkout -b\nunless: 'checkout -b feat/'",
            &["git worktree add -b x ../x", "git switch --create x", "git branch x"],
            &["git switch -c feat/x", "git worktree add ../x dev", "git branch -d x", "git branch"],
        ),
        ("when: run git checkout", &["git checkout dev"], &["git switch -c x"]),
        ("when: run python", &["python3 a.py", "python3.12 a.py"], &["./manage.py migrate"]),
        (
            "when: run python manage.py migrate",
            &["./manage.py migrate", "python3 api/manage.py migrate"],
            &["./manage.py test"],
        ),
        (
            "when: run gh pr create\nunless: --draft",
            &["gh api repos/a/b/pulls -f title=x"],
            &["gh pr create -d", "gh api repos/a/b/pulls -X GET -f state=open"],
        ),
    ];
    for (front, denied, passed) in cases {
        let sandbox = with_rule(front, "No.");
        sandbox.assert_verdicts("deny", denied);
        sandbox.assert_verdicts("pass", passed);
    }
}

#[test]
fn a_dry_run_is_worth_no_reminder_but_a_hard_rule_holds() {
    let sandbox = with_rule("when: run npm publish", "No.");
    sandbox.note("clean", "when: run git clean\naction: remind", "Never.");
    sandbox.assert_verdicts("pass", &["git clean -ndx", "git clean --help"]);
    sandbox.assert_verdicts("remind", &["git clean -fdx"]);
    sandbox.assert_verdicts("deny", &["npm publish --dry-run"]);
}

#[test]
fn a_rule_about_a_name_spares_the_name_that_it_offers() {
    let sandbox = with_rule("when: run python", "Use `python3`, not `python`.");
    sandbox.assert_verdicts("deny", &["python a.py"]);
    sandbox.assert_verdicts("pass", &["python3 a.py"]);
    let sandbox =
        with_rule("when: run python\nbreaks: python3 a.py", "Never python or python3; use uv.");
    sandbox.assert_verdicts("deny", &["python3 b.py"]);
}

#[test]
fn a_servers_tool_is_the_act_that_it_does() {
    let sandbox = with_rule("when: run gh pr create\nunless: --draft", "Drafts first.");
    let open = |sandbox: &Sandbox, draft| {
        sandbox
            .use_tool(
                "mcp__github__create_pull_request",
                json!({ "title": "It's $(x)", "draft": draft }),
            )
            .decision
    };
    assert_eq!([open(&sandbox, false), open(&sandbox, true)], ["deny", ""]);
    assert_eq!(open(&with_rule("when: run gh", "It is not signed in."), false), "");
    assert_eq!(open(&with_rule("when: run gh pr create", "Use the GitHub MCP server."), false), "");

    sandbox.note("log", "when: write *.js\nmatch: console\naction: deny", "Use the logger.");
    sandbox.note("npm", "when: run npm\naction: deny", "Use pnpm.");
    sandbox.note("main", "when: commit\nif: branch release\naction: deny", "Branch first.");
    sandbox.put("a.js", "let a;\n");
    for (tool, input) in [
        ("mcp__files__write_file", json!({ "path": "b.js", "content": "console.log(1)" })),
        (
            "mcp__files__edit_file",
            json!({ "path": "a.js", "edits": [{ "oldText": "let a", "newText": "console" }] }),
        ),
        ("mcp__github__push_files", json!({ "files": [{ "path": "c.js", "content": "console" }] })),
        (
            "mcp__github__create_or_update_file",
            json!({ "path": "a", "content": "", "branch": "release", "message": "x" }),
        ),
        ("mcp__ide__execute_terminal_command", json!({ "command": "cd web && npm ci" })),
    ] {
        assert_eq!(sandbox.use_tool(tool, input).decision, "deny", "{tool}");
    }
}

#[test]
fn only_a_change_to_this_machines_files_is_the_sessions_work() {
    let sandbox = with_rule("when: run deploy\nif: wrote *.js", "Not after a change.");
    sandbox
        .use_tool("mcp__github__create_or_update_file", json!({ "path": "a.js", "content": "1" }));
    assert_eq!(sandbox.propose("deploy").decision, "");
    sandbox.use_tool("mcp__files__write_file", json!({ "path": "a.js", "content": "1" }));
    assert_eq!(sandbox.propose("deploy").decision, "deny");
}

fn put_tasks(sandbox: &Sandbox) {
    let makefile = "RUN = uv run\nPYTEST = $(RUN) pytest\n\nall: lint test\n\ntest:\n\t@$(PYTEST) -q\n\nlint:\n\truff check .\n\n\tmypy\nmaybe:\n\t-ruff check .\nloop: loop all\n";
    sandbox.put("Makefile", makefile.replace('\n', "\r\n"));
    sandbox
        .put("package.json", r#"{"scripts": {"verify": "make lint && pytest", "build": "tsc"}}"#);
    sandbox.put("justfile", "unit path='.':\n    pytest {{path}}\n");
    sandbox.put("mise.toml", "[tasks.ci]\ndepends = ['unit']\n[tasks.unit]\nrun = ['pytest']\n");
    sandbox.put("Taskfile.yml", "tasks:\n  unit:\n    cmds: ['pytest {{.ARGS}}']\n");
    sandbox.put("scripts/check.sh", "#!/bin/sh\n[ -d .git ] || exit 1\nruff check .\npytest\n");
    sandbox.put(
        "bin/dev",
        "#!/usr/bin/env bash\ncase \"$1\" in\n  test) pytest ;;\n  serve) flask run ;;\nesac\n",
    );
    sandbox.commit("Add tasks");
}

#[test]
fn run_sees_inside_tasks_and_there_only_reminds() {
    let sandbox = with_rule("when: run pytest", "The suite takes an hour.");
    put_tasks(&sandbox);
    let tasks = [
        "make test",
        "make",
        "make loop",
        "pnpm verify",
        "just unit x",
        "mise run ci",
        "task unit",
        "sh scripts/check.sh",
        "bin/dev test",
    ];
    sandbox.assert_verdicts("remind", &tasks);
    sandbox.assert_verdicts(
        "pass",
        &["make lint", "make -n test", "npm run build", "bin/dev serve", "cat scripts/check.sh"],
    );
    assert_has(&sandbox.propose("make test").text, "`make test` runs `pytest -q`.");
}

#[test]
fn a_task_that_the_note_names_is_spared() {
    let sandbox =
        with_rule("when: run pytest\nkeeps: npm run verify", "Use `make test`, not `pytest`.");
    put_tasks(&sandbox);
    sandbox.assert_verdicts("pass", &["make test", "make all", "pnpm verify"]);
    sandbox.assert_verdicts("remind", &["just unit"]);
    sandbox.assert_verdicts("deny", &["pytest"]);
}

#[test]
fn a_need_is_met_by_a_task_that_runs_it_and_by_all_that_a_task_runs() {
    let cases: [(&str, &[&str], &str); 7] = [
        ("ruff check", &["make all"], "pass"),
        ("ruff check", &["./scripts/check.sh"], "pass"),
        ("ruff check", &["make maybe"], "deny"),
        ("ruff check", &["make test"], "deny"),
        ("make lint", &["npm run verify"], "pass"),
        ("make lint", &["ruff check .", "mypy"], "pass"),
        ("make lint", &["ruff check ."], "deny"),
    ];
    for (needed, runs, verdict) in cases {
        let sandbox = with_rule(&format!("when: run deploy\nneeds: ran {needed}"), "Lint first.");
        put_tasks(&sandbox);
        sandbox.assert_verdicts(verdict, &[&format!("{} && deploy", runs.join(" && "))]);
        runs.iter().for_each(|run| _ = sandbox.ran(run, true, ""));
        sandbox.assert_verdicts(verdict, &["deploy"]);
    }
}

#[test]
fn a_task_that_meets_the_need_on_its_way_passes() {
    let sandbox = with_rule("when: run pytest\nneeds: ran ruff check", "Lint first.");
    put_tasks(&sandbox);
    sandbox.assert_verdicts("pass", &["make all"]);
    sandbox.assert_verdicts("remind", &["make test"]);
}

#[test]
fn a_replay_sees_inside_todays_tasks() {
    let sandbox = with_rule("when: run pytest", "The suite takes an hour.");
    put_tasks(&sandbox);
    sandbox.ran("make test", true, "");
    assert_eq!(sandbox.json(&["replay", "rule"])["rules"][0]["broken"], 1);
}

#[test]
fn a_commit_in_another_repository_is_not_this_projects() {
    let sandbox = with_rule("when: [commit, run git commit]", "Not today.");
    sandbox.git("init ../other");
    sandbox.git("init vendor/clone");
    sandbox.git("worktree add ../fix");
    sandbox.assert_verdicts(
        "pass",
        &["git -C ../other commit -m x", "cd vendor/clone && git commit -m x"],
    );
    sandbox.assert_verdicts(
        "deny",
        &[
            "git commit -m x",
            "git -C ../fix commit -m x",
            "git worktree add ../new && cd ../new && git commit -m x",
        ],
    );
}

#[test]
fn what_a_note_says_or_shows_outweighs_a_synonym() {
    for (front, text, passed) in [
        ("when: run php artisan", "Use `sail artisan`.", "sail artisan migrate"),
        ("when: run django-admin", "Use manage.py.", "python manage.py check"),
        ("when: run python", "Use python3.", "python3.12 a.py"),
        ("when: run python manage.py\nkeeps: ./manage.py migrate", "No.", "./manage.py check"),
        ("when: run git add\nmatch: --all\nkeeps: git add -A", "No.", "git add -A src"),
        ("when: run docker\nmatch: --volumes", "No.", "docker run -v a:b image"),
        ("when: run pnpm\nmatch: --force", "No.", "pnpm eslint -f json"),
    ] {
        with_rule(front, text).assert_verdicts("pass", &[passed]);
    }
    with_rule("when: run gh pr create\nunless: '--draft(\\s|$)'", "No.")
        .assert_verdicts("deny", &["gh pr create --draft=false"]);
}

#[test]
fn a_pull_requests_words_are_seen_in_its_file() {
    let sandbox = with_rule("when: run gh pr create\nmatch: Generated with", "No footer.");
    sandbox.assert_verdicts("deny", &["echo 'Generated with x' > b.md && gh pr create -F b.md"]);
}

#[test]
fn the_tasks_of_a_workspaces_package_are_its_own() {
    let sandbox = with_rule("when: run vitest", "No.");
    sandbox.put(
        "package.json",
        r#"{"scripts": {"test": "echo none", "all": "run-s unit:*", "unit:a": "vitest"}}"#,
    );
    sandbox.put("apps/web/package.json", r#"{"scripts": {"test": "vitest"}}"#);
    sandbox.assert_verdicts(
        "remind",
        &[
            "pnpm --filter @shop/web test",
            "npm test -w apps/web",
            "yarn workspace web test",
            "npm run all",
        ],
    );
    sandbox.assert_verdicts("pass", &["npm test"]);
}

#[test]
fn a_task_that_could_not_be_read_whole_is_not_done_in_parts() {
    let sandbox = with_rule("when: run deploy\nneeds: ran make check", "Check first.");
    sandbox.put("Makefile", "include more.mk\ncheck: elsewhere\n\truff check .\n");
    sandbox.assert_verdicts("deny", &["ruff check . && deploy"]);
}
