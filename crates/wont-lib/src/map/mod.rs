//! The memory as a map, read on demand: topics, their indexes, the links between notes, and what changed when.

pub mod audit_log;
mod links;
pub mod review;
pub mod topic;

use std::collections::BTreeMap;

use serde::Serialize;
use wont_core::briefing::LOOSE_TOPIC;
use wont_core::note::{Card, Kind, Scope, Status};
use wont_core::text::clip;
use wont_store::notes::Catalog;

pub use self::audit_log::{AuditLog, audit_log};
pub use self::links::Links;
pub use self::topic::{Topic, topic};
use crate::app::App;

#[derive(Debug, Serialize)]
pub struct Map {
    /// The largest first.
    pub topics: Vec<Overview>,
    pub log: AuditLog,
}

#[derive(Debug, Serialize)]
pub struct Overview {
    pub name: String,
    pub notes: usize,
    pub summary: String,
    /// The other topics that it links to, or is linked from.
    pub neighbours: Vec<String>,
}

pub fn map(app: &App, catalog: &Catalog) -> Map {
    let (cards, links) = (mapped(catalog), Links::of(catalog));
    let overview = |(name, cards): (&str, Vec<&Card>)| {
        let linked = cards.iter().flat_map(|card| links.from(card).chain(links.to(card)));
        let mut neighbours: Vec<String> =
            linked.map(top_topic).filter(|it| *it != name).map(str::to_owned).collect();
        neighbours.sort();
        neighbours.dedup();
        Overview {
            name: name.to_owned(),
            notes: cards.len(),
            summary: summary(&cards, &links),
            neighbours,
        }
    };
    let mut topics: Vec<Overview> = by_topic(&cards).into_iter().map(overview).collect();
    topics.sort_by_key(|topic| std::cmp::Reverse(topic.notes));
    Map { topics, log: audit_log(app, &[Scope::Project, Scope::Global, Scope::Shared], "**/*.md") }
}

/// Drafts are never shown, and the built-in notes are no part of what is known of a project.
fn mapped(catalog: &Catalog) -> Vec<&Card> {
    catalog
        .cards
        .iter()
        .filter(|card| card.scope != Scope::Builtin && card.status != Status::Draft)
        .collect()
}

fn topic_of(card: &Card) -> &str {
    if card.topic.is_empty() { LOOSE_TOPIC } else { &card.topic }
}

pub fn top_topic(card: &Card) -> &str {
    topic_of(card).split('/').next().unwrap_or_default()
}

fn by_topic<'a>(cards: &[&'a Card]) -> BTreeMap<&'a str, Vec<&'a Card>> {
    let mut topics: BTreeMap<&str, Vec<&Card>> = BTreeMap::new();
    cards.iter().for_each(|card| topics.entry(top_topic(card)).or_default().push(card));
    topics
}

/// The active notes: pages first, then those that most others link to, then the newest.
fn by_weight<'a>(cards: &[&'a Card], links: &Links<'_>) -> Vec<&'a Card> {
    let mut active: Vec<&Card> = cards.iter().copied().filter(|card| card.is_active()).collect();
    active.sort_by_cached_key(|card| {
        std::cmp::Reverse((card.kind == Kind::Page, links.to(card).count(), card.modified))
    });
    active
}

/// What the notes are, and what the weightiest says.
fn summary(cards: &[&Card], links: &Links<'_>) -> String {
    let mut kinds: BTreeMap<(bool, String), usize> = BTreeMap::new();
    for card in cards {
        let name = if card.is_active() { card.kind.to_string() } else { card.status.to_string() };
        *kinds.entry((!card.is_active(), name)).or_default() += 1;
    }
    let kinds: Vec<String> =
        kinds.iter().map(|((_, name), number)| format!("{name} {number}")).collect();
    let lead = by_weight(cards, links)
        .first()
        .map(|card| format!(" {} {}", clip(&card.summary, 160), card.label()));
    format!("({}){}", kinds.join(", "), lead.unwrap_or_default())
}
