//! The account that closes a run. Cron mails it, so it is redacted like anything stored.

use std::fmt;
use std::time::Duration;

use serde::Serialize;
use wont_agents::claude::headless::{Ending, Progress};
use wont_core::event::{ToolAction, ToolCall};
use wont_core::secrets::redact;
use wont_core::text::{count, excerpt, some_of};

use super::process::Exit;
use super::worktree::Work;

#[derive(Serialize)]
pub struct Summary {
    outcome: Outcome,
    seconds: u64,
    tool_calls: usize,
    cost_usd: Option<f64>,
    session: Option<String>,
    #[serde(flatten)]
    work: Work,
    refused: Vec<Refusal>,
    /// The agent's last words, or the client's error.
    reply: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Finished,
    OutOfTime,
    OutOfTurns,
    OutOfBudget,
    Interrupted,
    Failed,
}

#[derive(Serialize)]
struct Refusal {
    tool: String,
    /// The command or the file.
    target: String,
    reason: String,
}

impl Summary {
    pub(super) fn new(exit: Exit, progress: Progress, work: Work, elapsed: Duration) -> Self {
        let outcome = match (exit, progress.ending) {
            (Exit::OutOfTime, _) => Outcome::OutOfTime,
            (Exit::Interrupted, _) => Outcome::Interrupted,
            (Exit::ByItself, Some(Ending::Finished)) => Outcome::Finished,
            (Exit::ByItself, Some(Ending::OutOfTurns)) => Outcome::OutOfTurns,
            (Exit::ByItself, Some(Ending::OutOfBudget)) => Outcome::OutOfBudget,
            (Exit::ByItself, Some(Ending::Failed) | None) => Outcome::Failed,
        };
        Self {
            outcome,
            seconds: elapsed.as_secs(),
            tool_calls: progress.tool_calls,
            cost_usd: progress.cost_usd,
            session: progress.session,
            work,
            refused: progress.refused.into_iter().map(refusal).collect(),
            reply: redact(&progress.reply).into_owned(),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.outcome == Outcome::Finished
    }
}

fn refusal((call, reason): (ToolCall, String)) -> Refusal {
    let target = match call.action {
        ToolAction::Run { command } => command,
        ToolAction::Change { files } => files.iter().map(|it| it.path.to_string_lossy()).collect(),
        ToolAction::Read { path } => path.display().to_string(),
        ToolAction::Own { input } | ToolAction::Other { input } => input,
    };
    Refusal {
        tool: call.tool,
        target: excerpt(&redact(&target), 200),
        reason: redact(&reason).into_owned(),
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let outcome = match self.outcome {
            Outcome::Finished => "Finished",
            Outcome::OutOfTime => "Stopped by --timeout",
            Outcome::OutOfTurns => "Stopped by --max-turns",
            Outcome::OutOfBudget => "Stopped by --max-cost",
            Outcome::Interrupted => "Interrupted",
            Outcome::Failed => "The client failed",
        };
        let time = jiff::SignedDuration::from_secs(self.seconds.cast_signed());
        let cost = self.cost_usd.map(|cost| format!(" (${cost:.2})")).unwrap_or_default();
        writeln!(
            out,
            "{outcome} after {time:#} and {}{cost}.",
            count(self.tool_calls, "tool call")
        )?;
        if !self.reply.is_empty() {
            writeln!(out, "\n{}", self.reply.trim())?;
        }
        writeln!(out)?;

        let mut row = |name: &str, value: &str| writeln!(out, "{name:12} {value}");
        for Refusal { tool, target, reason } in &self.refused {
            row("Refused", &format!("{tool} {target}"))?;
            row("", &excerpt(reason, 200))?;
        }
        let Work { branch: Some(branch), worktree: Some(folder), base: Some(base), .. } =
            &self.work
        else {
            return writeln!(out, "Nothing changed, so the worktree and its branch were removed.");
        };
        self.work.commits.iter().try_for_each(|commit| row("Commit", commit))?;
        if !self.work.uncommitted.is_empty() {
            row("Uncommitted", &some_of(&self.work.uncommitted, 10))?;
        }
        let folder = folder.to_string_lossy();
        let folder = shlex::try_quote(&folder).unwrap_or_default();
        row("Branch", branch)?;
        row("Review", &format!("git -C {folder} diff {base}"))?;
        row("Clear away", &format!("git worktree remove {folder} && git branch -d {branch}"))
    }
}
