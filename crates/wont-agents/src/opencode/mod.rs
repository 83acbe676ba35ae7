//! OpenCode. Its hooks are a JavaScript plugin, which sends events under Claude Code's names.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::json;
use wont_core::event::{
    CallResult, CallStatus, Edit, EventKind, FileEdit, Prior, Replacement, ToolAction, ToolCall,
};
use wont_core::reply::Reply;

use crate::incoming::{Incoming, joined, objection};
use crate::json::Object;
use crate::purpose::POWERSHELL;
use crate::settings::{self, Addition, Form, Switches};
use crate::tools::{content_text, own_or_other};
use crate::{Agent, Claude, Guest, Home, Obstacle, patch};

const PLUGIN: &str = include_str!("plugin.js");
const PLUGIN_FILE: &str = "plugins/wont.js";

/// How the client words a call that did not run or did not finish, by the start of its error.
const ENDINGS: [(&str, CallStatus); 3] = [
    ("The user rejected permission", CallStatus::Rejected),
    ("The user has specified a rule which prevents you", CallStatus::Blocked),
    ("Tool execution aborted", CallStatus::Unfinished),
];

#[derive(Debug)]
pub struct OpenCode;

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
        let action = known_action(&tool, &input.object(), &mut cwd)
            .unwrap_or_else(|| own_or_other(tool.strip_prefix("wont_"), input));
        let shell = text("shell").to_lowercase();
        let is_powershell = matches!(action, ToolAction::Run { .. })
            && ["pwsh", "powershell", "cmd"]
                .iter()
                .any(|it| shell.trim_end_matches(".exe").ends_with(it));
        let tool = if is_powershell { POWERSHELL.to_owned() } else { tool };
        let call = ToolCall { id: text("tool_use_id"), tool, action };
        let kind = match name.as_str() {
            "PreToolUse" => EventKind::Before { call },
            "PostToolUseFailure" => EventKind::After { result: failure(text("error")), call },
            _ => EventKind::After { result: result(&call, payload), call },
        };
        let mut incoming = Incoming::new(payload, now, kind);
        incoming.event.cwd = cwd;
        Some(incoming)
    }

    fn render(&self, _: &str, reply: &Reply) -> Option<String> {
        let reason = objection(&reply.decision);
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
        "`ask` refuses; a stop gate speaks at the next prompt; no transcripts; no /wont: skills"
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
}

/// `cwd` becomes the folder in which the call runs.
fn known_action(tool: &str, input: &Object, cwd: &mut PathBuf) -> Option<ToolAction> {
    let text = |key| input.get(key).text();
    let path = input.get("filePath").string().map(|path| cwd.join(path));
    let edit = match tool {
        "bash" => {
            cwd.extend(input.get("workdir").string().filter(|folder| !folder.is_empty()));
            return Some(ToolAction::Run { command: input.get("command").string()? });
        }
        "read" => return Some(ToolAction::Read { path: path? }),
        "apply_patch" => {
            return Some(ToolAction::Change { files: patch::edits(&text("patchText"), cwd) });
        }
        "write" => Edit::Write(text("content")),
        "edit" => {
            let all = input.get("replaceAll").is_true();
            Edit::Replace(vec![Replacement { old: text("oldString"), new: text("newString"), all }])
        }
        _ => return None,
    };
    Some(ToolAction::Change { files: vec![FileEdit { path: path?, edit, prior: Prior::Unknown }] })
}

fn failure(error: String) -> CallResult {
    let ending = ENDINGS.iter().find(|(start, _)| error.starts_with(start));
    let status = ending.map_or(CallStatus::Failed, |(_, status)| *status);
    // Of a rejection, only what the user said is worth keeping.
    let output = match status {
        CallStatus::Rejected => error.split_once("feedback: ").unwrap_or_default().1.to_owned(),
        _ => error,
    };
    CallResult { status, output, ..CallResult::default() }
}

/// To the client, a command that exits with an error is a call that succeeded.
fn result(call: &ToolCall, payload: &Object) -> CallResult {
    let status = match (&call.action, payload.get("exit_code").source()) {
        (ToolAction::Change { .. } | ToolAction::Read { .. }, _) => return CallResult::default(),
        (ToolAction::Run { .. }, "null") => CallStatus::Unfinished,
        (ToolAction::Run { .. }, code) if code != "0" => CallStatus::Failed,
        _ => CallStatus::Succeeded,
    };
    CallResult {
        status,
        output: content_text(payload.get("tool_response")),
        ..CallResult::default()
    }
}
