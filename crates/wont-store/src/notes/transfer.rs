//! Moving private notes from one project to another.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Archive, UPKEEP};
use crate::exchange::conflict;
use crate::project::{MARKS_FILE, Regrouping};
use crate::{Folders, files};

impl Archive {
    /// Regroups the projects. A join takes every file along, and a split these `notes`.
    pub fn regroup(
        &self,
        folders: &Folders,
        regrouping: &Regrouping,
        notes: &[PathBuf],
    ) -> io::Result<()> {
        self.commit_edits_by_hand()?;
        let [from, to] = [&regrouping.from, &regrouping.to].map(|id| folders.project_memory(id));
        let moving = if regrouping.is_join() { files_in(&from)? } else { notes.to_vec() };
        // Each is copied before the projects change and deleted after, so that a kill loses nothing.
        for file in &moving {
            let inside = file.strip_prefix(&from).map_err(io::Error::other)?;
            copy(file, &to.join(inside))?;
        }
        // A mute of the old project may name a built-in or a shared note, which apply here too.
        let mutes = from.join(".mutes");
        if mutes.exists() {
            copy(&mutes, &to.join(".mutes"))?;
        }
        regrouping.save(folders)?;
        moving.iter().try_for_each(|file| files::remove_file(file))?;
        if regrouping.is_join() {
            files::remove_folder(&from)?;
        }
        // Undoing one side of it would delete the notes.
        self.commit(&format!(
            "{UPKEEP}\n\nMove notes from {} to {}",
            regrouping.from, regrouping.to
        ))
        .map(drop)
    }
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true) {
        let entry = entry?;
        if entry.file_type().is_file() && entry.file_name() != MARKS_FILE {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

/// A note that differs from one of its name becomes a conflict, and sets of lines are merged.
fn copy(file: &Path, target: &Path) -> io::Result<()> {
    let bytes = fs::read(file).map_err(files::at("read", file))?;
    let Some(present) = files::if_there(fs::read(target))? else {
        files::write_atomic(target, &bytes)?;
        // A note's age counts in search and in the briefing.
        let modified = fs::metadata(file)?.modified()?;
        return fs::File::options().write(true).open(target)?.set_modified(modified);
    };
    if present == bytes {
        return Ok(());
    }
    let (present, text) = (files::decode(&present), files::decode(&bytes));
    if target.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
        let mut seen = BTreeSet::new();
        let lines = present.lines().chain(text.lines()).filter(|line| seen.insert(*line));
        let merged: String = lines.flat_map(|line| [line, "\n"]).collect();
        return files::write_atomic(target, merged.as_bytes());
    }
    files::write_atomic(conflict::copy_of(&target.to_string_lossy(), &text).as_ref(), &bytes)
}
