//! Other tools' hooks, on the same payloads.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::payloads::{DECISION, DESTRUCTIVE, ORDINARY, bash, payload};
use super::project::QUESTION;
use super::recall::Tool;
use super::{Bench, time};
use crate::sandbox::Sandbox;
use crate::toolchain;

pub fn suite(bench: &Bench) -> Result<()> {
    bench.options.peer.iter().try_for_each(|command| guard(bench, command))?;
    bench.options.recall.deja.iter().try_for_each(|binary| deja(bench, binary))
}

/// A hook that guards commands: cc-safety-net, unless a command is given.
fn guard(bench: &Bench, command: &[String]) -> Result<()> {
    let (program, args) = match command.split_first() {
        Some((program, args)) => (which::which(program)?, args.to_vec()),
        None => (
            toolchain::npm_program("cc-safety-net", "2.4.5", "cc-safety-net")?,
            vec!["hook".into(), "--coding-cli".into()],
        ),
    };
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    let ask = |command: &str| {
        let payload = payload(bench, "peer", "PreToolUse", &bash(command));
        time(bench.sandbox.command(&program).args(&args), &payload)
    };
    bench.case(&format!("{name}: before a command"), None, |_| ask(ORDINARY)?.reject("deny"))?;
    bench.case(&format!("{name}: before a destructive command"), None, |_| {
        ask(DESTRUCTIVE)?.expect(DECISION)
    })
}

/// deja-vu keeps no notes, so it has only the history, in a home of its own.
fn deja(bench: &Bench, binary: &Path) -> Result<()> {
    let sandbox = Sandbox::new(&std::path::absolute(binary)?, &[])?;
    if let Some(history) = &bench.options.history {
        Tool::Deja.ingest(&sandbox, history)?;
    }
    let cases: [(&str, &str, &str, Value); 3] = [
        ("before a command", "hook-tool", "PreToolUse", bash(ORDINARY)),
        ("session start", "hook-context", "SessionStart", json!({"source": "startup"})),
        ("prompt", "hook-prompt", "UserPromptSubmit", json!({"prompt": QUESTION})),
    ];
    for (name, command, event, mut fields) in cases {
        fields["cwd"] = json!(sandbox.project);
        bench.case(&format!("deja-vu: {name}"), None, |run| {
            let payload = payload(bench, &format!("{command}-{run}"), event, &fields);
            super::recall::call(&sandbox, &[command], &payload)
        })?;
    }
    bench
        .case("deja-vu: search", None, |_| super::recall::call(&sandbox, &["search", QUESTION], ""))
}
