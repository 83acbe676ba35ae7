//! The client in a terminal, where a user can be asked.

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::messages;
use super::model::{Request, Script, Turn};
use crate::sandbox::Sandbox;

pub const ENTER: &str = "\r";
pub const ESCAPE: &str = "\u{1b}";
const PATIENCE: Duration = Duration::from_secs(60);
/// The client takes keys that come at once for pasted text, and ignores those that come as a question opens.
const PAUSE: Duration = Duration::from_millis(700);

impl Sandbox {
    /// Each step waits for a text on the screen, and then types its keys. Gives the model's requests.
    pub fn in_terminal(
        &self,
        prompt: &str,
        turns: Vec<Turn>,
        steps: &[(&str, &[&str])],
    ) -> Result<Vec<Request>> {
        let state = json!({
            "hasCompletedOnboarding": true,
            "customApiKeyResponses": {"approved": [messages::KEY]},
            "projects": {self.project.to_string_lossy(): {"hasTrustDialogAccepted": true}},
        });
        self.write(self.home.join(".claude.json"), &state.to_string())?;
        let line = "claude --permission-mode=acceptEdits --allowedTools=Bash -- \"$ARGUMENT\"";
        self.typing(line, prompt.as_ref(), turns, steps)
    }

    /// The same for any line, which has `argument` in `$ARGUMENT`.
    pub fn typing(
        &self,
        line: &str,
        argument: &OsStr,
        turns: Vec<Turn>,
        steps: &[(&str, &[&str])],
    ) -> Result<Vec<Request>> {
        let mut command = self.command("script");
        command.args(["-qfec", &format!("stty cols 200 rows 60; exec {line}"), "/dev/null"]);
        command.env("ARGUMENT", argument).env("TERM", "xterm");
        let (model, _) =
            messages::serve(Script { main: turns.into(), ..Script::default() }, &mut command)?;
        let mut client = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut keyboard, mut output) =
            client.stdin.take().zip(client.stdout.take()).context("no pipes")?;
        let (sender, screen) = mpsc::channel();
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = output.read(&mut bytes) {
                _ = sender.send(bytes[..length].to_vec());
            }
        });
        let mut shown = Vec::new();
        let played = steps.iter().try_for_each(|(awaited, keys)| {
            // The screen may never fall still, so the limit is on the whole wait.
            let start = Instant::now();
            while !letters(&shown).contains(&letters(awaited.as_bytes())) {
                let more = screen.recv_timeout(PATIENCE.saturating_sub(start.elapsed()));
                ensure!(
                    more.is_ok(),
                    "{awaited:?} is missing from the screen:\n{}",
                    letters(&shown)
                );
                shown.extend(more?);
            }
            // A step without keys leaves the screen to the next, whose text may have come with its own.
            if !keys.is_empty() {
                shown.clear();
            }
            keys.iter().try_for_each(|keys| {
                thread::sleep(PAUSE);
                Ok(keyboard.write_all(keys.as_bytes())?)
            })
        });
        // The client ends when its terminal does.
        client.kill()?;
        client.wait()?;
        let requests = model.finish();
        played?;
        Ok(requests?.main)
    }
}

/// Without the escape sequences and the blanks, which the client draws by moving the cursor.
fn letters(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let mut parts = text.split("\u{1b}[");
    let first = parts.next().into_iter();
    let shown = first.chain(
        parts.map(|part| part.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |it| it.1)),
    );
    shown.flat_map(str::chars).filter(|c| !c.is_whitespace()).collect()
}
