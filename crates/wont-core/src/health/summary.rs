//! What health keeps of one session.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::event::Event;
use crate::layout::Set;
use crate::outcome::Outcome;
use crate::redacted::Redact;
use crate::reply::{Decision, Reply};
use crate::rule::PathSet;
use crate::session::{Counts, Fact, Run, Session, Setback, Step};
use crate::world::DetachedWorld;

const MOST_SOURCES_KEPT: usize = 100;

/// This form is stored, so a field may be added but never renamed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub session: String,
    pub started: Timestamp,
    pub ended: Timestamp,
    pub edits: usize,
    pub commits: usize,
    pub files: usize,
    /// The source files that it changed.
    pub sources: BTreeSet<String>,
    pub tests: Tests,
    pub docs: Docs,
    pub counts: Counts,
}

/// How the tests came out after the last change to source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tests {
    /// No source changed.
    #[default]
    NotNeeded,
    NotRun,
    /// They ran, with their result hidden.
    Unknown,
    Failed,
    Passed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Docs {
    #[default]
    NotNeeded,
    /// The architecture changed, and no doc did.
    Due,
    Updated,
}

impl Summary {
    pub fn of(id: &str, session: &Session, config: &Config) -> Self {
        let source = PathSet::from(Set::Source);
        let written = session.latest_written();
        let sources = written.iter().filter(|(place, _)| source.holds(place, config));
        Self {
            session: id.to_owned(),
            started: session.started.unwrap_or_default(),
            ended: session.last_active.unwrap_or_default(),
            edits: session.edits,
            commits: session.commits.len(),
            files: written.len(),
            sources: sources.take(MOST_SOURCES_KEPT).map(|(place, _)| place.path.clone()).collect(),
            tests: Tests::of(session, config),
            docs: Docs::of(session, config),
            counts: session.counts.clone(),
        }
    }

    /// For a session that has no ledger. `world` holds its project's root, and no past.
    pub fn of_history(id: &str, mut world: DetachedWorld, events: &[Event]) -> Self {
        world.follow(events);
        Self::of(id, &world.session, &world.config)
    }

    pub fn has_work(&self) -> bool {
        self.edits > 0 || self.commits > 0
    }
}

impl Redact for Summary {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        let visited = |mut path| {
            visit(&mut path);
            path
        };
        self.sources = std::mem::take(&mut self.sources).into_iter().map(visited).collect();
    }
}

impl Tests {
    pub fn of(session: &Session, config: &Config) -> Self {
        let changed = Self::last_source_change(session, config);
        changed.map_or(Self::NotNeeded, |changed| Self::since(changed, session, config))
    }

    /// As [`Self::of`], but where no source changed, any run counts.
    pub fn after_last_source(session: &Session, config: &Config) -> Self {
        Self::since(Self::last_source_change(session, config).unwrap_or(0), session, config)
    }

    fn last_source_change(session: &Session, config: &Config) -> Option<Step> {
        let source = PathSet::from(Set::Source);
        let mut written = session.latest_written().into_iter();
        written.find(|(place, _)| source.holds(place, config)).map(|(_, step)| step)
    }

    fn since(changed: Step, session: &Session, config: &Config) -> Self {
        let is_test = |run: &&Run| config.is_test(&run.invocation);
        let mut tests = Self::NotRun;
        for run in session.runs.iter().rev().take_while(|run| run.step >= changed).filter(is_test) {
            match run.outcome {
                Outcome::Passed => return Self::Passed,
                Outcome::Failed => return Self::Failed,
                Outcome::Unknown => tests = Self::Unknown,
            }
        }
        tests
    }
}

impl Docs {
    pub fn of(session: &Session, config: &Config) -> Self {
        let wrote = |set: Set| {
            let paths = PathSet::from(set);
            session.written.keys().any(|place| paths.holds(place, config))
        };
        if wrote(Set::Docs) {
            Self::Updated
        } else if wrote(Set::Architecture) {
            Self::Due
        } else {
            Self::NotNeeded
        }
    }
}

impl Reply {
    /// What giving this reply adds to a session's counts.
    pub fn facts(&self) -> impl Iterator<Item = Fact> + use<> {
        let reason = match &self.decision {
            Decision::Deny(reason) | Decision::Hold(reason) => reason.len(),
            Decision::None | Decision::Approve | Decision::Ask(_) => 0,
        };
        let bytes = reason + self.context.iter().map(String::len).sum::<usize>();
        let refusal =
            matches!(self.decision, Decision::Deny(_)).then_some(Fact::Setback(Setback::Refusal));
        refusal.into_iter().chain((bytes > 0).then_some(Fact::Added { bytes }))
    }
}
