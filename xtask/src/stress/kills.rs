//! Kills each writing command at random moments, all on one store, and looks at what is left.

use std::fs::File;
use std::io::Write;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use walkdir::WalkDir;

use super::Options;
use super::user::User;
use super::writers::{Job, WRITERS, Writer};
use crate::sandbox::finish;

const KILLS: usize = 1000;
const FIRST_SPAN: Duration = Duration::from_millis(250);
const POLL: Duration = Duration::from_micros(500);
/// Where a command always ends before its kill, something is wrong with the harness.
const MOST_MISSES: usize = 50;

/// What the store must hold: what was acknowledged, and what was once seen in it.
#[derive(Default)]
struct Promises {
    notes: Vec<String>,
    gone: Vec<String>,
    events: Vec<String>,
}

pub fn play(user: &mut User, options: &Options) -> Result<String> {
    let user = &*user;
    let (mut random, mut promises) = (user.random(), Promises::default());
    let rounds = if options.short { 1 } else { KILLS.div_ceil(WRITERS.len()) };
    // How long each command takes, as last seen.
    let mut spans = vec![FIRST_SPAN; WRITERS.len()];
    let mut order: Vec<usize> = (0..WRITERS.len()).collect();
    let mut misses = 0;
    for _ in 0..rounds {
        random.shuffle(&mut order);
        for &place in &order {
            let writer = &WRITERS[place];
            misses += kill_once(user, writer, &mut spans[place], &mut promises)
                .with_context(|| format!("after a kill of {}", writer.name))?;
        }
    }
    user.wait_for_jobs()?;
    user.ensure_events(&promises.events)?;
    ensure_no_litter(user)?;
    user.ensure_sound()?;
    Ok(format!(
        "{} kills inside {} kinds of command, and {misses} too late: all {} notes and {} events kept",
        rounds * WRITERS.len(),
        WRITERS.len(),
        promises.notes.len(),
        promises.events.len(),
    ))
}

/// Starts the command anew until a kill lands inside it, and returns how often one came too late.
fn kill_once(
    user: &User,
    writer: &Writer,
    span: &mut Duration,
    promises: &mut Promises,
) -> Result<usize> {
    let mut random = user.random();
    for misses in 0..MOST_MISSES {
        let job = (writer.prepare)(user)?;
        let (delay, start) = (span.mul_f64(random.f64()), Instant::now());
        if !is_killed(user, &job, delay, random.bool())? {
            *span = start.elapsed();
            promises.acknowledge(user, job)?;
            continue;
        }
        let has_taken_effect = promises.look(user, &job)?;
        // Sometimes the next command is another one, which must cope just as well.
        if job.needs_finishing || (!has_taken_effect && random.u8(..4) > 0) {
            let start = Instant::now();
            run_again(user, &job)?;
            *span = start.elapsed();
            promises.acknowledge(user, job)?;
        }
        return Ok(misses);
    }
    anyhow::bail!("no kill landed inside it")
}

/// A kill of the process alone leaves its git running, as the system's killer does when memory is short.
fn is_killed(user: &User, job: &Job, delay: Duration, with_children: bool) -> Result<bool> {
    let mut command = user.program();
    command.args(&job.args).process_group(0);
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = piped.spawn()?;
    child.stdin.take().context("no input pipe")?.write_all(job.input.as_bytes())?;
    let moment = Instant::now() + delay;
    while child.try_wait()?.is_none() {
        if let Some(left) = moment.checked_duration_since(Instant::now()) {
            thread::sleep(left.min(POLL));
            continue;
        }
        let kill =
            if with_children && !job.has_a_remote { kill_process_group } else { kill_process };
        // It has not been waited for, so the id is still its own, even if it has just ended.
        let _ = kill(Pid::from_child(&child), Signal::KILL);
        break;
    }
    let output = child.wait_with_output()?;
    if job.has_a_remote {
        user.wait_for_jobs()?;
    }
    let is_killed = output.status.signal() == Some(Signal::KILL.as_raw());
    ensure!(
        is_killed || (output.status.success() && output.stderr.is_empty()),
        "wont {:?}: {}",
        job.args,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(is_killed)
}

fn run_again(user: &User, job: &Job) -> Result<()> {
    let mut command = user.program();
    command.args(&job.args);
    if !job.needs_finishing {
        return user.cleanly(&mut command, &job.input).map(drop);
    }
    let output = finish(&mut command, &job.input)?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success() || errors.contains("there is no note"), "{errors}");
    Ok(())
}

/// Temporary files go by themselves once they are old.
fn ensure_no_litter(user: &User) -> Result<()> {
    let litter = || {
        let all = WalkDir::new(&user.home).into_iter().flatten();
        let is_litter = |entry: &walkdir::DirEntry| {
            entry.file_name().as_encoded_bytes().starts_with(b".tmp")
                && !entry.path().starts_with(user.home.join("remote.git"))
        };
        all.filter(is_litter).map(walkdir::DirEntry::into_path).collect::<Vec<_>>()
    };
    let long_ago = SystemTime::now() - Duration::from_hours(48);
    for path in litter().into_iter().chain([user.store.join("pulse/repair")]) {
        let _ = File::open(path).and_then(|file| file.set_modified(long_ago));
    }
    user.wont(&["ingest", "--background"])?;
    user.wont(&["backup", "../backup.tar.gz"])?;
    ensure!(litter().is_empty(), "temporary files pile up: {:?}", litter());
    Ok(())
}

impl Promises {
    fn acknowledge(&mut self, user: &User, job: Job) -> Result<()> {
        self.notes.retain(|word| Some(word) != job.removes.as_ref());
        self.notes.extend(job.adds.filter(|word| !self.notes.contains(word)));
        self.gone.extend(job.removes);
        self.events.extend(job.events);
        self.ensure_kept(&user.notes()?)?;
        job.check.map_or(Ok(()), |check| check(user))
    }

    /// After a kill a change to the notes is made or not, and stays so. Says which.
    fn look(&mut self, user: &User, job: &Job) -> Result<bool> {
        let notes = user.notes()?;
        self.ensure_kept(&notes)?;
        let [is_added, is_left] =
            [&job.adds, &job.removes].map(|word| word.as_ref().map(|word| notes.contains(word)));
        ensure!(is_added.is_none() || is_added != is_left, "a change is half made");
        self.notes
            .extend(job.adds.iter().chain(&job.removes).filter(|it| notes.contains(*it)).cloned());
        Ok(is_added == Some(true) || is_left == Some(false))
    }

    fn ensure_kept(&self, notes: &str) -> Result<()> {
        let lost = self.notes.iter().find(|word| !notes.contains(*word));
        ensure!(lost.is_none(), "the note with {lost:?} is lost");
        let back = self.gone.iter().find(|word| notes.contains(*word));
        ensure!(back.is_none(), "the note with {back:?} is there, though it was taken away");
        Ok(())
    }
}
