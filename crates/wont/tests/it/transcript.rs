//! Transcripts as the client writes them, and ways to look at what became of them.

use std::fs;
use std::path::PathBuf;

use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

#[derive(Clone)]
pub struct Transcript {
    pub session: String,
    pub cwd: PathBuf,
    at: Timestamp,
    records: Vec<Value>,
}

impl Transcript {
    pub fn new(sandbox: &Sandbox, session: &str, day: &str) -> Self {
        let at = format!("{day}T10:00:00Z").parse().unwrap();
        Self { session: session.into(), cwd: sandbox.project.clone(), at, records: Vec::new() }
    }

    pub fn user(self, text: &str) -> Self {
        self.add("user", json!(text))
    }

    pub fn agent(self, text: &str) -> Self {
        self.add("assistant", json!([{"type": "text", "text": text}]))
    }

    pub fn call(self, tool: &str, input: Value, output: &str) -> Self {
        let id = format!("call-{}-{}", self.session, self.records.len());
        self.add("assistant", json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]))
            .add("user", json!([{"type": "tool_result", "tool_use_id": id, "content": output}]))
    }

    pub fn fail(self, command: &str, error: &str) -> Self {
        let id = format!("call-{}-{}", self.session, self.records.len());
        let call =
            json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
        let result =
            json!({"type": "tool_result", "tool_use_id": id, "is_error": true, "content": error});
        self.add("assistant", json!([call])).add("user", json!([result]))
    }

    pub fn run(self, command: &str) -> Self {
        self.call("Bash", json!({ "command": command }), "")
    }

    pub fn write(self, path: &str, content: &str) -> Self {
        let input = json!({"file_path": self.cwd.join(path), "content": content});
        self.call("Write", input, "Written.")
    }

    /// Puts it where the client keeps it.
    pub fn save(&self, sandbox: &Sandbox) -> PathBuf {
        let line = |record: &Value| {
            let mut record = record.clone();
            record["sessionId"] = json!(self.session);
            record["cwd"] = json!(self.cwd);
            format!("{record}\n")
        };
        let path = sandbox.home.join(format!(".claude/projects/-shop/{}.jsonl", self.session));
        sandbox.put(&path, self.records.iter().map(line).collect::<String>());
        path
    }

    fn add(mut self, role: &str, content: Value) -> Self {
        self.at += 1.minute();
        let uuid = format!("{}-{}", self.session, self.records.len());
        self.records.push(json!({"type": role, "uuid": uuid, "timestamp": self.at, "message": {"content": content}}));
        self
    }
}

impl Sandbox {
    /// The ids that `recall` lists for these arguments.
    pub fn found(&self, args: &[&str]) -> Vec<String> {
        let hits = self.json(&[&["recall"], args].concat());
        hits.as_array().unwrap().iter().map(|hit| hit["id"].as_str().unwrap().to_owned()).collect()
    }

    /// Wont's files that hold the text, in any letter case, with git's objects unpacked.
    pub fn traces_of(&self, text: &str) -> Vec<PathBuf> {
        let holds = |bytes: &[u8]| {
            String::from_utf8_lossy(bytes).to_lowercase().contains(&text.to_lowercase())
        };
        let files = [self.data(), self.home.join(".cache")]
            .into_iter()
            .flat_map(walkdir::WalkDir::new)
            .flatten();
        let mut found: Vec<_> = files
            .map(|file| file.into_path())
            .filter(|path| fs::read(path).is_ok_and(|it| holds(&it)))
            .collect();
        let archive = self.data().join("memory/.git");
        let mut git = self.command("git");
        git.arg("--git-dir").arg(&archive).args(["cat-file", "--batch-all-objects", "--batch"]);
        found.extend(holds(&git.output().unwrap().stdout).then_some(archive));
        found
    }
}
