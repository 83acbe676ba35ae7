//! The changes that upkeep makes to private notes. It only adds notes and moves their status.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use wont_core::learning::confidence::{EvidenceKind, has_recurred, occurrences};
use wont_core::learning::{PATTERNS_TOPIC, days_between, mining};
use wont_core::mutes::Mute;
use wont_core::note::{Card, Kind, Note, NoteText, Scope, Status, Words};
use wont_core::redacted::Redacted;
use wont_store::Database;
use wont_store::evidence::{NoteName, TrackRecord};
use wont_store::notes::{Editor, UPKEEP};

use super::{NotesWithEvidence, record_once, study};
use crate::app::App;

/// Marks what upkeep archived, and may therefore bring back.
const FADED: &str = "faded";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Act {
    Drafted,
    Graduated,
    Activated,
    Merged,
    Muted,
    Archived,
    Revived,
}

/// The ids of the notes that each act befell.
pub type Acts = BTreeMap<Act, Vec<String>>;

pub(crate) struct Upkeep<'a> {
    survey: &'a NotesWithEvidence<'a>,
    editor: Editor<'a>,
    acts: Acts,
    /// What is never done twice, so that the user can undo it for good.
    once: Vec<String>,
}

/// Makes one commit of all that `plan` changes, with other writers kept out meanwhile.
pub(crate) fn apply(
    app: &App,
    database: &Database,
    plan: fn(&mut Upkeep<'_>) -> Result<()>,
) -> Result<Acts> {
    let editor = app.notes.editor()?;
    let survey = NotesWithEvidence::take(app, database)?;
    let mut upkeep = Upkeep { survey: &survey, editor, acts: Acts::new(), once: Vec::new() };
    plan(&mut upkeep)?;
    if !upkeep.acts.is_empty() {
        upkeep.editor.commit(UPKEEP)?;
    }
    upkeep.once.iter().try_for_each(|key| database.settle(&app.project.id, key))?;
    Ok(upkeep.acts)
}

/// Writes the notes that the evidence calls for: mined drafts, as far as there is room, and working patterns.
pub(crate) fn add_notes(upkeep: &mut Upkeep<'_>) -> Result<()> {
    let survey = upkeep.survey;
    let (thresholds, project) = (survey.thresholds, &survey.app.project.id);
    let ids: HashSet<&str> = survey.catalog.cards.iter().map(|card| &*card.id).collect();
    let mut unwritten: Vec<_> = survey
        .track_records
        .iter()
        .filter(|(name, _)| !name.is_global && !ids.contains(&*name.id))
        .collect();
    unwritten
        .sort_by_key(|(_, track_record)| std::cmp::Reverse(occurrences(&track_record.evidence).1));
    let drafts =
        survey.private().filter(|card| card.is_mined() && card.status == Status::Draft).count();
    let mut places = thresholds.draft_places.saturating_sub(drafts);
    for (NoteName { id, .. }, track_record) in unwritten {
        let key = format!("written:{id}");
        let Some((card, text)) =
            upkeep.candidate(id, track_record).filter(|_| !survey.settled.has(project, &key))
        else {
            let expired = survey.now.checked_sub(jiff::SignedDuration::from_hours(
                24 * i64::from(thresholds.lookback_days),
            ));
            survey.database.drop_evidence(project, id, expired.unwrap_or_default())?;
            continue;
        };
        let needs_a_place = card.is_mined() && !has_recurred(&track_record.evidence, thresholds);
        if needs_a_place && places == 0 {
            continue;
        }
        places -= usize::from(needs_a_place);
        upkeep.editor.write(card.path.clone(), Redacted::new(text.to_owned()));
        upkeep.did(if card.is_mined() { Act::Drafted } else { Act::Graduated }, &card);
        upkeep.once.push(key);
    }
    Ok(())
}

/// Promotes, archives, merges and mutes.
pub(crate) fn tend_notes(upkeep: &mut Upkeep<'_>) -> Result<()> {
    let survey = upkeep.survey;
    let merged = upkeep.merge_duplicates()?;
    for card in survey.private().filter(|card| !merged.contains(&card.path)) {
        if card.is_on_trial() {
            upkeep.follow_confidence(card);
        } else if card.kind == Kind::Diary && card.is_active() {
            let age =
                survey.text(card).map(|text| days_between(study::day_of(card, &text), survey.now));
            if age > Some(survey.thresholds.diary_days) {
                upkeep.set_status(Act::Archived, card, Status::Archived, |_| {});
            }
        }
    }
    upkeep.mute_noise();
    Ok(())
}

impl Upkeep<'_> {
    /// The wording seen most often, or of those the shortest, unless the lesson has already faded.
    fn candidate<'d>(&self, id: &str, track_record: &'d TrackRecord) -> Option<(Card, &'d str)> {
        let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
        track_record.drafts.iter().for_each(|draft| *votes.entry(draft).or_default() += 1);
        let (text, _) = votes
            .into_iter()
            .max_by_key(|(text, votes)| (*votes, std::cmp::Reverse(text.len())))?;
        let mut card = wont_guards::validate(text).ok()?.into_card(
            id.to_owned(),
            String::new(),
            Scope::Project,
            PathBuf::new(),
            0,
        );
        let topic = if card.is_mined() { mining::TOPIC } else { PATTERNS_TOPIC };
        card.path =
            self.survey.app.notes.folder(Scope::Project).join(topic).join(format!("{id}.md"));
        let is_fresh = self.survey.confidence(&card).value >= self.survey.thresholds.archived_below;
        (is_fresh && !card.path.exists()).then_some((card, text))
    }

    fn follow_confidence(&mut self, card: &Card) {
        let (survey, thresholds) = (self.survey, self.survey.thresholds);
        let confidence = survey.confidence(card);
        let is_sure = confidence.value >= thresholds.told_on_trigger_from;
        let is_ripe = is_sure
            && (!card.is_mined() || has_recurred(&survey.track_record(card).evidence, thresholds));
        // Another machine may use it, and bring it back, so the same evidence archives it only once.
        let last_seen = survey.track_record(card).evidence.last().map(|evidence| evidence.at);
        let fading = format!("{FADED}:{}@{}", card.id, last_seen.unwrap_or_default());
        match card.status {
            Status::Active | Status::Draft
                if confidence.value < thresholds.archived_below
                    && !confidence.vouched
                    && !survey.settled.has(&survey.app.project.id, &fading) =>
            {
                self.once.push(fading);
                self.set_status(Act::Archived, card, Status::Archived, |text| {
                    text.set(FADED, card.status)
                });
            }
            Status::Draft if card.is_mined() && is_ripe => {
                self.set_status(Act::Activated, card, Status::Active, |_| {})
            }
            Status::Archived if is_ripe => {
                let was = survey.text(card).and_then(|text| text.list(FADED).pop());
                if was.is_some_and(|was| card.is_mined() || was == Status::Active.to_string()) {
                    self.set_status(Act::Revived, card, Status::Active, |text| text.remove(FADED));
                }
            }
            _ => {}
        }
    }

    /// Two machines, or an import, can save one thing twice. Returns the paths of those that gave way.
    fn merge_duplicates(&mut self) -> Result<HashSet<PathBuf>> {
        let survey = self.survey;
        let mut alike: HashMap<Words, Vec<&Card>> = HashMap::new();
        for card in survey
            .private()
            .filter(|card| card.is_active() && !matches!(card.kind, Kind::Diary | Kind::Task))
        {
            alike.entry(Words::of(&card.summary)).or_default().push(card);
        }
        let mut merged = HashSet::new();
        for mut cards in alike.into_values().filter(|cards| cards.len() > 1) {
            cards.sort_by_key(|card| {
                (
                    card.is_learned(),
                    card.scope != Scope::Global,
                    survey.began(card),
                    card.id.len(),
                    &card.id,
                )
            });
            let mut kept: Vec<(&Card, Note)> = Vec::new();
            for (card, note) in
                cards.into_iter().filter_map(|card| Some((card, survey.note(card)?)))
            {
                let covers = |(first, theirs): &&(&Card, Note)| {
                    first.scope >= card.scope && says_all_of(theirs, &note)
                };
                let Some((first, _)) = kept.iter().find(covers) else {
                    kept.push((card, note));
                    continue;
                };
                record_once(survey, NoteName::of(first), EvidenceKind::Occurred, &card.id)?;
                self.set_status(Act::Merged, card, Status::Superseded, |text| {
                    text.set("superseded-by", &first.id)
                });
                merged.insert(card.path.clone());
            }
        }
        Ok(merged)
    }

    fn mute_noise(&mut self) {
        let survey = self.survey;
        let mut mutes = survey.app.notes.mutes_of(Scope::Project);
        for card in survey.active().filter(|card| card.is_learned()) {
            let key = format!("muted:{}", card.id);
            if survey.case(card).is_some_and(|case| case.is_noisy())
                && !survey.confidence(card).vouched
                && !survey.settled.has(&survey.app.project.id, &key)
            {
                mutes.0.push(Mute { note: Some(card.id.clone()), ..Mute::default() });
                self.once.push(key);
                self.did(Act::Muted, card);
            }
        }
        if self.acts.contains_key(&Act::Muted) {
            self.editor.set_mutes(Scope::Project, &mutes);
        }
    }

    fn set_status(
        &mut self,
        act: Act,
        card: &Card,
        status: Status,
        also: impl FnOnce(&mut NoteText),
    ) {
        let Some(mut text) = self.survey.text(card) else { return };
        text.set("status", status);
        also(&mut text);
        self.editor.write(card.path.clone(), Redacted::new(text.to_string()));
        self.did(act, card);
    }

    fn did(&mut self, act: Act, card: &Card) {
        self.acts.entry(act).or_default().push(card.id.clone());
    }
}

/// Whether nothing would be lost without `other`.
fn says_all_of(note: &Note, other: &Note) -> bool {
    Words::of(&note.body) == Words::of(&other.body)
        && note.kind == other.kind
        && (other.rule.is_none() || note.spec == other.spec)
        && (note.due, &note.cites) == (other.due, &other.cites)
        && note.priority == other.priority
        && note.decision.rejected == other.decision.rejected
        && note.decision.branch == other.decision.branch
        && revisits(note).eq(revisits(other))
        && other
            .other
            .iter()
            .all(|(key, value)| key == "date" || note.other.get(key) == Some(value))
}

fn revisits(note: &Note) -> impl Iterator<Item = &String> {
    note.decision.revisit.iter().map(|revisit| &revisit.text)
}
