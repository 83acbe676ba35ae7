//! One run of the client: the user's prompts, and the model's answers to them.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::RecvTimeoutError;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::model::{Request, Script, Text, Turn};
use crate::e2e::messages;
use crate::sandbox::Sandbox;

const TIME_LIMIT: Duration = Duration::from_secs(120);

pub struct Session<'a> {
    sandbox: &'a Sandbox,
    prompts: Vec<String>,
    script: Script,
    args: &'a [&'a str],
}

pub struct Played {
    /// The main agent's requests: `main[n]` is the one that turn `n` answered, counting through
    /// all prompts, so it holds the results of turn `n - 1`.
    pub main: Vec<Request>,
    pub subagent: Vec<Request>,
    /// What hooks said to the user alone.
    pub notices: Text,
    /// The prompts and all that the client printed, in order.
    pub events: Vec<Value>,
}

impl Sandbox {
    /// A session in which the client lets edits and commands through, so that only hooks stop them.
    pub fn session(&self) -> Session<'_> {
        Session { sandbox: self, prompts: Vec::new(), script: Script::default(), args: &[] }
    }
}

impl<'a> Session<'a> {
    /// Adds a prompt and the model's answers to it. `/compact` and `/clear` take none.
    pub fn prompt(mut self, text: &str, turns: impl IntoIterator<Item = Turn>) -> Self {
        self.prompts.push(text.to_owned());
        self.script.main.extend(turns);
        self
    }

    /// Gives the client more arguments.
    pub fn args(self, args: &'a [&'a str]) -> Self {
        Self { args, ..self }
    }

    /// Adds the answers to a subagent's requests.
    pub fn subagent(mut self, turns: impl IntoIterator<Item = Turn>) -> Self {
        self.script.subagent.extend(turns);
        self
    }

    /// Plays the script exactly to its end. At [`Turn::Hang`] the client is killed outright.
    pub fn play(self) -> Result<Played> {
        let is_killed = matches!(self.script.main.back(), Some(Turn::Hang));
        let mut command = self.sandbox.command("claude");
        command.args(["--print", "--verbose", "--include-hook-events"]);
        command.args(["--input-format=stream-json", "--output-format=stream-json"]);
        command.args(["--permission-mode=acceptEdits", "--allowedTools=Bash"]).args(self.args);
        let (model, hung) = messages::serve(self.script, &mut command)?;
        let mut client = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let conversation = converse(&mut client, self.prompts)?;

        let mut waited = Duration::ZERO;
        let pause = Duration::from_millis(20);
        while client.try_wait()?.is_none() {
            waited += pause;
            if waited > TIME_LIMIT || hung.recv_timeout(pause) != Err(RecvTimeoutError::Timeout) {
                client.kill()?;
                break;
            }
        }
        let status = client.wait()?;
        let requests = model.finish()?;
        ensure!(waited <= TIME_LIMIT, "the client ran for more than {TIME_LIMIT:?}");
        ensure!(status.success() || is_killed, "the client ended with {status}");
        // A user takes longer to begin the next session than its jobs do to end.
        self.sandbox.wait_for_jobs()?;

        let events = conversation.join().ok().context("the reader panicked")?;
        let mut notices = String::new();
        let last_words = events.iter().rposition(|event| event["type"] == "assistant");
        let hooks =
            events.iter().enumerate().filter(|(_, event)| event["subtype"] == "hook_response");
        for (place, hook) in hooks {
            // The client does not wait for a second hook, and ends one that is still running when it exits.
            let was_left_behind = hook["outcome"] == "cancelled"
                && Some(place) > last_words
                && !matches!(hook["hook_event"].as_str(), Some("Stop" | "SessionEnd"));
            ensure!(
                hook["outcome"] == "success" || was_left_behind,
                "the client refused a hook's answer: {hook}"
            );
            let answer: Value =
                serde_json::from_str(hook["stdout"].as_str().unwrap_or("")).unwrap_or_default();
            notices.extend(answer["systemMessage"].as_str().map(|line| format!("{line}\n")));
        }
        Ok(Played {
            main: requests.main,
            subagent: requests.subagent,
            notices: Text(notices),
            events,
        })
    }
}

/// Sends each prompt once the one before has its result, and gathers the client's events.
fn converse(client: &mut Child, prompts: Vec<String>) -> Result<thread::JoinHandle<Vec<Value>>> {
    let mut input = client.stdin.take().context("no input pipe")?;
    let lines = BufReader::new(client.stdout.take().context("no output pipe")?).lines();
    let mut stream = lines.map_while(|line| serde_json::from_str::<Value>(&line.ok()?).ok());
    Ok(thread::spawn(move || {
        let mut events = Vec::new();
        for prompt in prompts {
            let message = json!({"type": "user", "message": {"role": "user", "content": prompt}});
            if writeln!(input, "{message}").is_err() {
                break;
            }
            events.push(message);
            events.extend(stream.by_ref().take_while(|event| event["type"] != "result"));
        }
        drop(input);
        events.extend(stream);
        events
    }))
}
