//! Which tool's report a command is expected to print.

use Tool::*;
use wont_shell::toolchains::is_node_package_manager;
use wont_shell::{Invocation, listed};

use crate::layout::runs_tests;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tool {
    CargoTest,
    Nextest,
    Pytest,
    Unittest,
    Tox,
    Jest,
    Vitest,
    Mocha,
    NodeTest,
    Bun,
    Deno,
    Playwright,
    GoTest,
    Rspec,
    Minitest,
    PhpUnit,
    DotnetTest,
    Mix,
    Ctest,
    Dart,
    /// A test program of the project's own.
    Homemade,
    CargoBuild,
    Maven,
    Gradle,
    DotnetBuild,
    Bundler,
    Turbo,
    Tsc,
    Eslint,
    Biome,
    Prettier,
    Markdownlint,
    Ruff,
    Black,
    Mypy,
    Pyright,
    Rubocop,
    GoLint,
    PhpStan,
    /// The shell, `make` or a package manager, reporting on what it started.
    Launcher,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Expected {
    Tool(Tool),
    /// A script or task, which may run any tools, one after another.
    Script {
        runs_tests: bool,
    },
}

impl Expected {
    pub(super) fn of(invocation: &Invocation) -> Option<Self> {
        let runs_tests = runs_tests(invocation);
        let words = invocation.words();
        let subcommand =
            words.iter().find(|word| !word.starts_with('+')).copied().unwrap_or_default();
        let tool = match (invocation.program.as_str(), subcommand) {
            ("cargo", "test" | "t") if runs_tests => CargoTest,
            ("cargo", "nextest") => Nextest,
            ("cargo", "build" | "b" | "check" | "c" | "clippy" | "doc" | "test") => CargoBuild,
            ("pytest" | "py.test", _) => Pytest,
            ("unittest", _) => Unittest,
            ("tox", _) => Tox,
            ("jest", _) => Jest,
            ("vitest", _) => Vitest,
            ("mocha", _) => Mocha,
            ("node" | "tsx", _) if invocation.has_flag("--test") => NodeTest,
            ("bun", "test") => Bun,
            ("deno", "test") => Deno,
            ("playwright", "test") => Playwright,
            ("go", "test") => GoTest,
            ("go", "vet" | "build") | ("golangci-lint" | "staticcheck", _) => GoLint,
            ("rspec", _) => Rspec,
            ("rails", "test") => Minitest,
            ("phpunit" | "pest" | "paratest", _) => PhpUnit,
            ("mvn" | "mvnw", _) => Maven,
            ("gradle" | "gradlew", _) => Gradle,
            ("dotnet", "test") => DotnetTest,
            ("dotnet", "build") => DotnetBuild,
            ("mix", "test") => Mix,
            ("ctest", _) => Ctest,
            ("dart" | "flutter", "test") => Dart,
            ("vite", "build") => Bundler,
            ("turbo", _) => Turbo,
            ("tsc" | "vue-tsc" | "tsgo", _) => Tsc,
            ("eslint", _) => Eslint,
            ("biome", _) => Biome,
            ("prettier", _) => Prettier,
            ("markdownlint-cli2", _) => Markdownlint,
            ("ruff", _) => Ruff,
            ("black", _) => Black,
            ("mypy", _) => Mypy,
            ("pyright" | "basedpyright", _) => Pyright,
            ("rubocop", _) => Rubocop,
            ("phpstan", _) => PhpStan,
            (program, _) => {
                let is_task = listed("make gmake just task mise rake composer", program)
                    || (is_node_package_manager(program)
                        && !listed(
                            "install i ci add remove ls list view info why audit outdated",
                            subcommand,
                        ));
                return (is_task || runs_tests).then_some(Self::Script { runs_tests });
            }
        };
        Some(Self::Tool(tool))
    }

    /// Whether a report of that tool may come from this command at all.
    pub(super) fn may_print(self, tool: Tool) -> bool {
        match self {
            Self::Tool(own) => own == tool,
            Self::Script { .. } => true,
        }
    }

    /// The same for a failure, which may also come from what starts the tool or builds for it.
    pub(super) fn may_fail_with(self, tool: Tool) -> bool {
        let Self::Tool(own) = self else { return true };
        // Biome counts its errors in the same words as ruff.
        own == tool
            || matches!(
                (own, tool),
                (_, Launcher)
                    | (CargoTest | Nextest, CargoBuild)
                    | (DotnetTest, DotnetBuild)
                    | (Biome, Ruff)
            )
    }

    /// Whether such a report is what the command is for: a script named `test` is there to run tests.
    pub(super) fn is_meant_for(self, tool: Tool) -> bool {
        match self {
            Self::Tool(own) => own == tool,
            Self::Script { runs_tests } => tool != Launcher && runs_tests == tool.runs_tests(),
        }
    }
}

impl Tool {
    pub(super) fn runs_tests(self) -> bool {
        self as u8 <= Homemade as u8
    }

    /// Whether it prints nothing when all is well, and something whenever it is not.
    pub(super) fn passes_in_silence(self) -> bool {
        matches!(self, Tsc | Eslint | GoLint)
    }

    /// Whether it prints a summary for each crate or package, so that only the last one means the end.
    pub(super) fn reports_in_parts(self) -> bool {
        matches!(self, CargoTest | GoTest | DotnetTest | Mix)
    }

    /// Lines other than its summary by which it may report a failure. A search must let them through.
    pub(super) fn other_failures(self) -> &'static [&'static str] {
        match self {
            CargoTest => &["test result: FAILED. 0 passed; 1 failed", "error: test failed"],
            GoTest => &["FAIL"],
            Jest => &["Test Suites: 1 failed, 1 passed"],
            Vitest => &[" Test Files  1 failed | 1 passed", "     Errors  1 error"],
            Mocha => &["  1 failing"],
            Bun => &[" 1 error"],
            NodeTest => &["cancelled 1"],
            Playwright => &["  1 failed"],
            DotnetTest => &["Failed!  - Failed:     1, Passed:     1", "error CS"],
            Mix => &["1 test, 1 failure"],
            PhpUnit => &["FAILURES!"],
            Biome => &["Found 1 error.", "Some errors were emitted", "Some warnings were emitted"],
            Eslint => &["ESLint found too many warnings"],
            _ => &[],
        }
    }
}
