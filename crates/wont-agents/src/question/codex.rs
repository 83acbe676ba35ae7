//! One question through `codex exec`, which has no single switch for its tools.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{Answerer, Printed, Question};
use crate::codex::Codex;

const SETTINGS: &str = "approval_policy=never web_search=disabled notify=[] project_doc_max_bytes=0 \
    skills.include_instructions=false include_environment_context=false include_permissions_instructions=false \
    agents.enabled=false tools.experimental_request_user_input.enabled=false";
const FEATURES: &str = "hooks shell_tool view_image apps plugins multi_agent multi_agent_v2 memories goals \
    image_generation sleep_tool shell_snapshot";

impl Answerer for Codex {
    fn title(&self) -> &'static str {
        "Codex"
    }

    fn find(&self, _home: &Path) -> Option<PathBuf> {
        which::which("codex").ok()
    }

    fn command(&self, program: &Path, question: &Question<'_>) -> io::Result<Command> {
        let query = |args: &[&str]| -> io::Result<Value> {
            let output = question.command(program).args(args).stdin(Stdio::null()).output()?;
            serde_json::from_slice(&output.stdout).map_err(|_| {
                let errors = String::from_utf8_lossy(&output.stderr);
                io::Error::other(format!("`codex {}` failed: {}", args.join(" "), errors.trim()))
            })
        };
        // Some tools come with the model, and only its entry in the catalogue takes them away.
        let mut catalogue = query(&["debug", "models"])?;
        for model in catalogue["models"].as_array_mut().into_iter().flatten() {
            model["tool_mode"] = json!("direct");
            model["apply_patch_tool_type"] = Value::Null;
            model["experimental_supported_tools"] = json!([]);
            model["supports_search_tool"] = json!(false);
        }
        let servers = query(&["mcp", "list", "--json"])?;
        let servers = servers.as_array().into_iter().flatten();
        let servers = Vec::from_iter(servers.map(|it| format!("{}={{enabled=false}}", it["name"])));
        let file = |name: &str, text: &str| {
            io::Result::Ok(json!(question.file(name, text)?.to_string_lossy()))
        };
        let own = [
            format!("mcp_servers={{{}}}", servers.join(",")),
            format!("model_catalog_json={}", file("models.json", &catalogue.to_string())?),
            format!("model_instructions_file={}", file("role.md", question.role)?),
        ];
        let features = FEATURES.split_whitespace().map(|name| format!("features.{name}=false"));
        let settings = SETTINGS.split_whitespace().map(str::to_owned).chain(features).chain(own);
        let mut command = question.command(program);
        command.args([
            "exec",
            "--ephemeral",
            "--skip-git-repo-check",
            "--sandbox=read-only",
            "--json",
        ]);
        command.arg("--output-schema").arg(question.file("schema.json", question.schema)?);
        command.args(settings.flat_map(|setting| ["-c".to_owned(), setting])).arg("-");
        command.env("CODEX_EXEC_SERVER_URL", "none");
        Ok(command)
    }

    fn read(&self, printed: &Printed<'_>) -> Result<String, String> {
        let mut events = printed.output.lines().rev().flat_map(serde_json::from_str::<Value>);
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let ending = events.find_map(|event| match event["type"].as_str()? {
            "turn.failed" => Some(Err(text(&event["error"]["message"]))),
            _ => {
                (event["item"]["type"] == "agent_message").then(|| Ok(text(&event["item"]["text"])))
            }
        });
        ending.unwrap_or_else(|| Err(printed.last_error()))
    }
}
