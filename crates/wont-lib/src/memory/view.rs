//! Notes as they are listed and shown.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use wont_core::mutes::Mutes;
use wont_core::note::{Author, Card, Kind, Note, Scope, Status};
use wont_core::secrets::redact;
use wont_core::spec::Action;
use wont_store::history::FiringCount;
use wont_store::notes::Catalog;

use super::find;
use crate::app::App;
use crate::ingest;
use crate::learning::{Account, account_of};
use crate::map::{AuditLog, Links, audit_log};

#[derive(Debug, Default)]
pub struct Filter {
    pub kind: Option<Kind>,
    pub scope: Option<Scope>,
    pub topic: Option<String>,
    pub builtin: bool,
}

#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct Listing {
    pub rows: Vec<Row>,
    #[serde(skip)]
    pub is_filtered: bool,
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub id: String,
    pub kind: Kind,
    pub status: Status,
    pub scope: Scope,
    pub topic: String,
    pub by: Author,
    pub action: Option<Action>,
    /// A rule of the user's, whole, as a sentence.
    pub in_words: Option<String>,
    pub muted: bool,
    pub path: PathBuf,
    pub text: String,
    /// Why it may not hold here.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub caveats: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub row: Row,
    /// The whole file.
    pub source: String,
    /// The `[[links]]` in it that lead to a note, each with that note's text.
    pub links: Vec<(String, String)>,
    /// Likewise, the notes that link to it.
    pub backlinks: Vec<(String, String)>,
    pub log: AuditLog,
    /// For a rule: how often it has fired in live sessions.
    pub fired: Option<FiringCount>,
    /// `None` where the database cannot be read, which notes do not depend on.
    #[serde(flatten)]
    pub account: Option<Account>,
}

pub fn list(app: &App, catalog: &Catalog, filter: &Filter) -> Listing {
    let is_wanted = |card: &&Card| {
        (card.scope != Scope::Builtin || filter.builtin || filter.scope == Some(Scope::Builtin))
            && filter.kind.is_none_or(|kind| kind == card.kind)
            && filter.scope.is_none_or(|scope| scope == card.scope)
            && filter
                .topic
                .as_ref()
                .is_none_or(|topic| std::path::Path::new(&card.topic).starts_with(topic))
    };
    let mutes = app.notes.mutes().in_session("");
    Listing {
        rows: catalog
            .cards
            .iter()
            .filter(is_wanted)
            .map(|card| Row::of(app, card, &mutes))
            .collect(),
        is_filtered: filter.kind.is_some() || filter.scope.is_some() || filter.topic.is_some(),
    }
}

pub fn show(app: &App, catalog: &Catalog, id: &str) -> Result<Shown> {
    let card = find(catalog, id)?;
    let source = redact(&app.notes.text_of(card)?).into_owned();
    let all = Links::of(catalog);
    let named = |card: &Card| (card.id.clone(), card.summary.clone());
    let (links, backlinks) =
        (all.from(card).map(named).collect(), all.to(card).map(named).collect());
    let log = match card.scope {
        Scope::Builtin => AuditLog::default(),
        scope => audit_log(app, &[scope], &format!("**/{}.md", card.id)),
    };
    let project = (card.scope != Scope::Global).then_some(app.project.id.as_str());
    let count =
        || ingest::with_history(app, |database| Ok(database.firing_count(&card.id, project)?));
    // A note can be read without its history.
    let fired = card.rule.as_ref().and_then(|_| count().ok());
    Ok(Shown {
        row: Row::of(app, card, &app.notes.mutes().in_session("")),
        source,
        links,
        backlinks,
        log,
        fired,
        account: account_of(app, catalog, card).ok(),
    })
}

impl Row {
    fn of(app: &App, card: &Card, mutes: &Mutes) -> Self {
        Self {
            id: card.id.clone(),
            kind: card.kind,
            status: card.status,
            scope: card.scope,
            topic: card.topic.clone(),
            by: card.author,
            action: card.rule.as_ref().map(|rule| rule.action),
            in_words: rule_in_words(app, card),
            muted: mutes.silence(&card.id, None),
            path: card.path.clone(),
            text: card.summary.clone(),
            caveats: card.caveats.clone(),
        }
    }
}

/// A built-in note's own text says more of it than its keys do.
pub fn rule_in_words(app: &App, card: &Card) -> Option<String> {
    card.rule
        .as_ref()
        .filter(|_| card.scope != Scope::Builtin && card.status != Status::Archived)?;
    let note = Note::parse(&redact(&app.notes.text_of(card).ok()?)).ok()?;
    note.spec.in_words(note.until)
}
