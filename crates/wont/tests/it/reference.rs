//! Completions and the man page.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn every_shell_completes_commands_and_their_options() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = sandbox.wont(&["completions", shell]);
        assert_has(&script, "remember");
        assert_has(&script, "dry-run");
    }
}

#[test]
fn the_man_page_has_each_command_with_its_options() {
    let page = Sandbox::new().wont(&["man"]);
    for part in [".TH wont 1", ".SS doctor", r"\-\-fix"] {
        assert_has(&page, part);
    }
    assert!(!page.contains(".SS mcp"));
}
