//! Holds the notes against the worktree. That takes git, so hooks only read what was last found.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

use wont_core::knowledge::Survey;
use wont_core::note::{Card, Scope};
use wont_git::Fate;
use wont_store::files;
use wont_store::ledger::{Baseline, BaselineLedger, Baselines, ProjectFact};
use wont_store::log::OrLog;

use super::baseline;
use super::tree::{Past, Tree};
use crate::app::App;

pub fn refresh(app: &App) {
    let catalog = app.notes.catalog();
    let cards: Vec<&Card> = catalog.cards.iter().filter(|card| rests_on_files(card)).collect();
    let claims: Vec<(&Card, String)> =
        cards.iter().filter_map(|card| Some((*card, baseline::claim_of(app, card)?))).collect();
    let stored = ledger(app).state();
    let mut from_commits = baselines_at_their_commits(app, &claims, &stored);
    let (now, mut survey, mut changed) = (Tree::now(app, &cards), Survey::default(), Vec::new());
    for (card, claim) in claims {
        let earlier = stored.get(&claim);
        let mut baseline =
            earlier.cloned().or_else(|| from_commits.remove(&claim)).unwrap_or_default();
        baseline::fill(&mut baseline, card, &now);
        baseline::add_findings(&baseline, card, &now, &mut survey);
        if earlier != Some(&baseline) {
            changed.push((claim, baseline));
        }
    }
    ledger(app).append(&changed).or_log("keep the notes' baselines");
    let made_on = catalog.cards.iter().filter_map(|card| card.decision.branch.as_deref());
    let made_on: BTreeSet<&str> = made_on.collect();
    survey.merged_branches = merged_among(app, &made_on);
    survey.has_unmerged_branches = survey.merged_branches.len() < made_on.len();
    app.notes.set_survey(survey);
}

/// A start must not call a branch unmerged that the user has merged since the last one.
pub fn refresh_if_merged(app: &App) {
    if let Some(worktree) = &app.project.worktree
        && app.notes.survey().has_unmerged_branches
        && wont_git::has_main_line_moved(
            worktree,
            app.project_ledger().state().last_start.unwrap_or_default(),
        )
    {
        refresh(app);
    }
}

/// Takes the note to be true of the code as it is now.
pub fn accept(app: &App, card: &Card) {
    let mut survey = app.notes.survey();
    survey.stale.remove(&*card.key());
    survey.due.retain(|(note, _)| *note != card.key());
    // A branch that has a new decision is open again.
    if let Some(branch) = &card.decision.branch
        && card.decision.branch == app.project.branch()
    {
        survey.merged_branches.remove(branch);
        survey.has_unmerged_branches = true;
        app.record(&[ProjectFact::BranchClosed { branch: files::digest(branch), fate: None }]);
    }
    if rests_on_files(card)
        && let Some(claim) = baseline::claim_of(app, card)
    {
        let (now, mut baseline) = (Tree::now(app, &[card]), Baseline::default());
        baseline::fill(&mut baseline, card, &now);
        baseline::add_findings(&baseline, card, &now, &mut survey);
        ledger(app).append(&[(claim, baseline)]).or_log("keep a note's baseline");
    }
    app.notes.set_survey(survey);
}

/// Gives for a note a digest that differs each time that it is accepted against other code.
pub fn baseline_digests(app: &App) -> impl Fn(&Card) -> String {
    let baselines = LazyCell::new(|| ledger(app).state());
    move |card| {
        let baseline = baseline::claim_of(app, card).and_then(|claim| baselines.get(&claim));
        files::digest(
            baseline.and_then(|baseline| serde_json::to_vec(baseline).ok()).unwrap_or_default(),
        )
    }
}

fn ledger(app: &App) -> BaselineLedger {
    BaselineLedger::new(&app.folders, &app.project.id)
}

/// What becomes of a branch is recorded, since git's reflog forgets it.
fn merged_among(app: &App, branches: &BTreeSet<&str>) -> BTreeSet<String> {
    if branches.is_empty() {
        return BTreeSet::new();
    }
    let recorded = app.project_ledger().state().fates;
    let known = |branch: &str| recorded.get(&files::digest(branch)).copied();
    let fates = wont_git::fates(&app.project.root, branches, known);
    let mut changes = Vec::new();
    for &branch in branches {
        let fate = fates.get(branch).copied();
        if fate != known(branch) {
            changes.push(ProjectFact::BranchClosed { branch: files::digest(branch), fate });
        }
    }
    app.record(&changes);
    fates.into_iter().filter(|(_, fate)| *fate == Fate::Merged).map(|(branch, _)| branch).collect()
}

/// A global note is about no one project's files.
fn rests_on_files(card: &Card) -> bool {
    card.is_active()
        && matches!(card.scope, Scope::Project | Scope::Shared)
        && !(card.cites.is_empty() && card.decision.revisit.is_empty())
}

/// A repository's note that is new to this machine was true of the code at its last commit.
fn baselines_at_their_commits(
    app: &App,
    claims: &[(&Card, String)],
    stored: &Baselines,
) -> Baselines {
    let (mut new, mut baselines) = (HashMap::new(), Baselines::new());
    for (card, claim) in claims {
        if card.scope == Scope::Shared && !stored.contains_key(claim) {
            new.insert(&*card.path, (*card, claim));
        }
    }
    if new.is_empty() {
        return baselines;
    }
    let root = &app.project.root;
    for changed in wont_git::status(root, &[".wont"]).unwrap_or_default() {
        new.remove(&*root.join(changed.path));
    }
    let past = Past::new(root);
    for commit in wont_git::log_with_files(root, &["--", ".wont"]).unwrap_or_default() {
        let then = Tree::at(app, &past, &commit.id);
        for (card, claim) in commit.files.iter().filter_map(|path| new.remove(&*root.join(path))) {
            let mut baseline = Baseline::default();
            baseline::fill(&mut baseline, card, &then);
            baselines.insert(claim.clone(), baseline);
        }
    }
    baselines
}
