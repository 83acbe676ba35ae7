//! Runs a sensor's commands so that none can prompt, hang, flood or outlive its time.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use wont_store::files;

use crate::app::App;
use crate::process::group;

const TIME_LIMIT: Duration = Duration::from_secs(5);
const LONGEST_OUTPUT: u64 = 256 << 10;
const POLL: Duration = Duration::from_millis(5);

/// Each stops a program from asking the user, whose terminal belongs to the client.
const NO_PROMPTS: [(&str, &str); 7] = [
    ("GH_PROMPT_DISABLED", "1"),
    ("GH_NO_UPDATE_NOTIFIER", "1"),
    ("GCM_INTERACTIVE", "never"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
];

pub struct Probe<'a> {
    pub app: &'a App,
    deadline: Instant,
}

impl<'a> Probe<'a> {
    pub fn new(app: &'a App) -> Self {
        Self { app, deadline: Instant::now() + TIME_LIMIT }
    }

    /// A line of the user's config, in their system's shell. An empty one switches a sensor off.
    pub fn own_command(&self, name: &str, line: &str) -> Option<String> {
        let output = self.output(&mut in_shell(line))?;
        // A key of several lines is known only while it has them.
        let output = wont_core::secrets::redact(&output);
        let lines: Vec<&str> = output.lines().map(str::trim).filter(|it| !it.is_empty()).collect();
        (!lines.is_empty()).then(|| format!("{name}: {}", lines.join("; ")))
    }

    /// What a command prints, if it succeeds in time.
    pub fn output(&self, command: &mut Command) -> Option<String> {
        command.current_dir(&self.app.project.root).envs(NO_PROMPTS).env("NO_COLOR", "1");
        command.env_remove("CLICOLOR_FORCE").env_remove("GH_FORCE_TTY");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        group::lead(command);
        let mut child = command.spawn().ok()?;
        let (stdout, (sender, output)) = (child.stdout.take()?, mpsc::channel());
        thread::spawn(move || {
            let mut bytes = Vec::new();
            let _ = stdout.take(LONGEST_OUTPUT).read_to_end(&mut bytes);
            sender.send(bytes)
        });
        while matches!(child.try_wait(), Ok(None)) && Instant::now() < self.deadline {
            thread::sleep(POLL);
        }
        group::kill(&child);
        child.wait().ok().filter(|status| status.success())?;
        // A process that left the group may hold the pipe open.
        output.recv_timeout(Duration::from_secs(1)).ok().map(|bytes| files::decode(&bytes))
    }
}

#[cfg(not(windows))]
fn in_shell(line: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", line]);
    shell
}

/// `cmd` does not read the escapes with which an argument's quotes would be passed.
#[cfg(windows)]
fn in_shell(line: &str) -> Command {
    let mut shell = Command::new("cmd");
    std::os::windows::process::CommandExt::raw_arg(&mut shell, format!("/S /C \"{line}\""));
    shell
}
