//! Scenarios that the real client plays against a scripted model. They assert on what the model
//! was sent and on what is on disk.

mod browser;
mod git_server;
mod guests;
mod messages;
mod model;
mod scenarios;
mod session;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::Mutex;
use std::time::Instant;
use std::{env, thread};

use anyhow::{Context, Result, anyhow, ensure};

use crate::sandbox::Sandbox;
use crate::toolchain;

/// The scripted model knows a compaction by a phrase in this version's prompt.
const CLIENT_VERSION: &str = "2.1.358";

#[derive(clap::Args)]
pub struct Options {
    /// Run only the scenarios whose name holds this text
    filter: Option<String>,
    /// The binary to test [default: a debug build]
    #[arg(long, value_name = "PATH")]
    wont: Option<PathBuf>,
    /// The client's `claude` [default: the pinned version, from npm]
    #[arg(long, value_name = "PATH")]
    client: Option<PathBuf>,
    /// Run right here, without making a network namespace
    #[arg(long, hide = true)]
    inside: bool,
}

pub struct Scenario {
    name: &'static str,
    play: fn(&mut Sandbox) -> Result<()>,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let wont = toolchain::wont(options.wont.as_deref(), "dev")?;
    let client = match &options.client {
        Some(path) => which::which(path).context("cannot run that client")?,
        None => toolchain::npm_program("@anthropic-ai/claude-code", CLIENT_VERSION, "claude")?,
    };
    // Scenarios find the client by name, and must not come upon the developer's own instead.
    ensure!(client.file_stem().is_some_and(|it| it == "claude"), "the client must be named claude");
    let filter = options.filter.as_deref().unwrap_or_default();
    if !options.inside && scenarios::need_model(filter) {
        toolchain::download_model()?;
    }
    scenarios::install_clients(filter)?;

    let passed = match (!options.inside).then(offline).flatten() {
        Some(mut offline) => {
            offline.arg(env::current_exe()?).args(["e2e", "--inside", filter]);
            offline.arg("--wont").arg(wont).arg("--client").arg(client).status()?.success()
        }
        None => play_all(filter, &wont, &client)?,
    };
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A command that runs its arguments with loopback as the only network, where the system allows.
fn offline() -> Option<Command> {
    let unshare = |flags: &[&str]| {
        let mut command = Command::new("unshare");
        let script = r#"PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@""#;
        command.args(flags).args(["sh", "-c", script, "sh"]);
        command
    };
    let works = |flags: &&[&str]| {
        unshare(flags).arg("true").stderr(Stdio::null()).status().is_ok_and(|it| it.success())
    };
    let ways: [&[&str]; 2] = [&["--net"], &["--net", "--map-current-user", "--keep-caps"]];
    ways.into_iter().find(works).map(unshare)
}

fn play_all(filter: &str, wont: &Path, client: &Path) -> Result<bool> {
    let chosen: Vec<_> = scenarios::all().filter(|it| it.name.contains(filter)).collect();
    ensure!(!chosen.is_empty(), "no scenario has {filter:?} in its name");
    let total = chosen.len();
    let queue = Mutex::new(chosen.into_iter());
    let next = || queue.lock().ok()?.next();
    let work = || std::iter::from_fn(next).filter(|it| report(it, wont, client)).count();
    let workers = thread::available_parallelism()?.get().min(4);
    let passed: usize = thread::scope(|scope| {
        let workers: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join()).sum()
    });
    println!("\n{passed} passed, {} failed", total - passed);
    Ok(passed == total)
}

fn report(scenario: &Scenario, wont: &Path, client: &Path) -> bool {
    let start = Instant::now();
    let outcome = play(scenario, wont, client);
    match &outcome {
        Ok(()) => println!("ok    {} ({:.1?})", scenario.name, start.elapsed()),
        Err(error) => println!("FAIL  {}\n{error:#}\n", scenario.name),
    }
    outcome.is_ok()
}

fn play(scenario: &Scenario, wont: &Path, client: &Path) -> Result<()> {
    let mut sandbox = Sandbox::new(wont, &[client.to_owned(), which::which("npm")?])?;
    sandbox.set("WONT_BACKGROUND", "on");
    sandbox.set("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    sandbox.set("CLAUDE_CODE_MAX_RETRIES", "0");
    // The sandbox lies inside the checkout, whose instruction files the client would load.
    sandbox.set("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1");
    let outcome = thread::scope(|scope| scope.spawn(|| (scenario.play)(&mut sandbox)).join());
    let outcome = outcome.unwrap_or_else(|_| Err(anyhow!("it panicked")));
    let outcome = outcome.and_then(|()| sandbox.wait_for_jobs());
    outcome.map_err(|error| anyhow!("{error:#}\nIts files are in {}", sandbox.keep().display()))
}
