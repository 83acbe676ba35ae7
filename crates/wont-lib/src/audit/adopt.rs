//! Saves rules of the audit as notes, in one change that `wont undo` takes back.

use std::collections::HashSet;
use std::fmt::Write;

use anyhow::{Result, anyhow};
use wont_core::briefing::ADOPTED_TOPIC;
use wont_core::note::{NoteText, Status, slug};
use wont_core::redacted::Redacted;
use wont_core::text::count;
use wont_store::notes::ChangeKind;

use super::{AuditReport, Found};
use crate::app::App;

/// The places of the rules that `--adopt` names. One that was set aside comes back when it is named.
pub fn named(report: &mut AuditReport, ids: &[String]) -> Result<Vec<usize>> {
    if ids.iter().any(|id| id.eq_ignore_ascii_case("all")) {
        return Ok((0..report.rules.len()).collect());
    }
    let is_named = |rule: &mut Found| ids.iter().any(|id| rule.record.id.eq_ignore_ascii_case(id));
    report.rules.extend(report.set_aside.extract_if(.., is_named));
    let rules = &report.rules;
    let place = |id: &String| {
        let place = rules.iter().position(|rule| rule.record.id.eq_ignore_ascii_case(id));
        place.ok_or_else(|| {
            anyhow!("the audit proposes no rule `{id}`; `wont audit --all` lists their ids")
        })
    };
    let mut places: Vec<usize> = ids.iter().map(place).collect::<Result<_>>()?;
    places.sort_unstable();
    places.dedup();
    Ok(places)
}

/// Returns what to tell the user.
pub fn adopt(app: &App, report: &mut AuditReport, chosen: &[usize]) -> Result<String> {
    let adopted = &report.adopted;
    let mut editor = app.notes.editor()?;
    editor.kind = ChangeKind::UndoOffered;
    let (mut added, mut followed, mut said) = (0, Vec::new(), String::new());
    let stated: HashSet<String> = report.rules.iter().map(|rule| rule.record.id.clone()).collect();
    for &place in chosen {
        let rule = &mut report.rules[place];
        let (path, mut text) = match adopted.iter().find(|note| note.id == rule.record.id) {
            Some(note) if report.drifted.iter().all(|drift| drift.id != note.id) => continue,
            Some(note) => {
                followed.push(note.id.clone());
                writeln!(said, "  [{}] matches {} again.", rule.record.id, rule.source)?;
                (note.card.path.clone(), NoteText::new(&app.notes.text_of(&note.card)?)?)
            }
            None if rule.adopted => continue,
            None => {
                // The briefing leaves out that topic, since the client loads the files themselves.
                let topic = if rule.is_from_a_file() { ADOPTED_TOPIC } else { "" };
                added += 1;
                writeln!(said, "  [{}] {}", rule.record.id, rule.record.text)?;
                (
                    app.notes.folder(rule.scope).join(topic).join(format!("{}.md", rule.record.id)),
                    rule.note(),
                )
            }
        };
        rule.cite_in(&mut text);
        // Left standing, the rule of the old wording could forbid what the new one asks for.
        let rewritten = report
            .drifted
            .iter()
            .filter(|drift| drift.source == rule.source && drift.says.is_some());
        for old in rewritten.filter_map(|drift| adopted.iter().find(|note| note.id == drift.id)) {
            if old.reads_as.is_some()
                && old.card.scope == rule.scope
                && !stated.contains(&old.id)
                && !followed.contains(&old.id)
            {
                let mut old_text = NoteText::new(&app.notes.text_of(&old.card)?)?;
                old_text.set("status", Status::Superseded);
                old_text.set("superseded-by", &rule.record.id);
                editor.write(old.card.path.clone(), Redacted::new(old_text.to_string()));
                writeln!(said, "  It supersedes [{}].", old.id)?;
                followed.push(old.id.clone());
            }
        }
        let text = Redacted::new(text.to_string());
        wont_guards::validate(&text).map_err(|error| {
            anyhow!(
                "nothing was adopted, because `{}` is not a valid note: {error}",
                rule.record.id
            )
        })?;
        editor.write(path, text);
        rule.adopted = true;
    }
    report.drifted.retain(|drift| !followed.contains(&drift.id));
    let left = report.drifted.iter().map(|drift| format!("\n{drift}")).collect::<String>();
    if added == 0 && followed.is_empty() {
        let why =
            if chosen.is_empty() { "The audit found no rule to adopt" } else { "Already adopted" };
        return Ok(format!("{why}; `wont audit` shows what it read.{left}"));
    }
    let (verb, done, rules) = if added == 0 {
        ("Update", "Updated", count(followed.len(), "adopted rule"))
    } else {
        ("Adopt", "Adopted", count(added, "rule"))
    };
    let undo = match editor.commit(&format!("{verb} {rules}"))? {
        Some(error) => format!("This cannot be undone: {error}"),
        None => "`wont undo` takes this back, and `wont edit ID` changes one.".to_owned(),
    };
    super::drift::note_sources(app);
    Ok(format!("{done} {rules}:\n{said}{undo}{left}"))
}

pub fn short_name(sentence: &str) -> String {
    let openings = [
        ("Never use", "no"),
        ("Never run", "no"),
        ("Do not use", "no"),
        ("Do not run", "no"),
        ("Ask before you", "ask"),
        ("After changing", "after"),
        ("When you change", "with"),
        ("Run ", ""),
    ];
    let short = openings
        .iter()
        .fold(sentence.to_owned(), |text, (long, short)| text.replacen(long, short, 1));
    slug(&short.split(';').next().unwrap_or_default().replace(" run ", " ").replace(". ", " "))
}
