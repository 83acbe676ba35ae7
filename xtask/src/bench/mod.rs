//! Each case is timed as a whole process, in turn with `true`, so that the ratio of the two holds
//! on a busy machine and carries over to another. Every answer is checked.

mod agents;
mod commands;
mod copies;
mod goals;
mod hooks;
mod locomo;
mod payloads;
mod peers;
mod project;
mod published;
mod question;
mod recall;
mod server;
mod session;

use std::cell::Cell;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use crate::sandbox::Sandbox;
use crate::toolchain;

const TIME_A_CASE: Duration = Duration::from_secs(5);
const FEWEST_RUNS: u32 = 3;

type Suite = fn(&Bench) -> Result<()>;

/// To add a suite, write a module with such a function and list it here.
const SUITES: &[(&str, Suite)] = &[
    ("goals", goals::suite),
    ("hooks", hooks::suite),
    ("agents", agents::suite),
    ("session", session::suite),
    ("peer", peers::suite),
    ("mcp", commands::mcp_suite),
    ("commands", commands::suite),
    ("copies", copies::suite),
];

#[derive(clap::Args)]
pub struct Options {
    /// Run only the suites whose name holds this text: goals, hooks, agents, session, peer, commands, mcp, copies. Or `recall`, which scores search, or `build`, which times a build from cold
    filter: Option<String>,
    /// The binary to time [default: a release build]
    #[arg(long, value_name = "PATH")]
    wont: Option<PathBuf>,
    /// How many notes the project has; a fifth of them are rules
    #[arg(long, default_value_t = 1000)]
    notes: usize,
    /// How many other files its repository has
    #[arg(long, default_value_t = 0)]
    files: usize,
    /// How many calls the long session has made
    #[arg(long, default_value_t = 1000)]
    calls: usize,
    /// How often each case is timed, unless that takes over five seconds
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// A folder of transcripts to ingest first
    #[arg(long, value_name = "FOLDER")]
    history: Option<PathBuf>,
    /// Also time another tool's hook: its command, or nothing for cc-safety-net from npm
    #[arg(long, num_args = 0.., allow_hyphen_values = true, value_name = "COMMAND")]
    peer: Option<Vec<String>>,
    #[command(flatten)]
    recall: recall::Options,
}

pub struct Bench<'a> {
    pub sandbox: Sandbox,
    pub options: &'a Options,
    floor: PathBuf,
    /// Whether this suite's table has begun.
    has_heading: Cell<bool>,
}

/// One timed run.
pub struct Sample {
    pub elapsed: Duration,
    /// In bytes, for a whole process.
    pub peak_memory: Option<u64>,
    pub answer: String,
}

impl Sample {
    /// Fails unless the answer shows that the work was done.
    pub fn expect(self, part: &str) -> Result<Self> {
        ensure!(self.answer.contains(part), "{part:?} is missing from: {}", self.answer);
        Ok(self)
    }

    /// Fails if the answer holds `part`.
    pub fn reject(self, part: &str) -> Result<Self> {
        ensure!(!self.answer.contains(part), "{part:?} should not be in: {}", self.answer);
        Ok(self)
    }
}

pub fn run(options: &Options) -> Result<()> {
    let filter = options.filter.as_deref().unwrap_or_default();
    if filter == "build" {
        return goals::cold_build();
    }
    let wont = toolchain::wont(options.wont.as_deref(), "release")?;
    if filter == "recall" {
        return recall::run(&wont, options.history.as_deref(), &options.recall);
    }
    let suites: Vec<_> = SUITES.iter().filter(|(name, _)| name.contains(filter)).collect();
    ensure!(!suites.is_empty(), "no suite has {filter:?} in its name");

    let node = which::which("node").ok();
    let sandbox = Sandbox::new(&wont, node.as_slice())?;
    project::fill(&sandbox, options)?;
    let bench =
        Bench { sandbox, options, floor: which::which("true")?, has_heading: Cell::new(false) };
    for (name, suite) in suites {
        println!("\n### {name}\n");
        bench.has_heading.set(false);
        suite(&bench)?;
        // A job that a hook has started must not run beside the next suite, or outlive the project.
        bench.sandbox.wont(&["ingest"])?;
    }
    Ok(())
}

impl Bench<'_> {
    /// Times a case and prints its row. `sample` gets the number of the run; run 0 warms caches
    /// and is not counted.
    pub fn case(&self, name: &str, mut sample: impl FnMut(u32) -> Result<Sample>) -> Result<()> {
        let mut sample = |run| sample(run).with_context(|| name.to_owned());
        sample(0)?;
        let (mut floors, mut times, mut peak) = (Vec::new(), Vec::new(), None);
        let start = Instant::now();
        let has_time = |run: &u32| *run <= FEWEST_RUNS || start.elapsed() < TIME_A_CASE;
        for run in (1..=self.options.runs).take_while(has_time) {
            floors.push(time(&mut self.sandbox.command(&self.floor), "")?.elapsed);
            let sample = sample(run)?;
            times.push(sample.elapsed);
            peak = peak.max(sample.peak_memory);
        }
        let median = percentile(&mut times, 50);
        let ratio = median / percentile(&mut floors, 50);
        if !self.has_heading.replace(true) {
            println!(
                "| Case | Median | × `true` | p99 / median | Peak memory |\n|---|--:|--:|--:|--:|"
            );
        }
        println!(
            "| {name} | {:.1} ms | {ratio:.1} | {:.1} | {} |",
            median * 1e3,
            percentile(&mut times, 99) / median,
            peak.map(|bytes| format!("{:.0} MB", bytes as f64 / 1e6)).unwrap_or_default(),
        );
        Ok(())
    }

    /// `wont` as users run it: starting a background job is part of a hook's cost.
    pub fn command(&self) -> Command {
        let mut command = self.sandbox.command(&self.sandbox.binary);
        command.env_remove("WONT_BACKGROUND");
        command
    }

    /// Times one run of `wont`.
    pub fn wont(&self, args: &[&str], input: &str) -> Result<Sample> {
        time(self.command().args(args), input)
    }
}

/// Times a process from its start to its exit.
fn time(command: &mut Command, input: &str) -> Result<Sample> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let start = Instant::now();
    let mut child = command.spawn()?;
    child.stdin.take().context("no input pipe")?.write_all(input.as_bytes())?;
    let mut answer = String::new();
    child.stdout.take().context("no output pipe")?.read_to_string(&mut answer)?;
    let ended = child.wait4()?;
    let elapsed = start.elapsed();
    ensure!(ended.status.success(), "it ended with {}: {answer}", ended.status);
    Ok(Sample { elapsed, peak_memory: Some(ended.rusage.maxrss), answer })
}

/// In seconds, by nearest rank.
fn percentile(times: &mut [Duration], percent: usize) -> f64 {
    times.sort();
    times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64()
}
