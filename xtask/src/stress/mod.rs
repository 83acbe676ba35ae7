//! `cargo xtask stress`: Wont crowded, killed, and with its surroundings broken.

mod copies;
mod crowd;
mod faults;
mod kills;
mod user;
mod writers;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;
use std::{env, thread};

use anyhow::{Result, ensure};

use self::user::User;
use crate::toolchain;

#[derive(clap::Args)]
pub struct Options {
    /// Run only the trials whose name holds this text
    filter: Option<String>,
    /// Decides the texts, the order of the commands and the moments of the kills
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Fewer hooks and kills, and no limit on time
    #[arg(long)]
    short: bool,
    /// The binary to test [default: a release build, or a debug build for the short form]
    #[arg(long, value_name = "PATH")]
    wont: Option<PathBuf>,
    /// This process has a mount namespace of its own
    #[arg(long, hide = true)]
    inside: bool,
}

struct Trial {
    name: &'static str,
    /// Returns what it did, for the table.
    play: fn(&mut User, &Options) -> Result<String>,
}

const CROWD: &str = "crowd";
const TRIALS: &[Trial] = &[
    Trial { name: "kills", play: kills::play },
    Trial { name: "copies", play: copies::play },
    Trial { name: CROWD, play: crowd::play },
];

pub fn run(options: &Options) -> Result<ExitCode> {
    let profile = if options.short { "dev" } else { "release" };
    let wont = toolchain::wont(options.wont.as_deref(), profile)?;
    let passed = match (!options.inside).then(own_mounts).flatten() {
        Some(mut again) => {
            again.arg(env::current_exe()?).args(["stress", "--inside", "--wont"]).arg(wont);
            again.arg(format!("--seed={}", options.seed)).args(options.short.then_some("--short"));
            again.args(&options.filter).status()?.success()
        }
        None => play_all(&wont, options)?,
    };
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A command that runs its arguments where they can mount what nobody else sees, if the system allows.
fn own_mounts() -> Option<Command> {
    let unshare = |flags: &[&str]| {
        let mut command = Command::new("unshare");
        command.args(flags);
        command
    };
    let works = |flags: &&[&str]| {
        let mut trial = unshare(flags);
        trial.args(["mount", "-t", "tmpfs", "tmpfs", "/tmp"]).stderr(Stdio::null());
        trial.status().is_ok_and(|status| status.success())
    };
    let ways: [&[&str]; 2] = [&["--mount"], &["--mount", "--map-root-user"]];
    ways.into_iter().find(works).map(unshare)
}

fn play_all(wont: &Path, options: &Options) -> Result<bool> {
    let filter = options.filter.as_deref().unwrap_or_default();
    let chosen: Vec<_> =
        TRIALS.iter().chain(faults::TRIALS).filter(|trial| trial.name.contains(filter)).collect();
    ensure!(!chosen.is_empty(), "no trial has {filter:?} in its name");
    println!("| Trial, with seed {} | Result | Took |\n|---|---|---|", options.seed);
    let play = |trial: &Trial| play(trial, wont, options);
    // The crowd is timed in the full form, and so has the machine to itself.
    let (alone, together): (Vec<_>, Vec<_>) =
        chosen.into_iter().partition(|trial| trial.name == CROWD && !options.short);
    let mut outcomes: Vec<Result<()>> = alone.into_iter().map(play).collect();
    thread::scope(|scope| {
        let all: Vec<_> = together.iter().map(|trial| scope.spawn(|| play(trial))).collect();
        outcomes.extend(all.into_iter().map(|thread| thread.join().expect("a trial panicked")));
    });
    let failures = outcomes.into_iter().filter_map(Result::err);
    Ok(failures.inspect(|failure| println!("\n{failure:#}")).count() == 0)
}

fn play(trial: &Trial, wont: &Path, options: &Options) -> Result<()> {
    let (start, mut user) = (Instant::now(), User::new(wont, options.seed)?);
    let outcome = (trial.play)(&mut user, options);
    let outcome = outcome.and_then(|result| user.wait_for_jobs().map(|()| result));
    let result = outcome.as_deref().unwrap_or("FAILED");
    println!("| {} | {result} | {:.0?} |", trial.name, start.elapsed());
    outcome.map(drop).map_err(|error| {
        error.context(format!(
            "{}, whose files are in {}",
            trial.name,
            user.sandbox.keep().display()
        ))
    })
}
