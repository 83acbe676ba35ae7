//! What only one process may do at a time. Each lock is an empty file, held until its process ends.

use std::fs::File;
use std::io;
use std::time::Duration;

use crate::{Folders, files};

#[derive(Clone, Copy)]
pub enum Lock<'a> {
    Upkeep,
    History,
    Notes,
    Projects,
    Repair,
    Migration,
    Sync,
    Install,
    Model,
    Embedding,
    /// Briefing a session of this project.
    Start(&'a str),
    /// Weighing this project's evidence again, after its snapshot was lost.
    Evidence(&'a str),
    Sensors(&'a str),
    /// Copying all of a project's unsaved work, or dropping copies.
    CopyScan(&'a str),
    /// Copying a few of its files, or dropping copies.
    CopyFew(&'a str),
    /// Making the cache file of this name.
    Cache(&'a str),
}

impl Folders {
    /// The lock lasts as long as the returned file.
    pub fn lock(&self, lock: Lock<'_>, patience: Duration) -> io::Result<File> {
        let (kind, subject) = match lock {
            Lock::Upkeep => ("upkeep", ""),
            Lock::History => ("history", ""),
            Lock::Notes => ("notes", ""),
            Lock::Projects => ("projects", ""),
            Lock::Repair => ("repair", ""),
            Lock::Migration => ("migration", ""),
            Lock::Sync => ("sync", ""),
            Lock::Install => ("install", ""),
            Lock::Model => ("model", ""),
            Lock::Embedding => ("embedding", ""),
            Lock::Start(project) => ("start-", project),
            Lock::Evidence(project) => ("evidence-", project),
            Lock::Sensors(project) => ("sensors-", project),
            Lock::CopyScan(project) => ("copy-scan-", project),
            Lock::CopyFew(project) => ("copy-few-", project),
            Lock::Cache(name) => ("cache-", name),
        };
        files::lock(&self.data.join("locks").join(format!("{kind}{subject}")), patience)
    }
}
