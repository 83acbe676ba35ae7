//! Which tests failed in a run, and how many.

use serde::{Deserialize, Serialize};
use wont_shell::listed;

use super::lines::{self, Output, strip_like};
use super::summaries::{self, Says};
use super::tools::Tool;
use crate::layout::Set;
use crate::text::excerpt;

const MOST_NAMES: usize = 20;
const LONGEST_NAME: usize = 200;
/// A report ends with its summary.
const LINES_OF_AN_ENDING: usize = 40;

/// What stands before a failed test's name, as a pattern for [`strip_like`], and what must stand after it.
const FORMS: &[(&str, &str)] = &[
    // pytest and unittest
    ("FAILED ", ""),
    ("FAIL: ", ""),
    ("ERROR: test", " ("),
    ("ERROR ", ".py"),
    ("___", " ___"),
    // Cargo, nextest and Go
    ("test ", " ... FAILED"),
    ("---- ", " stdout ----"),
    ("FAIL [", ""),
    ("--- FAIL: ", ""),
    // Jest, Vitest, Bun and Node
    ("● ", ""),
    ("✕ ", ""),
    ("× ", ""),
    ("✗ ", ""),
    ("✖ ", "ms)"),
    ("(fail) ", ""),
    ("FAIL ", " > "),
    ("not ok # - ", ""),
    // RSpec, .NET, Maven and CTest
    ("rspec ", " # "),
    ("Failed ", "s]"),
    ("[ERROR] ", " <<< FAILURE!"),
    ("# - ", "(Failed)"),
    // Mocha, Playwright, PHPUnit and ExUnit
    ("#) ", ""),
    // Dart, Minitest, Deno, Gradle and `pytest -v`
    ("#:# \\+# -#: ", " [E]"),
    ("", "Test#test_"),
    ("", " FAILED"),
];
/// The name ends before any of these.
const ENDINGS: [&str; 9] = [
    " ... FAILED",
    " FAILED",
    " stdout ----",
    " ___",
    " <<< ",
    " -- Time",
    " [E]",
    " (Failed)",
    " - ",
];
const NO_NAMES: &str = "Console BUILD";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Failures {
    /// Zero where the output does not say, as when the tests did not compile.
    pub count: usize,
    /// The first of them, as far as the output names any.
    pub tests: Vec<FailedTest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailedTest {
    /// Its own name, without its file, module or suite. Empty where a whole file failed.
    pub name: String,
    /// As the runner printed it. Empty where it did not.
    pub file: String,
    /// The class, module, package or suite that holds it, where the runner printed that.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub suite: String,
}

impl Failures {
    pub fn read(output: &str) -> Self {
        let text = lines::without_escapes(output);
        let mut failures = Self::default();
        // Some runners name a file once, above its tests.
        let mut heading = "";
        for line in Output::new(&text).lines {
            if let Some((tool, Says::Failed)) = summaries::says(line)
                && tool != Tool::GoTest
            {
                if tool.runs_tests() {
                    failures.count = failures.count.max(number_failed(line));
                }
                continue;
            }
            if let Some(package) =
                line.strip_prefix("FAIL\t").and_then(|rest| rest.split('\t').next())
            {
                let unplaced = failures.tests.iter_mut().filter(|test| test.suite.is_empty());
                unplaced.for_each(|test| package.clone_into(&mut test.suite));
            }
            let alone = line.trim_start_matches("FAIL ").trim_start_matches("❯ ").trim_start();
            if let Some(test) = FailedTest::named_in(line, heading) {
                failures.add(test);
            } else if let Some(file) = alone.split(' ').next().and_then(test_file) {
                let is_heading = alone.len() < line.len() || alone.strip_suffix(':') == Some(file);
                heading = if is_heading { file } else { heading };
            }
        }
        // A runner may name a test in two ways, so its own count goes first.
        if failures.count == 0 {
            failures.count = failures.tests.len();
        }
        failures.tests.truncate(failures.count.min(MOST_NAMES));
        failures
    }

    fn add(&mut self, test: FailedTest) {
        let is_same = |other: &&mut FailedTest| {
            other.name == test.name
                && (other.file == test.file || other.file.is_empty() || test.file.is_empty())
        };
        let has_room = self.tests.len() < MOST_NAMES * 10;
        match self.tests.iter_mut().find(is_same) {
            Some(known) => {
                for (own, other) in [(&mut known.file, test.file), (&mut known.suite, test.suite)] {
                    if own.len() < other.len() {
                        *own = other;
                    }
                }
            }
            None if has_room => self.tests.push(test),
            None => {}
        }
    }
}

impl FailedTest {
    pub fn label(&self) -> &str {
        if self.name.is_empty() { &self.file } else { &self.name }
    }

    fn named_in(line: &str, heading: &str) -> Option<Self> {
        let (start, rest) = FORMS.iter().find_map(|&(start, mark)| {
            Some((start, strip_like(line, start).filter(|rest| rest.contains(mark))?))
        })?;
        let rest = match start {
            "ERROR: test" => &line["ERROR: ".len()..],
            "___" => rest.trim_start_matches(['_', ' ']),
            // The time and the test binary come first.
            "FAIL [" => rest.rsplit(' ').next()?,
            "#) " => rest.trim_start_matches("test "),
            _ => rest,
        };
        let is_title = rest.contains(" > ") || !start.is_ascii() || start == "(fail) ";
        let endings = ENDINGS.iter().filter(|ending| !is_title || **ending != " - ");
        let end = endings.filter_map(|ending| rest.find(ending)).min().unwrap_or(rest.len());
        let whole = rest[..end].trim();
        let file = whole.split([' ', '[', ']']).find_map(test_file).unwrap_or(heading);
        let name = own_name(whole, file);
        let is_no_test = listed(NO_NAMES, name.split(' ').next().unwrap_or_default())
            || ["Task :", "Tests run:"].iter().any(|it| whole.contains(it));
        let suite = whole.rfind(name).map_or("", |at| &whole[..at]).trim_start_matches(file);
        let [name, file, suite] =
            [name, file, suite.trim_matches([':', ' '])].map(|it| excerpt(it, LONGEST_NAME));
        let test = Self { name, file, suite };
        (!is_no_test && !test.label().is_empty()).then_some(test)
    }
}

/// Whether an output ends in some test runner's report of success.
pub fn reports_passed_tests(output: &str) -> bool {
    let mut ending = output.lines().rev().take(LINES_OF_AN_ENDING);
    ending.any(|line| summaries::says_tests_passed(lines::without_escapes(line).trim()))
}

/// The path at the start of `tests/a.py::test_b` or `./spec/a_spec.rb:12`.
fn test_file(word: &str) -> Option<&str> {
    let path = word.split(':').next()?.trim_start_matches("./");
    let is_file = path.rsplit('/').next()?.contains('.') && !path.contains('(');
    (is_file && Set::Tests.detects(path)).then_some(path)
}

fn own_name<'a>(whole: &'a str, file: &str) -> &'a str {
    let mut name = whole;
    for separator in [" > ", " › ", " # "] {
        name = name.rsplit(separator).next().unwrap_or(name);
    }
    name = without_time(name);
    // An identifier may be followed by its class or its parameters, and may stand behind its module.
    let identifier = name.split(['[', '(']).next().unwrap_or(name).trim_end();
    if identifier == file {
        return "";
    }
    if identifier.is_empty() || identifier.contains(' ') {
        // ExUnit puts the module after the title.
        return name
            .strip_suffix("Test)")
            .and_then(|it| it.rsplit_once(" ("))
            .map_or(name, |it| it.0);
    }
    let last = identifier.rsplit([':', '#']).next().unwrap_or(identifier);
    // What follows a slash is one of Go's subtests.
    let function = last.split('/').next().unwrap_or(last);
    function.rsplit('.').next().unwrap_or(function)
}

/// Takes off `(3 ms)`, `[0.12ms]` or `5ms`.
fn without_time(name: &str) -> &str {
    let Some(number) = name.trim_end_matches([')', ']']).strip_suffix('s') else { return name };
    let number = number.strip_suffix('m').unwrap_or(number).trim_end();
    let before = number.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_time = before.len() < number.len() && before.ends_with([' ', '(', '[']);
    if is_time { before.trim_end_matches([' ', '(', '[', '<']) } else { name }
}

/// Adds up a summary's `2 failed, 1 error`, `failures=2` or `Failed: 2`.
fn number_failed(summary: &str) -> usize {
    let summary = summary.to_lowercase().replace("tests failed", "failed");
    let number_in = |part: &str| {
        let words =
            Vec::from_iter(part.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()));
        let at = words
            .iter()
            .rposition(|word| listed("fail failed failing failure failures error errors", word))?;
        let before = at.checked_sub(1).and_then(|before| words[before].parse::<usize>().ok());
        before.or_else(|| words.get(at + 1)?.parse().ok())
    };
    summary.split([',', ';', '|', '.']).filter_map(number_in).fold(0, usize::saturating_add)
}

#[cfg(test)]
mod tests {
    use super::Failures;

    #[test]
    fn each_runner_s_failures_are_counted_and_named() {
        for case in include_str!("failures.txt").split("\n@@ ").skip(1) {
            let (expected, output) = case.split_once('\n').unwrap();
            let Failures { count, tests } = Failures::read(output);
            let names = tests.iter().map(|test| format!("{}|{}", test.file, test.name));
            assert_eq!(
                format!("{count}: {}", Vec::from_iter(names).join(", ")).trim_end(),
                expected
            );
        }
    }
}
