//! Sorts the material into rules, directives that have none, and what recurs without one.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use wont_audit::directives::Proposal;
use wont_core::briefing::ADOPTED_TOPIC;
use wont_core::learning::recurring::{self, Recurrence};
use wont_core::note::{Kind, Scope};
use wont_core::spec::RuleSpec;
use wont_core::text::count;

use super::adopt::short_name;
use super::material::{Material, Passage, key_of};
use super::sources::Source;
use super::{Adopted, Found, Unchecked};
use crate::app::App;
use crate::memory::free_id;
use crate::replay::ReplayedRule;

#[derive(Default)]
pub struct Proposals {
    pub rules: Vec<Found>,
    pub unchecked: Vec<Unchecked>,
    pub recurring: Vec<Recurrence>,
    /// The ids that are taken, in lower case.
    ids: HashSet<String>,
    /// The place of each rule, by what it catches.
    places: HashMap<String, usize>,
}

/// What several files say is credited to the first.
pub fn collect(app: &App, material: &Material, adopted: &[Adopted]) -> Proposals {
    let catalog = app.notes.catalog();
    // `--adopt all` must not name one rule.
    let ids =
        catalog.cards.iter().map(|card| card.id.to_lowercase()).chain(["all".to_owned()]).collect();
    let mut all = Proposals { ids, ..Proposals::default() };
    let mut settled: HashSet<&str> = adopted.iter().map(|note| &*note.says).collect();
    for (source, passages) in material.files() {
        all.add_file(app, material, source, passages, adopted);
        for Passage { located, key, is_unchecked, .. } in passages {
            if *is_unchecked && material.drafts.of(key).is_empty() && settled.insert(&located.words)
            {
                all.unchecked.push(Unchecked {
                    source: source.at(*located.lines.start()),
                    text: located.words.clone(),
                    applies_to: source.reach.globs(),
                    scope: source.scope,
                    was_asked: !material.drafts.is_open(key),
                });
            }
        }
    }
    for recurrence in &material.recurring {
        let key = key_of(recurrence);
        all.recurring.extend(material.drafts.is_open(&key).then(|| recurrence.clone()));
        for draft in material.drafts.of(&key) {
            let note = catalog.cards.iter().find(|card| card.summary == draft.text);
            let kind = match recurrence.kind {
                recurring::Kind::Request => Kind::Preference,
                recurring::Kind::Error => Kind::Lesson,
                recurring::Kind::Objection => Kind::Correction,
            };
            let (times, sessions) =
                (count(recurrence.times, "time"), count(recurrence.sessions, "session"));
            let found = Found {
                source: format!("came up {times} in {sessions}"),
                says: recurrence.text.clone(),
                kind,
                is_drafted: true,
                ..unproven(&draft.text, &draft.spec, note.map(|card| &card.id))
            };
            all.add(app, found, "");
        }
    }
    all
}

impl Proposals {
    fn add_file(
        &mut self,
        app: &App,
        material: &Material,
        source: &Source,
        passages: &[Passage],
        adopted: &[Adopted],
    ) {
        let written = LazyCell::new(|| line_dates(app, source));
        for Passage { located, key, proposals, .. } in passages {
            let drafts = material.drafts.of(key).iter().map(|draft| {
                let mut proposal =
                    Proposal { sentence: draft.text.clone(), spec: draft.spec.clone() };
                proposal.confine(&source.reach);
                (proposal, true)
            });
            // An adopted rule is counted even where nothing proposes it any more.
            let standing =
                adopted.iter().filter(|it| it.file == source.name && it.says == located.words);
            let standing = standing.filter_map(|it| {
                Some((Proposal { sentence: it.reads_as.clone()?, spec: it.spec.clone() }, false))
            });
            let all = proposals.iter().map(|it| (it.clone(), false)).chain(drafts).chain(standing);
            for (Proposal { sentence, spec }, is_drafted) in all {
                let (sentence, spec) = (&sentence, &spec);
                let note = adopted.iter().find(|it| it.stands_for(sentence, spec, source.scope));
                let found = Found {
                    source: source.at(*located.lines.start()),
                    says: located.words.clone(),
                    scope: source.scope,
                    is_drafted,
                    since: located
                        .lines
                        .clone()
                        .filter_map(|line| written.get(line - 1).copied())
                        .max(),
                    readers: source.readers.clone(),
                    ..unproven(sentence, note.map_or(spec, |it| &it.spec), note.map(|it| &it.id))
                };
                self.add(app, found, ADOPTED_TOPIC);
            }
        }
    }

    fn add(&mut self, app: &App, mut found: Found, topic: &str) {
        let RuleSpec { when, pattern, conditions, needs, unless, .. } = &found.spec;
        // Standing instructions differ only in their text.
        let text = (!found.is_from_a_file()).then_some(&found.record.text);
        let reach = format!("{:?}", (when, pattern, conditions, needs, unless, text));
        let place = *self.places.entry(reach).or_insert(self.rules.len());
        if let Some(first) = self.rules.get_mut(place) {
            return first.readers.extend(found.readers);
        }
        if !found.adopted {
            let folder = app.notes.folder(found.scope).join(topic);
            found.record.id = free_id(&short_name(&found.record.text), &self.ids, &folder);
        }
        self.ids.insert(found.record.id.clone());
        self.rules.push(found);
    }
}

/// When each line was written. Empty where that is not known, as for a file that git does not track.
fn line_dates(app: &App, source: &Source) -> Vec<Timestamp> {
    let saved = || Timestamp::try_from(source.path.metadata().ok()?.modified().ok()?).ok();
    // The client writes its memory after the mistake that it is about.
    if app.client.is_own_memory(&source.path) {
        return saved().map_or_else(Vec::new, |at| vec![at; source.text.lines().count()]);
    }
    let dates =
        Vec::from_iter(wont_git::blame(&source.path).into_iter().map(|line| Some(line?.authored)));
    let uncommitted = dates.iter().any(Option::is_some).then(saved).flatten();
    dates.into_iter().map_while(|date| date.or(uncommitted)).collect()
}

/// `note` is the id under which it has been adopted.
fn unproven(text: &str, spec: &RuleSpec, note: Option<&String>) -> Found {
    Found {
        record: ReplayedRule {
            id: note.cloned().unwrap_or_default(),
            text: text.to_owned(),
            ..ReplayedRule::default()
        },
        source: String::new(),
        says: String::new(),
        kind: Kind::Rule,
        scope: Scope::Project,
        action: spec.action,
        adopted: note.is_some(),
        is_drafted: false,
        is_loaded: true,
        doubt: None,
        since: None,
        spec: spec.clone(),
        readers: Default::default(),
    }
}
