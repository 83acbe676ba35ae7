use serde_json::json;

use super::edited;
use crate::sandbox::call;

#[test]
fn a_file_is_the_agents_only_while_it_holds_what_the_agent_left() {
    let sandbox = edited();
    sandbox.write("stub.md", "TODO");
    sandbox.write("stub.md", "TODO: fill in");
    sandbox.plays("node make.js > made.json", || sandbox.put("made.json", "{\"a\":1}"));
    sandbox.plays("echo more >> stub.md", || sandbox.put("stub.md", "TODO: fill in more"));
    sandbox.put("made.json", "{\n  \"a\": 1\n}\n");
    sandbox.judges("pass rm stub.md made.json");

    sandbox.put("stub.md", "The user's own words");
    sandbox.judges("ask rm stub.md\nask echo > stub.md\nask git clean -f stub.md");
    sandbox.write("stub.md", "The user's own words, corrected");
    sandbox.judges("ask rm stub.md");
}

#[test]
fn a_new_name_does_not_make_a_file_the_agents() {
    for (to, verdict) in [
        ("old/plan.md", "rm -r old"),
        ("plan.md.bak", "rm plan.md.bak"),
        ("dist/plan.md", "rm -rf dist"),
        (".cache/a", "rm -rf .cache"),
    ] {
        let sandbox = edited();
        sandbox.put("plan.md", "The user's plan");
        sandbox.plays(&format!("mv plan.md {to}"), || sandbox.rename("plan.md", to));
        sandbox.judges(&format!("ask {verdict}\nask git clean -fdx"));
        sandbox.plays(&format!("mv {to} a && mv a b"), || sandbox.rename(to, "b"));
        sandbox.judges("ask rm b");
    }
}

#[test]
fn what_could_go_under_its_old_name_can_go_under_its_new_one() {
    let sandbox = edited();
    sandbox.put("dist/a.js", "built");
    sandbox.write("probe.js", "mine");
    for (from, to) in [("dist", "previous"), ("probe.js", "trial.js"), ("src", "source")] {
        sandbox.plays(&format!("mv {from} {to}"), || sandbox.rename(from, to));
        sandbox.judges(&format!("pass rm -rf {to}"));
    }
    sandbox.put("source/new.js", "The user's");
    sandbox.judges("ask rm -rf source");
}

#[test]
fn a_copy_is_spare_only_while_its_source_lasts() {
    let sandbox = edited();
    sandbox.put("notes/plan.md", "The user's plan");
    sandbox.plays("cp -r notes spare", || sandbox.put("spare/plan.md", "The user's plan"));
    sandbox.plays("tar czf notes.tgz notes", || sandbox.put("notes.tgz", "packed"));
    sandbox.judges("pass rm -rf spare notes.tgz");
    std::fs::remove_file(sandbox.project.join("notes/plan.md")).unwrap();
    sandbox.judges("ask rm -rf spare\nask rm notes.tgz");
}

#[test]
fn the_agents_own_commands_do_not_end_its_ownership() {
    let sandbox = edited();
    sandbox.write("probe.py", "import os");
    sandbox.plays("npm run lint -- --fix", || sandbox.put("probe.py", "fixed"));
    sandbox.plays("node cli.js --store probe.py", || sandbox.put("probe.py", "stored"));
    sandbox.judges("pass rm probe.py");

    sandbox.put("probe.py", "The user's own words");
    sandbox.plays("ruff check --fix probe.py", || sandbox.put("probe.py", "The user's, fixed"));
    sandbox.judges("ask rm probe.py");
}

#[test]
fn what_a_command_in_the_background_began_is_the_agents_only_by_its_content() {
    let sandbox = edited();
    sandbox.plays("npm run dev > out.txt &", || sandbox.put("out.txt", ""));
    sandbox.judges("pass rm out.txt");
    sandbox.put("out.txt", "The user's own words");
    sandbox.judges("ask rm out.txt");
}

#[test]
fn what_is_added_to_a_renamed_cache_is_work() {
    let sandbox = edited();
    sandbox.put("node_modules/left-pad/index.js", "installed");
    sandbox.plays("mv node_modules old", || sandbox.rename("node_modules", "old"));
    sandbox.judges("pass rm -rf old");
    sandbox.put("old/plan.md", "The user's plan");
    sandbox.judges("ask rm -rf old\nask rm old/plan.md");
}

#[test]
fn a_backup_is_spare_after_the_agent_edits_its_source() {
    let sandbox = edited();
    sandbox.put(".env", "PORT=1");
    sandbox.plays("cp .env .env.backup", || sandbox.put(".env.backup", "PORT=1"));
    let file = sandbox.project.join(".env");
    let edit = call("Edit", json!({ "file_path": file, "old_string": "1", "new_string": "2" }));
    sandbox.hook("PreToolUse", &edit);
    sandbox.put(".env", "PORT=2");
    sandbox.hook("PostToolUse", &edit);
    sandbox.judges("pass rm .env.backup");
    sandbox.put(".env", "");
    sandbox.judges("ask rm .env.backup");
}

#[test]
fn what_is_added_to_renamed_output_is_work() {
    let sandbox = edited();
    sandbox.put("dist/a.js", "built");
    sandbox.plays("mv dist keep", || sandbox.rename("dist", "keep"));
    sandbox.put("keep/plan.md", "The user's plan");
    sandbox.judges("ask rm -rf keep\npass rm keep/a.js");
}

#[test]
fn a_tools_mark_excuses_no_folder_with_source() {
    for mark in ["CMakeCache.txt", "pyvenv.cfg", "CACHEDIR.TAG"] {
        let sandbox = edited();
        sandbox.put(format!("proto/{mark}"), "mark");
        sandbox.put("proto/Makefile", "all:");
        sandbox.judges("pass rm -rf proto");
        sandbox.put("proto/main.py", "print()");
        sandbox.judges("ask rm -rf proto");
    }
}

#[test]
fn what_takes_the_place_of_a_file_given_up_is_the_agents() {
    let sandbox = edited();
    sandbox.put("app.db", "The user's rows");
    let reset = "rm app.db && npm run seed";
    assert_eq!(sandbox.plays(reset, || sandbox.put("app.db", "Seeds")), "ask");
    sandbox.judges(&format!("pass {reset}"));
}
