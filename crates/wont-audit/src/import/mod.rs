//! Reads the files of other memory tools as notes.
//!
//! Models wrote most of those files, so every reader is lenient and keeps the text that it does not
//! recognise. Nothing here writes: files are read through a [`Host`].

mod collector;
mod markdown;
mod sources;
mod trigger;

use std::path::{Path, PathBuf};

use serde::Serialize;
use wont_core::note::NoteText;
use wont_shell::Host;

use self::collector::Collector;
pub use self::sources::auto_memory;
use self::sources::{SOURCES, Source};

/// Where tools keep things on this machine.
#[derive(Clone, Debug)]
pub struct Places {
    pub project: PathBuf,
    /// The address of the project's `origin`, as git prints it.
    pub origin: Option<String>,
    pub home: PathBuf,
    /// Claude Code's own folder.
    pub client: PathBuf,
    /// Claude Code's auto memory for this project.
    pub auto_memory: PathBuf,
}

/// What one tool's folder holds.
#[derive(Debug, Default)]
pub struct Found {
    pub tool: &'static str,
    pub folder: PathBuf,
    pub items: Vec<Item>,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug)]
pub struct Item {
    pub text: NoteText,
    /// What to name the note after; empty for its first words.
    pub title: String,
    pub topic: String,
    /// The folder of the project that it belongs to; `None` for a global note.
    pub project: Option<PathBuf>,
    pub file: PathBuf,
    /// Why it lost its trigger, if it did.
    pub loss: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skipped {
    pub why: String,
    pub file: PathBuf,
}

/// All that the tools keep in their usual places.
pub fn find(host: &dyn Host, places: &Places) -> Vec<Found> {
    let of_source = |source: &Source| {
        let mut folders = (source.usual_folders)(host, places);
        folders.dedup();
        folders
            .iter()
            .filter_map(|folder| source.read(Collector::new(host, places, folder)))
            .collect::<Vec<_>>()
    };
    SOURCES.iter().flat_map(of_source).collect()
}

/// What a folder holds, told by its contents. What belongs to a project that is gone goes to this one.
pub fn read(host: &dyn Host, places: &Places, folder: &Path) -> Vec<Found> {
    let read = |folder: &Path| {
        SOURCES
            .iter()
            .filter_map(|source| source.read(Collector::new(host, places, folder).named()))
            .collect::<Vec<_>>()
    };
    // A project's root may be named for the tool's folder inside it, and the other way round.
    let inside =
        [folder.to_owned(), folder.join(".pilot"), folder.join(".claude/knowledge/cognito")];
    let mut found: Vec<Found> = inside.iter().flat_map(|folder| read(folder)).collect();
    if found.is_empty() && folder.ends_with(".claude/cortex") {
        found.extend(folder.ancestors().nth(2).map(read).unwrap_or_default());
    }
    found
}
