//! Which packages a run of tests speaks for.

use std::path::Path;

use wont_shell::toolchains::is_node_package_manager;
use wont_shell::{Invocation, listed};

use super::ecosystem::Ecosystem;
use super::test_runs::TestRun;
use super::{Layout, Package, paths};

/// How many scripts deep a script that calls another is followed.
const SCRIPT_DEPTH: usize = 3;

impl Layout<'_> {
    /// Whether this run, started in `run_folder`, tests the package. A run of some of its tests counts.
    pub fn covers(&self, run: &Invocation, run_folder: &str, package: &Package) -> bool {
        self.reaches(run, run_folder, package, SCRIPT_DEPTH)
    }

    fn reaches(&self, run: &Invocation, run_folder: &str, package: &Package, depth: usize) -> bool {
        let Some(run) = TestRun::of(run) else { return false };
        let Some(folder) = self.working_folder(&run, run_folder) else { return false };
        let target = package.folder.as_str();
        let Some(ecosystem) = run.ecosystem else { return self.task_reaches(&folder, target) };
        let home = self.nearest_manifest(&folder, ecosystem).unwrap_or_default();
        if is_node_package_manager(run.program) || listed("turbo nx lerna", run.program) {
            if let Some(selected) = self.workspace_selects(&run, &folder, target) {
                return selected && self.is_tested_by(package, ecosystem);
            }
            let is_own_runner = run.program == "bun" && run.words().first() == Some(&"test");
            if !is_own_runner {
                return (home == target && self.is_tested_by(package, ecosystem))
                    || (depth > 0 && self.script_reaches(&run, home, package, depth - 1));
            }
        }
        self.is_tested_by(package, ecosystem)
            && match run.program {
                "cargo" | "cross" => self.cargo_reaches(&run, home, target),
                "mvn" | "mvnw" | "gradle" | "gradlew" => jvm_reaches(&run, home, target),
                _ => self.paths_reach(&run, ecosystem, &folder, target),
            }
    }

    /// Where the run works, after options such as `-C`.
    fn working_folder(&self, run: &TestRun, run_folder: &str) -> Option<String> {
        let (folder_options, manifest_options) = match run.program {
            "cargo" | "cross" => ("-C", "--manifest-path"),
            "mvn" | "mvnw" => ("", "-f --file"),
            "gradle" | "gradlew" => ("-p --project-dir", ""),
            "just" | "task" => ("-d --dir --working-directory", "--justfile"),
            "ctest" | "meson" | "ninja" => ("", ""),
            _ => ("-C --prefix --dir --cwd --directory --root --package-path", ""),
        };
        let manifest = run
            .values(manifest_options)
            .map(|path| if paths::name(path).contains('.') { paths::parent(path) } else { path });
        self.locate(
            run_folder,
            run.values(folder_options).chain(manifest).last().unwrap_or_default(),
        )
    }

    fn locate(&self, folder: &str, path: &str) -> Option<String> {
        if Path::new(path).has_root() {
            return paths::join("", Path::new(path).strip_prefix(self.root).ok()?.to_str()?);
        }
        paths::join(folder, path)
    }

    /// Whether a runner of this language can speak for the package. Two languages may share a folder.
    fn is_tested_by(&self, package: &Package, ecosystem: Ecosystem) -> bool {
        if !self.has_manifest(&package.folder, ecosystem) {
            return package.folder.is_empty()
                && self.subfolders("").iter().all(|inner| !self.has_manifest(inner, ecosystem));
        }
        let command = package.test_command.as_deref().unwrap_or_default();
        let own = invocations(command)
            .find_map(|invocation| TestRun::of(&invocation).map(|run| run.ecosystem));
        own.flatten().is_none_or(|own| own == ecosystem)
    }

    /// What a task runs is unknown, so it is trusted for all that lies beneath it.
    fn task_reaches(&self, folder: &str, target: &str) -> bool {
        let home = paths::upward(folder).find(|above| self.ecosystems_in(above).next().is_some());
        paths::is_within(target, folder) || home.unwrap_or_default() == target
    }

    fn script_reaches(&self, run: &TestRun, home: &str, package: &Package, depth: usize) -> bool {
        let manifest = self.json(home, "package.json");
        let name =
            run.script().map_or("test", |name| if listed("t tst", name) { "test" } else { name });
        let mut folder = home.to_owned();
        invocations(manifest["scripts"][name].as_str().unwrap_or_default()).any(|step| {
            if step.program == "cd" {
                folder =
                    step.args.first().and_then(|to| paths::join(&folder, to)).unwrap_or_default();
            }
            self.reaches(&step, &folder, package, depth)
        })
    }

    /// Whether a JavaScript workspace command picks the package, or `None` if it is no such command.
    fn workspace_selects(&self, run: &TestRun, folder: &str, target: &str) -> Option<bool> {
        let words = run.words();
        let options = match run.program {
            "npm" => "-w --workspace",
            "nx" => "-p --projects",
            _ => "--filter -F --scope --include",
        };
        let mut selectors: Vec<&str> =
            run.values(options).flat_map(|list| list.split(',')).collect();
        match (run.program, words.as_slice()) {
            ("yarn", ["workspace", name, ..]) | ("nx", ["test", name, ..]) => selectors.push(name),
            ("nx", ["run", task, ..]) => selectors.extend(task.split(':').next()),
            _ => {}
        }
        let is_recursive = listed("turbo nx lerna", run.program)
            || run.has("-r --recursive --workspaces -ws workspaces");
        if selectors.is_empty() && !is_recursive {
            return None;
        }
        let manifest = self.json(target, "package.json");
        let name = manifest["name"].as_str().unwrap_or_default();
        let picks = |selector: &str| {
            let selector =
                selector.trim_start_matches("...").trim_end_matches("...").trim_matches(['{', '}']);
            [name, paths::name(name)].iter().any(|name| fast_glob::glob_match(selector, name))
                || selector == paths::name(target)
                || self.locate(folder, selector).is_some_and(|path| {
                    paths::is_within(target, &path) || fast_glob::glob_match(&path, target)
                })
        };
        let (excluded, included): (Vec<&str>, Vec<&str>) =
            selectors.iter().partition(|it| it.starts_with('!'));
        let workspace = paths::upward(folder).find(|above| {
            self.has_any(above, "pnpm-workspace.yaml nx.json lerna.json")
                || !self.json(above, "package.json")["workspaces"].is_null()
        });
        Some(
            paths::is_within(target, workspace.unwrap_or(folder))
                && (included.is_empty() || included.into_iter().any(picks))
                && !excluded.iter().any(|selector| picks(&selector[1..])),
        )
    }

    fn cargo_reaches(&self, run: &TestRun, home: &str, target: &str) -> bool {
        let manifest =
            |folder| self.text(folder, "Cargo.toml").parse::<toml::Table>().unwrap_or_default();
        let target_manifest = manifest(target);
        let name = target_manifest
            .get("package")
            .and_then(|package| package.get("name")?.as_str())
            .unwrap_or_default();
        let is_named = |pattern: &str| {
            fast_glob::glob_match(pattern.split('@').next().unwrap_or(pattern), name)
        };
        let attached = run.args.iter().filter_map(|arg| {
            arg.strip_prefix("-p").filter(|name| !name.is_empty() && !name.starts_with('='))
        });
        let mut selected = run.values("-p --package").chain(attached).peekable();
        if selected.peek().is_some() {
            // A file of the workspace itself belongs to no crate, so any crate's tests do.
            return selected.any(is_named) || (name.is_empty() && paths::is_within(home, target));
        }
        let workspace_of =
            |start| paths::upward(start).find(|folder| manifest(folder).contains_key("workspace"));
        let Some(root) = workspace_of(home).filter(|root| workspace_of(target) == Some(root))
        else {
            return home == target;
        };
        let root_manifest = manifest(root);
        let lists_target = |key: &str| {
            let patterns = root_manifest["workspace"].get(key)?.as_array()?;
            let mut patterns =
                patterns.iter().filter_map(|pattern| paths::join(root, pattern.as_str()?));
            Some(patterns.any(|pattern| fast_glob::glob_match(&pattern, target)))
        };
        let is_member = lists_target("exclude") != Some(true);
        if run.has("--workspace --all") {
            return is_member && !run.values("--exclude").any(is_named);
        }
        home == target
            || (home == root
                && lists_target("default-members")
                    .unwrap_or(is_member && !root_manifest.contains_key("package")))
    }

    /// For runners that take files and folders, and otherwise search from where they stand.
    fn paths_reach(&self, run: &TestRun, ecosystem: Ecosystem, folder: &str, target: &str) -> bool {
        let existing = |word: &str| {
            let path = self.locate(folder, word.split("::").next()?.trim_end_matches("..."))?;
            let is_subcommand = word == "test"
                && run.words().first() == Some(&word)
                && !listed("pytest mocha jest", run.program);
            (!is_subcommand
                && (path.is_empty()
                    || self
                        .names(paths::parent(&path))
                        .iter()
                        .any(|name| name == paths::name(&path))))
            .then_some(path)
        };
        let mut places: Vec<String> = run.words().into_iter().filter_map(existing).collect();
        if places.is_empty() {
            places.push(folder.to_owned());
        }
        // The other runners stay inside one manifest's code.
        let descends = matches!(
            ecosystem,
            Ecosystem::Python
                | Ecosystem::JavaScript
                | Ecosystem::DotNet
                | Ecosystem::Elixir
                | Ecosystem::Jvm
                | Ecosystem::C
        );
        places.iter().any(|place| {
            let home = self.nearest_manifest(place, ecosystem).unwrap_or_default();
            home == target
                || (descends && paths::is_within(target, place))
                // A .NET project has its tests in another project, under the same solution.
                || (ecosystem == Ecosystem::DotNet && paths::is_within(home, target))
        })
    }
}

fn jvm_reaches(run: &TestRun, home: &str, target: &str) -> bool {
    let named = run.values("-pl --projects").flat_map(|list| list.split(','));
    let tasks = run.words();
    let mut modules: Vec<&str> = named
        .chain(
            tasks
                .iter()
                .filter(|_| run.program.starts_with("gradle"))
                .filter_map(|task| Some(task.rsplit_once(':')?.0)),
        )
        .collect();
    if modules.is_empty()
        || (run.program.starts_with("gradle")
            && tasks.iter().any(|task| listed("test check build", task)))
    {
        modules.push("");
    }
    modules.iter().any(|module| {
        let module = module.replace(':', "/");
        let is_beneath =
            paths::join(home, &module).is_some_and(|path| paths::is_within(target, &path));
        is_beneath || (!module.is_empty() && paths::name(&module) == paths::name(target))
    })
}

/// The commands of a script, without the launchers and variables that stand before it.
fn invocations(script: &str) -> impl Iterator<Item = Invocation> {
    script.split(['&', ';', '|', '(', ')']).filter_map(|command| {
        let is_launcher = |word: &String| {
            word.contains('=')
                || listed("cross-env npx bunx uv poetry pdm pipenv bundle exec run nyc c8", word)
        };
        let mut words = shlex::split(command)?.into_iter().skip_while(is_launcher);
        Some(Invocation { program: paths::name(&words.next()?).to_owned(), args: words.collect() })
    })
}
