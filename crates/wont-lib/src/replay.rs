//! Runs rules over the project's stored history, and reports how each would have fared.

use anyhow::Result;
use jiff::Timestamp;
use rayon::prelude::*;
use serde::Serialize;
use wont_core::gitignore::Gitignore;
use wont_core::note::Card;
use wont_core::replay::{Example, Replay, SessionBreaks, Totals, Trend};
use wont_core::world::DetachedWorld;
use wont_store::database::Database;
use wont_store::files;
use wont_store::history::StoredSession;

use crate::app::App;
use crate::ingest;
use crate::sessions::world_of;

#[derive(Debug, Serialize)]
pub struct ReplayReport {
    pub sessions: usize,
    pub tool_calls: usize,
    /// In the order given.
    pub rules: Vec<ReplayedRule>,
}

#[derive(Debug, Default, Serialize)]
pub struct ReplayedRule {
    pub id: String,
    pub text: String,
    pub chances: usize,
    pub broken: usize,
    /// Breaches before the time that the rule counts from.
    pub broken_earlier: usize,
    /// Chances that history cannot decide.
    pub unknown: usize,
    /// The sessions that broke it.
    pub sessions: usize,
    pub trend: Option<Trend>,
    pub examples: Vec<Example>,
    #[serde(skip)]
    pub session_breaks: Vec<SessionBreaks>,
}

/// Each rule is counted from its own time, if it has one.
pub fn replay(app: &App, rules: &[(Card, Option<Timestamp>)]) -> Result<ReplayReport> {
    let _step = app.step("Replaying the rules");
    ingest::with_history(app, |database| play(app, rules, database))
}

fn play(
    app: &App,
    rules: &[(Card, Option<Timestamp>)],
    database: &Database,
) -> Result<ReplayReport> {
    let (sessions, open) = (database.sessions(&app.project.id)?, database.opener());
    let replay = Replay::new(rules, &wont_guards::Guards);
    let ignored = files::read_text(&app.project.root.join(".gitignore"))
        .ok()
        .and_then(|text| Gitignore::parse(&text));
    let play = |share: &[StoredSession]| {
        let database = open()?;
        share.iter().try_fold(Totals::default(), |totals, session| {
            let world = DetachedWorld { ignored: ignored.clone(), ..world_of(app, session) };
            anyhow::Ok(totals.merge(replay.play(world, database.events(&session.id)?)))
        })
    };
    // A connection a share, and enough shares that one long session does not leave a core idle.
    let share = sessions.len().div_ceil(rayon::current_num_threads() * 8).max(1);
    let mut totals =
        sessions.par_chunks(share).map(play).try_reduce(Totals::default, |a, b| Ok(a.merge(b)))?;
    let record = |(place, (card, _)): (usize, &(Card, _))| {
        let tally = totals.tallies.remove(&place).unwrap_or_default();
        ReplayedRule {
            id: card.id.clone(),
            text: card.summary.clone(),
            chances: tally.chances,
            broken: tally.broken,
            broken_earlier: tally.broken_earlier,
            unknown: tally.unknown,
            sessions: tally.sessions(),
            trend: tally.trend(),
            session_breaks: tally.session_breaks(),
            examples: tally.examples,
        }
    };
    let rules = rules.iter().enumerate().map(record).collect();
    Ok(ReplayReport { sessions: totals.sessions, tool_calls: totals.tool_calls, rules })
}
