//! `leaves-worktree`: what an unattended run may not do.

use std::path::Path;

use wont_core::judge::{Breach, EventAnalysis, Subject};
use wont_shell::Command;

pub(super) fn check(subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Option<Vec<Breach>> {
    let world = analysis.world;
    let Some(worktree) = world.confinement() else { return Some(Vec::new()) };
    let is_outside = |path: &Path| {
        let path = world.resolve(path);
        // The user's own checkout may itself lie in the temp folder.
        let is_scratch = world.temp_folders().iter().any(|temp| path.starts_with(temp))
            && !world.place(&path).in_project;
        !path.starts_with(worktree) && !is_scratch
    };
    let detail = match subject {
        Subject::Write(write, _) if is_outside(&write.place.absolute()) => {
            format!("{} is outside {}.", write.place.absolute().display(), worktree.display())
        }
        Subject::Command(_, command) if publishes(command) => {
            "Nothing is pushed or published from this run.".to_owned()
        }
        Subject::Command(_, command)
            if super::changed_repository(command).is_some_and(|folder| is_outside(&folder)) =>
        {
            format!("That git command runs outside {}.", worktree.display())
        }
        _ => return Some(Vec::new()),
    };
    Some(vec![Breach::new(subject.target(), detail)])
}

fn publishes(command: &Command) -> bool {
    matches!(
        (command.invocation.program.as_str(), &command.invocation.words()[..]),
        ("git", ["push" | "send-pack", ..] | ["subtree" | "lfs", "push", ..])
            | ("jj", ["git", "push", ..])
            | (
                "gh" | "glab",
                ["pr" | "mr", "create" | "merge", ..]
                    | ["repo", "sync", ..]
                    | ["release", "create", ..]
            )
    )
}
