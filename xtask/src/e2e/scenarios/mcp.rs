//! Any MCP client gets the four tools.

use std::path::PathBuf;

use serde_json::Value;

use super::prelude::*;
use crate::sandbox::succeed;
use crate::toolchain;

scenarios![the_official_sdk_uses_all_four_tools];

const CLIENT: &str = include_str!("../../../../crates/wont/tests/mcp-client.js");

/// The folder in which the SDK is installed.
pub fn sdk() -> Result<PathBuf> {
    toolchain::npm_package("@modelcontextprotocol/sdk", "1.32.3", "mcp-sdk")
}

fn the_official_sdk_uses_all_four_tools(sandbox: &mut Sandbox) -> Result<()> {
    let rule = json!({"text": "Install with pnpm.", "when": "run npm install", "action": "remind"});
    let calls = json!([
        {"name": "remember", "arguments": rule},
        {"name": "recall", "arguments": {"query": "pnpm"}},
        {"name": "show", "arguments": {"id": "install-with-pnpm"}},
        {"name": "check", "arguments": {"command": "npm install left-pad"}},
        {"name": "show", "arguments": {"id": "no-such-note"}},
    ]);
    // As an editor would: started anywhere, and told the project.
    let server = json!({"command": sandbox.binary, "args": ["mcp", "--project", sandbox.project]});
    let mut node = sandbox.command("node");
    node.current_dir(sdk()?).args(["--input-type=module", "-"]);
    let answer: Value = serde_json::from_str(&succeed(
        node.arg(json!({"server": server, "calls": calls}).to_string()),
        CLIENT,
    )?)?;

    ensure!(answer["tools"] == json!(["check", "recall", "remember", "show"]), "{answer}");
    let results = answer["results"].as_array().context("no results")?;
    for result in &results[..4] {
        Text(result.to_string()).has("Install with pnpm")?.lacks(r#""isError":true"#)?;
    }
    ensure!(results[4]["isError"] == true, "{answer}");
    Text(sandbox.wont(&["list"])?).has("Install with pnpm").map(drop)
}
