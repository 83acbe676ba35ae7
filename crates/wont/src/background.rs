//! The one job that keeps history and its index up to date. Hooks start it now and then, and it
//! ends by itself.

use std::time::Duration;

use anyhow::Result;
use jiff::SignedDuration;
use wont_core::event::{Event, EventKind};
use wont_store::notes::Archive;
use wont_store::{files, pulse};

use crate::app::{self, App};
use crate::ingest::{self, Request};
use crate::meaning;

const INTERVAL: SignedDuration = SignedDuration::from_mins(10);
const PULSE: &str = "job";

/// Starts the job when a session ends, and at other quiet moments if it has not run for a while.
pub fn start_if_due(app: &App, event: &Event) {
    let is_stale = || {
        pulse::last(&app.folders, PULSE)
            .is_none_or(|last| event.at.duration_since(last).abs() > INTERVAL)
    };
    let is_due = match event.kind {
        EventKind::End => true,
        EventKind::Start { .. } | EventKind::Stop { .. } => {
            is_stale() || crate::sensors::are_due(app, event.at)
        }
        _ => false,
    };
    if is_due && app::runs_background_jobs() {
        pulse::record(&app.folders, PULSE, event.at);
        start(app);
    }
}

pub fn start(app: &App) {
    let Ok(mut job) = crate::process::detached_wont() else { return };
    // If it cannot start, the next command that needs history catches up.
    let _ = job.args(["ingest", "--background"]).current_dir(&app.project.root).spawn();
}

pub fn run(app: &App) -> Result<()> {
    // They are of this project, which a job that is already running may not be.
    crate::sensors::refresh(app);
    let Ok(only_job) = files::lock(&app.folders.data.join("job.lock"), Duration::ZERO) else {
        return Ok(());
    };
    #[cfg(unix)]
    let _ = rustix::process::nice(10);
    crate::repair::run_if_due(app);
    // A session that ended during the first round started no job of its own.
    if ingest::run(app, &Request::default())?.events > 0 {
        ingest::run(app, &Request::default())?;
    }
    crate::knowledge::survey::refresh(app);
    if app.folders.memory().exists() {
        Archive::lock(&app.folders)?.commit_edits_by_hand()?;
    }
    crate::health::refresh(app, &wont_store::Database::open(&app.folders.database())?)?;
    crate::learning::maintain_if_due(app)?;
    crate::sync::run_if_automatic(app);
    // Embedding has a lock of its own, so that it keeps no new session from being read.
    drop(only_job);
    meaning::advance(app)
}
