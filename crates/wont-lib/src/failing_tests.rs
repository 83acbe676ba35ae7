//! Failing tests belong to the branch. The project's ledger names the sessions whose runs show which they are.

use std::collections::BTreeSet;

use wont_core::event::Event;
use wont_core::session::{Fact, Failing};
use wont_store::files::digest;
use wont_store::ledger::{ProjectFact, ProjectState};

use crate::app::App;

pub const NOTE: &str = "failing-tests";

pub fn on_branch(app: &App, project: &ProjectState, branch: Option<&str>) -> Vec<Failing> {
    let testers = project.failing.get(&digest(branch.unwrap_or_default()));
    testers.map(|testers| after_sessions(app, testers, branch)).unwrap_or_default()
}

/// The branches of whose tests an event's facts say something.
pub fn branches_tested(facts: &[Fact], event: &Event) -> BTreeSet<Option<String>> {
    let branch_of = |fact: &Fact| match fact {
        Fact::Ran { tests: Some(_), branch, .. } => Some(branch.clone().or(event.branch.clone())),
        Fact::Branched | Fact::Hearsay { of_passed_tests: true } => Some(event.branch.clone()),
        _ => None,
    };
    facts.iter().filter_map(branch_of).collect()
}

/// A new branch has nothing to do with an earlier one of its name.
pub fn forget(app: &App, branch: Option<&str>) {
    app.record(&[ProjectFact::TestsPassed { branch: digest(branch.unwrap_or_default()) }]);
}

/// Follows a session's run of tests, once that is in its ledger.
pub fn follow(app: &App, project: &ProjectState, session: &str, branch: Option<&str>) {
    let key = digest(branch.unwrap_or_default());
    let mut testers = project.failing.get(&key).cloned().unwrap_or_default();
    let was_failing = !testers.is_empty();
    let is_new = !testers.iter().any(|id| id == session);
    if is_new {
        testers.push(session.to_owned());
    }
    match (after_sessions(app, &testers, branch).is_empty(), was_failing) {
        (true, true) => app.record(&[ProjectFact::TestsPassed { branch: key }]),
        (false, _) if is_new => {
            app.record(&[ProjectFact::Tested { session: session.to_owned(), branch: key }])
        }
        _ => {}
    }
}

fn after_sessions(app: &App, ids: &[String], branch: Option<&str>) -> Vec<Failing> {
    let sessions = Vec::from_iter(ids.iter().map(|id| app.ledger(id).peek()));
    let mut failing =
        Failing::after(sessions.iter().flat_map(|session| session.evidence.test_runs_on(branch)));
    let written = || sessions.iter().flat_map(|session| session.written.keys());
    let is_deleted = |file: &str| {
        written().any(|it| it.path.ends_with(file) && it.root.exists() && !it.absolute().exists())
    };
    failing.retain_mut(|it| it.keep_existing(is_deleted));
    failing
}
