//! Why a rule does not fire on an event, for whoever is writing it.

use super::{EventAnalysis, Finding, judge_rule};
use crate::note::Scope;
use crate::rule::Rule;

/// In the order of how near the rule comes to firing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    NoTrigger,
    MatchMisses,
    UnlessClears,
    IfIsFalse,
    NeedsAreMet,
    CheckPasses,
    Unknown,
    Fires,
}

impl Reach {
    /// Adds the rule's keys one by one, until one lets the event through.
    pub fn of(rule: &Rule, analysis: &EventAnalysis<'_>) -> Self {
        let is_kept = |rule: &Rule| {
            matches!(judge_rule(rule, Scope::Project, analysis), None | Some(Finding::Kept))
        };
        match judge_rule(rule, Scope::Project, analysis) {
            Some(Finding::Broken(_)) => return Self::Fires,
            Some(Finding::Unknown) => return Self::Unknown,
            None | Some(Finding::Kept) => {}
        }
        let with_needs = Rule { check: None, ..rule.clone() };
        let with_if = Rule { needs: Vec::new(), ..with_needs.clone() };
        let with_unless = Rule { conditions: Vec::new(), ..with_if.clone() };
        let with_match = Rule { unless: None, ..with_unless.clone() };
        if is_kept(&with_match) {
            let has_chance = judge_rule(&with_match, Scope::Project, analysis).is_some();
            return if has_chance && rule.pattern.is_some() {
                Self::MatchMisses
            } else {
                Self::NoTrigger
            };
        }
        let stages = [
            (with_unless, Self::UnlessClears),
            (with_if, Self::IfIsFalse),
            (with_needs, Self::NeedsAreMet),
        ];
        stages
            .into_iter()
            .find(|(rule, _)| is_kept(rule))
            .map_or(Self::CheckPasses, |(_, reach)| reach)
    }

    /// The clause that let the event through, in words.
    pub fn cause(self) -> &'static str {
        match self {
            Self::NoTrigger => "nothing in `when` matches it",
            Self::MatchMisses => "`match` is not found in it",
            Self::UnlessClears => "`unless` exempts it",
            Self::IfIsFalse => "`if` does not hold",
            Self::NeedsAreMet => "`needs` is met",
            Self::CheckPasses => "`check` finds nothing wrong",
            Self::Unknown | Self::Fires => "",
        }
    }
}
