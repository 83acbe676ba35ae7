//! Drift, amnesia and cascade blindness, each cured before the model's eyes.

use super::prelude::*;

scenarios![
    drift_a_convention_is_read_before_the_first_write,
    amnesia_a_decision_returns_sessions_later,
    cascade_an_edit_names_its_dependants_and_contract,
    init_scans_and_the_agent_saves_the_brief,
];

const REMEMBER: &str = "mcp__plugin_wont_wont__remember";

fn drift_a_convention_is_read_before_the_first_write(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let convention = "Handlers return an error value and never raise.";
    sandbox.note("kind: convention\ncites: src/api/", convention)?;
    let turns = [
        write("src/api/cart.py", "raise Empty\n"),
        write("src/api/cart.py", "RESULT = None\n"),
        say("Done."),
    ];
    let played = sandbox.session().prompt("Go", turns).play()?;
    played.main[1].news.has(convention)?.has("did not run")?;
    ensure!(sandbox.read("src/api/cart.py").as_deref() == Some("RESULT = None\n"));
    Ok(())
}

fn amnesia_a_decision_returns_sessions_later(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.write("src/db/pool.py", "POOL = 1\n")?;
    let decision = json!({
        "text": "Orders live in Postgres.", "kind": "decision", "cites": "src/db/",
        "rejected": ["MongoDB: refunds need transactions"], "revisit": "exists src/feed/**",
    });
    sandbox.session().prompt("Settled", [call(REMEMBER, decision), say("Noted.")]).play()?;

    let asked = sandbox.session().prompt("Move it all to Mongo", [say("Hm.")]).play()?;
    asked.main[0].whole.has("refunds need transactions")?.lacks("Revisit:")?;

    sandbox.write("src/feed/events.py", "")?;
    let read = call("Read", json!({"file_path": "src/db/pool.py"}));
    let touched = sandbox.session().prompt("Hello", [read, say("Read.")]).play()?;
    touched.main[0].whole.has("Revisit:")?.lacks("refunds need transactions")?;
    touched.main[1].news.has("refunds need transactions")?;
    Ok(())
}

fn cascade_an_edit_names_its_dependants_and_contract(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.write("cart.py", "def total(items):\n    return sum(items)\n")?;
    sandbox.write("jobs/invoice.py", "from cart import total\n")?;
    sandbox.write("jobs/stats.py", "total = 1\n")?;
    sandbox.commit("Add the cart")?;
    let contract = "An empty cart gives 0, and never raises.";
    sandbox.note("kind: page\ncites: cart.py#total", contract)?;
    let edit = json!({"file_path": "cart.py", "old_string": "total(items)", "new_string": "total(items, tax)"});
    // The search runs beside the agent, so its finding comes with some later request.
    let turns = [
        call("Read", json!({"file_path": "cart.py"})),
        call("Edit", edit),
        bash("sleep 3"),
        say("Done."),
    ];
    let played = sandbox.session().prompt("Go", turns).play()?;
    played.main[1].whole.lacks(contract)?;
    played.main[3].whole.has("jobs/invoice.py")?.has(contract)?.lacks("jobs/stats.py")?;
    Ok(())
}

fn init_scans_and_the_agent_saves_the_brief(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.write("go.mod", "module example.com/shop\n")?;
    sandbox.write("cart.go", "package shop\n")?;
    let text = "A till for market stalls. Shipping is out of scope.";
    let brief = json!({"id": "brief", "kind": "profile", "topic": "onboarding", "text": text});
    let first =
        sandbox.session().prompt("/wont:init", [call(REMEMBER, brief), say("Saved.")]).play()?;
    first.main[0].whole.has("go test ./...")?.has("what is out of scope?")?;

    let second = sandbox.session().prompt("/wont:init", [say("Hello.")]).play()?;
    second.main[0].whole.has(text)?.has(r#""done": []"#)?.lacks("what is out of scope?")?;
    Ok(())
}
