//! What is wrong with notes that load, and the mends that are safe to make unasked.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use wont_core::knowledge::contradictions;
use wont_core::note::{Card, Kind, NoteText, Scope, Status, links, slug};
use wont_core::redacted::Redacted;
use wont_core::secrets::redact;
use wont_core::text::{BYTES_PER_TOKEN, clip};
use wont_store::notes::Catalog;

use super::survey;
use crate::app::App;

const LARGEST_PAGE_TOKENS: usize = 3000;

pub struct Flaw {
    /// A leak, where the others are untidiness.
    pub is_fault: bool,
    pub finding: String,
    pub mend: String,
    repair: Option<(usize, Repair)>,
}

enum Repair {
    Redact,
    Relink { from: String, to: String },
    Supersede { by: String },
}

pub fn examine(app: &App) -> Vec<Flaw> {
    survey::refresh(app);
    Linter::new(app, &app.notes.catalog()).flaws()
}

/// Makes the safe mends as one change, and returns the findings that they dealt with.
pub fn fix(app: &App) -> Result<Vec<String>> {
    let mut editor = app.notes.editor()?;
    let catalog = app.notes.catalog();
    let (mut texts, mut mended) = (BTreeMap::<usize, String>::new(), Vec::new());
    for flaw in Linter::new(app, &catalog).flaws() {
        let Some((index, repair)) = flaw.repair else { continue };
        let old = texts
            .get(&index)
            .cloned()
            .map_or_else(|| app.notes.text_of(&catalog.cards[index]), Ok)?;
        let new = repair.apply(&old)?;
        // A marker in place of a secret may break a rule's examples.
        if new != old && wont_guards::validate(&redact(&new)).is_ok() {
            texts.insert(index, new);
            mended.push(flaw.finding);
        }
    }
    if !texts.is_empty() {
        texts.into_iter().for_each(|(index, text)| {
            editor.write(catalog.cards[index].path.clone(), Redacted::new(text))
        });
        editor.commit("Mend notes")?;
    }
    Ok(mended)
}

struct Linter<'a> {
    app: &'a App,
    catalog: &'a Catalog,
    /// Each note's place in the catalog, by its id in lower case.
    places: HashMap<String, usize>,
    stale: BTreeMap<String, String>,
    flaws: Vec<Flaw>,
}

impl<'a> Linter<'a> {
    fn new(app: &'a App, catalog: &'a Catalog) -> Self {
        let places = catalog
            .cards
            .iter()
            .enumerate()
            .rev()
            .map(|(place, card)| (card.id.to_lowercase(), place));
        Self {
            app,
            catalog,
            places: places.collect(),
            stale: app.notes.survey().stale,
            flaws: Vec::new(),
        }
    }

    fn flaws(mut self) -> Vec<Flaw> {
        let (mut linked, mut loose_pages) = (HashSet::new(), Vec::new());
        let own =
            self.catalog.cards.iter().enumerate().filter(|(_, card)| card.scope != Scope::Builtin);
        for (place, card) in own.clone() {
            let Ok(source) = self.app.notes.text_of(card) else { continue };
            if redact(&source) != source {
                let flaw =
                    self.flaw(card, "holds a secret", "take it out, and replace the secret itself");
                self.offer(Flaw { is_fault: true, ..flaw }, place, Repair::Redact);
            }
            let Some(text) = NoteText::new(&source).ok().filter(|_| card.is_active()) else {
                continue;
            };
            let targets = links(text.body());
            targets.iter().for_each(|target| self.check_link(place, target));
            linked.extend(
                targets.iter().filter_map(|target| self.place_of(target)).filter(|to| *to != place),
            );
            if card.kind == Kind::Page
                && targets.is_empty()
                && card.cites.is_empty()
                && card.rule.is_none()
            {
                loose_pages.push(place);
            }
            self.check_life(card, &text);
        }
        for place in loose_pages.into_iter().filter(|place| !linked.contains(place)) {
            let what = "is an orphan: it has no link in or out, and cites no file";
            self.flaws.push(self.flaw(
                &self.catalog.cards[place],
                what,
                "link it with [[id]], or add `cites`",
            ));
        }
        let active: Vec<&Card> =
            own.map(|(_, card)| card).filter(|card| card.is_active()).collect();
        for [first, second] in contradictions(&active) {
            let what = format!(
                "may contradict [{}]: {:?} against {:?}",
                first.id,
                clip(&second.summary, 70),
                clip(&first.summary, 70)
            );
            self.flaws.push(self.flaw(
                second,
                &what,
                "forget one, or name it in the other's `supersedes`",
            ));
        }
        self.flaws.sort_by_key(|flaw| !flaw.is_fault);
        self.flaws
    }

    fn check_link(&mut self, place: usize, target: &str) {
        if self.place_of(target).is_some() {
            return;
        }
        let cards = &self.catalog.cards;
        let flaw = self.flaw(
            &cards[place],
            &format!("has a broken link to [[{target}]]"),
            "correct it, or write that note",
        );
        let name = target.rsplit('/').next().unwrap_or(target).trim_end_matches(".md");
        let spellings = [name.to_owned(), name.replace([' ', '_'], "-"), slug(name)];
        match spellings.iter().find_map(|id| self.place_of(id)) {
            Some(meant) => self.offer(
                flaw,
                place,
                Repair::Relink { from: target.to_owned(), to: cards[meant].id.clone() },
            ),
            None => self.flaws.push(flaw),
        }
    }

    fn check_life(&mut self, card: &Card, text: &NoteText) {
        let tokens = text.body().len() / BYTES_PER_TOKEN;
        if tokens > LARGEST_PAGE_TOKENS && card.kind != Kind::Diary {
            self.flaws.push(self.flaw(
                card,
                &format!("is oversized, at {tokens} tokens"),
                "split it into linked pages",
            ));
        }
        if let Some(why) = self.stale.get(&*card.key()) {
            self.flaws.push(self.flaw(
                card,
                &format!("may be stale: {why}"),
                "update it, if it is no longer true",
            ));
        }
        for revisit in card.decision.revisit.iter().filter(|revisit| revisit.is_bad_date()) {
            let what = format!("will never be revisited `{}`", revisit.text);
            self.flaws.push(self.flaw(card, &what, "write the day as 2027-03-01"));
        }
        let earlier = if text.has("supersedes") { text.list("supersedes") } else { Vec::new() };
        for place in earlier.iter().filter_map(|id| self.place_of(id)).collect::<Vec<_>>() {
            let old = &self.catalog.cards[place];
            if old.is_active() && old.scope != Scope::Builtin && old.path != card.path {
                let what = format!("is still active, though [{}] supersedes it", card.id);
                let flaw = self.flaw(old, &what, "set `status: superseded`");
                // Neither a repository nor the agent can retire a note of the user's.
                if card.is_users_own() && old.scope == card.scope {
                    self.offer(flaw, place, Repair::Supersede { by: card.id.clone() });
                } else {
                    self.flaws.push(flaw);
                }
            }
        }
    }

    fn place_of(&self, id: &str) -> Option<usize> {
        let id = id.trim_matches(['[', ']']);
        self.places.get(&id.split_once(':').map_or(id, |(_, id)| id).to_lowercase()).copied()
    }

    fn flaw(&self, card: &Card, what: &str, mend: &str) -> Flaw {
        let mend = format!("{mend}: `wont edit {}`", card.key());
        Flaw { is_fault: false, finding: format!("[{}] {what}", card.id), mend, repair: None }
    }

    /// Wont never rewrites a repository's notes unasked.
    fn offer(&mut self, mut flaw: Flaw, place: usize, repair: Repair) {
        if self.catalog.cards[place].scope != Scope::Shared {
            flaw.mend = "run `wont doctor --fix`".to_owned();
            flaw.repair = Some((place, repair));
        }
        self.flaws.push(flaw);
    }
}

impl Repair {
    fn apply(&self, source: &str) -> Result<String> {
        Ok(match self {
            Self::Redact => redact(source).into_owned(),
            Self::Relink { from, to } => {
                ["]]", "|", "#"].iter().fold(source.to_owned(), |text, end| {
                    text.replace(&format!("[[{from}{end}"), &format!("[[{to}{end}"))
                })
            }
            Self::Supersede { by } => {
                let mut text = NoteText::new(source)?;
                text.set("status", Status::Superseded);
                text.set("superseded-by", by);
                text.to_string()
            }
        })
    }
}
