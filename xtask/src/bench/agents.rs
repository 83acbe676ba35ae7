//! The hooks of the other agents, each in its own client's words.

use anyhow::Result;
use serde_json::{Value, json};

use super::Bench;
use super::payloads::{call, hook_of, with};
use super::project::{LAW, LESSON, QUESTION, RULE};

/// Each agent with its shell tool, and its names for before and after a tool, a prompt and a stop.
const AGENTS: [(&str, &str, [&str; 4]); 3] = [
    ("codex", "Bash", ["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"]),
    ("gemini", "run_shell_command", ["BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent"]),
    ("opencode", "bash", ["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"]),
];

pub fn suite(bench: &Bench) -> Result<()> {
    for (agent, shell, [before, after, prompt, stop]) in AGENTS {
        let hook = |session: &str, event: &str, fields: &Value| {
            hook_of(bench, &["--agent", agent], session, event, fields)
        };
        let command = |line: &str| call(shell, json!({"command": line}));
        let output =
            if agent == "gemini" { json!({"llmContent": "Output: ok"}) } else { json!("ok") };
        let ran = |line: &str| with(command(line), json!({"tool_response": output}));
        let cases = [
            ("before a denied command", before, command("cd web && npm ci"), RULE),
            ("after a command", after, ran("ls src"), ""),
            ("after a build", after, ran("pnpm build"), ""),
            ("session start", "SessionStart", json!({"source": "startup"}), LAW),
            ("prompt", prompt, json!({"prompt": QUESTION}), LESSON),
        ];
        for (number, (name, event, fields, expected)) in cases.iter().enumerate() {
            bench.case(&format!("{agent}: {name}"), |run| {
                let session = format!("{agent}-{number}-{run}");
                if *event == after {
                    hook(&session, before, fields)?;
                }
                let sample = hook(&session, event, fields)?;
                // A model takes longer over its next call than a job that this one started.
                bench.sandbox.wait_for_jobs()?;
                sample.expect(expected)
            })?;
        }
        bench.case(&format!("{agent}: stop after an edit"), |run| {
            let session = format!("{agent}-stop-{run}");
            bench.sandbox.write("src/tax.ts", &format!("{run}\n"))?;
            hook(&session, after, &ran(&format!("echo {run} > src/tax.ts")))?;
            hook(&session, stop, &json!({}))?.reject("Wont")
        })?;
    }
    Ok(())
}
