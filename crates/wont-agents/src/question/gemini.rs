//! One question through Gemini CLI, which takes its switches from the settings of its working folder.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::{Answerer, Printed, Question};
use crate::gemini::Gemini;
use crate::{Guest, Home};

impl Answerer for Gemini {
    fn title(&self) -> &'static str {
        Guest::title(self)
    }

    fn find(&self, _home: &Path) -> Option<PathBuf> {
        which::which("gemini").ok()
    }

    fn command(&self, program: &Path, question: &Question<'_>) -> io::Result<Command> {
        let settings = json!({
            // The API refuses an empty list of tools, and this one has nothing to list.
            "tools": {"core": ["list_background_processes"], "discoveryCommand": ""},
            "hooksConfig": {"enabled": false},
            "skills": {"enabled": false},
            "context": {"includeDirectoryTree": false},
        });
        std::fs::create_dir_all(question.folder.join(".gemini"))?;
        question.file(".gemini/settings.json", &settings.to_string())?;
        let mut command = question.command(program);
        command.args(["-o", "json", "-e", "none", "--approval-mode", "default"]);
        command.args(["--allowed-mcp-server-names", "wont-none"]);
        // An untrusted folder's settings are not read.
        command.env("GEMINI_CLI_TRUST_WORKSPACE", "true");
        command.env("GEMINI_SYSTEM_MD", question.file("role.md", question.role)?);
        Ok(command)
    }

    fn read(&self, printed: &Printed<'_>) -> Result<String, String> {
        let object = |text: &str| {
            let start = text.rfind("\n{").unwrap_or_default();
            serde_json::from_str::<Value>(&text[start..]).unwrap_or_default()
        };
        if let Some(answer) = object(printed.output)["response"].as_str() {
            return Ok(answer.to_owned());
        }
        let error = &object(printed.errors)["error"]["message"];
        Err(error.as_str().map_or_else(|| printed.last_error(), str::to_owned))
    }

    fn leftovers(&self, home: &Home, question: &Question<'_>) -> Vec<PathBuf> {
        let Some(name) = question.folder.file_name() else { return Vec::new() };
        let name = name.to_ascii_lowercase();
        ["tmp", "history"].map(|kind| self.folder(home).join(kind).join(&name)).into()
    }
}
