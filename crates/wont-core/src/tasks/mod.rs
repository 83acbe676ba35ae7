//! Commands that stand for others: a package script, a task of make, just, Task or mise, and a shell script.

mod manifests;
mod recipes;
mod steps;

use std::path::{Path, PathBuf};

use wont_shell::toolchains::is_node_package_manager;
use wont_shell::{Invocation, absolute};

pub use self::recipes::Recipes;
pub use self::steps::{Step, Tasks};
use crate::text::with_plain_line_ends;

/// How a task's line holds the tasks that it depends on.
#[derive(Clone, Copy, PartialEq)]
pub enum Prerequisites {
    /// Their commands stand in it.
    Inlined,
    /// It has a command that starts each.
    Called,
}

/// A call of a program that runs the tasks of a file.
pub struct Task<'a> {
    invocation: &'a Invocation,
    runner: Runner,
    /// Empty for the file's default task.
    pub names: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Runner {
    Node,
    Composer,
    Make,
    Just,
    Mise,
    Task,
}

impl Runner {
    const ALL: [Self; 6] =
        [Self::Node, Self::Composer, Self::Make, Self::Just, Self::Mise, Self::Task];

    /// The options that name its file, the file's usual names, and whether it is looked for in the folders above.
    fn files(self) -> (&'static str, &'static str, bool) {
        match self {
            Self::Node => ("", "package.json", true),
            Self::Composer => ("", "composer.json", false),
            Self::Make => ("-f --file", "Makefile makefile GNUmakefile", false),
            Self::Just => ("-f --justfile", "justfile Justfile .justfile", true),
            Self::Mise => ("", "mise.toml .mise.toml .config/mise.toml", true),
            Self::Task => ("-t --taskfile", "Taskfile.yml Taskfile.yaml", true),
        }
    }

    fn recipes(self, text: &str) -> Option<Recipes> {
        let text = with_plain_line_ends(text);
        match self {
            Self::Node => Recipes::of_package(&text),
            Self::Composer => Recipes::of_composer(&text),
            Self::Make | Self::Just => Some(Recipes::of_makefile(&text, self == Self::Just)),
            Self::Mise => Recipes::of_mise(&text),
            Self::Task => Recipes::of_taskfile(&text),
        }
    }
}

/// Each task of a folder, as a line with its file, its name and what it does.
pub fn defined_in(folder: &Path, read: fn(&Path) -> Option<String>) -> Vec<String> {
    let mut lines = Vec::new();
    for runner in Runner::ALL {
        let mut files = runner.files().1.split(' ');
        let found =
            files.find_map(|file| Some((file, runner.recipes(&read(&folder.join(file))?)?)));
        let Some((file, recipes)) = found else { continue };
        for (name, recipe) in recipes.by_name.iter().filter(|(name, _)| !name.starts_with('.')) {
            let steps = recipe.needs.iter().chain(&recipe.commands).filter(|it| !it.is_empty());
            let steps = Vec::from_iter(steps.map(String::as_str)).join("; ");
            lines.push(format!("{file} {name}: {steps}"));
        }
    }
    lines
}

impl<'a> Task<'a> {
    /// `None` for another program, and for a call that only lists or rehearses.
    pub fn of(invocation: &'a Invocation) -> Option<Self> {
        let runner = match invocation.program.as_str() {
            "make" | "gmake" => Runner::Make,
            "just" => Runner::Just,
            "mise" => Runner::Mise,
            "task" => Runner::Task,
            "composer" => Runner::Composer,
            "run-s" | "run-p" | "npm-run-all" => {
                return Some(Self { invocation, runner: Runner::Node, names: invocation.words() });
            }
            program if is_node_package_manager(program) => Runner::Node,
            _ => return None,
        };
        // The options after the name of a script or of a recipe of just's are its own.
        let runs_none = match runner {
            Runner::Node if invocation.program == "npm" => {
                invocation.has_flag("--workspaces -h --help")
            }
            Runner::Node => {
                invocation.leading_arguments("-F --filter -C --dir", 1).has("-r --recursive")
            }
            Runner::Make => {
                invocation.has_flag("-n --dry-run --just-print -q -v --version -h --help")
            }
            _ => invocation
                .leading_arguments("", 1)
                .has("-n --dry-run --dry -l --list --summary --show --version -h --help"),
        };
        let mut words = invocation.canonical_words();
        words.retain(|word| !word.contains('='));
        let names = match (runner, &words[..]) {
            _ if runs_none => return None,
            (Runner::Node, ["run", name, ..]) => vec![*name],
            (
                Runner::Composer | Runner::Mise,
                ["run" | "run-script" | "r", name, ..] | [name, ..],
            ) => vec![*name],
            (Runner::Node | Runner::Composer | Runner::Mise, _) => return None,
            _ => words,
        };
        Some(Self { invocation, runner, names })
    }

    /// The files that may define it, of which the first that is there counts.
    pub fn files(&self, cwd: &Path) -> Vec<PathBuf> {
        let folder = absolute(cwd, self.invocation.folder_option().unwrap_or("."));
        if let Some(package) = self.invocation.workspace() {
            // It is named by its folder, or by a name that mostly is its folder's.
            let name = package.rsplit('/').next().unwrap_or(package);
            let usual = ["", "packages", "apps", "services", "libs"]
                .map(|group| folder.join(group).join(name));
            return [absolute(&folder, package)]
                .into_iter()
                .chain(usual)
                .map(|it| it.join("package.json"))
                .collect();
        }
        let (option, names, climbs) = self.runner.files();
        if let Some(file) = self.invocation.arguments().value(option) {
            return vec![absolute(&folder, file)];
        }
        let folders = folder.ancestors().take(if climbs { usize::MAX } else { 1 });
        folders.flat_map(|folder| names.split(' ').map(|name| folder.join(name))).collect()
    }

    /// Reads the file that defines it.
    pub fn recipes(&self, text: &str) -> Option<Recipes> {
        self.runner.recipes(text)
    }

    /// The bash that it runs.
    pub fn line(
        &self,
        file: &Path,
        recipes: &Recipes,
        prerequisites: Prerequisites,
    ) -> Option<String> {
        let line = if self.runner == Runner::Node {
            recipes.package_line(self)
        } else {
            recipes.line(self, prerequisites)
        };
        Some(format!("cd {}\n{}", quote(&file.parent()?.to_string_lossy()), line?))
    }
}

/// A task gives each of its commands to a new shell.
fn step_line(command: &str) -> String {
    format!("( set +e\n{command}\n)\n")
}

/// The bash that a shell script runs when it is given these arguments.
pub fn script_line<'a>(file: &Path, text: &str, args: impl Iterator<Item = &'a str>) -> String {
    let path = quote(&file.to_string_lossy());
    let names = ["\"$0\"", "\"${BASH_SOURCE[0]}\"", "$0"];
    let text = names.iter().fold(text.to_owned(), |text, name| text.replace(name, &path));
    format!("set -- {}\n{text}", quoted(args))
}

/// One word of bash, whatever the text holds.
pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn quoted<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.map(quote).collect::<Vec<_>>().join(" ")
}
