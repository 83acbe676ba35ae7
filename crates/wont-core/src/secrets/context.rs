//! Secrets that only their place gives away: the output of `echo $DB_PASSWORD`, an edit of `.env`,
//! or what a browser tool types into a password field.

use serde_json::Value;
use wont_shell::listed;

use super::files::{holds_settings, may_hold_credentials};
use super::learn::{Holds, is_unmistakable};
use super::{Found, MARKER, names, reveals, values};
use crate::event::{CallResult, Edit, FileEdit, Prior, ToolAction, ToolCall};

/// Lines that say why there is no secret in the output.
const FAILURES: [&str; 4] =
    ["Exit code ", "No such file or directory", "command not found", "Permission denied"];
/// The keys under which a tool takes text to enter, and those that describe where it goes.
const ENTERED: &str = "text value values input keys content string";
const DESCRIBING: &str =
    "element selector locator name label field type placeholder target description id key";
const SECRET_FIELDS: &str = "pin otp totp cvv cvc passcode";

impl Found {
    /// Hides what the call's command or path marks as secret.
    pub fn in_call(&mut self, call: &mut ToolCall, result: Option<&mut CallResult>) {
        let output_holds = match &mut call.action {
            ToolAction::Run { command } => self.in_line(command),
            ToolAction::Read { path } => file_holds(&path.to_string_lossy()),
            ToolAction::Other { input } => self.in_arguments(&call.tool, input),
            ToolAction::Own { .. } => None,
            ToolAction::Change { files } => {
                let mut holds = None;
                for file in files {
                    if self.in_edit(file) {
                        holds = Some(Holds::Anything);
                    }
                }
                holds
            }
        };
        // The result of a call that never ran is the user's words, or a rule's.
        let Some(result) = result else { return };
        if result.status.never_ran() {
            return;
        }
        match call.action {
            ToolAction::Run { .. } => self.in_shell_errors(&result.output),
            ToolAction::Other { .. } => self.note_secret_fields(&result.output),
            _ => {}
        }
        if let Some(holds) = output_holds {
            self.note_background_task(result);
            self.in_output(&mut result.output, holds);
        }
    }

    /// Notes the secrets that the line gives to a command or writes into credential files.
    pub fn in_command(&mut self, line: &str) {
        self.in_line(line);
    }

    /// The same, and returns what its output holds if it prints a secret.
    fn in_line(&mut self, line: &str) -> Option<Holds> {
        let handling = reveals::handling(line);
        for (text, holds) in &handling.written {
            self.learn(text, *holds);
        }
        handling.prints
    }

    /// Returns whether the file may hold credentials.
    fn in_edit(&mut self, file: &mut FileEdit) -> bool {
        let path = file.path.to_string_lossy();
        let mut texts = Vec::new();
        match &mut file.edit {
            Edit::Write(text) | Edit::Insert(text) => texts.push(text),
            Edit::Replace(replacements) => {
                for replacement in replacements {
                    texts.extend([&mut replacement.old, &mut replacement.new]);
                }
            }
            Edit::Delete => {}
        }
        if let Prior::Text(text) = &mut file.prior {
            texts.push(text);
        }
        let holds_credentials = may_hold_credentials(&path);
        for text in texts {
            if holds_credentials {
                self.in_credential_file(&path, text);
            } else if holds_settings(&path) && is_unmistakable(text) {
                // An edit of the value alone leaves out the name that would mark it.
                self.add_certain(text);
            }
        }
        holds_credentials
    }

    /// A shell that reads `.env` takes the rest of a value with a blank in it for a command.
    fn in_shell_errors(&mut self, output: &str) {
        for (end, _) in output.match_indices(": command not found") {
            let line = output[..end].rsplit('\n').next().unwrap_or_default();
            if let Some((place, word)) = line.rsplit_once(": ")
                && place.split(": ").any(may_hold_credentials)
            {
                self.learn(word, Holds::Settings);
            }
        }
    }

    /// Keeps the names of variables, and hides the rest.
    pub fn in_credential_file(&mut self, path: &str, text: &mut String) {
        self.learn(text, Holds::of_file(path));
        let mut hidden = String::new();
        for whole in text.split_inclusive('\n') {
            let line = whole.trim_end();
            let start = variable_name(line).map_or(0, str::len);
            let value = line[start..].trim_matches([' ', '"', '\'']);
            let is_setting = start > 0 && value.len() <= 5 && value.parse::<u32>().is_ok();
            if is_setting || values::is_keyword(value) || !value.contains(char::is_alphanumeric) {
                hidden.push_str(whole);
            } else {
                hidden.extend([&line[..start], MARKER, &whole[line.len()..]]);
            }
        }
        *text = hidden;
    }

    fn in_output(&mut self, output: &mut String, holds: Holds) {
        self.learn(output, holds);
        let mut kept: Vec<&str> = Vec::new();
        for line in output.lines().filter(|line| !line.trim().is_empty()) {
            if FAILURES.iter().any(|failure| line.contains(failure)) {
                kept.push(line);
            } else if kept.last() != Some(&MARKER) {
                kept.push(MARKER);
            }
        }
        *output = kept.join("\n");
    }

    /// Notes what a tool enters into a secret field, and returns what its output holds if it
    /// fetches a secret.
    fn in_arguments(&mut self, tool: &str, input: &mut String) -> Option<Holds> {
        let mut arguments = serde_json::from_str::<Value>(input).ok()?;
        if self.in_fields(&mut arguments) {
            *input = arguments.to_string();
        }
        let action = tool.rsplit("__").next().unwrap_or(tool);
        let is_getter = ["get", "read", "reveal", "access"].iter().any(|it| action.starts_with(it));
        if is_getter && names::is_secret(action.trim_end_matches("_value")) {
            return Some(Holds::Secret);
        }
        let argument = |key: &str| arguments[key].as_str();
        if ["task_id", "bash_id"].into_iter().filter_map(argument).any(|id| self.is_secret_task(id))
        {
            return Some(Holds::Anything);
        }
        let mut paths = ["path", "file_path", "filePath", "glob"].into_iter().filter_map(argument);
        let holds = paths.find_map(file_holds)?;
        // A search may answer with the names of files, or with counts.
        Some(if argument("pattern").is_some() { Holds::Settings } else { holds })
    }

    /// Returns whether it hid anything.
    fn in_fields(&mut self, value: &mut Value) -> bool {
        let mut has_hidden = false;
        match value {
            Value::Array(items) => {
                for item in items {
                    has_hidden |= self.in_fields(item);
                }
            }
            Value::Object(fields) => {
                let is_secret = fields.iter().any(|(key, it)| {
                    let text = it.as_str().unwrap_or_default();
                    (listed(DESCRIBING, key) && describes_secret_field(text))
                        || (listed("uid ref", key) && self.is_secret_field(text))
                });
                for (key, field) in fields {
                    match field {
                        Value::String(text)
                            if is_secret && listed(ENTERED, key) && !text.contains('\n') =>
                        {
                            self.add_certain(text);
                            *text = MARKER.to_owned();
                            has_hidden = true;
                        }
                        _ => has_hidden |= self.in_fields(field),
                    }
                }
            }
            _ => {}
        }
        has_hidden
    }
}

fn file_holds(path: &str) -> Option<Holds> {
    may_hold_credentials(path).then(|| Holds::of_file(path))
}

/// The `export NAME=` at the start of a line. A bare value may hold a `=` too, but seldom after
/// capitals alone.
fn variable_name(line: &str) -> Option<&str> {
    let (start, _) = line.split_once('=')?;
    let name = start.trim().trim_start_matches("export ");
    let is_name = name.starts_with(|first: char| first.is_ascii_uppercase())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        && !values::looks_random(name);
    is_name.then(|| &line[..=start.len()])
}

/// `Password textbox`, `input[type=password]`, `#api-key`
pub(super) fn describes_secret_field(description: &str) -> bool {
    let description = description.to_lowercase();
    let words: Vec<&str> =
        description.split(|letter: char| !letter.is_alphanumeric()).take(12).collect();
    let is_secret = |word: &&str| listed(SECRET_FIELDS, word) || names::is_secret(word);
    description.len() <= 120
        && (words.iter().any(is_secret)
            || words.windows(2).any(|pair| names::is_secret(&pair.join("_")))
            || super::languages::WORDS.iter().any(|word| description.contains(word)))
}
