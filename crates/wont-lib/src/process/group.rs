//! Ending a child together with all that it started.

pub use self::system::{kill, lead, terminate};

#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    use rustix::process::{Pid, Signal, kill_process_group};

    /// Makes the command's process the leader of a new group.
    pub fn lead(command: &mut Command) {
        command.process_group(0);
    }

    pub fn terminate(leader: &Child) {
        send(leader, Signal::TERM);
    }

    pub fn kill(leader: &Child) {
        send(leader, Signal::KILL);
    }

    fn send(leader: &Child, signal: Signal) {
        // It fails only when the whole group has already ended.
        let _ = kill_process_group(Pid::from_child(leader), signal);
    }
}

/// Ctrl-C reaches every process of the console, and `taskkill` ends a whole tree at once.
#[cfg(not(unix))]
mod system {
    use std::process::{Child, Command};

    pub fn lead(_: &mut Command) {}

    pub fn terminate(leader: &Child) {
        let id = leader.id().to_string();
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &id]).output();
    }

    pub use terminate as kill;
}
