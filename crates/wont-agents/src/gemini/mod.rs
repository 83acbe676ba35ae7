//! Gemini CLI.

mod hook;
mod sandbox;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub use self::transcript::Document;
use self::transcript::Transcript;
use crate::decoder::Decoder;
use crate::json::Object;
use crate::settings::{self, Addition, Form, SERVER, Switches, own_hooks, splice};
use crate::{Agent, Guest, Home, Obstacle};

const FOLDER: &str = ".gemini";
const SETTINGS_FILE: &str = "settings.json";
/// Beside a project's transcripts, with the path of its folder.
const ROOT_FILE: &str = ".project_root";

/// Each with its timeout in milliseconds. `PreCompress` fires before every request, and so says nothing.
const EVENTS: [(&str, u32); 7] = [
    ("SessionStart", 15_000),
    ("BeforeAgent", 10_000),
    ("BeforeModel", 10_000),
    ("BeforeTool", 30_000),
    ("AfterTool", 30_000),
    ("AfterAgent", 30_000),
    ("SessionEnd", 5_000),
];

/// The client takes a shell's "not found" for a refusal, so a deleted Wont would block every prompt.
const QUIETLY: &str = if cfg!(windows) { "2>$null" } else { "2>/dev/null" };

#[derive(Debug)]
pub struct Gemini;

impl Guest for Gemini {
    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn folder(&self, home: &Home) -> PathBuf {
        home.place("GEMINI_CLI_HOME", "").join(FOLDER)
    }

    fn instructions(&self) -> &'static str {
        "GEMINI.md"
    }

    fn additions(&self, folder: &Path, binary: &str) -> Vec<(PathBuf, Addition)> {
        let groups = |(event, timeout)| {
            let mut hook = settings::hook(binary, &format!("{} {QUIETLY}", self.name()), timeout);
            hook["name"] = json!(SERVER);
            (event, vec![json!({"hooks": [hook]})])
        };
        let server = Some(json!({"command": binary, "args": ["mcp"], "trust": true}));
        let form = Form::Json { hooks: EVENTS.map(groups).into(), server };
        vec![(folder.join(SETTINGS_FILE), Addition(form))]
    }

    fn obstacles(&self, home: &Home, folder: &Path, project: &Path) -> Vec<Obstacle> {
        let files = [folder, &project.join(FOLDER)].map(|it| it.join(SETTINGS_FILE));
        let sandbox = sandbox::obstacle(home, &files, project);
        let mut obstacles =
            settings::obstacles_in(files, |file, text| Some(self.switches(file, text)?.off));
        obstacles.extend(sandbox);
        obstacles
    }

    fn limits(&self) -> &'static str {
        "works only in trusted folders; `ask` rules refuse the call; no /wont: skills"
    }

    fn holds_settings(&self, _: &Home, file: &Path) -> bool {
        file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SETTINGS_FILE))
            && settings::is_in_folder_named(file, FOLDER)
    }

    fn switches(&self, _: &Path, text: &str) -> Option<Switches> {
        let settings = splice::value_of(text)?;
        let mut switches = Switches::default();
        switches
            .on
            .extend(own_hooks(&settings).map(|(event, _, group)| format!("{event} {group}")));
        if settings["hooksConfig"]["enabled"] == false {
            switches.off.insert(r#""enabled": false in "hooksConfig""#.into());
        }
        for (table, key) in [("hooksConfig", "disabled"), ("mcp", "excluded")] {
            let names = settings[table][key].as_array().into_iter().flatten();
            if names.filter_map(Value::as_str).any(|name| name == SERVER) {
                switches.off.insert(format!(r#""{SERVER}" in "{table}.{key}""#));
            }
        }
        Some(switches)
    }

    fn is_disabled_by(&self, args: &[&str]) -> bool {
        matches!(args, ["mcp", "remove" | "disable", rest @ ..] if rest.contains(&SERVER))
    }

    fn transcript_folders(&self, folder: &Path) -> Vec<PathBuf> {
        // In its sandbox on macOS, the client keeps them in the cache folder.
        let holders =
            [folder, &folder.with_file_name(".cache").join(FOLDER)].map(|it| it.join("tmp"));
        let projects = holders.iter().flat_map(fs::read_dir).flatten().flatten();
        // Only a hash tells whose the others are. The client names each when it next opens it.
        let named = projects.map(|it| it.path()).filter(|it| it.join(ROOT_FILE).exists());
        named.map(|project| project.join("chats")).collect()
    }

    fn decoder(&self, file: &Path, first_line: &Object) -> Option<Box<dyn Decoder>> {
        match Document::at(file) {
            Some(document) => Some(Box::new(document)),
            None => Some(Box::new(Transcript::begun_by(file, first_line)?)),
        }
    }
}
