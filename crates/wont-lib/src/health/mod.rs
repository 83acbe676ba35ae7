//! The project's health, from its sessions' summaries, and the little of it that hooks read.

pub mod setbacks;
mod summaries;

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wont_core::config::Limits;
use wont_core::health::{Expectations, Figures, Health, Summary, Tests};
use wont_core::layout::Layout;
use wont_git::MadeCommit;
use wont_store::Database;
use wont_store::snapshot::HealthStatus;

use self::summaries::Recent;
use crate::app::App;
use crate::live::LiveWorld;

#[derive(Debug, Serialize)]
pub struct HealthReport {
    #[serde(flatten)]
    pub health: Health,
    /// How many sessions a mood takes.
    pub sessions_needed: usize,
    /// What Wont added to each recent session that it took part in, oldest first.
    pub tokens_added: Vec<usize>,
    /// Corrections and failures since the agent last drafted rules.
    pub unread: usize,
    /// Why only the sessions that still have a ledger were counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trouble: Option<String>,
}

/// Works out the project's health, and leaves it where hooks find it.
pub fn report(app: &App) -> HealthReport {
    let limits = &app.config.health;
    let (recent, trouble) = match open(app)
        .and_then(|database| summaries::recent(app, database.as_ref(), limits.sessions))
    {
        Ok(recent) => (recent, None),
        Err(error) => (
            summaries::recent(app, None, limits.sessions).unwrap_or_default(),
            Some(error.to_string()),
        ),
    };
    let tokens = recent.iter().map(|it| it.summary.counts.tokens_added());
    let mut tokens_added = Vec::from_iter(tokens.filter(|tokens| *tokens > 0));
    tokens_added.drain(..tokens_added.len().saturating_sub(limits.sessions));
    let unread = setbacks::unread(app, recent.iter().map(|it| &it.summary));
    let health = judge(app, recent, limits);
    let outlook = HealthStatus { caution: health.caution(), unread };
    app.update_snapshot(|snapshot| snapshot.health = outlook);
    HealthReport {
        health,
        sessions_needed: limits.fewest_sessions.get(),
        tokens_added,
        unread,
        trouble,
    }
}

/// The summary of every session, and the figures of those that are judged. Oldest first.
pub fn of_all_sessions(app: &App, database: &Database) -> Result<(Vec<Summary>, Vec<Figures>)> {
    let recent = summaries::recent(app, Some(database), usize::MAX)?;
    let summaries = recent.iter().map(|it| it.summary.clone()).collect();
    let limits = Limits { sessions: usize::MAX, ..app.config.health.clone() };
    Ok((summaries, judge(app, recent, &limits).sessions))
}

/// For the background job: keeps what the ledgers know for when they are gone.
pub fn refresh(app: &App, database: &Database) -> Result<()> {
    summaries::keep(app, database)?;
    report(app);
    Ok(())
}

/// Neither a hook nor a glance at the status waits for a database that is busy.
fn open(app: &App) -> Result<Option<Database>> {
    let path = app.folders.database();
    let database = match Database::open_if_current(&path)? {
        Some(database) => database,
        None if path.exists() => Database::open(&path)?,
        None => return Ok(None),
    };
    database.set_patience(Duration::ZERO)?;
    Ok(Some(database))
}

/// A session in progress is not judged, since its tests and its commit may be yet to come.
fn judge(app: &App, recent: Vec<Recent>, limits: &Limits) -> Health {
    let starts: Vec<Timestamp> =
        recent.iter().filter(|it| it.summary.has_work()).map(|it| it.summary.started).collect();
    let over = recent.into_iter().filter(|it| it.is_over && it.summary.has_work());
    let mut summaries: Vec<Summary> = over.map(|it| it.summary).collect();
    let commits =
        if summaries.is_empty() { Vec::new() } else { wont_git::commits_made(&app.project.root) };
    // Many users commit by hand, during a session or after it.
    for summary in &mut summaries {
        let next = starts
            .iter()
            .filter(|start| **start >= summary.ended && **start > summary.started)
            .min();
        let is_its = |commit: &&MadeCommit| {
            commit.at >= summary.started.as_second()
                && next.is_none_or(|next| commit.at < next.as_second())
        };
        let (undone, standing): (Vec<&MadeCommit>, Vec<_>) =
            commits.iter().filter(is_its).partition(|commit| commit.is_undone);
        summary.commits = summary.commits.saturating_sub(undone.len()).max(standing.len());
    }
    let expectations =
        Expectations { tests: has_tests(app, &summaries), commits: app.project.worktree.is_some() };
    Health::of(&summaries, expectations, limits)
}

fn has_tests(app: &App, summaries: &[Summary]) -> bool {
    let world = LiveWorld::new(app);
    let layout = Layout::new(&app.project.root, &world);
    let shows_tests = |summary: &Summary| {
        !matches!(summary.tests, Tests::NotNeeded | Tests::NotRun)
            || summary
                .sources
                .first()
                .is_some_and(|file| layout.package_of(file).test_command.is_some())
    };
    !app.config.test_commands.is_empty() || summaries.iter().any(shows_tests)
}
