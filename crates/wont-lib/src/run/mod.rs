//! `wont run`: one task for the client, headless, in a worktree of its own.

pub(crate) mod process;
pub mod summary;
pub mod worktree;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use wont_agents::claude::headless::{Launch, Progress};
use wont_agents::claude::setup::Client;
use wont_store::files;

pub use self::summary::Summary;
use self::worktree::Worktree;
use crate::app::App;
use crate::setup::faults;

pub struct Request {
    pub task: String,
    pub timeout: Duration,
    pub max_turns: u32,
    /// In US dollars.
    pub max_cost: Option<f64>,
    pub model: Option<String>,
    /// Permission rules of the client's, for tools besides edits and the shell.
    pub allow: Vec<String>,
}

pub fn run(app: &App, request: &Request) -> Result<Summary> {
    ensure!(!request.task.trim().is_empty(), "the task is empty; say what the agent is to do");
    let client = Client::find(&app.folders.home)
        .context("Claude Code was not found; put `claude` on the PATH (cron has its own PATH)")?;
    let worktree = Worktree::add(app, &request.task)?;
    let start = Instant::now();
    let attempt = attend(app, request, &client, &worktree);
    let work = worktree.close();
    let (exit, progress) = attempt?;
    Ok(Summary::new(exit, progress, work, start.elapsed()))
}

fn attend(
    app: &App,
    request: &Request,
    client: &Client,
    worktree: &Worktree,
) -> Result<(process::Exit, Progress)> {
    if let Some(fault) =
        faults::connection_faults(app, &[&worktree.folder, &worktree.start]).first()
    {
        bail!("Wont's rules would not apply to this run: {fault}");
    }
    let instructions = format!(
        "You work unattended, in a git worktree of your own on the branch {}. Nobody can answer a \
        question, so decide for yourself and say what you assumed. Write only in this worktree and \
        the temp folder. Commit your work on this branch, and do not push. End with a short account \
        of what is done and what is not.",
        worktree.branch
    );
    let launch = Launch {
        instructions: &instructions,
        writable: &[&worktree.folder, &files::resolve(&(app.system.temp_folder)())],
        max_turns: request.max_turns,
        max_cost: request.max_cost,
        model: request.model.as_deref(),
        allowed: &request.allow,
    };
    let mut command = launch.command(client);
    worktree.confine(app, &mut command);
    // A relative one would mean another folder in the worktree.
    command.envs(app.system.variable("WONT_HOME").map(|_| ("WONT_HOME", &app.folders.data)));
    let mut progress = Progress::default();
    let exit =
        process::supervise(command, &request.task, request.timeout, |line| progress.read(line))?;
    Ok((exit, progress))
}
