//! One question through `claude --print`.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::{Answerer, Printed, Question};
use crate::claude::Claude;
use crate::claude::setup::Client;

impl Answerer for Claude {
    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn find(&self, home: &Path) -> Option<PathBuf> {
        Client::find(home).map(|client| client.program().to_owned())
    }

    fn limits_cost(&self) -> bool {
        true
    }

    fn command(&self, program: &Path, question: &Question<'_>) -> io::Result<Command> {
        let mut command = question.command(program);
        command.args(["--print", "--output-format=json", "--tools", ""]);
        command.args(["--safe-mode", "--strict-mcp-config", "--no-session-persistence"]);
        command.arg(format!("--json-schema={}", question.schema));
        command.arg(format!("--max-budget-usd={}", question.max_cost));
        command.arg(format!("--system-prompt={}", question.role));
        // Or else `@/any/file` in an instruction file would send that file along.
        command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
        // Or else a wrong key is tried for three minutes.
        command.env("CLAUDE_CODE_MAX_RETRIES", "2");
        Ok(command)
    }

    fn read(&self, printed: &Printed<'_>) -> Result<String, String> {
        let mut lines = printed.output.lines().rev().flat_map(serde_json::from_str::<Value>);
        // With `verbose` in the settings, the result ends a list of messages.
        let last = lines.next().ok_or_else(|| printed.last_error())?;
        let result = last.as_array().and_then(|all| all.last()).unwrap_or(&last);
        let said = result["result"].as_str().or(result["errors"][0].as_str());
        let said = said.or(result["subtype"].as_str()).unwrap_or_default().to_owned();
        match &result["structured_output"] {
            Value::Null if result["is_error"] == true => Err(said),
            Value::Null => Ok(said),
            answer => Ok(answer.to_string()),
        }
    }
}
