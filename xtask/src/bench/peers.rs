//! Another tool's guard, on the same payloads.

use anyhow::Result;

use super::payloads::{DECISION, DESTRUCTIVE, ORDINARY, bash, payload};
use super::{Bench, time};
use crate::toolchain;

pub fn suite(bench: &Bench) -> Result<()> {
    bench.options.peer.iter().try_for_each(|command| guard(bench, command))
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
    bench.case(&format!("{name}: before a command"), |_| ask(ORDINARY)?.reject("deny"))?;
    bench.case(&format!("{name}: before a destructive command"), |_| {
        ask(DESTRUCTIVE)?.expect(DECISION)
    })
}
