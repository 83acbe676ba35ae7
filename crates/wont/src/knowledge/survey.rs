//! Holds the notes against the worktree. That takes git, so hooks only read what was last found.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use wont_core::knowledge::Survey;
use wont_core::note::{Card, Scope};
use wont_store::{files, git};

use super::baseline::Baseline;
use super::tree::{Past, Tree};
use super::worktree::names;
use super::{branches, history};
use crate::app::App;

/// Another worktree or branch may still have the note that a baseline belongs to.
const UNUSED_BASELINES_KEPT_FOR: Duration = Duration::from_hours(60 * 24);

pub fn refresh(app: &App) {
    let catalog = app.notes.catalog();
    let cards: Vec<&Card> = catalog.cards.iter().filter(|card| rests_on_files(card)).collect();
    let filed: Vec<(&Card, PathBuf)> =
        cards.iter().filter_map(|card| Some((*card, Baseline::file(app, card)?))).collect();
    start_from_their_commits(app, &filed);
    let (now, mut survey) = (Tree::now(app, &cards), Survey::default());
    for (card, file) in &filed {
        let stored = Baseline::read(file);
        let mut baseline = stored.clone().unwrap_or_default();
        baseline.fill(card, &now);
        if stored.as_ref() != Some(&baseline) {
            baseline.write(file);
        }
        baseline.add_findings(card, &now, &mut survey);
    }
    let made_on = catalog.cards.iter().filter_map(|card| card.decision.branch.as_deref());
    let earlier = app.notes.survey();
    survey.branches = branches::fates(&app.project.root, made_on.collect(), &earlier.branches);
    if survey != earlier {
        app.notes.set_survey(&survey);
    }

    let used: HashSet<PathBuf> = filed.into_iter().map(|(_, file)| file).collect();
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
    let earlier = app.notes.survey();
    let mut survey = earlier.clone();
    survey.stale.remove(&*card.key());
    survey.due.retain(|(note, _)| *note != card.key());
    survey.branches.retain(|branch, _| {
        card.decision.branch.as_ref() != Some(branch)
            || card.decision.branch != app.project.branch()
    });
    if let Some(file) = rests_on_files(card).then(|| Baseline::file(app, card)).flatten() {
        let (now, mut baseline) = (Tree::now(app, &[card]), Baseline::default());
        baseline.fill(card, &now);
        baseline.write(&file);
        baseline.add_findings(card, &now, &mut survey);
    }
    if survey != earlier {
        app.notes.set_survey(&survey);
    }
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

/// A repository's note that is new to this machine was true of the code at its last commit.
fn start_from_their_commits(app: &App, filed: &[(&Card, PathBuf)]) {
    let mut new: HashMap<&Path, (&Card, &PathBuf)> = filed
        .iter()
        .filter(|(card, file)| card.scope == Scope::Shared && !file.exists())
        .map(|(card, file)| (&*card.path, (*card, file)))
        .collect();
    if new.is_empty() {
        return;
    }
    let root = &app.project.root;
    let status = ["status", "--porcelain", "-z", "--no-renames", "-uall", "--", ".wont"];
    for path in names(git::query(root, &status)).iter().filter_map(|line| line.get(3..)) {
        new.remove(&*root.join(path));
    }
    let past = Past::new(root);
    for commit in history::commits(root, &["--", ".wont"]).unwrap_or_default() {
        let then = Tree::at(app, &past, &commit.id);
        for (card, file) in commit.files.iter().filter_map(|path| new.remove(&*root.join(path))) {
            let mut baseline = Baseline::default();
            baseline.fill(card, &then);
            baseline.write(file);
        }
    }
}
