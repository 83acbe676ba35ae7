//! The indexes of each project, and what they are made from.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rustc_hash::FxHashMap;
use wont_core::note::{Card, Note, Scope, Status};
use wont_core::secrets::redact;
use wont_store::Folders;
use wont_store::database::Database;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Head, Index, Match, Result, Role, SearchError, SessionSummary, Subject, Vectors, passage,
    session,
};

/// Where the indexes are.
pub struct Indexes {
    folder: PathBuf,
}

impl Indexes {
    pub fn new(folders: &Folders) -> Self {
        Self { folder: folders.search() }
    }

    pub fn history_folder(&self, project: &str) -> PathBuf {
        self.folder.join("history").join(project)
    }

    pub fn notes_folder(&self, project: &str) -> PathBuf {
        self.folder.join("notes").join(project)
    }

    pub fn skills_folder(&self, project: &str) -> PathBuf {
        self.folder.join("skills").join(project)
    }

    /// One store serves all projects, since a session may be filed under another later.
    pub fn history_vectors(&self) -> Vectors {
        Vectors::new(self.folder.join("vectors/history"))
    }

    pub fn note_vectors(&self, project: &str) -> Vectors {
        Vectors::new(self.folder.join("vectors/notes").join(project))
    }

    /// Every project's history as one.
    pub fn all_history(&self, database: &Database) -> Result<Index> {
        let mut all = Index::default();
        for project in database.projects()? {
            all.join(self.history(database, &project)?);
        }
        Ok(all)
    }

    /// The project's history, up to date with the database.
    pub fn history(&self, database: &Database, project: &str) -> Result<Index> {
        let sessions = database.sessions(project)?;
        let wanted = revisions(&sessions);
        let load = |n: usize| Ok(session::subject(&sessions[n], database)?);
        Index::open_current(&self.history_folder(project), &wanted, load)
    }

    /// Whether the index of the project's history is up to date with the database.
    pub fn has_all_history(&self, database: &Database, project: &str) -> Result<bool> {
        let index = Index::open(&self.history_folder(project)).unwrap_or_default();
        Ok(index.holds_just(&revisions(&database.sessions(project)?)))
    }

    /// Every index that there is.
    pub fn folders(&self) -> Vec<PathBuf> {
        let kinds = [self.history_folder(""), self.notes_folder(""), self.skills_folder("")];
        let entries = kinds.iter().flat_map(std::fs::read_dir).flatten().flatten();
        entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect()
    }

    /// The notes that the project sees, up to date with the cards.
    pub fn notes<'a>(&self, project: &str, cards: &'a [Card]) -> Result<NoteIndex<'a>> {
        self.notes_with(project, cards, |folder, wanted, load| {
            Index::open_current(folder, wanted, load)
        })
    }

    /// The same for a hook, which leaves the writing to a job.
    pub fn notes_unwritten<'a>(&self, project: &str, cards: &'a [Card]) -> Result<NoteIndex<'a>> {
        self.notes_with(project, cards, |folder, wanted, load| {
            Index::open_unwritten(folder, wanted, load)
        })
    }

    fn notes_with<'a>(
        &self,
        project: &str,
        cards: &'a [Card],
        open: impl Fn(&Path, &[(u64, u64)], &dyn Fn(usize) -> Result<Subject>) -> Result<Index>,
    ) -> Result<NoteIndex<'a>> {
        let is_indexed =
            |note: &&Card| note.scope != Scope::Builtin && note.status != Status::Draft;
        let notes: Vec<&Card> = cards.iter().filter(is_indexed).collect();
        let wanted: Vec<_> =
            notes.iter().map(|note| (xxh3_64(note.key().as_bytes()), note.revision)).collect();
        let load = |n: usize| Ok(note_subject(notes[n]));
        let index = open(&self.notes_folder(project), &wanted, &load)?;
        Ok(NoteIndex { index, notes, wanted })
    }

    /// Deletes every project's index of notes, and their vectors. A deleted document lingers in an index, so a purge must do this.
    pub fn remove_notes(&self) -> Result<()> {
        let entries = std::fs::read_dir(self.folder.join("notes")).into_iter().flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter(|path| path.is_dir())
            .try_for_each(|folder| Index::remove(&folder))?;
        Ok(wont_store::files::remove_folder(&self.folder.join("vectors/notes"))?)
    }
}

/// An index of notes, with the notes that it holds.
pub struct NoteIndex<'a> {
    pub index: Index,
    notes: Vec<&'a Card>,
    wanted: Vec<(u64, u64)>,
}

impl<'a> NoteIndex<'a> {
    /// Each match with its note, in the same order.
    pub fn with_notes(&self, matches: Vec<Match>) -> Vec<(Match, &'a Card)> {
        let mut notes: FxHashMap<u64, Option<&Card>> =
            matches.iter().map(|found| (found.head.key, None)).collect();
        for ((key, _), note) in self.wanted.iter().zip(&self.notes) {
            if let Some(slot) = notes.get_mut(key) {
                *slot = Some(note);
            }
        }
        matches
            .into_iter()
            .filter_map(|found| notes[&found.head.key].map(|note| (found, note)))
            .collect()
    }
}

impl Index {
    pub fn session(&self, head: &Head) -> Result<SessionSummary> {
        serde_json::from_str(&self.about(head)?).map_err(|_| SearchError::Damaged)
    }
}

/// The [`Head::key`] of a session.
pub fn session_key(id: &str) -> u64 {
    xxh3_64(id.as_bytes())
}

fn revisions(sessions: &[wont_store::history::StoredSession]) -> Vec<(u64, u64)> {
    sessions.iter().map(|session| (session_key(&session.id), session.revision)).collect()
}

fn note_subject(card: &Card) -> Subject {
    // A note that was purged since it was listed must not come back from its card.
    let Ok(text) = wont_store::files::read_text(&card.path) else { return Subject::default() };
    let body = Note::parse(&text).map(|note| note.body).ok().filter(|body| !body.is_empty());
    let body = body.unwrap_or_else(|| card.summary.clone());
    let at = Timestamp::from_second(card.modified).unwrap_or_default();
    let mut passages = Vec::new();
    // A note that was written by hand has never been redacted.
    passage::append(&mut passages, Role::Note, &redact(&body), at);
    passage::append(
        &mut passages,
        Role::Files,
        &redact(&format!("{} {} {}", card.topic, card.id, card.cites.join(" "))),
        at,
    );
    Subject { about: String::new(), passages }
}
