//! What Wont asks of the operating system about processes. Where it cannot ask, callers go by idle time.

pub mod group;

use std::io;
use std::process::{Command, Stdio};

/// This program, to run on after the hook that starts it. The client waits for whoever holds its
/// pipes, and ends a hook's process group.
pub fn detached_wont() -> io::Result<Command> {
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

/// The process that started this one: for a hook, the client.
pub fn parent() -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::process::parent_id());
    #[cfg(not(unix))]
    None
}

pub fn is_running(process: u32) -> bool {
    #[cfg(unix)]
    return i32::try_from(process).ok().and_then(rustix::process::Pid::from_raw).is_some_and(
        |process| rustix::process::test_kill_process(process) != Err(rustix::io::Errno::SRCH),
    );
    #[cfg(not(unix))]
    (process != 0)
}

pub fn has_git() -> bool {
    which::which_global("git").is_ok()
}

/// Makes every file that this process and its children create the user's alone.
pub fn keep_files_private() {
    #[cfg(unix)]
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077));
}
