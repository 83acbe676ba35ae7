//! Gemini CLI, and the API that it speaks.

use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::Guest;
use crate::e2e::model::{Dialect, Request, Turn};

pub const GEMINI: Guest = Guest {
    name: "gemini",
    package: "@google/gemini-cli",
    version: "0.72.0",
    dialect: Dialect { path: ":streamGenerateContent", read, stream },
    settings: (
        ".gemini/settings.json",
        "{\n  // Mine.\n  \"security\": {\"auth\": {\"selectedType\": \"gemini-api-key\"}},\n  \
        \"privacy\": {\"usageStatisticsEnabled\": false}\n}\n",
    ),
    silencing: ("shop/.gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#),
    consent: |_| Ok(()),
    aim,
};

fn aim(command: &mut Command, address: &str) {
    command.env("GOOGLE_GEMINI_BASE_URL", address).env("GEMINI_API_KEY", "made-up-key");
    command.env("GEMINI_CLI_TRUST_WORKSPACE", "true");
    command.args(["--yolo", "--model", "gemini-2.5-pro", "--prompt"]);
}

fn read(body: &Value) -> Result<Request> {
    Request::of(body, "contents", |message| message["role"] == "model")
}

fn stream(turn: &Turn, _: &Value) -> String {
    let call = |(tool, input): &(String, Value)| {
        let (name, args) = match tool.as_str() {
            "Bash" => ("run_shell_command".into(), input.clone()),
            "Write" => ("write_file".into(), input.clone()),
            "Read" => ("read_file".into(), input.clone()),
            "Grep" => (
                "grep_search".into(),
                json!({"pattern": input["pattern"], "dir_path": input["path"]}),
            ),
            own => (format!("mcp_wont_{own}"), input.clone()),
        };
        json!({"functionCall": {"name": name, "args": args}})
    };
    let parts = match turn {
        Turn::Say(text) => vec![json!({"text": text})],
        Turn::Call(calls) => calls.iter().map(call).collect(),
        Turn::Hang => Vec::new(),
    };
    let candidate = json!({"content": {"role": "model", "parts": parts}, "finishReason": "STOP"});
    format!("data: {}\n\n", json!({"candidates": [candidate]}))
}
