//! The diary: a tag that comes up on different days is a working pattern.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use wont_core::learning::PATTERNS_TOPIC;
use wont_core::learning::confidence::EvidenceKind;
use wont_core::note::{Author, Card, Kind, Note, NoteText, Status, slug};
use wont_core::redacted::Redacted;
use wont_store::evidence::{EvidenceRow, NoteName};

use super::NotesWithEvidence;
use super::study::{self, day_of};
use crate::app::App;

/// Each day of a tag is an occurrence of its pattern. An entry counts after it is archived, too.
pub(crate) fn study(survey: &NotesWithEvidence<'_>) -> Result<()> {
    let is_entry = |card: &&Card| {
        card.kind == Kind::Diary && matches!(card.status, Status::Active | Status::Archived)
    };
    let mut tags: BTreeMap<String, BTreeMap<Timestamp, &Card>> = BTreeMap::new();
    for card in survey.private().filter(is_entry) {
        let Some(text) = survey.text(card) else { continue };
        let named = ["tags", "tag"].map(|key| text.list(key)).concat();
        for tag in named
            .iter()
            .flat_map(|tags| tags.split(','))
            .filter(|tag| tag.contains(char::is_alphanumeric))
        {
            tags.entry(slug(tag)).or_default().insert(day_of(card, &text), card);
        }
    }
    let mut findings = Vec::new();
    for (tag, days) in tags.iter().filter(|(_, days)| days.len() >= survey.thresholds.pattern_days)
    {
        let name = NoteName::in_project(&format!("{PATTERNS_TOPIC}-{tag}"));
        for (place, (at, entry)) in days.iter().enumerate() {
            let sign = if place == 0 { EvidenceKind::Began } else { EvidenceKind::Occurred };
            let draft = (place + 1 == days.len()).then(|| pattern(tag, entry));
            findings
                .push(EvidenceRow { draft, ..study::finding(name.clone(), *at, sign, &entry.id) });
        }
    }
    study::keep_for_project(survey.app, survey.database, "diary", findings)
}

/// Dates a new note whose age matters. A file's own time does not survive a copy.
pub fn add_date(app: &App, text: &mut NoteText, note: &Note) {
    let ages =
        note.kind == Kind::Diary || (note.kind == Kind::Lesson && note.author == Author::Agent);
    if ages && !text.has("date") {
        text.set("date", app.today());
    }
}

fn pattern(tag: &str, latest: &Card) -> Redacted<String> {
    let mut text = NoteText::from_body(&latest.summary);
    text.set("kind", Kind::Lesson);
    text.set("by", Author::Agent);
    text.set("tags", [tag]);
    Redacted::new(text.to_string())
}
