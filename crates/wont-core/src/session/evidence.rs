//! What a session's record holds, beside its commands, of whether its work was checked.

use std::collections::VecDeque;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::fact::Fact;
use super::test_runs::TestRun;
use crate::place::Place;
use crate::text::is_markdown;

const CHANGES_KEPT: usize = 32;
const TEST_RUNS_KEPT: usize = 48;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    /// The latest changes that could make a check come out differently, each with its step. Oldest first.
    pub changes: VecDeque<(Place, u64)>,
    /// Oldest first.
    pub test_runs: VecDeque<TestRun>,
    /// The last step at which the agent may have heard of a check that the record lacks.
    pub hearsay: Option<u64>,
    /// Whether the calls of subagents reach this record.
    pub has_subagent_calls: bool,
}

/// Where and when a fact arose.
pub(super) struct Occasion<'a> {
    pub at: Timestamp,
    pub step: u64,
    pub branch: &'a Option<String>,
    pub branch_before: &'a Option<String>,
    pub is_subagent: bool,
}

impl Evidence {
    pub(super) fn follow(&mut self, fact: &Fact, occasion: &Occasion<'_>) {
        match fact {
            // What is only found afterwards is mostly a formatter's or a generator's work.
            Fact::Wrote { place, during: None, is_cosmetic: false }
                if !is_markdown(place.path.as_ref()) =>
            {
                self.changes.retain(|(earlier, _)| earlier != place);
                push_within(&mut self.changes, (place.clone(), occasion.step), CHANGES_KEPT);
            }
            Fact::Ran { invocation, folder, outcome, tests: Some(failures), .. } => {
                let run = TestRun {
                    invocation: invocation.clone(),
                    folder: folder.clone(),
                    branch: occasion.branch.clone(),
                    at: occasion.at,
                    outcome: *outcome,
                    failures: failures.clone(),
                };
                self.test_runs.retain(|earlier| !run.repeats(earlier));
                push_within(&mut self.test_runs, run, TEST_RUNS_KEPT);
            }
            Fact::Branched => {
                let taken =
                    Vec::from_iter(self.test_runs_on(occasion.branch_before.as_deref()).cloned());
                for run in taken {
                    let run = TestRun { branch: occasion.branch.clone(), ..run };
                    push_within(&mut self.test_runs, run, TEST_RUNS_KEPT);
                }
            }
            Fact::Hearsay => self.hearsay = Some(occasion.step),
            Fact::Called { .. } => self.has_subagent_calls |= occasion.is_subagent,
            _ => {}
        }
    }

    pub fn test_runs_on(&self, branch: Option<&str>) -> impl Iterator<Item = &TestRun> {
        self.test_runs.iter().filter(move |run| run.branch.as_deref() == branch)
    }
}

pub(super) fn push_within<T>(queue: &mut VecDeque<T>, item: T, limit: usize) {
    if queue.len() == limit {
        queue.pop_front();
    }
    queue.push_back(item);
}
