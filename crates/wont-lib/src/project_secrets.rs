//! Finds the values of a project's `.env` files and of the environment in what is about to be stored.
//!
//! Such a value may stand bare, where neither its form nor a name gives it away.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use wont_core::judge::EventAnalysis;
use wont_core::redacted::{Redact, Redacted};
use wont_core::secrets::{Credentials, SecretHashes, is_credential_file};
use wont_core::text::slashed;
use wont_guards::{credentials_near, credentials_of_call, project_credentials};
use wont_shell::toolchains::is_cache;

use crate::app::App;
use crate::live::LiveWorld;

/// The search for `.env` files goes level by level, and ends after so many folders.
const MOST_FOLDERS: usize = 300;
const DEEPEST_FOLDER: usize = 5;

pub struct ProjectSecrets(Credentials);

impl ProjectSecrets {
    /// Searches the project's folders for them.
    pub fn of(app: &App) -> Self {
        Self(project_credentials(&LiveWorld::new(app), &credential_files(&app.project.root)))
    }

    /// For a hook, which has no time to search. What it misses is hidden when its ledger goes into history.
    pub fn at_hand(app: &App) -> Self {
        Self(credentials_near(&LiveWorld::new(app), &app.cwd))
    }

    /// For a call that a guard may have stopped for one of them.
    pub fn of_call(analysis: &EventAnalysis<'_>) -> Self {
        Self(credentials_of_call(analysis))
    }

    pub fn held_by(&self, value: &mut impl Redact) -> Vec<&str> {
        let mut held = Vec::new();
        value.each_text(&mut |text| {
            held.extend(self.0.bare_ones_in(text).map(|it| it.value.as_str()))
        });
        held
    }

    /// Adds those that stand in `value` to what a session has `seen`, and returns whether there were any.
    pub fn learn(&self, value: &mut impl Redact, seen: &mut SecretHashes) -> bool {
        let held = self.held_by(value);
        held.iter().for_each(|secret| seen.add(secret));
        !held.is_empty()
    }

    pub fn redact(&self, mut text: String) -> Redacted<String> {
        let mut seen = SecretHashes::default();
        self.learn(&mut text, &mut seen);
        Redacted::in_session(text, &mut seen)
    }
}

/// The secrets of each project that past sessions took place in, read once.
pub struct ByFolder<'a> {
    app: &'a App,
    read: Mutex<HashMap<PathBuf, Arc<ProjectSecrets>>>,
}

impl<'a> ByFolder<'a> {
    pub fn new(app: &'a App) -> Self {
        Self { app, read: Mutex::default() }
    }

    pub fn around(&self, folder: &Path) -> Arc<ProjectSecrets> {
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(secrets) = read.get(folder) {
            return secrets.clone();
        }
        // A folder that is gone is not registered as a project for this.
        let other = (folder.is_absolute() && folder.is_dir()).then(|| self.app.in_folder(folder));
        let secrets = Arc::new(ProjectSecrets::of(other.as_ref().unwrap_or(self.app)));
        read.entry(folder.to_owned()).or_insert(secrets).clone()
    }
}

/// From the root. Git cannot be asked, since it would list every file of the ignored folders too.
fn credential_files(root: &Path) -> Vec<String> {
    let (mut files, mut waiting) = (Vec::new(), VecDeque::from([PathBuf::new()]));
    for _ in 0..MOST_FOLDERS {
        let Some(folder) = waiting.pop_front() else { break };
        for entry in fs::read_dir(root.join(&folder)).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.extend(is_credential_file(&name).then(|| slashed(&folder.join(&name))));
            } else if name != ".git" && !is_cache(&name) && folder.iter().count() < DEEPEST_FOLDER {
                waiting.push_back(folder.join(name));
            }
        }
    }
    files
}
