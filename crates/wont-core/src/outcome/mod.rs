//! Whether each command of a line passed.
//!
//! The line's exit status speaks only for some of its commands. For the rest, hidden by a pipe or a
//! `;`, the evidence is what they printed. A pass is claimed only where no failure could have gone
//! unseen.

mod echoes;
mod failures;
mod lines;
mod reports;
mod summaries;
#[cfg(test)]
mod tests;
mod tools;
mod views;

use serde::{Deserialize, Serialize};
use wont_shell::{Host, Script, listed};

pub use self::failures::{FailedTest, Failures, reports_passed_tests};
pub(crate) use self::lines::without_escapes;
use crate::event::{CallResult, CallStatus};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    /// It may have done either, or never have run. Never to be taken for a pass.
    #[default]
    Unknown,
}

/// The outcome of each of `script.commands`.
pub fn judge(script: &Script, result: &CallResult, host: &dyn Host) -> Vec<Outcome> {
    let mut verdicts = Verdicts { script, outcomes: vec![Outcome::Unknown; script.commands.len()] };
    let proven: Vec<usize> = (0..script.commands.len())
        .filter(|index| script.commands[*index].proven_by_status)
        .collect();
    match result.status {
        CallStatus::Succeeded => verdicts.all_passed(&proven),
        CallStatus::Failed | CallStatus::Unreported => {}
        CallStatus::Unfinished
        | CallStatus::Blocked
        | CallStatus::Rejected
        | CallStatus::Cancelled => {
            return verdicts.outcomes;
        }
    }
    if verdicts.outcomes.contains(&Outcome::Unknown) {
        let has_report =
            |command: &wont_shell::Command| tools::Expected::of(&command.invocation).is_some();
        let file = result.whole_output.as_ref().filter(|_| script.commands.iter().any(has_report));
        let whole = file.and_then(|file| host.read(file));
        let text = lines::without_escapes(whole.as_ref().unwrap_or(&result.output));
        let mut output = lines::Output::new(&text);
        output.is_cut &= whole.is_none();
        let mut suspects =
            if result.status == CallStatus::Failed { vec![proven] } else { Vec::new() };
        let sections = echoes::split(script, output, &mut verdicts, &mut suspects);
        for section in &sections {
            for (index, outcome) in reports::read(section, &verdicts) {
                verdicts.ran(index);
                // A summary of passed tests does not outweigh a status that this command may have set.
                if outcome == Outcome::Failed
                    || !suspects.iter().any(|group| group.contains(&index))
                {
                    verdicts.settle(index, outcome);
                }
            }
        }
        for group in &suspects {
            verdicts.one_failed(group, &text);
        }
        verdicts.share_with_wrappers();
    }
    verdicts.outcomes
}

/// Outcomes so far. The strongest evidence is weighed first, so the first verdict stands.
struct Verdicts<'a> {
    script: &'a Script,
    outcomes: Vec<Outcome>,
}

impl Verdicts<'_> {
    fn settle(&mut self, index: usize, outcome: Outcome) {
        if self.outcomes[index] == Outcome::Unknown {
            self.outcomes[index] = outcome;
        }
    }

    fn ran(&mut self, index: usize) {
        for &required in &self.script.commands[index].requires {
            self.settle(required, Outcome::Passed);
        }
    }

    fn all_passed(&mut self, indices: &[usize]) {
        for &index in indices {
            self.settle(index, Outcome::Passed);
            self.ran(index);
        }
    }

    /// Blames a failure on the only one of these commands that can have caused it.
    fn one_failed(&mut self, indices: &[usize], output: &str) {
        let can_fail = |index: &&usize| {
            let command = &self.script.commands[**index];
            let program = command.invocation.program.as_str();
            let is_reliable = listed("echo printf true export set sleep", program)
                || (command.piped_from.is_some() && listed("tail head tee cat sort wc", program))
                || (listed("cd pushd source .", program)
                    && !output.contains(&format!("{program}: ")));
            self.outcomes[**index] != Outcome::Passed && command.wraps == 0 && !is_reliable
        };
        if let [&culprit] = indices.iter().filter(can_fail).collect::<Vec<_>>()[..] {
            self.settle(culprit, Outcome::Failed);
        }
    }

    fn share_with_wrappers(&mut self) {
        for (index, command) in self.script.commands.iter().enumerate().rev() {
            if let Some([first, rest @ ..]) =
                self.outcomes.get(index + 1..index + 1 + command.wraps)
                && rest.iter().all(|outcome| outcome == first)
            {
                self.settle(index, *first);
            }
        }
    }
}
