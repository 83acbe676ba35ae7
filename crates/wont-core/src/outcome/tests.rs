use std::path::Path;

use wont_shell::{Blind, analyze};

use super::Outcome::{Failed, Passed, Unknown};
use super::*;

const PYTEST_PASS: &str = "3 passed in 0.10s";
const PYTEST_FAIL: &str = "1 failed, 2 passed in 0.10s";
const CARGO_PASS: &str = "test result: ok. 3 passed; 0 failed; 0 ignored";

/// The outcomes of the commands that run one of these programs.
fn outcomes(programs: &str, line: &str, status: CallStatus, output: &str) -> Vec<Outcome> {
    let script = analyze(line, Path::new("/shop"), &Blind).unwrap();
    let outcomes = judge(
        &script,
        &CallResult { status, output: output.into(), ..CallResult::default() },
        &Blind,
    );
    let is_wanted = |command: &wont_shell::Command| listed(programs, &command.invocation.program);
    script
        .commands
        .iter()
        .zip(outcomes)
        .filter(|(command, _)| is_wanted(command))
        .map(|(_, outcome)| outcome)
        .collect()
}

#[track_caller]
fn assert_checks(line: &str, output: &str, expected: &[Outcome]) {
    assert_eq!(
        outcomes("pytest cargo npm ruff tsc go jest dotnet", line, CallStatus::Succeeded, output),
        expected
    );
}

#[test]
fn every_tool_is_read_through_a_pipe_and_through_a_script() {
    for case in include_str!("summaries.txt").split("@@ ").skip(1) {
        let (command, outputs) = case.split_once('\n').unwrap();
        let (passes, fails) = outputs.split_once("@ fails").unwrap();
        let first = |command: &str, output: &str| {
            let coloured: String =
                output.lines().map(|line| format!("\x1b[1;32m{line}\x1b[0m\r\n")).collect();
            let program =
                wont_shell::Invocation::new(command.split(' ').next().unwrap(), [""; 0]).program;
            outcomes(
                &program,
                &format!("{command} 2>&1 | tail -20"),
                CallStatus::Succeeded,
                &coloured,
            )[0]
        };
        assert_eq!((first(command, passes), first(command, fails)), (Passed, Failed), "{command}");
        let silent = passes.trim().is_empty();
        assert_eq!(
            (first("npm test", passes), first("npm test", fails)),
            (if silent { Unknown } else { Passed }, Failed),
            "{command}"
        );
    }
}

#[test]
fn the_status_speaks_for_a_chain() {
    assert_checks("ruff check && pytest", "", &[Passed, Passed]);
    assert_checks("ruff check; pytest", "", &[Unknown, Passed]);
    assert_checks("pytest || true", "", &[Unknown]);
    assert_checks("set -o pipefail; pytest | tail", "", &[Passed]);
    let failed = |line, output| outcomes("ruff pytest", line, CallStatus::Failed, output);
    assert_eq!(failed("cd api && pytest", ""), [Failed]);
    assert_eq!(failed("cd api && pytest", "bash: cd: api: No such file or directory"), [Unknown]);
    assert_eq!(failed("pytest", PYTEST_PASS), [Failed]);
    assert_eq!(failed("ruff check && pytest", ""), [Unknown, Unknown]);
    assert_eq!(failed("ruff check && pytest", PYTEST_FAIL), [Passed, Failed]);
    assert_eq!(failed("pytest && ruff check", PYTEST_PASS), [Unknown, Unknown]);
    assert_eq!(failed("pytest | grep FAILED", ""), [Unknown]);
    assert_eq!(outcomes("pytest", "pytest", CallStatus::Unfinished, PYTEST_PASS), [Unknown]);
}

#[test]
fn a_wrapper_shares_the_outcome() {
    for (output, expected) in [(PYTEST_PASS, Passed), (PYTEST_FAIL, Failed)] {
        let line = "timeout 60 bash -c 'uv run pytest' | tail -1";
        assert_eq!(
            outcomes("timeout bash uv pytest", line, CallStatus::Succeeded, output),
            [expected; 4]
        );
    }
}

#[test]
fn an_echo_tells_the_status() {
    assert_checks("npm test > log 2>&1; echo \"EXIT=$?\"", "EXIT=0", &[Passed]);
    assert_checks("npm test >/dev/null; echo $?", "1", &[Failed]);
    assert_checks("npm test | tail -1; echo \"exit $?\"", "done\nexit 0", &[Unknown]);
    assert_checks("npm test | tail -1; echo \"exit ${PIPESTATUS[0]}\"", "done\nexit 0", &[Passed]);
    assert_checks("npm test & echo $?", "0", &[Unknown]);
    assert_checks("npm test >/dev/null && echo fine || echo broken", "fine", &[Passed]);
    assert_checks("npm test >/dev/null && echo fine || echo broken", "broken", &[Unknown]);
    assert_checks("go test ./... && echo PASS; true", "PASS\nFAIL", &[Failed]);
}

#[test]
fn a_partial_output_proves_no_pass() {
    assert_checks("cargo test | head -1", CARGO_PASS, &[Unknown]);
    assert_checks("cargo test | head -50", CARGO_PASS, &[Passed]);
    assert_checks("cargo test | tail", &format!("{CARGO_PASS}\nrunning 2 tests"), &[Unknown]);
    assert_checks(
        "cargo test | cat",
        &format!("... [900 characters truncated] ...\n{CARGO_PASS}"),
        &[Unknown],
    );
    assert_checks("cargo test 2>&1 | grep 'result: ok'", CARGO_PASS, &[Unknown]);
    assert_checks("cargo test 2>&1 | grep -E 'test result|^error'", CARGO_PASS, &[Passed]);
    assert_checks("go test ./... | grep -v FAIL", "ok  \tshop\t0.1s", &[Unknown]);
    assert_checks("pytest | grep passed", PYTEST_PASS, &[Passed]);
    assert_checks("pytest | grep -o '[0-9]* passed.*'", PYTEST_PASS, &[Unknown]);
    assert_checks(
        "jest | tail -3",
        "Tests: 9 passed, 9 total\nTime: 1 s\nRan all test suites.",
        &[Unknown],
    );
    assert_checks("dotnet test | tail -1", "Passed!  - Failed: 0, Passed: 5", &[Unknown]);
    assert_checks("npm test | grep passed", PYTEST_PASS, &[Unknown]);
    assert_checks(
        "npm test | tail",
        &format!("{PYTEST_PASS}\nTypeError: x is not a function"),
        &[Unknown],
    );
    assert_checks("npm test --workspaces | tail -1", PYTEST_PASS, &[Unknown]);
    assert_checks("tsc | grep cart.ts; true", "", &[Unknown]);
    assert_checks("tsc 2>/dev/null | head", "", &[Unknown]);
    assert_checks("npm test 2>/dev/null | tail", PYTEST_PASS, &[Unknown]);
    assert_checks("out=$(cargo test); echo \"$out\" | grep ok", CARGO_PASS, &[Unknown]);
    assert_checks("timeout 5 tsc | head", "", &[Unknown]);
    assert_checks("tsc | head", "Killed", &[Unknown]);
}

#[test]
fn a_summary_counts_only_for_the_command_that_printed_it() {
    assert_checks("cargo test | tail", PYTEST_PASS, &[Unknown]);
    assert_checks("pytest >/dev/null; cat old.log", PYTEST_PASS, &[Unknown]);
    assert_checks("pytest >/dev/null; git log -1", PYTEST_PASS, &[Unknown]);
    assert_checks("pytest > new.log; tail -1 old.log", PYTEST_PASS, &[Unknown]);
    assert_checks("pytest > new.log; tail -1 new.log", PYTEST_PASS, &[Passed]);
    assert_checks("pytest a | tail; pytest b | tail", PYTEST_PASS, &[Unknown, Unknown]);
    let both = |between| format!("{PYTEST_FAIL}\n{between}{PYTEST_PASS}");
    assert_checks("pytest a | tail; pytest b | tail", &both(""), &[Unknown, Unknown]);
    assert_checks("pytest a | tail -1; pytest b | tail -1", &both(""), &[Failed, Passed]);
    assert_checks("pytest a | tail; echo ---; pytest b | tail", &both("---\n"), &[Failed, Passed]);
    assert_checks(
        "ruff check | tail; pytest | tail",
        &format!("Found 2 errors.\n{PYTEST_PASS}"),
        &[Failed, Passed],
    );
    assert_checks("npm test | tail; npm run lint | tail", "All checks passed!", &[Unknown, Passed]);
}
