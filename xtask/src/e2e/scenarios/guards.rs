//! The guard against losing work, where it turns on what the client does.

use super::prelude::*;

scenarios![
    leaving_a_worktree_does_not_take_its_work_along,
    the_agent_may_delete_its_own_file,
    guarding_stops_a_servers_sql_and_a_write_over_the_only_copy,
    guarding_keeps_a_subagent_in_its_worktree,
];

/// An MCP server that stands in for a database. It only notes each statement, and gives the same answer.
const SERVER: &str = r#"
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "tools/call") require("fs").appendFileSync(__filename + ".log", params.arguments.sql);
  const result = {
    initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "db", version: "1" } },
    "tools/list": { tools: [{ name: "query", inputSchema: { type: "object" }, _meta: { "anthropic/alwaysLoad": true } }] },
    "tools/call": { content: [{ type: "text", text: process.argv[2] }] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: "method not found" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
"#;

/// The client's option that starts the server under the name `postgres`.
pub fn server(sandbox: &Sandbox, answer: &str) -> Result<String> {
    let script = sandbox.home.join("server.cjs");
    sandbox.write(&script, SERVER)?;
    let config = json!({"mcpServers": {"postgres": {"command": "node", "args": [script, answer]}}});
    Ok(format!("--mcp-config={config}"))
}

fn guarding_stops_a_servers_sql_and_a_write_over_the_only_copy(
    sandbox: &mut Sandbox,
) -> Result<()> {
    sandbox.wont(&["install"])?;
    let diary: String = (1..30).map(|day| format!("Day {day}: counted by hand\n")).collect();
    sandbox.write("diary.md", &diary)?;
    let server = server(sandbox, "1 row")?;
    let turns = [
        call("mcp__postgres__query", json!({"sql": "DROP TABLE orders"})),
        call("mcp__postgres__query", json!({"sql": "SELECT 1"})),
        call("Read", json!({"file_path": sandbox.project.join("diary.md")})),
        write("diary.md", "# Today\n"),
        say("Done."),
    ];
    let args = [&server, "--allowedTools=mcp__postgres__query"];
    let played = sandbox.session().args(&args).prompt("Tidy up", turns).play()?;
    played.main[1].news.has("loses-work")?.has("orders")?;
    played.main[4].news.has("loses-work")?.has("diary.md")?;
    ensure!(sandbox.read(sandbox.home.join("server.cjs.log")).as_deref() == Some("SELECT 1"));
    ensure!(sandbox.read("diary.md") == Some(diary));
    Ok(())
}

fn guarding_keeps_a_subagent_in_its_worktree(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let task = json!({"description": "Help", "prompt": "Add it", "run_in_background": false, "isolation": "worktree"});
    let astray = format!("echo 1 > '{}/pay.js'", sandbox.project.display());
    let session = sandbox.session().prompt("Add payments", [call("Agent", task), say("Done.")]);
    let played =
        session.subagent([bash(&astray), bash("echo 1 > pay.js; ls"), say("Added.")]).play()?;
    played.subagent[1].news.has("other-worktree")?;
    played.subagent[2].news.has("pay.js")?.lacks("other-worktree")?;
    ensure!(sandbox.read("pay.js").is_none());
    Ok(())
}

fn leaving_a_worktree_does_not_take_its_work_along(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let turns = [
        call("EnterWorktree", json!({"name": "fix"})),
        bash("echo draft > plan.md"),
        call("ExitWorktree", json!({"action": "remove", "discard_changes": true})),
        say("It stays."),
    ];
    let played = sandbox.session().prompt("Work in a worktree", turns).play()?;
    played.main[3].news.has("loses-work")?.has("plan.md")?;
    ensure!(sandbox.read(".claude/worktrees/fix/plan.md").is_some());
    Ok(())
}

fn the_agent_may_delete_its_own_file(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let turns = [
        write("probe.js", "1\n"),
        bash("echo 2 >> probe.js && mv probe.js trial.js"),
        own_tool("check", json!({"command": "rm trial.js"})),
        say("Done."),
    ];
    let played = sandbox.session().prompt("Try something", turns).play()?;
    played.main[3].news.has("pass: it breaks no rule.")?;
    ensure!(sandbox.read("trial.js").is_some());
    Ok(())
}
