//! One memory. What the agent writes to its client's memory or instructions becomes a note at once, and that note
//! changes and ends with it.

mod source;

use std::collections::BTreeSet;
use std::fs::Metadata;

use anyhow::Result;
use wont_core::advice::{Advice, Priority};
use wont_core::event::{CallStatus, EventKind};
use wont_core::judge::Write;
use wont_core::learning::rewording::are_alike;
use wont_core::note::{Author, Card, Kind, NoteText, Scope, Status};
use wont_core::restrictions::{concerns_an_act, is_restriction, sentences};
use wont_core::session::Fact;
use wont_core::session::saved::SaveOutcome;
use wont_core::text::excerpt;
use wont_core::world::World;
use wont_store::files;
use wont_store::ledger::ProjectFact;
use wont_store::log::OrLog;

use self::source::{Source, Statement, likeness};
use crate::hook::Hook;
use crate::live::LiveWorld;
use crate::memory::{self, Request, Saved};

const FOLLOWING: &str = "follow the client's memory";

pub fn follow(hook: &Hook<'_>) -> Vec<Advice> {
    let EventKind::After { result, .. } = &hook.event.kind else { return Vec::new() };
    if !hook.may_volunteer()
        || !matches!(result.status, CallStatus::Succeeded | CallStatus::Unreported)
    {
        return Vec::new();
    }
    let writes = hook.analysis.writes().iter().chain(hook.analysis.writes_to_client_memory());
    writes.flat_map(|write| after_write(hook, write).or_log(FOLLOWING)).flatten().collect()
}

/// Catches up on what was changed by hand, or in a session without Wont. Returns whether any note has changed.
pub fn catch_up(world: &LiveWorld<'_>) -> bool {
    let (app, cards) = (world.app, &world.catalog().cards);
    let may_have_changed = |card: &&Card| {
        let is_newer = |file: Metadata| {
            (files::modified(&file) / 1_000_000_000).cast_signed() >= card.modified
        };
        card.follows
            .as_ref()
            .is_some_and(|name| app.path_of(name).metadata().map_or(true, is_newer))
    };
    let followers =
        cards.iter().filter(|card| card.is_active() && is_follower(card)).filter(may_have_changed);
    let names: BTreeSet<&str> = followers.filter_map(|card| card.follows.as_deref()).collect();
    let sources = names.into_iter().filter_map(|name| Source::at(app, &app.path_of(name)));
    let changed = sources
        .flat_map(|source| Mirror::new(world, &source, cards).keep_in_step().or_log(FOLLOWING));
    changed.flatten().count() > 0
}

fn after_write(hook: &Hook<'_>, write: &Write) -> Result<Vec<Advice>> {
    let source = Source::at(hook.app, &write.place.absolute());
    let Some(source) = source
        .filter(|_| !hook.app.excludes(hook.event) && !hook.analysis.changes_only_hosted_files())
    else {
        return Ok(Vec::new());
    };
    let catalog = hook.app.notes.catalog();
    let mirror = Mirror::new(hook.world, &source, &catalog.cards);
    let changed = mirror.keep_in_step()?;
    let mut advice =
        Vec::from_iter(changed.iter().map(|saved| Advice::silent().recording([remembered(saved)])));
    for statement in source.added_by(write.texts(hook.world)) {
        let is_followed = |(_, says): &(_, String)| source.is_one_fact || *says == statement.words;
        if !mirror.followers.iter().any(is_followed)
            && !changed.iter().any(|saved| saved.text == statement.words)
        {
            advice.push(announcement(&mirror.take_in(&statement)?, &statement));
        }
    }
    Ok(advice)
}

/// A note that the user has edited or approved is theirs, and no longer goes with the file.
fn is_follower(card: &Card) -> bool {
    card.follows.is_some() && card.scope == Scope::Project && card.author == Author::Agent
}

struct Mirror<'a> {
    world: &'a LiveWorld<'a>,
    source: &'a Source,
    cards: &'a [Card],
    /// Each with what it last took from the file: the line, or a digest of the fact.
    followers: Vec<(&'a Card, String)>,
}

impl<'a> Mirror<'a> {
    fn new(world: &'a LiveWorld<'a>, source: &'a Source, cards: &'a [Card]) -> Self {
        let own = cards.iter().filter(|card| {
            card.follows.as_ref() == Some(&source.name) && card.scope != Scope::Shared
        });
        let says =
            |card: &'a Card| Some((card, world.app.note_text(card).ok()?.list("says").concat()));
        Self { world, source, cards, followers: own.filter_map(says).collect() }
    }

    fn says(&self, statement: &Statement) -> String {
        if self.source.is_one_fact {
            files::digest(&statement.words)
        } else {
            statement.words.clone()
        }
    }

    fn keep_in_step(&self) -> Result<Vec<Saved>> {
        let (statements, mut changed) = (self.source.statements(), Vec::new());
        for (card, says) in self.followers.iter().filter(|(card, _)| is_follower(card)) {
            let is_there = statements.iter().any(|statement| self.says(statement) == *says);
            let was_here = self.world.project_state().sources.contains(&self.sighting(says));
            let unclaimed = statements
                .iter()
                .filter(|it| self.followers.iter().all(|(_, says)| *says != it.words));
            let alike = unclaimed.filter_map(|it| {
                Some((it, if self.source.is_one_fact { 1.0 } else { likeness(&it.words, says)? }))
            });
            let mut text = NoteText::default();
            match alike.max_by(|a, b| a.1.total_cmp(&b.1)) {
                _ if is_there && !was_here => self.note_sighting(says),
                // What was never here may well stand on another branch or machine.
                _ if is_there || !was_here => {}
                Some((statement, _)) => {
                    text = self.text_of(statement);
                    text.set("status", Status::Active);
                    self.note_sighting(&self.says(statement));
                }
                None if card.is_active() => text.set("status", Status::Archived),
                None => {}
            }
            if text.has("status") {
                changed.push(self.save(text, Some(card))?);
            }
        }
        Ok(changed)
    }

    /// Makes a note of it, unless the agent has just saved the same through `remember`.
    fn take_in(&self, statement: &Statement) -> Result<Saved> {
        let session = self.world.session();
        let is_just_saved = |card: &&Card| {
            let is_free = card.author == Author::Agent
                && card.scope == Scope::Project
                && card.follows.is_none();
            is_free
                && session.saved_notes.get(&card.id).is_some_and(|step| *step > session.prompted_at)
        };
        let twin = self
            .cards
            .iter()
            .filter(is_just_saved)
            .find(|card| are_alike(&card.summary, &statement.words, ""));
        let mut text = self.text_of(statement);
        match twin {
            Some(_) => text.set_body(""),
            None => text.set("kind", statement.kind),
        }
        self.note_sighting(&self.says(statement));
        self.save(text, twin)
    }

    fn text_of(&self, statement: &Statement) -> NoteText {
        let mut text = NoteText::from_body(&statement.words);
        text.set("follows", &self.source.name);
        text.set("says", self.says(statement));
        text
    }

    fn save(&self, text: NoteText, card: Option<&Card>) -> Result<Saved> {
        let stem = self.source.path.file_stem().filter(|_| self.source.is_one_fact);
        let (id, name) = (
            card.map(|card| card.id.clone()),
            stem.map(|stem| stem.to_string_lossy().replace('_', " ")),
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

fn remembered(saved: &Saved) -> Fact {
    Fact::Remembered { note: saved.id.clone(), kind: None, outcome: saved.outcome }
}

fn announcement(saved: &Saved, Statement { kind, words }: &Statement) -> Advice {
    let id = &saved.id;
    let is_order =
        matches!(kind, Kind::Correction | Kind::Preference) || sentences(words).any(is_restriction);
    let text = match saved.rule.is_none() && is_order && concerns_an_act(words) {
        true => format!(
            "Wont has this as [{id}], but nothing enforces it. To have the mistake turned back, call `remember` with id \"{id}\", `when` and examples."
        ),
        false => String::new(),
    };
    let advice = Advice::to_agent(Priority::Required, text).recording([remembered(saved)]);
    let notice = format!(
        "Wont: Saved [{id}]: {} (`wont undo {id}` takes it back)",
        excerpt(&saved.text, 100)
    );
    if saved.outcome == SaveOutcome::Added { advice.with_notice(notice) } else { advice }
}
