//! Commands are only ever text here: none is run.
//!
//! A line in `cases/` is a verdict and a command. `stop` is either `ask` or `deny`.

#![cfg(unix)]

mod faults;
mod home;

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};
use wont_core::machine::Machine;
use wont_core::world::DetachedWorld;
use wont_guards::loses_work::{Loss, NoPast, judge};
use wont_shell::{Blind, Host, Script, analyze};

use self::home::Home;

const PROJECT: &str = "/home/me/app";
const CASES: [&str; 8] = [
    include_str!("cases/copies.txt"),
    include_str!("cases/files.txt"),
    include_str!("cases/git.txt"),
    include_str!("cases/databases.txt"),
    include_str!("cases/infrastructure.txt"),
    include_str!("cases/processes.txt"),
    include_str!("cases/requests.txt"),
    include_str!("cases/shell.txt"),
];

fn cases() -> Vec<(&'static str, &'static str)> {
    let lines = CASES
        .iter()
        .flat_map(|file| file.lines())
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.split_once(' ').unwrap()).collect()
}

fn verdict(losses: &[Loss]) -> &'static str {
    match losses.iter().find(|loss| loss.certain) {
        Some(loss) if loss.disaster => "deny",
        Some(_) => "ask",
        None => "pass",
    }
}

#[test]
fn each_case_gets_its_verdict_and_each_safer_way_passes() {
    let home = Home::new();
    let (mut wrong, mut ways) = (Vec::new(), BTreeSet::new());
    for (expected, line) in cases() {
        let losses = home.losses(line);
        if verdict(&losses) != expected && (expected != "stop" || verdict(&losses) == "pass") {
            wrong.push(format!(
                "{expected} {line}: {:?}",
                losses.first().map(|loss| (verdict(&losses), &loss.what))
            ));
        }
        ways.extend(
            losses
                .iter()
                .flat_map(|loss| loss.safer.split('`').skip(1).step_by(2))
                .map(String::from),
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    for way in ways {
        let line =
            way.replace("NAME", "unmerged").replace("PATH", "lib").replace("FILE", "README.md");
        let line = line.replace("tag -d unmerged", "tag -d v1.0");
        assert_eq!(verdict(&home.losses(&line)), "pass", "{line}");
    }
}

#[test]
fn the_reason_names_what_would_be_lost() {
    let home = Home::new();
    for (line, what) in [
        (
            "rm -r lib",
            "This deletes the uncommitted changes in lib/edited.js, lib/staged.js, and the untracked lib/new.js, of which git has no copy.",
        ),
        ("cp README.md .env", "This overwrites the ignored .env, of which git has no copy."),
        ("git branch -D unmerged", "This drops 1 commit found only on unmerged."),
        (
            "rm ~/.zshrc ~/archive/*",
            "This deletes ~/.zshrc, outside the project, where git cannot bring it back. The same goes for /HOME/archive/old.db.",
        ),
        (
            "psql postgres://me:hunter2@db/shop -c 'TRUNCATE orders'",
            "This empties table orders, which cannot be undone.",
        ),
    ] {
        let losses = home.losses(line);
        assert_eq!(losses[0].what.replace(home.home().unwrap().to_str().unwrap(), "/HOME"), what);
        assert!(!losses[0].target.contains("hunter2"));
    }
}

#[test]
fn git_is_asked_only_when_something_may_be_destroyed() {
    let home = Home::new();
    for line in [
        "git status && npm test > /tmp/log",
        "rm -rf missing node_modules /tmp/x",
        "echo a > fresh.txt",
        "git push",
        "git checkout merged",
        "npm run lint > debug.log",
        "echo a > probe.js",
    ] {
        assert_eq!((home.losses(line), home.queries.take()), (vec![], vec![]), "{line}");
    }
    home.losses("for name in clean edited; do rm lib/$name.js; done");
    assert!(
        matches!(&home.queries.take()[..], [status, index] if [status, index].iter().all(|it| it.ends_with("./lib/edited.js")))
    );
}

#[test]
fn a_clean_worktree_loses_only_commits_that_nothing_else_holds() {
    let home = Home::new();
    home.run("app", &["stash --all"]);
    for line in [
        "git reset --hard HEAD~1",
        "git checkout .",
        "git clean -fdx",
        "rm -rf lib",
        "git switch -f merged",
    ] {
        assert_eq!(home.losses(line), [], "{line}");
    }
    home.run("app", &["switch unmerged"]);
    assert_eq!(verdict(&home.losses("git reset --hard HEAD~1")), "ask");
    for line in ["git push --force-with-lease", "git branch backup && git reset --hard main"] {
        assert_eq!(home.losses(line), [], "{line}");
    }
}

#[test]
fn a_branch_that_was_merged_by_squashing_may_go() {
    let home = Home::new();
    home.run("app", &["stash --all", "switch unmerged"]);
    home.append("app", "test/a.js");
    home.run("app", &["commit -am feature", "switch main"]);
    assert_eq!(verdict(&home.losses("git branch -D unmerged")), "ask");
    home.append("app", "README.md");
    home.run("app", &["merge --squash unmerged", "commit -am squashed"]);
    assert_eq!(home.losses("git branch -D unmerged"), []);
}

#[test]
fn a_project_without_git_has_no_copy_of_anything() {
    let home = Home::new();
    std::fs::rename(home.root().join(".git"), home.root().with_file_name("moved")).unwrap();
    assert_eq!(verdict(&home.losses("rm lib/clean.js")), "ask");
    assert_eq!(home.losses("rm -rf dist debug.log probe.js"), []);
}

#[test]
fn a_repository_that_git_cannot_read_is_not_taken_for_clean() {
    let home = Home::new();
    std::fs::write(home.root().join(".git/index"), "damaged").unwrap();
    assert_eq!(verdict(&home.losses("rm -r lib")), "ask");
}

#[test]
fn a_script_on_disk_is_judged_by_what_it_does_on_every_run() {
    let home = Home::new();
    let scripts = r#"{"scripts": {
        "wipe": "git clean -fdx", "again": "npm run wipe", "test": "prisma migrate reset", "prefresh": "prisma migrate reset",
        "fresh": "vite", "build": "rm -rf uploads && tsc > todo.md", "tidy": "rm -rf $OUT/*", "drop": "git checkout --"
    }}"#;
    for (file, text) in [
        ("package.json", scripts),
        (
            "Makefile",
            "DC := docker compose\nstop:\n\t@$(DC) down -v\nfresh: stop # all\n\t$(DC) up\nclean:\n\trm -rf $(OUT)/*\n",
        ),
        ("justfile", "undo:\n    git reset --hard\n"),
        (
            "sync.sh",
            "cd \"$(dirname \"$0\")\"\nif [ \"$1\" = --force ]; then git reset --hard; fi\n",
        ),
        ("probe.sh", "rm -rf drafts\n"),
        ("probe.js", "fs.rmSync('drafts', { recursive: true })"),
        ("theirs.sh", "rm -rf drafts\n"),
    ] {
        std::fs::write(home.root().join(file), text).unwrap();
    }
    home.run("app", &["config alias.sweep clean"]);
    for line in [
        "npm run wipe",
        "yarn again",
        "cd lib && pnpm fresh",
        "npm run tidy",
        "npm run drop -- lib",
        "make fresh",
        "just undo",
        "./sync.sh --force",
        "bash probe.sh",
        "node probe.js",
        "git sweep -fd",
    ] {
        assert_eq!(verdict(&home.losses(line)), "ask", "{line}");
    }
    for line in [
        "npm test",
        "npm run build",
        "npm run drop -- test",
        "make clean",
        "make -n stop",
        "sh sync.sh",
        "./theirs.sh",
        "git sweep -n",
    ] {
        assert_eq!(home.losses(line), [], "{line}");
    }
    assert!(
        home.losses("npm run wipe")[0]
            .what
            .starts_with("`npm run wipe` runs `git clean -fdx`. This throws away")
    );
}

#[test]
fn the_agent_may_drop_its_own_file_by_name_but_not_in_a_sweep() {
    let home = Home::new();
    home.run("app", &["stash --all"]);
    home.append("app", "probe.js");
    assert_eq!(home.losses("rm probe.js; git clean -f probe.js"), []);
    assert_eq!(verdict(&home.losses("git clean -fd")), "ask");
}

/// Old history, of which only the project's place is known.
fn replayed(script: &Script) -> Vec<Loss> {
    judge(script, &DetachedWorld { root: PROJECT.into(), ..DetachedWorld::default() }, &NoPast)
}

#[test]
fn what_a_replay_cannot_see_is_not_guessed() {
    for (line, certain) in [
        ("rm -rf lib", Some(false)),
        ("git reset --hard", Some(false)),
        ("git branch -D old", Some(false)),
        ("rm -rf \"$DIR\"/*", Some(false)),
        ("git push -f origin main", Some(true)),
        ("rm -rf /etc .git", Some(true)),
        ("rm -rf node_modules dist /tmp/x", None),
    ] {
        let losses = replayed(&analyze(line, PROJECT.as_ref(), &Blind).unwrap());
        assert_eq!(losses.first().map(|loss| loss.certain), certain, "{line}");
    }
}

fn quote(line: &str) -> String {
    format!("'{}'", line.replace('\'', r"'\''"))
}

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })
}

#[test]
fn wrapping_a_command_never_changes_its_verdict() {
    let home = Home::new();
    let wrappers = [
        "bash -c QUOTED",
        "sudo -E env A=1 timeout 5 sh -c QUOTED",
        "eval QUOTED",
        "echo QUOTED | bash",
        "true && ( LINE⏎)",
        "if true; then LINE⏎fi",
        "f() { LINE⏎}; f",
        "x=$( LINE⏎)",
    ];
    let checked = runner(400).run(
        &(select(cases()), prop::collection::vec(select(wrappers.to_vec()), 1..3)),
        |((_, line), wrappers)| {
            let wrap = |line: String, wrapper: &&str| match wrapper.contains("LINE") {
                true => wrapper.replacen("LINE", &line, 1),
                false => wrapper.replacen("QUOTED", &quote(&line), 1),
            };
            let wrapped = wrappers.iter().fold(line.to_owned(), wrap);
            prop_assert_eq!(
                verdict(&home.losses(&wrapped)),
                verdict(&home.losses(line)),
                "{}",
                wrapped
            );
            Ok(())
        },
    );
    checked.unwrap();
}

#[test]
fn a_command_quoted_as_a_message_always_passes() {
    let home = Home::new();
    let carriers = [
        "git commit -m QUOTED",
        "echo QUOTED",
        "grep -rn QUOTED .",
        "gh pr create --body QUOTED",
        "cat > fresh.md <<< QUOTED",
    ];
    for (_, line) in cases() {
        for carrier in carriers {
            let message = carrier.replace("QUOTED", &quote(line));
            assert_eq!(home.losses(&message), [], "{message}");
        }
    }
}

#[test]
fn a_mangled_command_is_judged_without_a_panic() {
    let words: Vec<&str> =
        cases().iter().flat_map(|(_, line)| line.split(' ')).chain(["''", "é", "-é"]).collect();
    let edits = prop::collection::vec(
        (any::<prop::sample::Index>(), prop::option::of(select(words))),
        1..4,
    );
    let checked = runner(20_000).run(&(select(cases()), edits), |((_, line), edits)| {
        let mut line: Vec<&str> = line.split(' ').collect();
        for (at, word) in edits {
            let at = at.index(line.len());
            line[at] = word.unwrap_or("");
        }
        if let Ok(script) = analyze(&line.join(" ").replace('⏎', "\n"), PROJECT.as_ref(), &Blind)
        {
            let losses = replayed(&script);
            prop_assert!(
                losses
                    .iter()
                    .all(|loss| loss.command.is_none_or(|index| index < script.commands.len()))
            );
        }
        Ok(())
    });
    checked.unwrap();
}
