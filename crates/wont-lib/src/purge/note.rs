//! Which files a note that is to be purged has had.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use wont_core::note::Scope;
use wont_core::text::count;
use wont_store::notes::Archive;
use wont_store::notes::exchange::Erased;
use wont_store::{Database, files, purging};

use super::Quotes;
use crate::app::App;

pub(super) struct NotePurge {
    id: String,
    is_global: bool,
    /// Its files in the private store, past and present, with each text that they have held.
    texts: Vec<(PathBuf, String)>,
    /// Its file in the repository, with its text.
    shared: Option<(PathBuf, String)>,
}

impl NotePurge {
    /// Of forgotten notes that share a name, the project's goes before the global one.
    pub fn find(app: &App, name: &str) -> Result<Option<Self>> {
        let (archive, catalog) = (Archive::lock(&app.folders)?, app.notes.catalog());
        let card = catalog.find(name);
        let named = name.split_once(':').and_then(|(scope, id)| Some((scope.parse().ok()?, id)));
        let (id, scopes) = match (card, named) {
            (Some(card), _) if card.scope == Scope::Builtin => {
                bail!("[{name}] is built in; `wont forget {name}` switches it off")
            }
            (Some(card), _) => (card.id.as_str(), vec![card.scope]),
            (None, Some((scope, id))) => (id, vec![scope]),
            (None, None) => (name, vec![Scope::Project, Scope::Global]),
        };
        let shared = match card.filter(|card| card.scope == Scope::Shared) {
            Some(card) => Some((card.path.clone(), app.notes.text_of(card)?)),
            None => None,
        };
        let was_moved = app.project.earlier_files(&app.folders);
        let is_another = |path: &Path| {
            card.is_none_or(|card| card.path != path)
                && catalog.cards.iter().any(|other| other.path == path)
        };
        for scope in scopes {
            let is_global = scope == Scope::Global;
            let folder = app.notes.folder(if is_global { scope } else { Scope::Project });
            // Under any topic, since the note may have moved, but not another note of the same name.
            let texts = archive.texts(|path| {
                path.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"))
                    && !id.is_empty()
                    && path.with_extension("").ends_with(id)
                    && (path.starts_with(folder) || (!is_global && was_moved(path)))
                    && !is_another(path)
            })?;
            if !texts.is_empty() || shared.is_some() {
                return Ok(Some(Self { id: id.to_owned(), is_global, texts, shared }));
            }
        }
        Ok(None)
    }

    pub fn describe(&self, app: &App, database: &Database) -> Result<String> {
        let texts: BTreeSet<&String> = self.all_texts().map(|(_, text)| text).collect();
        let quotes = Quotes::new(&self.id, &Vec::from_iter(texts.iter().copied().cloned()));
        let project = (!self.is_global).then_some(app.project.id.as_str());
        let quoting = database.events_changed_by(project, &|event| quotes.blank_event(event))?;
        let sessions: BTreeSet<&str> = quoting.iter().map(|it| it.session.as_str()).collect();
        Ok(format!(
            "This removes [{}] for good, with {} of its text. In {}, it also erases quotations of it in {} of {}.",
            self.id,
            count(texts.len(), "version"),
            if self.is_global { "all projects" } else { app.project.name() },
            count(quoting.len(), "event"),
            count(sessions.len(), "session")
        ))
    }

    /// Deletes the files, and leaves a record by which their traces are found.
    pub fn erase(&self, app: &App) -> Result<String> {
        let announce = |texts: &[(PathBuf, String)]| {
            let note = |(_, text): &(_, String)| Erased {
                project: (!self.is_global).then(|| app.project.id.clone()),
                id: self.id.clone(),
                text: text.clone(),
            };
            purging::begin(&app.folders, &texts.iter().map(note).collect::<Vec<_>>())
        };
        let is_it = |path: &Path| self.texts.iter().any(|(own, _)| own == path);
        Archive::lock(&app.folders)?.purge(is_it, announce)?;
        let mut done = format!(
            "Purged [{}], its earlier versions and the quotations of it in past sessions.",
            self.id
        );
        if let Some(shared) = &self.shared {
            announce(std::slice::from_ref(shared))?;
            files::remove_file(&shared.0)?;
            done += " The project's own git history may still hold it.";
        }
        Ok(done)
    }

    fn all_texts(&self) -> impl Iterator<Item = &(PathBuf, String)> {
        self.texts.iter().chain(&self.shared)
    }
}
