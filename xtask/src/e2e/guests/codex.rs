//! Codex CLI, and the Responses API that it speaks.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Guest;
use crate::e2e::model::{Dialect, Model, Request, Script, Turn, frames, serial};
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

/// The default model calls tools only from scripts.
pub const CODEX_IN_CODE_MODE: Guest = Guest {
    dialect: Dialect { stream: stream_scripts, ..CODEX.dialect },
    settings: (CODEX.settings.0, "# Mine.\n"),
    ..CODEX
};

fn aim(command: &mut Command, address: &str) {
    command.args(["exec", "--sandbox", "danger-full-access"]);
    use_model(command, address);
}

fn use_model(command: &mut Command, address: &str) {
    let provider = format!(r#"model_providers.script={{name="script",base_url="{address}/v1"}}"#);
    command.args(["-c", "model_provider=script", "-c", &provider]);
}

/// The server that the client's terminals share, here on pipes.
struct AppServer {
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl AppServer {
    fn start(mut command: Command) -> Result<Self> {
        command.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.stderr(Stdio::null()).spawn()?;
        let output = BufReader::new(process.stdout.take().context("no output pipe")?).lines();
        let mut server = Self { process, output };
        server.ask("initialize", &json!({"clientInfo": {"name": "test", "version": "1"}}))?;
        Ok(server)
    }

    fn ask(&mut self, method: &str, params: &Value) -> Result<Value> {
        let (id, input) = (serial("ask"), self.process.stdin.as_mut().context("no input pipe")?);
        writeln!(input, "{}", json!({"id": id, "method": method, "params": params}))?;
        let answer = self.wait_for("id", &id)?;
        answer.get("result").cloned().with_context(|| format!("{method} failed: {answer}"))
    }

    fn wait_for(&mut self, key: &str, value: &str) -> Result<Value> {
        let lines = self.output.by_ref();
        let mut messages = lines.map_while(|line| serde_json::from_str::<Value>(&line.ok()?).ok());
        messages.find(|message| message[key] == value).with_context(|| format!("no {value}"))
    }

    fn stop(self) -> Result<()> {
        let Self { mut process, output } = self;
        drop((process.stdin.take(), output));
        Ok(process.wait().map(drop)?)
    }
}

/// Plays each prompt in a session of its own. One server holds them all open until the end.
pub fn play_side_by_side(
    sandbox: &Sandbox,
    prompts: &[&str],
    turns: impl IntoIterator<Item = Turn>,
) -> Result<Vec<Request>> {
    let script = Script { main: turns.into_iter().collect(), ..Script::default() };
    let (model, _) = Model::speaking(&CODEX.dialect, script)?;
    let mut command = sandbox.command(CODEX.program()?);
    use_model(&mut command, &model.address());
    let mut server = AppServer::start(command)?;
    for prompt in prompts {
        let settings = json!({"sandbox": "danger-full-access", "approvalPolicy": "never"});
        let thread = server.ask("thread/start", &settings)?;
        let input = json!([{"type": "text", "text": prompt}]);
        server.ask("turn/start", &json!({"threadId": thread["thread"]["id"], "input": input}))?;
        server.wait_for("method", "turn/completed")?;
    }
    server.stop()?;
    Ok(model.finish()?.main)
}

/// Records the trust that `/hooks` would, for the hooks that the client itself lists.
fn trust_hooks(sandbox: &Sandbox) -> Result<()> {
    let mut server = AppServer::start(sandbox.command(CODEX.program()?))?;
    let answer = server.ask("hooks/list", &json!({}))?;
    server.stop()?;

    let listed = &answer["data"][0];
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
    stream_with(turn, |calls| calls.iter().map(|(tool, input)| call(tool, input)).collect())
}

fn stream_scripts(turn: &Turn, _: &Value) -> String {
    stream_with(turn, |calls| {
        let script: String = calls.iter().map(|(tool, input)| statement(tool, input)).collect();
        let id = serial("call");
        vec![json!({"type": "custom_tool_call", "name": "exec", "call_id": id, "input": script})]
    })
}

/// The same call as a line of a script. A refusal throws, and must not end the script.
fn statement(tool: &str, input: &Value) -> String {
    let item = call(tool, input);
    let prefix = item["namespace"].as_str().map(|it| format!("{it}__")).unwrap_or_default();
    let name = item["name"].as_str().unwrap_or_default();
    let argument = item["arguments"].as_str().map_or_else(|| item["input"].to_string(), Into::into);
    format!(
        "try {{ text(await tools.{prefix}{name}({argument})); }} catch (e) {{ text(String(e)); }}\n"
    )
}

fn stream_with(turn: &Turn, items_of: fn(&[(String, Value)]) -> Vec<Value>) -> String {
    let items = match turn {
        Turn::Say(text) => {
            let content = json!([{"type": "output_text", "text": text}]);
            vec![json!({"type": "message", "role": "assistant", "content": content})]
        }
        Turn::Call(calls) => items_of(calls),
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
