//! Each session with its cost and its health, and the tasks that they held.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;
use wont_core::health::Figures;
use wont_search::Indexes;
use wont_store::Database;

use crate::app::App;
use crate::health::{self, HealthReport};
use crate::past_tasks::NamedTask;

/// Keeps the page to a few megabytes.
pub(super) const MOST_TASKS: usize = 3000;
const MOST_FILES_A_TASK: usize = 30;

#[derive(Serialize)]
pub struct Session {
    pub id: String,
    pub title: String,
    pub started: Timestamp,
    /// The day on which it began.
    pub day: Date,
    /// False for one that had neither a prompt nor a call.
    pub is_in_history: bool,
    /// All that Wont put into the contexts of its agents.
    pub tokens: usize,
    /// `None` while it runs, or if it changed nothing.
    pub health: Option<Figures>,
}

#[derive(Serialize)]
pub struct Task {
    #[serde(flatten)]
    pub task: NamedTask,
    /// How many more it changed than are listed.
    pub more_files: usize,
}

/// The latest first.
pub(super) fn all(
    app: &App,
    database: &Database,
    recent: &HealthReport,
) -> Result<(Vec<Session>, Vec<Task>)> {
    let blank = |id: &str, started| Session {
        id: id.to_owned(),
        title: String::new(),
        started,
        day: app.day(started),
        is_in_history: false,
        tokens: 0,
        health: None,
    };
    let (mut sessions, mut tasks) = (HashMap::new(), Vec::new());
    let index = Indexes::new(&app.folders).history(database, &app.project.id)?;
    for head in index.heads() {
        let summary = index.session(head)?;
        for task in &summary.tasks {
            let mut task = NamedTask::new(&summary, task, task.started);
            let more_files = task.task.files.len().saturating_sub(MOST_FILES_A_TASK);
            task.task.files.truncate(MOST_FILES_A_TASK);
            tasks.push(Task { task, more_files });
        }
        let session = blank(&summary.id, summary.started);
        sessions
            .insert(summary.id, Session { title: summary.title, is_in_history: true, ..session });
    }
    let (summaries, figures) = health::of_all_sessions(app, database)?;
    for summary in summaries {
        let session = sessions.entry(summary.session.clone());
        let session = session.or_insert_with(|| blank(&summary.session, summary.started));
        session.tokens = summary.counts.tokens_added();
    }
    // What a project expects of a session is judged from those around it, so `status` has the last word.
    for figures in figures.into_iter().chain(recent.health.sessions.iter().cloned()) {
        if let Some(session) = sessions.get_mut(&figures.session) {
            session.health = Some(figures);
        }
    }
    let mut sessions = Vec::from_iter(sessions.into_values());
    sessions.sort_by(|a, b| (b.started, &a.id).cmp(&(a.started, &b.id)));
    tasks.sort_by_key(|it| Reverse(it.task.task.started));
    Ok((sessions, tasks))
}
