//! How the code stood when a note was written, or last found to be true.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wont_core::knowledge::{Citation, Sign, Sketch, Survey};
use wont_core::note::{Card, Kind, NoteText};
use wont_store::files::{self, digest};

use super::tree::{Content, Tree};
use crate::app::App;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    /// By the digest of each citation that has been seen to exist.
    cites: BTreeMap<String, Sketch>,
    /// The digest of the files of each `changed` condition, by its place in `revisit`.
    changed: BTreeMap<usize, String>,
}

impl Baseline {
    /// A baseline goes by what the note says, so that new words start a new one and a move does not.
    pub fn file(app: &App, card: &Card) -> Option<PathBuf> {
        let text = NoteText::new(&app.notes.text_of(card).ok()?).ok()?;
        let conditions: Vec<&String> = card.decision.revisit.iter().map(|it| &it.text).collect();
        let claim = format!("{:?} {conditions:?} {}", card.cites, text.body().trim());
        Some(Self::folder(app).join(digest(claim)))
    }

    pub fn folder(app: &App) -> PathBuf {
        super::records(app).join("baselines")
    }

    pub fn read(file: &Path) -> Option<Self> {
        files::read_json_if_there(file).ok()?
    }

    pub fn write(&self, file: &Path) {
        // Without it the next look starts afresh.
        let _ = files::write_atomic(file, &serde_json::to_vec(self).unwrap_or_default());
    }

    /// Adds what the baseline lacks and the tree has.
    pub fn fill(&mut self, card: &Card, tree: &Tree<'_>) {
        for (cite, citation) in citations(card) {
            if !self.cites.contains_key(&digest(cite))
                && let Content::Text(lines) | Content::Listing(lines) = &*tree.content(citation)
            {
                self.cites.insert(digest(cite), Sketch::of(lines));
            }
        }
        for (place, revisit) in card.decision.revisit.iter().enumerate() {
            if let Some(Sign::Changed(globs)) = &revisit.sign {
                self.changed.entry(place).or_insert_with(|| tree.digest(globs).to_string());
            }
        }
    }

    pub fn add_findings(&self, card: &Card, tree: &Tree<'_>, survey: &mut Survey) {
        let key = || card.key().into_owned();
        survey.due.extend(self.due(card, tree).into_iter().map(|place| (key(), place)));
        survey.stale.extend(self.doubt(card, tree).map(|why| (key(), why)));
    }

    /// Why the note may be stale.
    fn doubt(&self, card: &Card, tree: &Tree<'_>) -> Option<String> {
        citations(card).find_map(|(cite, citation)| {
            let what = match (self.cites.get(&digest(cite)), &*tree.content(citation)) {
                (Some(_), Content::Missing) => "is gone",
                (None, _) if citation.may_be_elsewhere() => return None,
                // A decision or a convention may come before its code.
                (None, Content::Missing) if !precedes_code(card) => "is not there",
                (Some(was), Content::Text(is)) if was.is_outgrown_by(is) => "has changed much",
                (Some(was), Content::Text(is) | Content::Listing(is))
                    if was.is_mostly_gone_from(is) =>
                {
                    "has changed much"
                }
                _ => return None,
            };
            Some(format!("{} {what}", wont_core::text::clip(cite, 80)))
        })
    }

    /// The places in `revisit` of the conditions on files that hold.
    fn due(&self, card: &Card, tree: &Tree<'_>) -> Vec<usize> {
        let holds = |place: &usize| match &card.decision.revisit[*place].sign {
            Some(Sign::MoreThan(number, globs)) => tree.matching(globs).len() > *number,
            Some(Sign::Changed(globs)) => {
                self.changed.get(place).is_some_and(|was| *was != *tree.digest(globs))
            }
            Some(Sign::After(_)) | None => false,
        };
        (0..card.decision.revisit.len()).filter(holds).collect()
    }
}

pub fn precedes_code(card: &Card) -> bool {
    matches!(card.kind, Kind::Decision | Kind::Convention | Kind::Task)
}

fn citations(card: &Card) -> impl Iterator<Item = (&str, Citation<'_>)> {
    card.cites.iter().filter_map(|cite| Some((cite.as_str(), Citation::parse(cite)?)))
}
