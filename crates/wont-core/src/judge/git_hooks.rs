//! A project's git hooks run checks that no call shows.

use wont_shell::git::Git;

use super::{EventAnalysis, Subject};
use crate::rule::RunPattern;

const HOOK_FILES: &str = ".husky/pre-commit .husky/pre-push .githooks/pre-commit .githooks/pre-push \
    .git/hooks/pre-commit .git/hooks/pre-push lefthook.yml .lefthook.yml .pre-commit-config.yaml prek.toml hk.pkl";

/// Whether a hook may run the command for this very call, or did for a commit since the last edit. Hooks need not be
/// installed, so this is never a pass.
pub(super) fn may_run(
    pattern: &RunPattern,
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> bool {
    let (world, session) = (analysis.world, analysis.world.session());
    let starts_hooks = match subject {
        Subject::Command(_, command) => Git::read(command).is_some(),
        other => matches!(other, Subject::Commit(_)),
    };
    let last_edit = session.written.values().max();
    let was_committed = session.commits.last().is_some_and(|it| Some(&it.step) >= last_edit);
    let name = match pattern {
        RunPattern::Command(it) => {
            let words = it.invocation().words();
            words
                .into_iter()
                .rfind(|word| word.starts_with(char::is_alphabetic))
                .unwrap_or(it.program())
        }
        RunPattern::Tests | RunPattern::Any => "test",
    };
    let mut hooks =
        HOOK_FILES.split_whitespace().filter_map(|file| world.task_file(&world.root().join(file)));
    (starts_hooks || was_committed) && hooks.any(|text| text.contains(name))
}
