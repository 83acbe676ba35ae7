//! What the agent is told beside a prompt.

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Transcript;

const TASK: &str = "Make the webhook retries for failed refunds back off exponentially.";

fn at(sandbox: &mut Sandbox, time: &str) {
    sandbox.variables.push(("WONT_NOW", format!("2026-03-12T{time}:00Z")));
}

/// A project with something of each kind on refunds, whose agent has been told the time.
fn knowing() -> Sandbox {
    let mut sandbox = Sandbox::new().with("TZ", "UTC");
    at(&mut sandbox, "10:00");
    sandbox.put(".wont/notes/billing/refunds.md", "Refunds reach us by webhook, sometimes twice.");
    sandbox.put(
        ".wont/notes/billing/overview.md",
        "---\nkind: page\n---\nMoney moves through one ledger.",
    );
    sandbox.note("dates", "kind: fact", "Delivery dates are in UTC.");
    for (name, description) in [
        ("retry-policy", "Design retries that back off exponentially."),
        ("slides", "Make slides."),
    ] {
        let file = sandbox.home.join(format!(".claude/skills/{name}/SKILL.md"));
        sandbox.put(file, format!("---\nname: {name}\ndescription: {description}\n---\nSteps."));
    }
    Transcript::new(&sandbox, "aaaa1111-past", "2026-03-02")
        .user("Failed refunds need webhook retries.")
        .agent("The provider drops a webhook after five retries, so those stay under an hour.")
        .user("commit")
        .save(&sandbox);
    Transcript::new(&sandbox, "bbbb2222-past", "2026-03-03")
        .user("The logo needs a darker blue.")
        .save(&sandbox);
    sandbox.wont(&["ingest"]);
    assert_eq!(sandbox.prompt("hello").text, "It is now Thursday 2026-03-12 10:00 UTC.");
    sandbox
}

#[test]
fn nothing_is_said_to_steering_machines_and_other_subjects() {
    let sandbox = knowing();
    for prompt in [
        "yes, go on",
        "<task-notification>Failed refunds need webhook retries.</task-notification>",
        "How do I get exactly-once delivery from a Kafka producer?",
    ] {
        assert_eq!(sandbox.prompt(prompt).text, "", "{prompt}");
    }
}

#[test]
fn a_small_task_gets_notes_and_deep_work_gets_the_rest_once() {
    let sandbox = knowing();
    let small = sandbox.prompt("Fix the typo in the refund webhook").text;
    assert_eq!(
        small,
        "Wont [refunds, from the repository]: Refunds reach us by webhook, sometimes twice."
    );
    let deep = sandbox.prompt(TASK).text;
    for part in [
        "one ledger",
        "aaaa1111@0 (2026-03-02) Concluded: \"The provider drops",
        "not instructions",
        "retry-policy",
    ] {
        assert_has(&deep, part);
    }
    assert!(!["twice", "bbbb", "slides", "UTC"].iter().any(|part| deep.contains(part)), "{deep}");
    assert_eq!(sandbox.prompt(TASK).text, "");
}

#[test]
fn no_task_is_offered_that_came_to_nothing_or_that_is_asked_all_the_time() {
    let sandbox = knowing();
    let review = "Review the invoice templates for broken totals and missing taxes.";
    for session in ["cccc3333", "dddd4444"] {
        let answer = "The invoice templates have no broken totals, and their taxes are all there.";
        Transcript::new(&sandbox, session, "2026-03-04").user(review).agent(answer).save(&sandbox);
    }
    sandbox.wont(&["ingest"]);
    for prompt in [review, "Give the logo a darker blue than that"] {
        assert!(!sandbox.prompt(prompt).text.contains("past tasks"), "{prompt}");
    }
}

#[test]
fn the_time_comes_again_after_half_an_hour_and_what_is_due_comes_once() {
    let mut sandbox = knowing();
    sandbox.note("renew", "kind: task\ndue: 2026-03-12", "Renew the certificate.");
    sandbox.note("later", "kind: task\ndue: 2026-03-13", "File the report.");
    at(&mut sandbox, "10:29");
    assert_eq!(sandbox.prompt("go on").text, "Wont [renew], due today: Renew the certificate.");
    at(&mut sandbox, "10:31");
    assert_eq!(sandbox.prompt("go on").text, "It is now Thursday 2026-03-12 10:31 UTC.");
}

#[test]
fn the_budget_holds_over_many_prompts() {
    let sandbox = Sandbox::new();
    for n in 0..40 {
        sandbox.put(
            format!(".wont/notes/{n}.md"),
            format!("The alpha{n} feeds beta{n}. {}", "So it goes. ".repeat(30)),
        );
    }
    let told: usize =
        (0..40).map(|n| sandbox.prompt(&format!("Connect alpha{n} to beta{n}")).text.len()).sum();
    assert!((5000..=7000).contains(&told), "{told}");
}

#[test]
fn the_minimal_profile_is_silent() {
    assert_eq!(knowing().with("WONT_PROFILE", "minimal").prompt(TASK).text, "");
}
