//! The person's changes to a note that exists: edit, forget and undo.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use wont_core::note::{Author, Card, Kind, NoteText, Scope, Status};
use wont_core::redacted::Redacted;
use wont_core::text::some_of;
use wont_store::files;
use wont_store::log::OrLog;
use wont_store::notes::ChangeKind;
use wont_store::notes::exchange::merge_note;

use super::naming::Place;
use super::secrets::KnownSecrets;
use super::trial::try_on_history;
use super::{REDACTED, find, sharing, unrecorded};
use crate::app::App;
use crate::knowledge::survey;
use crate::{builtin, learning};

/// Rewrites a note, a broken one too. A built-in note is copied to `scope`, where it replaces the original.
/// No lock is held while `rewrite` runs, since that may be a person in an editor.
pub fn edit(
    app: &App,
    id: &str,
    scope: Scope,
    rewrite: impl FnOnce(&str) -> Result<String>,
) -> Result<String> {
    let catalog = app.notes.catalog();
    let (id, path, old) = match catalog.find_broken(id).filter(|_| catalog.find(id).is_none()) {
        Some(broken) => (id, broken.path.clone(), files::read_text(&broken.path)?),
        None => {
            let card = find(&catalog, id)?;
            (card.id.as_str(), own_path(app, card, scope), app.notes.text_of(card)?)
        }
    };
    // A built-in note has no file yet.
    let opened = path.exists().then_some(old.as_str());
    let new = rewrite(&old)?;
    if new == old {
        return Ok(format!("[{id}] is unchanged."));
    }
    let refused = |error| anyhow!("the note was not saved: {error}");
    let mut text = NoteText::new(&new).map_err(refused)?;
    text.fix_end(app.local_time());
    let hidden = KnownSecrets::of(app)?.hide_in_note(&mut text)?;
    let is_shared = path.starts_with(app.notes.folder(Scope::Shared));
    let remark = if is_shared { sharing::take_out_private_paths(app, &mut text)? } else { None };
    let note = wont_guards::validate(&text.to_string()).map_err(refused)?;
    // What the person has gone over is theirs, and no longer the agent's to rewrite.
    if note.author != Author::Person {
        text.remove("by");
    }
    let mut lines = vec![format!("Updated [{id}].")];
    lines.extend(note.spec.in_words(note.until).into_iter().chain(remark).chain(hidden));
    if note.kind == Kind::Task
        && wont_guards::validate(&old).is_ok_and(|old| old.status != note.status)
    {
        lines.extend(crate::tasks::mark(app, &mut text, &note).map(str::to_owned));
    }
    let clean = Redacted::new(text.to_string());
    lines.extend((*clean != text.to_string()).then(|| REDACTED.to_owned()));
    lines.extend(try_on_history(app, &wont_guards::validate(&clean).map_err(refused)?, scope)?);
    let mut editor = app.notes.editor()?;
    editor.write(path.clone(), with_changes_meanwhile(&path, opened, clean)?);
    let trouble = editor.commit(&format!("Update {id}"))?;
    app.notes
        .catalog()
        .cards
        .iter()
        .filter(|card| card.path == path)
        .for_each(|card| survey::accept(app, card));
    Ok(report(lines.join("\n"), trouble))
}

/// Moves notes to another scope, each keeping its id and topic, in one step that can be undone.
pub fn move_to(app: &App, ids: &[String], scope: Scope) -> Result<String> {
    ensure!(scope != Scope::Builtin, "a note can be moved to project, global or shared");
    let mut editor = app.notes.editor()?;
    editor.kind = ChangeKind::UndoOffered;
    let catalog = app.notes.catalog();
    let mut secrets = (scope == Scope::Shared).then(|| KnownSecrets::of(app)).transpose()?;
    let (mut names, mut remarks) = (Vec::new(), Vec::new());
    for id in ids {
        let card = find(&catalog, id)?;
        ensure!(
            card.scope != Scope::Builtin,
            "[{id}] is built in; `wont edit {id}` makes it your own"
        );
        ensure!(card.scope != scope, "[{id}] is already a {scope} note");
        let Place { path, .. } = Place::in_scope(app, &catalog, card, scope)?;
        let mut text = app.note_text(card)?;
        // A shared note travels with its branch, and a global one has none.
        text.remove("branch");
        // Only a note that goes into the repository is searched.
        if let Some(secrets) = &mut secrets {
            remarks.extend(secrets.hide_in_note(&mut text)?);
            remarks.extend(sharing::take_out_private_paths(app, &mut text)?);
            wont_guards::validate(&text.to_string()).map_err(|error| {
                anyhow!("[{id}] needs a path of this machine, so it stays private: {error}")
            })?;
        }
        remarks.push(change_of_reach(card.scope, scope));
        editor.write(path, Redacted::new(text.to_string()));
        editor.delete(card.path.clone());
        names.push(format!("[{}]", card.id));
    }
    let trouble = editor.commit(&format!("Move {} to {scope}", some_of(ids, 3)))?;
    survey::refresh(app);
    let folder = app.notes.folder(scope).display();
    remarks.sort();
    remarks.dedup();
    let moved =
        format!("Moved {} to {scope}: {folder}. `wont undo` takes that back.", names.join(", "));
    Ok(report([vec![moved], remarks].concat().join("\n"), trouble))
}

/// Where a moved note starts and stops applying.
fn change_of_reach(from: Scope, to: Scope) -> String {
    let gained = match to {
        Scope::Global => "It now applies in all your projects.",
        Scope::Shared => {
            "It now applies only in checkouts that have the file: commit it for your other branches and your team."
        }
        Scope::Project | Scope::Builtin => "It now applies in this project, on every branch.",
    };
    let lost = match from {
        Scope::Global => " It no longer applies in your other projects.",
        Scope::Shared => " It stops applying for your team once you commit the deleted file.",
        Scope::Project | Scope::Builtin => "",
    };
    format!("{gained}{lost}")
}

/// Deletes a note; its text stays in the archive. A built-in note is switched off instead.
pub fn forget(app: &App, id: &str) -> Result<String> {
    let mut editor = app.notes.editor()?;
    editor.kind = ChangeKind::UndoOffered;
    let catalog = app.notes.catalog();
    if let Some(broken) = catalog.find_broken(id).filter(|_| catalog.find(id).is_none()) {
        editor.delete(broken.path.clone());
        let trouble = editor.commit(&format!("Forget {id}"))?;
        return Ok(report(format!("Forgot [{id}]. `wont undo` brings it back."), trouble));
    }
    let card = find(&catalog, id)?;
    let id = &card.id;
    // Deleting the note that switches a built-in one off would switch that on again.
    ensure!(
        card.is_active() || card.scope == Scope::Shared || !builtin::has(id),
        "[{id}] is off already; `wont edit {id} --set status=active` switches it on"
    );
    if card.scope == Scope::Builtin {
        let mut text = app.note_text(card)?;
        text.set("status", Status::Archived);
        editor.write(own_path(app, card, Scope::Project), Redacted::new(text.to_string()));
        let trouble = editor.commit(&format!("Switch off {id}"))?;
        let done = format!("Switched [{id}] off in this project. `wont undo` takes that back.");
        return Ok(report(done, trouble));
    }
    if card.rule.is_some() {
        learning::keep_conduct(app, &catalog).or_log("keep the rule's record");
    }
    editor.delete(card.path.clone());
    let trouble = editor.commit(&format!("Forget {id}"))?;
    let rest = match app.notes.catalog().find(id).filter(|other| other.is_active()) {
        Some(other) => format!(" The {} note of that name applies now.", other.scope),
        None => String::new(),
    };
    Ok(report(format!("Forgot [{id}].{rest} `wont undo` brings it back."), trouble))
}

pub fn undo(app: &App, id: Option<&str>) -> Result<String> {
    let id = id.map(|id| id.trim_matches(['[', ']']));
    let undone = app.notes.editor()?.undo(id)?.with_context(|| match id {
        Some(id) => format!("there is no change to [{id}] to undo"),
        None => "there is nothing to undo in this project or among the global notes".to_owned(),
    })?;
    Ok(format!("Undid: {undone}."))
}

/// The edited text with what others have changed in the file since it was `opened`.
fn with_changes_meanwhile(
    path: &Path,
    opened: Option<&str>,
    edited: Redacted<String>,
) -> Result<Redacted<String>> {
    let present = files::read_text_if_there(path)?;
    if present.as_deref() == opened {
        return Ok(edited);
    }
    if let Some(merged) = present.and_then(|present| merge_note(opened, &edited, &present)) {
        return Ok(Redacted::new(merged));
    }
    let copy = tempfile::Builder::new().prefix("wont-").suffix(".md").tempfile()?;
    std::fs::write(&copy, &*edited)?;
    bail!(
        "the note was changed or deleted while you edited it, and was left as it is now. Your text is in {}",
        copy.keep()?.1.display()
    )
}

fn own_path(app: &App, card: &Card, scope: Scope) -> PathBuf {
    if card.scope == Scope::Builtin {
        app.notes.folder(scope).join(format!("{}.md", card.id))
    } else {
        card.path.clone()
    }
}

fn report(done: String, trouble: Option<std::io::Error>) -> String {
    trouble.map_or(done.clone(), |error| format!("{done}\n{}", unrecorded(error)))
}
