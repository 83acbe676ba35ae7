//! Topics, links and the audit log, as `show` gives them.

use crate::sandbox::{Sandbox, assert_has};

fn mapped() -> Sandbox {
    let sandbox = Sandbox::new();
    for (id, topic, text, more) in [
        ("cents", "billing", "Totals are cents.", "--kind=decision"),
        (
            "invoices",
            "billing",
            "How invoices are made.\n\nSee [[cents]] and [[Maria|her]].",
            "--kind=page",
        ),
        ("vat", "billing/tax", "VAT is rounded once, not as in `[[maria]]`.", "--shared"),
        ("maria", "people", "Maria runs finance.\n\nShe chose [[cents#why]].", "--global"),
    ] {
        sandbox.wont(&["remember", text, "--id", id, "--topic", topic, more]);
    }
    sandbox
}

#[test]
fn a_topic_has_a_summary_an_index_links_both_ways_and_a_log() {
    let sandbox = mapped();
    sandbox.commit("Share the VAT note");
    sandbox.wont(&["edit", "cents", "--text", "Totals are whole cents."]);
    let page = sandbox.wont(&["show", "Billing"]);
    for part in [
        "billing/ (decision 1, fact 1, page 1) How invoices are made. [invoices]",
        "- [vat, from the repository] fact:",
        "Below it: billing/tax/",
        "Links: [invoices] → [maria] in people\n",
        "Backlinks: [maria] in people → [cents]\n",
        "Wont: Update cents",
        "Dev: Share the VAT note",
    ] {
        assert_has(&page, part);
    }
    assert!(!page.contains("Add maria"));
    assert_has(&sandbox.error(&["show", "bill"]), "there is no note");
}

#[test]
fn a_note_has_its_backlinks_and_its_own_log() {
    let shown = mapped().json(&["show", "cents"]);
    let names = shown["backlinks"].as_array().unwrap().iter().map(|link| &link[0]);
    assert_eq!(names.collect::<Vec<_>>(), ["invoices", "maria"]);
    assert_eq!(shown["log"].as_array().unwrap().len(), 1);
}

#[test]
fn the_briefing_names_the_topics_and_the_map_has_the_rest() {
    let sandbox = mapped();
    let briefing = sandbox.wont(&["brief"]);
    assert_has(&briefing, "Topics: billing (3), people (1).");
    assert!(!briefing.contains("How invoices"));
    assert_has(
        &sandbox.wont(&["show"]),
        "people/ (fact 1) Maria runs finance. [maria]\n    linked with billing",
    );
    assert_has(&Sandbox::new().wont(&["show"]), "no notes yet");
}
