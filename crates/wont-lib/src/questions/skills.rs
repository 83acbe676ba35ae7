//! Mature lessons on one subject, written out as a skill, a command or a rule of the agent's own.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use wont_core::learning::kinship::subject;
use wont_core::note::{Card, Kind, NoteText, slug};
use wont_core::secrets::redact;
use wont_store::files;

use super::Item;
use super::draft::{Draft, Form};
use super::item::quote;
use crate::app::App;
use crate::learning::NotesWithEvidence;

pub(super) fn mature_subjects<'a>(survey: &'a NotesWithEvidence<'a>) -> Result<Vec<Item<'a>>> {
    let mut subjects: BTreeMap<String, Vec<&Card>> = BTreeMap::new();
    for card in survey.private().filter(|card| card.is_active() && card.kind == Kind::Lesson) {
        if let Some(subject) =
            subject(card).filter(|_| survey.confidence(card).value >= survey.thresholds.mature_from)
        {
            subjects.entry(slug(subject)).or_default().push(card);
        }
    }
    subjects.retain(|_, lessons| lessons.len() >= survey.thresholds.skill_lessons);
    let items = subjects.into_iter().map(|(name, lessons)| {
        let question =
            format!("Turn {} lessons on {name} into a skill, a command or a rule?", lessons.len());
        let (key, change) = (
            format!("skill:{name}"),
            format!("writes {} in the project.", Form::Skill.path(&name).display()),
        );
        let evidence: Vec<String> = lessons.iter().copied().map(quote).collect();
        Item::taking_a_draft(key, question, change, move |draft| {
            write_out(survey.app, &name, &lessons, draft)
        })
        .evidence(evidence)
    });
    Ok(items.collect())
}

fn write_out(app: &App, name: &str, lessons: &[&Card], draft: Option<&Draft>) -> Result<String> {
    let form = draft.map(|draft| draft.form).unwrap_or_default();
    let list = || lessons.iter().map(|card| format!("- {}\n", card.summary)).collect();
    let mut text = NoteText::new(&draft.and_then(|draft| draft.text.clone()).unwrap_or_else(list))?;
    ensure!(
        !text.body().trim().is_empty(),
        "the draft is empty; give its text, or leave `--draft` out"
    );
    if !text.has("description") && !matches!(form, Form::Rule) {
        text.set(
            "description",
            format!("What this project has learned about {name}. Use before working with {name}."),
        );
    }
    let (relative, root) = (form.path(name), &app.project.root);
    let path = root.join(&relative);
    ensure!(
        path.symlink_metadata().is_err(),
        "{} exists already; move it, or pick another form with `--as`",
        relative.display()
    );
    ensure!(
        files::resolve(&path).starts_with(root),
        "{} leads out of the project through a link",
        relative.display()
    );
    files::write_atomic(&path, redact(&text.to_string()).as_bytes())?;
    Ok(format!("Wrote {}. The lessons stay as they are.", relative.display()))
}
