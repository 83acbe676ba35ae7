//! What a session's record holds, beside its commands, of whether its work was checked.

use std::collections::VecDeque;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::fact::Fact;
use super::failing::TestResult;
use crate::outcome::Outcome;
use crate::place::Place;
use crate::text::is_markdown;

const CHANGES_KEPT: usize = 48;
const TEST_RUNS_KEPT: usize = 48;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    /// The latest changes that the agent made itself, other than to Markdown. Oldest first.
    pub changes: VecDeque<CodeChange>,
    /// Oldest first.
    pub test_runs: VecDeque<TestResult>,
    /// The last step at which the agent may have heard of a check that the record lacks.
    pub hearsay: Option<u64>,
    /// Whether the calls of subagents reach this record.
    pub has_subagent_calls: bool,
    /// Whether the work is in a stash, so that a failure now shows how things stood before it.
    pub is_stashed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CodeChange {
    pub place: Place,
    pub step: u64,
    /// Digests of the file's code before and after.
    code: Option<[u64; 2]>,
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
            Fact::Wrote { place, during: None, code } if !is_markdown(place.path.as_ref()) => {
                self.is_stashed = false;
                let change = CodeChange { place: place.clone(), step: occasion.step, code: *code };
                push_within(&mut self.changes, change, CHANGES_KEPT);
            }
            Fact::Ran { invocation, .. } if invocation.program == "git" => {
                match invocation.words()[..] {
                    ["stash"] | ["stash", "push" | "save", ..] => self.is_stashed = true,
                    ["stash", "pop" | "apply", ..] => self.is_stashed = false,
                    _ => {}
                }
            }
            Fact::Ran { invocation, folder, outcome, branch, tests: Some(failures), .. }
                if !(self.is_stashed && *outcome == Outcome::Failed) =>
            {
                self.add(TestResult {
                    invocation: invocation.clone(),
                    folder: folder.clone(),
                    branch: branch.clone().or(occasion.branch.clone()),
                    at: occasion.at,
                    outcome: *outcome,
                    failures: failures.clone(),
                });
            }
            Fact::Branched => {
                let taken =
                    Vec::from_iter(self.test_runs_on(occasion.branch_before.as_deref()).cloned());
                for run in taken {
                    let run = TestResult { branch: occasion.branch.clone(), ..run };
                    self.add(run);
                }
            }
            Fact::Hearsay { of_passed_tests } => {
                self.hearsay = Some(occasion.step);
                if *of_passed_tests {
                    self.add(TestResult {
                        branch: occasion.branch.clone(),
                        at: occasion.at,
                        ..TestResult::default()
                    });
                }
            }
            Fact::Prompted { .. } => self.is_stashed = false,
            Fact::Called { .. } => self.has_subagent_calls |= occasion.is_subagent,
            _ => {}
        }
    }

    fn add(&mut self, run: TestResult) {
        self.test_runs.retain(|earlier| !run.repeats(earlier));
        push_within(&mut self.test_runs, run, TEST_RUNS_KEPT);
    }

    /// The changes after a step that left a file's code other than it was then, the latest first.
    pub fn changes_after(&self, step: u64) -> impl Iterator<Item = &CodeChange> {
        let is_of_code = move |it: &&CodeChange| {
            it.step > step && it.code.is_none_or(|[before, after]| before != after)
        };
        self.changes.iter().rev().filter(is_of_code).filter(move |change| {
            let mut same_file =
                self.changes.iter().filter(is_of_code).filter(|it| it.place == change.place);
            let first = same_file.next().unwrap_or(change);
            let last = same_file.next_back().unwrap_or(first);
            first.code.zip(last.code).is_none_or(|([before, _], [_, after])| before != after)
        })
    }

    pub fn test_runs_on(&self, branch: Option<&str>) -> impl Iterator<Item = &TestResult> {
        self.test_runs.iter().filter(move |run| run.branch.as_deref() == branch)
    }
}

pub(super) fn push_within<T>(queue: &mut VecDeque<T>, item: T, limit: usize) {
    if queue.len() == limit {
        queue.pop_front();
    }
    queue.push_back(item);
}
