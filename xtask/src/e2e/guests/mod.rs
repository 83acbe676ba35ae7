//! The other agents' clients. Scripts name Claude Code's tools, which each dialect translates.

mod codex;
mod gemini;
mod opencode;

use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

pub use self::codex::{CODEX, CODEX_IN_CODE_MODE, play_side_by_side};
pub use self::gemini::GEMINI;
pub use self::opencode::OPENCODE;
use super::model::{Dialect, Model, Request, Script, Turn};
use crate::sandbox::Sandbox;
use crate::toolchain;

pub const ALL: &[&Guest] = &[&CODEX, &GEMINI, &OPENCODE];

const TIME_LIMIT: Duration = Duration::from_secs(240);

pub struct Guest {
    /// Its program, and its name in `--agent`.
    pub name: &'static str,
    package: &'static str,
    version: &'static str,
    pub dialect: Dialect,
    /// The user's own settings before the install, as a path in the home folder and its text.
    pub settings: (&'static str, &'static str),
    /// Likewise, a change that silences Wont.
    pub silencing: (&'static str, &'static str),
    /// What the user does after the install.
    pub consent: fn(&Sandbox) -> Result<()>,
    /// Makes the command a session that lets all calls through, with the model at this address.
    aim: fn(&mut Command, &str),
}

impl Guest {
    pub fn program(&self) -> Result<PathBuf> {
        toolchain::npm_program(self.package, self.version, self.name)
    }

    /// Plays a session of one prompt exactly to its end, and returns the model's requests.
    pub fn play(
        &'static self,
        sandbox: &Sandbox,
        prompt: &str,
        turns: impl IntoIterator<Item = Turn>,
    ) -> Result<Vec<Request>> {
        let script = Script { main: turns.into_iter().collect(), ..Script::default() };
        let (model, _) = Model::speaking(&self.dialect, script)?;
        let mut command = sandbox.command(self.program()?);
        (self.aim)(&mut command, &model.address());
        let log = File::create(sandbox.home.with_file_name("client.log"))?;
        command.arg(prompt).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let (mut client, start) = (command.spawn()?, Instant::now());
        while client.try_wait()?.is_none() {
            if start.elapsed() > TIME_LIMIT {
                client.kill()?;
            }
            thread::sleep(Duration::from_millis(20));
        }
        let (status, requests) = (client.wait()?, model.finish());
        ensure!(status.success(), "{} ended with {status}; see client.log", self.name);
        Ok(requests?.main)
    }
}
