//! OpenCode's tools, which are the same in a hook's payload and in a stored session.

use std::path::PathBuf;

use wont_core::event::{CallResult, CallStatus, Edit, FileEdit, Prior, Replacement, ToolAction};
use wont_core::secrets::may_hold_credentials;

use crate::json::{Json, Object};
use crate::patch;
use crate::tools::own_or_other;

/// Begins each refusal of Wont's, which the client stores as it would a tool's own error.
pub const REFUSAL_START: &str = "Wont ";

/// How a call that did not run or did not finish is worded, by the start of its error.
const ENDINGS: [(&str, CallStatus); 4] = [
    ("The user rejected permission", CallStatus::Rejected),
    ("The user has specified a rule which prevents you", CallStatus::Blocked),
    (REFUSAL_START, CallStatus::Blocked),
    ("Tool execution aborted", CallStatus::Unfinished),
];

/// `cwd` becomes the folder in which the call runs.
pub fn action(tool: &str, input: Json, cwd: &mut PathBuf) -> ToolAction {
    known_action(tool, &input.object(), cwd)
        .unwrap_or_else(|| own_or_other(tool.strip_prefix("wont_"), input))
}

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

pub fn failure(error: String) -> CallResult {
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
pub fn result(action: &ToolAction, exit_code: Json, output: String) -> CallResult {
    let (status, output) = match (action, exit_code.source()) {
        // Redaction learns the secrets of such a file, and keeps none of its text.
        (ToolAction::Read { path }, _) if may_hold_credentials(&path.to_string_lossy()) => {
            (CallStatus::Succeeded, numbered_lines(&output))
        }
        (ToolAction::Change { .. } | ToolAction::Read { .. }, _) => return CallResult::default(),
        (ToolAction::Run { .. }, "null") => (CallStatus::Unfinished, output),
        (ToolAction::Run { .. }, code) if code != "0" => (CallStatus::Failed, output),
        _ => (CallStatus::Succeeded, output),
    };
    CallResult { status, output, ..CallResult::default() }
}

/// A file's text, from lines such as `1: text`, or `00001| text` in earlier versions.
fn numbered_lines(output: &str) -> String {
    let mut lines = Vec::new();
    for line in output.lines() {
        let rest = line.trim_start_matches("<content>");
        let rest = rest.trim_start_matches(|it: char| it.is_ascii_digit());
        lines.extend(rest.strip_prefix(": ").or_else(|| rest.strip_prefix("| ")));
    }
    lines.join("\n")
}
