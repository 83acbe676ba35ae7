//! The one job that keeps history and its index up to date. Hooks start it now and then, and it
//! ends by itself.

use std::time::Duration;

use anyhow::Result;
use jiff::SignedDuration;
use wont_core::event::{Event, EventKind};
use wont_store::notes::Look;
use wont_store::search::Indexes;
use wont_store::{Database, files, pulse, repairs};

use crate::app::{self, App};
use crate::ingest::{self, Request};
use crate::{meaning, process, repair};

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
    // These are of this project, which a job that is already running may not be.
    let roster = app.notes.listing(Look::AtFiles).roster;
    let _ = Indexes::new(&app.folders.cache).notes(&app.project.id, &roster);
    crate::sensors::refresh(app);
    let Ok(only_job) = files::lock(&app.folders.data.join("job.lock"), Duration::ZERO) else {
        return Ok(());
    };
    #[cfg(unix)]
    let _ = rustix::process::nice(10);
    // The hooks say that nothing can be written.
    files::probe(&app.folders.data)?;
    repair::run_if_due(app);
    let outcomes = [
        ("cache", files::probe(&app.folders.cache).map_err(Into::into)),
        ("notes", keep_notes(app)),
        ("history", keep_history(app)),
    ];
    for (part, outcome) in &outcomes {
        let trouble = outcome.as_ref().err().map(|error| {
            format!("cannot keep its {part} up to date: {error:#}. Rules hold, and it catches up once that is mended.")
        });
        repairs::track(&app.folders, part, trouble);
    }
    crate::sync::run_if_automatic(app);
    // Embedding has a lock of its own, so that it keeps no new session from being read.
    drop(only_job);
    outcomes.into_iter().try_for_each(|(_, outcome)| outcome)?;
    meaning::advance(app)
}

fn keep_history(app: &App) -> Result<()> {
    // The hooks say what is wrong with it.
    if ingest::has_broken_config(app) {
        return Ok(());
    }
    // A session that ended during the first round started no job of its own.
    if ingest::run(app, &Request::default())?.events > 0 {
        ingest::run(app, &Request::default())?;
    }
    crate::health::refresh(app, &Database::open(&app.folders.database())?)?;
    crate::learning::maintain_if_due(app)
}

fn keep_notes(app: &App) -> Result<()> {
    crate::knowledge::survey::refresh(app);
    // The hooks say that git is missing.
    if app.folders.memory().exists() && process::has_git() {
        repair::commit_edits_by_hand(app)?;
    }
    Ok(())
}
