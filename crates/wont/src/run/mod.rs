//! `wont run`: one task for the client, headless, in a worktree of its own.

mod process;
mod summary;
mod worktree;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use wont_agents::claude::headless::{Launch, Progress};
use wont_agents::claude::setup::Client;
use wont_store::files;

pub use self::summary::Summary;
use self::worktree::Worktree;
use crate::app::{self, App};
use crate::setup::doctor;

#[derive(clap::Args)]
pub struct Job {
    /// What the agent is to do
    task: String,
    /// When to end the client and all that it started, such as 90s, 45m or 2h
    #[arg(long, default_value = "30m", value_parser = time_limit, value_name = "TIME")]
    timeout: Duration,
    /// The most model turns
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..), value_name = "N")]
    max_turns: u32,
    /// The most to spend, in US dollars
    #[arg(long, value_parser = cost_limit, value_name = "USD")]
    max_cost: Option<f64>,
    /// The model, by the client's name for it
    #[arg(long)]
    model: Option<String>,
    /// A tool to allow besides edits and the shell, as one of the client's permission rules
    #[arg(long, value_name = "RULE")]
    allow: Vec<String>,
}

pub fn run(app: &App, job: &Job) -> Result<Summary> {
    ensure!(!job.task.trim().is_empty(), "the task is empty; say what the agent is to do");
    let client = Client::find(&app.folders.home)
        .context("Claude Code was not found; put `claude` on the PATH, which cron sets anew")?;
    let worktree = Worktree::add(app, &job.task)?;
    let start = Instant::now();
    let attempt = attend(app, job, &client, &worktree);
    let work = worktree.close();
    let (exit, progress) = attempt?;
    Ok(Summary::new(exit, progress, work, start.elapsed()))
}

fn attend(
    app: &App,
    job: &Job,
    client: &Client,
    worktree: &Worktree,
) -> Result<(process::Exit, Progress)> {
    if let Some(fault) =
        doctor::connection_faults(app, &[&worktree.folder, &worktree.start]).first()
    {
        bail!("nothing would guard this run: {fault}");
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
        writable: &[&worktree.folder, &files::resolve(&std::env::temp_dir())],
        max_turns: job.max_turns,
        max_cost: job.max_cost,
        model: job.model.as_deref(),
        allowed: &job.allow,
    };
    let mut command = launch.command(client);
    worktree.confine(&mut command);
    // A relative one would mean another folder in the worktree.
    command.envs(app::variable("WONT_HOME").map(|_| ("WONT_HOME", &app.folders.data)));
    let mut progress = Progress::default();
    let exit = process::supervise(command, &job.task, job.timeout, |line| progress.read(line))?;
    Ok((exit, progress))
}

fn time_limit(text: &str) -> Result<Duration, &'static str> {
    let limit = text.parse::<jiff::SignedDuration>().ok().filter(|limit| limit.is_positive());
    limit
        .map(|limit| limit.unsigned_abs())
        .ok_or("give a time with its unit, such as 90s, 45m or 2h")
}

fn cost_limit(text: &str) -> Result<f64, &'static str> {
    let limit = text.parse::<f64>().ok().filter(|limit| limit.is_finite() && *limit > 0.0);
    limit.ok_or("give a number of dollars above zero, such as 5 or 0.50")
}
