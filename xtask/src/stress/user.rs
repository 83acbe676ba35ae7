//! A person and their agent at work in a sandbox, and what they can check of Wont from outside.
//!
//! Each note and event holds a word of its own, by which it is found again.

use std::collections::HashMap;
use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::sandbox::{Sandbox, finish, succeed};

const SYLLABLES: usize = 6;
/// Why `npm` is refused.
const RULE: &str = "Use pnpm here.";

pub struct User {
    pub sandbox: Sandbox,
    /// Holds all of Wont's own files.
    pub store: PathBuf,
    random: Mutex<Rng>,
}

impl Deref for User {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl User {
    pub fn new(binary: &Path, seed: u64) -> Result<Self> {
        let mut sandbox = Sandbox::new(binary, &[])?;
        let store = sandbox.home.join("wont");
        sandbox.set("WONT_HOME", &store);
        Ok(Self { sandbox, store, random: Mutex::new(Rng::with_seed(seed)) })
    }

    pub fn random(&self) -> Rng {
        self.random.lock().expect("drawing does not panic").fork()
    }

    /// A word that stands nowhere else.
    pub fn word(&self) -> String {
        let mut random = self.random();
        let letters = ["bdfgklmnprtvz", "aiou"].repeat(SYLLABLES);
        letters.into_iter().filter_map(|from| random.choice(from.bytes())).map(char::from).collect()
    }

    /// A sentence around a word, too unlike any other to be merged with it.
    pub fn sentence(&self, word: &str) -> String {
        format!("The {word} {} {} {}.", self.word(), self.word(), self.word())
    }

    /// Saves a note, and returns the word that is its id and in its text.
    pub fn remember(&self) -> Result<String> {
        let word = self.word();
        self.cleanly(self.program().args(["remember", "--id", &word, &self.sentence(&word)]), "")?;
        Ok(word)
    }

    pub fn forbid_npm(&self) -> Result<()> {
        self.note("when: run npm\naction: deny", RULE)
    }

    pub fn program(&self) -> Command {
        self.command(&self.binary)
    }

    /// Runs a command that must succeed with no word of trouble, and returns what it printed.
    pub fn cleanly(&self, command: &mut Command, input: &str) -> Result<String> {
        let output = finish(command, input)?;
        let [printed, errors] = [output.stdout, output.stderr].map(String::from_utf8);
        let (printed, errors) = (printed?, errors?);
        ensure!(
            output.status.success() && errors.is_empty() && !printed.contains("cannot be undone"),
            "wont {:?}: {}\n{printed}{errors}",
            command.get_args().collect::<Vec<_>>(),
            output.status,
        );
        Ok(printed)
    }

    pub fn payload(&self, session: &str, event: &str, mut fields: Value) -> String {
        fields["session_id"] = json!(session);
        fields["hook_event_name"] = json!(event);
        fields["cwd"] = json!(self.project);
        fields.to_string()
    }

    /// What a hook answers, which must be nothing or one JSON value, with status 0.
    pub fn hook(&self, session: &str, event: &str, fields: Value) -> Result<Value> {
        let answer = succeed(self.program().arg("hook"), &self.payload(session, event, fields))?;
        if answer.is_empty() { Ok(Value::Null) } else { Ok(serde_json::from_str(&answer)?) }
    }

    /// The fields of a shell call's hooks. The command is never run.
    pub fn call(&self, command: &str) -> Value {
        json!({
            "tool_name": "Bash", "tool_use_id": self.word(),
            "tool_input": {"command": command}, "tool_response": {"stdout": ""},
        })
    }

    /// The hook's answer to a command that it must not let through.
    pub fn refusal(&self, session: &str, command: &str) -> Result<Value> {
        let answer = self.hook(session, "PreToolUse", self.call(command))?;
        let decision = &answer["hookSpecificOutput"]["permissionDecision"];
        ensure!(decision == "deny" || decision == "ask", "`{command}` went through: {answer}");
        Ok(answer)
    }

    /// Leaves a past session where the client keeps them, and returns the word of each prompt.
    pub fn transcript(&self, session: &str, prompts: usize) -> Result<Vec<String>> {
        let words: Vec<String> = (0..prompts).map(|_| self.word()).collect();
        let line = |word: &String| {
            let record = json!({
                "type": "user", "uuid": self.word(), "timestamp": jiff::Timestamp::now(),
                "sessionId": session, "cwd": self.project, "message": {"content": self.sentence(word)},
            });
            format!("{record}\n")
        };
        let path = self.home.join(format!(".claude/projects/-shop/{session}.jsonl"));
        self.write(path, &words.iter().map(line).collect::<String>())?;
        Ok(words)
    }

    /// The text of every note, none of which may be broken.
    pub fn notes(&self) -> Result<String> {
        let listed = self.cleanly(self.program().args(["list", "--json"]), "")?;
        let notes: Vec<Value> = serde_json::from_str(&listed)?;
        Ok(notes.iter().map(|note| note["text"].to_string()).collect())
    }

    pub fn ensure_notes(&self, words: &[String]) -> Result<()> {
        let notes = self.notes()?;
        let lost = words.iter().find(|word| !notes.contains(*word));
        lost.map_or(Ok(()), |word| bail!("the note with {word} is lost"))
    }

    /// Each word must be in exactly one stored event, and a search must find the last.
    pub fn ensure_events(&self, words: &[String]) -> Result<()> {
        self.cleanly(self.program().arg("ingest"), "")?;
        let database = rusqlite::Connection::open(self.store.join("state.db"))?;
        let mut counts = HashMap::<String, usize>::new();
        for body in database.prepare("SELECT body FROM events")?.query_map([], |row| row.get(0))? {
            let body: String = body?;
            for word in body.split(|c: char| !c.is_ascii_lowercase()) {
                *counts.entry(word.to_owned()).or_default() += 1;
            }
        }
        for word in words {
            let count = counts.get(word).unwrap_or(&0);
            ensure!(*count == 1, "the event with {word} is stored {count} times");
        }
        words.last().map_or(Ok(()), |word| self.ensure_found(word))
    }

    pub fn ensure_found(&self, word: &str) -> Result<()> {
        let hits = self.wont(&["recall", "--json", word])?;
        ensure!(hits.contains(word), "recall does not find {word}");
        Ok(())
    }

    /// No file of Wont's may hold the word, and no object in its git repository.
    pub fn ensure_no_trace(&self, word: &str) -> Result<()> {
        let holds = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains(word);
        for file in WalkDir::new(&self.store).into_iter().flatten() {
            let is_trace = fs::read(file.path()).is_ok_and(|bytes| holds(&bytes));
            ensure!(!is_trace, "{} holds {word}", file.path().display());
        }
        let objects =
            self.archive().args(["cat-file", "--batch-all-objects", "--batch"]).output()?;
        ensure!(!holds(&objects.stdout), "the notes' git repository holds {word}");
        Ok(())
    }

    /// Git must find no fault with the notes' repository, and `doctor` none but that no client is set up.
    pub fn ensure_sound(&self) -> Result<()> {
        succeed(self.archive().arg("fsck"), "")?;
        let report = self.wont_json(&["doctor"])?;
        for check in report["checks"].as_array().context("doctor lists no checks")? {
            let is_of_the_client = check["part"] == "client" || check["part"] == "plugin";
            ensure!(check["state"] != "fault" || is_of_the_client, "doctor finds {check}");
        }
        Ok(())
    }

    fn archive(&self) -> Command {
        let mut git = self.command("git");
        git.arg("--git-dir").arg(self.store.join("memory/.git"));
        git
    }
}
