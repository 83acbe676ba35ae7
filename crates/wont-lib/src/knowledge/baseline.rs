//! How the code stood when a note was written, or last found to be true.

use wont_core::knowledge::{LineSample, Survey};
use wont_core::note::{Card, Citation, Kind, RevisitCondition};
use wont_store::files::digest;
use wont_store::ledger::Baseline;

use super::tree::{Content, Tree};
use crate::app::App;

/// A baseline goes by what the note says, so that new words start a new one and a move does not.
pub fn claim_of(app: &App, card: &Card) -> Option<String> {
    let text = app.note_text(card).ok()?;
    let conditions: Vec<&String> = card.decision.revisit.iter().map(|it| &it.text).collect();
    Some(digest(format!("{:?} {conditions:?} {}", card.cites, text.body().trim())))
}

/// Adds what the baseline lacks and the tree has.
pub fn fill(baseline: &mut Baseline, card: &Card, tree: &Tree<'_>) {
    for (cite, citation) in citations(card) {
        if !baseline.cites.contains_key(&digest(cite))
            && let Content::Text(lines) | Content::Listing(lines) = &*tree.content(citation)
        {
            baseline.cites.insert(digest(cite), LineSample::of(lines));
        }
    }
    for (place, revisit) in card.decision.revisit.iter().enumerate() {
        if let Some(RevisitCondition::Changed(globs)) = &revisit.sign {
            baseline.changed.entry(place).or_insert_with(|| tree.digest(globs).to_string());
        }
    }
}

pub fn add_findings(baseline: &Baseline, card: &Card, tree: &Tree<'_>, survey: &mut Survey) {
    let key = || card.key().into_owned();
    survey.due.extend(due(baseline, card, tree).into_iter().map(|place| (key(), place)));
    survey.stale.extend(doubt(baseline, card, tree).map(|why| (key(), why)));
}

/// Why the note may be stale.
fn doubt(baseline: &Baseline, card: &Card, tree: &Tree<'_>) -> Option<String> {
    citations(card).find_map(|(cite, citation)| {
        let what = match (baseline.cites.get(&digest(cite)), &*tree.content(citation)) {
            (Some(_), Content::Missing) => "is gone",
            (None, _) if citation.may_be_elsewhere() => return None,
            // A decision or a convention may come before its code.
            (None, Content::Missing) if !precedes_code(card) => "is not there",
            (Some(was), Content::Text(is)) if was.is_outgrown_by(is) => "has changed a lot",
            (Some(was), Content::Text(is) | Content::Listing(is))
                if was.is_mostly_gone_from(is) =>
            {
                "has changed a lot"
            }
            _ => return None,
        };
        Some(format!("{} {what}", wont_core::text::clip(cite, 80)))
    })
}

/// The places in `revisit` of the conditions on files that hold.
fn due(baseline: &Baseline, card: &Card, tree: &Tree<'_>) -> Vec<usize> {
    let holds = |place: &usize| match &card.decision.revisit[*place].sign {
        Some(RevisitCondition::MoreThan(number, globs)) => tree.matching(globs).len() > *number,
        Some(RevisitCondition::Changed(globs)) => {
            baseline.changed.get(place).is_some_and(|was| *was != *tree.digest(globs))
        }
        Some(RevisitCondition::After(_)) | None => false,
    };
    (0..card.decision.revisit.len()).filter(holds).collect()
}

pub fn precedes_code(card: &Card) -> bool {
    matches!(card.kind, Kind::Decision | Kind::Convention | Kind::Task)
}

fn citations(card: &Card) -> impl Iterator<Item = (&str, Citation<'_>)> {
    card.cites.iter().filter_map(|cite| Some((cite.as_str(), Citation::parse(cite)?)))
}
