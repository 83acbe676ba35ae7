//! One project's notes beside their evidence, at one moment.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use wont_core::config::Thresholds;
use wont_core::learning::confidence::{Confidence, weigh};
use wont_core::learning::escalation::Case;
use wont_core::learning::laws;

use wont_core::note::{Card, Note, NoteText, Scope};
use wont_core::standing::{Standing, Standings, Visibility};
use wont_store::Database;
use wont_store::evidence::{NoteName, Settled, TrackRecord};
use wont_store::notes::Catalog;

use crate::app::App;

pub struct NotesWithEvidence<'a> {
    pub app: &'a App,
    pub database: &'a Database,
    pub catalog: Catalog,
    pub thresholds: &'a Thresholds,
    pub now: Timestamp,
    pub track_records: BTreeMap<NoteName, TrackRecord>,
    pub settled: Settled,
}

impl<'a> NotesWithEvidence<'a> {
    pub fn take(app: &'a App, database: &'a Database) -> Result<Self> {
        Ok(Self {
            app,
            database,
            catalog: app.notes.catalog(),
            thresholds: &app.config.learning,
            now: app.now(),
            track_records: database.track_records(&app.project.id)?,
            settled: database.settled()?,
        })
    }

    pub fn active(&self) -> impl Iterator<Item = &Card> {
        self.catalog.cards.iter().filter(|card| card.is_active())
    }

    /// The notes that upkeep may change.
    pub fn private(&self) -> impl Iterator<Item = &Card> {
        self.catalog
            .cards
            .iter()
            .filter(|card| matches!(card.scope, Scope::Project | Scope::Global))
    }

    pub fn track_record(&self, card: &Card) -> &TrackRecord {
        static BLANK: TrackRecord =
            TrackRecord { evidence: Vec::new(), sessions: Vec::new(), drafts: Vec::new() };
        self.track_records.get(&NoteName::of(card)).unwrap_or(&BLANK)
    }

    /// When Wont first saw the note.
    pub fn began(&self, card: &Card) -> Timestamp {
        self.track_record(card).evidence.first().map_or(self.now, |first| first.at)
    }

    pub fn confidence(&self, card: &Card) -> Confidence {
        let track_record = self.track_record(card);
        let uses: Vec<Timestamp> = track_record.sessions.iter().filter_map(|it| it.used).collect();
        weigh(card, &track_record.evidence, &uses, self.now, self.thresholds)
    }

    /// `None` for a note that is no rule or has no record.
    pub fn case<'s>(&'s self, card: &'s Card) -> Option<Case<'s>> {
        let sessions = &self.track_record(card).sessions;
        (card.rule.is_some() && !sessions.is_empty()).then_some(Case {
            card,
            sessions,
            thresholds: self.thresholds,
        })
    }

    pub fn text(&self, card: &Card) -> Option<NoteText> {
        self.app.note_text(card).ok()
    }

    pub fn note(&self, card: &Card) -> Option<Note> {
        Note::parse(&self.app.notes.text_of(card).ok()?).ok()
    }

    /// The key under which a law is retired for good.
    pub fn retirement_key(card: &Card) -> String {
        format!("retired:{}", card.id)
    }

    /// The laws, and the lessons that wait for a place.
    pub fn laws(&self) -> (Vec<&Card>, Vec<&Card>) {
        let mutes = self.app.notes.mutes().in_session("");
        let may_be_one = |card: &&Card| {
            laws::may_be_one(card, self.thresholds)
                && !mutes.silence(&card.id, None)
                && !self.settled.has(&self.app.project.id, &Self::retirement_key(card))
        };
        let since = |card| Some((self.confidence(card).lawful_since?, card));
        laws::assign_places(
            self.active().filter(may_be_one).filter_map(since).collect(),
            self.thresholds,
        )
    }

    /// A note that spells out `action: tell` means it.
    pub fn is_escalated(&self, card: &Card) -> bool {
        self.case(card).is_some_and(|case| case.keeps_being_broken())
            && self.text(card).is_some_and(|text| !text.has("action"))
    }

    pub fn standings(&self) -> Standings {
        let (laws, _) = self.laws();
        let mut standings = Standings::default();
        for card in self.active() {
            let reach = match laws.iter().any(|law| std::ptr::eq(*law, card)) {
                true => Visibility::Always,
                false => Visibility::of(card, self.confidence(card).value, self.thresholds),
            };
            standings.set(
                card,
                Standing { reach, escalated: self.is_escalated(card) },
                self.thresholds,
            );
        }
        standings
    }
}
