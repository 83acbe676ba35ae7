//! Starting the client with nobody attending, and following what it does.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use wont_core::event::ToolCall;

use super::setup::Client;
use super::tools;
use crate::json::{Json, Object};
use crate::tools::content_text;

pub struct Launch<'a> {
    /// Added to the system prompt.
    pub instructions: &'a str,
    /// The folders that file tools may write to besides the working one.
    pub writable: &'a [&'a Path],
    pub max_turns: u32,
    pub max_cost: Option<f64>,
    pub model: Option<&'a str>,
    /// Permission rules to allow besides edits and the shell.
    pub allowed: &'a [String],
}

impl Launch<'_> {
    /// A command that reads its task on standard input and writes lines for [`Progress`].
    ///
    /// Edits and the shell need no prompt, since no task gets done without them. Permissions are
    /// not bypassed: the user's deny rules and the client's protected paths hold, and every other
    /// tool that would prompt is refused.
    pub fn command(&self, client: &Client) -> Command {
        let mut command = Command::new(client.program());
        command.args(["--print", "--verbose", "--output-format=stream-json"]);
        command.args(["--permission-mode=acceptEdits", "--allowedTools=Bash"]);
        command.args(self.allowed.iter().map(|rule| format!("--allowedTools={rule}")));
        command.arg(format!("--max-turns={}", self.max_turns));
        command.args(self.max_cost.map(|dollars| format!("--max-budget-usd={dollars}")));
        command.args(self.model.map(|model| format!("--model={model}")));
        command.arg(format!("--append-system-prompt={}", self.instructions));
        command.arg("--add-dir").args(self.writable);
        command
    }
}

/// How the client said that it ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    OutOfTurns,
    OutOfBudget,
    Failed,
}

/// What the client has reported so far. It is gathered line by line, so that a run that is cut
/// short still has a summary.
#[derive(Debug, Default)]
pub struct Progress {
    pub session: Option<String>,
    pub tool_calls: usize,
    /// The calls that never ran, each with the reason that the model was given.
    pub refused: Vec<(ToolCall, String)>,
    /// The agent's last words, or the client's error.
    pub reply: String,
    pub cost_usd: Option<f64>,
    pub ending: Option<Ending>,
    pending: HashMap<String, ToolCall>,
}

impl Progress {
    pub fn read(&mut self, line: &str) {
        let Ok(event) = Object::parse(line) else { return };
        self.session = event.get("session_id").string().or(self.session.take());
        if event.get("type").text() == "result" {
            return self.end(&event);
        }
        let of_agent =
            event.get("type").text() == "assistant" && event.get("parent_tool_use_id").is_null();
        for block in event.get("message").object().get("content").items() {
            let block = block.object();
            let text = |key| block.get(key).text();
            match text("type").as_str() {
                "text" if of_agent => self.reply = text("text"),
                "tool_use" => {
                    self.tool_calls += 1;
                    let call =
                        tools::call(text("id"), text("name"), block.get("input"), "".as_ref());
                    self.pending.insert(call.id.clone(), call);
                }
                "tool_result" => {
                    let call = self.pending.remove(&text("tool_use_id"));
                    if let Some(call) = call.filter(|call| was_refused(&event, &call.id)) {
                        let said = content_text(block.get("content"));
                        let reason = said.split_once(" hook error: ").map_or(&*said, |it| it.1);
                        self.refused.push((call, reason.to_owned()));
                    }
                }
                _ => {}
            }
        }
    }

    fn end(&mut self, result: &Object) {
        self.cost_usd = result.get("total_cost_usd").source().parse().ok();
        let ending = match result.get("subtype").text().as_str() {
            "error_max_turns" => Ending::OutOfTurns,
            "error_max_budget_usd" => Ending::OutOfBudget,
            // An API error arrives as a success with this flag.
            "success" if !result.get("is_error").is_true() => Ending::Finished,
            _ => Ending::Failed,
        };
        let error = result.get("errors").items().first().and_then(|it| it.string());
        let said = result.get("result").string().or(error.filter(|_| ending == Ending::Failed));
        if let Some(said) = said.filter(|it| !it.is_empty()) {
            self.reply = said;
        }
        self.ending = Some(ending);
    }
}

/// The result's text does not always show it: a hook's reason may come bare.
fn was_refused(event: &Object, call: &str) -> bool {
    event.get("tool_result_meta").items().into_iter().map(Json::object).any(|meta| {
        meta.get("id").text() == call
            && meta.get("permission_decision").object().get("decision").text() == "reject"
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn tells_refusals_from_failures() {
        let mut progress = Progress::default();
        for (id, error, decision) in [
            ("a", "PreToolUse:Bash hook error: No push.", "reject"),
            ("b", "Exit code 1", "accept"),
        ] {
            let call = json!({"type": "tool_use", "id": id, "name": "Bash"});
            let result = json!({
                "type": "tool_result", "tool_use_id": id, "is_error": true, "content": error,
            });
            let meta = json!([{"id": id, "permission_decision": {"decision": decision}}]);
            let event = json!({"message": {"content": [call, result]}, "tool_result_meta": meta});
            progress.read(&event.to_string());
        }
        let refused: Vec<_> = progress.refused.iter().map(|(it, why)| (&*it.id, &**why)).collect();
        assert_eq!((progress.tool_calls, refused), (2, vec![("a", "No push.")]));
    }

    #[test]
    fn an_api_error_is_no_success() {
        let mut progress = Progress::default();
        progress.read("not JSON");
        progress.read(r#"{"type":"result","subtype":"success","is_error":true,"result":"401"}"#);
        assert_eq!((progress.ending, &*progress.reply), (Some(Ending::Failed), "401"));
    }
}
