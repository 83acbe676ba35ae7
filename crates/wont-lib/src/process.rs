//! What Wont asks of the operating system about processes. Where it cannot ask, callers go by idle time.

pub mod group;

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
