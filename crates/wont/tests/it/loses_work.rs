//! The guard as the agent meets it. Its verdicts on each kind of command are tested in `wont-core`.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn a_loss_is_asked_about_and_a_disaster_refused() {
    let sandbox = Sandbox::new();
    sandbox.put("src/app.js", "one");
    sandbox.commit("Start");
    assert_eq!(sandbox.propose("rm -rf src").decision, "");

    sandbox.put("src/app.js", "two");
    for line in ["rm -rf src", "rm src/*.js", "> src/app.js", "git reset --hard"] {
        let answer = sandbox.propose(line);
        assert_eq!(answer.decision, "ask", "{line}");
        for part in ["loses-work", "src/app.js", "git stash"] {
            assert_has(&answer.text, part);
        }
    }
    for line in ["rm -rf \"$UNSET\"/*", ":(){ :|:& };:"] {
        assert_eq!(sandbox.propose(line).decision, "deny", "{line}");
    }
}

#[test]
fn the_agent_may_delete_what_it_made_in_this_session() {
    let mut sandbox = Sandbox::new();
    sandbox.start("first");
    sandbox.write("probe/a.js", "one");
    let call =
        crate::sandbox::call("Bash", serde_json::json!({ "command": "echo two > probe/b.js" }));
    assert_eq!(sandbox.hook("PreToolUse", &call).decision, "");
    sandbox.put("probe/b.js", "two\n");
    sandbox.hook("PostToolUse", &call);
    assert_eq!(sandbox.propose("rm -r probe").decision, "");

    sandbox.start("second");
    assert_eq!(sandbox.propose("rm -r probe").decision, "ask");
}

#[test]
fn a_yes_covers_the_same_files_and_no_others() {
    let sandbox = Sandbox::new();
    sandbox.put("a.md", "one");
    sandbox.put("b.md", "two");
    let call = crate::sandbox::call("Bash", serde_json::json!({ "command": "echo > a.md" }));
    assert_eq!(sandbox.hook("PreToolUse", &call).decision, "ask");
    sandbox.hook("PostToolUse", &call);
    assert_eq!(sandbox.propose("rm a.md").decision, "");
    assert_eq!(sandbox.propose("rm a.md b.md").decision, "ask");
}

#[test]
fn powershell_is_judged_as_bash_is() {
    let sandbox = Sandbox::new();
    sandbox.put("my café/app.js", "one");
    sandbox.put("my café/run.log", "one");
    sandbox.commit("Start");
    sandbox.put("my café/app.js", "two");
    sandbox.note("pnpm", "when: run npm\naction: deny", "Use pnpm.");
    for (line, expected) in [
        (r"Remove-Item -Recurse -Force '.\my café'", "ask"),
        ("Get-ChildItem -Recurse -Filter *.js | Remove-Item", "ask"),
        ("Get-ChildItem -Recurse -Filter *.log | Remove-Item", ""),
        ("gci 'my café' | ForEach-Object { Remove-Item $_.FullName }", "ask"),
        (r"Remove-Item 'my café\run.log'", ""),
        (r"Remove-Item 'my café\*' -Include *.js", "ask"),
        (r"gci 'my café\*.js' | Remove-Item", "ask"),
        (r"gci 'my café\*.log' | Remove-Item", ""),
        (r"(gc 'my café\app.js') -replace 'a', 'b' | Set-Content 'my café\app.js'", ""),
        (r"Set-Content 'my café\app.js' ''", "ask"),
        ("if ($true) { git.exe reset --hard }", "ask"),
        ("Remove-Item -Recurse $HOME", "deny"),
        ("$env:CI = 1; NPM install", "deny"),
        ("Write-Host 'npm install'; git status", ""),
    ] {
        let call = crate::sandbox::call("PowerShell", serde_json::json!({ "command": line }));
        assert_eq!(sandbox.hook("PreToolUse", &call).decision, expected, "{line}");
    }
}

#[test]
fn a_yes_for_one_server_or_set_of_files_covers_no_other() {
    let sandbox = Sandbox::new();
    for name in ["a", "b", "c", "d", "e", "f"] {
        sandbox.put(format!("{name}.md"), name);
    }
    for (approved, other) in [
        ("bin/rails db:drop", "RAILS_ENV=production bin/rails db:drop"),
        ("psql shop -c 'DROP TABLE a'", "PGHOST=live psql shop -c 'DROP TABLE a'"),
        ("kubectl delete ns shop --context=dev", "kubectl delete ns shop --context=live"),
        ("supabase db reset", "supabase db reset --linked"),
        ("cd dev && terraform destroy", "cd live && terraform destroy"),
        ("rm a.md b.md c.md d.md e.md", "rm a.md b.md c.md d.md f.md"),
    ] {
        let call = crate::sandbox::call("Bash", serde_json::json!({ "command": approved }));
        assert_eq!(sandbox.hook("PreToolUse", &call).decision, "ask", "{approved}");
        sandbox.hook("PostToolUse", &call);
        assert_eq!(sandbox.propose(&format!("{approved} | tail")).decision, "", "{approved}");
        assert_eq!(sandbox.propose(other).decision, "ask", "{other}");
    }
}

#[test]
fn an_archive_on_disk_is_looked_into() {
    let sandbox = Sandbox::new();
    sandbox.put("src/app.js", "one");
    sandbox.commit("Start");
    sandbox.git("archive -o ../old.tar.gz HEAD");
    sandbox.put("notes.md", "new");
    assert_eq!(sandbox.propose("tar xzf ../old.tar.gz").decision, "");
    sandbox.put("src/app.js", "two");
    assert_has(
        &sandbox.propose("tar xzf ../old.tar.gz").text,
        "overwrites the uncommitted changes in src/app.js,",
    );
}
