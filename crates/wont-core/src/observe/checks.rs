//! What an event shows of checks: tests that ran, results that came by another way, and changes that void none.

use wont_shell::Command;
use wont_shell::git::Git;

use crate::claims::{Account, CheckKind, Claimed};
use crate::code::code_digest;
use crate::event::{
    CallResult, Edit, EventKind, Prior, Purpose, Replacement, StartSource, ToolAction,
};
use crate::judge::{EventAnalysis, Write};
use crate::layout::runs_tests;
use crate::outcome::{Failures, Outcome, reports_passed_tests};
use crate::session::Fact;
use crate::text::is_markdown;

const LONGEST_PROMPT_READ: usize = 2 << 10;
/// A tool of another program's with one of these in its name may run a check, or fetch its result.
const TOOL_WORDS: [&str; 11] = [
    "test",
    "lint",
    "build",
    "check",
    "diagnostic",
    "problem",
    "run",
    "exec",
    "output",
    "pipeline",
    "deploy",
];

/// A runner that is missing, or was called wrongly, has tested nothing.
const NEVER_STARTED: [&str; 11] = [
    "not found",
    "Missing script",
    "No module named pytest",
    "no tests ran",
    "No tests found",
    "No test files found",
    "no tests to run",
    "unrecognized arguments",
    "unexpected argument",
    "nknown option",
    "sage: ",
];
const LARGEST_FILE_DIGESTED: usize = 128 << 10;

pub(super) fn evidence(analysis: &EventAnalysis<'_>) -> Vec<Fact> {
    let mut facts = Vec::new();
    let of_passed_tests = tells_of_passed_tests(analysis);
    if of_passed_tests || may_tell_of_checks(analysis) {
        facts.push(Fact::Hearsay { of_passed_tests });
    }
    let makes_branch = |git: Git<'_>| git.switches_to().is_some() && git.arguments.words.is_empty();
    if matches!(analysis.event.kind, EventKind::After { .. })
        && analysis.script().commands.iter().filter_map(Git::read).any(makes_branch)
        && analysis.event.subagent.is_none()
        && analysis.event.branch != analysis.world.session().branch
    {
        facts.push(Fact::Branched);
    }
    facts
}

/// Whether the user, or the output of something that is no known run of tests, says that tests pass.
fn tells_of_passed_tests(analysis: &EventAnalysis<'_>) -> bool {
    match (&analysis.event.kind, analysis.action()) {
        (EventKind::Prompt { text }, _) => {
            // A long prompt is a plan, whose "tests pass" is a goal.
            let is_told = || {
                text.len() < LONGEST_PROMPT_READ
                    && Account::read(text)
                        .claims
                        .iter()
                        .any(|it| it.what == Claimed::Passes(CheckKind::Tests))
            };
            reports_passed_tests(text) || is_told()
        }
        (
            EventKind::After { result, .. },
            Some(ToolAction::Run { .. } | ToolAction::Other { .. }),
        ) => {
            !analysis.script().commands.iter().any(|it| runs_tests(&it.invocation))
                && reports_passed_tests(&result.output)
        }
        _ => false,
    }
}

fn may_tell_of_checks(analysis: &EventAnalysis<'_>) -> bool {
    let session = || analysis.world.session();
    match (&analysis.event.kind, analysis.action()) {
        (EventKind::Start { source: StartSource::Resume | StartSource::Fork }, _) => {
            session().prompts == 0
        }
        (EventKind::Compacted { .. }, _) => session().tool_calls == 0,
        (EventKind::Notice, _) => !session().evidence.has_subagent_calls,
        (EventKind::After { .. }, Some(ToolAction::Run { .. })) => analysis.obstacle().is_some(),
        (EventKind::After { call, .. }, Some(ToolAction::Other { .. })) => match analysis.purpose()
        {
            Purpose::Delegation => !session().evidence.has_subagent_calls,
            Purpose::Other => TOOL_WORDS.iter().any(|word| call.tool.to_lowercase().contains(word)),
            _ => false,
        },
        _ => false,
    }
}

/// The tests that failed, if the command at `index` ran the project's tests.
pub(super) fn tests_of(
    analysis: &EventAnalysis<'_>,
    index: usize,
    result: &CallResult,
) -> Option<Failures> {
    let (commands, outcome) = (&analysis.script().commands, analysis.outcomes()[index]);
    let is_test = |command: &Command| {
        runs_tests(&command.invocation) || analysis.world.config().is_test(&command.invocation)
    };
    let command = &commands[index];
    let is_own = is_test(command);
    // The command that a wrapper starts speaks for it.
    let is_wrapped = commands[index + 1..].iter().take(command.wraps).any(is_test);
    if is_wrapped
        || !(is_own || analysis.steps()[index].iter().any(|step| is_test(&step.command)))
        || !(command.remote.is_some() || analysis.world.place(&command.cwd).in_project)
    {
        return None;
    }
    if outcome != Outcome::Failed {
        return Some(Failures::default());
    }
    let whole = result.whole_output.as_ref().and_then(|file| analysis.world.read(file));
    let failures = Failures::read(whole.as_ref().unwrap_or(&result.output));
    // A task that does more may have failed at another step.

    let is_of_tests = is_own && !NEVER_STARTED.iter().any(|it| result.output.contains(it));
    (failures.count > 0 || is_of_tests).then_some(failures)
}

/// Digests of a file's code before and after an edit, or of the edited parts where the file is not at hand.
pub(super) fn code_around(analysis: &EventAnalysis<'_>, write: &Write) -> Option<[u64; 2]> {
    let Some(ToolAction::Change { files }) = analysis.action() else { return None };
    let (path, absolute) = (&write.place.path, write.place.absolute());
    let file = files
        .iter()
        .find(|file| files.len() == 1 || file.path == absolute)
        .filter(|_| !is_markdown(&absolute))?;
    let texts = match (&file.edit, &file.prior) {
        (Edit::Write(after), Prior::Text(before)) => [before.clone(), after.clone()],
        (Edit::Replace(replacements), _) => {
            let whole =
                analysis.world.read(&absolute).filter(|text| text.len() <= LARGEST_FILE_DIGESTED);
            let undo = |text: String, it: &Replacement| {
                let is_found = !it.new.is_empty() && (it.all || text.matches(&it.new).count() == 1);
                is_found.then(|| text.replace(&it.new, &it.old))
            };
            let parts = |part: fn(&Replacement) -> &str| {
                Vec::from_iter(replacements.iter().map(part)).join("\n")
            };
            match whole
                .clone()
                .and_then(|after| replacements.iter().rev().try_fold(after, undo))
                .zip(whole.clone())
            {
                Some((before, after)) => [before, after],
                None => {
                    let [old, new] = [parts(|it| &it.old), parts(|it| &it.new)]
                        .map(|text| code_digest(&text, path));
                    // The file as it stands still shows whether it is back at an earlier state.
                    let after =
                        whole.filter(|_| old != new).map_or(new, |text| code_digest(&text, path));
                    return Some([old, after]);
                }
            }
        }
        _ => return None,
    };
    texts
        .iter()
        .all(|text| text.len() <= LARGEST_FILE_DIGESTED)
        .then(|| texts.map(|text| code_digest(&text, path)))
}
