//! A session's summary comes from its ledger while it has one, then from the database, and else from its events.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;
use wont_core::health::Summary;
use wont_core::redacted::Redacted;
use wont_store::Database;
use wont_store::history::StoredSession;
use wont_store::ledger::Ledger;
use wont_store::log::OrLog;

use crate::app::App;
use crate::sessions;

/// How far back to look for sessions that changed something.
const MOST_SESSIONS_READ: usize = 200;
/// Those before the first that counts show which of its files were re-edited.
const SESSIONS_TO_SPARE: usize = 4;

pub struct Recent {
    pub summary: Summary,
    pub is_over: bool,
}

/// The latest sessions, oldest first.
pub fn recent(app: &App, database: Option<&Database>, sessions: usize) -> Result<Vec<Recent>> {
    let wanted = sessions.saturating_add(SESSIONS_TO_SPARE);
    let most_read = MOST_SESSIONS_READ.max(sessions);
    let ledgers = Ledger::all_of(&app.folders, &app.project.id);
    let project = app.project_ledger().state();
    let (mut recent, mut moved_on) = (Vec::new(), Vec::new());
    for ledger in ledgers.iter().take(most_read) {
        let session = ledger.peek();
        let summary = Summary::of(ledger.session_id(), &session, &app.config);
        let client =
            project.client_of(ledger.session_id(), session.branch.as_deref().unwrap_or_default());
        let is_over = sessions::is_over(&session, client, &moved_on, app.now());
        moved_on.extend(client);
        recent.extend(session.started.map(|_| Recent { summary, is_over }));
        if working(&recent).count() >= wanted {
            break;
        }
    }
    if let Some(database) = database {
        let with_ledger: HashSet<&str> = ledgers.iter().map(Ledger::session_id).collect();
        let mut sessions = database.sessions(&app.project.id)?;
        sessions.retain(|session| !with_ledger.contains(&*session.id));
        sessions.sort_by_key(|session| Reverse(session.ended));
        for session in sessions.iter().take(most_read) {
            if working(&recent).filter(|later| later.ended >= session.ended).count() >= wanted {
                break;
            }
            recent.push(Recent { summary: of_history(app, database, session)?, is_over: true });
        }
    }
    recent.sort_by_key(|it| it.summary.ended);
    Ok(recent)
}

/// Stores the summary of each session whose ledger has grown.
pub fn keep(app: &App, database: &Database) -> Result<()> {
    for session in database.sessions(&app.project.id)? {
        let ledger = app.ledger(&session.id);
        if ledger.path().exists() && !matches!(database.summary(&session)?, Some((_, true))) {
            let summary = Summary::of(&session.id, &ledger.peek(), &app.config);
            database.keep_summary(&session, &Redacted::new(summary))?;
        }
    }
    Ok(())
}

fn of_history(app: &App, database: &Database, session: &StoredSession) -> Result<Summary> {
    let earlier = match database.summary(session)? {
        Some((summary, true)) => return Ok(summary),
        other => other.unwrap_or_default().0,
    };
    let events = database.events(&session.id)?;
    let mut summary =
        Summary::of_history(&session.id, crate::sessions::world_of(app, session), &events);
    // Only the ledger knew.
    summary.counts.bytes_added = earlier.counts.bytes_added;
    let summary = Redacted::new(summary);
    // If the database is busy, this is worked out again next time.
    database.keep_summary(session, &summary).or_log("keep a session's summary");
    Ok(summary.into_inner())
}

fn working(recent: &[Recent]) -> impl Iterator<Item = &Summary> {
    recent.iter().map(|it| &it.summary).filter(|summary| summary.has_work())
}
