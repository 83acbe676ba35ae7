//! Runs of tests, and which tests are still failing after them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wont_shell::Invocation;

use crate::layout::Selection;
use crate::outcome::{FailedTest, Failures, Outcome};
use crate::text::{Clock, command_line, count, excerpt};

const NAMES_SHOWN: usize = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TestResult {
    pub invocation: Invocation,
    pub folder: String,
    pub branch: Option<String>,
    pub at: Timestamp,
    pub outcome: Outcome,
    pub failures: Failures,
}

/// A failed run, with those of its tests that have not passed since.
#[derive(Clone, Debug)]
pub struct Failing {
    pub run: TestResult,
    /// Whether they may have run again, with a result that could not be read.
    pub is_in_doubt: bool,
}

impl TestResult {
    /// Whether it leaves an earlier run nothing to add.
    pub(super) fn repeats(&self, earlier: &Self) -> bool {
        (&self.invocation, &self.folder, &self.branch, self.outcome)
            == (&earlier.invocation, &earlier.folder, &earlier.branch, earlier.outcome)
    }

    fn selection(&self) -> Selection<'_> {
        Selection { invocation: &self.invocation, folder: &self.folder }
    }
}

impl Failing {
    /// What is failing after these runs, which may be of several sessions. The latest comes first.
    pub fn after<'a>(runs: impl IntoIterator<Item = &'a TestResult>) -> Vec<Self> {
        let mut runs = Vec::from_iter(runs);
        runs.sort_by_key(|run| run.at);
        let mut failing: Vec<Self> = Vec::new();
        for run in runs {
            failing.retain_mut(|earlier| earlier.outlasts(run));
            if run.outcome == Outcome::Failed {
                failing.insert(0, Self { run: run.clone(), is_in_doubt: false });
            }
        }
        failing
    }

    /// Takes out the tests that a later run speaks for, and returns whether any are left.
    fn outlasts(&mut self, later: &TestResult) -> bool {
        let selection = later.selection();
        // A run that broke down before it counted anything says less than one that named its failures.
        let broke_down = later.outcome == Outcome::Failed && later.failures.count == 0;
        if selection.is_apart_from(self.run.selection())
            || (broke_down && self.run.failures.count > 0)
        {
            return true;
        }
        let (failures, folder) = (&mut self.run.failures, &self.run.folder);
        let path_of = |test: &FailedTest| {
            if folder.is_empty() || test.file.is_empty() {
                test.file.clone()
            } else {
                format!("{folder}/{}", test.file)
            }
        };
        let is_left_out =
            |test: &FailedTest| selection.leaves_out(&test.name, &test.suite, &path_of(test));
        let left_out = failures.tests.iter().filter(|test| is_left_out(test)).count();
        if later.outcome == Outcome::Unknown {
            self.is_in_doubt |= left_out == 0;
            return true;
        }
        failures.count -= failures.tests.len() - left_out;
        failures.tests.retain(is_left_out);
        left_out > 0
    }

    /// Takes out the tests whose file is gone, and returns whether anything is left.
    pub fn keep_existing(&mut self, is_gone: impl Fn(&str) -> bool) -> bool {
        let failures = &mut self.run.failures;
        let gone = failures
            .tests
            .extract_if(.., |test| !test.file.is_empty() && is_gone(&test.file))
            .count();
        failures.count -= gone;
        gone == 0 || failures.count > 0
    }

    pub fn summary(&self, clock: &Clock) -> FailingSummary {
        let TestResult { invocation, at, failures, .. } = &self.run;
        let shown = failures.tests.iter().take(NAMES_SHOWN).map(|test| excerpt(test.label(), 60));
        FailingSummary {
            command: command_line(invocation),
            when: clock.when(*at),
            count: failures.count,
            names: shown.collect(),
        }
    }

    pub fn to_sentence(&self, clock: &Clock) -> String {
        self.summary(clock).to_sentence(&str::to_owned)
    }
}

/// As much of a [`Failing`] as a sentence says.
#[derive(Debug, Serialize)]
pub struct FailingSummary {
    command: String,
    when: String,
    /// 0 where the run named no number.
    count: usize,
    /// The first few.
    names: Vec<String>,
}

impl FailingSummary {
    /// `pytest` last ran at 14:02 and 11 tests failed: test_a, test_b, test_c and 8 more. `quote` marks a test's name.
    pub fn to_sentence(&self, quote: &dyn Fn(&str) -> String) -> String {
        // A backtick of the command's own would end its code span.
        let start = format!("`{}` last ran {} and", self.command.replace('`', "'"), self.when);
        if self.count == 0 {
            return format!("{start} failed.");
        }
        let names = Vec::from_iter(self.names.iter().map(|name| quote(name))).join(", ");
        let number = count(self.count, "test");
        if names.is_empty() {
            return format!("{start} {number} failed.");
        }
        match self.count.saturating_sub(self.names.len()) {
            0 => format!("{start} {number} failed: {names}."),
            more => format!("{start} {number} failed: {names} and {more} more."),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FAILED: &str = "FAILED tests/test_tax.py::test_rounds\nFAILED tests/test_cart.py::test_total\n2 failed in 1s";

    fn run(line: &str, outcome: Outcome, output: &str) -> TestResult {
        let mut words = shlex::split(line).unwrap();
        let invocation = Invocation::new(&words.remove(0), words);
        let failures = Failures::read(output);
        TestResult {
            invocation,
            folder: String::new(),
            branch: None,
            at: Timestamp::UNIX_EPOCH,
            outcome,
            failures,
        }
    }

    fn left_after(first: &str, pass: &str) -> usize {
        let runs = [run(first, Outcome::Failed, FAILED), run(pass, Outcome::Passed, "")];
        Failing::after(&runs).iter().map(|it| it.run.failures.count).sum()
    }

    #[test]
    fn a_pass_clears_only_the_tests_that_it_may_have_run() {
        for (pass, left) in [
            ("pytest -q", 0),
            ("make test", 0),
            ("pytest tests/", 0),
            ("pytest -k tax", 1),
            ("pytest tests/test_tax.py", 1),
            ("pytest tests/test_tax.py::test_tax", 2),
            ("pytest tests/test_other.py", 2),
            ("pytest -k test_total", 1),
            ("pytest -k 'not rounds'", 1),
            ("pytest --deselect tests/test_tax.py::test_rounds", 1),
            ("cargo test", 2),
        ] {
            assert_eq!(left_after("pytest", pass), left, "{pass}");
        }
        assert_eq!(left_after("npm run test:unit", "npm run test:e2e"), 2);
        assert_eq!(left_after("npm run test:unit", "npm test"), 0);
    }

    #[test]
    fn a_hidden_result_is_no_pass() {
        let runs = [run("pytest", Outcome::Failed, FAILED), run("pytest", Outcome::Unknown, "")];
        assert!(Failing::after(&runs)[0].is_in_doubt);
    }
}
