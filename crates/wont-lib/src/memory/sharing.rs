//! What a note gives up when it goes into a repository, where other people read it.

use std::path::Path;

use anyhow::{Result, anyhow};
use wont_core::note::NoteText;

use crate::app::App;

/// Takes out the paths that are this person's own. Returns what to tell them, if the note's words changed.
pub(super) fn take_out_private_paths(app: &App, text: &mut NoteText) -> Result<Option<String>> {
    // These say which of this person's files the note came from.
    text.remove("follows");
    let is_outside = |source: &String| {
        source.starts_with('~')
            || source.starts_with("..")
            || !app.project.root.join(source).starts_with(&app.project.root)
    };
    if text.list("source").iter().any(is_outside) {
        text.remove("source");
    }
    let before = text.to_string();
    let in_project = with_folder_as(&before, &app.project.root, ".");
    let after = with_folder_as(&in_project, &app.folders.home, "~");
    if after == before {
        return Ok(None);
    }
    *text = NoteText::new(&after)
        .map_err(|error| anyhow!("take this machine's paths out of the note first: {error}"))?;
    Ok(Some("Paths of this machine in it now start at the project (`.`) or at home (`~`).".into()))
}

/// Leaves alone a longer path that only begins or ends like the folder's.
fn with_folder_as(text: &str, folder: &Path, name: &str) -> String {
    if folder.parent().is_none() {
        return text.to_owned();
    }
    let folder = folder.to_string_lossy().into_owned();
    let is_in_name = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    let (mut result, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(&folder) {
        let end = at + folder.len();
        let goes_on = text[end..].trim_start_matches('.').starts_with(is_in_name);
        if !goes_on && !text[..at].ends_with(is_in_name) {
            result += &text[done..at];
            result += name;
            done = end;
        }
    }
    result + &text[done..]
}
