//! An edit names what it may have broken elsewhere.

use serde_json::json;

use crate::sandbox::{Answer, Sandbox, assert_has, call};

const CART: &str =
    "def total(items):\n    return _round(sum(items))\n\ndef _round(n):\n    return n\n";

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put("cart.py", CART);
    sandbox.put("checkout.py", "from cart import total\n");
    sandbox.put("report.py", "import cart\nprint(cart.total([]))\n");
    sandbox.put("stats.py", "total = 1\n");
    sandbox.commit("feat: cart");
    sandbox
}

/// Makes an edit as the Edit tool would, and returns the payload that reports it.
fn edited(sandbox: &Sandbox, path: &str, old: &str, new: &str) -> serde_json::Value {
    let file = sandbox.project.join(path);
    sandbox.put(path, std::fs::read_to_string(&file).unwrap().replacen(old, new, 1));
    call("Edit", json!({ "file_path": file, "old_string": old, "new_string": new }))
}

fn edit(sandbox: &Sandbox, path: &str, old: &str, new: &str) -> String {
    sandbox.hook("PostToolUse", &edited(sandbox, path, old, new)).text
}

#[test]
fn a_new_signature_names_the_untouched_users_once() {
    let sandbox = shop();
    assert_eq!(edit(&sandbox, "cart.py", "sum(items)", "sum(items) + 0"), "");
    assert_eq!(edit(&sandbox, "cart.py", "_round(n)", "_round(n, by=1)"), "");
    edit(&sandbox, "checkout.py", "total\n", "total\ntotal([], 20)\n");
    assert_eq!(
        edit(&sandbox, "cart.py", "total(items)", "total(items, tax)"),
        "Wont: `total` has a new signature in cart.py. Not yet updated in: report.py."
    );
    assert_eq!(edit(&sandbox, "cart.py", "items, tax", "items, tax, fee"), "");
}

#[test]
fn a_removal_is_followed_whichever_tool_makes_it() {
    let gone =
        "`total` is no longer available from cart.py. Still used in: checkout.py, report.py.";
    assert_has(&edit(&shop(), "cart.py", CART.split("\n\n").next().unwrap(), ""), gone);
    let sandbox = shop();
    std::fs::remove_file(sandbox.project.join("cart.py")).unwrap();
    assert_has(&sandbox.ran("rm cart.py", true, "").text, gone);
    assert_eq!(edit(&shop().with("WONT_PROFILE", "minimal"), "cart.py", "total", "all"), "");
}

#[test]
fn the_blocking_hook_leaves_it_to_the_one_that_runs_afterwards() {
    let sandbox = shop();
    let fields = edited(&sandbox, "cart.py", "total(items)", "total()");
    assert_eq!(
        Answer::of(&sandbox.run(&["hook"], &sandbox.payload("PostToolUse", &fields))).text,
        ""
    );
    let afterwards =
        sandbox.run(&["hook", "--afterwards"], &sandbox.payload("PostToolUse", &fields));
    assert_has(&Answer::of(&afterwards).text, "checkout.py, report.py");
}

#[test]
fn any_edit_to_a_cited_symbol_tells_its_contract() {
    let sandbox = shop();
    sandbox.note(
        "sums",
        "kind: page\ncites: cart.py#total",
        "An empty cart gives 0, and never raises.",
    );
    sandbox.note(
        "module",
        "kind: page\ncites: cart.py",
        "The cart.\n\n- `_round` goes down.\n- `other` is new.",
    );
    assert_eq!(edit(&sandbox, "cart.py", "\n\ndef _round", "\n\n# Rounding\ndef _round"), "");
    let told = edit(&sandbox, "cart.py", "sum(items)", "max(items)");
    assert_has(&told, "never raises");
    assert!(!told.contains("module") && !told.contains("report.py"), "{told}");
    assert_eq!(edit(&sandbox, "cart.py", "max(items)", "min(items)"), "");
    let told = edit(&sandbox, "cart.py", "return n", "return n + 1");
    assert!(told.ends_with("The cart. `_round` goes down."), "{told}");
}

#[test]
fn contracts_and_history_serve_any_language() {
    let sandbox = Sandbox::new();
    for version in 0..5 {
        sandbox.put("cart.rb", format!("def total\n  {version}\nend\n\ndef size\n  one\nend\n"));
        sandbox.put("docs/api.md", version.to_string());
        sandbox.put("notes.txt", (version / 3).to_string());
        sandbox.commit("feat: cart");
    }
    sandbox.note("sums", "kind: page\ncites: cart.rb#total", "Never raises.");
    assert_eq!(
        edit(&sandbox, "cart.rb", "one", "two"),
        "Wont: cart.rb nearly always changes together with docs/api.md (5 of 5 commits), which you have not changed."
    );
    assert!(edit(&sandbox, "cart.rb", "4", "raise").ends_with("Never raises."));
}
