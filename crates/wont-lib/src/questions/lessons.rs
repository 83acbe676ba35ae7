//! Lessons that have outgrown their place: into a law's, or into every project.

use anyhow::Result;
use wont_core::config::Score;
use wont_core::learning::confidence::EvidenceKind;
use wont_core::learning::date_of;
use wont_core::note::{Card, Scope, Status};
use wont_store::evidence::NoteName;

use super::Item;
use super::item::{quote, rewrite};
use crate::app::App;
use crate::learning::{NotesWithEvidence, record_once};
use crate::memory;

/// For each lesson that waits for a place, the law that has gone longest without use.
pub(super) fn law_places<'a>(survey: &'a NotesWithEvidence<'a>) -> Result<Vec<Item<'a>>> {
    let (mut laws, waiting) = survey.laws();
    let last_used = |card: &Card| {
        let track_record = survey.track_record(card);
        let uses = track_record.sessions.iter().filter_map(|it| it.used);
        uses.chain(track_record.evidence.iter().map(|it| it.at)).max().unwrap_or(survey.now)
    };
    let (project, places) = (&survey.app.project.id, laws.len());
    laws.sort_by_cached_key(|law| (last_used(law), survey.confidence(law).value));
    // The key names the lesson that waits, so that a no is not followed by an offer of the next law.
    let items = laws.into_iter().zip(waiting).map(|(law, next)| {
        let yes = move || {
            survey.database.settle(project, &NotesWithEvidence::retirement_key(law))?;
            Ok(format!("[{}] is an ordinary lesson again, shown only when it is relevant.", law.id))
        };
        let question = format!(
            "Make room for a new key lesson? Only {places} are shown at the start of each session."
        );
        Item::new(
            format!("law:{}", next.id),
            question,
            format!("makes [{}] an ordinary lesson, shown only when it is relevant.", law.id),
            yes,
        )
        .evidence([
            format!("Old, last useful on {}: {}", date_of(last_used(law)), quote(law)),
            format!("New, with confidence {}: {}", survey.confidence(next).value, quote(next)),
        ])
    });
    Ok(items.collect())
}

pub(super) fn found_elsewhere<'a>(survey: &'a NotesWithEvidence<'a>) -> Result<Vec<Item<'a>>> {
    let mut items = Vec::new();
    for card in survey.active().filter(|card| card.scope == Scope::Project) {
        let evidence = survey
            .track_record(card)
            .evidence
            .iter()
            .find(|it| it.sign == EvidenceKind::FoundElsewhere);
        let Some((project, id)) = evidence.and_then(|it| it.source.split_once('/')) else {
            continue;
        };
        let other = survey.app.of_other_project(survey.database, project.to_owned())?;
        let theirs = NotesWithEvidence::take(&other, survey.database)?;
        let Some(twin) =
            theirs.active().find(|it| it.id == id && it.scope == Scope::Project).cloned()
        else {
            continue;
        };
        let scores = [survey.confidence(card).value, theirs.confidence(&twin).value];
        if Score((scores[0].0 + scores[1].0) / 2) < survey.thresholds.global_confidence {
            continue;
        }
        let evidence = [
            format!("Here, with confidence {}: {}", scores[0], quote(card)),
            format!("In {}, with confidence {}: {}", other.project.name(), scores[1], quote(&twin)),
        ];
        // The same key in both projects.
        let key = format!("global:{}", card.id.as_str().min(id));
        let (question, change) = (
            "Make this lesson global? Two projects have learned it.",
            "moves it to the notes of every project.",
        );
        let item = Item::new(key, question.to_owned(), change, move || {
            make_global(survey, card, &other, &twin)
        });
        items.push(item.evidence(evidence).for_all_projects(true));
    }
    Ok(items)
}

fn make_global(
    survey: &NotesWithEvidence<'_>,
    card: &Card,
    other: &App,
    twin: &Card,
) -> Result<String> {
    let id = &card.id;
    memory::move_to(survey.app, std::slice::from_ref(id), Scope::Global)?;
    let name = NoteName { id: id.clone(), is_global: true };
    record_once(survey, name.clone(), EvidenceKind::FoundElsewhere, other.project.name())?;
    record_once(survey, name, EvidenceKind::Approved, "")?;
    // One of the same id stands in for the global note there, so it has to stay active.
    if twin.id != *id {
        rewrite(other, &format!("Supersede {}", twin.id), [twin], |[text]| {
            text.set("status", Status::Superseded);
            text.set("superseded-by", id);
        })?;
    }
    Ok(format!("[{id}] now applies in every project."))
}
