//! All that a task or a script runs, through the tasks and scripts that it starts in turn.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use wont_shell::{Command, Host, analyze, listed};

use super::{Prerequisites, Recipes, Task, script_line};
use crate::text::with_plain_line_ends;

/// For one command, and for all that one event asks about. What lies beyond is taken for a plain command.
const MOST_TASKS_A_COMMAND: usize = 48;
const MOST_STEPS: usize = 4000;
/// These scripts only start a build tool, and are long.
const LAUNCHERS: &str = "gradlew mvnw";

#[derive(Clone, Debug)]
pub struct Step {
    pub command: Command,
    /// The commands that start the tasks that it is in, the outermost first.
    pub within: Rc<[Command]>,
    /// Whether the task can succeed only if this does.
    pub is_proven: bool,
    /// Whether it only starts the steps that follow it.
    pub is_task: bool,
}

/// The files of tasks that have been read for one event.
#[derive(Default)]
pub struct Tasks {
    files: HashMap<PathBuf, Option<Recipes>>,
    steps_taken: usize,
}

struct Walk<'a> {
    tasks: &'a mut Tasks,
    host: &'a dyn Host,
    read: &'a dyn Fn(&Path) -> Option<String>,
    steps: Vec<Step>,
    /// The lines of the tasks so far, since tasks may depend on one another in a circle.
    opened: Vec<String>,
}

impl Tasks {
    /// In the order in which they start. `read` gives a file that may define tasks.
    pub fn steps(
        &mut self,
        command: &Command,
        host: &dyn Host,
        read: &dyn Fn(&Path) -> Option<String>,
    ) -> Vec<Step> {
        let mut walk = Walk { tasks: self, host, read, steps: Vec::new(), opened: Vec::new() };
        walk.open(command, &[], true);
        walk.steps
    }
}

impl Walk<'_> {
    /// Returns whether the command is a task.
    fn open(&mut self, task: &Command, outer: &[Command], is_proven: bool) -> bool {
        let has_room =
            self.opened.len() < MOST_TASKS_A_COMMAND && self.tasks.steps_taken < MOST_STEPS;
        let Some(line) = has_room.then(|| self.line_of(task)).flatten() else { return false };
        if self.opened.contains(&line) {
            return true;
        }
        // A script that goes on after a failure has still run each of its steps.
        let Ok(script) = analyze(&format!("set -e\n{line}"), &task.cwd, self.host) else {
            return false;
        };
        self.opened.push(line);
        self.tasks.steps_taken += script.commands.len();
        let within: Rc<[Command]> = [outer, std::slice::from_ref(task)].concat().into();
        for mut command in script.commands {
            command.is_in_branch |= task.is_in_branch && !outer.is_empty();
            let (at, is_proven) = (self.steps.len(), is_proven && command.proven_by_status);
            self.steps.push(Step {
                command: command.clone(),
                within: Rc::clone(&within),
                is_proven,
                is_task: false,
            });
            self.steps[at].is_task = self.open(&command, &within, is_proven) || command.is_wrapper;
        }
        true
    }

    fn line_of(&mut self, command: &Command) -> Option<String> {
        if command.remote.is_some() || listed(LAUNCHERS, &command.invocation.program) {
            return None;
        }
        if let Some(task) = Task::of(&command.invocation) {
            let file = task.files(&command.cwd).into_iter().find(|file| {
                let recipes = || Some(task.recipes(&(self.read)(file)?).unwrap_or_default());
                self.tasks.files.entry(file.clone()).or_insert_with(recipes).is_some()
            })?;
            return task.line(&file, self.tasks.files[&file].as_ref()?, Prerequisites::Called);
        }
        let bare = command.program_file.as_ref().filter(|file| file.extension().is_none());
        let file = command.script_file.as_ref().or(bare)?;
        let text = with_plain_line_ends(&(self.read)(file)?);
        let first = text.lines().next().unwrap_or_default();
        let is_shell =
            first.starts_with("#!") && first.split([' ', '/']).any(|it| listed("sh bash zsh", it));
        let args = command.invocation.args.iter().map(String::as_str);
        (command.script_file.is_some() || is_shell).then(|| script_line(file, &text, args))
    }
}
