//! `wont report`: all that Wont knows of a project, as one page that needs no server and asks for nothing.

pub mod chart;
mod dates;
pub mod map;
pub mod rules;
pub mod series;

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;
use wont_core::note::{Card, Kind, Scope, Status, links};
use wont_core::secrets::redact;
use wont_core::text::{clip, count};
use wont_store::Database;

use self::dates::Dates;
use crate::app::App;
use crate::learning::NotesWithEvidence;
use crate::review;

const MOST_DECISIONS: usize = 200;
const LONGEST_NOTE: usize = 4000;

#[derive(Serialize)]
pub struct Report {
    pub project: String,
    pub span: String,
    pub figures: Vec<Figure>,
    pub rules: Vec<rules::Row>,
    pub more_rules: usize,
    pub series: [series::Series; 2],
    pub review: review::ReviewList,
    pub decisions: Vec<Decision>,
    pub map: map::Map,
    pub notes: Vec<Entry>,
}

#[derive(Serialize)]
pub struct Figure {
    pub name: &'static str,
    pub value: String,
}

#[derive(Serialize)]
pub struct Decision {
    pub date: Date,
    pub status: Status,
    pub text: String,
    pub rejected: Vec<String>,
}

#[derive(Serialize)]
pub struct Entry {
    pub id: String,
    pub kind: Kind,
    pub status: Status,
    pub scope: Scope,
    pub topic: String,
    pub text: String,
    /// The whole text, where it is more than `text`.
    pub rest: String,
    pub links: Vec<String>,
}

impl Report {
    pub fn gather(app: &App) -> Result<Self> {
        let _step = app.step("Making the report");
        crate::ingest::with_history(app, |_| Ok(()))?;
        let review = review::digest(app, false)?;
        let database = Database::open(&app.folders.database())?;
        let survey = NotesWithEvidence::take(app, &database)?;
        let dates = Dates::new(&survey);
        let mut cards: Vec<&Card> =
            survey.catalog.cards.iter().filter(|card| card.scope != Scope::Builtin).collect();
        cards.sort_by_key(|card| (!card.is_active(), std::cmp::Reverse(card.modified)));
        let notes: Vec<Entry> = cards.iter().map(|card| Entry::of(card, &survey)).collect();
        let sessions = database.sessions(&app.project.id)?;
        let rules = rules::rows(&survey, &dates, &sessions)?;
        let (series, mood) = series::of(app, &database)?;
        let figures = [
            ("Notes", cards.iter().filter(|card| card.is_active()).count().to_string()),
            (
                "Rules",
                cards
                    .iter()
                    .filter(|card| card.is_active() && card.rule.is_some())
                    .count()
                    .to_string(),
            ),
            ("Breaks in history", rules.breaks.to_string()),
            ("Calls turned back", rules.turned_back.to_string()),
            ("Mood", mood),
            ("Waiting for you", (review.items.len() + review.more).to_string()),
        ];
        let since = sessions
            .first()
            .map(|first| format!(" since {}", app.day(first.started)))
            .unwrap_or_default();
        Ok(Self {
            project: app.project.name().to_owned(),
            span: format!(
                "{}{since}, as of {}",
                count(sessions.len(), "session"),
                app.day(app.now())
            ),
            figures: figures.map(|(name, value)| Figure { name, value }).into(),
            rules: rules.rows,
            more_rules: rules.more,
            series,
            review,
            decisions: decisions(app, &cards, &dates),
            map: map::Map::of(&notes),
            notes,
        })
    }
}

impl Entry {
    fn of(card: &Card, survey: &NotesWithEvidence<'_>) -> Self {
        let text = survey.text(card).unwrap_or_default();
        let body = redact(text.body().trim());
        let has_more = body.split_whitespace().count() > card.summary.split_whitespace().count();
        Self {
            id: card.id.clone(),
            kind: card.kind,
            status: card.status,
            scope: card.scope,
            topic: crate::map::top_topic(card).to_owned(),
            text: card.summary.clone(),
            rest: if has_more { clip(&body, LONGEST_NOTE).into_owned() } else { String::new() },
            links: links(&body),
        }
    }
}

fn decisions(app: &App, cards: &[&Card], dates: &Dates<'_>) -> Vec<Decision> {
    let decision = |card: &&Card| Decision {
        date: app.day(dates.of(card)),
        status: card.status,
        text: card.summary.clone(),
        rejected: card.decision.rejected.clone(),
    };
    let is_decision = |card: &&&Card| card.kind == Kind::Decision && card.status != Status::Draft;
    let mut decisions: Vec<Decision> = cards.iter().filter(is_decision).map(decision).collect();
    decisions.sort_by_key(|decision| std::cmp::Reverse(decision.date));
    decisions.truncate(MOST_DECISIONS);
    decisions
}
