//! Tasks that depend on one another, and the Makefiles and justfiles that define them.

use std::collections::HashMap;

use wont_shell::unknown;

use super::{Prerequisites, Runner, Task, quote};

/// How many variables deep a value is filled in.
const DEEPEST_VARIABLE: usize = 3;
const LONGEST_VALUE: usize = 256;

#[derive(Default)]
pub(super) struct Recipes {
    pub by_name: HashMap<String, Recipe>,
    pub default: Option<String>,
}

#[derive(Default)]
pub(super) struct Recipe {
    pub needs: Vec<String>,
    pub commands: Vec<String>,
}

/// The commands of a call's tasks, each in a subshell, after those that they depend on.
pub(super) fn line(task: &Task<'_>, mut recipes: Recipes, prerequisites: Prerequisites) -> String {
    let mut names: Vec<String> = task.names.iter().map(|name| (*name).to_owned()).collect();
    names.extend(recipes.default.filter(|_| task.names.is_empty()));
    let start = if task.runner == Runner::Mise { "mise run" } else { &task.invocation.program };
    let mut script = Vec::new();
    while let Some(name) = names.pop() {
        let Some(Recipe { mut needs, commands }) = recipes.by_name.remove(&name) else { continue };
        script.extend(commands.iter().rev().map(|command| format!("( :\n{command}\n)\n")));
        needs.retain(|need| recipes.by_name.contains_key(need));
        match prerequisites {
            Prerequisites::Inlined => names.extend(needs),
            Prerequisites::Called => {
                script.extend(needs.iter().rev().map(|need| format!("{start} {}\n", quote(need))))
            }
        }
    }
    script.into_iter().rev().collect()
}

pub(super) fn of_makefile(task: &Task<'_>, text: &str) -> Recipes {
    let text = text.replace("\\\n", " ");
    let is_indented = |line: &&str| line.starts_with([' ', '\t']);
    let settings = task.invocation.args.iter().map(String::as_str);
    let assignments = text.lines().filter(|line| !is_indented(line)).chain(settings);
    let variables: HashMap<&str, &str> = assignments
        .filter_map(|line| line.split_once('='))
        .map(|(name, value)| (name.trim_end_matches([':', '?', ' ']), value.trim()))
        .collect();
    let is_just = task.runner == Runner::Just;
    let fill = |line: &str| match is_just {
        // In a justfile a `$` is the shell's.
        true => {
            filled(&line.replace('$', "$$").replace("{{", "$(").replace("}}", ")"), &variables, 1)
        }
        false => filled(line, &variables, DEEPEST_VARIABLE),
    };
    let mut recipes = Recipes {
        default: variables.get(".DEFAULT_GOAL").map(|it| (*it).to_owned()),
        ..Recipes::default()
    };
    let mut lines =
        text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).peekable();
    while let Some(line) = lines.next() {
        let Some((names, needs)) = line.split_once(':') else { continue };
        if needs.starts_with('=') || (names.contains('=') && !is_just) {
            continue;
        }
        let body: Vec<&str> = std::iter::from_fn(|| lines.next_if(is_indented)).collect();
        // What follows the name of a recipe of just's are its parameters.
        for name in names.split_whitespace().take(if is_just { 1 } else { usize::MAX }) {
            let name = name.trim_start_matches('@');
            if !name.starts_with('.') && !name.contains('%') {
                recipes.default.get_or_insert_with(|| name.to_owned());
            }
            let recipe = recipes.by_name.entry(name.to_owned()).or_default();
            let needs = fill(needs.split('#').next().unwrap_or(needs));
            recipe.needs.extend(
                needs.split_whitespace().map(|need| need.trim_matches(['(', ')']).to_owned()),
            );
            for command in &body {
                let command = command.trim_start_matches([' ', '\t', '@', '+']);
                recipe.commands.push(match command.strip_prefix('-') {
                    Some(may_fail) => {
                        format!("{{ :\n{}\n}} || true", fill(may_fail.trim_start_matches('@')))
                    }
                    None => fill(command),
                });
            }
        }
    }
    recipes
}

/// Fills in each `$(NAME)`.
fn filled(line: &str, variables: &HashMap<&str, &str>, depth: usize) -> String {
    let line = line.replace("$$", "\0");
    let mut parts = line.split('$');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part
            .strip_prefix(['(', '{'])
            .and_then(|open| open.split_once([')', '}']))
            .unwrap_or(("", part));
        let value =
            variables.get(name.trim()).filter(|value| depth > 0 && value.len() < LONGEST_VALUE);
        match value.map(|value| filled(value, variables, depth - 1)) {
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
