//! The copies of unsaved work, with a few unsaved files and then with ten thousand. `--files` sets the size of the
//! repository.

use std::time::Instant;

use anyhow::Result;
use serde_json::json;
use walkdir::WalkDir;

use super::payloads::{bash, hook, ran, write};
use super::{Bench, time};

const UNTRACKED: usize = 10_000;

pub fn suite(bench: &Bench) -> Result<()> {
    let Bench { sandbox, .. } = bench;
    // The hooks' git never writes the index, and must read again each file that is as new as that.
    std::thread::sleep(std::time::Duration::from_secs(1));
    sandbox.git(&["status"])?;
    let prompt = json!({"hook_event_name": "UserPromptSubmit", "session_id": "copies", "cwd": sandbox.project, "prompt": "Go on"});
    let scan = || bench.wont(&["hook", "--afterwards"], &prompt.to_string());
    let mut firsts = Vec::new();
    for untracked in [0, UNTRACKED] {
        for number in 0..untracked {
            let text =
                format!("Draft {number} of the catalogue, with its price in cents.\n").repeat(20);
            sandbox.write(format!("drafts/part{}/draft{number}.md", number / 100), &text)?;
        }
        let start = Instant::now();
        scan()?;
        firsts.push(format!(
            "With {untracked} untracked files the first copy took {:.2?}, and left {} kB.",
            start.elapsed(),
            stored(bench) / 1000
        ));
        let name = |case: &str| format!("{case}, {untracked} untracked");
        let status = [
            "--no-optional-locks",
            "status",
            "--porcelain",
            "--untracked-files=all",
            "--ignored=matching",
        ];
        bench
            .case(&name("`git status` alone"), |_| time(sandbox.command("git").args(status), ""))?;
        bench.case(&name("a scan with nothing changed"), |_| scan())?;
        bench.case(&name("a scan with one file changed"), |run| {
            sandbox.write("plan.md", &format!("Plan {run} for {untracked}\n"))?;
            scan()
        })?;
        bench.case(&name("blocking, before a script"), |_| {
            hook(bench, "copies", "PreToolUse", &bash("pnpm build"))?.reject("{")
        })?;
        bench.case(&name("blocking, after a script"), |_| {
            hook(bench, "copies", "PostToolUse", &ran("pnpm build", "ok"))?.reject("{")
        })?;
        bench.case(&name("blocking, before a write"), |_| {
            hook(bench, "copies", "PreToolUse", &write(bench, "README.md"))
        })?;
    }
    println!("\n{}", firsts.join("\n"));
    Ok(std::fs::remove_dir_all(sandbox.project.join("drafts"))?)
}

fn stored(bench: &Bench) -> u64 {
    let files =
        WalkDir::new(bench.sandbox.home.join(".local/share/wont/copies")).into_iter().flatten();
    files.filter_map(|file| file.metadata().ok()).filter(|it| it.is_file()).map(|it| it.len()).sum()
}
