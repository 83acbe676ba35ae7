//! What ties a note to the code: the files that it cites, the life of a decision, and whether it still holds.

mod alternative;
mod contradiction;
mod line_sample;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use self::alternative::Wording;
pub use self::contradiction::contradictions;
pub use self::line_sample::{LineSample, Lines};
use crate::note::{Card, Citation, DecisionKeys, Kind};
use crate::rule::{PathSet, Rule, Touch, Trigger};
use crate::spec::Action;
use crate::text::clip;

const REJECTED_BYTES: usize = 300;

/// What was found when the notes were last held against a worktree. Notes go by their keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// Why each may be stale.
    pub stale: BTreeMap<String, String>,
    /// Pairs of note and place in its `revisit`, for the conditions on files that hold.
    pub due: BTreeSet<(String, usize)>,
    /// The branches of decisions that the main line has taken in.
    pub merged_branches: BTreeSet<String>,
    /// Whether any decision is from another branch.
    pub has_unmerged_branches: bool,
}

/// What must be said whenever a note is told, here and now.
#[derive(Debug, Default)]
pub struct Caveats {
    pub survey: Survey,
    /// The branch that is checked out.
    pub branch: Option<String>,
}

impl Caveats {
    pub fn may_concern(card: &Card) -> bool {
        card.decision.branch.is_some() || !card.cites.is_empty()
    }

    pub fn apply(&self, card: &mut Card) {
        if let Some(branch) = &card.decision.branch
            && card.decision.branch != self.branch
            && !self.survey.merged_branches.contains(branch)
        {
            card.caveats.push(format!("made on the unmerged branch {}", clip(branch, 60)));
        }
        if !card.cites.is_empty()
            && let Some(why) = self.survey.stale.get(&*card.key())
        {
            card.caveats.push(format!("may be stale: {why}"));
        }
    }
}

impl Card {
    pub fn citations(&self) -> impl Iterator<Item = Citation<'_>> {
        self.cites.iter().filter_map(|cite| Citation::parse(cite))
    }

    /// Each after a comma.
    pub fn caveats_in_words(&self) -> String {
        self.caveats.iter().map(|caveat| format!(", {caveat}")).collect()
    }

    /// The summary, with the alternatives that lost.
    fn summary_with_rejected(&self) -> String {
        match self.decision.rejected.join("; ") {
            none if none.is_empty() => self.summary.clone(),
            rejected => {
                let rejected = clip(rejected.trim_end_matches('.'), REJECTED_BYTES);
                format!("{} Rejected: {rejected}.", self.summary)
            }
        }
    }

    /// A decision or a convention as a rule on the files that it cites, so that the evaluator tells it.
    pub fn implied_by_cites(&self) -> Option<Self> {
        if self.cites.is_empty() || !self.is_active() {
            return None;
        }
        let (action, opening) = match self.kind {
            Kind::Decision => (Action::Tell, "Decided"),
            // One with a rule of its own has said when it applies.
            Kind::Convention if self.rule.is_some() => return None,
            Kind::Convention if self.is_emerging => (Action::Remind, "Unconfirmed convention here"),
            Kind::Convention => (Action::Remind, "Convention here"),
            _ => return None,
        };
        let triggers = vec![Trigger::Write(Touch::Any, self.cited_files()?)];
        let rule = Rule { triggers, action, is_implied: true, ..Rule::default() };
        let summary = format!("{opening}: {}", self.summary_with_rejected());
        let (cites, branch) = (self.cites[..1].to_vec(), self.decision.branch.clone());
        let decision = DecisionKeys { branch, ..DecisionKeys::default() };
        Some(Self { rule: Some(Box::new(rule)), summary, cites, decision, ..self.clone() })
    }

    /// `None` where it cites no file.
    pub fn cited_files(&self) -> Option<PathSet> {
        let globs: Vec<&str> = self.citations().filter_map(Citation::files).collect();
        PathSet::from_globs(globs.iter().copied()).ok().filter(|_| !globs.is_empty())
    }
}
