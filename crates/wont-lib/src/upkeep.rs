//! The one job that keeps history and its index up to date. Hooks start it now and then, and it
//! ends by itself.

use std::io::ErrorKind;
use std::time::Duration;

use anyhow::Result;
use jiff::SignedDuration;
use wont_core::event::{Event, EventKind};
use wont_search::Indexes;
use wont_store::log::OrLog;
use wont_store::{Database, Lock, files, last_run, repairs};

use crate::app::App;
use crate::ingest::{self, Request};
use crate::knowledge::survey;
use crate::{copies, health, maintain, meaning, process, repair, sensors};

const INTERVAL: SignedDuration = SignedDuration::from_mins(10);
const JOB_NAME: &str = "job";
const EVIDENCE_PATIENCE: Duration = Duration::from_secs(1);

/// Starts the job when a session ends, and at other quiet moments if it has not run for a while.
pub fn start_if_due(app: &App, event: &Event) {
    let is_stale = || {
        last_run::last(&app.folders, JOB_NAME)
            .is_none_or(|last| event.at.duration_since(last).abs() > INTERVAL)
    };
    let is_due = match event.kind {
        EventKind::End => true,
        EventKind::Start { .. } if Database::looks_damaged(&app.folders.database()) => true,
        EventKind::Start { .. } | EventKind::Stop { .. } => {
            is_stale() || sensors::are_due(app, event.at)
        }
        _ => false,
    };
    if !is_due {
        return;
    }
    if app.start_upkeep() {
        last_run::record(&app.folders, JOB_NAME, event.at);
    } else {
        catch_up(app, &event.kind);
    }
}

/// With no job to do it, a hook does the part that its session needs.
fn catch_up(app: &App, event: &EventKind) {
    match event {
        EventKind::Start { .. } => {
            repair::run_if_due(app);
            survey::refresh(app);
            sensors::refresh(app);
        }
        EventKind::End => _ = health::report(app),
        _ => sensors::refresh(app),
    }
}

/// Makes the project's snapshot again if it is gone, as it is after an upgrade or any project's purge.
pub fn restore_snapshot(app: &App, event: &EventKind) {
    let mut snapshot = app.snapshot();
    // How strict a rule has become is in the snapshot, so even a tool call cannot do without it.
    if !snapshot.has_evidence {
        restore_evidence(app).or_log("weigh the evidence");
        snapshot = app.snapshot();
    }
    let shows_notes = matches!(event, EventKind::Start { .. } | EventKind::Prompt { .. });
    if shows_notes && !snapshot.has_survey {
        // If the client gives up on this hook, the next one leaves the survey to the job.
        app.update_snapshot(|snapshot| snapshot.has_survey = true);
        survey::refresh(app);
    }
}

fn restore_evidence(app: &App) -> Result<()> {
    // Of many hooks one does the work. Whoever cannot wait for it goes on as if the database were busy.
    let turn = app.folders.lock(Lock::Evidence(&app.project.id), EVIDENCE_PATIENCE);
    let is_taken = turn.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
    if is_taken || app.snapshot().has_evidence {
        return Ok(());
    }
    let path = app.folders.database();
    if path.exists() {
        // A hook does not wait for the database. Where that is busy or older, a later hook tries again.
        let Some(database) = Database::open_if_current(&path)? else { return Ok(()) };
        database.set_patience(Duration::ZERO)?;
        maintain::publish(app, &database)?;
        health::report(app);
    }
    app.update_snapshot(|snapshot| snapshot.has_evidence = true);
    Ok(())
}

/// The job's first step.
pub fn index_notes(app: &App) {
    Indexes::new(&app.folders)
        .notes(&app.project.id, &app.notes.catalog().cards)
        .or_log("index the notes");
}

pub fn run(app: &App) -> Result<()> {
    // Like the notes, these are of this project, which a job that is already running may not be.
    sensors::refresh(app);
    let Ok(only_job) = app.folders.lock(Lock::Upkeep, Duration::ZERO) else {
        return Ok(());
    };
    // The hooks say that nothing can be written.
    files::probe(&app.folders.data)?;
    repair::run_if_due(app);
    let outcomes = [
        ("cache", files::probe(&app.folders.cache).map_err(Into::into)),
        ("notes", keep_notes(app)),
        ("history", keep_history(app)),
        ("earlier copies", copies::upkeep::run(app).map_err(Into::into)),
    ];
    for (part, outcome) in &outcomes {
        let trouble = outcome.as_ref().err().map(|error| {
            format!("cannot keep its {part} up to date: {error:#}. Rules still apply, and Wont catches up once that is fixed.")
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
    if app.has_broken_config {
        return Ok(());
    }
    // A session that ended during the first round started no job of its own.
    if ingest::run(app, &Request::default())?.events > 0 {
        ingest::run(app, &Request::default())?;
    }
    health::refresh(app, &Database::open(&app.folders.database())?)?;
    maintain::maintain_if_due(app)
}

fn keep_notes(app: &App) -> Result<()> {
    survey::refresh(app);
    // The hooks say that git is missing.
    if app.folders.memory().exists() && process::has_git() {
        repair::commit_edits_by_hand(app)?;
    }
    Ok(())
}
