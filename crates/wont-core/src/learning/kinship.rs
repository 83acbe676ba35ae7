//! Whether two projects have learned the same lesson, and which lessons share a subject.

use std::collections::BTreeSet;

use super::{PATTERNS_TOPIC, mining};
use crate::config::{Score, Thresholds};
use crate::note::Card;
use crate::note::similar::Gist;
use crate::rule::{RunPattern, Trigger};

/// The words of a lesson.
#[derive(Debug)]
pub struct Wording {
    words: BTreeSet<String>,
    /// What follows each negation. "pnpm, not npm" and "npm, not pnpm" differ in nothing else.
    denied: BTreeSet<String>,
}

impl Wording {
    pub fn of(text: &str) -> Self {
        let gist = Gist::of(text);
        let denied = gist.words().windows(2).filter(|pair| pair[0] == "not");
        Self {
            denied: denied.map(|pair| pair[1].clone()).collect(),
            words: gist.words().iter().cloned().collect(),
        }
    }

    /// By the Jaccard index of their words.
    pub fn is_like(&self, other: &Self, thresholds: &Thresholds) -> bool {
        let shared = self.words.intersection(&other.words).count();
        let all = self.words.len() + other.words.len() - shared;
        self.denied == other.denied && Score::share(shared, all) >= thresholds.global_likeness
    }
}

/// The topic that a lesson was filed under, or else the program that it is about.
pub fn subject(card: &Card) -> Option<&str> {
    let topic = card.topic.rsplit('/').next().unwrap_or_default();
    if !["", mining::TOPIC, PATTERNS_TOPIC].contains(&topic) {
        return Some(topic);
    }
    card.rule.as_ref()?.triggers.iter().find_map(|trigger| match trigger {
        Trigger::Run(RunPattern::Command(pattern))
        | Trigger::Fail(RunPattern::Command(pattern)) => Some(pattern.program()),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_wordings_are_alike_and_opposites_are_not() {
        let alike = |a, b| Wording::of(a).is_like(&Wording::of(b), &Thresholds::default());
        assert!(alike(
            "Restart the dev server after changing environment variables",
            "After changing env variables, restart the dev server."
        ));
        assert!(!alike("Use pnpm, not npm", "Use npm, not pnpm"));
        assert!(!alike(
            "Squash the commits before merging a branch",
            "Never squash the commits before merging a branch"
        ));
        assert!(!alike("Restart the dev server", "Restart the database"));
        assert!(!alike("", ""));
    }
}
