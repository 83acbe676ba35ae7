//! The facts that an event adds to its session, whatever any rule says of it.

mod checks;

use wont_shell::Invocation;

use crate::event::{
    CallResult, CallStatus, Event, EventKind, Purpose, StartSource, ToolAction, ToolCall,
};
use crate::judge::{EventAnalysis, Write};
use crate::outcome::Outcome;
use crate::secrets::redact;
use crate::session::{Entry, Fact, is_plumbing, saved, wrap_up};
use crate::text::excerpt;
use crate::wishes::{Wish, offers_to_drop_tests};
use crate::world::DetachedWorld;

/// A longer argument is a message or a script, which no pattern names.
const LONGEST_ARGUMENT: usize = 200;
pub const SUBJECT_BYTES: usize = 100;
const MOST_ARGUMENTS: usize = 40;
/// A shorter prompt steers ("yes, go on") and does not say what the work is.
const FEWEST_TASK_WORDS: usize = 4;

pub fn observe(analysis: &EventAnalysis<'_>) -> Vec<Fact> {
    let mut facts = writes_elsewhere(analysis);
    facts.extend(deeds(analysis));
    facts.extend(analysis.guards.iter().flat_map(|guards| guards.hazards(analysis)));
    facts.extend(checks::evidence(analysis));
    if !reports_own_refusal(analysis) {
        facts.extend(crate::session::Setback::of(&analysis.event.kind).map(Fact::Setback));
    }
    facts
}

/// A client may report a result for a call that Wont refused, which has been counted already.
fn reports_own_refusal(analysis: &EventAnalysis<'_>) -> bool {
    matches!(&analysis.event.kind, EventKind::After { call, result }
        if result.status == CallStatus::Blocked && analysis.world.session().turn.refused.contains(&call.id))
}

fn writes_elsewhere(analysis: &EventAnalysis<'_>) -> Vec<Fact> {
    let EventKind::After { result, .. } = &analysis.event.kind else { return Vec::new() };
    if !matches!(result.status, CallStatus::Succeeded | CallStatus::Unreported) {
        return Vec::new();
    }
    let places = analysis.writes().iter().map(|write| &write.place);
    let elsewhere = places.filter(|place| {
        !place.in_project && (place.is_in_a_worktree() || place.from_home.is_some())
    });
    elsewhere.map(|place| Fact::WroteElsewhere { file: place.absolute() }).collect()
}

fn deeds(analysis: &EventAnalysis<'_>) -> Vec<Fact> {
    match &analysis.event.kind {
        EventKind::Start { source: StartSource::Compact | StartSource::Clear } => {
            vec![Fact::Started, Fact::Forgot]
        }
        EventKind::Start { .. } => vec![Fact::Started],
        EventKind::SubagentStart { role } => vec![Fact::SubagentStarted { role: role.clone() }],
        EventKind::SubagentStop => vec![Fact::SubagentStopped],
        EventKind::Prompt { text } => {
            // A secret that the excerpt cuts in half would go unrecognised.
            let mut text = text.clone();
            analysis.world.session().secrets.hide(&mut text);
            let mut facts = prompted(&text);
            let was_offered = analysis.world.session().was_offered_to_drop_tests;
            facts.extend(Wish::all_in(&text, was_offered).into_iter().map(Fact::Wished));
            facts
        }
        EventKind::BatchEnd { rejected } if !rejected.is_empty() => {
            vec![Fact::Heard, Fact::Declined]
        }
        EventKind::Interrupt => vec![Fact::Declined],
        EventKind::Stop { reply, .. } if offers_to_drop_tests(reply) => {
            vec![Fact::Heard, Fact::OfferedToDropTests]
        }
        EventKind::Notice | EventKind::BatchEnd { .. } | EventKind::Stop { .. } => {
            vec![Fact::Heard]
        }
        EventKind::Compacting => vec![Fact::Forgot],
        EventKind::End => vec![Fact::Ended],
        EventKind::After { call, result } => called(analysis, call, result),
        EventKind::Before { .. } => Vec::from_iter(ownership(analysis)),
        EventKind::Reply { .. } | EventKind::Compacted { .. } => Vec::new(),
    }
}

/// Whether a prompt says what the work is.
pub fn names_work(prompt: &str) -> bool {
    prompt.split_whitespace().nth(FEWEST_TASK_WORDS - 1).is_some() && !wrap_up::is_wrap_up(prompt)
}

fn prompted(text: &str) -> Vec<Fact> {
    let wraps_up = wrap_up::is_wrap_up(text);
    let excerpt = if names_work(text) { excerpt(&redact(text), 140) } else { String::new() };
    let mut facts = vec![Fact::Heard, Fact::Prompted { excerpt }];
    facts.extend(wraps_up.then_some(Fact::WrappingUp));
    facts
}

/// A plan is no work on the project. A repository can name any folder for plans, so rules hold
/// there all the same, and a file that the session did not make is no plan.
fn is_plan(analysis: &EventAnalysis<'_>, write: &Write) -> bool {
    let file = write.place.absolute();
    analysis.world.is_in_plans_folder(&file)
        && (write.was_absent() || analysis.world.session().has_made(&file))
}

fn called(analysis: &EventAnalysis<'_>, call: &ToolCall, result: &CallResult) -> Vec<Fact> {
    if result.status.never_ran() {
        return Vec::new();
    }
    let mut facts = vec![Fact::Called { call: call.id.clone() }];
    facts.extend(result.background.clone().map(|task| Fact::Backgrounded { task }));
    let argument = |input: &str, key: &str| {
        let input: serde_json::Value = serde_json::from_str(input).ok()?;
        input.get(key)?.as_str().map(str::to_owned)
    };
    if analysis.changes_only_hosted_files() {
        return facts;
    }
    match analysis.action().unwrap_or(&call.action) {
        ToolAction::Run { .. } => facts.extend(ran(analysis, result)),
        _ if result.status == CallStatus::Failed => return facts,
        ToolAction::Change { .. } => {
            for write in analysis.writes() {
                if write.place.in_project && !is_plan(analysis, write) {
                    let code = checks::code_around(analysis, write);
                    facts.push(Fact::Wrote { place: write.place.clone(), during: None, code });
                }
            }
        }
        ToolAction::Own { input } => {
            if call.tool.ends_with("remember") {
                let saved = saved::SaveOutcome::read_back(&result.output);
                let kind = argument(input, "kind").and_then(|kind| kind.parse().ok());
                facts.extend(saved.map(|(outcome, note)| Fact::Remembered {
                    note: note.to_owned(),
                    kind,
                    outcome,
                }));
            }
            facts.extend(
                ["id", "supersedes"]
                    .iter()
                    .filter_map(|key| argument(input, key))
                    .map(|note| Fact::Handled { note }),
            );
        }
        ToolAction::Other { .. } if matches!(analysis.purpose(), Purpose::Skill { name } if name == wrap_up::SKILL) =>
        {
            facts.push(Fact::WrappingUp);
        }
        ToolAction::Read { .. } | ToolAction::Other { .. } => {}
    }
    facts.extend(ownership(analysis));
    facts.extend(analysis.reads().iter().map(|place| Fact::Read { place: place.clone() }));
    facts
}

/// Writes, runs and commits in the order of the line, so that a pass counts only for what came before it.
fn ran(analysis: &EventAnalysis<'_>, result: &CallResult) -> Vec<Fact> {
    let (commands, outcomes) = (&analysis.script().commands, analysis.outcomes());
    let wrote = |place: &crate::place::Place| Fact::Wrote {
        place: place.clone(),
        during: None,
        code: None,
    };
    let never_started = |index: usize| {
        commands[index].requires.iter().any(|&earlier| outcomes[earlier] == Outcome::Failed)
    };
    let writes_of = |index: Option<usize>| {
        analysis
            .writes()
            .iter()
            .filter(move |write| {
                write.begun_with(analysis.script()) == index && write.place.in_project
            })
            .map(|write| wrote(&write.place))
    };
    let seen_by_client = result.changed.iter().map(|path| analysis.world.place(path));
    let unforeseen = seen_by_client.filter(|place| {
        place.in_project && analysis.writes().iter().all(|write| write.place != *place)
    });
    let mut facts: Vec<Fact> =
        unforeseen.map(|place| wrote(&place)).chain(writes_of(None)).collect();
    for (index, command) in commands.iter().enumerate().filter(|(index, _)| !never_started(*index))
    {
        facts.extend(writes_of(Some(index)));
        if !is_plumbing(&command.invocation.program) {
            facts.push(run(analysis, index, result));
        }
        if let Some(commit) = analysis.commits().iter().find(|commit| commit.command == index)
            && !analysis.is_another_repository(&commit.folder)
        {
            let reported = reported_commit(&result.output);
            let id = result.commit.clone().or_else(|| reported.map(|(id, _)| id.to_owned()));
            if id.is_some() || outcomes[index] == Outcome::Passed {
                let message = commit
                    .message
                    .as_deref()
                    .or(reported.map(|(_, subject)| subject))
                    .unwrap_or_default();
                facts.push(Fact::Committed {
                    id,
                    subject: excerpt(
                        redact(message).lines().next().unwrap_or_default(),
                        SUBJECT_BYTES,
                    ),
                });
            }
        }
    }
    facts
}

fn run(analysis: &EventAnalysis<'_>, index: usize, result: &CallResult) -> Fact {
    let (command, outcome) = (&analysis.script().commands[index], analysis.outcomes()[index]);
    // What an expansion brought in, as from `$(cat password)`, may be a secret that nothing marks as one.
    let is_kept = |arg: &str| arg.len() <= LONGEST_ARGUMENT && analysis.line().contains(arg);
    let short = |arg: &String| if is_kept(arg) { arg.clone() } else { "…".to_owned() };
    let args = command.invocation.args.iter().take(MOST_ARGUMENTS).map(short).collect();
    let invocation = Invocation { program: command.invocation.program.clone(), args };
    let file = command
        .script_file
        .as_ref()
        .or(command.program_file.as_ref())
        .map(|file| analysis.world.place(file));
    let file = file.filter(|file| file.in_project).map(|file| file.path);
    let tests = checks::tests_of(analysis, index, result);
    let (world, cwd) = (analysis.world, &analysis.event.cwd);
    // A container's own folders say nothing of where in the project its tests are.
    let place =
        world.place(if command.remote.is_some() && tests.is_some() { cwd } else { &command.cwd });
    let is_in_other_worktree =
        place.in_project && command.cwd != *cwd && place.root != world.place(cwd).root;
    let branch = is_in_other_worktree.then(|| world.branch(&place.root)).flatten();
    Fact::Ran { invocation, folder: place.name(), file, outcome, branch, tests }
}

/// The subjects of the commits that a `git revert` made. What each quotes is cut as that commit's own subject was.
pub fn reported_reverts(analysis: &EventAnalysis<'_>) -> Vec<String> {
    let EventKind::After { result, .. } = &analysis.event.kind else { return Vec::new() };
    let mut gits = analysis.script().commands.iter().filter_map(wont_shell::git::Git::read);
    if !gits.any(|git| git.subcommand == "revert") {
        return Vec::new();
    }
    let subjects = result.output.lines().filter_map(reported_commit);
    let reverted = subjects.filter_map(|(_, it)| it.strip_prefix("Revert \"")?.strip_suffix('"'));
    reverted.map(|it| format!("Revert \"{}\"", excerpt(&redact(it), SUBJECT_BYTES))).collect()
}

/// The id and subject in git's own `[main 3a1a88b] Fix total`.
fn reported_commit(output: &str) -> Option<(&str, &str)> {
    output.lines().find_map(|line| {
        let (head, subject) = line.strip_prefix('[')?.split_once("] ")?;
        let (_, id) = head.rsplit_once(' ')?;
        (id.len() >= 7 && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some((id, subject))
    })
}

impl DetachedWorld {
    /// Brings the session up to date with events from history.
    pub fn follow(&mut self, events: &[Event]) {
        for event in events {
            let facts = observe(&EventAnalysis::without_guards(event, self));
            self.session.apply(Entry::about(event, facts));
        }
    }
}

fn ownership(analysis: &EventAnalysis<'_>) -> Option<Fact> {
    analysis.guards.filter(|_| !analysis.changes_only_hosted_files())?.ownership(analysis)
}
