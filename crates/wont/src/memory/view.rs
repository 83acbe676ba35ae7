//! Notes as they are listed and shown.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use wont_core::mutes::Mutes;
use wont_core::note::{Author, Card, Kind, Scope, Status};
use wont_core::secrets::redact;
use wont_core::spec::Action;
use wont_core::text::{ago, clip, count};
use wont_store::history::FiringCount;
use wont_store::notes::Catalog;

use super::find;
use crate::app::{self, App};
use crate::ingest;
use crate::learning::{Account, account_of};
use crate::map::{AuditLog, Links, audit_log};

const WIDEST_ID: usize = 32;
const MOST_LINKS: usize = 30;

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
    rows: Vec<Row>,
    #[serde(skip)]
    is_filtered: bool,
}

#[derive(Debug, Serialize)]
struct Row {
    id: String,
    kind: Kind,
    status: Status,
    scope: Scope,
    topic: String,
    by: Author,
    action: Option<Action>,
    muted: bool,
    path: PathBuf,
    text: String,
    /// Why it may not hold here.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    caveats: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    row: Row,
    /// The whole file.
    source: String,
    /// The `[[links]]` in it that lead to a note, each with that note's text.
    links: Vec<(String, String)>,
    /// Likewise, the notes that link to it.
    backlinks: Vec<(String, String)>,
    log: AuditLog,
    /// For a rule: how often it has fired in live sessions.
    fired: Option<FiringCount>,
    /// `None` where the database cannot be read, which notes do not depend on.
    #[serde(flatten)]
    account: Option<Account>,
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
        rows: catalog.cards.iter().filter(is_wanted).map(|card| Row::of(card, &mutes)).collect(),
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
        row: Row::of(card, &app.notes.mutes().in_session("")),
        source,
        links,
        backlinks,
        log,
        fired,
        account: account_of(app, catalog, card).ok(),
    })
}

impl Row {
    fn of(card: &Card, mutes: &Mutes) -> Self {
        Self {
            id: card.id.clone(),
            kind: card.kind,
            status: card.status,
            scope: card.scope,
            topic: card.topic.clone(),
            by: card.author,
            action: card.rule.as_ref().map(|rule| rule.action),
            muted: mutes.silence(&card.id, None),
            path: card.path.clone(),
            text: card.summary.clone(),
            caveats: card.caveats.clone(),
        }
    }

    fn cells(&self) -> [String; 4] {
        let state = match self.status {
            Status::Active if self.muted => "muted".to_owned(),
            Status::Active => self.action.map(|action| action.to_string()).unwrap_or_default(),
            status => status.to_string(),
        };
        let scope =
            if self.scope == Scope::Project { String::new() } else { self.scope.to_string() };
        [self.id.clone(), scope, self.kind.to_string(), state]
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() {
            return out.write_str(if self.is_filtered {
                "No such notes. `wont list` shows them all."
            } else {
                "No notes. Save one with `wont remember \"…\"`, or correct your agent and it will."
            });
        }
        let table: Vec<[String; 4]> = self.rows.iter().map(Row::cells).collect();
        let widths: [usize; 4] = std::array::from_fn(|column| {
            let widths = table.iter().map(|cells| cells[column].chars().count());
            widths.max().unwrap_or_default().min(WIDEST_ID)
        });
        for (cells, row) in table.iter().zip(&self.rows) {
            for (cell, width) in cells.iter().zip(widths).filter(|(_, width)| *width > 0) {
                write!(out, "{cell:width$}  ")?;
            }
            writeln!(out, "{}", clip(&row.text, 72))?;
        }
        Ok(())
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Row { id, scope, path, .. } = &self.row;
        match scope {
            Scope::Builtin => {
                writeln!(out, "[{id}], built in. `wont edit {id}` makes it your own.")?
            }
            Scope::Shared => writeln!(out, "[{id}], from the repository: {}", path.display())?,
            _ => writeln!(out, "[{id}], {scope}: {}", path.display())?,
        }
        if self.row.muted {
            writeln!(out, "It is muted, until `wont unmute`.")?;
        }
        self.row.caveats.iter().try_for_each(|caveat| writeln!(out, "Take care: {caveat}."))?;
        writeln!(out, "\n{}", self.source.trim_end())?;
        if let Some(FiringCount { times, sessions, last: Some(last) }) = self.fired {
            let (times, sessions) =
                (count(times as usize, "time"), count(sessions as usize, "session"));
            writeln!(out, "\nFired {times} in {sessions}, last {}.", ago(last, app::now()))?;
        }
        self.account.iter().try_for_each(|account| write!(out, "\n{account}"))?;
        for (heading, links) in [("Links", &self.links), ("Backlinks", &self.backlinks)] {
            if !links.is_empty() {
                writeln!(out, "\n{heading}")?;
            }
            links
                .iter()
                .take(MOST_LINKS)
                .try_for_each(|(id, text)| writeln!(out, "  [[{id}]]: {}", clip(text, 120)))?;
            if links.len() > MOST_LINKS {
                writeln!(out, "  and {} more", links.len() - MOST_LINKS)?;
            }
        }
        self.log.fmt(out)
    }
}
