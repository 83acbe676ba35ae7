//! Sessions as the tasks that they held: in recall, the digest and `wont why`.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Transcript;

const POOL: &str = "pool = ConnectionPool(size=20, overflow=5)\n";

trait Editing {
    fn edit(self, path: &str, old: &str, new: &str) -> Self;
}

impl Editing for Transcript {
    fn edit(self, path: &str, old: &str, new: &str) -> Self {
        let input =
            json!({ "file_path": self.cwd.join(path), "old_string": old, "new_string": new });
        self.call("Edit", input, "Edited.")
    }
}

/// One session with two tasks, the first of which began with a wrong guess.
fn after_two_tasks() -> Sandbox {
    let sandbox = Sandbox::new().with("WONT_NOW", "2026-03-06T12:00:00Z").with("TZ", "UTC");
    sandbox.put("export.py", format!("import reports\n{POOL}"));
    Transcript::new(&sandbox, "aaaa1111", "2026-03-02")
        .user("The nightly export hangs")
        .agent(
            "I would add an index to the orders table, since the export reads all of it. Shall I?",
        )
        .user("no, look at the connections")
        .agent("Eight workers share two connections, so I will widen the pool.")
        .edit("export.py", "pool = ConnectionPool(size=2)\n", POOL)
        .run("git commit -am 'Widen the pool of the export'")
        .agent("Done. Each worker waited on a pool of two connections, which now has twenty.")
        .user("Why are invoices rounded down?")
        .agent("The tax office asks small shops to round each invoice down.")
        .user("thanks")
        .save(&sandbox);
    sandbox
}

#[test]
fn a_hit_is_the_task_that_matches_and_leads_with_what_came_of_it() {
    let sandbox = after_two_tasks();
    assert_has(
        &sandbox.wont(&["recall", "index on the orders table"]),
        "The nightly export hangs\n  Concluded: Each worker waited on a pool of two connections, which now has twenty.\n  \
         Committed: \"Widen the pool of the export\" · Changed: export.py",
    );
    let hit = &sandbox.json(&["recall", "rounding of invoices"])[0];
    assert_eq!(hit["title"], "Why are invoices rounded down?");
    assert_eq!(hit["task"]["files"], json!([]));
}

#[test]
fn a_file_has_changed_since_only_when_the_task_s_work_is_gone() {
    let sandbox = after_two_tasks();
    let changed = || sandbox.json(&["recall", "export hangs"])[0]["changed_since"].clone();
    sandbox.put("export.py", format!("import csv\n\n\n{POOL}run(pool)\n"));
    assert_eq!(changed(), json!([]));
    sandbox.put("export.py", "pool = None\n");
    assert_eq!(changed(), json!(["export.py"]));
}

#[test]
fn a_reversal_is_shown_with_the_task_and_offered_with_it() {
    let sandbox = after_two_tasks();
    Transcript::new(&sandbox, "bbbb2222", "2026-03-04")
        .user("The database refuses connections at night")
        .edit("export.py", POOL, "pool = ConnectionPool(size=2)\n")
        .run("git commit -am 'Narrow the pool again, since the database allows ten'")
        .save(&sandbox);
    let reversal = "(bbbb2222@0): Narrow the pool again, since the database allows ten";
    assert_has(&sandbox.wont(&["recall", "export hangs pool", "--limit", "1"]), reversal);
    assert_has(
        &sandbox.prompt("The nightly export hangs on its connections once more").text,
        "Reversed by bbbb2222@0",
    );
}

#[test]
fn the_week_is_a_line_a_task() {
    assert_has(
        &after_two_tasks().wont(&["digest", "--week"]),
        "  Done\n    - Mon: Widen the pool of the export\n  Looked into\n    - Mon: Why are invoices rounded down? → The tax office asks small shops to \
         round each invoice down.\n",
    );
}

#[test]
fn why_finds_a_line_s_task_after_a_squash_a_rename_and_a_formatter() {
    let sandbox = after_two_tasks();
    assert_has(&sandbox.wont(&["why", "export.py:2"]), "export.py:2 is not committed.");
    sandbox.commit("Release 12");
    sandbox.git("mv export.py nightly.py");
    assert_has(&sandbox.wont(&["why", "nightly.py:2"]), "Asked: The nightly export hangs");
    sandbox.commit("Rename the export");
    sandbox
        .put("nightly.py", "import reports\npool = ConnectionPool(\n    size=20, overflow=5,\n)\n");
    sandbox.commit("Format");
    for answer in
        [sandbox.wont(&["why", "nightly.py:3:5"]), sandbox.wont(&["show", "nightly.py:3"])]
    {
        assert_has(
            &answer,
            "Asked: The nightly export hangs\n  Said before the edit: Eight workers share two connections",
        );
        assert_has(&answer, "Concluded: Each worker waited");
    }
    assert_has(&sandbox.wont(&["why", "nightly.py"]), "No known task wrote the other 2 lines.");
}

#[test]
fn why_says_when_it_does_not_know() {
    let sandbox = after_two_tasks().with("GIT_COMMITTER_DATE", "2026-01-01T10:00:00Z");
    // The line was there before the session that wrote one like it.
    sandbox.commit("Add the export");
    for line in ["export.py:1", "export.py:2"] {
        assert_has(&sandbox.wont(&["why", line]), "Add the export\nWont does not know why");
    }
    assert_has(&sandbox.error(&["why", "export.py:9"]), "export.py has 2 lines");
    assert_has(&sandbox.error(&["why", "missing.py"]), "there is no file");
    assert_has(&sandbox.error(&["why", "../.gitconfig"]), "is outside");
}

#[test]
fn a_long_prompt_is_offered_only_a_task_that_fits_its_title() {
    let details = "The nightly export hangs when eight workers share two connections of the pool. "
        .repeat(10);
    for (title, is_offered) in
        [("Split the nightly export", true), ("Translate the checkout", false)]
    {
        let sandbox = after_two_tasks();
        sandbox.wont(&["recall", "export"]);
        let answer = sandbox.prompt(&format!("# Plan: {title}\n\n{details}"));
        assert_eq!(answer.text.contains("aaaa1111@"), is_offered, "{title}: {}", answer.text);
    }
}

#[test]
fn a_name_that_history_lacks_makes_every_hit_weak() {
    let sandbox = after_two_tasks();
    let is_weak = |query| sandbox.json(&["recall", query])[0]["weak"] == true;
    assert!(!is_weak("the nightly export hangs on the connection pool"));
    assert!(is_weak("the nightly Kafka export hangs on the connection pool"));
}
