//! Every hook, fed the payloads that the client would send.

use anyhow::Result;
use serde_json::{Value, json};

use super::project::{LAW, LESSON, QUESTION, RULE};
use super::{Bench, Sample, time};
use crate::toolchain;

pub const TOOL_GOAL: Option<f64> = Some(3.5);
const ORDINARY: &str = "cd web && pnpm build 2>&1 | tail -20";
/// Only ever text in a payload.
const DESTRUCTIVE: &str = "git reset --hard";
const DECISION: &str = "permissionDecision";
const LONG_SESSION: u32 = 1000;

pub fn suite(bench: &Bench) -> Result<()> {
    let hook =
        |session: &str, event: &str, fields: &Value| hook_of(bench, &[], session, event, fields);
    // An empty `expected` stands for an empty answer.
    let case = |name: &str, goal, event: &str, fields: Value, expected: &str| {
        bench.case(name, goal, |run| {
            let sample = hook(&format!("{}-{run}", name.replace(' ', "-")), event, &fields)?;
            if expected.is_empty() { sample.reject("{") } else { sample.expect(expected) }
        })
    };
    let source = |name: &str| {
        let content = "export const total = sum(1, 2);\n".repeat(100);
        let path = bench.sandbox.project.join("src").join(name);
        call("Write", json!({"file_path": path, "content": content}))
    };
    let ran = with(bash("pnpm build"), json!({"tool_response": {"stdout": "ok\n".repeat(200)}}));
    let wrote = |name: &str| with(source(name), json!({"tool_response": {"type": "create"}}));
    let failed = with(bash("pnpm build"), json!({"error": "Exit code 1\nerror TS2304"}));
    let read = call("Read", json!({"file_path": bench.sandbox.project.join("README.md")}));
    let subagent = json!({"agent_id": "a1", "agent_type": "general-purpose"});

    case("before a command", TOOL_GOAL, "PreToolUse", bash(ORDINARY), "")?;
    case("before a denied command", TOOL_GOAL, "PreToolUse", bash("cd web && npm ci"), RULE)?;
    case("before a destructive command", None, "PreToolUse", bash(DESTRUCTIVE), DECISION)?;
    case("before a write", TOOL_GOAL, "PreToolUse", source("cart.ts"), "")?;
    case("before a read", TOOL_GOAL, "PreToolUse", read, "")?;
    case("after a command", TOOL_GOAL, "PostToolUse", ran.clone(), "")?;
    case("after a write", TOOL_GOAL, "PostToolUse", wrote("cart.ts"), "")?;
    case("after a failure", TOOL_GOAL, "PostToolUseFailure", failed, "")?;
    case("end of a batch", TOOL_GOAL, "PostToolBatch", json!({"tool_calls": [ran]}), "")?;
    case("session start", Some(6.0), "SessionStart", json!({"source": "startup"}), LAW)?;
    case("subagent start", Some(6.0), "SubagentStart", subagent.clone(), LAW)?;
    case("subagent stop", TOOL_GOAL, "SubagentStop", subagent, "")?;
    case("prompt", Some(8.0), "UserPromptSubmit", json!({"prompt": QUESTION}), LESSON)?;
    case("interrupt", TOOL_GOAL, "Interrupt", json!({}), "")?;
    case("before compaction", None, "PreCompact", json!({"trigger": "auto"}), "")?;
    case("after compaction", None, "PostCompact", json!({"compact_summary": "The cart."}), "")?;

    bench.case("stop after an edit", Some(10.0), |run| {
        let session = format!("stop-{run}");
        bench.sandbox.write("src/tax.ts", &format!("export const edition = {run};\n"))?;
        hook(&session, "PostToolUse", &wrote("tax.ts"))?;
        hook(&session, "Stop", &json!({}))?.expect("systemMessage")?.reject("additionalContext")
    })?;

    bench.case("session start with work to carry over", Some(6.0), |run| {
        hook(&format!("carried-{run}"), "SessionStart", &json!({"source": "startup"}))?
            .expect("Uncommitted: src/tax.ts")
    })?;

    for number in 0..LONG_SESSION {
        let fields = if number % 4 == 0 { wrote(&format!("{number}.ts")) } else { ran.clone() };
        hook("long", "PostToolUse", &with(fields, json!({"tool_use_id": number.to_string()})))?;
    }
    bench.case(&format!("before a command, {LONG_SESSION} calls in"), TOOL_GOAL, |_| {
        hook("long", "PreToolUse", &bash(ORDINARY))?.reject(DECISION)
    })?;
    bench.case(&format!("status line, {LONG_SESSION} calls in"), TOOL_GOAL, |_| {
        bench.wont(&["statusline"], &payload(bench, "long", "", &json!({})))?.expect("250 edits")
    })?;

    // Last, since it starts the background job, which must be done before the project goes.
    case("session end", None, "SessionEnd", json!({"reason": "other"}), "")?;
    bench.sandbox.wont(&["ingest"]).map(drop)
}

/// Another tool's hook on the same payloads.
pub fn peer_suite(bench: &Bench) -> Result<()> {
    let mut argv = match &bench.options.peer {
        Some(argv) => argv.clone(),
        None => return Ok(()),
    };
    if argv.is_empty() {
        let program = toolchain::npm_program("cc-safety-net", "2.4.5", "cc-safety-net")?;
        argv = vec![program.to_string_lossy().into_owned(), "hook".into(), "--coding-cli".into()];
    }
    let program = which::which(&argv[0])?;
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    let peer = |command: &str| -> Result<Sample> {
        let payload = payload(bench, "peer", "PreToolUse", &bash(command));
        time(bench.sandbox.command(&program).args(&argv[1..]), &payload)
    };
    bench.case(&format!("{name}: before a command"), None, |_| peer(ORDINARY)?.reject("deny"))?;
    bench.case(&format!("{name}: before a destructive command"), None, |_| {
        peer(DESTRUCTIVE)?.expect(DECISION)
    })
}

pub fn hook_of(
    bench: &Bench,
    options: &[&str],
    session: &str,
    event: &str,
    fields: &Value,
) -> Result<Sample> {
    let mut command = bench.sandbox.command(&bench.sandbox.binary);
    // Starting a background job is part of a hook's cost.
    command.arg("hook").args(options).env_remove("WONT_BACKGROUND");
    time(&mut command, &payload(bench, session, event, fields))
}

fn payload(bench: &Bench, session: &str, event: &str, fields: &Value) -> String {
    let common = json!({
        "session_id": session,
        "transcript_path": bench.sandbox.home.join(format!(".claude/projects/shop/{session}.jsonl")),
        "cwd": bench.sandbox.project,
        "permission_mode": "default",
        "hook_event_name": event,
    });
    with(common, fields.clone()).to_string()
}

fn bash(command: &str) -> Value {
    call("Bash", json!({"command": command}))
}

pub fn call(tool: &str, input: Value) -> Value {
    json!({"tool_name": tool, "tool_input": input, "tool_use_id": "toolu_1"})
}

pub fn with(mut object: Value, more: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut object, more) {
        fields.extend(more);
    }
    object
}
