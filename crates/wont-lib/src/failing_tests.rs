//! Failing tests belong to the branch. The project's ledger names the sessions whose runs show which they are.

use wont_core::session::Failing;
use wont_store::files::digest;
use wont_store::ledger::{ProjectFact, ProjectState};

use crate::app::App;

pub const NOTE: &str = "failing-tests";

pub fn on_branch(app: &App, project: &ProjectState, branch: Option<&str>) -> Vec<Failing> {
    let testers = project.failing.get(&digest(branch.unwrap_or_default()));
    testers.map(|testers| after_sessions(app, testers, branch)).unwrap_or_default()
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
    Failing::after(sessions.iter().flat_map(|session| session.evidence.test_runs_on(branch)))
}
