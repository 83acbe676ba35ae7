//! Learning, from the hook's events to upkeep and the review, on a clock that the tests set.

mod capture;
mod escalation;
mod lessons;
mod review;
mod simulation;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::agent_tools::tool;
use crate::sandbox::{Answer, Sandbox, call};

const NO_PYTHON: &str = "bash: python: command not found";

impl Sandbox {
    fn set_day(&mut self, day: i64) {
        let first: Timestamp = "2030-01-01T09:00:00Z".parse().unwrap();
        self.variables.retain(|(name, _)| *name != "WONT_NOW");
        self.variables
            .push(("WONT_NOW", (first + SignedDuration::from_hours(24 * day)).to_string()));
    }

    /// The project's one session of that day.
    fn start_day(&mut self, day: i64) -> Answer {
        self.set_day(day);
        let project = self.project.file_name().unwrap().display().to_string();
        self.start(&format!("{project}-{day}"))
    }

    /// A command in a batch of its own, which runs unless it is refused, and fails if there is an `error`.
    fn attempt(&self, command: &str, error: Option<&str>) -> Answer {
        let mut fields = call("Bash", json!({ "command": command }));
        let mut answer = self.hook("PreToolUse", &fields);
        if answer.decision != "deny" {
            fields["tool_response"] = json!({ "stdout": "" });
            fields["error"] = json!(format!("Exit code 1\n{}", error.unwrap_or_default()));
            let event = if error.is_some() { "PostToolUseFailure" } else { "PostToolUse" };
            answer.text += &self.hook(event, &fields).text;
        }
        self.end_batch();
        answer
    }

    /// The agent's `remember`, with the hook that follows it.
    fn agent_remembers(&self, note: Value) {
        let saved = tool(self, "remember", note.clone()).unwrap();
        let mut done = call("mcp__plugin_wont_wont__remember", note);
        done["tool_response"] = json!([{ "type": "text", "text": saved }]);
        self.hook("PostToolUse", &done);
    }

    /// The acts of a round of upkeep, after which another finds nothing to do.
    fn maintain(&self) -> Vec<String> {
        let changes = self.json(&["maintain"])["changes"].take();
        assert_eq!(self.json(&["maintain"])["changes"], json!({}));
        let projects = changes.as_object().unwrap().values();
        projects.flat_map(|acts| acts.as_object().unwrap().keys().cloned()).collect()
    }

    fn review_keys(&self) -> Vec<String> {
        let digest = self.json(&["review"]);
        digest["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["key"].as_str().unwrap().into())
            .collect()
    }

    fn confidence(&self, id: &str) -> f64 {
        self.json(&["show", id])["confidence"].as_f64().unwrap()
    }

    fn only_note(&self) -> String {
        let notes = self.json(&["list"]);
        assert_eq!(notes.as_array().unwrap().len(), 1, "{notes}");
        notes[0]["id"].as_str().unwrap().to_owned()
    }

    fn stumble_over_python(&self) -> Answer {
        let answer = self.attempt("python tool.py", Some(NO_PYTHON));
        self.attempt("python3 tool.py", None);
        answer
    }
}
