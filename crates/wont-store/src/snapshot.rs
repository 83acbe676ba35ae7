//! What hooks know of a project's evidence, health, code and sensors without the database or git.
//!
//! Jobs and commands write it. It is one file in the cache, and can always be made again.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wont_core::knowledge::Survey;
use wont_core::standing::Standings;

use crate::{Folders, Lock, cache};

const LOCK_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// Whether the standings and the health have been worked out since the file was lost.
    pub has_evidence: bool,
    /// Whether a hook has had all notes held against the code since then.
    pub has_survey: bool,
    pub standings: Standings,
    pub health: HealthStatus,
    /// By the root of each worktree.
    pub surveys: BTreeMap<PathBuf, Survey>,
    pub sensors: BTreeMap<PathBuf, Readings>,
}

/// The last report on health, as far as hooks need it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HealthStatus {
    /// The briefing's line, when the mood calls for one.
    pub caution: Option<String>,
    /// Corrections and failures since the agent last drafted rules.
    pub unread: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Readings {
    /// A digest of the branch and of the user's own sensors, which the lines hold for.
    pub subject: String,
    pub at: Timestamp,
    pub lines: Vec<String>,
}

impl Snapshot {
    pub fn read(folders: &Folders, project: &str) -> Self {
        cache::read(&file(folders, project), 0).unwrap_or_default()
    }

    pub fn update(folders: &Folders, project: &str, change: impl FnOnce(&mut Self)) {
        // Without the lock, the worst outcome is that another writer's part is a round behind.
        let _lock = folders.lock(Lock::Cache(project), LOCK_PATIENCE);
        let earlier = Self::read(folders, project);
        let mut snapshot = earlier.clone();
        change(&mut snapshot);
        if snapshot != earlier {
            snapshot.surveys.retain(|root, _| root.exists());
            snapshot.sensors.retain(|root, _| root.exists());
            cache::write(&file(folders, project), &snapshot, 0);
        }
    }
}

fn file(folders: &Folders, project: &str) -> PathBuf {
    folders.cache.join("snapshots").join(project)
}
