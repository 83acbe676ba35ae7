//! Notes that a restore or a sync has left in two versions.

use anyhow::Result;
use wont_core::note::Card;
use wont_core::redacted::Redacted;
use wont_store::notes::ChangeKind;
use wont_store::notes::conflict::original_of;

use super::Item;
use crate::app::App;
use crate::learning::NotesWithEvidence;

const LINES_SHOWN: usize = 6;

pub(super) fn unresolved<'a>(survey: &'a NotesWithEvidence<'a>) -> Result<Vec<Item<'a>>> {
    let items = survey.private().filter_map(|copy| {
        let path = original_of(&copy.path)?;
        Some(item(survey.app, survey.private().find(|card| card.path == path)?, copy))
    });
    Ok(items.collect())
}

fn item<'a>(app: &'a App, note: &'a Card, copy: &'a Card) -> Item<'a> {
    let (id, other) = (&note.id, &copy.id);
    let yes = move || {
        let mut editor = app.notes.editor()?;
        editor.kind = ChangeKind::UndoOffered;
        editor.write(note.path.clone(), Redacted::new(app.notes.text_of(copy)?));
        editor.delete(copy.path.clone());
        editor.commit(&format!("Replace {id} with {other}"))?;
        Ok(format!("[{id}] now has the text of [{other}]. `wont undo` brings both back."))
    };
    let differences = move || {
        let (ours, theirs) = (app.notes.text_of(note)?, app.notes.text_of(copy)?);
        let only_in = |id: &str, text: &str, other: &str| {
            let own = text.lines().filter(|line| !other.lines().any(|same| same == *line));
            own.take(LINES_SHOWN).map(|line| format!("Only [{id}]: {line}")).collect::<Vec<_>>()
        };
        Ok([only_in(id, &ours, &theirs), only_in(other, &theirs, &ours)].concat())
    };
    // With the time, since restoring the same backup again makes the same copy anew.
    let key = format!("conflict:{other}@{}", copy.modified);
    let question =
        format!("A sync or a restore left [{id}] in two versions. Take the other, [{other}]?");
    Item::new(
        key,
        question,
        format!("gives [{id}] the other version's text. Either answer deletes [{other}]."),
        yes,
    )
    .more(differences)
    .on_no(move || crate::memory::forget(app, &format!("{}:{other}", copy.scope)).map(drop))
}
