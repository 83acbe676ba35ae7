//! `wont report`: all that Wont knows of a project, as one page that needs no server and asks for nothing.

mod chart;
mod dates;
mod map;
mod rules;
mod series;

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use askama::Template;
use jiff::civil::Date;
use serde::Serialize;
use wont_core::note::{Card, Kind, Scope, Status, links};
use wont_core::secrets::redact;
use wont_core::text::{clip, count};
use wont_store::{Database, files};

use self::dates::Dates;
use crate::app::{self, App};
use crate::learning::Survey;
use crate::review;

const STYLE: &str = include_str!("../../templates/report.css");
const SCRIPT: &str = include_str!("../../templates/report.js");
const MOST_DECISIONS: usize = 200;
const LONGEST_NOTE: usize = 4000;

#[derive(Serialize)]
pub struct Report {
    project: String,
    span: String,
    figures: Vec<Figure>,
    rules: Vec<rules::Row>,
    more_rules: usize,
    series: [series::Series; 2],
    review: review::Digest,
    decisions: Vec<Decision>,
    map: map::Map,
    notes: Vec<Entry>,
}

#[derive(Serialize)]
struct Figure {
    name: &'static str,
    value: String,
}

#[derive(Serialize)]
struct Decision {
    date: Date,
    status: Status,
    text: String,
    rejected: Vec<String>,
}

#[derive(Serialize)]
struct Entry {
    id: String,
    kind: Kind,
    status: Status,
    scope: Scope,
    topic: String,
    text: String,
    /// The whole text, where it is more than `text`.
    rest: String,
    links: Vec<String>,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    notes: String,
    nonce: String,
}

impl Report {
    pub fn gather(app: &App) -> Result<Self> {
        let _step = crate::progress::step("Making the report");
        crate::ingest::with_history(app, |_| Ok(()))?;
        let review = review::digest(app, false)?;
        let database = Database::open(&app.folders.database())?;
        let survey = Survey::take(app, &database)?;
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
            .map(|first| format!(" since {}", dates::day(first.started)))
            .unwrap_or_default();
        Ok(Self {
            project: app.project.name().to_owned(),
            span: format!(
                "{}{since}, as of {}",
                count(sessions.len(), "session"),
                dates::day(app::now())
            ),
            figures: figures.map(|(name, value)| Figure { name, value }).into(),
            rules: rules.rows,
            more_rules: rules.more,
            series,
            review,
            decisions: decisions(&cards, &dates),
            map: map::Map::of(&notes),
            notes,
        })
    }

    /// Among the caches of notes, which a purge clears.
    pub fn default_file(app: &App) -> PathBuf {
        app.folders.cache.join("notes").join(format!("{}.html", app.project.id))
    }

    pub fn write(&self, file: &Path) -> Result<()> {
        ensure!(
            may_replace(file),
            "{} is there already and is no report; name a new file",
            file.display()
        );
        Ok(files::write_atomic(file, self.to_html()?.as_bytes())?)
    }

    pub fn to_html(&self) -> Result<String> {
        // Without a `<`, nothing in the data can end its script element.
        let notes = serde_json::to_string(&self.notes)?.replace('<', "\\u003c");
        Ok(Page { report: self, nonce: files::digest(&notes), notes }.render()?)
    }
}

/// Only an empty file or an earlier report, so that a slip of the hand costs the user nothing.
fn may_replace(file: &Path) -> bool {
    let Ok(metadata) = file.metadata() else { return true };
    let is_report = || {
        let mut head = Vec::new();
        std::fs::File::open(file).ok()?.take(1024).read_to_end(&mut head).ok()?;
        let head = files::decode(&head);
        Some(head.starts_with("<!doctype html>") && head.contains(" · Wont</title>\n<style>"))
    };
    metadata.is_file() && (metadata.len() == 0 || is_report() == Some(true))
}

impl Entry {
    fn of(card: &Card, survey: &Survey<'_>) -> Self {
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

fn decisions(cards: &[&Card], dates: &Dates<'_>) -> Vec<Decision> {
    let decision = |card: &&Card| Decision {
        date: dates::day(dates.of(card)),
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
