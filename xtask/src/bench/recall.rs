//! How well past sessions are found, through the command line, by Wont and by the peer deja-vu.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::question::Case;
use super::{Sample, locomo, time};
use crate::sandbox::Sandbox;

/// Room for the clock.
const ONE_LINE: usize = 120;

#[derive(clap::Args)]
#[group(id = "recall")]
pub struct Options {
    /// For `recall`: questions about --history, as JSON lines of `query`, `sessions` and `style`
    #[arg(long, value_name = "FILE", requires = "history")]
    cases: Option<PathBuf>,
    /// For `recall`: locomo10.json, from the LoCoMo benchmark
    #[arg(long, value_name = "FILE")]
    locomo: Option<PathBuf>,
    /// For `recall`: search by meaning too, with the model in this folder
    #[arg(long, value_name = "FOLDER")]
    model: Option<PathBuf>,
    /// deja-vu's binary, to time or score it too
    #[arg(long, value_name = "PATH")]
    pub deja: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Wont,
    Deja,
}

/// Each measure's values, one a question.
#[derive(Default)]
struct Scores {
    first: Vec<f64>,
    top_five: Vec<f64>,
    recall: Vec<f64>,
    helps: Vec<f64>,
    chatters: Vec<f64>,
    search_ms: Vec<f64>,
    ingest_seconds: Vec<f64>,
    ingest_megabytes: Vec<f64>,
}

pub fn run(wont: &Path, history: Option<&Path>, options: &Options) -> Result<()> {
    ensure!(
        options.cases.is_some() || options.locomo.is_some(),
        "give --history and --cases, or --locomo"
    );
    let deja = options.deja.as_deref().map(std::path::absolute).transpose()?;
    let model = options.model.as_deref().map(std::path::absolute).transpose()?;
    let sandbox = |binary: &Path| -> Result<Sandbox> {
        let mut sandbox = Sandbox::new(binary, &[])?;
        model.iter().for_each(|folder| sandbox.set("WONT_MODEL", folder));
        Ok(sandbox)
    };
    println!(
        "| Data | Tool | hit@1 | hit@5 | R@10 | Hook helps | Hook chatters | Search, ms | Ingest, s | Ingest, MB |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (tool, binary) in
        [(Tool::Wont, wont)].into_iter().chain(deja.as_deref().map(|deja| (Tool::Deja, deja)))
    {
        if let Some((history, cases)) = history.zip(options.cases.as_ref()) {
            let text = fs::read_to_string(cases).with_context(|| cases.display().to_string())?;
            let cases = serde_json::Deserializer::from_str(&text)
                .into_iter()
                .collect::<Result<Vec<Case>, _>>()?;
            let mut scores = Scores::default();
            scores.add(tool, &sandbox(binary)?, &std::path::absolute(history)?, &cases)?;
            scores.print("History", tool);
        }
        if let Some(data) = &options.locomo {
            let mut scores = Scores::default();
            for conversation in locomo::read(data)? {
                let sandbox = sandbox(binary)?;
                let folder = sandbox.home.join("transcripts");
                let cases = conversation.write(&sandbox, &folder)?;
                scores.add(tool, &sandbox, &folder, &cases)?;
            }
            scores.print("LoCoMo", tool);
        }
    }
    Ok(())
}

impl Scores {
    fn add(
        &mut self,
        tool: Tool,
        sandbox: &Sandbox,
        transcripts: &Path,
        cases: &[Case],
    ) -> Result<()> {
        let ingest = tool.ingest(sandbox, transcripts)?;
        self.ingest_seconds.push(ingest.elapsed.as_secs_f64());
        self.ingest_megabytes.extend(ingest.peak_memory.map(|bytes| bytes as f64 / 1e6));
        let percent = |is_so: bool| if is_so { 100.0 } else { 0.0 };
        for case in cases.iter().filter(|case| !case.sessions.is_empty()) {
            let (found, sample) = tool.search(sandbox, &case.query)?;
            let right_in = |first: usize| {
                found.iter().take(first).filter(|id| case.sessions.contains(id)).count()
            };
            self.first.push(percent(right_in(1) > 0));
            self.top_five.push(percent(right_in(5) > 0));
            self.recall.push(100.0 * right_in(10) as f64 / case.sessions.len() as f64);
            self.search_ms.push(sample.elapsed.as_secs_f64() * 1e3);
        }
        // Prompts come last, since each becomes history itself.
        for (number, case) in cases.iter().enumerate() {
            if case.sessions.is_empty() {
                self.chatters
                    .push(percent(tool.prompt(sandbox, number, &case.query)?.len() > ONE_LINE));
            } else if case.style == "task" {
                let told = tool.prompt(sandbox, number, &case.query)?;
                self.helps.push(percent(
                    case.sessions.iter().any(|id| told.contains(id.get(..8).unwrap_or(id))),
                ));
            }
        }
        Ok(())
    }

    fn print(&self, data: &str, tool: Tool) {
        let mean = |values: &Vec<f64>| match values.len() {
            0 => String::new(),
            count => format!("{:.1}", values.iter().sum::<f64>() / count as f64),
        };
        let Self {
            first,
            top_five,
            recall,
            helps,
            chatters,
            search_ms,
            ingest_seconds,
            ingest_megabytes,
        } = self;
        let cells =
            [first, top_five, recall, helps, chatters, search_ms, ingest_seconds, ingest_megabytes]
                .map(mean);
        println!(
            "| {data} | {} | {} |",
            if tool == Tool::Wont { "Wont" } else { "deja-vu" },
            cells.join(" | ")
        );
    }
}

impl Tool {
    pub fn ingest(self, sandbox: &Sandbox, transcripts: &Path) -> Result<Sample> {
        if self == Self::Wont {
            return call(
                sandbox,
                &["ingest", &transcripts.to_string_lossy(), "--project", "."],
                "",
            );
        }
        let slug = sandbox.project.to_string_lossy().replace(|it: char| !it.is_alphanumeric(), "-");
        let kept = sandbox.home.join(".claude/projects").join(slug);
        fs::create_dir_all(&kept)?;
        for file in fs::read_dir(transcripts)?.flatten().filter(|file| file.path().is_file()) {
            fs::copy(file.path(), kept.join(file.file_name()))?;
        }
        call(sandbox, &["index"], "")
    }

    /// The sessions found, best first.
    fn search(self, sandbox: &Sandbox, query: &str) -> Result<(Vec<String>, Sample)> {
        let (args, hits, id): (&[&str], _, _) = match self {
            Self::Wont => (&["recall", "--json", "--limit", "10", "--", query], "", "/session"),
            Self::Deja => (&["search", "--json", "--limit", "10", query], "/hits", "/session/id"),
        };
        let sample = call(sandbox, args, "")?;
        let answer = parse(&sample)?;
        let hits = answer.pointer(hits).and_then(Value::as_array).into_iter().flatten();
        Ok((hits.filter_map(|hit| Some(hit.pointer(id)?.as_str()?.to_owned())).collect(), sample))
    }

    /// What the model is told beside the first prompt of a new session.
    fn prompt(self, sandbox: &Sandbox, number: usize, prompt: &str) -> Result<String> {
        let payload = json!({
            "session_id": format!("asking-{number}"),
            "cwd": sandbox.project,
            "hook_event_name": "UserPromptSubmit",
            "prompt": prompt,
        });
        let sample = call(
            sandbox,
            &[if self == Self::Wont { "hook" } else { "hook-prompt" }],
            &payload.to_string(),
        )?;
        Ok(parse(&sample)?["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap_or_default()
            .to_owned())
    }
}

pub fn call(sandbox: &Sandbox, args: &[&str], input: &str) -> Result<Sample> {
    let mut command = sandbox.command(&sandbox.binary);
    time(
        command
            .args(args)
            .env("CLAUDE_PROJECT_DIR", &sandbox.project)
            .stderr(std::process::Stdio::null()),
        input,
    )
}

fn parse(sample: &Sample) -> Result<Value> {
    Ok(if sample.answer.trim().is_empty() {
        Value::Null
    } else {
        serde_json::from_str(&sample.answer)?
    })
}
