//! Moving private notes from one project to another.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;
use wont_core::mutes::Mutes;

use super::{Archive, UPKEEP};
use crate::notes::conflict;
use crate::project::{MARKS_FILE, Regrouping};
use crate::{Folders, files};

const MUTES: &str = ".mutes";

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
        // After a join, a mute of anything but a note that came along would silence the other's rules.
        let mut mutes =
            Mutes::parse(&files::read_text_if_there(&from.join(MUTES))?.unwrap_or_default());
        let came_along =
            |id: &String| moving.iter().any(|file| file.file_stem().is_some_and(|it| it == &**id));
        mutes.0.retain(|mute| !regrouping.is_join() || mute.note.as_ref().is_some_and(came_along));
        add_lines(&to.join(MUTES), &mutes.to_text())?;
        regrouping.save(folders, notes)?;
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

/// A link is a file here: what it leads to is the user's, and stays where it is.
fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if !entry.file_type().is_dir()
            && ![MARKS_FILE, MUTES].iter().any(|it| entry.file_name() == *it)
        {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

/// A note that differs from one of its name becomes a conflict, and sets of lines are merged.
fn copy(file: &Path, target: &Path) -> io::Result<()> {
    if !target.exists() {
        // A second name keeps the note's age, which counts in search, and keeps a link a link.
        return files::with_parent(target, || fs::hard_link(file, target))
            .map_err(files::at("move", file));
    }
    let (present, text) = (files::read_text(target)?, files::read_text(file)?);
    if target.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
        add_lines(target, &text)
    } else if present != text {
        copy(file, conflict::copy_of(&target.to_string_lossy(), &text).as_ref())
    } else {
        Ok(())
    }
}

fn add_lines(file: &Path, text: &str) -> io::Result<()> {
    let present = files::read_text_if_there(file)?.unwrap_or_default();
    let mut seen = BTreeSet::new();
    let lines = present.lines().chain(text.lines()).filter(|line| seen.insert(*line));
    let merged: String = lines.flat_map(|line| [line, "\n"]).collect();
    if merged == present { Ok(()) } else { files::write_atomic(file, merged.as_bytes()) }
}
