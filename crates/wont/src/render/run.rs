//! The account that closes an unattended run.

use std::fmt;

use wont_core::text::{count, excerpt, some_of};
use wont_lib::run::summary::{Outcome, Refusal, Summary};
use wont_lib::run::worktree::Work;

use super::Render;

impl Render for Summary {
    fn render(&self, out: &mut fmt::Formatter) -> fmt::Result {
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
