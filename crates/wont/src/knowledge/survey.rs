//! Holds the notes against the worktree. That takes git, so hooks only read what was last found.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use wont_core::knowledge::Survey;
use wont_core::note::{Card, Scope};
use wont_store::{files, git};

use super::baseline::Baseline;
use super::branches;
use super::tree::Tree;
use crate::app::App;

/// Another worktree or branch may still have the note that a baseline belongs to.
const UNUSED_BASELINES_KEPT_FOR: Duration = Duration::from_hours(60 * 24);

pub fn refresh(app: &App) {
    let catalog = app.notes.catalog();
    let cards: Vec<&Card> = catalog.cards.iter().filter(|card| rests_on_files(card)).collect();
    let mut surveyor = Surveyor::new(app, &cards, Survey::default());
    let used: HashSet<PathBuf> = cards.iter().filter_map(|card| surveyor.look_at(card)).collect();
    let made_on = catalog.cards.iter().filter_map(|card| card.decision.branch.as_deref());
    surveyor.survey.merged = branches::merged(&app.project.root, &made_on.collect::<BTreeSet<_>>());
    surveyor.finish();
    for entry in fs::read_dir(Baseline::folder(app)).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if !used.contains(&entry.path()) && age() > Some(UNUSED_BASELINES_KEPT_FOR) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// For a command that shows notes, where no job keeps the survey fresh.
pub fn catch_up(app: &App) {
    if !crate::app::runs_background_jobs() {
        refresh(app);
    }
}

/// Takes the note to be true of the code as it is now.
pub fn accept(app: &App, card: &Card) {
    let mut survey = app.notes.survey();
    survey.stale.remove(&*card.key());
    survey.due.retain(|(note, _)| *note != card.key());
    survey.merged.retain(|branch| {
        card.decision.branch.as_ref() != Some(branch)
            || card.decision.branch != app.project.branch()
    });
    let mut surveyor = Surveyor::new(app, &[card], survey);
    if let Some(file) = rests_on_files(card).then(|| Baseline::file(app, card)).flatten() {
        let mut baseline = Baseline::default();
        baseline.fill(card, &surveyor.now);
        baseline.write(&file);
        surveyor.look_at(card);
    }
    surveyor.finish();
}

/// Differs each time that a note is accepted against other code.
pub fn baseline_digest(app: &App, card: &Card) -> String {
    let baseline = Baseline::file(app, card).and_then(|file| fs::read(file).ok());
    files::digest(baseline.unwrap_or_default())
}

/// A global note is about no one project's files.
fn rests_on_files(card: &Card) -> bool {
    card.is_active()
        && matches!(card.scope, Scope::Project | Scope::Shared)
        && !(card.cites.is_empty() && card.decision.revisit.is_empty())
}

struct Surveyor<'a> {
    app: &'a App,
    now: Tree<'a>,
    past: HashMap<String, Tree<'a>>,
    survey: Survey,
}

impl<'a> Surveyor<'a> {
    fn new(app: &'a App, cards: &[&'a Card], survey: Survey) -> Self {
        Self { app, now: Tree::now(app, cards), past: HashMap::new(), survey }
    }

    /// Returns the file of the note's baseline.
    fn look_at(&mut self, card: &Card) -> Option<PathBuf> {
        let file = Baseline::file(self.app, card)?;
        let stored = Baseline::read(&file);
        let mut baseline = stored.clone().unwrap_or_default();
        if stored.is_none()
            && card.scope == Scope::Shared
            && let Some(commit) = last_commit(&self.app.project.root, &card.path)
        {
            let then =
                self.past.entry(commit.clone()).or_insert_with(|| Tree::at(self.app, commit));
            baseline.fill(card, then);
        }
        baseline.fill(card, &self.now);
        if stored.as_ref() != Some(&baseline) {
            baseline.write(&file);
        }
        let key = card.key().into_owned();
        self.survey
            .due
            .extend(baseline.due(card, &self.now).into_iter().map(|at| (key.clone(), at)));
        self.survey.stale.extend(baseline.doubt(card, &self.now).map(|why| (key, why)));
        Some(file)
    }

    fn finish(self) {
        if self.survey != self.app.notes.survey() {
            self.app.notes.set_survey(&self.survey);
        }
    }
}

/// The commit that gave a file the text that it has now.
fn last_commit(root: &Path, file: &Path) -> Option<String> {
    let about = |args: &[&str]| {
        git::query(root, &[&["--literal-pathspecs"], args, &["--", file.to_str()?]].concat())
    };
    about(&["status", "--porcelain"]).filter(String::is_empty)?;
    Some(about(&["rev-list", "-1", "HEAD"])?.trim().to_owned()).filter(|id| !id.is_empty())
}
