//! Tool calls and their results, which hooks and transcripts spell the same way.

use std::path::{Path, PathBuf};

use wont_core::event::{CallResult, CallStatus, Edit, FileEdit, Prior, ToolAction, ToolCall};
use wont_core::secrets::may_hold_credentials;

use crate::json::{Json, Object};
use crate::tools::{content_text, own_or_other, replacement};

const OWN_PREFIX: &str = "mcp__plugin_wont_wont__";

/// How the client words a call that did not run or did not finish, by the start of its text.
const ENDINGS: [(&str, CallStatus); 10] = [
    ("The user doesn't want to proceed with this tool use", CallStatus::Rejected),
    ("The user doesn't want to take this action", CallStatus::Rejected),
    ("[Request interrupted by user", CallStatus::Unfinished),
    ("PreToolUse:", CallStatus::Blocked),
    ("Hook PreToolUse:", CallStatus::Blocked),
    ("Permission for this ", CallStatus::Blocked),
    ("Permission to use ", CallStatus::Blocked),
    ("Claude requested permissions to ", CallStatus::Cancelled),
    ("<tool_use_error>Sibling tool call errored", CallStatus::Cancelled),
    ("<tool_use_error>Cancelled: parallel tool call", CallStatus::Cancelled),
];

/// What a call asks for. A relative path is taken from `cwd`.
pub fn call(id: String, tool: String, input: Json, cwd: &Path) -> ToolCall {
    let action = known_action(&tool, input, cwd)
        .unwrap_or_else(|| own_or_other(tool.strip_prefix(OWN_PREFIX), input));
    ToolCall { id, tool, action }
}

/// The result of a call that reported no error, from the tool's structured response. What that
/// says of a file's earlier content is noted in `call`.
pub fn success(call: &mut ToolCall, response: Json) -> CallResult {
    match &mut call.action {
        ToolAction::Run { .. } if response.source().starts_with('{') => {
            let mut result = command_result(&response.object());
            if call.tool == "Monitor" {
                result.status = CallStatus::Unfinished;
            }
            result
        }
        ToolAction::Change { files } => {
            for file in files.iter_mut().filter(|file| matches!(file.edit, Edit::Write(_))) {
                file.prior = prior(&response.object());
            }
            CallResult::default()
        }
        // Redaction learns the secrets of such a file, and keeps none of its text.
        ToolAction::Read { path } if may_hold_credentials(&path.to_string_lossy()) => {
            let file = response.object().get("file");
            let output = content_text(if file.is_null() { response } else { file });
            CallResult { output, ..CallResult::default() }
        }
        ToolAction::Read { .. } => CallResult::default(),
        _ => CallResult { output: content_text(response), ..CallResult::default() },
    }
}

/// The result of a call that ended in an error, from the text that the model was given.
pub fn failure(text: String) -> CallResult {
    let ending = ENDINGS.iter().find(|(start, _)| text.starts_with(start));
    let status = ending.map_or(CallStatus::Failed, |(_, status)| *status);
    let output = match status {
        CallStatus::Rejected => {
            let words = text.split_once("the user said:").map_or("", |(_, words)| words);
            // The client adds a hint of its own for the model.
            words
                .split("Note: The user's next message")
                .next()
                .unwrap_or_default()
                .trim()
                .to_owned()
        }
        _ => text,
    };
    CallResult { status, output, ..CallResult::default() }
}

fn known_action(tool: &str, input: Json, cwd: &Path) -> Option<ToolAction> {
    let input = input.object();
    let path = |key| Some(cwd.join(input.get(key).string()?));
    let change = |key, edit| {
        let file = FileEdit { path: path(key)?, edit, prior: Prior::Unknown };
        Some(ToolAction::Change { files: vec![file] })
    };
    match tool {
        "Bash" | "PowerShell" | "Monitor" => {
            Some(ToolAction::Run { command: input.get("command").string()? })
        }
        // It is judged as the git commands that it stands for.
        "ExitWorktree" if input.get("action").text() == "remove" => {
            let command = if input.get("discard_changes").is_true() {
                r#"git worktree remove --force "$(git rev-parse --show-toplevel)"; git branch -D "$(git branch --show-current)""#
            } else {
                r#"git worktree remove "$(git rev-parse --show-toplevel)""#
            };
            Some(ToolAction::Run { command: command.to_owned() })
        }
        "Read" => Some(ToolAction::Read { path: path("file_path")? }),
        "Write" => change("file_path", Edit::Write(input.get("content").text())),
        "Edit" => change("file_path", Edit::Replace(vec![replacement(&input)])),
        "MultiEdit" => {
            let edits = input.get("edits").items().into_iter();
            change("file_path", Edit::Replace(edits.map(|it| replacement(&it.object())).collect()))
        }
        "NotebookEdit" => {
            let deletes_cell = input.get("edit_mode").text() == "delete";
            let added = if deletes_cell { String::new() } else { input.get("new_source").text() };
            change("notebook_path", Edit::Insert(added))
        }
        _ => None,
    }
}

fn command_result(response: &Object) -> CallResult {
    let mut output = response.get("stdout").text();
    let errors = response.get("stderr").text();
    if !output.is_empty() && !errors.is_empty() {
        output.push('\n');
    }
    output.push_str(&errors);
    let unfinished =
        response.get("interrupted").is_true() || !response.get("backgroundTaskId").is_null();
    let changed = response.get("bashEditDiff").object().get("changedFiles").items();
    CallResult {
        status: if unfinished { CallStatus::Unfinished } else { CallStatus::Succeeded },
        output,
        whole_output: response.get("persistedOutputPath").string().map(Into::into),
        commit: response.get("gitOperation").object().get("commit").object().get("sha").string(),
        changed: changed.into_iter().filter_map(Json::string).map(PathBuf::from).collect(),
        background: response.get("backgroundTaskId").string().or(response.get("taskId").string()),
    }
}

fn prior(response: &Object) -> Prior {
    // `originalFile` is also null when the earlier content was too large to report.
    match response.get("originalFile").string() {
        _ if response.get("type").text() == "create" => Prior::Absent,
        Some(text) => Prior::Text(text),
        None => Prior::Unknown,
    }
}
