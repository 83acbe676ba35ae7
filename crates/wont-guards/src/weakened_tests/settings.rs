//! Changes to a runner's settings, a task or a workflow that let failing tests through.

use wont_core::code::code_lines;
use wont_core::outcome::FailedTest;
use wont_shell::listed;

/// How the name of a file begins that belongs to a test runner or a coverage tool.
const OWNERS: [&str; 21] = [
    "pytest.",
    "conftest.",
    "tox.",
    "noxfile.",
    "coveragerc",
    "codecov.",
    "jest.config",
    "vitest.",
    "vite.config",
    "playwright.config",
    "mocharc",
    "nycrc",
    "c8rc",
    "nextest.",
    "tarpaulin.",
    "rspec",
    "simplecov",
    "spec_helper.",
    "rails_helper.",
    "test_helper.",
    "phpunit.",
];
const SHARED_FILES: &str = "pyproject.toml setup.cfg package.json deno.json bunfig.toml composer.json makefile justfile taskfile.yml \
    mise.toml rakefile pom.xml build.gradle build.gradle.kts mix.exs .gitlab-ci.yml";
/// A failing test that is named on or just beneath a line with one of these is left out.
const EXCLUSIONS: [&str; 8] =
    ["deselect", "ignore", "exclude", "skip", "xfail", "not ", "'!", "\"!"];
const LINES_OF_A_LIST: usize = 6;
/// These let any failure through, on a line that runs tests.
const SWALLOWS: [&str; 5] = ["||true", "||exit0", "||:", "||echo", ";exit0"];
/// These do so wherever they stand.
const SWITCHES: [&str; 8] = [
    "testfailureignore>true",
    "ignorefailures=true",
    "skiptests>true",
    "-dskiptests",
    "maven.test.skip",
    "continue-on-error:true",
    "allow_failure:true",
    "add_marker(pytest.mark.skip",
];
const RUNNERS: [&str; 10] = [
    "pytest", "jest", "vitest", "mocha", "rspec", "phpunit", "--test", " test", "nextest",
    "unittest",
];
const THRESHOLDS: [&str; 3] = ["fail_under", "fail-under", "minimum_coverage"];
/// These are thresholds only in a file that speaks of coverage.
const COVERAGE_KEYS: [&str; 8] =
    ["lines", "branches", "functions", "statements", "minimum", "threshold", "target", "--min"];

/// Whether a file is a runner's settings, a task file or a workflow.
pub(super) fn may_steer_tests(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let is_a_runner_s = OWNERS.iter().any(|owner| name.trim_start_matches('.').starts_with(owner));
    is_a_runner_s
        || listed(SHARED_FILES, &name)
        || [".sh", ".mk", ".csproj", ".runsettings"].iter().any(|it| name.ends_with(it))
        || path.contains(".github/workflows/")
        || path.contains(".circleci/")
}

/// Leaves out the sections of a shared file that are another tool's, such as `[tool.ruff]`.
fn lines_on_tests(text: &str, path: &str) -> Vec<String> {
    let has_sections = path.ends_with(".toml") || path.ends_with(".cfg");
    let (mut lines, mut is_on_tests) = (Vec::new(), true);
    for line in code_lines(text, path).iter().map(|line| line.to_lowercase()) {
        if has_sections && line.starts_with('[') {
            is_on_tests = !["ruff", "mypy", "flake8", "black", "isort", "pyright", "pylint"]
                .iter()
                .any(|it| line.contains(it));
        }
        if is_on_tests {
            lines.push(line);
        }
    }
    lines
}

/// What the change does, as the rest of a sentence.
pub(super) fn harm(
    path: &str,
    before: &str,
    after: &str,
    failing: &[&FailedTest],
) -> Option<String> {
    let [before, after] = [before, after].map(|text| lines_on_tests(text, path));
    let grows = |count: &dyn Fn(&[String]) -> usize| count(&after) > count(&before);
    if let Some(test) = failing.iter().find(|test| grows(&|lines| exclusions_of(test, lines))) {
        return Some(format!("leaves out {}", test.label()));
    }
    let runs_tests = |line: &&String| RUNNERS.iter().any(|it| line.contains(it));
    let holding = |lines: &mut dyn Iterator<Item = &String>, marks: &[&str]| {
        lines
            .map(|line| line.replace([' ', '\t'], ""))
            .filter(|line| marks.iter().any(|it| line.contains(it)))
            .count()
    };
    let is_stubbed = |line: &&String| {
        let script = line
            .trim()
            .strip_prefix("\"test\":")
            .unwrap_or_default()
            .trim_start_matches([' ', '"']);
        ["echo", "true", "exit 0"].iter().any(|it| script.starts_with(it)) && !script.contains("&&")
    };
    if !before.is_empty()
        && (grows(&|lines| holding(&mut lines.iter().filter(runs_tests), &SWALLOWS))
            || (after.iter().any(|it| it.contains("test"))
                && grows(&|lines| holding(&mut lines.iter(), &SWITCHES)))
            || grows(&|lines| lines.iter().filter(is_stubbed).count()))
    {
        return Some("lets failing tests count as a pass".to_owned());
    }
    let is_on_coverage = path.contains("cov")
        || path.contains("nyc")
        || before.iter().any(|it| it.contains("coverage") || it.contains("jacoco"));
    let keys = THRESHOLDS.iter().chain(COVERAGE_KEYS.iter().filter(|_| is_on_coverage));
    for key in keys {
        let [old, new] = [&before, &after].map(|lines| numbers_after(key, lines));
        let mut pairs = old.iter().zip(new.iter().chain(std::iter::repeat(&0.0)));
        if new.iter().sum::<f64>() < old.iter().sum::<f64>()
            && let Some((old, new)) = pairs.find(|(old, new)| new < old)
        {
            return Some(format!("lowers a coverage threshold from {old} to {new}"));
        }
    }
    None
}

fn exclusions_of(test: &FailedTest, lines: &[String]) -> usize {
    let file = test
        .file
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .split('.')
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let class = test
        .suite
        .split(|c: char| !c.is_alphanumeric())
        .rfind(|it| it.ends_with("Test") || it.ends_with("Tests"));
    let [name, class] = [&test.name, class.unwrap_or_default()].map(|it| it.to_lowercase());
    let names = [&*file, &*class, &*name, name.trim_start_matches("test").trim_start_matches('_')];
    let is_named = |line: &str| {
        // A line that names another test of the same file leaves this one in.
        let is_of_another = line.contains("::") && !name.is_empty() && !line.contains(&name);
        !is_of_another && names.iter().any(|it| it.len() > 2 && line.contains(it))
    };
    let is_excluding = |line: &String| EXCLUSIONS.iter().any(|it| line.contains(it));
    let is_excluded = |at: &usize| {
        let mut above = lines[..*at].iter().rev().take(LINES_OF_A_LIST);
        let opens_list =
            |line: &&String| line.ends_with(['[', '(', '=', ':', '\\']) || line.ends_with("s>");
        is_named(&lines[*at])
            && (is_excluding(&lines[*at]) || above.find(opens_list).is_some_and(is_excluding))
    };
    (0..lines.len()).filter(is_excluded).count()
}

/// The numbers that a key is set to.
fn numbers_after(key: &str, lines: &[String]) -> Vec<f64> {
    let rests = lines.iter().flat_map(|line| line.split(key).skip(1));
    let number = |rest: &str| {
        let rest = rest
            .trim_start_matches("-lines")
            .trim_start_matches(['"', '\'', ':', '=', '>', '(', ' ']);
        rest[..rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len())]
            .parse()
            .ok()
    };
    rests.filter_map(number).collect()
}
