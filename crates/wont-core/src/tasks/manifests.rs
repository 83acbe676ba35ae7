//! The tasks that JSON, TOML and YAML files define.

use serde_json::Value;
use wont_shell::unknown;

use super::recipes::{Recipe, Recipes};
use super::{Task, quoted};

pub(super) fn package_script(task: &Task<'_>, manifest: &str) -> Option<String> {
    let name = *task.names.first()?;
    let manifest: Value = serde_json::from_str(manifest).ok()?;
    let [before, own, after] =
        ["pre", "", "post"].map(|stage| manifest["scripts"][format!("{stage}{name}")].as_str());
    // npm keeps the options before a `--` for itself, where the others pass them on.
    let args = task.invocation.args.iter().map(String::as_str);
    let mut rest: Vec<&str> = args.skip_while(|word| *word != name).skip(1).collect();
    let separator = rest.iter().position(|word| *word == "--");
    let passed_on = separator.map(|at| rest.split_off(at)).unwrap_or_default();
    rest.retain(|word| task.invocation.program != "npm" || !word.starts_with('-'));
    let rest = quoted(rest.into_iter().chain(passed_on.into_iter().skip(1)));
    Some(format!("{}\n{} {rest}\n{}", before.unwrap_or(""), own?, after.unwrap_or("")))
}

pub(super) fn composer_script(task: &Task<'_>, manifest: &str) -> Option<String> {
    let manifest: Value = serde_json::from_str(manifest).ok()?;
    let line = |command: String| match command.strip_prefix('@') {
        Some(own) if own.starts_with("php ") || own.starts_with("composer ") => format!("{own}\n"),
        Some(script) => format!("composer run {script}\n"),
        None => command + "\n",
    };
    Some(texts(&manifest["scripts"][task.names.first()?], "").into_iter().map(line).collect())
}

pub(super) fn mise_tasks(text: &str) -> Option<Recipes> {
    recipes(&toml::from_str(text).ok()?, |task| Recipe {
        needs: texts(&task["depends"], "task"),
        commands: texts(task.get("run").unwrap_or(task), "run"),
    })
}

pub(super) fn taskfile(text: &str) -> Option<Recipes> {
    recipes(&serde_saphyr::from_str(text).ok()?, |task| {
        let commands = task.get("cmds").unwrap_or(task);
        let called = commands.as_array().into_iter().flatten().filter_map(|it| it["task"].as_str());
        let needs = texts(&task["deps"], "task").into_iter().chain(called.map(str::to_owned));
        Recipe { needs: needs.collect(), commands: texts(commands, "cmd") }
    })
}

fn recipes(file: &Value, recipe: fn(&Value) -> Recipe) -> Option<Recipes> {
    let tasks = file["tasks"].as_object()?.iter();
    let by_name = tasks.map(|(name, task)| (name.clone(), recipe(task))).collect();
    Some(Recipes { by_name, default: Some("default".to_owned()) })
}

/// One text or several, each by itself or under `key`. What a template would fill in is unknown.
fn texts(value: &Value, key: &str) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let without_templates = |text: &str| {
        let mut parts = text.split("{{");
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |text, part| {
            format!("{text}{}{}", unknown::MARK, part.split_once("}}").map_or(part, |it| it.1))
        })
    };
    items
        .iter()
        .filter_map(|item| item.as_str().or(item[key].as_str()))
        .map(without_templates)
        .collect()
}
