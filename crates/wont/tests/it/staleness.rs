//! A note says so when the code that it rests on has moved on.

use serde_json::json;

use crate::agent_tools::tool;
use crate::sandbox::{Sandbox, assert_has};

fn code(name: &str) -> String {
    (0..20).map(|n| format!("def {name}{n}():\n    return {name}({n})\n")).collect()
}

fn caveats(sandbox: &Sandbox, id: &str) -> String {
    sandbox.json(&["show", id])["caveats"][0].as_str().unwrap_or_default().to_owned()
}

#[test]
fn a_rewritten_or_vanished_file_makes_a_note_doubtful_until_it_is_updated() {
    let mut sandbox = Sandbox::new();
    sandbox.put("cart.py", code("sum"));
    sandbox.note("sums", "kind: correction\nwhen: run pytest\ncites: cart.py", "Sums round down.");

    sandbox.put("cart.py", code("sum").replace("sum3", "add3").replace('\n', "\r\n"));
    assert_eq!(caveats(&sandbox, "sums"), "");

    sandbox.put("cart.py", code("fold"));
    assert_has(&sandbox.start("a").text, "[sums, may be stale: cart.py has changed a lot]");
    assert_has(&sandbox.propose("pytest").text, "may be stale");
    assert_has(&sandbox.wont(&["recall", "sums"]), "may be stale");
    sandbox.wont(&["edit", "sums", "--text", "Folds round down."]);
    assert_eq!(caveats(&sandbox, "sums"), "");
    std::fs::remove_file(sandbox.project.join("cart.py")).unwrap();
    assert_eq!(caveats(&sandbox, "sums"), "may be stale: cart.py is gone");
}

#[test]
fn a_note_on_a_symbol_follows_that_symbol_alone() {
    let sandbox = Sandbox::new();
    let total = "def total(items):\n    return sum(items)\n";
    sandbox.put("cart.py", code("sum") + total);
    sandbox.note("placed", "cites: cart.py#total", "Totals never fail.");
    sandbox.note("loose", "cites: total", "Totals are cents.");
    sandbox.put("cart.py", code("fold") + total);
    assert_eq!(caveats(&sandbox, "placed") + &caveats(&sandbox, "loose"), "");
    sandbox.put("cart.py", code("fold"));
    assert_has(&caveats(&sandbox, "placed"), "cart.py#total is gone");
    assert_has(&caveats(&sandbox, "loose"), "total is gone");
}

#[test]
fn what_was_never_in_the_project_is_missed_only_if_it_must_be_the_projects() {
    let sandbox = Sandbox::new();
    sandbox.note("far", "cites: [a1b2c3d, RFC7231, '@types/node', /etc/hosts]", "Dates are UTC.");
    sandbox.note("typo", "cites: scr/cart.py", "Sums round down.");
    assert_eq!(caveats(&sandbox, "far"), "");
    assert_eq!(caveats(&sandbox, "typo"), "may be stale: scr/cart.py is not there");
}

#[test]
fn a_shared_note_is_held_against_the_commit_that_wrote_it() {
    let sandbox = Sandbox::new();
    sandbox.put("cart.py", code("sum"));
    sandbox.put(
        ".wont/notes/sums.md",
        "---\ncites: [cart.py, 'https://example.com']\n---\nSums round down.",
    );
    sandbox.commit("docs: sums");
    sandbox.put("cart.py", code("fold"));
    sandbox.commit("refactor: fold");
    assert_has(&caveats(&sandbox, "sums"), "cart.py has changed a lot");
}

#[test]
fn shared_notes_see_folders_and_namesakes_as_their_own_commits_had_them() {
    let sandbox = Sandbox::new();
    let share = |id: &str, front: &str| {
        sandbox.put(format!(".wont/notes/{id}.md"), format!("---\n{front}\n---\nOn {id}."));
    };
    sandbox.put("jobs/mail.py", "");
    sandbox.put("lib/cart.py", code("sum"));
    share("jobs", "cites: jobs/");
    share("cart", "cites: [no such.py, cart.py]\nkind: decision");
    share("edited", "cites: lib/cart.py");
    sandbox.commit("docs: notes");
    sandbox.git("mv jobs/mail.py jobs/post.py");
    sandbox.put("lib/cart.py", code("fold"));
    share("later", "cites: [jobs/, cart.py]");
    sandbox.commit("refactor: all");
    share("edited", "cites: lib/cart.py\nkind: fact");

    assert_has(&caveats(&sandbox, "jobs"), "jobs/ has changed a lot");
    assert_has(&caveats(&sandbox, "cart"), "cart.py has changed a lot");
    assert_eq!(caveats(&sandbox, "later") + &caveats(&sandbox, "edited"), "");
}

#[test]
fn carrying_out_a_decision_does_not_make_it_stale() {
    let mut sandbox = Sandbox::new();
    sandbox.put("cart.py", code("sum"));
    sandbox.start("a");
    let note = json!({ "id": "fold", "text": "Fold.", "kind": "decision", "cites": ["cart.py", "planned/"] });
    tool(&sandbox, "remember", note).unwrap();
    sandbox.write("cart.py", &code("fold"));
    assert_eq!(caveats(&sandbox, "fold"), "");
    sandbox.commit("feat: fold the cart");
    sandbox.start("b");
    sandbox.write("cart.py", &code("loop"));
    assert_has(&caveats(&sandbox, "fold"), "may be stale");
}

#[test]
fn the_review_keeps_or_retires_what_is_stale_or_due() {
    let sandbox = Sandbox::new();
    let keys = || -> Vec<String> {
        let items = sandbox.json(&["review"])["items"].take();
        items.as_array().unwrap().iter().map(|it| it["key"].as_str().unwrap().to_owned()).collect()
    };
    sandbox.put("cart.py", code("sum"));
    sandbox.note("sums", "cites: cart.py", "Sums round down.");
    sandbox.note("db", "kind: decision\nrevisit: exists bank/", "Cards only.");
    assert_eq!(keys().len(), 0);

    sandbox.put("cart.py", code("fold"));
    sandbox.wont(&["review", "--reject", &keys()[0]]);
    assert_eq!((keys().len(), caveats(&sandbox, "sums")), (0, String::new()));

    sandbox.put("cart.py", code("loop"));
    sandbox.put("bank/iban.py", "");
    keys().iter().for_each(|key| drop(sandbox.wont(&["review", "--accept", key])));
    let status = |id| sandbox.json(&["show", id])["status"].take();
    assert_eq!([status("sums"), status("db")], ["archived", "abandoned"]);
}
