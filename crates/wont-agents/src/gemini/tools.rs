//! Tool calls and their results, which hooks and transcripts spell much the same.

use std::path::PathBuf;

use serde_json::Value;
use wont_core::event::{
    CallResult, CallStatus, Edit, FileEdit, Prior, Replacement, ToolAction, ToolCall,
};
use wont_core::secrets::may_hold_credentials;
use xxhash_rust::xxh3::xxh3_64;

use crate::json::Json;
use crate::tools::{content_text, own_or_other, replacement, shell_name};

/// How the client words a call that did not run or did not finish, by the start of its text.
const ENDINGS: [(&str, CallStatus); 7] = [
    ("Tool execution blocked", CallStatus::Blocked),
    ("Tool execution denied by policy", CallStatus::Blocked),
    ("[Operation Cancelled] Reason: User denied", CallStatus::Rejected),
    ("[Operation Cancelled]", CallStatus::Unfinished),
    ("Command moved to background", CallStatus::Unfinished),
    ("Command was cancelled", CallStatus::Unfinished),
    ("Command was automatically cancelled", CallStatus::Unfinished),
];

/// What a call asks for. `cwd` becomes the folder in which it runs.
pub fn call(tool: String, input: Json, cwd: &mut PathBuf) -> ToolCall {
    let action = known_action(&tool, input, cwd)
        .unwrap_or_else(|| own_or_other(tool.strip_prefix("mcp_wont_"), input));
    // A hook is not told the call's id, so both it and the transcript go by the arguments.
    let mut arguments: Value = serde_json::from_str(input.source()).unwrap_or_default();
    arguments.sort_all_objects();
    let id = format!("{tool}-{:016x}", xxh3_64(arguments.to_string().as_bytes()));
    let tool = if matches!(action, ToolAction::Run { .. }) { shell_name(&tool, cwd) } else { tool };
    ToolCall { id, tool, action }
}

/// The result, from what the model and the user were shown. A file's earlier text is noted in `call`.
pub fn result(call: &mut ToolCall, content: Json, display: Json, has_failed: bool) -> CallResult {
    let text = without_hook_context(&content_text(content));
    let text = text.trim().trim_start_matches("<untrusted_context>");
    let text = text.trim_end_matches("</untrusted_context>").trim();
    let ending = ENDINGS.iter().find(|(start, _)| text.starts_with(start));
    let plain = if has_failed { CallStatus::Failed } else { CallStatus::Succeeded };
    let (status, output) = match (&mut call.action, ending) {
        // Redaction learns the secrets of such a file, and keeps none of its text.
        (ToolAction::Read { path }, _) if may_hold_credentials(&path.to_string_lossy()) => {
            (plain, text)
        }
        (ToolAction::Read { .. }, _) if !has_failed => (plain, ""),
        (_, Some((_, CallStatus::Rejected))) => (CallStatus::Rejected, ""),
        (_, Some((_, status))) => (*status, text),
        (ToolAction::Run { .. }, _) if !has_failed => command_result(text),
        (ToolAction::Change { files }, _) if !has_failed => {
            let diff = display.object();
            for file in files.iter_mut().filter(|file| matches!(file.edit, Edit::Write(_))) {
                file.prior = match diff.get("originalContent").string() {
                    _ if diff.get("isNewFile").is_true() => Prior::Absent,
                    earlier => earlier.map_or(Prior::Unknown, Prior::Text),
                };
            }
            (plain, "")
        }
        _ => (plain, text),
    };
    CallResult { status, output: output.to_owned(), ..CallResult::default() }
}

pub fn without_hook_context(text: &str) -> String {
    let mut parts = text.split("<hook_context>");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once("</hook_context>").map_or(part, |(_, rest)| rest));
    std::iter::once(first).chain(rest).collect()
}

fn known_action(tool: &str, input: Json, cwd: &mut PathBuf) -> Option<ToolAction> {
    let input = input.object();
    // Each second name is an earlier version's.
    let either = |name, old| input.get(name).string().or_else(|| input.get(old).string());
    let path = either("file_path", "absolute_path").map(|path| cwd.join(path));
    let edit = match tool {
        "run_shell_command" => {
            cwd.extend(either("dir_path", "directory").filter(|folder| !folder.is_empty()));
            return Some(ToolAction::Run { command: input.get("command").string()? });
        }
        "read_file" => return Some(ToolAction::Read { path: path? }),
        "write_file" => Edit::Write(input.get("content").text()),
        "replace" => {
            let all = input.get("allow_multiple").is_true();
            Edit::Replace(vec![Replacement { all, ..replacement(&input) }])
        }
        _ => return None,
    };
    Some(ToolAction::Change { files: vec![FileEdit { path: path?, edit, prior: Prior::Unknown }] })
}

/// The client's own lines come last, and name an exit code only when it is not 0. Earlier versions
/// wrote every line, and began with the command.
fn command_result(text: &str) -> (CallStatus, &str) {
    const LABELS: [&str; 5] =
        ["Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: (none)"];
    let mut status = CallStatus::Unreported;
    let mut output = text;
    for label in LABELS {
        let Some((before, last)) = output.rsplit_once('\n') else { break };
        let Some(value) = last.strip_prefix(label) else { continue };
        output = before;
        status = match label {
            "Signal: " | "Exit Code: " if !matches!(value, "0" | "(none)") => CallStatus::Failed,
            _ if status == CallStatus::Unreported => CallStatus::Succeeded,
            _ => status,
        };
    }
    let after_command = || Some(output.strip_prefix("Command: ")?.split_once("\nOutput: ")?.1);
    let output = output.strip_prefix("Output: ").or_else(after_command).unwrap_or(output);
    (status, if output == "(empty)" { "" } else { output })
}
