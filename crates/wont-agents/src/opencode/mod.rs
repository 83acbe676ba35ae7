//! OpenCode. Its hooks are a JavaScript plugin, which sends events under Claude Code's names.

mod json_files;
mod session;
pub mod store;
mod tools;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::json;
use wont_core::event::{EventKind, ToolAction, ToolCall};
use wont_core::reply::Reply;

pub use self::json_files::SessionFile;
use self::tools::REFUSAL_START;
use crate::decoder::Decoder;
use crate::incoming::{Incoming, joined, objection};
use crate::json::Object;
use crate::purpose::POWERSHELL;
use crate::settings::{self, Addition, Form, Switches};
use crate::tools::content_text;
use crate::{Agent, Claude, Guest, Home, Obstacle};

const PLUGIN: &str = include_str!("plugin.js");
const PLUGIN_FILE: &str = "plugins/wont.js";

#[derive(Debug)]
pub struct OpenCode;

/// Where the client keeps sessions. Its data folder also holds whole checkouts, so that is not
/// searched.
pub fn history_places(home: &Home) -> Vec<PathBuf> {
    let data = home.place("XDG_DATA_HOME", ".local/share").join("opencode");
    let files = std::fs::read_dir(&data).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut places: Vec<_> = files.filter(|file| store::is_named_like_one(file)).collect();
    let chosen = (home.variable)("OPENCODE_DB").map(|name| data.join(name));
    places.extend(chosen.filter(|file| file.is_file() && !places.contains(file)));
    places.push(data.join("storage/session"));
    places
}

impl Agent for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn read(&self, payload: &Object, now: Timestamp) -> Option<Incoming> {
        let text = |key| payload.get(key).text();
        let name = text("hook_event_name");
        if !matches!(name.as_str(), "PreToolUse" | "PostToolUse" | "PostToolUseFailure") {
            return Claude.read(payload, now);
        }
        let (tool, input) = (text("tool_name"), payload.get("tool_input"));
        let mut cwd = PathBuf::from(text("cwd"));
        let action = tools::action(&tool, input, &mut cwd);
        let shell = text("shell").to_lowercase();
        let is_powershell = matches!(action, ToolAction::Run { .. })
            && ["pwsh", "powershell", "cmd"]
                .iter()
                .any(|it| shell.trim_end_matches(".exe").ends_with(it));
        let tool = if is_powershell { POWERSHELL.to_owned() } else { tool };
        let call = ToolCall { id: text("tool_use_id"), tool, action };
        let kind = match name.as_str() {
            "PreToolUse" => EventKind::Before { call },
            "PostToolUseFailure" => {
                EventKind::After { result: tools::failure(text("error")), call }
            }
            _ => {
                let output = content_text(payload.get("tool_response"));
                let result = tools::result(&call.action, payload.get("exit_code"), output);
                EventKind::After { call, result }
            }
        };
        let mut incoming = Incoming::new(payload, now, kind);
        incoming.event.cwd = cwd;
        Some(incoming)
    }

    fn render(&self, _: &str, reply: &Reply) -> Option<String> {
        let reason = objection(&reply.decision).map(|reason| {
            if reason.starts_with(REFUSAL_START) {
                reason
            } else {
                format!("{REFUSAL_START}refused: {reason}")
            }
        });
        let told = joined(reason.iter().chain(&reply.context), "\n\n");
        let key = if reason.is_some() { "refusal" } else { "context" };
        let notice = joined(&reply.notices, "\n");
        let mut answer = json!({key: told, "notice": notice});
        if let Some(output) = &reply.output {
            answer["output"] = output.clone();
        }
        (told.is_some() || notice.is_some() || reply.output.is_some()).then(|| answer.to_string())
    }

    fn can_hold_a_stop(&self) -> bool {
        false
    }
}

impl Guest for OpenCode {
    fn title(&self) -> &'static str {
        "OpenCode"
    }

    fn folder(&self, home: &Home) -> PathBuf {
        home.place("XDG_CONFIG_HOME", ".config").join("opencode")
    }

    fn additions(&self, folder: &Path, binary: &str) -> Vec<(PathBuf, Addition)> {
        let text = PLUGIN.replacen(r#"BINARY = "wont""#, &format!("BINARY = {}", json!(binary)), 1);
        vec![(folder.join(PLUGIN_FILE), Addition(Form::Whole { text }))]
    }

    fn obstacles(&self, _: &Home, _: &Path, _: &Path) -> Vec<Obstacle> {
        Vec::new()
    }

    fn install_note(&self) -> Option<&'static str> {
        Some(
            "With any plugin, OpenCode fetches a package from npm when it next starts. Until it \
            has done so once, each start without a network waits about a minute.",
        )
    }

    fn limits(&self) -> &'static str {
        "`ask` refuses; a stop gate speaks at the next prompt; no /wont: skills"
    }

    fn holds_settings(&self, home: &Home, file: &Path) -> bool {
        settings::is_in_folder_named(file, "plugins") && file == self.folder(home).join(PLUGIN_FILE)
    }

    /// Any change to code may silence it.
    fn switches(&self, _: &Path, text: &str) -> Option<Switches> {
        let on = Some(text.to_owned()).filter(|text| !text.is_empty());
        Some(Switches { on: on.into_iter().collect(), ..Switches::default() })
    }

    fn is_disabled_by(&self, _: &[&str]) -> bool {
        false
    }

    fn decoder(&self, file: &Path, _: &Object) -> Option<Box<dyn Decoder>> {
        Some(Box::new(SessionFile::at(file)?))
    }
}
