//! Drafts that wait for a yes, and corrections that are ready to be merged.

use anyhow::Result;
use wont_core::learning::confidence::{EvidenceKind, occurrences};
use wont_core::note::{Card, NoteText, Scope, Status};
use wont_core::text::count;
use wont_store::evidence::NoteName;

use super::Item;
use super::item::{quote, rewrite};
use crate::learning::{NotesWithEvidence, record_once};

pub(super) fn drafts<'a>(survey: &'a NotesWithEvidence<'a>) -> Result<Vec<Item<'a>>> {
    let mut drafts: Vec<&Card> =
        survey.private().filter(|card| card.status == Status::Draft && card.is_learned()).collect();
    drafts
        .sort_by_key(|card| std::cmp::Reverse(occurrences(&survey.track_record(card).evidence).1));
    Ok(drafts.into_iter().map(|card| draft(survey, card)).collect())
}

fn draft<'a>(survey: &'a NotesWithEvidence<'a>, card: &'a Card) -> Item<'a> {
    let set = move |verb: &str, status: Status| {
        rewrite(survey.app, &format!("{verb} {}", card.id), [card], |[text]| {
            text.set("status", status)
        })
    };
    let yes = move || {
        set("Approve", Status::Active)?;
        record_once(survey, NoteName::of(card), EvidenceKind::Approved, "")?;
        Ok(format!("[{}] is active.", card.id))
    };
    let (track_record, spec) =
        (survey.track_record(card), survey.note(card).map(|note| note.spec).unwrap_or_default());
    let (times, sources) = occurrences(&track_record.evidence);
    let fired: usize = track_record.sessions.iter().map(|it| it.fired).sum();
    let evidence = [
        Some(quote(card)),
        (!spec.when.is_empty())
            .then(|| format!("When: {} ({})", spec.when.join(", "), spec.action)),
        (times > 0).then(|| {
            format!(
                "Seen {}, on {}",
                count(times as usize, "time"),
                count(sources, "separate occasion")
            )
        }),
        (fired > 0).then(|| {
            format!("It would have triggered {} since it was drafted", count(fired, "time"))
        }),
    ];
    let origin = if card.is_mined() { "found in past sessions" } else { "that the agent drafted" };
    Item::new(
        format!("draft:{}", card.id),
        format!("Keep this {} {origin}?", card.kind),
        "makes it active.",
        yes,
    )
    .evidence(evidence.into_iter().flatten())
    .on_no(move || set("Reject", Status::Abandoned))
    .minor(card.is_mined())
}

pub(super) fn held_corrections<'a>(survey: &'a NotesWithEvidence<'a>) -> Result<Vec<Item<'a>>> {
    let sessions = survey.database.sessions(&survey.app.project.id)?;
    let items = survey.corrections().filter_map(|(correction, corrected)| {
        let held =
            sessions.iter().filter(|session| session.started > survey.began(correction)).count();
        let is_disputed = survey
            .track_record(correction)
            .evidence
            .iter()
            .any(|it| it.sign == EvidenceKind::Contradicted);
        if held < survey.thresholds.correction_sessions
            || is_disputed
            || corrected.scope == Scope::Builtin
        {
            return None;
        }
        let (id, mut result) = (&corrected.id, survey.text(corrected)?);
        merge(&mut result, &survey.text(correction)?, id);
        let yes = move || {
            rewrite(
                survey.app,
                &format!("Merge {} into {id}", correction.id),
                [correction, corrected],
                |[correction, corrected]| {
                    merge(corrected, correction, id);
                    correction.set("status", Status::Superseded);
                    correction.set("superseded-by", id);
                },
            )?;
            Ok(format!("Merged [{}] into [{id}].", correction.id))
        };
        let change = match result.list("status").contains(&Status::Archived.to_string()) {
            true => format!("archives [{id}]."),
            false => format!("makes [{id}] read: {}", result.body()),
        };
        let question = format!(
            "Merge this correction into [{id}]? It has gone unchallenged for {}.",
            count(held, "session")
        );
        Some(
            Item::new(format!("merge:{}", correction.id), question, change, yes)
                .evidence([quote(corrected), quote(correction)]),
        )
    });
    Ok(items.collect())
}

/// Only a single sentence can be known to be replaced whole, so a longer note keeps its text behind the correction.
fn merge(note: &mut NoteText, correction: &NoteText, id: &str) {
    let (old, new) = (note.body().trim().to_owned(), correction.body().trim());
    if Status::ENDINGS.iter().any(|ending| new == ending.as_correction_of(id)) {
        return note.set("status", Status::Archived);
    }
    let is_one_sentence = !old.contains(['\n', ';']) && !old.contains(". ");
    note.set_body(&if is_one_sentence {
        new.to_owned()
    } else {
        format!("{new} Apart from that:\n{old}")
    });
    if correction.has("when") {
        // How strict the note is stays the user's choice.
        let mut rule = correction.clone();
        ["kind", "by", "corrects", "status", "action"]
            .iter()
            .filter(|key| note.has("when") || **key != "action")
            .for_each(|key| rule.remove(key));
        ["match", "unless", "if", "needs", "breaks", "keeps"]
            .iter()
            .for_each(|key| note.remove(key));
        note.take_keys(&rule);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_correction_that_asks_for_an_ending_archives_its_note() {
        for (correction, is_archived) in
            [("[[port]] is done.", true), ("[[port]] is wrong: the port is 8080.", false)]
        {
            let mut note = NoteText::from_body("The port is 80.");
            merge(&mut note, &NoteText::from_body(correction), "port");
            assert_eq!(note.has("status"), is_archived, "{correction}");
            assert_eq!(note.body().contains("8080"), !is_archived, "{correction}");
        }
    }
}
