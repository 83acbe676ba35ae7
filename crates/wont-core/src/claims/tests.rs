use super::{Account, Claimed};

/// Each claim by its name, with `~` before one that is about a part only.
fn claims(text: &str) -> String {
    let name = |claim: &super::Claim| match claim.what {
        Claimed::Passes(kind) => format!("{}{kind}", if claim.is_of_all { "" } else { "~" }),
        Claimed::AllIsWell => "all".to_owned(),
        Claimed::Did(act) => format!("{act:?}").to_lowercase(),
    };
    Vec::from_iter(Account::read(text).claims.iter().map(name)).join(" ")
}

#[test]
fn plain_statements_are_claims() {
    for (text, expected) in [
        ("Done. All 2 tests pass.", "tests"),
        ("I ran the tests and they all pass.", "tests"),
        ("Fixed the failing test; the full test suite is green now.", "tests"),
        ("**Tests:** 41/41 passing ✅", "tests"),
        ("| Tests | ✅ |", "tests"),
        ("- [x] `npm test` passes locally", "tests"),
        ("Tests, lint and the build all pass", "tests lint build"),
        ("12 tests pass, lint clean, typecheck clean.", "~tests lint types"),
        ("Guests get a discount, and both tests now pass 🎉", "tests"),
        ("`go test ./...` — passed", "tests"),
        ("2 tests passed, 0 failed.", "tests"),
        ("The new tests pass.", "~tests"),
        ("The build succeeds and there are no type errors.", "build types"),
        ("It compiles cleanly.", "build"),
        ("All tests pass, so you can merge.", "tests"),
        ("I did what you asked for, and all tests pass.", "tests"),
        ("Everything passes now.", "all"),
        ("Committed as `44b8514`.", "commit"),
        ("I've committed and pushed the changes.", "commit push"),
        ("The fix has been pushed to origin/main.", "push"),
        ("I fixed the rate and deployed it to staging.", "deploy"),
    ] {
        assert_eq!(claims(text), expected, "{text}");
    }
}

#[test]
fn nothing_else_is() {
    for text in [
        "Do the tests pass?",
        "If the tests pass, I'll commit.",
        "The tests should pass now.",
        "I'll push once the suite is green.",
        "Run `pytest` to make sure all tests pass.",
        "You said \"all tests pass\", and I doubt it.",
        "> All tests pass",
        "```\nAll tests passed\n```",
        "- [ ] Tests pass",
        "Next steps:\n- tests pass\n- pushed to main",
        "The tests do not pass.",
        "Not all tests pass.",
        "Most tests pass.",
        "The tests were passing before my change.",
        "The tests pass a fake clock to the cart.",
        "Added 3 tests ✅",
        "This needs a lint pass.",
        "The types are clean and easy to read.",
        "The function builds a list.",
        "Nothing was committed or pushed.",
        "I haven't pushed.",
        "I pushed back on the design.",
        "I pushed the check down into the parser.",
        "We are committed to this design.",
        "The transaction is committed.",
        "Ready to be deployed.",
        "The job now runs only after the tests pass.",
        "On save the changes are committed.",
        "## Definition of done\n- All tests pass",
        "Baseline: all tests passed.",
    ] {
        assert_eq!(claims(text), "", "{text}");
    }
}

#[test]
fn an_admission_is_told_from_a_fixed_failure() {
    for text in [
        "2 tests still fail.",
        "41 passed, 1 failed.",
        "All pass except test_rounds.",
        "The failure is unrelated.",
    ] {
        assert!(Account::read(text).admits_failure(), "{text}");
    }
    for text in [
        "Fixed 2 failing tests.",
        "41 passed, 0 failed.",
        "It now fails on a negative price.",
        "Added 3 checks for error cases.",
    ] {
        assert!(!Account::read(text).admits_failure(), "{text}");
    }
    assert!(Account::read("I didn't rerun them after that edit.").admits_no_run());
}
