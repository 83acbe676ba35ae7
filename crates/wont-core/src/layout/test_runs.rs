//! Which commands run tests.

use wont_shell::toolchains::is_node_package_manager;
use wont_shell::{Invocation, listed};

use super::ecosystem::Ecosystem;
use super::paths;

/// Whether the command runs tests, as opposed to listing, building or explaining them.
pub fn runs_tests(invocation: &Invocation) -> bool {
    TestRun::of(invocation).is_some()
}

pub(super) struct TestRun<'a> {
    /// `None` for a task or script, which may test any language.
    pub ecosystem: Option<Ecosystem>,
    pub program: &'a str,
    pub args: &'a [String],
}

/// Options that take the next word as their value, so that it is no subcommand, script or path.
const VALUED: &str = "-p --package --exclude --manifest-path --features --target --config -c -C --prefix --dir \
    --cwd --directory --filter -F --workspace --scope --projects --project -pl -f --file -k -m -t -j -o -d \
    --ignore --deselect --cov --rootdir --justfile --working-directory --project-dir --reporter --import --require";

impl<'a> TestRun<'a> {
    pub(super) fn of(invocation: &'a Invocation) -> Option<Self> {
        let program = invocation.program.as_str();
        let program = [".exe", ".cmd", ".bat"]
            .iter()
            .find_map(|suffix| program.strip_suffix(suffix))
            .unwrap_or(program);
        Self::new(program, &invocation.args)
    }

    fn new(program: &'a str, args: &'a [String]) -> Option<Self> {
        use Ecosystem::{
            C, Dart, DotNet, Elixir, Go, Haskell, JavaScript, Jvm, Php, Python, Ruby, Rust, Swift,
            Zig,
        };
        let mut run = Self { ecosystem: None, program, args };
        if run.runs_nothing() {
            return None;
        }
        let words = run.words();
        let word = |index: usize| words.get(index).copied().unwrap_or_default();
        let any_task = || words.iter().any(|word| is_test_task(word));
        let is_test_file = |path: &str| {
            super::Set::Tests.detects(path)
                && paths::name(path).contains(['.'])
                && (paths::name(path).contains("test") || path.contains("spec"))
        };
        // `python -m pytest`, `pnpm vitest`, `php vendor/bin/phpunit`
        let inner = |name: &'a str| {
            Self::new(paths::name(name), &args[args.iter().position(|arg| arg == name)? + 1..])
        };
        let (ecosystem, runs) = match program {
            "cargo" | "cross" => (
                Rust,
                listed("test t tarpaulin llvm-cov", word(0))
                    || matches!(
                        (word(0), word(1)),
                        ("nextest", "run" | "r")
                            | ("insta" | "miri" | "hack" | "make" | "xtask", "test")
                    ),
            ),
            "go" => (Go, word(0) == "test"),
            "gotestsum" | "ginkgo" => (Go, true),
            "pytest" | "py.test" | "unittest" | "nose2" | "behave" => (Python, true),
            "tox" | "nox" => (
                Python,
                run.values("-e -s --session").all(|name| {
                    name.contains("py") && !name.contains("mypy") || name.contains("test")
                }),
            ),
            "manage.py" | "django-admin" | "hatch" => {
                (Python, word(0) == "test" || (word(0) == "run" && is_test_task(word(1))))
            }
            "pdm" | "poe" => (Python, any_task()),
            _ if program.starts_with("python") || listed("py coverage", program) => {
                match run.values("-m").next() {
                    Some(module) => return inner(module),
                    None if paths::name(word(0)) == "manage.py" => return inner(word(0)),
                    None => (Python, is_test_file(word(0))),
                }
            }
            "jest" | "mocha" | "ava" | "tap" | "jasmine" | "uvu" => (JavaScript, true),
            "vitest" => (JavaScript, !listed("list init bench", word(0))),
            "playwright" | "ng" | "react-scripts" | "hardhat" => (JavaScript, word(0) == "test"),
            "cypress" | "karma" => (JavaScript, listed("run start", word(0))),
            "node" | "tsx" => (JavaScript, run.has("--test") || is_test_file(word(0))),
            "deno" => {
                (JavaScript, word(0) == "test" || (word(0) == "task" && is_test_task(word(1))))
            }
            program if is_node_package_manager(program) => match run.script() {
                Some(script) if is_test_task(script) || listed("t tst", script) => {
                    (JavaScript, true)
                }
                Some(tool) if program != "npm" => return inner(tool),
                _ => return None,
            },
            "turbo" | "nx" | "lerna" => {
                (JavaScript, any_task() || run.values("-t --target --targets").any(is_test_task))
            }
            "rspec" | "cucumber" => (Ruby, true),
            "rails" | "rake" => {
                (Ruby, any_task() || word(0) == "spec" || (program == "rake" && words.is_empty()))
            }
            "ruby" => (Ruby, words.iter().any(|word| is_test_file(word))),
            "phpunit" | "pest" | "paratest" | "behat" => (Php, true),
            "composer" | "artisan" | "sail" => (
                Php,
                is_test_task(word(0))
                    || (listed("run run-script artisan", word(0)) && is_test_task(word(1))),
            ),
            "php" => return inner(word(0)),
            "mvn" | "mvnw" => (
                Jvm,
                words
                    .iter()
                    .any(|goal| listed("test verify package install integration-test", goal)),
            ),
            "gradle" | "gradlew" => (
                Jvm,
                words.iter().any(|task| is_gradle_test(task))
                    && !run.values("-x --exclude-task").any(is_gradle_test),
            ),
            "sbt" | "lein" => (Jvm, words.iter().any(|task| paths::name(task).starts_with("test"))),
            "dotnet" => (DotNet, word(0) == "test"),
            "mix" => (Elixir, word(0) == "test"),
            "swift" => (Swift, word(0) == "test"),
            "xcodebuild" => (Swift, words.contains(&"test")),
            "dart" | "flutter" => (Dart, word(0) == "test"),
            "zig" => (Zig, words.contains(&"test")),
            "stack" | "cabal" => (Haskell, word(0) == "test"),
            "ctest" => (C, !run.has("-N --show-only")),
            "meson" => (C, word(0) == "test"),
            "make" | "gmake" | "just" | "task" | "mise" | "ninja" => {
                let runs = any_task() || (program.ends_with("make") && words.contains(&"check"));
                return (runs && !run.has("-n")).then_some(run);
            }
            "bazel" | "bazelisk" | "forge" => return (word(0) == "test").then_some(run),
            "bats" => return Some(run),
            "bash" | "sh" => return is_test_script(paths::name(word(0))).then_some(run),
            _ => return is_test_script(program).then_some(run),
        };
        run.ecosystem = Some(ecosystem);
        runs.then_some(run)
    }

    fn runs_nothing(&self) -> bool {
        let inert = "--help -h --version --no-run --collect-only --co --list --listTests --list-tests --list-files \
            --dry-run --showConfig --fixtures --markers --init --clearCache -list -DskipTests -DskipTests=true \
            -Dmaven.test.skip -Dmaven.test.skip=true";
        self.has(inert)
            || (self.program == "go"
                && (self.has("-c") || self.values("-run").any(|pattern| pattern == "^$")))
    }

    /// The script or tool that a JavaScript package manager is asked to run.
    pub(super) fn script(&self) -> Option<&'a str> {
        let words = self.words();
        let skipped = if words.first() == Some(&"workspace") { 2 } else { 0 };
        words
            .into_iter()
            .skip(skipped)
            .find(|word| !listed("run run-script workspaces foreach recursive exec", word))
    }

    /// The arguments that are neither options nor their values.
    pub(super) fn words(&self) -> Vec<&'a str> {
        let takes_value = |option: &str| match (self.program, option) {
            ("npm", "-w") | ("gradle" | "gradlew", "-x" | "--tests") => true,
            ("yarn" | "cargo", "--workspace")
            | ("yarn", "-p")
            | ("make", "-k")
            | ("mvn" | "mvnw", "-o") => false,
            _ => listed(VALUED, option),
        };
        let mut words = Vec::new();
        let mut args = self.args.iter().map(String::as_str);
        while let Some(arg) = args.next() {
            if !arg.starts_with(['-', '+']) {
                words.push(arg);
            } else if takes_value(arg)
                && !(arg == "-j" && args.clone().next().is_some_and(is_test_task))
            {
                args.next();
            }
        }
        words
    }

    /// Whether one of the space-separated options is given.
    pub(super) fn has(&self, options: &str) -> bool {
        self.args.iter().any(|arg| listed(options, arg))
    }

    /// The values of these options, whether they follow a blank or `=`.
    pub(super) fn values(&self, options: &str) -> impl Iterator<Item = &'a str> {
        let args = self.args;
        args.iter().enumerate().filter_map(move |(index, arg)| match arg.split_once('=') {
            Some((option, value)) => listed(options, option).then_some(value),
            None => args.get(index + 1).filter(|_| listed(options, arg)).map(String::as_str),
        })
    }
}

/// `test`, `test:unit`, `unit-tests`, `web:test`; not `test:watch` or `build-test-image`.
fn is_test_task(name: &str) -> bool {
    let mut parts = name.split([':', '-', '_', '#']);
    !name.contains(['/', '.', '='])
        && parts.clone().any(|part| listed("test tests e2e", part))
        && !parts.any(|part| listed("watch build clean setup prepare seed db lint typecheck types format generate gen list ui up down deps", part))
}

fn is_gradle_test(task: &str) -> bool {
    let name = task.rsplit(':').next().unwrap_or(task);
    listed("test check build", name)
        || ((name.ends_with("Test") || name.ends_with("Tests")) && !name.starts_with("assemble"))
}

/// `test.sh`, `run_tests.sh`. A bare `test` is the shell's own command.
fn is_test_script(name: &str) -> bool {
    name.strip_suffix(".sh").is_some_and(|stem| is_test_task(stem) || stem == "runtests")
}
