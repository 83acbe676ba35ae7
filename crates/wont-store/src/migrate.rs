//! Brings a data folder of format 1 up to date. No other module knows that layout.
//!
//! The database has migrations of its own. Each step here can be done twice, and the mark comes last.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Deserialize;
use wont_core::advice::topics;
use wont_git::Fate;

use crate::ledger::{self, BaselineLedger, ProjectFact, ProjectLedger, Worker};
use crate::{Folders, Lock, Project, cache, files, last_run};

const MARK: &str = "format";
const FORMAT: &str = "2";
const LOCK_PATIENCE: Duration = Duration::from_secs(3);
const OLD_LOCKS: [&str; 7] = ["ingest", "installed", "job", "memory", "projects", "repair", "sync"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Visits {
    unsettled: Vec<(String, Option<u32>)>,
    last_start: Option<Timestamp>,
    opened: Option<(Date, bool)>,
    last_review: Option<Timestamp>,
    sessions_since_review: usize,
    sources: BTreeSet<String>,
}

/// The stale notes, the due decisions, and what became of each branch.
type Survey = (BTreeMap<String, String>, BTreeSet<(String, usize)>, BTreeMap<String, Fate>);

/// For `install`: until then the hooks may be an older binary's, which goes on writing format 1.
pub fn run_again(folders: &Folders) -> io::Result<()> {
    files::remove_file(&folders.data.join(MARK))?;
    run(folders)
}

pub fn run(folders: &Folders) -> io::Result<()> {
    let mark = folders.data.join(MARK);
    if mark.exists() || !folders.data.exists() {
        return Ok(());
    }
    let _lock = folders.lock(Lock::Migration, LOCK_PATIENCE)?;
    if mark.exists() {
        return Ok(());
    }
    // A new installation has none of these, and other hooks may be filling its cache just now.
    let is_old =
        OLD_LOCKS.iter().any(|name| folders.data.join(name).with_extension("lock").exists());
    for project in ledger::projects(folders) {
        migrate_project(folders, &project)?;
    }
    if is_old {
        cache::clear(folders)?;
    }
    for name in OLD_LOCKS {
        files::remove_file(&folders.data.join(name).with_extension("lock"))?;
    }
    fs::write(&mark, FORMAT).map_err(files::at("write", &mark))
}

fn migrate_project(folders: &Folders, project: &str) -> io::Result<()> {
    let folder = folders.ledgers().join(project);
    let mut facts = visits(&folder.join("visits.json"));
    facts.extend(workers(&folder.join("branches")));
    facts.extend(fates(folders, project));
    for (question, sessions) in entries(&folder.join("approvals")) {
        for (session, _) in entries(&sessions) {
            facts.push(ProjectFact::Approved { question: question.clone(), session });
        }
    }
    let knowledge = folder.join("knowledge");
    for (topic, mark) in entries(&knowledge.join("raised")) {
        facts.push(said(&topic, files::read_text(&mark)?, Timestamp::UNIX_EPOCH));
    }
    if knowledge.join("init-offered").exists() {
        facts.push(said(topics::INIT, String::new(), Timestamp::UNIX_EPOCH));
    }
    let [observed, offered] = ["observed", "offered"].map(|what| format!("{what}-{project}"));
    if let Some(until) = last_run::last(folders, &observed) {
        facts.push(ProjectFact::SetbacksRead { until });
    }
    ProjectLedger::new(folders, project).append(&facts)?;

    let mut baselines = Vec::new();
    for (claim, file) in entries(&knowledge.join("baselines")) {
        if let Ok(Some(baseline)) = files::read_json_if_there(&file) {
            baselines.push((claim, baseline));
        }
    }
    BaselineLedger::new(folders, project).append(&baselines)?;

    for (name, path) in entries(&folder) {
        if ["visits.json", "branches", "approvals", "knowledge"].contains(&&*name)
            || name.ends_with(".state")
        {
            files::remove(&path)?;
        }
    }
    files::remove_file(&folders.last_runs().join(observed))?;
    files::remove_file(&folders.last_runs().join(offered))
}

fn visits(file: &Path) -> Vec<ProjectFact> {
    let Ok(Some(visits)) = files::read_json_if_there::<Visits>(file) else { return Vec::new() };
    let mut facts = Vec::new();
    if let Some(at) = visits.last_review {
        facts.push(said(topics::DEEP_REVIEW, String::new(), at));
    }
    if let Some(at) = visits.last_start {
        let new_sessions = visits.sessions_since_review;
        facts.push(ProjectFact::Started { session: String::new(), client: None, at, new_sessions });
        facts.push(ProjectFact::Settled { session: String::new() });
        for (session, client) in visits.unsettled {
            facts.push(ProjectFact::Started { session, client, at, new_sessions: 0 });
        }
    }
    if let Some((day, was_attended)) = visits.opened {
        facts.push(ProjectFact::Opened { day, was_attended });
    }
    facts.extend(visits.sources.into_iter().map(|line| ProjectFact::SawSource { line }));
    facts
}

/// A folder a branch held a file for each session that worked on it, with the client's process.
fn workers(branches: &Path) -> impl Iterator<Item = ProjectFact> {
    let mut dated = Vec::new();
    for (branch, sessions) in entries(branches) {
        for (session, mark) in entries(&sessions) {
            let client = fs::read_to_string(&mark).ok().and_then(|process| process.parse().ok());
            let modified = mark.metadata().map_or(0, |metadata| files::modified(&metadata));
            dated.push((modified, Worker { session, branch: branch.clone(), client }));
        }
    }
    dated.sort_by_key(|(modified, _)| *modified);
    dated.into_iter().map(|(_, worker)| ProjectFact::Worked(worker))
}

/// These were kept in the cache alone, though git's reflog forgets them.
fn fates(folders: &Folders, project: &str) -> Vec<ProjectFact> {
    let project = Project { id: project.to_owned(), root: PathBuf::new(), worktree: None };
    let mut facts = Vec::new();
    for root in project.paths(folders) {
        let name = files::digest(root.as_os_str().as_encoded_bytes());
        let bytes = fs::read(folders.cache.join("notes").join(name).with_extension("survey"));
        let (.., fates): Survey =
            postcard::from_bytes(&bytes.unwrap_or_default()).unwrap_or_default();
        for (branch, fate) in fates {
            facts.push(ProjectFact::BranchClosed {
                branch: files::digest(branch),
                fate: Some(fate),
            });
        }
    }
    facts
}

fn said(topic: &str, session: String, at: Timestamp) -> ProjectFact {
    ProjectFact::Said { topic: topic.to_owned(), value: String::new(), session, at }
}

fn entries(folder: &Path) -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path())).collect()
}
