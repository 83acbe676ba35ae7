//! The conversations of the LoCoMo benchmark as transcripts, and its questions as cases.

use std::path::Path;

use anyhow::{Context, Result};
use jiff::ToSpan;
use jiff::civil::DateTime;
use serde::Deserialize;
use serde_json::{Value, json};

use super::question::Case;
use crate::sandbox::Sandbox;

#[derive(Deserialize)]
pub struct Conversation {
    conversation: Value,
    qa: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    question: String,
    /// Turns, as in `D3:14` for the 14th of the third session.
    #[serde(default)]
    evidence: Vec<String>,
}

pub fn read(path: &Path) -> Result<Vec<Conversation>> {
    Ok(serde_json::from_slice(&std::fs::read(path).with_context(|| path.display().to_string())?)?)
}

impl Conversation {
    /// Writes one transcript a session into `folder`.
    pub fn write(&self, sandbox: &Sandbox, folder: &Path) -> Result<Vec<Case>> {
        let talk = &self.conversation;
        let id = |number: usize| format!("{number:08}-0000-4000-8000-000000000000");
        let sessions: Vec<_> =
            (1..).map_while(|number| talk[format!("session_{number}")].as_array()).collect();
        for (number, turns) in (1..).zip(&sessions) {
            let began = talk[format!("session_{number}_date_time")].as_str().unwrap_or_default();
            let began = DateTime::strptime("%I:%M %p on %d %B, %Y", began)?;
            let line = |(second, turn): (i64, &Value)| {
                let [speaker, text] =
                    ["speaker", "text"].map(|key| turn[key].as_str().unwrap_or_default());
                let text = format!("{speaker}: {text}");
                let (role, content) = if talk["speaker_a"] == speaker {
                    ("user", json!(text))
                } else {
                    ("assistant", json!([{"type": "text", "text": text}]))
                };
                let record = json!({
                    "type": role,
                    "uuid": format!("{number}-{second}"),
                    "sessionId": id(number),
                    "cwd": sandbox.project,
                    "timestamp": format!("{}Z", began + second.seconds()),
                    "message": {"role": role, "content": content},
                });
                format!("{record}\n")
            };
            let transcript: String = (0..).zip(turns.iter()).map(line).collect();
            sandbox.write(folder.join(id(number)).with_extension("jsonl"), &transcript)?;
        }
        let cases = self.qa.iter().map(|Question { question, evidence }| {
            let turns = evidence.iter().flat_map(|turns| turns.split('D'));
            let numbers = turns.filter_map(|turn| turn.split_once(':')?.0.parse().ok());
            let numbers: std::collections::BTreeSet<usize> =
                numbers.filter(|number| *number <= sessions.len()).collect();
            Case {
                query: question.clone(),
                sessions: numbers.into_iter().map(id).collect(),
                style: String::new(),
            }
        });
        Ok(cases.filter(|case| !case.sessions.is_empty()).collect())
    }
}
