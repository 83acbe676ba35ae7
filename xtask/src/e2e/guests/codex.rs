//! Codex CLI, and the Responses API that it speaks.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Guest;
use crate::e2e::model::{Dialect, Request, Turn, frames, serial};
use crate::sandbox::Sandbox;

pub const CODEX: Guest = Guest {
    name: "codex",
    package: "@openai/codex",
    version: "0.177.4",
    dialect: Dialect { path: "/responses", read, stream },
    settings: (".codex/config.toml", "# Mine.\nmodel = \"gpt-5.5\"\n"),
    silencing: (".codex/config.toml", "[features]\nhooks = false\n"),
    consent: trust_hooks,
    aim,
};

fn aim(command: &mut Command, address: &str) {
    let provider = format!(r#"model_providers.script={{name="script",base_url="{address}/v1"}}"#);
    command.args(["exec", "--sandbox", "danger-full-access", "-c", "model_provider=script"]);
    command.args(["-c", &provider]);
}

/// Records the trust that `/hooks` would, for the hooks that the client itself lists.
fn trust_hooks(sandbox: &Sandbox) -> Result<()> {
    let mut server = sandbox.command(CODEX.program()?);
    server.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = server.spawn()?;
    let client = json!({"clientInfo": {"name": "test", "version": "1"}});
    let mut input = server.stdin.take().context("no input pipe")?;
    writeln!(input, "{}", json!({"id": 1, "method": "initialize", "params": client}))?;
    writeln!(input, "{}", json!({"id": 2, "method": "hooks/list", "params": {}}))?;
    let lines = BufReader::new(server.stdout.take().context("no output pipe")?).lines();
    let mut messages = lines.map_while(|line| serde_json::from_str::<Value>(&line.ok()?).ok());
    let answer = messages.find(|message| message["id"] == 2).context("no list of hooks")?;
    drop((input, messages));
    server.wait()?;

    let listed = &answer["result"]["data"][0];
    anyhow::ensure!(listed["warnings"] == json!([]), "the client warns of {}", listed["warnings"]);
    let file = sandbox.home.join(CODEX.settings.0);
    let mut config = sandbox.read(&file).unwrap_or_default();
    for hook in listed["hooks"].as_array().context("no hooks")? {
        config +=
            &format!("\n[hooks.state.{}]\ntrusted_hash = {}\n", hook["key"], hook["currentHash"]);
    }
    sandbox.write(file, &config)
}

fn read(body: &Value) -> Result<Request> {
    let is_answer = |item: &Value| item["role"] == "assistant" || item["name"].is_string();
    Request::of(body, "input", is_answer)
}

fn stream(turn: &Turn, _: &Value) -> String {
    let items = match turn {
        Turn::Say(text) => {
            let content = json!([{"type": "output_text", "text": text}]);
            vec![json!({"type": "message", "role": "assistant", "content": content})]
        }
        Turn::Call(calls) => calls.iter().map(|(tool, input)| call(tool, input)).collect(),
        Turn::Hang => Vec::new(),
    };
    let response = json!({"id": serial("resp")});
    let mut events = vec![json!({"type": "response.created", "response": response})];
    events.extend(
        items.iter().map(|item| json!({"type": "response.output_item.done", "item": item})),
    );
    events.push(json!({"type": "response.completed", "response": response}));
    frames(&events)
}

fn call(tool: &str, input: &Value) -> Value {
    let text = |key: &str| input[key].as_str().unwrap_or_default();
    let mut item = match tool {
        "Bash" => {
            let arguments = json!({"cmd": input["command"], "yield_time_ms": 30_000}).to_string();
            json!({"type": "function_call", "name": "exec_command", "arguments": arguments})
        }
        "Write" => {
            let lines: String =
                text("content").lines().flat_map(|line| ["+", line, "\n"]).collect();
            let file = text("file_path");
            let patch = format!("*** Begin Patch\n*** Add File: {file}\n{lines}*** End Patch\n");
            json!({"type": "custom_tool_call", "name": "apply_patch", "input": patch})
        }
        own => {
            let arguments = input.to_string();
            json!({"type": "function_call", "namespace": "mcp__wont", "name": own, "arguments": arguments})
        }
    };
    item["call_id"] = json!(serial("call"));
    item
}
