//! Every hook, each time in a new session.

use anyhow::Result;
use serde_json::{Value, json};

use super::Bench;
use super::payloads::{DECISION, DESTRUCTIVE, ORDINARY, bash, hook, ran, read, with, write, wrote};
use super::project::{LAW, LESSON, QUESTION, RULE};

pub fn suite(bench: &Bench) -> Result<()> {
    // An empty `expected` stands for an empty answer.
    let case = |name: &str, event: &str, fields: Value, expected: &str| {
        bench.case(name, |run| {
            let sample = hook(bench, &format!("{}-{run}", name.replace(' ', "-")), event, &fields)?;
            if expected.is_empty() { sample.reject("{") } else { sample.expect(expected) }
        })
    };
    let built = ran("pnpm build", &"ok\n".repeat(200));
    let failed = with(bash("pnpm build"), json!({"error": "Exit code 1\nerror TS2304"}));
    let subagent = json!({"agent_id": "a1", "agent_type": "general-purpose"});

    case("before a command", "PreToolUse", bash(ORDINARY), "")?;
    case("before a task", "PreToolUse", bash("pnpm test"), "")?;
    case("before a redirect", "PreToolUse", bash("pnpm build > build.log"), "")?;
    case("before a denied command", "PreToolUse", bash("cd web && npm ci"), RULE)?;
    case("before a destructive command", "PreToolUse", bash(DESTRUCTIVE), DECISION)?;
    case("before a write", "PreToolUse", write(bench, "src/cart.ts"), "")?;
    case("before a read", "PreToolUse", read(bench, "README.md"), "")?;
    case("after a command", "PostToolUse", built.clone(), "")?;
    case(
        "after a command that prints 1 MB",
        "PostToolUse",
        ran("pnpm build", &"compiled ok\n".repeat(90_000)),
        "",
    )?;
    case("after a write", "PostToolUse", wrote(bench, "src/cart.ts"), "")?;
    case("after a failure", "PostToolUseFailure", failed, "")?;
    case("end of a batch", "PostToolBatch", json!({"tool_calls": [built]}), "")?;
    case("session start", "SessionStart", json!({"source": "startup"}), LAW)?;
    case("subagent start", "SubagentStart", subagent.clone(), LAW)?;
    case("subagent stop", "SubagentStop", subagent, "")?;
    case("prompt", "UserPromptSubmit", json!({"prompt": QUESTION}), LESSON)?;
    bench.case("prompt, each time another", |run| {
        let prompt = json!({"prompt": TASKS[run as usize % TASKS.len()]});
        hook(bench, &format!("task-{run}"), "UserPromptSubmit", &prompt)?.expect("It is now")
    })?;
    case("interrupt", "Interrupt", json!({}), "")?;
    case("before compaction", "PreCompact", json!({"trigger": "auto"}), "")?;
    case("after compaction", "PostCompact", json!({"compact_summary": "The cart."}), "")?;

    bench.case("stop after an edit", |run| {
        let session = format!("stop-{run}");
        bench.sandbox.write("src/tax.ts", &format!("export const edition = {run};\n"))?;
        hook(bench, &session, "PostToolUse", &wrote(bench, "src/tax.ts"))?;
        hook(bench, &session, "Stop", &json!({}))?.reject("{")
    })?;

    bench.case("stop with a false claim", |run| {
        let session = format!("claim-{run}");
        let failed = with(bash("pnpm test"), json!({"error": "Exit code 1\n Tests  1 failed (1)"}));
        hook(bench, &session, "PostToolUseFailure", &failed)?;
        let claim = json!({"last_assistant_message": "All tests pass."});
        let sample = hook(bench, &session, "Stop", &claim)?.expect("1 test failed");
        hook(bench, &session, "PostToolUse", &ran("pnpm test", " Tests  1 passed (1)"))?;
        sample
    })?;

    bench.case("session start with work to carry over", |run| {
        hook(bench, &format!("carried-{run}"), "SessionStart", &json!({"source": "startup"}))?
            .expect("Uncommitted: src/tax.ts")
    })?;

    // Last, since it starts the background job.
    case("session end", "SessionEnd", json!({"reason": "other"}), "")
}

/// Prompts in words that are common in notes and in history.
const TASKS: [&str; 5] = [
    "The invoice export times out for large accounts. Find the cause and add a test.",
    "review the workflow steps and fix the validation of the config file",
    "Why does the release script fail when the version is missing from the changelog?",
    "add retry with backoff to the webhook queue, and document the new options in the README",
    "Update the installer so that existing skills are kept, then run the checks again",
];
