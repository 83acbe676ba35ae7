//! Tasks that depend on one another, and the Makefiles and justfiles that define them.

use std::collections::{BTreeMap, HashMap, HashSet};

use wont_shell::{listed, unknown, wildcard_match};

use super::{Prerequisites, Runner, Task, quote, step_line};

/// How many variables deep a value is filled in.
const DEEPEST_VARIABLE: usize = 3;
const LONGEST_VALUE: usize = 256;
const MOST_PREREQUISITES: usize = 200;
const DIRECTIVES: &str = "ifeq ifneq ifdef ifndef else endif";

/// All that one file defines.
#[derive(Default)]
pub struct Recipes {
    pub(super) by_name: BTreeMap<String, Recipe>,
    pub(super) default: Option<String>,
    pub(super) variables: HashMap<String, String>,
}

#[derive(Default)]
pub(super) struct Recipe {
    pub needs: Vec<String>,
    pub commands: Vec<String>,
    /// Whether the words after its name are its arguments, and no further tasks.
    pub takes_arguments: bool,
}

impl Recipes {
    /// The commands of a call's tasks, after those that they depend on. `None` if the file has none of them.
    pub(super) fn line(&self, task: &Task<'_>, prerequisites: Prerequisites) -> Option<String> {
        let last =
            task.names.iter().position(|name| self.find(name).is_some_and(|it| it.takes_arguments));
        let mut names = Vec::from_iter(
            task.names.iter().take(last.map_or(usize::MAX, |at| at + 1)).map(|it| (*it).to_owned()),
        );
        names.extend(self.default.clone().filter(|_| task.names.is_empty()));
        names.iter().find_map(|name| self.find(name))?;
        let start = if task.runner == Runner::Mise { "mise run" } else { &task.invocation.program };
        let (mut script, mut seen) = (Vec::new(), HashSet::new());
        while let Some(name) = names.pop() {
            let Some(recipe) = self.find(&name).filter(|_| seen.insert(name.clone())) else {
                continue;
            };
            script.extend(
                recipe
                    .commands
                    .iter()
                    .rev()
                    .map(|command| step_line(&self.filled_for(task, command))),
            );
            let needs = self.needs_of(task, recipe);
            match prerequisites {
                Prerequisites::Inlined => names.extend(needs),
                Prerequisites::Called => script
                    .extend(needs.iter().rev().map(|need| format!("{start} {}\n", quote(need)))),
            }
        }
        Some(script.into_iter().rev().collect())
    }

    /// By its name, or by a pattern such as `test-%`.
    fn find(&self, name: &str) -> Option<&Recipe> {
        let fits = |pattern: &str| {
            pattern.len() > 1
                && pattern.contains('%')
                && wildcard_match(&pattern.replace('%', "*"), name)
        };
        self.by_name.get(name).or_else(|| {
            self.by_name.iter().find_map(|(pattern, recipe)| fits(pattern).then_some(recipe))
        })
    }

    /// A name that no recipe has is a file if it looks like one, and else a task of some other file.
    fn needs_of(&self, task: &Task<'_>, recipe: &Recipe) -> Vec<String> {
        let mut needs = Vec::new();
        for need in self
            .filled_for(task, &recipe.needs.join(" "))
            .split_whitespace()
            .take(MOST_PREREQUISITES)
        {
            let need = need.trim_matches(['(', ')']);
            if need.contains('*') {
                needs
                    .extend(self.by_name.keys().filter(|name| wildcard_match(need, name)).cloned());
            } else if self.by_name.contains_key(need)
                || !need.contains(['.', '/', '|', '&', '"', '=', '%'])
            {
                needs.push(need.to_owned());
            }
        }
        needs
    }

    fn filled_for(&self, task: &Task<'_>, line: &str) -> String {
        let value = |name: &str| {
            let mut settings = task
                .invocation
                .args
                .iter()
                .filter_map(|arg| arg.strip_prefix(name)?.strip_prefix('='));
            settings.next_back().or_else(|| self.variables.get(name).map(String::as_str))
        };
        match task.runner {
            Runner::Make => filled(line, &value, DEEPEST_VARIABLE),
            // Here a `$` is the shell's.
            _ => filled(&line.replace('$', "$$").replace("{{", "$(").replace("}}", ")"), &value, 1),
        }
    }

    pub(super) fn of_makefile(text: &str, is_just: bool) -> Self {
        let (text, mut recipes) = (text.replace("\\\n", " "), Self::default());
        let is_indented = |line: &&str| line.starts_with([' ', '\t']);
        let is_skipped = |line: &&str| {
            line.is_empty()
                || line.starts_with('#')
                || listed(DIRECTIVES, line.split(' ').next().unwrap_or(line))
        };
        let mut lines = text.lines().filter(|line| !is_skipped(line)).peekable();
        while let Some(line) = lines.next() {
            let rule = line.split_once(':').filter(|(names, rest)| {
                !rest.starts_with('=') && (is_just || !names.contains('='))
            });
            if let Some((names, rest)) = rule {
                let (needs, command) = rest
                    .split_once(';')
                    .map_or((rest, None), |(needs, command)| (needs, Some(command)));
                let body = Vec::from_iter(
                    command.into_iter().chain(std::iter::from_fn(|| lines.next_if(is_indented))),
                );
                recipes.add(names, needs.split('#').next().unwrap_or(needs), &body, is_just);
            } else if let Some((name, value)) = line.split_once('=') {
                let (name, value) = (name.trim_end_matches([':', '?', ' ']), value.trim());
                match name.strip_prefix("alias ") {
                    Some(alias) => recipes.add(alias, value, &[], is_just),
                    None => {
                        let value = if is_just { value.trim_matches(['"', '\'']) } else { value };
                        recipes.variables.insert(
                            name.trim_start_matches("export ").trim().to_owned(),
                            value.to_owned(),
                        );
                    }
                }
            }
        }
        recipes.default = recipes.variables.get(".DEFAULT_GOAL").cloned().or(recipes.default);
        recipes
    }

    fn add(&mut self, names: &str, needs: &str, body: &[&str], is_just: bool) {
        // What follows the name of a recipe of just's are its parameters.
        for name in names.split_whitespace().take(if is_just { 1 } else { usize::MAX }) {
            let name = name.trim_start_matches('@');
            if !name.starts_with('.') && !name.contains('%') {
                self.default.get_or_insert_with(|| name.to_owned());
            }
            let recipe = self.by_name.entry(name.to_owned()).or_default();
            recipe.takes_arguments = is_just && names.trim().contains(' ');
            recipe.needs.push(needs.to_owned());
            for command in
                body.iter().map(|command| command.trim_start_matches([' ', '\t', '@', '+']))
            {
                recipe.commands.push(match command.strip_prefix('-') {
                    Some(may_fail) => format!("{}\ntrue", may_fail.trim_start_matches('@')),
                    None => command.to_owned(),
                });
            }
        }
    }
}

/// Fills in each `$(NAME)`.
fn filled<'a>(line: &str, value_of: &dyn Fn(&str) -> Option<&'a str>, depth: usize) -> String {
    let line = line.replace("$$", "\0");
    let mut parts = line.split('$');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part
            .strip_prefix(['(', '{'])
            .and_then(|open| open.split_once([')', '}']))
            .unwrap_or(("", part));
        let value = value_of(name.trim()).filter(|value| depth > 0 && value.len() < LONGEST_VALUE);
        match value.map(|value| filled(value, value_of, depth - 1)) {
            Some(value) if !unknown::within(&value) && value.len() < LONGEST_VALUE => {
                text.push_str(&value)
            }
            None if name == "MAKE" => text.push_str("make"),
            _ => text.push(unknown::MARK),
        }
        text.push_str(rest);
    }
    text.replace('\0', "$")
}
