//! How well past sessions are found, through the command line, by Wont and by the peer deja-vu.

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::question::Case;
use super::{Sample, locomo, published, time};
use crate::sandbox::Sandbox;

/// Room for the clock.
const ONE_LINE: usize = 120;

#[derive(clap::Args)]
#[group(id = "recall")]
pub struct Options {
    /// For `recall`: questions about a history, as those in xtask/questions. May be repeated
    #[arg(long, value_name = "FILE")]
    cases: Vec<PathBuf>,
    /// For `recall`, in place of --history: a clone of a repository that publishes its transcripts
    #[arg(long, value_name = "FOLDER", conflicts_with = "history")]
    clone: Option<PathBuf>,
    /// For `recall`: locomo10.json, from the LoCoMo benchmark
    #[arg(long, value_name = "FILE")]
    locomo: Option<PathBuf>,
    /// For `recall`: ask only every Nth of LoCoMo's questions
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZero<usize>,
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

/// A session that a search listed.
struct Found {
    session: String,
    is_weak: bool,
}

/// Each measure's values, one a question.
#[derive(Clone, Default)]
struct Scores {
    first: Vec<f64>,
    top_five: Vec<f64>,
    recall: Vec<f64>,
    weak: Vec<f64>,
    silent: Vec<f64>,
    doubting: Vec<f64>,
    helps: Vec<f64>,
    chatters: Vec<f64>,
    search_ms: Vec<f64>,
    ingest_seconds: Vec<f64>,
    ingest_megabytes: Vec<f64>,
}

pub fn run(wont: &Path, history: Option<&Path>, options: &Options) -> Result<()> {
    let extracted = options.clone.as_deref().map(published::transcripts).transpose()?;
    let history = extracted.as_ref().map(|folder| folder.path()).or(history);
    ensure!(
        if options.cases.is_empty() { options.locomo.is_some() } else { history.is_some() },
        "give --cases with --history or --clone, or give --locomo"
    );
    let sets = options.cases.iter().map(|path| Case::read_all(path)).collect::<Result<Vec<_>>>()?;
    let deja = options.deja.as_deref().map(std::path::absolute).transpose()?;
    let model = options.model.as_deref().map(std::path::absolute).transpose()?;
    let sandbox = |binary: &Path| -> Result<Sandbox> {
        let mut sandbox = Sandbox::new(binary, &[])?;
        model.iter().for_each(|folder| sandbox.set("WONT_MODEL", folder));
        Ok(sandbox)
    };
    println!(
        "| Data | Tool | hit@1 | hit@5 | R@10 | Right first, but weak | Absent: nothing | Absent: nothing or weak | Hook helps | Hook chatters | Search, ms | Ingest, s | Ingest, MB |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (tool, binary) in
        [(Tool::Wont, wont)].into_iter().chain(deja.as_deref().map(|deja| (Tool::Deja, deja)))
    {
        if let Some(history) = history.filter(|_| !sets.is_empty()) {
            let (sandbox, mut ingested) = (sandbox(binary)?, Scores::default());
            ingested.add_ingest(tool, &sandbox, &std::path::absolute(history)?)?;
            let mut rows = vec![ingested; sets.len()];
            for (scores, cases) in rows.iter_mut().zip(&sets) {
                scores.add_searches(tool, &sandbox, cases)?;
            }
            // Prompts come last, since each becomes history itself.
            for ((scores, cases), path) in rows.iter_mut().zip(&sets).zip(&options.cases) {
                let name = path.file_stem().unwrap_or_default().to_string_lossy();
                scores.add_prompts(tool, &sandbox, &name, cases)?;
                scores.print(&name, tool);
            }
        }
        if let Some(data) = &options.locomo {
            let mut scores = Scores::default();
            for conversation in locomo::read(data)? {
                let sandbox = sandbox(binary)?;
                let folder = sandbox.home.join("transcripts");
                let cases = conversation.write(&sandbox, &folder)?;
                let cases: Vec<_> = cases.into_iter().step_by(options.every.get()).collect();
                scores.add_ingest(tool, &sandbox, &folder)?;
                scores.add_searches(tool, &sandbox, &cases)?;
            }
            scores.print("LoCoMo", tool);
        }
    }
    Ok(())
}

impl Scores {
    fn add_ingest(&mut self, tool: Tool, sandbox: &Sandbox, transcripts: &Path) -> Result<()> {
        let ingest = tool.ingest(sandbox, transcripts)?;
        self.ingest_seconds.push(ingest.elapsed.as_secs_f64());
        self.ingest_megabytes.extend(ingest.peak_memory.map(|bytes| bytes as f64 / 1e6));
        Ok(())
    }

    fn add_searches(&mut self, tool: Tool, sandbox: &Sandbox, cases: &[Case]) -> Result<()> {
        for case in cases.iter().filter(|case| case.style == "absent") {
            let (found, _) = tool.search(sandbox, &case.query)?;
            self.silent.push(percent(found.is_empty()));
            self.doubting.push(percent(found.iter().all(|hit| hit.is_weak)));
        }
        for case in cases.iter().filter(|case| !case.sessions.is_empty()) {
            let (found, sample) = tool.search(sandbox, &case.query)?;
            let right_in = |first: usize| {
                found.iter().take(first).filter(|hit| case.sessions.contains(&hit.session)).count()
            };
            self.first.push(percent(right_in(1) > 0));
            self.top_five.push(percent(right_in(5) > 0));
            self.recall.push(100.0 * right_in(10) as f64 / case.sessions.len() as f64);
            if right_in(1) > 0 {
                self.weak.push(percent(found[0].is_weak));
            }
            self.search_ms.push(sample.elapsed.as_secs_f64() * 1e3);
        }
        Ok(())
    }

    fn add_prompts(
        &mut self,
        tool: Tool,
        sandbox: &Sandbox,
        name: &str,
        cases: &[Case],
    ) -> Result<()> {
        for (number, case) in cases.iter().enumerate() {
            let told = || tool.prompt(sandbox, &format!("asking-{name}-{number}"), &case.query);
            if case.sessions.is_empty() {
                self.chatters.push(percent(told()?.len() > ONE_LINE));
            } else if case.style == "task" {
                let told = told()?;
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
        let cells = [
            &self.first,
            &self.top_five,
            &self.recall,
            &self.weak,
            &self.silent,
            &self.doubting,
            &self.helps,
            &self.chatters,
            &self.search_ms,
            &self.ingest_seconds,
            &self.ingest_megabytes,
        ]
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
    fn search(self, sandbox: &Sandbox, query: &str) -> Result<(Vec<Found>, Sample)> {
        let (args, hits, id): (&[&str], _, _) = match self {
            Self::Wont => (&["recall", "--json", "--limit", "10", "--", query], "", "/session"),
            Self::Deja => (&["search", "--json", "--limit", "10", query], "/hits", "/session/id"),
        };
        let sample = call(sandbox, args, "")?;
        let answer = parse(&sample)?;
        let hits = answer.pointer(hits).and_then(Value::as_array).into_iter().flatten();
        let found = |hit: &Value| {
            let session = hit.pointer(id)?.as_str()?.to_owned();
            Some(Found { session, is_weak: hit["weak"] == true })
        };
        Ok((hits.filter_map(found).collect(), sample))
    }

    /// What the model is told beside the first prompt of a new session.
    fn prompt(self, sandbox: &Sandbox, session: &str, prompt: &str) -> Result<String> {
        let payload = json!({
            "session_id": session,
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

fn percent(is_so: bool) -> f64 {
    if is_so { 100.0 } else { 0.0 }
}

fn parse(sample: &Sample) -> Result<Value> {
    Ok(if sample.answer.trim().is_empty() {
        Value::Null
    } else {
        serde_json::from_str(&sample.answer)?
    })
}
