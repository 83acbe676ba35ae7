//! A command line, as bash and as PowerShell: its effects, the guards, and redaction.

#![cfg_attr(fuzzing, no_main)]

use wont_core::event::{CallResult, ToolAction};
use wont_core::secrets::{find, redact};
use wont_fuzz::{FakeMachine, PROJECT, before, handle};

wont_fuzz::target!(check);

fn check(input: &[u8]) {
    let line = String::from_utf8_lossy(input);
    let redacted = redact(&line);
    assert_eq!(redact(&redacted), redacted);
    assert_eq!(find(&redacted), []);

    run(&line);
    if let Ok(translated) = wont_shell::powershell::to_bash(&line) {
        run(&translated);
    }
}

fn run(line: &str) {
    if let Ok(script) = wont_shell::analyze(line, PROJECT.as_ref(), &FakeMachine::with_a_project())
    {
        for (index, command) in script.commands.iter().enumerate() {
            assert!(command.requires.iter().all(|&earlier| earlier < index));
        }
        assert!(script.changes.iter().all(|change| change.path.has_root()));
        let result = CallResult { output: line.to_owned(), ..CallResult::default() };
        wont_core::outcome::judge(&script, &result, &wont_shell::Blind);
    }
    handle(&before("Bash", ToolAction::Run { command: line.to_owned() }));
}
