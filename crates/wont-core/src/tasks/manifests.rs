//! The tasks that JSON, TOML and YAML files define.

use serde_json::Value;

use super::recipes::{Recipe, Recipes};
use super::{Task, quoted, step_line};

impl Recipes {
    pub(super) fn of_package(manifest: &str) -> Option<Self> {
        let recipe = |script: &Value| Recipe { commands: texts(script, ""), ..Recipe::default() };
        Self::of(&serde_json::from_str::<Value>(manifest).ok()?["scripts"], recipe)
    }

    pub(super) fn of_composer(manifest: &str) -> Option<Self> {
        let command = |command: String| match command.strip_prefix('@') {
            Some(own) if own.starts_with("php ") || own.starts_with("composer ") => own.to_owned(),
            Some(script) => format!("composer run {script}"),
            None => command,
        };
        let recipe = |script: &Value| Recipe {
            commands: texts(script, "").into_iter().map(command).collect(),
            ..Recipe::default()
        };
        Self::of(&serde_json::from_str::<Value>(manifest).ok()?["scripts"], recipe)
    }

    pub(super) fn of_mise(text: &str) -> Option<Self> {
        Self::of(&toml::from_str::<Value>(text).ok()?["tasks"], |task| Recipe {
            needs: texts(&task["depends"], "task"),
            commands: texts(task.get("run").unwrap_or(task), "run"),
            ..Recipe::default()
        })
    }

    pub(super) fn of_taskfile(text: &str) -> Option<Self> {
        Self::of(&serde_saphyr::from_str::<Value>(text).ok()?["tasks"], |task| {
            let commands = task.get("cmds").unwrap_or(task);
            let called =
                commands.as_array().into_iter().flatten().filter_map(|it| it["task"].as_str());
            let needs = texts(&task["deps"], "task").into_iter().chain(called.map(str::to_owned));
            Recipe { needs: needs.collect(), commands: texts(commands, "cmd"), ..Recipe::default() }
        })
    }

    fn of(tasks: &Value, recipe: impl Fn(&Value) -> Recipe) -> Option<Self> {
        let by_name =
            tasks.as_object()?.iter().map(|(name, task)| (name.clone(), recipe(task))).collect();
        Some(Self { by_name, default: Some("default".to_owned()), ..Self::default() })
    }

    /// Scripts of a `package.json`, each between its `pre` and its `post`.
    pub(super) fn package_line(&self, task: &Task<'_>) -> Option<String> {
        let script = |name: &str| self.by_name.get(name)?.commands.first();
        // npm keeps the options before a `--` for itself, where the others pass them on.
        let args = task.invocation.args.iter().map(String::as_str);
        let mut rest: Vec<&str> =
            args.skip_while(|word| task.names.last() != Some(word)).skip(1).collect();
        let separator = rest.iter().position(|word| *word == "--");
        let passed_on = separator.map(|at| rest.split_off(at)).unwrap_or_default();
        rest.retain(|word| {
            task.invocation.program != "npm"
                || !(word.starts_with('-') || Some(*word) == task.invocation.workspace())
        });
        let rest = quoted(rest.into_iter().chain(passed_on.into_iter().skip(1)));
        let line = |name: &String| {
            let [before, after] = ["pre", "post"].map(|stage| {
                script(&format!("{stage}{name}")).map(|it| step_line(it)).unwrap_or_default()
            });
            Some(before + &step_line(&format!("{} {rest}", script(name)?)) + &after)
        };
        let named = task.names.iter().flat_map(|pattern| {
            self.by_name.keys().filter(|name| wont_shell::wildcard_match(pattern, name))
        });
        named.filter_map(line).reduce(|all, line| all + &line)
    }
}

/// One text or several, each by itself or under `key`.
fn texts(value: &Value, key: &str) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items
        .iter()
        .filter_map(|item| item.as_str().or(item[key].as_str()))
        .map(str::to_owned)
        .collect()
}
