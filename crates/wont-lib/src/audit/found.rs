//! A rule that the audit proposes, and the note that it becomes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;
use wont_core::note::{Card, Kind, NoteText, Scope};
use wont_core::spec::{Action, RuleSpec};
use wont_core::text::clip;

use crate::replay::ReplayedRule;

const LONGEST_QUOTATION: usize = 400;

#[derive(Debug, Serialize)]
pub struct Found {
    #[serde(flatten)]
    pub record: ReplayedRule,
    /// `CLAUDE.md:12`, or how often it came up in past sessions.
    pub source: String,
    /// The directive as it is written there, or what recurred.
    pub says: String,
    /// `Rule` for one from an instruction file.
    pub kind: Kind,
    pub scope: Scope,
    pub action: Action,
    pub adopted: bool,
    /// Whether the user's agent drafted it.
    pub is_drafted: bool,
    /// Whether any agent in the project's history is given its file.
    pub is_loaded: bool,
    pub doubt: Option<Doubt>,
    /// When git says that the directive was written. Only what came later counts.
    pub since: Option<Timestamp>,
    #[serde(skip)]
    pub spec: RuleSpec,
    #[serde(skip)]
    pub(super) readers: BTreeSet<&'static str>,
}

/// What speaks against a proposal.
#[derive(Clone, Debug, Serialize)]
pub struct Doubt {
    pub reason: String,
    /// Whether it is bad enough that the proposal is not offered.
    pub is_misreading: bool,
}

impl Found {
    pub fn is_from_a_file(&self) -> bool {
        self.kind == Kind::Rule
    }

    pub(super) fn is_misread(&self) -> bool {
        self.doubt.as_ref().is_some_and(|doubt| doubt.is_misreading)
    }

    pub(super) fn was_given_to(&self, agent: &str) -> bool {
        !self.is_from_a_file() || self.readers.contains(agent)
    }

    pub(super) fn note(&self) -> NoteText {
        let mut text = NoteText::from_body(&self.record.text);
        text.set("kind", self.kind);
        text.set_rule(&self.spec);
        self.cite_in(&mut text);
        text
    }

    /// As the hook would have it, since a note's text says which tasks its rule spares.
    pub(super) fn card(&self) -> Card {
        let note = wont_guards::validate(&self.note().to_string()).unwrap_or_default();
        let id = if self.adopted { self.record.id.clone() } else { String::new() };
        note.into_card(id, String::new(), self.scope, PathBuf::new(), 0)
    }

    /// The original words go to the agent too, since they hold the reason and the alternative.
    pub(super) fn cite_in(&self, text: &mut NoteText) {
        if !self.is_from_a_file() {
            return;
        }
        let file = self.source.rsplit_once(':').unwrap_or_default().0;
        let sentence = &self.record.text;
        let told = |says: &str| match says == sentence {
            true => format!("{sentence} ({file})"),
            false => format!("{sentence} {file} says: \"{}\"", clip(says, LONGEST_QUOTATION)),
        };
        // What the user has rewritten or added stays.
        let body = match text.list("says").first() {
            Some(said) => text.body().replace(&told(said), &told(&self.says)),
            None => told(&self.says),
        };
        text.set_body(&body);
        text.set("source", &self.source);
        text.set("says", &self.says);
        text.set("reads-as", &self.record.text);
    }
}
