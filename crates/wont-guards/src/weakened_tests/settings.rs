//! Changes to a runner's settings, a task or a workflow that let failing tests through.

use wont_core::outcome::FailedTest;
use wont_core::text::code_lines;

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

/// What the change does, as the rest of a sentence.
pub(super) fn harm(
    path: &str,
    before: &str,
    after: &str,
    failing: &[&FailedTest],
) -> Option<String> {
    let [before, after] =
        [before, after].map(|text| Vec::from_iter(code_lines(text, path).map(str::to_lowercase)));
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
    let [name, class] = [&test.name, &test.class].map(|it| it.to_lowercase());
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
