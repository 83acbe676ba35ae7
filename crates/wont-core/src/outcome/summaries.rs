//! The lines by which tools report how a run went.

use std::sync::LazyLock;

use wont_shell::Invocation;

use super::lines::starts_like;
use super::tools::Expected;
use super::tools::Tool::{self, *};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Says {
    Failed,
    Passed,
    /// More work has begun, so an earlier summary was not the last.
    Began,
    /// Times and counts that may follow a summary.
    Nothing,
}

/// A summary is short. A longer line is data, and would only cost time.
const LONGEST: usize = 400;

/// A tool, its lines of failure and its lines of success, as patterns for [`starts_like`], joined by `¦`.
/// The first match counts, so a failure may be a special case of a success.
const REPORTS: &[(Tool, &str, &str)] = &[
    (
        CargoTest,
        "test result: FAILED¦error: test failed¦error: doctest failed¦error: + target",
        "test result: ok.",
    ),
    (
        Nextest,
        "Summary [*+ failed¦Summary [*+ timed out¦error: test run failed¦error: no tests to run",
        "Summary [*] # test*run: + passed",
    ),
    (
        CargoBuild,
        "error: could not compile¦error[E#]¦error: could not document¦error: failed to ",
        "Finished `*target(s) in¦Finished dev [¦Finished release [",
    ),
    (
        Playwright,
        "+ failed$¦+ interrupted$¦+ did not run$¦+ error*not a part of any test",
        "+ passed (#",
    ),
    (Tox, "evaluation failed :(¦ERROR: *: commands failed", "congratulations :)"),
    (
        Pytest,
        "+ failed* in #¦+ error* in #¦+ *, + error* in #¦no tests ran in¦+ deselected in¦Interrupted: + error¦FAIL Required test coverage¦ERROR: Coverage failure¦KeyboardInterrupt¦ERROR: file or directory not found",
        "+ passed* in #",
    ),
    (
        Unittest,
        "FAILED (failures=¦FAILED (errors=¦FAILED (unexpected¦NO TESTS RAN",
        "OK$¦OK (skipped=¦OK (expected",
    ),
    (
        PhpUnit,
        "FAILURES!$¦ERRORS!$¦Tests: #, Assertions: *Failures: +¦Tests: #, Assertions: *Errors: +¦Tests: *+ failed*assertions)",
        "OK (+ test¦OK, but ¦Tests: *+ passed (# assertion",
    ),
    (
        Jest,
        "Tests: + failed¦Test Suites: + failed¦Jest: *threshold*not met¦No tests found, exiting with code 1",
        "Test Suites: *+ passed",
    ),
    (
        Vitest,
        "Test Files + failed¦Tests + failed¦Errors + error¦Type Errors + failed¦No test files found, exiting with code 1¦ERROR: Coverage for ",
        "Test Files + passed",
    ),
    (Mocha, "+ failing$", "+ passing (#"),
    (
        NodeTest,
        "\\# fail +$¦\\# cancelled +$¦ℹ fail +$¦ℹ cancelled +$¦failing tests:$",
        "\\# fail 0$¦ℹ fail 0$",
    ),
    (Bun, "+ fail$¦+ error$¦+ errors$¦+ tests failed:", "0 fail$"),
    (Deno, "FAILED | # passed¦error: Test failed", "ok | + passed"),
    (
        GoTest,
        "FAIL$¦FAIL *#.#s$¦FAIL *[build failed]¦FAIL *[setup failed]¦FAIL: Test",
        "ok * #.#s¦ok * (cached)",
    ),
    (Rspec, "# example*, + failure¦# example*+ error*occurred outside", "+ example*, 0 failures"),
    (
        Minitest,
        "# runs, # assertions, + failures¦# runs, # assertions, # failures, + errors",
        "+ runs, # assertions, 0 failures, 0 errors",
    ),
    (Ctest, "#% tests passed, + tests failed¦Errors while running CTest", "100% tests passed"),
    (Mix, "# *test*, + failure¦# *test*, + invalid", "+ *test*, 0 failures"),
    (
        Maven,
        "[INFO] BUILD FAILURE¦[ERROR] Failed to execute goal¦[ERROR] -> [Help¦[ERROR] [Help #]",
        "[INFO] BUILD SUCCESS",
    ),
    (Gradle, "BUILD FAILED¦FAILURE: Build ", "BUILD SUCCESSFUL"),
    (
        DotnetTest,
        "Failed! - Failed:¦Test Run Failed¦Test Run Aborted¦Test summary: *failed: +",
        "Passed! - Failed: 0¦Test Run Successful¦Test summary: total: +, failed: 0",
    ),
    (
        DotnetBuild,
        "Build FAILED¦Build failed with +¦+ Error(s)$¦*): error CS#",
        "0 Error(s)$¦Build succeeded in ¦Build succeeded with ",
    ),
    (Dart, "#:# *Some tests failed", "#:# *All tests passed!"),
    (Turbo, "Failed: *\\#¦ERROR run failed", "Tasks: + successful, + total"),
    (Bundler, "error during build¦Build failed in ", "built in #"),
    (Tsc, "*error TS#:¦Found + error* in *:#$¦Found + errors in + files.", ""),
    (
        Eslint,
        "+ problem*(+ error¦ESLint found too many warnings¦Oops! Something went wrong",
        "+ problem*(0 errors",
    ),
    (Mypy, "Found + error* in + file", "Success: no issues found"),
    (
        Ruff,
        "Found + error*, + remaining)¦+ file* would be reformatted¦Found + error.$¦Found + errors.$",
        "All checks passed!¦Found + error*, 0 remaining)¦+ file*already formatted¦+ file*reformatted¦+ file*left unchanged",
    ),
    (
        Biome,
        "Some errors were emitted¦Some warnings were emitted¦No files were processed",
        "Checked + file* in #¦Formatted + file* in #",
    ),
    (Black, "Oh no! 💥", "All done! ✨"),
    (
        Prettier,
        "[warn] Code style issues found¦Error occurred when checking code style",
        "All matched files use Prettier code style",
    ),
    (Markdownlint, "Summary: + error(s)", "Summary: 0 error(s)"),
    (Pyright, "+ error*, # warning*, # ", "0 errors, # warning"),
    (
        Rubocop,
        "+ file*inspected, + offense*detected$¦+ file*inspected, + offense*autocorrectable",
        "+ file*inspected, no offenses",
    ),
    (GoLint, "+ issues:$", "0 issues.$"),
    (PhpStan, "[ERROR] Found + error", "[OK] No errors"),
    (
        Homemade,
        "Failed: +$¦Some *tests failed",
        "All *passed!$¦All *tests passed¦All *passed validation",
    ),
    (
        Launcher,
        "npm error ¦npm ERR! ¦ELIFECYCLE¦ERR_PNPM_¦error Command failed with exit code¦error: script \"*exited with code¦\
         make: *Error +¦make: *Stop.¦make[#]: *Error +$¦error: Recipe `*failed¦task: Failed to run task¦rake aborted!¦\
         Script *returned with error code¦ERROR: \"*\" exited with +¦*: command not found$¦sh: *: not found$",
        "",
    ),
];

const BEGINNINGS: &str = "running # test¦Running *(target¦Doc-tests ";
const TRAILERS: &str = "Time: ¦Tests: *+ passed¦Tests + passed¦Snapshots: ¦Ran all test suites¦Start at ¦Duration¦\
    Type Errors no errors¦Ran # test¦# expect() calls¦# snapshots¦# pending$¦# skipped$¦Done in #¦ℹ ¦\\# cancelled 0¦\
    \\# skipped ¦\\# todo ¦\\# duration_ms¦? *[no test files]¦Randomized with seed¦Coverage report generated¦\
    Line Coverage: ¦[INFO] ¦# actionable task¦Configuration cache entry¦Total Test time¦Time Elapsed¦Cached: ¦\
    make*: Leaving directory¦Found + warning¦Found + info¦# file*would be left unchanged¦all doctests ran in¦npm notice¦npm warn¦*|*|*|";

static PATTERNS: LazyLock<Vec<(&str, (Tool, Says))>> = LazyLock::new(|| {
    let reports = REPORTS.iter().flat_map(|&(tool, failures, successes)| {
        [(failures, (tool, Says::Failed)), (successes, (tool, Says::Passed))]
    });
    let others = [(BEGINNINGS, (CargoTest, Says::Began)), (TRAILERS, (Launcher, Says::Nothing))];
    let each = |(patterns, meaning): (&'static str, _)| {
        patterns.split_terminator('¦').map(move |pattern| (pattern, meaning))
    };
    reports.chain(others).flat_map(each).collect()
});

/// What a line reports, and for which tool.
pub(super) fn says(line: &str) -> Option<(Tool, Says)> {
    let line = without_banner(line);
    if line.is_empty() {
        return Some((Launcher, Says::Nothing));
    }
    if line.len() > LONGEST {
        return None;
    }
    let known = PATTERNS.iter().find(|(pattern, _)| fits(line, pattern));
    known.map(|(_, meaning)| *meaning).or_else(|| Some((silent_step(line)?, Says::Passed)))
}

/// Whether a line is a test runner's report of success. It is asked of every output, so those few patterns come first.
pub(super) fn says_tests_passed(line: &str) -> bool {
    fn is_pass((tool, says): (Tool, Says)) -> bool {
        says == Says::Passed && tool.runs_tests()
    }
    static PASSES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        PATTERNS.iter().filter(|(_, meaning)| is_pass(*meaning)).map(|(it, _)| *it).collect()
    });
    let bare = without_banner(line);
    PASSES.iter().any(|pattern| fits(bare, pattern)) && says(line).is_some_and(is_pass)
}

/// Banners and ticks stand around a summary: `=== 3 passed in 0.1s ===`, `✖ 2 problems`.
fn without_banner(line: &str) -> &str {
    line.trim_start_matches(|letter: char| {
        !letter.is_ascii_alphanumeric() && !"[#ℹ?$>/.".contains(letter)
    })
}

fn fits(line: &str, pattern: &str) -> bool {
    let may_start = |first: &u8| match pattern.as_bytes()[0] {
        b'#' | b'+' => first.is_ascii_digit(),
        byte => byte == *first || matches!(byte, b'*' | b'\\'),
    };
    line.as_bytes().first().is_some_and(may_start) && starts_like(line, pattern)
}

/// A package manager shows a script before it runs it. Where its tool passes in silence, that line
/// is all the summary there is, provided that nothing follows.
fn silent_step(line: &str) -> Option<Tool> {
    let mut words = line.strip_prefix("$ ").or_else(|| line.strip_prefix("> "))?.split(' ');
    match Expected::of(&Invocation::new(words.next()?, words))? {
        Expected::Tool(tool) if tool.passes_in_silence() && !line.contains(['&', '|', ';']) => {
            Some(tool)
        }
        _ => None,
    }
}
