//! What other sessions know, and this one may not: `failing-tests` and `other-session`.

use wont_core::claims::CheckKind;
use wont_core::judge::{Breach, EventAnalysis, Subject};
use wont_core::place::Place;
use wont_core::session::Session;
use wont_core::text::{ago, clip};
use wont_shell::git::Git;

use crate::verified::{Bearing, bearing_with_steps};

pub(super) fn failing_tests(
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> Option<Vec<Breach>> {
    let Subject::Command(_, command) = subject else { return Some(Vec::new()) };
    let (world, commands) = (analysis.world, &analysis.script().commands);
    let is_cleared = command.requires.iter().any(|&earlier| {
        let (invocation, steps) = (&commands[earlier].invocation, &analysis.steps()[earlier]);
        bearing_with_steps(CheckKind::Tests, invocation, steps, analysis) >= Bearing::Includes
    });
    if is_cleared || analysis.is_another_repository(&command.folder()) {
        return Some(Vec::new());
    }
    let own = world.branch(&command.folder()).filter(|name| !name.is_empty());
    let branch = match Git::read(command) {
        Some(git) if git.arguments.has("-d --delete --tags") => return Some(Vec::new()),
        Some(git) => match git.arguments.word(1).trim_start_matches('+').split(':').next() {
            Some("HEAD") | None => own,
            Some("") if git.arguments.words.len() < 2 => own,
            name => name.map(str::to_owned),
        },
        None => own,
    };
    let mut failing = world.failing_tests(branch.as_deref());
    let is_known = failing.iter().any(|it| !it.is_in_doubt) || failing.is_empty();
    failing.retain(|it| !it.is_in_doubt);
    let clock = analysis.clock();
    is_known.then(|| failing.iter().map(|it| Breach::new("push", it.to_sentence(&clock))).collect())
}

pub(super) fn other_session(
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> Option<Vec<Breach>> {
    let Subject::Write(write, _) = subject else { return Some(Vec::new()) };
    let (world, own) = (analysis.world, &write.place);
    if !own.in_project {
        return Some(Vec::new());
    }
    // Work that this branch has, or that reads the same there, is in nobody's way.
    let is_merged = |theirs: &Place| {
        let last = || world.git(&theirs.root, &["rev-list", "-1", "HEAD", "--", &theirs.path]);
        world.uncommitted(&theirs.root, &[&theirs.path]).is_some_and(|files| files.is_empty())
            && last().is_some_and(|id| {
                world.git(&own.root, &["merge-base", "--is-ancestor", id.trim(), "HEAD"]).is_some()
            })
    };
    let differs = |theirs: &Place| match theirs.root == own.root {
        true => world.uncommitted(&own.root, &[&own.path]).is_none_or(|files| !files.is_empty()),
        false => {
            world.worktree(&theirs.root).is_some()
                && world.digest(&theirs.absolute()) != world.digest(&own.absolute())
                && !is_merged(theirs)
        }
    };
    let breach = |(_, other): &(String, Session)| {
        let theirs = other.written.keys().find(|it| it.path == own.path && differs(it))?;
        let branch = world.branch(&theirs.root).filter(|name| !name.is_empty());
        let branch =
            branch.map(|name| format!(" on the branch {}", clip(&name, 60))).unwrap_or_default();
        let place = if theirs.root == own.root {
            "in this worktree".to_owned()
        } else {
            format!("in {}", theirs.root.display())
        };
        let time = ago(other.last_active?, analysis.event.at);
        let detail =
            format!("A session{branch}, {place}, has changed {}; it was active {time}.", own.path);
        Some(Breach::new(own.name(), detail))
    };
    Some(world.other_sessions(&analysis.event.session)?.iter().filter_map(breach).collect())
}
