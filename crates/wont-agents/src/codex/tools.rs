//! Tool calls and their results, under the names of hooks and of transcripts old and new.

use std::path::Path;

use wont_core::event::{CallResult, CallStatus, FileEdit, ToolAction, ToolCall};

use crate::json::{Json, Object};
use crate::patch;
use crate::tools::{content_text, own_or_other, shell_name};

/// How the client words a call that did not run or did not finish, by the start of its text.
const ENDINGS: [(&str, CallStatus); 9] = [
    ("Command blocked by PreToolUse hook", CallStatus::Blocked),
    ("Tool call blocked by PreToolUse hook", CallStatus::Blocked),
    ("exec command rejected by user", CallStatus::Rejected),
    ("patch rejected by user", CallStatus::Rejected),
    ("patch rejected", CallStatus::Blocked),
    ("aborted", CallStatus::Unfinished),
    ("apply_patch verification failed", CallStatus::Failed),
    ("exec_command failed", CallStatus::Failed),
    ("write_stdin failed", CallStatus::Unfinished),
];

pub fn call(id: String, tool: String, input: Json, cwd: &Path) -> ToolCall {
    let fields = input.object();
    let action = match tool.as_str() {
        "Bash" | "exec_command" | "shell" | "shell_command" => {
            if let Some(line) = fields.get("cmd").string().or(command(fields.get("command"))) {
                return run(id, line, cwd);
            }
            None
        }
        "apply_patch" => {
            let text = [input, fields.get("command"), fields.get("input")].into_iter();
            let files = patch::edits(&text.map(Json::text).collect::<String>(), cwd);
            (!files.is_empty()).then_some(ToolAction::Change { files })
        }
        "view_image" => {
            fields.get("path").string().map(|it| ToolAction::Read { path: cwd.join(it) })
        }
        _ => None,
    };
    let action = action.unwrap_or_else(|| own_or_other(tool.strip_prefix("mcp__wont__"), input));
    ToolCall { id, tool, action }
}

/// A line for the shell, unless it is one that the client applies as a patch.
pub fn run(id: String, command: String, cwd: &Path) -> ToolCall {
    let (tool, action) = match patch_in(&command, cwd) {
        Some(files) => ("apply_patch".into(), ToolAction::Change { files }),
        None => (shell_name("Bash", cwd), ToolAction::Run { command }),
    };
    ToolCall { id, tool, action }
}

/// The edits of a line that is just `apply_patch <<EOF …`, perhaps after a `cd`.
fn patch_in(line: &str, cwd: &Path) -> Option<Vec<FileEdit>> {
    let (head, body) = line.split_once('\n')?;
    let (start, marker) = head.split_once("<<")?;
    let words = shlex::split(start)?;
    let folder = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["apply_patch" | "applypatch"] => cwd.to_owned(),
        ["cd", folder, "&&", "apply_patch" | "applypatch"] => cwd.join(folder),
        _ => return None,
    };
    let [marker] = &shlex::split(marker)?[..] else { return None };
    let mut rest = body.lines().skip_while(|line| line != marker).skip(1);
    let is_alone = rest.all(|line| line.trim().is_empty());
    Some(patch::edits(body, &folder)).filter(|files| is_alone && !files.is_empty())
}

/// A line, or the arguments of a program, which is mostly a shell with a line.
pub fn command(command: Json) -> Option<String> {
    let words: Vec<String> = command.items().into_iter().map(Json::text).collect();
    match &words[..] {
        [] => command.string(),
        [program, patch] if program == "apply_patch" => Some(format!("{program} <<EOF\n{patch}")),
        [.., flag, line] if matches!(flag.as_str(), "-lc" | "-Command") => Some(line.clone()),
        [shell, flag, line] if shell.ends_with("sh") && flag == "-c" => Some(line.clone()),
        _ => shlex::try_join(words.iter().map(String::as_str)).ok(),
    }
}

/// A call's result, from the text that the model was given.
pub fn result(call: &ToolCall, text: &str) -> CallResult {
    if let Some((_, status)) = ENDINGS.iter().find(|(start, _)| text.starts_with(start)) {
        let output = if *status == CallStatus::Rejected { "" } else { text };
        return CallResult { status: *status, ..failure(output.to_owned()) };
    }
    let ToolOutput { exit_code, process, output } = ToolOutput::read(text);
    let status = match call.action {
        ToolAction::Run { .. } if process.is_some() => CallStatus::Unfinished,
        ToolAction::Run { .. } => status(exit_code),
        _ => status(exit_code.or(Some(0))),
    };
    let is_of_file = matches!(call.action, ToolAction::Change { .. } | ToolAction::Read { .. });
    let output = if is_of_file && status == CallStatus::Succeeded { String::new() } else { output };
    CallResult { status, output, ..CallResult::default() }
}

pub fn failure(output: String) -> CallResult {
    CallResult { status: CallStatus::Failed, output, ..CallResult::default() }
}

pub fn status(exit_code: Option<i64>) -> CallStatus {
    match exit_code {
        Some(0) => CallStatus::Succeeded,
        Some(_) => CallStatus::Failed,
        None => CallStatus::Unreported,
    }
}

/// Output, and what the client wrote above it.
pub struct ToolOutput {
    exit_code: Option<i64>,
    /// The client's number for a command that is still running.
    pub process: Option<String>,
    output: String,
}

impl ToolOutput {
    pub fn read(text: &str) -> Self {
        // Early versions wrapped it in JSON.
        let wrapped = Object::parse(text).unwrap_or_default();
        if let Ok(code) = wrapped.get("metadata").object().get("exit_code").source().parse() {
            let output = content_text(wrapped.get("output"));
            return Self { exit_code: Some(code), process: None, output };
        }
        let has_head =
            ["Chunk ID: ", "Wall time: ", "Exit code: "].iter().any(|it| text.starts_with(it));
        let (head, output) =
            text.split_once("\nOutput:").filter(|_| has_head).unwrap_or(("", text));
        let after = |label| head.lines().find_map(|line| line.strip_prefix(label));
        let code = after("Process exited with code ").or(after("Exit code: "));
        Self {
            exit_code: code.and_then(|code| code.parse().ok()),
            process: after("Process running with session ID ").map(str::to_owned),
            output: output.strip_prefix('\n').unwrap_or(output).to_owned(),
        }
    }
}
