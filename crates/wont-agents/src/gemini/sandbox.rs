//! The client's sandbox, in which Wont's hooks do not run or cannot write.
//!
//! A container runs no hooks, and the sandbox of macOS lets them write nothing. This comes from the client's source
//! and has not been run against it. The option `--sandbox` cannot be seen from here.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::FOLDER;
use crate::settings::{splice, text_of};
use crate::{Home, Obstacle};

const VARIABLE: &str = "GEMINI_SANDBOX";
/// The one sandbox that is no container.
const SEATBELT: &str = "sandbox-exec";
const SEATBELT_EFFECT: &str = "keeps Wont from writing, so nothing is tracked or saved";
const SYSTEM_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli/settings.json"
} else if cfg!(windows) {
    r"C:\ProgramData\gemini-cli\settings.json"
} else {
    "/etc/gemini-cli/settings.json"
};

/// `settings` are the user's file and the project's.
pub fn obstacle(home: &Home, settings: &[PathBuf], project: &Path) -> Option<Obstacle> {
    let (choice, origin) =
        from_variable(home, project).or_else(|| from_settings(home, settings))?;
    let effect = match choice.trim().to_lowercase().as_str() {
        "" | "0" | "false" => return None,
        "1" | "true" if cfg!(target_os = "macos") => SEATBELT_EFFECT,
        SEATBELT => SEATBELT_EFFECT,
        _ => "runs none of Wont's hooks",
    };
    Some(Obstacle {
        finding: format!("Gemini CLI's sandbox ({origin}) {effect}"),
        fix: "switch it off, or sandbox only the tools with `security.toolSandboxing`".into(),
    })
}

/// The variable's value and where it is set. The client also takes it from the nearest `.env`.
fn from_variable(home: &Home, project: &Path) -> Option<(String, String)> {
    if let Some(value) = (home.variable)(VARIABLE).filter(|value| !value.is_empty()) {
        return Some((value.to_string_lossy().into_owned(), VARIABLE.into()));
    }
    let folders = project.ancestors().chain([home.folder]);
    let mut files = folders.flat_map(|it| [it.join(FOLDER).join(".env"), it.join(".env")]);
    let file = files.find(|file| file.is_file())?;
    let text = text_of(&file);
    let value = text.lines().rev().find_map(|line| {
        let (name, value) = line.split_once('=')?;
        (name.trim().trim_start_matches("export ") == VARIABLE).then_some(value)
    })?;
    let value = value.split('#').next()?.trim().trim_matches(['"', '\'']);
    (!value.is_empty()).then(|| (value.to_owned(), format!("{VARIABLE} in {}", file.display())))
}

/// The same for `tools.sandbox`, spelled as the variable would be. The system's file wins.
fn from_settings(home: &Home, settings: &[PathBuf]) -> Option<(String, String)> {
    let system = (home.variable)("GEMINI_CLI_SYSTEM_SETTINGS_PATH");
    let system = system.map_or_else(|| SYSTEM_SETTINGS.into(), PathBuf::from);
    settings.iter().chain([&system]).rev().find_map(|file| {
        let choice = match &splice::value_of(&text_of(file))?["tools"]["sandbox"] {
            Value::Bool(is_on) => is_on.to_string(),
            Value::String(command) => command.clone(),
            table if table["enabled"].as_bool()? => {
                table["command"].as_str().unwrap_or("true").into()
            }
            _ => false.to_string(),
        };
        Some((choice, format!("`tools.sandbox` in {}", file.display())))
    })
}
