//! What hooks need to know of the evidence, in a form that takes no database.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::config::{Score, Thresholds};
use crate::note::{Author, Card, Kind, Scope};

/// When a note may be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    Never,
    OnTrigger,
    WhenRelevant,
    /// A law.
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    pub reach: Visibility,
    /// Whether its `tell` acts as a `remind`.
    pub escalated: bool,
}

/// One project's notes whose standing is no longer the first one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standings {
    /// By key, each with the version of the note that earned it.
    earned: BTreeMap<String, (i64, Standing)>,
    /// How many items of the review call for the user's attention.
    pub waiting: usize,
}

impl Card {
    /// Whether confidence decides if it is told. A correction is the user's word, whoever saved it.
    pub fn is_on_trial(&self) -> bool {
        self.kind == Kind::Lesson && self.is_learned()
    }

    pub fn is_mined(&self) -> bool {
        self.author == Author::Wont && self.is_learned()
    }

    /// Whether the agent or Wont wrote it, and no person has taken it over or shared it.
    pub fn is_learned(&self) -> bool {
        self.author != Author::Person && matches!(self.scope, Scope::Project | Scope::Global)
    }
}

impl Standing {
    /// Before any evidence is weighed.
    pub fn first(card: &Card, thresholds: &Thresholds) -> Self {
        Self {
            reach: Visibility::first(card.author, card.is_on_trial(), thresholds),
            escalated: false,
        }
    }
}

impl Visibility {
    /// Short of a law, which also takes a free place.
    pub fn of(card: &Card, confidence: Score, thresholds: &Thresholds) -> Self {
        Self::by_confidence(card.is_on_trial(), confidence, thresholds)
    }

    /// A mined lesson that is active has already recurred.
    fn first(author: Author, is_on_trial: bool, thresholds: &Thresholds) -> Self {
        let confidence = match author {
            Author::Wont => thresholds.told_on_trigger_from,
            Author::Agent | Author::Person => thresholds.start_agent,
        };
        Self::by_confidence(is_on_trial, confidence, thresholds)
    }

    fn by_confidence(is_on_trial: bool, confidence: Score, thresholds: &Thresholds) -> Self {
        if !is_on_trial || confidence >= thresholds.told_when_relevant_from {
            Self::WhenRelevant
        } else if confidence >= thresholds.told_on_trigger_from {
            Self::OnTrigger
        } else {
            Self::Never
        }
    }
}

impl Standings {
    pub fn of(&self, card: &Card, thresholds: &Thresholds) -> Standing {
        self.earned(&card.key(), card.modified).unwrap_or_else(|| Standing::first(card, thresholds))
    }

    /// A note that has changed since it was weighed starts over, so that an edit takes effect at once.
    fn earned(&self, key: &str, modified: i64) -> Option<Standing> {
        self.earned.get(key).filter(|(version, _)| *version == modified).map(|(_, it)| *it)
    }

    pub fn set(&mut self, card: &Card, standing: Standing, thresholds: &Thresholds) {
        if standing != Standing::first(card, thresholds) {
            self.earned.insert(card.key().into_owned(), (card.modified, standing));
        }
    }
}
