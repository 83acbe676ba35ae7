//! The figures that the project sets itself goals for: speed beside deja-vu, the slowest
//! commands, and the cost of installing.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Result, ensure};
use serde_json::json;
use tempfile::TempDir;
use wait4::Wait4;

use super::payloads::{DECISION, ORDINARY, bash, hook, payload, with, write};
use super::project::{LAW, LESSON, QUESTION};
use super::recall::{Tool, call};
use super::{Bench, FEWEST_RUNS, percentile};
use crate::sandbox::Sandbox;
use crate::toolchain;

const HEADING: &str = "| Measure | Figure | Goal |\n|---|--:|--:|";
const MOST_MEGABYTES: f64 = 25.0;
const MOST_SECONDS_TO_REPLAY: f64 = 2.0;
const MOST_CPU_MINUTES_TO_BUILD: f64 = 8.0;

pub fn suite(bench: &Bench) -> Result<()> {
    println!("{HEADING}");
    let megabytes = bench.sandbox.binary.metadata()?.len() as f64 / 1e6;
    print_row("The binary, MB", megabytes, MOST_MEGABYTES, megabytes <= MOST_MEGABYTES);
    let commands: [(&[&str], &str); 2] = [
        (&["replay", "--json"], "pnpm"),
        (&["report", "../report.html", "--no-open"], "report.html"),
    ];
    for (args, expected) in commands {
        let mut times = Vec::new();
        for _ in 0..FEWEST_RUNS {
            times.push(bench.wont(args, "")?.expect(expected)?.elapsed);
        }
        let seconds = percentile(&mut times, 50);
        let name = format!("`wont {}`, seconds", args[0]);
        print_row(&name, seconds, MOST_SECONDS_TO_REPLAY, seconds <= MOST_SECONDS_TO_REPLAY);
    }
    bench.options.recall.deja.iter().try_for_each(|binary| beside_deja(bench, binary))
}

/// deja-vu keeps no notes, so it has only the history, in a home of its own.
fn beside_deja(bench: &Bench, binary: &Path) -> Result<()> {
    let deja = Sandbox::new(&std::path::absolute(binary)?, &[])?;
    if let Some(history) = &bench.options.history {
        Tool::Deja.ingest(&deja, &std::path::absolute(history)?)?;
    }
    let cases = [
        ("a command", 2.5, "hook-tool", "PreToolUse", bash(ORDINARY), ""),
        ("a write", 2.5, "hook-tool", "PreToolUse", write(bench, "src/cart.ts"), ""),
        ("a start", 2.0, "hook-context", "SessionStart", json!({"source": "startup"}), LAW),
        ("a prompt", 15.0, "hook-prompt", "UserPromptSubmit", json!({"prompt": QUESTION}), LESSON),
    ];
    for (number, (name, goal, command, event, fields, expected)) in cases.iter().enumerate() {
        let in_its_project = with(fields.clone(), json!({"cwd": deja.project}));
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for run in 0..bench.options.runs {
            let session = format!("beside-{number}-{run}");
            let sample = hook(bench, &session, event, fields)?;
            ours.push(sample.expect(expected)?.reject(DECISION)?.elapsed);
            let payload = payload(bench, &session, event, &in_its_project);
            theirs.push(call(&deja, &[command], &payload)?.elapsed);
        }
        let ratio = percentile(&mut theirs, 50) / percentile(&mut ours, 50);
        print_row(&format!("Times as fast as deja-vu at {name}"), ratio, *goal, ratio >= *goal);
    }
    Ok(())
}

/// Builds a release in an empty folder, as installing from source does.
pub fn cold_build() -> Result<()> {
    let target = TempDir::with_prefix_in("build-", toolchain::work_folder()?)?;
    let mut cargo = toolchain::cargo_build("release");
    cargo.arg("--target-dir").arg(target.path()).stdout(Stdio::null());
    let ended = cargo.spawn()?.wait4()?;
    ensure!(ended.status.success(), "the build failed");
    let minutes = (ended.rusage.utime + ended.rusage.stime).as_secs_f64() / 60.0;
    println!("{HEADING}");
    let is_met = minutes <= MOST_CPU_MINUTES_TO_BUILD;
    print_row("A build from cold, CPU-minutes", minutes, MOST_CPU_MINUTES_TO_BUILD, is_met);
    Ok(())
}

fn print_row(name: &str, figure: f64, goal: f64, is_met: bool) {
    println!("| {name} | {figure:.1} | {goal}{} |", if is_met { "" } else { " (missed)" });
}
