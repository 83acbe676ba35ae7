//! Just enough of an MCP client to call Wont's tools.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Bench;

pub struct Server {
    process: Child,
    answers: BufReader<ChildStdout>,
    requests: u64,
}

impl Server {
    pub fn start(bench: &Bench) -> Result<Self> {
        let mut command = bench.command();
        let mut process =
            command.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(process.stdout.take().context("no output pipe")?);
        let mut server = Self { process, answers, requests: 0 };
        let client = json!({"name": "xtask", "version": "0"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        server.request("initialize", hello)?;
        server.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(server)
    }

    /// The result of a call that must succeed, as JSON text.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String> {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
        ensure!(result["isError"] != true, "{tool}: {result}");
        Ok(result.to_string())
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.requests += 1;
        self.send(
            &json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}),
        )?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        let mut answer: Value = serde_json::from_str(&line).context("the server gave no answer")?;
        ensure!(answer["error"].is_null(), "{method}: {answer}");
        Ok(answer["result"].take())
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        let input = self.process.stdin.as_mut().context("no input pipe")?;
        Ok(input.write_all(format!("{message}\n").as_bytes())?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes the server's input, which ends it.
        let _ = self.process.wait();
    }
}
