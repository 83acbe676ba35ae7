//! Changing notes: one writer at a time, each change one commit, so that it can be undone.

use std::io;
use std::path::{Path, PathBuf};

use wont_core::mutes::Mutes;
use wont_core::note::Scope;
use wont_core::redacted::Redacted;

use super::{Archive, ChangeKind, Notes, STRAY_LINK};
use crate::files;
use crate::notes::exchange::name_within;

/// Within a project's private folder: a copy of each shared note that Wont changed, which gives it
/// a history too.
const MIRROR: &str = ".shared";

#[derive(Debug)]
pub struct Editor<'a> {
    notes: &'a Notes,
    archive: Archive,
    /// Each file with its new text, or none to delete it.
    changes: Vec<(PathBuf, Option<String>)>,
    pub kind: ChangeKind,
}

impl Notes {
    /// Waits for other writers. Notes read from here on stay as they are until the editor is done.
    pub fn editor(&self) -> io::Result<Editor<'_>> {
        let archive = Archive::lock(&self.folders)?;
        Ok(Editor { notes: self, archive, changes: Vec::new(), kind: ChangeKind::Plain })
    }
}

impl Editor<'_> {
    pub fn write(&mut self, path: PathBuf, text: Redacted<String>) {
        self.changes.push((path, Some(text.into_inner())));
    }

    pub fn delete(&mut self, path: PathBuf) {
        self.changes.push((path, None));
    }

    pub fn set_mutes(&mut self, scope: Scope, mutes: &Mutes) {
        self.write(self.notes.mutes_file(scope), Redacted::new(mutes.to_text()));
    }

    /// Makes the changes. Where git fails they are made all the same, and its error is logged, and
    /// returned for a caller that can tell the user.
    pub fn commit(self, message: &str) -> io::Result<Option<io::Error>> {
        for (path, _) in &self.changes {
            self.ensure_within(path)?;
            if let Some(mirror) = self.mirror_of(path) {
                let text = files::read_text_if_there(path)?.map(Redacted::new);
                put(&mirror, text.as_deref().map(String::as_str))?;
            }
        }
        // Otherwise an edit made by hand would be lost, or be undone along with this change.
        let earlier = self.archive.commit_edits_by_hand();
        self.put_all(&self.changes)?;
        let recorded = earlier.and_then(|_| self.archive.commit(&self.kind.message(message)));
        Ok(recorded
            .inspect_err(|error| tracing::warn!("cannot record a change to the notes: {error}"))
            .err())
    }

    /// Takes back Wont's latest change to this project's notes or the global ones, or to one
    /// `note`, and returns what it was.
    pub fn undo(self, note: Option<&str>) -> io::Result<Option<String>> {
        self.archive.commit_edits_by_hand()?;
        let folders = [Scope::Project, Scope::Global]
            .map(|scope| name_within(self.archive.folder(), self.notes.folder(scope)));
        let Some(revision) = self.archive.last_to_undo(&folders, note)? else {
            return Ok(None);
        };
        let mirror = self.notes.folder(Scope::Project).join(MIRROR);
        let mut restorations = Vec::new();
        for file in &revision.files {
            let archived = self.archive.folder().join(file);
            let path = archived
                .strip_prefix(&mirror)
                .map_or(archived.clone(), |inside| self.notes.folder(Scope::Shared).join(inside));
            let [before, after] = self.archive.texts_around(&revision, file);
            self.ensure_within(&path)?;
            let present = files::read_text_if_there(&path)?;
            // An undo that was killed may have got this far.
            if present == before && files::read_text_if_there(&archived)? == before {
                continue;
            }
            if present != after && present != before {
                let change = &revision.subject;
                return Err(io::Error::other(format!(
                    "{} was edited after \"{change}\", and undoing would lose that; edit it instead",
                    path.display()
                )));
            }
            restorations.push((path, before));
        }
        self.put_all(&restorations)?;
        self.archive.commit_undo(&revision, !restorations.is_empty())?;
        Ok(Some(revision.subject))
    }

    /// What was changed applies at once, even if a later change fails.
    fn put_all(&self, changes: &[(PathBuf, Option<String>)]) -> io::Result<()> {
        let outcome = changes.iter().try_for_each(|(path, text)| self.put(path, text.as_deref()));
        for note_folder in &self.notes.scopes {
            if changes.iter().any(|(path, _)| path.starts_with(&note_folder.folder)) {
                note_folder.rebuild();
            }
        }
        outcome
    }

    fn ensure_within(&self, path: &Path) -> io::Result<()> {
        let note_folder =
            self.notes.scopes.iter().find(|note_folder| path.starts_with(&note_folder.folder));
        if note_folder.is_some_and(|note_folder| note_folder.leads_outside(path)) {
            return Err(io::Error::other(format!(
                "cannot change {}: {STRAY_LINK}",
                path.display()
            )));
        }
        Ok(())
    }

    fn put(&self, path: &Path, text: Option<&str>) -> io::Result<()> {
        let is_new = !path.exists();
        put(path, text)?;
        if let Some(mirror) = self.mirror_of(path) {
            put(&mirror, text)?;
            if is_new && text.is_some() {
                open_to_the_team(path, &self.notes.project.root)?;
            }
        }
        Ok(())
    }

    fn mirror_of(&self, path: &Path) -> Option<PathBuf> {
        let inside = path.strip_prefix(self.notes.folder(Scope::Shared)).ok()?;
        Some(self.notes.folder(Scope::Project).join(MIRROR).join(inside))
    }
}

fn put(path: &Path, text: Option<&str>) -> io::Result<()> {
    match text {
        Some(text) => files::write_atomic(path, text.as_bytes()),
        None => files::remove_file(path),
    }
}

fn open_to_the_team(note: &Path, root: &Path) -> io::Result<()> {
    for folder in note.ancestors().skip(1).take_while(|folder| *folder != root) {
        // A folder that belongs to a teammate is already as they want it.
        let _ = files::open_like(folder, root);
    }
    files::open_like(note, root)
}
