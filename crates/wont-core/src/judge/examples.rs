//! `breaks` and `keeps`: a rule proves itself on its examples, through the real evaluator.

use std::path::PathBuf;

use wont_shell::git::Git;

use super::{EventAnalysis, Guards, Reach};
use crate::event::{
    CallResult, CallStatus, Edit, Event, EventKind, FileEdit, Prior, ToolAction, ToolCall,
};
use crate::rule::{Condition, Fault, Literal, Need, PathSet, Rule, RunPattern, Touch, Trigger};
use crate::spec::RuleSpec;
use crate::tasks::{Step, Task};
use crate::text::excerpt;
use crate::world::{DetachedWorld, TaskFiles};

const MOST_NAMED: usize = 3;
const ROOT: &str = "/home/you/project";
/// An example of a file trigger that begins with one of these is a command.
pub(crate) const FILE_PROGRAMS: [&str; 14] = [
    "echo", "printf", "cat", "sed", "tee", "cp", "mv", "rm", "touch", "git", "cd", "head", "tail",
    "grep",
];

/// Judges examples as the first calls of a session. `if` is taken to hold, unless the example shows otherwise.
pub struct Examples<'a> {
    pub guards: &'a dyn Guards,
    /// The project's tasks, while a note is being saved. Without them an example that only might fire passes, so
    /// that no change to a Makefile can break a note.
    pub tasks: Option<TaskFiles>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Breaks,
    Keeps,
}

impl Examples<'_> {
    /// Examples outweigh synonyms, so a rule that passes them only when it is taken more literally is taken so.
    pub fn check(&self, rule: &mut Rule, spec: &RuleSpec) -> Result<(), Fault> {
        let Err(fault) = self.check_as_it_is(rule, spec) else { return Ok(()) };
        let usual = rule.literal;
        for literal in [
            Literal { names: true, ..usual },
            Literal { flags: true, ..usual },
            Literal { tools: !usual.tools, ..usual },
            Literal { rehearsals: true, ..usual },
            Literal { names: true, flags: true, tools: true, rehearsals: true },
        ] {
            rule.literal = literal;
            if self.check_as_it_is(rule, spec).is_ok() {
                return Ok(());
            }
        }
        Err(fault)
    }

    fn check_as_it_is(&self, rule: &Rule, spec: &RuleSpec) -> Result<(), Fault> {
        let miss = |example: &String| {
            let reach = Some(self.reach(rule, example, Side::Breaks))
                .filter(|reach| *reach < Reach::Unknown)?;
            Some(format!(
                "`{}`: {}{}",
                excerpt(example, 100),
                reach.cause(),
                hint_for_miss(rule, example, reach)
            ))
        };
        let misses = Vec::from_iter(spec.breaks.iter().filter_map(miss).take(MOST_NAMED));
        let alarms = spec
            .keeps
            .iter()
            .filter(|example| self.reach(rule, example, Side::Keeps) == Reach::Fires);
        let alarms = Vec::from_iter(
            alarms.take(MOST_NAMED).map(|example| format!("`{}`", excerpt(example, 100))),
        );
        let too_narrow = || {
            format!(
                "the rule does not catch its example {}; widen it or fix the example",
                misses.join("; nor ")
            )
        };
        let too_wide = || {
            let (alarms, hint) = (alarms.join(" and "), hint_for_alarm(rule));
            format!(
                "the rule catches {alarms}, which it must allow; narrow it or fix the example{hint}"
            )
        };
        match (misses.is_empty(), alarms.is_empty()) {
            (true, true) => Ok(()),
            (false, true) => Err(("breaks", too_narrow())),
            (true, false) => Err(("keeps", too_wide())),
            (false, false) => Err(("breaks", format!("{}. Also, {}", too_narrow(), too_wide()))),
        }
    }

    /// Whether the example would pass as one of the rule's `breaks`.
    pub fn catches(&self, rule: &Rule, example: &str) -> bool {
        self.reach(rule, example, Side::Breaks) >= Reach::Unknown
    }

    /// Whether only the rule's `unless` lets the example through.
    pub fn excuses(&self, rule: &Rule, example: &str) -> bool {
        self.reach(rule, example, Side::Keeps) == Reach::UnlessClears
    }

    /// What a task of the project runs.
    pub fn steps_of(&self, command: &str) -> Vec<Step> {
        let (world, event) = (self.world(), event(run(command)));
        EventAnalysis::without_guards(&event, &world).steps().concat()
    }

    fn reach(&self, rule: &Rule, example: &str, side: Side) -> Reach {
        let is_lenient = side == Side::Breaks && self.tasks.is_none();
        let world = self.world();
        let reach = |(trigger, kind): (Trigger, EventKind)| {
            let event = event(kind);
            let analysis = EventAnalysis::new(&event, &world, self.guards);
            let mut conditions = rule.conditions.clone();
            conditions
                .retain(|condition| !is_lenient && is_shown(condition, &trigger, side, &analysis));
            let mut commands =
                analysis.script().commands.iter().filter(|_| matches!(trigger, Trigger::Run(_)));
            let has_task =
                commands.any(|it| it.program_file.is_some() || Task::of(&it.invocation).is_some());
            // What a folder holds is not known here.
            let script = analysis.script();
            let finds_files = matches!(trigger, Trigger::Write(..))
                && (script.changes.iter().any(|it| it.recursive)
                    || script.commands.iter().any(|it| it.invocation.program == "find"));
            // The other triggers stay, since a command may meet one of them under another name.
            let triggers =
                if matches!(trigger, Trigger::Run(_)) { run_triggers(rule) } else { vec![trigger] };
            let reach = Reach::of(&Rule { triggers, conditions, ..rule.clone() }, &analysis);
            let is_in_doubt = (is_lenient && has_task) || (side == Side::Breaks && finds_files);
            if is_in_doubt { reach.max(Reach::Unknown) } else { reach }
        };
        let as_tool = rule
            .triggers
            .iter()
            .filter_map(|trigger| Some((trigger.clone(), server_call(example)?)));
        let as_text = rule.triggers.iter().filter(|_| is_lenient || server_call(example).is_none());
        // What passed when it was saved must pass when it is loaded.
        let readings = |trigger| {
            [false, is_lenient].map(|is_lenient| stage(rule, trigger, example, is_lenient))
        };
        let as_text = as_text.flat_map(|trigger| {
            readings(trigger).into_iter().take(1 + usize::from(is_lenient)).flatten()
        });
        as_tool.chain(as_text).map(reach).max().unwrap_or(Reach::NoTrigger)
    }

    fn world(&self) -> DetachedWorld {
        DetachedWorld {
            root: ROOT.into(),
            home: Some("/home/you".into()),
            tasks: self.tasks.clone(),
            ..DetachedWorld::default()
        }
    }
}

fn run_triggers(rule: &Rule) -> Vec<Trigger> {
    rule.triggers.iter().filter(|trigger| matches!(trigger, Trigger::Run(_))).cloned().collect()
}

/// Whether the example itself says if a condition holds, as `git switch dev && git push` does of the branch.
fn is_shown(
    condition: &Condition,
    trigger: &Trigger,
    side: Side,
    analysis: &EventAnalysis<'_>,
) -> bool {
    match condition {
        Condition::Not(inner) => is_shown(inner, trigger, side, analysis),
        Condition::Branch(_) => analysis
            .script()
            .commands
            .iter()
            .any(|it| Git::read(it).is_some_and(|git| git.switches_to().is_some())),
        Condition::Staged(_) => {
            analysis.commits().iter().any(|commit| !commit.named(analysis.world).is_empty())
        }
        Condition::Wrote(_) => {
            !matches!(trigger, Trigger::Write(..)) && !analysis.writes().is_empty()
        }
        Condition::In(_) => true,
        // No example can say this, and one to keep is surely meant as a new file.
        Condition::Committed => side == Side::Keeps,
    }
}

fn hint_for_miss(rule: &Rule, example: &str, reach: Reach) -> &'static str {
    let has = |wanted: fn(&Trigger) -> bool| rule.triggers.iter().any(wanted);
    match reach {
        Reach::MatchMisses
            if has(|it| matches!(it, Trigger::Run(_)))
                && example.contains(['|', '>', '&', ';']) =>
        {
            " (with `run`, `match` sees one command; with `line`, the whole line)"
        }
        Reach::MatchMisses if rule.triggers.len() > 1 => {
            " (`match` applies to every trigger in `when`; give one that needs no `match` its own rule)"
        }
        Reach::IfIsFalse => " (examples run in the project's root)",
        _ => "",
    }
}

fn hint_for_alarm(rule: &Rule) -> &'static str {
    if !rule.conditions.is_empty() || !rule.needs.is_empty() {
        ". In an example, `if` counts as true and `needs` as not met, unless its command shows otherwise, as in `git switch dev && …` or `make lint && …`; drop an example that cannot show that"
    } else if rule.triggers.iter().any(|it| matches!(it, Trigger::Write(Touch::Delete, _))) {
        ". Under `delete`, an example's text is the text that gets removed"
    } else {
        ""
    }
}

fn event(kind: EventKind) -> Event {
    Event {
        session: String::new(),
        subagent: None,
        at: Default::default(),
        cwd: ROOT.into(),
        branch: None,
        kind,
    }
}

fn call(tool: &str, action: ToolAction) -> ToolCall {
    ToolCall { id: String::new(), tool: tool.to_owned(), action }
}

fn before(tool: &str, action: ToolAction) -> EventKind {
    EventKind::Before { call: call(tool, action) }
}

fn run(command: &str) -> EventKind {
    before("Bash", ToolAction::Run { command: command.to_owned() })
}

/// An example such as `mcp__github__create_issue {"title": "Slow"}`.
fn server_call(example: &str) -> Option<EventKind> {
    let end = example.find([' ', ':', '{', '(']).unwrap_or(example.len());
    let input = example[end..].trim_start_matches([':', ' ']);
    let input = if input.is_empty() { "{}" } else { input }.to_owned();
    example.starts_with("mcp__").then(|| before(&example[..end], ToolAction::Other { input }))
}

/// The event that an example stands for under a trigger, and the trigger to judge it by.
fn stage(
    rule: &Rule,
    trigger: &Trigger,
    example: &str,
    is_lenient: bool,
) -> Option<(Trigger, EventKind)> {
    let in_file = example
        .split_once(": ")
        .or_else(|| example.split_once(":\n"))
        .filter(|(path, _)| is_file_name(path));
    // Beside a trigger on commands, plain words are a command, and not some text in a file or in a tool's input.
    let takes_commands =
        rule.triggers.iter().any(|it| matches!(it, Trigger::Run(_) | Trigger::Line(_)));
    let may_be_any_text =
        is_lenient || !(takes_commands || in_file.is_some()) || example.starts_with('{');
    let is_its_program = |trigger: &Trigger| matches!(trigger, Trigger::Run(RunPattern::Command(it)) if example.split(' ').next() == Some(it.program()));
    let text = example.to_owned();
    let is_command =
        example.split_once(' ').is_some_and(|(program, _)| FILE_PROGRAMS.contains(&program));
    let kind = match trigger {
        Trigger::Run(_) | Trigger::Line(_) => run(example),
        Trigger::Commit if example.contains("git ") || rule.triggers.len() > 1 && is_command => {
            run(example)
        }
        Trigger::Commit if !is_lenient && rule.triggers.iter().any(is_its_program) => run(example),
        Trigger::Commit => run(&format!("git commit -m {}", shlex::try_quote(example).ok()?)),
        // No example has an index, so the file is taken to be committed as it is written.
        Trigger::CommitOf(paths) => {
            return stage(rule, &Trigger::Write(Touch::Any, paths.clone()), example, is_lenient);
        }
        Trigger::Write(..) | Trigger::Read(_) if is_command => run(example),
        Trigger::Read(_) => before("Read", ToolAction::Read { path: file(example) }),
        Trigger::Write(touch, paths) => {
            let has_pattern = rule.pattern.is_some() || rule.unless.is_some();
            let is_path = is_file_name(example) && example.contains('/');
            let (path, content, paths) = match in_file {
                Some((path, content)) => (path, Some(content), paths.clone()),
                None if has_pattern && !is_path && may_be_any_text => {
                    ("example", Some(example), PathSet::default())
                }
                None if example.contains(' ')
                    && (takes_commands || *touch == Touch::Delete)
                    && !is_lenient =>
                {
                    return Some((trigger.clone(), run(example)));
                }
                None => (example, None, paths.clone()),
            };
            let is_old =
                *touch == Touch::Edit || rule.each_need().any(|need| matches!(need, Need::ReadIt));
            let (prior, edit) = match (touch, content) {
                (Touch::Delete, None) => (Prior::Unknown, Edit::Delete),
                (Touch::Delete, Some(taken)) if has_pattern => {
                    (Prior::Text(taken.to_owned()), Edit::Write(String::new()))
                }
                _ => (
                    if is_old { Prior::Text(String::new()) } else { Prior::Absent },
                    Edit::Write(content.unwrap_or_default().to_owned()),
                ),
            };
            let files = vec![FileEdit { path: file(path), edit, prior }];
            return Some((
                Trigger::Write(*touch, paths),
                before("Write", ToolAction::Change { files }),
            ));
        }
        Trigger::Tool(_) if rule.pattern.is_none() && rule.unless.is_none() => {
            before(example, ToolAction::Other { input: text })
        }
        Trigger::Tool(_) if !may_be_any_text => return None,
        Trigger::Tool(_) => {
            return Some((
                Trigger::Tool("*".into()),
                before("Tool", ToolAction::Other { input: text }),
            ));
        }
        Trigger::Fail(_) => {
            let result =
                CallResult { status: CallStatus::Failed, output: text, ..CallResult::default() };
            let call = call("Tool", ToolAction::Other { input: String::new() });
            return Some((Trigger::Fail(RunPattern::Any), EventKind::After { call, result }));
        }
        Trigger::Prompt => EventKind::Prompt { text },
        Trigger::Stop => EventKind::Stop { reply: text, held: false, busy: false },
        Trigger::Start => return None,
    };
    Some((trigger.clone(), kind))
}

fn file(path: &str) -> PathBuf {
    PathBuf::from(ROOT)
        .join(path.strip_prefix("~/").map_or(path.to_owned(), |rest| format!("/home/you/{rest}")))
}

fn is_file_name(text: &str) -> bool {
    let is_named = text.contains(['/', '.']) || text.ends_with("file");
    is_named && text.chars().all(|c| c.is_alphanumeric() || "/._-~@[]".contains(c))
}
