//! Running the client under a time limit, so that nothing it started outlives the run.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
#[cfg(unix)]
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::process::group;

const POLL: Duration = Duration::from_millis(50);

/// How long the client gets to end its own commands and run its last hooks.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    ByItself,
    OutOfTime,
    /// This process was told to end, by Ctrl-C for one.
    Interrupted,
}

/// Gives `input` to the command and each line that it prints to `on_line`, until it ends or is ended.
pub fn supervise(
    mut command: Command,
    input: &str,
    limit: Duration,
    mut on_line: impl FnMut(&str),
) -> Result<Exit> {
    let interrupted = Arc::new(AtomicBool::new(false));
    group::lead(&mut command);
    // In a group of its own the client no longer hears the terminal, so its signals are passed on.
    #[cfg(unix)]
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
    }
    let start = Instant::now();
    let mut child = (command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn())
        .with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let lines = connect(&mut child, input.to_owned())?;

    let mut ending: Option<(Exit, Instant)> = None;
    while child.try_wait()?.is_none() && ending.is_none_or(|(_, since)| since.elapsed() < GRACE) {
        thread::sleep(POLL);
        lines.try_iter().for_each(|line| on_line(&line));
        let is_interrupted = interrupted.load(Ordering::Relaxed);
        if ending.is_none() && (is_interrupted || start.elapsed() >= limit) {
            group::terminate(&child);
            let exit = if is_interrupted { Exit::Interrupted } else { Exit::OutOfTime };
            ending = Some((exit, Instant::now()));
        }
    }
    group::kill(&child);
    child.wait()?;
    // A stray process may hold the pipe open, so its end is not waited for.
    while let Ok(line) = lines.recv_timeout(POLL * 10) {
        on_line(&line);
    }
    Ok(ending.map_or(Exit::ByItself, |(exit, _)| exit))
}

/// Feeds and drains the child on threads of their own, so that a stuck one cannot block the clock.
fn connect(child: &mut Child, input: String) -> Result<mpsc::Receiver<String>> {
    let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || stdin.write_all(input.as_bytes()));
    thread::spawn(move || {
        let mut lines = BufReader::new(stdout).split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
    });
    Ok(lines)
}
