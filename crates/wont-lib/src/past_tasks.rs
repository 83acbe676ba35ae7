//! Past tasks as a reader meets them: by name, and with what has become of their work.

use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;
use wont_core::past_tasks::{FileTrace, PastTask, digests};
use wont_search::SessionSummary;
use wont_store::files;

use crate::sessions::short_id;

const LARGEST_FILE_READ: u64 = 4 << 20;

#[derive(Debug, Serialize)]
pub struct NamedTask {
    pub session: String,
    /// What to give `show`.
    pub show: String,
    #[serde(flatten)]
    pub task: PastTask,
}

impl NamedTask {
    pub fn new(session: &SessionSummary, task: &PastTask, at: Timestamp) -> Self {
        Self {
            session: session.id.clone(),
            show: locator(&session.id, session.started, at),
            task: task.untraced(),
        }
    }
}

/// What `show` takes to open a session at a time.
pub fn locator(session: &str, started: Timestamp, at: Timestamp) -> String {
    format!("{}@{}", short_id(session), at.duration_since(started).as_secs().max(0))
}

/// The first later task of a project's sessions that takes this one back.
pub fn reversal(task: &PastTask, project: &str, sessions: &[SessionSummary]) -> Option<NamedTask> {
    let sessions =
        sessions.iter().filter(|session| session.project == project && session.ended > task.ended);
    let tasks =
        sessions.flat_map(|session| session.tasks.iter().map(move |later| (session, later)));
    let (session, later) =
        tasks.filter(|(_, later)| later.reverses(task)).min_by_key(|(_, later)| later.started)?;
    Some(NamedTask::new(session, later, later.started))
}

/// The files from which most of what a task wrote has gone.
pub fn changed_since(task: &PastTask, root: &Path) -> Vec<String> {
    let has_lost_it = |trace: &&FileTrace| {
        let file = root.join(&trace.path);
        let text = files::read_within(&file, LARGEST_FILE_READ);
        (text.is_some() || !file.exists())
            && trace.is_gone_from(&digests(&text.unwrap_or_default()))
    };
    task.traces
        .iter()
        .filter(|trace| !trace.added.is_empty())
        .filter(has_lost_it)
        .map(|trace| trace.path.clone())
        .collect()
}
