//! Ways in which a needed command may have run that no call shows. None of them is ever a pass.

use wont_shell::git::Git;

use super::session_changes::Moment;
use super::{EventAnalysis, Subject};
use crate::outcome::Outcome;
use crate::rule::RunPattern;
use crate::session::Run;
use crate::world::World;

const HOOK_FILES: &str = ".husky/pre-commit .husky/pre-push .githooks/pre-commit .githooks/pre-push \
    .git/hooks/pre-commit .git/hooks/pre-push lefthook.yml .lefthook.yml .pre-commit-config.yaml prek.toml hk.pkl";

/// `changed` is when the last change was made that calls for the command.
pub(super) fn may_have_run(
    pattern: &RunPattern,
    changed: Option<Moment>,
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> bool {
    let (world, session) = (analysis.world, analysis.world.session());
    let is_later = |step| Some(Moment::Recorded(step)) >= changed;
    let (program, name) = match pattern {
        RunPattern::Command(it) => {
            let mut words = it.invocation().words().into_iter();
            let last = words.rfind(|word| word.starts_with(char::is_alphabetic));
            (it.program(), last.unwrap_or(it.program()))
        }
        RunPattern::Tests | RunPattern::Any => ("", "test"),
    };
    // A wrapper that is not known holds the command's words, and so does a sibling such as `lint:fix`.
    let resembles = |run: &Run| {
        let mut words = run.invocation.args.iter().chain([&run.invocation.program]);
        run.outcome != Outcome::Failed
            && !pattern.matches(&run.invocation)
            && words.clone().any(|word| word == program)
            && words.any(|word| word.starts_with(name))
    };
    if session.runs.iter().rev().take_while(|run| is_later(run.step)).any(resembles) {
        return true;
    }
    let starts_hooks = match subject {
        Subject::Command(_, command) => Git::read(command).is_some(),
        other => matches!(other, Subject::Commit(_)),
    };
    let was_committed = session.commits.last().is_some_and(|commit| is_later(commit.step));
    (starts_hooks || was_committed) && git_hooks(world).any(|text| text.contains(name))
}

/// The texts that say what a commit or a push runs by itself.
pub fn git_hooks(world: &dyn World) -> impl Iterator<Item = String> {
    HOOK_FILES.split_whitespace().filter_map(|file| world.task_file(&world.root().join(file)))
}
