//! Commands that stand for others: a package script, a task of make, just, Task or mise, and a shell script.

mod manifests;
mod recipes;
mod steps;

use std::path::{Path, PathBuf};

use wont_shell::toolchains::is_node_package_manager;
use wont_shell::{Invocation, absolute};

pub use self::steps::{Step, steps};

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

impl<'a> Task<'a> {
    /// `None` for another program, and for a call that only lists or rehearses.
    pub fn of(invocation: &'a Invocation) -> Option<Self> {
        let runner = match invocation.program.as_str() {
            "make" | "gmake" => Runner::Make,
            "just" => Runner::Just,
            "mise" => Runner::Mise,
            "task" => Runner::Task,
            "composer" => Runner::Composer,
            program if is_node_package_manager(program) => Runner::Node,
            _ => return None,
        };
        let arguments = invocation.arguments();
        let runs_none = match runner {
            // Another package's scripts are in another file, and the options after `--` are the script's.
            Runner::Node if invocation.program == "npm" => "-w --workspace -h --help",
            Runner::Node => "--workspace -F --filter",
            Runner::Make => "-n --dry-run --just-print -q -v --version -h --help",
            _ => "-n --dry-run --dry -l --list --summary --show --version -h --help",
        };
        let mut words = invocation.canonical_words();
        words.retain(|word| !word.contains('='));
        let names = match (runner, &words[..]) {
            _ if arguments.has(runs_none) => return None,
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
        let (option, names, climbs) = match self.runner {
            Runner::Node => ("", "package.json", true),
            Runner::Composer => ("", "composer.json", false),
            Runner::Make => ("-f --file", "Makefile makefile GNUmakefile", false),
            Runner::Just => ("-f --justfile", "justfile Justfile .justfile", true),
            Runner::Mise => ("", "mise.toml .mise.toml .config/mise.toml", true),
            Runner::Task => ("-t --taskfile", "Taskfile.yml Taskfile.yaml", true),
        };
        if let Some(file) = self.invocation.arguments().value(option) {
            return vec![absolute(&folder, file)];
        }
        let folders = folder.ancestors().take(if climbs { usize::MAX } else { 1 });
        folders.flat_map(|folder| names.split(' ').map(|name| folder.join(name))).collect()
    }

    /// The bash that it runs, given the file that defines it.
    pub fn line(&self, file: &Path, text: &str, prerequisites: Prerequisites) -> Option<String> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let line = match self.runner {
            Runner::Node => manifests::package_script(self, &text)?,
            Runner::Composer => manifests::composer_script(self, &text)?,
            Runner::Make | Runner::Just => {
                recipes::line(self, recipes::of_makefile(self, &text), prerequisites)
            }
            Runner::Mise => recipes::line(self, manifests::mise_tasks(&text)?, prerequisites),
            Runner::Task => recipes::line(self, manifests::taskfile(&text)?, prerequisites),
        };
        Some(format!("cd {}\n{line}", quote(&file.parent()?.to_string_lossy())))
    }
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
