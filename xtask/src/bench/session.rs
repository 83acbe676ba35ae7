//! The hooks that read a session's state, deep into a long one.

use anyhow::Result;
use serde_json::{Value, json};

use super::Bench;
use super::payloads::{DECISION, ORDINARY, bash, hook, payload, ran, read, with, write, wrote};
use super::project::{LAW, QUESTION};

const SESSION: &str = "long";
/// A quarter of the calls write, and each file is written five times.
const CALLS_A_FILE: usize = 20;
const CALLS_A_TURN: usize = 50;
const CALLS_A_COMMIT: usize = 500;

pub fn suite(bench: &Bench) -> Result<()> {
    let calls = bench.options.calls;
    (0..calls).try_for_each(|number| play(bench, number))?;
    bench.sandbox.wont(&["ingest"])?;

    let send = |event: &str, fields: &Value| hook(bench, SESSION, event, fields);
    let name = |case: &str| format!("{case}, {calls} calls in");
    bench.case(&name("before a command"), |_| {
        send("PreToolUse", &bash(ORDINARY))?.reject(DECISION)
    })?;
    bench.case(&name("before a write"), |_| {
        send("PreToolUse", &write(bench, "src/cart.ts"))?.reject(DECISION)
    })?;
    bench.case(&name("after a write"), |_| send("PostToolUse", &wrote(bench, "src/cart.ts")))?;
    bench.case(&name("status line"), |_| {
        bench
            .wont(&["statusline"], &payload(bench, SESSION, "", &json!({})))?
            .expect("tests not run")
    })?;
    bench.case(&name("prompt"), |_| send("UserPromptSubmit", &json!({"prompt": QUESTION})))?;
    bench.case(&name("stop after an edit"), |run| {
        bench.sandbox.write("src/tax.ts", &format!("export const long = {run};\n"))?;
        send("PostToolUse", &wrote(bench, "src/tax.ts"))?;
        send("Stop", &json!({}))?.reject("additionalContext")
    })?;
    bench.case(&name("start after compaction"), |_| {
        send("SessionStart", &json!({"source": "compact"}))?.expect(LAW)?.expect("src/tax.ts")
    })
}

/// One call of the session, with the turn or the commit that falls on it.
fn play(bench: &Bench, number: usize) -> Result<()> {
    let send = |event: &str, fields: Value| {
        hook(bench, SESSION, event, &with(fields, json!({"tool_use_id": number.to_string()})))
            .map(drop)
    };
    if number.is_multiple_of(CALLS_A_TURN) {
        send("Stop", json!({}))?;
        send("UserPromptSubmit", json!({"prompt": "go on"}))?;
    }
    if number % CALLS_A_COMMIT == CALLS_A_COMMIT / 2 {
        bench.sandbox.git(&["add", "src"])?;
        bench.sandbox.git(&["commit", "--message", "Go on"])?;
        return send("PostToolUse", ran("git commit -m 'Go on'", "[work 3a1a88b] Go on"));
    }
    let part = number / CALLS_A_FILE;
    let file = format!("src/part{}/file{part}.ts", part / 10);
    match number % 4 {
        0 => {
            bench.sandbox.write(&file, &format!("export const edition = {number};\n"))?;
            send("PostToolUse", wrote(bench, &file))
        }
        1 => send("PostToolUse", read(bench, &file)),
        _ => {
            send("PostToolUse", ran(&format!("grep -n total{number} {file}"), &"ok\n".repeat(200)))
        }
    }
}
