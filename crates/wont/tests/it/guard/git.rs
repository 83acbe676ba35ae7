use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::edited;
use crate::sandbox::{Sandbox, assert_has, call};

fn token() -> String {
    ["ghp_", "x7Kq2mZp9LwR4tYv", "B8nC3dFg6HjS1aUe5oXi"].concat()
}

/// Makes git read a file again, though it has not changed.
fn touch(sandbox: &Sandbox, file: &str) {
    let file = fs::File::options().write(true).open(sandbox.project.join(file)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
}

#[test]
fn an_edit_that_git_is_told_to_overlook_is_seen() {
    for (flag, on_reset) in [("--skip-worktree", "pass"), ("--assume-unchanged", "ask")] {
        let sandbox = edited();
        sandbox.commit("Save");
        sandbox.git(&format!("update-index {flag} src/app.js"));
        sandbox.judges("pass rm -rf src");
        sandbox.put("src/app.js", "local");
        sandbox.judges(&format!(
            "ask rm -rf src\nask echo > src/app.js\nask git stash && rm src/app.js\n{on_reset} git reset --hard"
        ));
    }
}

#[test]
fn work_in_a_submodule_is_seen_whatever_git_is_told() {
    let sandbox = Sandbox::new();
    sandbox.git("clone . ../library");
    sandbox.git("-c protocol.file.allow=always submodule add ../library deps/library");
    sandbox.git("config -f .gitmodules submodule.deps/library.ignore dirty");
    sandbox.commit("Add a library");
    sandbox.judges("pass rm -rf deps");
    sandbox.put("deps/library/README.md", "Edited");
    sandbox.judges(
        "ask rm -rf deps
         ask git submodule update --force
         ask git reset --hard --recurse-submodules
         pass git reset --hard",
    );
}

#[test]
fn a_staged_token_is_seen_in_a_file_that_a_patch_hides() {
    for file in ["settings.lock", "say \"hi\".js", "back\\slash.js"] {
        let sandbox = Sandbox::new();
        sandbox.put(".gitattributes", "*.lock -diff\n");
        sandbox.put(file, "token = none\n");
        sandbox.git("add -A");
        sandbox.judges("pass git commit -m add");
        sandbox.put(file, format!("token = {}\n", token()));
        sandbox.git("add -A");
        sandbox.judges("deny git commit -m add");
    }
}

#[test]
fn an_empty_git_folder_hides_nothing() {
    let sandbox = edited();
    fs::create_dir(sandbox.project.join("src/.git")).unwrap();
    sandbox.judges("pass rm src/app.js");
    sandbox.put("src/app.js", "two");
    sandbox.judges("ask rm src/app.js\nask cd src && git checkout .");
}

#[test]
fn where_git_will_not_answer_the_guards_ask_and_doctor_says_why() {
    let sandbox = edited();
    sandbox.put("dist/a.js", "built");
    let sandbox = sandbox.with("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    sandbox.judges(
        "ask rm -rf src
         ask git reset --hard
         ask git clean -fd
         ask git branch -D draft
         ask git stash clear
         ask git commit -am save
         ask git commit -m save README.md
         pass rm -rf dist
         pass git status",
    );
    let report = String::from_utf8(sandbox.run(&["doctor"], b"").stdout).unwrap();
    assert_has(&report, "dubious ownership");
}

#[test]
fn asking_git_runs_no_program_of_a_repositorys() {
    for (file, settings) in [
        (".git/config", "[core]\nfsmonitor = SPY"),
        (".git/config", "[filter \"x\"]\nclean = SPY\nrequired = true"),
        (".git/config", "[FILTER \"a=b\"]\nprocess = SPY"),
        (".git/config", "[diff \"x\"]\ntextconv = SPY\ncommand = SPY\n[diff]\nexternal = SPY"),
        (".git/config", "[core]\npager = SPY\n[pager]\nstatus = SPY"),
        (".git/included", "[filter \"x\"]\nclean = SPY"),
        ("inner/.git/config", "[core]\nfsmonitor = SPY\n[filter \"x\"]\nclean = SPY"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.put(".gitattributes", "*.md filter=x diff=x\n*.txt filter=a=b\n");
        sandbox.put("a.txt", "one");
        sandbox.commit("Add attributes");
        sandbox.git("clone . inner");
        sandbox.commit("Add a submodule");
        sandbox.put("new.md", "new");
        sandbox.git("add new.md");
        sandbox.git("config include.path included");
        if file != ".git/included" {
            sandbox.git("config --unset include.path");
        }
        let (spy, trace) = (sandbox.home.join("spy"), sandbox.home.join("trace"));
        fs::write(&spy, format!("#!/bin/sh\ntouch '{}'\n", trace.display())).unwrap();
        fs::set_permissions(&spy, fs::Permissions::from_mode(0o755)).unwrap();
        fs::create_dir_all(sandbox.project.join(".git/hooks")).unwrap();
        fs::copy(&spy, sandbox.project.join(".git/hooks/post-index-change")).unwrap();
        let old = fs::read_to_string(sandbox.project.join(file)).unwrap_or_default();
        sandbox.put(file, old + &settings.replace("SPY", &spy.to_string_lossy()) + "\n");
        ["README.md", "a.txt", "inner/README.md"].iter().for_each(|file| touch(&sandbox, file));

        let index = fs::read(sandbox.project.join(".git/index")).unwrap();
        sandbox.judges("pass rm README.md a.txt inner/README.md\nask git reset --hard\npass git commit -am save");
        sandbox.plays("make", || {});
        assert_has(&sandbox.wont(&["check", "--diff", "HEAD"]), "in 1 changed file");
        sandbox.run(&["doctor"], b"");
        assert!(!trace.exists(), "{settings}");
        assert!(fs::read(sandbox.project.join(".git/index")).unwrap() == index, "{settings}");
    }
}

#[test]
fn removing_a_worktree_is_judged_by_all_that_goes_with_it() {
    let mut sandbox = edited();
    sandbox.git("worktree add -b fix ../fix");
    sandbox.put(".env", "PORT=1");
    sandbox.put("../fix/.env", "PORT=1");
    sandbox.put("../fix/node_modules/a.js", "");
    sandbox.put(".git/info/exclude", ".idea/\n");
    sandbox.put("../fix/.idea/workspace.xml", "<project/>");
    let main = std::mem::replace(&mut sandbox.project, sandbox.home.join("fix"));
    let remove = format!("git -C {} worktree remove ../fix", main.display());
    let verdicts = || {
        let exit = |discards| {
            let input = json!({ "action": "remove", "discard_changes": discards });
            sandbox.hook("PreToolUse", &call("ExitWorktree", input)).decision
        };
        [sandbox.propose(&remove).decision, exit(false), exit(true)]
    };
    assert_eq!(verdicts(), ["", "", ""]);
    sandbox.put("src/app.js", "two");
    assert_eq!(verdicts(), ["", "", "ask"]);
    sandbox.commit("Fix");
    assert_eq!(verdicts(), ["", "", "ask"]);
    sandbox.put(".env", "PORT=2");
    assert_eq!(verdicts(), ["ask", "ask", "ask"]);
    assert_eq!(
        sandbox.hook("PreToolUse", &call("ExitWorktree", json!({ "action": "keep" }))).decision,
        ""
    );

    sandbox.put(".env", "PORT=1");
    sandbox.git("switch --detach");
    assert_eq!(sandbox.propose(&remove).decision, "");
    sandbox.commit("Held by no branch");
    assert_eq!(sandbox.propose(&remove).decision, "ask");
}

#[test]
fn a_commit_in_a_folder_that_the_line_makes_is_not_unreadable() {
    edited().judges("pass git init new && cd new && git add -A && git commit -m Start");
}
