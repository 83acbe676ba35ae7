//! Secrets that only their place gives away: the output of `echo $DB_PASSWORD`, an edit of `.env`,
//! or what a browser tool types into a password field.

use std::path::Path;

use serde_json::Value;
use wont_shell::listed;

use super::files::may_hold_credentials;
use super::{Found, MARKER, names, reveals, values};
use crate::event::{CallResult, CallStatus, Edit, Prior, ToolAction, ToolCall};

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
        let is_output_secret = match &mut call.action {
            ToolAction::Run { command } => self.in_command(command),
            ToolAction::Read { path } => holds_credentials(path),
            ToolAction::Other { input } => self.in_arguments(&call.tool, input),
            ToolAction::Own { .. } => false,
            ToolAction::Change { files } => {
                let mut has_any = false;
                for file in files.iter_mut().filter(|file| holds_credentials(&file.path)) {
                    has_any = true;
                    match &mut file.edit {
                        Edit::Write(text) | Edit::Insert(text) => self.in_credential_file(text),
                        Edit::Replace(replacements) => {
                            for replacement in replacements {
                                self.in_credential_file(&mut replacement.old);
                                self.in_credential_file(&mut replacement.new);
                            }
                        }
                        Edit::Delete => {}
                    }
                    if let Prior::Text(text) = &mut file.prior {
                        self.in_credential_file(text);
                    }
                }
                has_any
            }
        };
        // The result of a call that never ran is the user's words, or a rule's.
        let has_run =
            |it: &&mut CallResult| !matches!(it.status, CallStatus::Blocked | CallStatus::Rejected);
        if let Some(result) = result.filter(|_| is_output_secret).filter(has_run) {
            self.in_output(&mut result.output);
        }
    }

    /// Notes what the line writes into credential files, and returns whether it prints a secret.
    pub fn in_command(&mut self, line: &str) -> bool {
        let handling = reveals::handling(line);
        for text in &handling.written {
            self.note_values(text);
        }
        handling.prints
    }

    /// Keeps the names of variables, and hides the rest.
    pub fn in_credential_file(&mut self, text: &mut String) {
        self.note_values(text);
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

    fn in_output(&mut self, output: &mut String) {
        self.note_values(output);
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

    /// Picks out the values in a text that is known to hold secrets.
    fn note_values(&mut self, text: &str) {
        let text = super::without_colour(text);
        for secret in super::merged(super::scan(&text)) {
            self.add_certain(&text[secret.range]);
        }
        let is_short = text.trim().lines().nth(2).is_none();
        for line in text.lines().map(|line| line.trim().trim_matches(['"', '\''])) {
            // A line of `.pgpass` ends in the password.
            if let Some(password) = line.splitn(5, ':').nth(4).filter(|_| !line.contains(' ')) {
                self.add_certain(password);
            } else if is_short
                && !line.contains(' ')
                && variable_name(line).is_none()
                && !values::is_path(line)
            {
                self.add_certain(line);
            }
            for word in line.split([' ', '\t', '"', '\'', '=', ':', ',']) {
                let is_varied = values::is_real_password(word) && !word.contains(['/', '.']);
                if is_varied || values::is_drawn_token(word) {
                    self.add_certain(word);
                }
            }
        }
    }

    /// Notes what a tool enters into a secret field, and returns whether it fetches a secret.
    fn in_arguments(&mut self, tool: &str, input: &mut String) -> bool {
        let Ok(mut arguments) = serde_json::from_str::<Value>(input) else { return false };
        if self.in_fields(&mut arguments) {
            *input = arguments.to_string();
        }
        let action = tool.rsplit("__").next().unwrap_or(tool);
        let is_getter = ["get", "read", "reveal", "access"].iter().any(|it| action.starts_with(it));
        let mut paths = ["path", "file_path", "filePath", "glob"]
            .into_iter()
            .filter_map(|key| arguments[key].as_str());
        (is_getter && names::is_secret(action.trim_end_matches("_value")))
            || paths.any(may_hold_credentials)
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
                    listed(DESCRIBING, key) && it.as_str().is_some_and(describes_secret_field)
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

fn holds_credentials(path: &Path) -> bool {
    may_hold_credentials(&path.to_string_lossy())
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
fn describes_secret_field(description: &str) -> bool {
    let description = description.to_lowercase();
    let words: Vec<&str> =
        description.split(|letter: char| !letter.is_alphanumeric()).take(12).collect();
    let is_secret = |word: &&str| listed(SECRET_FIELDS, word) || names::is_secret(word);
    description.len() <= 120
        && (words.iter().any(is_secret)
            || words.windows(2).any(|pair| names::is_secret(&pair.join("_")))
            || super::languages::WORDS.iter().any(|word| description.contains(word)))
}
