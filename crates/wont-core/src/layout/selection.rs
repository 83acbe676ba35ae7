//! Which tests a run leaves out.

use wont_shell::toolchains::is_node_package_manager;
use wont_shell::{Invocation, listed};

use super::ecosystem::Ecosystem;
use super::paths;
use super::test_runs::TestRun;

const BY_NAME: &str =
    "-k -t -run -g --grep --testNamePattern --test-name-pattern --tests -Dtest --example";
const LEAVING_OUT: &str =
    "--deselect --ignore --ignore-glob --exclude --skip -skip --testPathIgnorePatterns";
const BY_PACKAGE: &str = "-p --package --filter -F -w --workspace -pl";

/// A command that ran tests, and where it did, from the root of the worktree.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub invocation: &'a Invocation,
    pub folder: &'a str,
}

impl Selection<'_> {
    /// Whether it surely runs none of the tests that the other does.
    pub fn is_apart_from(self, other: Self) -> bool {
        if !paths::is_within(other.folder, self.folder)
            && !paths::is_within(self.folder, other.folder)
        {
            return true;
        }
        let (Some(own), Some(theirs)) =
            (TestRun::of(self.invocation), TestRun::of(other.invocation))
        else {
            return false;
        };
        let differ = |own: Vec<&str>, theirs: Vec<&str>| {
            !own.is_empty() && !theirs.is_empty() && !own.iter().any(|it| theirs.contains(it))
        };
        let is_other_language = match (language(&own), language(&theirs)) {
            (Some(own), Some(theirs)) => own != theirs,
            _ => false,
        };
        is_other_language
            || differ(special_tasks(&own), special_tasks(&theirs))
            || differ(own.values(BY_PACKAGE).collect(), theirs.values(BY_PACKAGE).collect())
    }

    /// Whether it surely does not run a test. What is not known of the test is empty.
    pub fn leaves_out(self, name: &str, suite: &str, file: &str) -> bool {
        let Some(run) = TestRun::of(self.invocation) else { return false };
        let has_name = |text: &str| !name.is_empty() && text.contains(name);
        let has_file = |text: &str| !file.is_empty() && paths::name(text) == paths::name(file);
        if run.values(LEAVING_OUT).any(|value| has_name(value) || has_file(value))
            || run
                .values("-k")
                .any(|value| value.strip_prefix("not ").is_some_and(|it| name.contains(it)))
        {
            return true;
        }
        let whole_name = format!("{file} {suite} {name}").to_lowercase();
        let is_whole_name_known =
            !(file.is_empty() && suite.is_empty()) || listed("cargo go", run.program);
        let misses = |filter: &str| {
            let is_plain = filter.chars().all(|c| c.is_alphanumeric() || c == '_');
            is_whole_name_known && is_plain && !whole_name.contains(&filter.to_lowercase())
        };
        let mut words = run.words();
        let cargo_filter = words.last().filter(|it| {
            run.program == "cargo"
                && !listed("test t run r", it)
                && !run.has("--test --bin --example")
        });
        if run.values(BY_NAME).chain(cargo_filter.copied()).any(misses)
            || !(file.is_empty() || whole_name.contains(&paths::name(self.folder).to_lowercase()))
        {
            return true;
        }
        words.retain(|word| {
            word.contains('/')
                || Ecosystem::of_file(word.split("::").next().unwrap_or(word)).is_some()
        });
        // Go names a failure's package, and no file.
        let home = if run.program == "go" { suite } else { file };
        let may_hold = |place: &&str| {
            let (path, inner) = place.split_once("::").unwrap_or((place, ""));
            let last = paths::name(path.trim_end_matches(['/', '.']));
            let is_in_place = last.is_empty()
                || path.contains('*')
                || home.split('/').any(|part| part.starts_with(last));
            let own_name = inner.rsplit("::").next().filter(|it| it.starts_with("test"));
            is_in_place && own_name.is_none_or(|it| it.starts_with(name))
        };
        !home.is_empty() && !words.is_empty() && !words.iter().any(may_hold)
    }

    /// Whether a change to a file may change what the command finds: not in another package or language.
    pub fn may_concern(self, path: &str) -> bool {
        let run = TestRun::of(self.invocation);
        let own = match self.invocation.program.as_str() {
            "ruff" | "flake8" | "pylint" | "mypy" | "pyright" => Some(Ecosystem::Python),
            "eslint" | "biome" | "tsc" => Some(Ecosystem::JavaScript),
            "cargo" => Some(Ecosystem::Rust),
            "go" | "golangci-lint" => Some(Ecosystem::Go),
            _ => run.as_ref().and_then(language),
        };
        let package = self.invocation.workspace().map(paths::name);
        own.is_none_or(|own| Ecosystem::of_file(path) == Some(own))
            && (paths::is_within(path, self.folder) || self.folder.starts_with('/'))
            && package.is_none_or(|package| path.contains(package))
    }
}

/// A package's script may run tests in any language.
fn language(run: &TestRun<'_>) -> Option<Ecosystem> {
    let is_own_runner = run.program == "bun" && run.words().first() == Some(&"test");
    run.ecosystem.filter(|_| is_own_runner || !is_node_package_manager(run.program))
}

/// Tasks such as `test:unit`, as opposed to plain `test`, which may hold them all.
fn special_tasks<'a>(run: &TestRun<'a>) -> Vec<&'a str> {
    let mut tasks = match run.program {
        program if is_node_package_manager(program) => Vec::from_iter(run.script()),
        program if listed("make gmake just task mise", program) => run.words(),
        _ => Vec::new(),
    };
    tasks.retain(|task| {
        task.contains([':', '-'])
            && !task.split([':', '-']).any(|it| listed("all ci coverage cov", it))
    });
    tasks
}
