//! What an event shows of checks: tests that ran, results that came by another way, and changes that void none.

use wont_shell::Command;
use wont_shell::git::Git;

use crate::claims::Report;
use crate::event::{CallResult, Edit, EventKind, Purpose, StartSource, ToolAction};
use crate::judge::{EventAnalysis, Write};
use crate::layout::runs_tests;
use crate::machine::digest_of;
use crate::outcome::{Failures, Outcome, reports_passed_tests};
use crate::session::Fact;
use crate::text::code_lines;

const LONGEST_PROMPT_READ: usize = 8 << 10;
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

pub(super) fn evidence(analysis: &EventAnalysis<'_>) -> Vec<Fact> {
    let mut facts = Vec::new();
    if is_hearsay(analysis) {
        facts.push(Fact::Hearsay);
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

fn is_hearsay(analysis: &EventAnalysis<'_>) -> bool {
    let session = || analysis.world.session();
    match &analysis.event.kind {
        EventKind::Start { source: StartSource::Resume | StartSource::Fork } => {
            session().prompts == 0
        }
        EventKind::Compacted { .. } => session().tool_calls == 0,
        EventKind::Notice => !session().evidence.has_subagent_calls,
        EventKind::Prompt { text } => {
            let start = &text[..text.floor_char_boundary(LONGEST_PROMPT_READ)];
            reports_passed_tests(text) || !Report::read(start).claims.is_empty()
        }
        EventKind::After { call, result } => match analysis.action() {
            Some(ToolAction::Run { .. }) => {
                let commands = &analysis.script().commands;
                analysis.obstacle().is_some()
                    || (!commands.iter().any(|it| runs_tests(&it.invocation))
                        && reports_passed_tests(&result.output))
            }
            Some(ToolAction::Other { .. }) => match analysis.purpose() {
                Purpose::Delegation | Purpose::Skill { .. } => {
                    reports_passed_tests(&result.output)
                        || (analysis.purpose() == Purpose::Delegation
                            && !session().evidence.has_subagent_calls)
                }
                Purpose::Other => {
                    TOOL_WORDS.iter().any(|word| call.tool.to_lowercase().contains(word))
                }
                _ => false,
            },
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
        || !analysis.world.place(&command.cwd).in_project
        || is_on_stashed_work(&commands[..index])
    {
        return None;
    }
    if outcome != Outcome::Failed {
        return Some(Failures::default());
    }
    let whole = result.whole_output.as_ref().and_then(|file| analysis.world.read(file));
    let failures = Failures::read(whole.as_ref().unwrap_or(&result.output));
    // A task that does more may have failed at another step, and a runner that is missing has tested nothing.
    let never_started =
        ["command not found", ": not found", "Missing script", "No module named pytest"];
    let is_of_tests = is_own && !never_started.iter().any(|it| result.output.contains(it));
    (failures.count > 0 || is_of_tests).then_some(failures)
}

/// `git stash && pytest; git stash pop` shows how things stood before the work.
fn is_on_stashed_work(earlier: &[Command]) -> bool {
    let last = earlier.iter().filter_map(Git::read).rfind(|git| git.subcommand == "stash");
    last.is_some_and(|git| matches!(git.arguments.word(0), "" | "push" | "save"))
}

/// Whether an edit changes only comments, and what a formatter would.
pub(super) fn is_cosmetic(analysis: &EventAnalysis<'_>, write: &Write) -> bool {
    let Some(ToolAction::Change { files }) = analysis.action() else { return false };
    let is_same = |old: &str, new: &str| {
        let [old, new] =
            [old, new].map(|text| String::from_iter(code_lines(text, &write.place.path)));
        digest_of(old.as_bytes()) == digest_of(new.as_bytes())
    };
    let own = files.iter().find(|file| files.len() == 1 || file.path == write.place.absolute());
    own.is_some_and(|file| match &file.edit {
        Edit::Replace(replacements) => replacements.iter().all(|it| is_same(&it.old, &it.new)),
        _ => false,
    })
}
