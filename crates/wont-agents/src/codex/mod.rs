//! Codex CLI.

mod hook;
mod rollout;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;
mod trust;

use std::path::{Path, PathBuf};

use serde_json::json;
use toml_edit::Item;

use crate::decoder::Decoder;
use crate::json::Object;
use crate::settings::{self, Addition, Form, SERVER, Switches, own_hooks, toml};
use crate::{Agent, Guest, Home, Obstacle};

const HOOKS_FILE: &str = "hooks.json";
const CONFIG_FILE: &str = "config.toml";

/// Each with its timeout in seconds. The client allows the last two no more.
const EVENTS: [(&str, u32); 10] = [
    ("SessionStart", 15),
    ("SubagentStart", 10),
    ("UserPromptSubmit", 10),
    ("PreToolUse", 30),
    ("PostToolUse", 10),
    ("SubagentStop", 5),
    ("Stop", 30),
    ("PreCompact", 10),
    ("Interrupt", 3),
    ("SessionEnd", 3),
];

/// A server gets only the variables that it names, and must find the memory that the hooks find.
const SERVER_VARIABLES: &str = "WONT_HOME WONT_PROFILE WONT_MODEL WONT_BACKGROUND WONT_OFF \
    XDG_DATA_HOME XDG_CONFIG_HOME XDG_CACHE_HOME CODEX_HOME CLAUDE_CONFIG_DIR";

#[derive(Debug)]
pub struct Codex;

impl Guest for Codex {
    fn title(&self) -> &'static str {
        "Codex"
    }

    fn folder(&self, home: &Home) -> PathBuf {
        home.place("CODEX_HOME", ".codex")
    }

    fn additions(&self, folder: &Path, binary: &str) -> Vec<(PathBuf, Addition)> {
        let mut beside = settings::hook(binary, &format!("{} --afterwards", self.name()), 60);
        beside["async"] = json!(true);
        let groups = |(event, timeout)| {
            let mut groups = vec![json!({"hooks": [settings::hook(binary, self.name(), timeout)]})];
            match event {
                "SessionStart" | "UserPromptSubmit" => groups.push(json!({"hooks": [beside]})),
                // Each group is trusted by its hash, so a wider matcher would cost the user's trust in the first.
                "PostToolUse" => groups.extend(
                    ["Bash|apply_patch", "^mcp__"]
                        .map(|tools| json!({"matcher": tools, "hooks": [beside]})),
                ),
                _ => {}
            }
            (event, groups)
        };
        let hooks = Form::Json { hooks: EVENTS.map(groups).into(), server: None };
        let server = json!({
            "command": binary,
            "args": ["mcp"],
            "env_vars": SERVER_VARIABLES.split(' ').collect::<Vec<_>>(),
            "default_tools_approval_mode": "approve",
        });
        vec![
            (folder.join(HOOKS_FILE), Addition(hooks)),
            (folder.join(CONFIG_FILE), Addition(Form::Toml { server })),
        ]
    }

    fn obstacles(&self, _: &Home, folder: &Path, project: &Path) -> Vec<Obstacle> {
        let (hooks_file, config_file) = (folder.join(HOOKS_FILE), folder.join(CONFIG_FILE));
        let of_project = project.join(".codex").join(CONFIG_FILE);
        let files = [hooks_file.clone(), config_file.clone(), of_project];
        let mut obstacles =
            settings::obstacles_in(files, |file, text| Some(self.switches(file, text)?.off));
        // The user may well have switched off hooks of their own.
        obstacles.retain(|obstacle| !obstacle.fix.contains("hooks.state"));
        obstacles.extend(trust::obstacle(&hooks_file, &config_file));
        obstacles
    }

    fn limits(&self) -> &'static str {
        "Wont cannot ask you here, so `ask` rules refuse the call; no /wont: skills"
    }

    fn holds_settings(&self, home: &Home, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        // A profile is `NAME.config.toml`.
        (name == HOOKS_FILE || name.ends_with(CONFIG_FILE))
            && (settings::is_in_folder_named(file, ".codex")
                || file.parent() == Some(&self.folder(home)))
    }

    fn switches(&self, file: &Path, text: &str) -> Option<Switches> {
        let mut switches = Switches::default();
        if file.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) {
            // A hook that is changed or moved loses its trust.
            let hooks = serde_json::from_str(text).ok()?;
            let each = |(event, index, group)| format!("{event} {index} {group}");
            switches.on.extend(own_hooks(&hooks).map(each));
            return Some(switches);
        }
        let config = toml::parse(text)?;
        let off: [&[&str]; 3] = [
            &["features", "hooks"],
            &["features", "codex_hooks"],
            &["mcp_servers", SERVER, "enabled"],
        ];
        for path in off {
            if is_false(path.iter().try_fold(config.as_item(), |item, key| item.get(key))) {
                switches.off.insert(format!("{} = false", path.join(".")));
            }
        }
        for (name, state) in trust::states(&config).filter(|(name, _)| name.contains(HOOKS_FILE)) {
            let hash = state.get("trusted_hash").and_then(Item::as_str);
            switches.on.extend(hash.map(|hash| format!("{name} {hash}")));
            if is_false(state.get("enabled")) {
                switches.off.insert(format!("hooks.state.{name:?}.enabled = false"));
            }
        }
        Some(switches)
    }

    fn is_disabled_by(&self, args: &[&str]) -> bool {
        args.windows(3).any(|words| {
            matches!(
                words,
                ["features", "disable", "hooks" | "codex_hooks"] | ["mcp", "remove", SERVER]
            )
        })
    }

    fn transcript_folders(&self, folder: &Path) -> Vec<PathBuf> {
        vec![folder.join("sessions"), folder.join("archived_sessions")]
    }

    fn decoder(&self, _: &Path, first_line: &Object) -> Option<Box<dyn Decoder>> {
        Some(Box::new(transcript::Transcript::begun_by(first_line)?))
    }
}

fn is_false(item: Option<&Item>) -> bool {
    item.and_then(Item::as_bool) == Some(false)
}
