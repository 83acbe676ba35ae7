//! The account that closes a run. Cron mails it, so it is redacted like anything stored.

use std::time::Duration;

use serde::Serialize;
use wont_agents::claude::headless::{Ending, Progress};
use wont_core::event::{ToolAction, ToolCall};
use wont_core::secrets::redact;
use wont_core::text::excerpt;

use super::process::Exit;
use super::worktree::Work;

#[derive(Serialize)]
pub struct Summary {
    pub outcome: Outcome,
    pub seconds: u64,
    pub tool_calls: usize,
    pub cost_usd: Option<f64>,
    pub session: Option<String>,
    #[serde(flatten)]
    pub work: Work,
    pub refused: Vec<Refusal>,
    /// The agent's last words, or the client's error.
    pub reply: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Finished,
    OutOfTime,
    OutOfTurns,
    OutOfBudget,
    Interrupted,
    Failed,
}

#[derive(Serialize)]
pub struct Refusal {
    pub tool: String,
    /// The command or the file.
    pub target: String,
    pub reason: String,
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
