//! The command that tests a folder, from the files that stand in it.

use wont_shell::listed;
use wont_shell::toolchains::NODE_PACKAGE_MANAGERS;

use super::ecosystem::Ecosystem;
use super::{Layout, Set, paths};

impl Layout<'_> {
    /// A script or task that the project wrote goes before its language's usual command.
    pub(super) fn test_command(&self, folder: &str, ecosystems: &[Ecosystem]) -> Option<String> {
        let script =
            || self.script_command(folder).filter(|_| ecosystems.contains(&Ecosystem::JavaScript));
        let usual =
            || ecosystems.iter().find_map(|ecosystem| self.usual_command(folder, *ecosystem));
        if ecosystems.first() == Some(&Ecosystem::JavaScript) {
            return script().or_else(|| self.task_command(folder, "test")).or_else(usual);
        }
        self.task_command(folder, "test").or_else(usual).or_else(script)
    }

    fn script_command(&self, folder: &str) -> Option<String> {
        let manifest = self.json(folder, "package.json");
        let is_real = |name: &&str| {
            let script = manifest["scripts"][name].as_str().unwrap_or_default();
            // What `npm init` writes, and its kin.
            !script.is_empty()
                && !script.contains("no test specified")
                && (!script.starts_with("echo") || script.contains("&&"))
        };
        let name = ["test", "test:unit", "test:run", "test:ci"].into_iter().find(is_real)?;
        Some(match (self.package_manager(folder), name) {
            // `bun test` is Bun's own runner, whatever the script says.
            (manager @ ("npm" | "pnpm" | "yarn"), "test") => format!("{manager} test"),
            (manager, _) => format!("{manager} run {name}"),
        })
    }

    pub(super) fn package_manager(&self, start: &str) -> &'static str {
        let marks = NODE_PACKAGE_MANAGERS;
        let of_folder = |folder| {
            let manifest = self.json(folder, "package.json");
            let declared = manifest["packageManager"].as_str().and_then(|it| it.split('@').next());
            let by_name = marks.iter().find(|(manager, _)| declared == Some(manager));
            by_name.or_else(|| marks.iter().find(|(_, files)| self.has_any(folder, files)))
        };
        paths::upward(start).find_map(of_folder).map_or("npm", |(manager, _)| manager)
    }

    /// The command that runs a task of this name, if a task runner's file defines it.
    pub(super) fn task_command(&self, folder: &str, task: &str) -> Option<String> {
        let defines_rule: fn(&str, &str) -> bool = |line, task| {
            let Some((targets, rest)) = line.trim_start_matches('@').split_once(':') else {
                return false;
            };
            !line.starts_with([' ', '\t'])
                && !rest.starts_with('=')
                && targets.split(' ').next() == Some(task)
        };
        self.names(folder).iter().find_map(|name| {
            let (runner, defines): (_, fn(&str, &str) -> bool) =
                match name.to_ascii_lowercase().as_str() {
                    "justfile" | ".justfile" => ("just", defines_rule),
                    "makefile" | "gnumakefile" => ("make", defines_rule),
                    "taskfile.yml" | "taskfile.yaml" => {
                        ("task", |line, task| line.starts_with(&format!("  {task}:")))
                    }
                    "mise.toml" | ".mise.toml" => ("mise run", |line, task| {
                        ["[tasks.%]", "[tasks.\"%\"]", "% = ", "%.run", "tasks.%"]
                            .iter()
                            .any(|start| line.starts_with(&start.replace('%', task)))
                    }),
                    _ => return None,
                };
            let is_defined = self.text(folder, name).lines().any(|line| defines(line, task));
            is_defined.then(|| format!("{runner} {task}"))
        })
    }

    fn usual_command(&self, folder: &str, ecosystem: Ecosystem) -> Option<String> {
        let has = |names| self.has_any(folder, names);
        let has_tests = || self.has_tests(folder, ecosystem);
        let command = match ecosystem {
            Ecosystem::Python => return self.python_command(folder),
            Ecosystem::Jvm => return self.jvm_command(folder),
            // Tests of these languages stand among the source, so there may always be some.
            Ecosystem::Rust if has("Cargo.toml") => "cargo test",
            Ecosystem::Go if has("go.mod") => "go test ./...",
            Ecosystem::Zig if has("build.zig") => "zig build test",
            Ecosystem::JavaScript if has("deno.json deno.jsonc") && has_tests() => "deno test",
            Ecosystem::JavaScript if has("bun.lock bun.lockb") && has_tests() => "bun test",
            Ecosystem::Ruby if has("spec .rspec") && has("Gemfile") => "bundle exec rspec",
            Ecosystem::Ruby if has("test") && has("config.ru") && has("bin") => "bin/rails test",
            Ecosystem::Ruby if has("test") && has("Rakefile") => "bundle exec rake test",
            Ecosystem::Php if !self.json(folder, "composer.json")["scripts"]["test"].is_null() => {
                "composer test"
            }
            Ecosystem::Php if has("artisan") && has("tests") => "php artisan test",
            Ecosystem::Php if self.text(folder, "composer.json").contains("pestphp/pest") => {
                "vendor/bin/pest"
            }
            Ecosystem::Php if has("phpunit.xml phpunit.xml.dist phpunit.dist.xml") => {
                "vendor/bin/phpunit"
            }
            Ecosystem::DotNet
                if self.names(folder).iter().any(|name| self.has_dotnet_tests(folder, name)) =>
            {
                "dotnet test"
            }
            Ecosystem::Elixir if has("mix.exs") && has("test apps") => "mix test",
            Ecosystem::Swift if has("Package.swift") && has("Tests") => "swift test",
            Ecosystem::Dart
                if has("test") && self.text(folder, "pubspec.yaml").contains("flutter") =>
            {
                "flutter test"
            }
            Ecosystem::Dart if has("test") && has("pubspec.yaml") => "dart test",
            Ecosystem::Haskell if has("test tests") && has("stack.yaml") => "stack test",
            Ecosystem::Haskell if has("test tests") => "cabal test",
            Ecosystem::C if self.has_cmake_tests(folder) => "ctest --test-dir build",
            Ecosystem::C if has("meson.build") && has("test tests") => "meson test -C build",
            _ => return None,
        };
        Some(command.to_owned())
    }

    fn python_command(&self, folder: &str) -> Option<String> {
        let files = ["pyproject.toml", "setup.cfg", "requirements.txt", "requirements-dev.txt"];
        let names_pytest = self.has_any(folder, "pytest.ini conftest.py")
            || files.iter().any(|name| self.text(folder, name).contains("pytest"));
        let runner = if self.has_any(folder, "manage.py") && !names_pytest {
            "python manage.py test"
        } else if self.has_tests(folder, Ecosystem::Python)
            || self.has_any(folder, "pytest.ini")
            || self.text(folder, "pyproject.toml").contains("[tool.pytest")
        {
            "pytest"
        } else {
            return None;
        };
        let launchers = [
            ("uv.lock", "uv run "),
            ("poetry.lock", "poetry run "),
            ("pdm.lock", "pdm run "),
            ("Pipfile", "pipenv run "),
        ];
        let launcher = paths::upward(folder)
            .find_map(|folder| launchers.iter().find(|(mark, _)| self.has_any(folder, mark)));
        Some(format!("{}{runner}", launcher.map_or("", |(_, launcher)| launcher)))
    }

    fn jvm_command(&self, folder: &str) -> Option<String> {
        let has_tests = |module: &str| {
            let sets =
                paths::join(module, "src").map(|source| self.names(&source)).unwrap_or_default();
            sets.iter().any(|set| set == "test" || set.ends_with("Test"))
                || self.has_any(module, "test")
        };
        if !has_tests(folder) && !self.subfolders(folder).iter().any(|module| has_tests(module)) {
            return None;
        }
        let tools = [
            (
                "build.gradle build.gradle.kts settings.gradle settings.gradle.kts",
                "gradlew",
                "gradle",
            ),
            ("pom.xml", "mvnw", "mvn"),
            ("build.sbt", "sbtw", "sbt"),
            ("project.clj", "lein", "lein"),
        ];
        let (_, wrapper, tool) =
            tools.into_iter().find(|(manifests, ..)| self.has_any(folder, manifests))?;
        Some(match paths::upward(folder).position(|above| self.has_any(above, wrapper)) {
            Some(0) => format!("./{wrapper} test"),
            Some(levels) => format!("{}{wrapper} test", "../".repeat(levels)),
            None => format!("{tool} test"),
        })
    }

    /// Whether the file is a test project, or a solution that lists one.
    fn has_dotnet_tests(&self, folder: &str, name: &str) -> bool {
        let marks = [
            "Microsoft.NET.Test.Sdk",
            "MSTest",
            "xunit",
            "NUnit",
            "TUnit",
            "Tests.csproj",
            "Test.csproj",
            "Tests.fsproj",
        ];
        Ecosystem::DotNet.is_manifest(name)
            && marks.iter().any(|mark| self.text(folder, name).contains(mark))
    }

    fn has_cmake_tests(&self, folder: &str) -> bool {
        let build = self.text(folder, "CMakeLists.txt").to_ascii_lowercase();
        build.contains("project(")
            && (build.contains("enable_testing") || build.contains("include(ctest"))
    }

    /// Looks two levels down, which finds a folder of tests without walking the tree.
    fn has_tests(&self, folder: &str, ecosystem: Ecosystem) -> bool {
        let holds_tests = |folder: &str| {
            let is_test = |name: &String| {
                Ecosystem::of_file(name) == Some(ecosystem) && Set::Tests.detects(name)
            };
            self.has_any(folder, "test tests __tests__") || self.names(folder).iter().any(is_test)
        };
        holds_tests(folder)
            || self
                .subfolders(folder)
                .iter()
                .any(|inner| holds_tests(inner) && self.ecosystems_in(inner).next().is_none())
    }

    /// The entries that may be folders of the project's own, up to a number that keeps a hook quick.
    pub(super) fn subfolders(&self, folder: &str) -> Vec<String> {
        let names = self.names(folder);
        let own = names
            .iter()
            .filter(|name| !name.contains('.') && !listed("node_modules target vendor venv", name));
        own.take(48).filter_map(|name| paths::join(folder, name)).collect()
    }
}
