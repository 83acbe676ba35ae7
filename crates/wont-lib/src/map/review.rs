//! What the deep review goes through: the decisions, and the memory's own structure.

use serde::Serialize;
use wont_core::briefing::LOOSE_TOPIC;
use wont_core::note::{Card, Kind};
use wont_core::rhythm::saving::conditions_to_judge;
use wont_core::text::clip;

use super::{mapped, topic_of};
use crate::app::App;
use crate::knowledge::lint;

/// A topic with more notes is too much to take in at once.
const LARGEST_TOPIC: usize = 40;
/// A topic with this many wants a page that ties them together.
const WORTH_A_PAGE: usize = 8;

#[derive(Debug, Serialize)]
pub struct Review {
    pub conditions: Vec<String>,
    pub decisions: Vec<String>,
    pub structure: Vec<String>,
}

pub fn review(app: &App) -> Review {
    let lint_findings = lint::examine(app);
    let catalog = app.notes.catalog();
    let mut cards = mapped(&catalog);
    cards.retain(|card| card.is_active());
    // What has gone longest without a look comes first.
    cards.sort_by_key(|card| card.modified);
    let decisions = cards.iter().filter(|card| card.kind == Kind::Decision);
    let lint_findings = lint_findings
        .iter()
        .map(|lint_finding| format!("- {}: {}", lint_finding.finding, lint_finding.fix));
    Review {
        conditions: cards.iter().filter_map(|card| conditions_to_judge(card)).collect(),
        decisions: decisions
            .map(|card| format!("- {} {}", clip(&card.summary, 200), card.label()))
            .collect(),
        structure: of_topics(cards.clone()).into_iter().chain(lint_findings).collect(),
    }
}

fn of_topics(mut cards: Vec<&Card>) -> Vec<String> {
    cards.retain(|card| !matches!(card.kind, Kind::Diary | Kind::Task));
    cards.sort_by_key(|card| topic_of(card));
    let advice = |cards: &[&Card]| {
        let (topic, size) = (topic_of(cards[0]), cards.len());
        if size > LARGEST_TOPIC {
            Some(format!(
                "- {topic}/ has {size} notes: merge those that overlap, and give new ones narrower topics"
            ))
        } else {
            let wants_page = size >= WORTH_A_PAGE
                && topic != LOOSE_TOPIC
                && cards.iter().all(|it| it.kind != Kind::Page);
            wants_page.then(|| format!("- {topic}/ has {size} notes and no page: write one that sums them up and links them"))
        }
    };
    cards.chunk_by(|a, b| topic_of(a) == topic_of(b)).filter_map(advice).collect()
}
