//! A note's id, and the file that goes with it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use wont_core::note::{Card, Scope, slug};
use wont_store::notes::Catalog;

use super::Request;
use crate::app::App;

const LONGEST_NAME: usize = 80;
const DEEPEST_TOPIC: usize = 8;

pub(super) struct Place {
    pub id: String,
    pub scope: Scope,
    pub path: PathBuf,
}

impl Place {
    pub fn of(card: &Card) -> Self {
        Self { id: card.id.clone(), scope: card.scope, path: card.path.clone() }
    }

    /// For a new note whose first paragraph is `summary`.
    pub fn free(app: &App, catalog: &Catalog, request: &Request, summary: &str) -> Result<Self> {
        let folder = folder(app, request.scope, request.topic.as_deref().unwrap_or_default())?;
        let id = match &request.id {
            Some(id) => file_name(id, "id")?,
            None => {
                let taken = catalog.cards.iter().map(|card| card.id.to_lowercase()).collect();
                free_id(&slug(request.name.as_deref().unwrap_or(summary)), &taken, &folder)
            }
        };
        let path = folder.join(format!("{id}.md"));
        ensure!(!path.exists(), "the id `{id}` is taken; choose another");
        Ok(Self { id, scope: request.scope, path })
    }

    /// For a note that moves to another scope, with its id and its topic.
    pub fn in_scope(app: &App, catalog: &Catalog, card: &Card, scope: Scope) -> Result<Self> {
        let path =
            app.notes.folder(scope).join(card.path.strip_prefix(app.notes.folder(card.scope))?);
        let is_taken = path.exists() || catalog.find(&format!("{scope}:{}", card.id)).is_some();
        ensure!(!is_taken, "there is a {scope} note `{}` already; forget one of the two", card.id);
        Ok(Self { id: card.id.clone(), scope, path })
    }

    /// For a note that is to be filed under `topic`.
    pub fn under(app: &App, card: &Card, topic: &str) -> Result<Self> {
        if topic.eq_ignore_ascii_case(&card.topic) {
            return Ok(Self::of(card));
        }
        let path = folder(app, card.scope, topic)?.join(format!("{}.md", card.id));
        ensure!(path == card.path || !path.exists(), "{topic} has a note `{}` already", card.id);
        Ok(Self { path, ..Self::of(card) })
    }
}

/// `base`, numbered if a note has that id, in lower case, or a file in `folder` has that name.
pub fn free_id(base: &str, taken: &HashSet<String>, folder: &Path) -> String {
    let mut ids =
        std::iter::once(base.to_owned()).chain((2..).map(|number| format!("{base}-{number}")));
    ids.find(|id| !taken.contains(id) && !folder.join(format!("{id}.md")).exists())
        .unwrap_or_default()
}

fn folder(app: &App, scope: Scope, topic: &str) -> Result<PathBuf> {
    let mut folder = app.notes.folder(scope).to_owned();
    for part in topic.split(['/', '\\']).filter(|part| !part.is_empty()).take(DEEPEST_TOPIC) {
        folder.push(file_name(part, "topic")?);
    }
    Ok(folder)
}

/// A name that is safe as part of a path on every system.
fn file_name(name: &str, what: &str) -> Result<String> {
    let name = name.trim().replace(' ', "-");
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        && name.starts_with(char::is_alphanumeric);
    let holds_secret = wont_core::secrets::redact(&name) != name;
    ensure!(
        is_plain && !holds_secret && name.len() <= LONGEST_NAME,
        "the {what} must be a short name of letters, digits and dashes"
    );
    Ok(name)
}
