//! Decisions and conventions come up when they matter, and notes move between scopes.

use serde_json::json;

use crate::agent_tools::tool;
use crate::sandbox::{Answer, Sandbox, assert_has, call};

const POSTGRES: &str = "Orders live in Postgres, since refunds need transactions.";

fn read(sandbox: &Sandbox, path: &str) -> Answer {
    let file = sandbox.project.join(path);
    let answer = sandbox.hook("PreToolUse", &call("Read", json!({ "file_path": file })));
    sandbox.end_batch();
    answer
}

#[test]
fn a_decision_is_told_once_when_its_files_are_touched() {
    let mut sandbox = Sandbox::new();
    sandbox.note("db", "kind: decision\ncites: src/db/\nrejected: ['MongoDB: no joins']", POSTGRES);
    assert_eq!(sandbox.write("src/web.py", "").text, "");
    let told = sandbox.write("src/db/pool.py", "");
    assert_eq!((told.decision.as_str(), told.text.contains(POSTGRES)), ("", true));
    assert_has(&told.text, "Rejected: MongoDB: no joins.");
    assert_eq!(read(&sandbox, "src/db/pool.py").text, "");
    sandbox.start("second");
    assert_has(&read(&sandbox, "src/db/pool.py").text, POSTGRES);

    sandbox.note("db-2", "kind: decision\nsupersedes: db", "Orders live in SQLite.");
    sandbox.start("third");
    assert_eq!(read(&sandbox, "src/db/pool.py").text, "");
    assert_has(&sandbox.wont(&["show", "db"]), "superseded-by: db-2");
}

#[test]
fn every_way_of_citing_and_touching_tells_it() {
    let mut sandbox = Sandbox::new();
    sandbox.put("src/db/pool.py", "");
    sandbox.commit("feat: pool");
    for (nth, cites) in
        ["pool.py#POOL", "./src/db", "src/*/*.py", "'*.py'", "[docs/, 'src/{db,web}/**']"]
            .iter()
            .enumerate()
    {
        sandbox.note("db", &format!("kind: decision\ncites: {cites}"), POSTGRES);
        sandbox.session = format!("read-{nth}");
        assert_has(&read(&sandbox, "src/db/pool.py").text, POSTGRES);
        sandbox.session = format!("move-{nth}");
        assert_has(&sandbox.propose("mv src lib").text, POSTGRES);
    }
}

#[test]
fn a_decision_cites_the_files_that_it_names() {
    let sandbox = Sandbox::new();
    sandbox.put("src/pool.py", "");
    sandbox.note("pool", "kind: decision", "One pool, in `src/pool.py`, for reads and/or writes.");
    assert_has(&read(&sandbox, "src/pool.py").text, "One pool");
    assert_eq!(read(&sandbox.with("WONT_PROFILE", "minimal"), "src/pool.py").text, "");
}

#[test]
fn a_rejected_alternative_brings_the_decision_back() {
    let mut sandbox = Sandbox::new();
    sandbox.note("db", "kind: decision\nrejected: ['MongoDB: no joins']", POSTGRES);
    assert!(!sandbox.prompt("Add joins").text.contains("rejected"));
    let told = sandbox.prompt("let's try mongo here").text;
    assert_has(&told, "rejected: MongoDB: no joins");
    assert_eq!(told.matches(POSTGRES).count(), 1, "{told}");
    assert!(!sandbox.prompt("yes, mongo").text.contains("rejected"));
    sandbox.start("second");
    assert_eq!(sandbox.ran("grep mongodb package.json", true, "").text, "");
    assert_has(&sandbox.ran("pnpm add mongodb@6", true, "").text, POSTGRES);
}

#[test]
fn each_condition_is_raised_once_when_it_is_due() {
    let mut sandbox = Sandbox::new().with("WONT_NOW", "2030-01-01T12:00:00Z");
    sandbox.put("package.json", "{}");
    let conditions = "[after 2030-06-01, exists src/bank/**, changed package.json, more than 1 jobs/*.py, we hire]";
    sandbox.note("db", &format!("kind: decision\nrevisit: {conditions}"), POSTGRES);
    let mut sessions = 0..;
    let mut raised = |sandbox: &mut Sandbox| {
        let text = sandbox.start(&format!("s{}", sessions.next().unwrap())).text;
        text.lines().filter(|line| line.starts_with("Revisit:")).collect::<String>()
    };
    sandbox.put("jobs/a.py", "");
    assert_eq!(raised(&mut sandbox), "");
    for (file, condition) in
        [("src/bank/iban.py", "exists"), ("package.json", "changed"), ("jobs/b.py", "more than")]
    {
        sandbox.put(file, "new");
        assert_has(&sandbox.wont(&["brief"]), "Revisit:");
        assert_has(&raised(&mut sandbox), condition);
        assert_eq!(raised(&mut sandbox), "");
    }
    let mut sandbox = sandbox.with("WONT_NOW", "2030-06-03T12:00:00Z");
    assert_has(&sandbox.prompt("Go on").text, "Revisit: [db] is due (after 2030-06-01)");
    assert_eq!(raised(&mut sandbox), "");
}

#[test]
fn a_decision_from_an_unmerged_branch_says_so_elsewhere() {
    for merge in ["merge feat/db", "merge --squash feat/db"] {
        let mut sandbox = Sandbox::new();
        sandbox.git("switch -c feat/db");
        sandbox.note("db", "kind: decision", POSTGRES);
        assert!(!sandbox.start("a").text.contains("unmerged"));
        sandbox.git("switch main");
        assert_has(&sandbox.start("b").text, "made on the unmerged branch feat/db");
        sandbox.git("switch feat/db");
        sandbox.put("db.py", "");
        sandbox.commit("feat: db");
        sandbox.git("switch main");
        assert_has(&sandbox.wont(&["show", "db"]), "unmerged branch");
        sandbox.git(merge);
        sandbox.commit("chore: merge");
        assert!(!sandbox.start("c").text.contains("unmerged"), "{merge}");
    }
}

#[test]
fn a_deleted_branch_is_merged_only_if_its_work_was_taken_in() {
    for is_squashed in [true, false] {
        let mut sandbox = Sandbox::new();
        sandbox.git("switch -c feat/db");
        sandbox.note("db", "kind: decision", POSTGRES);
        sandbox.put("db.py", "1");
        sandbox.commit("feat: db");
        sandbox.git("switch main");
        if is_squashed {
            sandbox.git("merge --squash feat/db");
            sandbox.commit("chore: merge");
        }
        sandbox.put("db.py", "2");
        sandbox.commit("feat: more");
        sandbox.git("branch -D feat/db");
        assert_eq!(sandbox.start("later").text.contains("unmerged"), !is_squashed);
        sandbox.git("reflog expire --expire=now --all");
        assert_eq!(sandbox.start("much-later").text.contains("unmerged"), !is_squashed);
    }
}

#[test]
fn the_agent_is_not_told_what_it_has_just_decided() {
    let mut sandbox = Sandbox::new();
    sandbox.start("first");
    sandbox.note("db", "kind: decision\ncites: src/db/", POSTGRES);
    crate::saving::remembered(&sandbox, "db", "decision");
    assert_eq!(sandbox.write("src/db/pool.py", "").text, "");
    sandbox.start("second");
    assert_has(&sandbox.write("src/db/pool.py", "1").text, "Decided:");
}

#[test]
fn a_convention_is_read_before_the_first_write_in_its_folder() {
    let mut sandbox = Sandbox::new();
    sandbox.start("first");
    let note =
        json!({ "text": "Handlers return a Result.", "kind": "convention", "cites": "src/api" });
    tool(&sandbox, "remember", note.clone()).unwrap();
    tool(&sandbox, "remember", note.clone()).unwrap();
    assert_eq!(sandbox.write("src/web.py", "").decision, "");
    let turned_back = sandbox.write("src/api/cart.py", "");
    assert_eq!(turned_back.decision, "deny");
    assert_has(&turned_back.text, "Unconfirmed convention here: Handlers return");
    assert_eq!(sandbox.write("src/api/cart.py", "").decision, "");

    sandbox.start("second");
    tool(&sandbox, "remember", note).unwrap();
    assert_has(&read(&sandbox, "src/api/cart.py").text, "Convention here: Handlers return");
    assert_eq!(sandbox.write("src/api/cart.py", "x").decision, "");
}

#[test]
fn the_agents_convention_on_files_reminds_and_one_on_none_is_briefed() {
    let mut sandbox = Sandbox::new();
    let note =
        json!({ "text": "Queries are prepared.", "kind": "convention", "when": "write src/db/**" });
    tool(&sandbox, "remember", note).unwrap();
    assert_eq!(sandbox.write("src/db/orders.py", "").decision, "deny");
    sandbox.put(".wont/notes/names.md", "---\nkind: convention\n---\nNames are spelt out.");
    assert_has(&sandbox.start("second").text, "Conventions:\n- Names are spelt out.");
}

#[test]
fn a_note_moves_between_scopes_and_back() {
    let sandbox = Sandbox::new();
    sandbox.wont(&["remember", "Totals are cents.", "--id", "cents", "--topic", "billing"]);
    let scopes = || {
        sandbox
            .json(&["list"])
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["scope"].clone())
            .collect::<Vec<_>>()
    };
    sandbox.wont(&["edit", "cents", "--scope", "shared"]);
    assert!(sandbox.project.join(".wont/notes/billing/cents.md").exists());
    sandbox.wont(&["edit", "cents", "--scope", "global"]);
    assert_eq!(scopes(), ["global"]);
    for earlier in ["shared", "project"] {
        sandbox.wont(&["undo"]);
        assert_eq!(scopes(), [earlier]);
    }
    sandbox.put(".wont/notes/cents.md", "Another note.");
    assert_has(&sandbox.error(&["edit", "cents", "--scope", "shared"]), "already");
}

#[test]
fn a_mistyped_day_to_revisit_is_refused() {
    let note = b"---\nkind: decision\nrevisit: after 1/3/2027\n---\nOrders live in Postgres.";
    let refusal = Sandbox::new().run(&["remember", "--file", "-"], note).stderr;
    assert_has(&String::from_utf8_lossy(&refusal), "`after 1/3/2027`, write the day as 2027-03-01");
}

#[test]
fn deleting_the_cache_does_not_lose_what_became_of_a_branch() {
    let mut sandbox = Sandbox::new();
    sandbox.git("switch -c feat/db");
    sandbox.note("postgres", "kind: decision", "Orders live in PostgreSQL.");
    sandbox.put("db.py", "connect()");
    sandbox.commit("feat: use PostgreSQL");
    sandbox.git("switch main");
    sandbox.git("branch -D feat/db");
    sandbox.start("first");
    // Without the reflog, a branch that is gone would be taken for a squashed one.
    sandbox.git("reflog expire --expire=now --all");
    std::fs::remove_dir_all(sandbox.folders().cache).unwrap();
    assert_has(&sandbox.start("second").text, "made on the unmerged branch feat/db");
}
