//! What is wrong with notes that load, and the fixes that are safe to make unasked.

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

pub struct LintFinding {
    /// A leak, where the others are untidiness.
    pub is_fault: bool,
    pub finding: String,
    pub fix: String,
    repair: Option<(usize, Repair)>,
}

enum Repair {
    Redact,
    Relink { from: String, to: String },
    Supersede { by: String },
}

pub fn examine(app: &App) -> Vec<LintFinding> {
    survey::refresh(app);
    Linter::new(app, &app.notes.catalog()).lint_findings()
}

/// Makes the safe fixes as one change, and returns the findings that they dealt with.
pub fn apply_fixes(app: &App) -> Result<Vec<String>> {
    let mut editor = app.notes.editor()?;
    let catalog = app.notes.catalog();
    let (mut texts, mut fixed) = (BTreeMap::<usize, String>::new(), Vec::new());
    for lint_finding in Linter::new(app, &catalog).lint_findings() {
        let Some((index, repair)) = lint_finding.repair else { continue };
        let old = texts
            .get(&index)
            .cloned()
            .map_or_else(|| app.notes.text_of(&catalog.cards[index]), Ok)?;
        let new = repair.apply(&old)?;
        // A marker in place of a secret may break a rule's examples.
        if new != old && wont_guards::validate(&redact(&new)).is_ok() {
            texts.insert(index, new);
            fixed.push(lint_finding.finding);
        }
    }
    if !texts.is_empty() {
        texts.into_iter().for_each(|(index, text)| {
            editor.write(catalog.cards[index].path.clone(), Redacted::new(text))
        });
        editor.commit("Fix notes")?;
    }
    Ok(fixed)
}

struct Linter<'a> {
    app: &'a App,
    catalog: &'a Catalog,
    /// Each note's place in the catalog, by its id in lower case.
    places: HashMap<String, usize>,
    stale: BTreeMap<String, String>,
    lint_findings: Vec<LintFinding>,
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
            lint_findings: Vec::new(),
        }
    }

    fn lint_findings(mut self) -> Vec<LintFinding> {
        let (mut linked, mut loose_pages) = (HashSet::new(), Vec::new());
        let own =
            self.catalog.cards.iter().enumerate().filter(|(_, card)| card.scope != Scope::Builtin);
        for (place, card) in own.clone() {
            let Ok(source) = self.app.notes.text_of(card) else { continue };
            if redact(&source) != source {
                let lint_finding = self.lint_finding(
                    card,
                    "holds a secret",
                    "take it out, and replace the secret itself",
                );
                self.offer(LintFinding { is_fault: true, ..lint_finding }, place, Repair::Redact);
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
            let what = "is not linked to or from any note, and cites no file";
            self.lint_findings.push(self.lint_finding(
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
            self.lint_findings.push(self.lint_finding(
                second,
                &what,
                "forget one, or name it in the other's `supersedes`",
            ));
        }
        self.lint_findings.sort_by_key(|lint_finding| !lint_finding.is_fault);
        self.lint_findings
    }

    fn check_link(&mut self, place: usize, target: &str) {
        if self.place_of(target).is_some() {
            return;
        }
        let cards = &self.catalog.cards;
        let lint_finding = self.lint_finding(
            &cards[place],
            &format!("has a broken link to [[{target}]]"),
            "correct it, or write that note",
        );
        let name = target.rsplit('/').next().unwrap_or(target).trim_end_matches(".md");
        let spellings = [name.to_owned(), name.replace([' ', '_'], "-"), slug(name)];
        match spellings.iter().find_map(|id| self.place_of(id)) {
            Some(meant) => self.offer(
                lint_finding,
                place,
                Repair::Relink { from: target.to_owned(), to: cards[meant].id.clone() },
            ),
            None => self.lint_findings.push(lint_finding),
        }
    }

    fn check_life(&mut self, card: &Card, text: &NoteText) {
        let tokens = text.body().len() / BYTES_PER_TOKEN;
        if tokens > LARGEST_PAGE_TOKENS && card.kind != Kind::Diary {
            self.lint_findings.push(self.lint_finding(
                card,
                &format!("is oversized, at {tokens} tokens"),
                "split it into linked pages",
            ));
        }
        if let Some(why) = self.stale.get(&*card.key()) {
            self.lint_findings.push(self.lint_finding(
                card,
                &format!("may be stale: {why}"),
                "update it, if it is no longer true",
            ));
        }
        for revisit in card.decision.revisit.iter().filter(|revisit| revisit.is_bad_date()) {
            let what = format!("has a `revisit` date that Wont cannot read: `{}`", revisit.text);
            self.lint_findings.push(self.lint_finding(card, &what, "write the day as 2027-03-01"));
        }
        let earlier = if text.has("supersedes") { text.list("supersedes") } else { Vec::new() };
        for place in earlier.iter().filter_map(|id| self.place_of(id)).collect::<Vec<_>>() {
            let old = &self.catalog.cards[place];
            if old.is_active() && old.scope != Scope::Builtin && old.path != card.path {
                let what = format!("is still active, though [{}] supersedes it", card.id);
                let lint_finding = self.lint_finding(old, &what, "set `status: superseded`");
                // Neither a repository nor the agent can retire a note of the user's.
                if card.is_users_own() && old.scope == card.scope {
                    self.offer(lint_finding, place, Repair::Supersede { by: card.id.clone() });
                } else {
                    self.lint_findings.push(lint_finding);
                }
            }
        }
    }

    fn place_of(&self, id: &str) -> Option<usize> {
        let id = id.trim_matches(['[', ']']);
        self.places.get(&id.split_once(':').map_or(id, |(_, id)| id).to_lowercase()).copied()
    }

    fn lint_finding(&self, card: &Card, what: &str, fix: &str) -> LintFinding {
        let fix = format!("{fix}: `wont edit {}`", card.key());
        LintFinding { is_fault: false, finding: format!("[{}] {what}", card.id), fix, repair: None }
    }

    /// Wont never rewrites a repository's notes unasked.
    fn offer(&mut self, mut lint_finding: LintFinding, place: usize, repair: Repair) {
        if self.catalog.cards[place].scope != Scope::Shared {
            lint_finding.fix = "run `wont doctor --fix`".to_owned();
            lint_finding.repair = Some((place, repair));
        }
        self.lint_findings.push(lint_finding);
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
