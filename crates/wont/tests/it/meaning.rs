//! A model that is missing or damaged. The real one is tested by `cargo xtask e2e`.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn a_damaged_model_is_named_and_words_still_find() {
    let sandbox = Sandbox::new();
    sandbox.note("cents", "kind: fact", "Totals are whole cents.");
    sandbox.put(sandbox.data().join("model/config.json"), "{");
    let warnings = |arguments: &[&str]| {
        let output = sandbox.run(arguments, b"");
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    };
    assert_eq!(sandbox.found(&["totals"]), ["cents"]);
    for arguments in [&["recall", "totals"][..], &["ingest"]] {
        assert_has(&warnings(arguments), "`wont install --semantic`");
        assert_has(&warnings(arguments), "config.json is damaged");
    }
    assert_eq!(warnings(&["recall", "totals", "--fast"]), "");
}

#[test]
fn a_folder_without_a_model_is_refused() {
    // Keeps `install` from coming upon the developer's own client.
    let sandbox = Sandbox::new().with("PATH", "");
    assert_has(&sandbox.error(&["install", "--semantic", "."]), "model.safetensors");
    assert!(!sandbox.data().join("model").exists());
}
