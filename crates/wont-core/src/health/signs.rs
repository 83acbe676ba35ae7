//! The seven signs of a session's health, and what each costs its score.

use jiff::Timestamp;
use serde::Serialize;

use super::{Docs, Summary, Tests};
use crate::config::Limits;

/// A file is re-edited if at least this many of the sessions just before changed it too.
const REEDITED_IN: usize = 2;
const SESSIONS_JUST_BEFORE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    EditsPerCommit,
    Tests,
    Docs,
    Files,
    Corrections,
    RulesBroken,
    Reedited,
}

/// What the project allows for. No session loses points for tests or commits that it could not have.
#[derive(Clone, Copy, Debug)]
pub struct Expectations {
    pub tests: bool,
    pub commits: bool,
}

/// One session's signs. `None` where one does not apply, or is not known.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figures {
    pub session: String,
    pub ended: Timestamp,
    /// From 0 to 100.
    pub score: u32,
    pub edits_per_commit: Option<usize>,
    pub tests_passed: Option<bool>,
    pub docs_kept: Option<bool>,
    pub files: usize,
    pub corrections: usize,
    pub rules_broken: usize,
    pub reedited: Vec<String>,
}

impl Metric {
    pub const ALL: [Self; 7] = [
        Self::EditsPerCommit,
        Self::Tests,
        Self::Docs,
        Self::Files,
        Self::Corrections,
        Self::RulesBroken,
        Self::Reedited,
    ];

    pub fn complaint(self) -> &'static str {
        match self {
            Self::EditsPerCommit => "many edits between commits",
            Self::Tests => "ending without passing tests",
            Self::Docs => "docs not updated",
            Self::Files => "many files changed at once",
            Self::Corrections => "frequent corrections",
            Self::RulesBroken => "rules broken",
            Self::Reedited => "the same files reworked",
        }
    }
}

impl Figures {
    /// `earlier` are the working sessions before this one, oldest first.
    pub(super) fn of(
        summary: &Summary,
        earlier: &[&Summary],
        expectations: Expectations,
        limits: &Limits,
    ) -> Self {
        let just_before = || earlier.iter().rev().take(SESSIONS_JUST_BEFORE);
        let is_reedited = |file: &&String| {
            just_before().filter(|it| it.sources.contains(*file)).count() >= REEDITED_IN
        };
        let mut figures = Self {
            session: summary.session.clone(),
            ended: summary.ended,
            score: 0,
            edits_per_commit: (expectations.commits && summary.edits > 0)
                .then(|| summary.edits.div_ceil(summary.commits.max(1))),
            tests_passed: match summary.tests {
                Tests::Passed => Some(true),
                Tests::Failed => Some(false),
                Tests::NotRun => expectations.tests.then_some(false),
                Tests::Unknown | Tests::NotNeeded => None,
            },
            docs_kept: (summary.docs != Docs::NotNeeded).then_some(summary.docs == Docs::Updated),
            files: summary.files,
            corrections: summary.counts.corrections,
            rules_broken: summary.counts.refusals,
            reedited: summary.sources.iter().filter(is_reedited).cloned().collect(),
        };
        let lost: f64 = Metric::ALL.iter().map(|sign| figures.cost(*sign, limits)).sum();
        figures.score = (100.0 - lost).max(0.0).round() as u32;
        figures
    }

    /// A sign as a number, with 1 for yes and 0 for no.
    pub fn value(&self, sign: Metric) -> Option<usize> {
        match sign {
            Metric::EditsPerCommit => self.edits_per_commit,
            Metric::Tests => self.tests_passed.map(usize::from),
            Metric::Docs => self.docs_kept.map(usize::from),
            Metric::Files => Some(self.files),
            Metric::Corrections => Some(self.corrections),
            Metric::RulesBroken => Some(self.rules_broken),
            Metric::Reedited => Some(self.reedited.len()),
        }
    }

    pub(super) fn cost(&self, sign: Metric, limits: &Limits) -> f64 {
        self.value(sign).map_or(0.0, |value| match sign {
            Metric::Tests | Metric::Docs if value > 0 => 0.0,
            Metric::Tests => limits.untested.into(),
            Metric::Docs => limits.undocumented.into(),
            Metric::EditsPerCommit => limits.edits_per_commit.cost(value),
            Metric::Files => limits.files.cost(value),
            Metric::Corrections => limits.corrections.cost(value),
            Metric::RulesBroken => limits.rules_broken.cost(value),
            Metric::Reedited => limits.reedited.cost(value),
        })
    }
}
