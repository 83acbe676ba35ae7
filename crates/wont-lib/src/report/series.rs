//! Health and cost, session by session.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wont_core::health::Figures;
use wont_core::text::count;
use wont_store::Database;

use super::chart::Chart;
use crate::app::App;
use crate::health;

const SESSIONS_SHOWN: usize = 40;

#[derive(Serialize)]
pub struct Series {
    pub id: &'static str,
    pub title: &'static str,
    pub summary: String,
    pub from: String,
    pub to: String,
    pub chart: Option<Chart>,
}

/// The two series, and the mood in a word.
pub fn of(app: &App, database: &Database) -> Result<([Series; 2], String)> {
    let (sessions, tokens) = health::over_time(app, database, SESSIONS_SHOWN)?;
    let now = health::report(app).health;
    let limits = &app.config.health;
    let class = |score| match score {
        _ if score >= limits.stable_from => "stable",
        _ if score >= limits.cautious_from => "cautious",
        _ => "struggling",
    };
    let score = |it: &Figures| (it.ended, it.score.max(1) as usize, class(it.score));
    let trend = now
        .trend
        .map(|trend| format!(" The last {} are {trend}.", limits.sessions))
        .unwrap_or_default();
    let health = match sessions.len() {
        0 => "Health appears once a session has changed files.".to_owned(),
        _ => {
            format!("Each session out of 100, by its tests, commits, docs and corrections.{trend}")
        }
    };
    let mut sorted: Vec<usize> = tokens.iter().map(|(_, tokens)| *tokens).collect();
    sorted.sort_unstable();
    let cost = match sorted.get(sorted.len() / 2) {
        None => "Wont has added nothing to the agent's context yet.".to_owned(),
        Some(median) => format!(
            "Tokens that Wont added: a median of {median} a session, {} in {}.",
            sorted.iter().sum::<usize>(),
            count(sorted.len(), "session")
        ),
    };
    let series = [
        Series::new(app, "health", "Health", health, sessions.iter().map(score).collect(), 100),
        Series::new(
            app,
            "cost",
            "Cost",
            cost,
            tokens.into_iter().map(|(at, tokens)| (at, tokens, "cost")).collect(),
            1000,
        ),
    ];
    Ok((series, now.mood.map_or("too early".to_owned(), |mood| mood.to_string())))
}

impl Series {
    fn new(
        app: &App,
        id: &'static str,
        title: &'static str,
        summary: String,
        points: Vec<(Timestamp, usize, &str)>,
        top: usize,
    ) -> Self {
        let [from, to] = [points.first(), points.last()]
            .map(|point| point.map(|(at, ..)| app.day(*at).to_string()).unwrap_or_default());
        let bars: Vec<_> = points
            .iter()
            .map(|(at, value, class)| {
                (*value, (*class).to_owned(), format!("{value} on {}", app.day(*at)))
            })
            .collect();
        let chart = (!bars.is_empty()).then(|| Chart::new(summary.clone(), bars, top));
        Self { id, title, summary, from, to, chart }
    }
}
