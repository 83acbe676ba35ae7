//! One topic's page, generated from its notes in every scope.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;
use wont_core::briefing::LOOSE_TOPIC;
use wont_core::note::{Card, Kind, Scope, Status};
use wont_store::notes::Catalog;

use super::{AuditLog, Links, audit_log, by_weight, mapped, summary, topic_of};
use crate::app::App;

#[derive(Debug, Serialize)]
pub struct Topic {
    pub topic: String,
    pub summary: String,
    pub subtopics: BTreeSet<String>,
    /// The active notes, the weightiest first.
    pub index: Vec<Line>,
    /// Those that are done, replaced or archived.
    pub closed: Vec<(String, Status)>,
    /// To notes in other topics.
    pub links: Vec<Link>,
    /// From notes in other topics.
    pub backlinks: Vec<Link>,
    pub log: AuditLog,
}

#[derive(Debug, Serialize)]
pub struct Line {
    pub id: String,
    pub kind: Kind,
    pub text: String,
    #[serde(skip)]
    pub label: String,
}

#[derive(Debug, Serialize)]
pub struct Link {
    pub from: String,
    pub to: String,
    /// The other note's.
    pub topic: String,
}

/// `None` if no note has that topic, or one below it.
pub fn topic(app: &App, catalog: &Catalog, name: &str) -> Option<Topic> {
    let name = name.trim_matches('/').to_lowercase();
    let is_inside = |card: &Card| Path::new(&topic_of(card).to_lowercase()).starts_with(&name);
    let mut cards = mapped(catalog);
    cards.retain(|card| is_inside(card));
    if cards.is_empty() || name.is_empty() {
        return None;
    }
    let links = Links::of(catalog);
    let (mut outward, mut inward) = (Vec::new(), Vec::new());
    let link = |from: &Card, to: &Card, other: &Card| Link {
        from: from.id.clone(),
        to: to.id.clone(),
        topic: topic_of(other).to_owned(),
    };
    for card in &cards {
        outward.extend(links.from(card).filter(|it| !is_inside(it)).map(|it| link(card, it, it)));
        inward.extend(links.to(card).filter(|it| !is_inside(it)).map(|it| link(it, card, it)));
    }
    let line = |card: &Card| Line {
        id: card.id.clone(),
        kind: card.kind,
        text: card.summary.clone(),
        label: card.label(),
    };
    let glob = if name == LOOSE_TOPIC { "*.md".to_owned() } else { format!("{name}/**") };
    Some(Topic {
        summary: summary(&cards, &links),
        subtopics: cards
            .iter()
            .map(|card| topic_of(card).to_lowercase())
            .filter(|it| *it != name)
            .collect(),
        index: by_weight(&cards, &links).into_iter().map(line).collect(),
        closed: cards
            .iter()
            .filter(|card| !card.is_active())
            .map(|card| (card.id.clone(), card.status))
            .collect(),
        links: outward,
        backlinks: inward,
        log: audit_log(app, &[Scope::Project, Scope::Global, Scope::Shared], &glob),
        topic: name,
    })
}
