//! All that a task or a script runs, through the tasks and scripts that it starts in turn.

use std::path::Path;

use wont_shell::{Command, Host, analyze, listed};

use super::{Prerequisites, Task, script_line};

const MOST_TASKS: usize = 48;
/// These scripts only start a build tool, and are long.
const LAUNCHERS: &str = "gradlew mvnw";

/// A command that a task runs every time. One in a branch mostly serves other arguments, and is left out.
#[derive(Clone, Debug)]
pub struct Step {
    pub command: Command,
    /// The commands that start the tasks that it is in, the outermost first.
    pub within: Vec<Command>,
    /// Whether the task can succeed only if this does.
    pub is_proven: bool,
    /// Whether it only starts the steps that follow it.
    pub is_task: bool,
}

/// In the order in which they start. `read` gives a file that may define tasks.
pub fn steps(
    command: &Command,
    host: &dyn Host,
    read: &dyn Fn(&Path) -> Option<String>,
) -> Vec<Step> {
    let mut walk = Walk { host, read, steps: Vec::new(), opened: Vec::new() };
    walk.open(command, &[], true);
    walk.steps
}

struct Walk<'a> {
    host: &'a dyn Host,
    read: &'a dyn Fn(&Path) -> Option<String>,
    steps: Vec<Step>,
    /// The lines of the tasks so far, since tasks may depend on one another in a circle.
    opened: Vec<String>,
}

impl Walk<'_> {
    /// Returns whether the command is a task.
    fn open(&mut self, task: &Command, outer: &[Command], is_proven: bool) -> bool {
        let Some(line) = self.line_of(task).filter(|_| self.opened.len() < MOST_TASKS) else {
            return false;
        };
        if self.opened.contains(&line) {
            return true;
        }
        // A script that goes on after a failure has still run each of its steps.
        let script = analyze(&format!("set -e\n{line}"), &task.cwd, self.host).unwrap_or_default();
        self.opened.push(line);
        let within = [outer, std::slice::from_ref(task)].concat();
        for command in script.commands.into_iter().filter(|command| !command.is_conditional) {
            let (at, is_proven) = (self.steps.len(), is_proven && command.proven_by_status);
            self.steps.push(Step {
                command: command.clone(),
                within: within.clone(),
                is_proven,
                is_task: false,
            });
            self.steps[at].is_task = self.open(&command, &within, is_proven) || command.is_wrapper;
        }
        true
    }

    fn line_of(&self, command: &Command) -> Option<String> {
        if command.remote.is_some() || listed(LAUNCHERS, &command.invocation.program) {
            return None;
        }
        if let Some(task) = Task::of(&command.invocation) {
            let mut files = task.files(&command.cwd).into_iter();
            let (text, file) = files.find_map(|file| Some(((self.read)(&file)?, file)))?;
            return task.line(&file, &text, Prerequisites::Called);
        }
        let bare = command.program_file.as_ref().filter(|file| file.extension().is_none());
        let file = command.script_file.as_ref().or(bare)?;
        let text = (self.read)(file)?;
        let first = text.lines().next().unwrap_or_default();
        let is_shell =
            first.starts_with("#!") && first.split([' ', '/']).any(|it| listed("sh bash zsh", it));
        let args = command.invocation.args.iter().map(String::as_str);
        (command.script_file.is_some() || is_shell)
            .then(|| script_line(file, &text.replace("\r\n", "\n"), args))
    }
}
