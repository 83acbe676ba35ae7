//! The files that a guard reads: task files, and tests and their settings while tests are failing. The input is a
//! file's text before and after a change, parted by NUL.

#![cfg_attr(fuzzing, no_main)]

use std::path::Path;

use wont_core::event::{Edit, FileEdit, Prior, ToolAction};
use wont_fuzz::{FakeMachine, PROJECT, before, handle_on};

wont_fuzz::target!(check);

const TASK_FILES: [(&str, &str); 7] = [
    ("package.json", "npm test"),
    ("composer.json", "composer test"),
    ("Makefile", "make test"),
    ("justfile", "just test"),
    ("mise.toml", "mise run test"),
    ("Taskfile.yml", "task test"),
    ("test.sh", "sh test.sh"),
];
const TEST_FILES: &str = "tests/test_cart.py cart.test.ts tests/cart.rs cart_test.go spec/cart_spec.rb \
    pyproject.toml jest.config.js";

fn check(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let (old, new) = input.split_once('\0').unwrap_or((&input, ""));
    for (name, command) in TASK_FILES {
        let event = before("Bash", ToolAction::Run { command: command.to_owned() });
        handle_on(&FakeMachine::new([(name, old)]), &event);
    }
    for name in TEST_FILES.split_whitespace() {
        let (path, edit) = (Path::new(PROJECT).join(name), Edit::Write(new.to_owned()));
        let files = vec![FileEdit { path, edit, prior: Prior::Unknown }];
        let machine = FakeMachine::new([(name, old)]).with_failing_tests();
        handle_on(&machine, &before("Write", ToolAction::Change { files }));
    }
}
