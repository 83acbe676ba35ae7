//! Runs rules over the project's stored history, and reports how each would have fared.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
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
use crate::past_tasks::locator;
use crate::sessions::{in_shares, world_of};

const EXAMPLES_SHOWN: usize = 3;

#[derive(Debug, Serialize)]
pub struct ReplayReport {
    pub sessions: usize,
    pub tool_calls: usize,
    /// The agents that those sessions were with.
    #[serde(skip)]
    pub agents: BTreeSet<String>,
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
    let mut report = replay_where(app, rules, None)?;
    report.rules.iter_mut().for_each(|rule| rule.examples.truncate(EXAMPLES_SHOWN));
    Ok(report)
}

/// Whether the rule at a place in the list was given to a session.
pub type WasGiven<'a> = &'a (dyn Fn(usize, &StoredSession) -> bool + Sync);

/// With `was_given`, it counts what the agent is to blame for: no rule that it was not given, no call that the
/// user asked for, and none outside the project.
pub fn replay_where(
    app: &App,
    rules: &[(Card, Option<Timestamp>)],
    was_given: Option<WasGiven<'_>>,
) -> Result<ReplayReport> {
    let _step = app.step("Replaying the rules");
    ingest::with_history(app, |database| play(app, rules, was_given, database))
}

fn play(
    app: &App,
    rules: &[(Card, Option<Timestamp>)],
    was_given: Option<WasGiven<'_>>,
    database: &Database,
) -> Result<ReplayReport> {
    let sessions = database.sessions(&app.project.id)?;
    let mut replay = Replay::new(rules, &wont_guards::Guards);
    replay.spares_what_was_asked = was_given.is_some();
    let ignored = files::read_text(&app.project.root.join(".gitignore"))
        .ok()
        .and_then(|text| Gitignore::parse(&text));
    let play = |database: &Database, share: &[StoredSession]| {
        share.iter().try_fold(Totals::default(), |totals, session| {
            let world = DetachedWorld {
                ignored: ignored.clone(),
                is_neighbour: was_given.is_some(),
                ..world_of(app, session)
            };
            let mut own = replay.play(world, database.events(&session.id)?);
            own.tallies.retain(|place, _| was_given.is_none_or(|given| given(*place, session)));
            for example in own.tallies.values_mut().flat_map(|tally| &mut tally.examples) {
                example.show = locator(&session.id, session.started, example.date);
            }
            anyhow::Ok(totals.merge(own))
        })
    };
    let shares = in_shares(database, &sessions, play)?;
    let mut totals = shares.into_iter().fold(Totals::default(), Totals::merge);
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
    let agents = sessions.iter().map(|session| session.agent.clone()).collect();
    Ok(ReplayReport { sessions: totals.sessions, tool_calls: totals.tool_calls, agents, rules })
}
