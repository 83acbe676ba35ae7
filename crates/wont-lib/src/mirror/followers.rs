//! The notes that follow one of the client's files.

use anyhow::Result;
use wont_core::learning::rewording::are_alike;
use wont_core::note::{Author, Card, Kind, Note, NoteText, Scope, Status};
use wont_store::files;
use wont_store::ledger::ProjectFact;

use super::source::{LIKENESS_OF_AN_EDIT, Source, Statement};
use crate::live::LiveWorld;
use crate::memory::{self, Request, Saved};

/// Where nobody saw the edit, another line that was always there may be quite like one that went.
const LIKENESS_OF_AN_UNSEEN_EDIT: f64 = 0.8;

/// A note that the user has edited or approved is theirs, and no longer goes with the file.
pub(super) fn is_follower(card: &Card) -> bool {
    card.follows.is_some() && card.scope == Scope::Project && card.author == Author::Agent
}

pub(super) struct Followers<'a> {
    world: &'a LiveWorld<'a>,
    source: &'a Source,
    cards: &'a [Card],
    /// Each with what it last took from the file: the line, or a digest of the fact.
    own: Vec<(&'a Card, String)>,
}

impl<'a> Followers<'a> {
    pub fn of(world: &'a LiveWorld<'a>, source: &'a Source, cards: &'a [Card]) -> Self {
        let own = cards.iter().filter(|card| {
            card.follows.as_ref() == Some(&source.name) && card.scope != Scope::Shared
        });
        Self { world, source, cards, own: own.map(|card| (card, last_said(world, card))).collect() }
    }

    pub fn has(&self, statement: &Statement) -> bool {
        self.own.iter().any(|(_, says)| self.source.is_one_fact || *says == statement.words)
    }

    /// Changes, ends and revives them with the file. `brought_in` is what an edit that was seen has added.
    pub fn keep_in_step(&self, brought_in: Option<&[Statement]>) -> Result<Vec<Saved>> {
        let (statements, mut changed) = (self.source.statements(), Vec::new());
        let least =
            if brought_in.is_some() { LIKENESS_OF_AN_EDIT } else { LIKENESS_OF_AN_UNSEEN_EDIT };
        for (card, says) in self.own.iter().filter(|(card, _)| is_follower(card)) {
            let is_there = statements.iter().any(|statement| self.says(statement) == *says);
            let was_here = self.world.project_state().sources.contains(&self.sighting(says));
            if is_there && !was_here {
                self.note_sighting(says);
            }
            let likeness = |it: &Statement| {
                if self.source.is_one_fact { 1.0 } else { strsim::sorensen_dice(&it.words, says) }
            };
            let unclaimed = brought_in
                .unwrap_or(&statements)
                .iter()
                .filter(|it| self.source.is_one_fact || !self.has(it));
            let reworded = unclaimed
                .filter(|it| likeness(it) >= least)
                .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            let (mut text, status) = match reworded {
                _ if is_there && card.status == Status::Archived && card.until.is_none() => {
                    (NoteText::default(), Status::Active)
                }
                // What was never here may well stand on another branch or machine.
                _ if is_there
                    || !(was_here || (self.source.is_one_fact && brought_in.is_some())) =>
                {
                    continue;
                }
                Some(statement) => (self.text_of(statement), Status::Active),
                None if card.is_active() => (NoteText::default(), Status::Archived),
                None => continue,
            };
            text.set("status", status);
            changed.push(self.save(text, Some(card))?);
        }
        Ok(changed)
    }

    /// Makes a note of it, unless there is one that has followed it elsewhere, or a correction that says the same.
    pub fn take_in(&self, statement: &Statement) -> Result<Saved> {
        let (says, mut text) = (self.says(statement), self.text_of(statement));
        let has_moved = |card: &&Card| is_follower(card) && last_said(self.world, card) == says;
        let summary = Note::parse(&NoteText::from_body(&statement.words).to_string())
            .map(|it| it.summary)
            .unwrap_or_default();
        let says_the_same = |card: &&Card| {
            let is_free = card.is_active()
                && card.author == Author::Agent
                && card.scope == Scope::Project
                && card.follows.is_none();
            is_free
                && matches!(card.kind, Kind::Correction | Kind::Preference | Kind::Rule)
                && are_alike(&card.summary, &summary)
        };
        let twin =
            self.cards.iter().find(has_moved).or_else(|| self.cards.iter().find(says_the_same));
        if twin.is_some() {
            text.set_body("");
            text.set("status", Status::Active);
        } else {
            text.set("kind", statement.kind);
        }
        self.save(text, twin)
    }

    fn says(&self, statement: &Statement) -> String {
        if self.source.is_one_fact {
            files::digest(&statement.words)
        } else {
            statement.words.clone()
        }
    }

    fn text_of(&self, statement: &Statement) -> NoteText {
        let mut text = NoteText::from_body(&statement.words);
        text.set("follows", &self.source.name);
        text.set("says", self.says(statement));
        self.note_sighting(&self.says(statement));
        text
    }

    fn save(&self, text: NoteText, card: Option<&Card>) -> Result<Saved> {
        let stem = self.source.path.file_stem().filter(|_| self.source.is_one_fact);
        let (id, name) = (
            card.map(|card| card.id.clone()),
            stem.map(|it| it.to_string_lossy().replace('_', " ")),
        );
        memory::save(
            self.world.app,
            Request { text, author: Author::Agent, scope: Scope::Project, topic: None, id, name },
        )
    }

    fn note_sighting(&self, says: &str) {
        self.world.app.record(&[ProjectFact::SawSource { line: self.sighting(says) }]);
    }

    fn sighting(&self, says: &str) -> String {
        crate::audit::sighting(self.world.app, &self.source.path, says)
    }
}

fn last_said(world: &LiveWorld<'_>, card: &Card) -> String {
    world.app.note_text(card).map(|text| text.list("says").concat()).unwrap_or_default()
}
