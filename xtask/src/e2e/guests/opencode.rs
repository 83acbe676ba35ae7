//! OpenCode, here speaking the Messages API.

use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::Guest;
use crate::e2e::messages::MESSAGES;
use crate::e2e::model::{Dialect, Turn};
use crate::sandbox::Sandbox;

pub const OPENCODE: Guest = Guest {
    name: "opencode",
    package: "opencode-ai",
    version: "1.19.5",
    dialect: Dialect { stream, ..MESSAGES },
    settings: (".config/opencode/opencode.jsonc", "{\n  // Mine.\n  \"autoupdate\": false,\n}\n"),
    silencing: (".config/opencode/plugins/wont.js", "export {};\n"),
    consent: skip_download,
    aim,
};

/// Before it loads a plugin the client fetches a library for plugins, which Wont's does not use.
/// Without a network it waits a minute for that, as `wont install` tells the user.
fn skip_download(sandbox: &Sandbox) -> Result<()> {
    let folder = sandbox.home.join(".config/opencode");
    let package = json!({"dependencies": {"@opencode-ai/plugin": OPENCODE.version}});
    sandbox.write(folder.join("package.json"), &package.to_string())?;
    sandbox
        .write(folder.join("package-lock.json"), &json!({"packages": {"": package}}).to_string())?;
    Ok(std::fs::create_dir(folder.join("node_modules"))?)
}

fn aim(command: &mut Command, address: &str) {
    let options = json!({"baseURL": format!("{address}/v1"), "apiKey": "made-up-key"});
    let config = json!({
        "provider": {"anthropic": {"options": options, "models": {"script": {}}}},
        "model": "anthropic/script",
        "permission": "allow",
    });
    command.env("OPENCODE_CONFIG_CONTENT", config.to_string());
    command.env("OPENCODE_DISABLE_MODELS_FETCH", "1");
    // With no earlier session it starts one.
    command.args(["run", "--continue"]);
}

fn stream(turn: &Turn, model: &Value) -> String {
    let Turn::Call(calls) = turn else { return (MESSAGES.stream)(turn, model) };
    let call = |(tool, input): &(String, Value)| match tool.as_str() {
        "Bash" => ("bash".into(), json!({"command": input["command"], "description": "Run"})),
        "Write" => {
            ("write".into(), json!({"filePath": input["file_path"], "content": input["content"]}))
        }
        "Read" => ("read".into(), json!({"filePath": input["file_path"]})),
        "Grep" | "Task" => (tool.to_lowercase(), input.clone()),
        own => (format!("wont_{own}"), input.clone()),
    };
    (MESSAGES.stream)(&Turn::Call(calls.iter().map(call).collect()), model)
}
