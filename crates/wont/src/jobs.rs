//! Starts the work that nobody waits for. Only this module knows of `WONT_BACKGROUND`.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use anyhow::Result;
use wont_lib::app::App;
use wont_lib::system::Job;

/// Whether jobs may start by themselves. If not, whoever needs their work does it.
pub fn are_on() -> bool {
    std::env::var("WONT_BACKGROUND").ok().is_none_or(|value| !wont_lib::system::is_no(&value))
}

pub fn hand_over(job: Job<'_>) -> bool {
    are_on()
        && start(job).inspect_err(|error| tracing::warn!("cannot start a job: {error}")).is_ok()
}

/// The process that [`Job::Upkeep`] starts.
pub fn run_upkeep(app: &App) -> Result<()> {
    // Hooks wait for this part or do it themselves, so it does not run at a low priority.
    wont_lib::upkeep::index_notes(app);
    #[cfg(unix)]
    let _ = rustix::process::nice(10);
    wont_lib::upkeep::run(app).inspect_err(|error| tracing::error!("upkeep failed: {error:#}"))
}

fn start(job: Job<'_>) -> io::Result<()> {
    match job {
        Job::Upkeep(folder) => {
            detached_wont()?.args(["ingest", "--background"]).current_dir(folder).spawn().map(drop)
        }
        // The client starts `wont hook --afterwards` by itself.
        Job::Afterwards(agent, _) if agent.has_async_hooks() => Ok(()),
        Job::Afterwards(agent, event) => {
            let mut job = detached_wont()?;
            job.args(["hook", "--agent", agent.name(), "--job"]).stdin(Stdio::piped());
            let mut input = job.spawn()?.stdin.ok_or(io::ErrorKind::BrokenPipe)?;
            input.write_all(&serde_json::to_vec(event)?)
        }
    }
}

/// This program, to run on after the hook that starts it. The client waits for whoever holds its
/// pipes, and ends a hook's process group.
fn detached_wont() -> io::Result<Command> {
    let mut job = Command::new(std::env::current_exe()?);
    job.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut job, 0);
    #[cfg(windows)]
    {
        // With no console at all, each git that it starts would open a window.
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut job, CREATE_NO_WINDOW);
        keep_pipes_from_children();
    }
    Ok(job)
}

/// On Windows a child gets every handle that this process inherited, whatever its own output is set to.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library has no stable way to do this")]
fn keep_pipes_from_children() {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    for pipe in [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: it only clears a flag, and fails harmlessly where there is no such handle.
        unsafe { SetHandleInformation(pipe, HANDLE_FLAG_INHERIT, 0) };
    }
}
