use super::edited;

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
