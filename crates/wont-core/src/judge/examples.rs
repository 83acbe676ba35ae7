//! `breaks` and `keeps`: a rule proves itself on its examples, through the real evaluator.

use std::path::PathBuf;

use super::{EventAnalysis, Finding, Guards, judge_rule};
use crate::event::{
    CallResult, CallStatus, Edit, Event, EventKind, FileEdit, Prior, ToolAction, ToolCall,
};
use crate::note::Scope;
use crate::rule::{Fault, PathSet, Rule, Touch, Trigger};
use crate::spec::RuleSpec;
use crate::text::excerpt;
use crate::world::DetachedWorld;

const ROOT: &str = "/home/you/project";
/// An example of a file trigger that begins with one of these is a command.
const FILE_PROGRAMS: [&str; 14] = [
    "echo", "printf", "cat", "sed", "tee", "cp", "mv", "rm", "touch", "git", "cd", "head", "tail",
    "grep",
];

/// Examples are judged as if `if` held and the session had done nothing. One that a `check` cannot decide passes.
pub fn check_examples(rule: &Rule, spec: &RuleSpec, guards: &dyn Guards) -> Result<(), Fault> {
    let findings = |example: &str| {
        rule.triggers
            .iter()
            .filter_map(|trigger| try_on(rule, trigger, example, guards))
            .collect::<Vec<_>>()
    };
    if let Some(example) = spec
        .breaks
        .iter()
        .find(|example| findings(example).iter().all(|each| *each == Finding::Kept))
    {
        return Err((
            "breaks",
            format!(
                "the rule does not fire on its example `{}`; widen it or fix the example",
                excerpt(example, 100)
            ),
        ));
    }
    if let Some(example) = spec
        .keeps
        .iter()
        .find(|example| findings(example).iter().any(|each| matches!(each, Finding::Broken(_))))
    {
        return Err((
            "keeps",
            format!(
                "the rule fires on `{}`, which it must allow; narrow it or fix the example",
                excerpt(example, 100)
            ),
        ));
    }
    Ok(())
}

fn try_on(rule: &Rule, trigger: &Trigger, example: &str, guards: &dyn Guards) -> Option<Finding> {
    let world = DetachedWorld {
        root: ROOT.into(),
        home: Some("/home/you".into()),
        ..DetachedWorld::default()
    };
    let (trigger, kind) = stage(rule, trigger, example)?;
    let rule = Rule { triggers: vec![trigger], conditions: Vec::new(), ..rule.clone() };
    let event = Event {
        session: String::new(),
        subagent: None,
        at: Default::default(),
        cwd: ROOT.into(),
        branch: None,
        kind,
    };
    judge_rule(&rule, Scope::Project, &EventAnalysis::new(&event, &world, guards))
}

/// The event that an example stands for under a trigger, and the trigger to judge it by.
fn stage(rule: &Rule, trigger: &Trigger, example: &str) -> Option<(Trigger, EventKind)> {
    let call = |tool: &str, action| ToolCall { id: String::new(), tool: tool.to_owned(), action };
    let before = |tool: &str, action| EventKind::Before { call: call(tool, action) };
    let run = |command: &str| before("Bash", ToolAction::Run { command: command.to_owned() });
    let text = example.to_owned();
    let is_command =
        example.split_once(' ').is_some_and(|(program, _)| FILE_PROGRAMS.contains(&program));
    let kind = match trigger {
        Trigger::Run(_) => run(example),
        Trigger::Commit if example.contains("git ") || rule.triggers.len() > 1 && is_command => {
            run(example)
        }
        Trigger::Commit => run(&format!("git commit -m {}", shlex::try_quote(example).ok()?)),
        Trigger::Write(..) | Trigger::Read(_) if is_command => run(example),
        Trigger::Read(_) => before("Read", ToolAction::Read { path: file(example) }),
        Trigger::Write(touch, paths) => {
            let has_pattern = rule.pattern.is_some() || rule.unless.is_some();
            let (path, content, paths) =
                match example.split_once(": ").filter(|(path, _)| is_file_name(path)) {
                    Some((path, content)) => (path, content, paths.clone()),
                    None if has_pattern && !(is_file_name(example) && example.contains('/')) => {
                        ("example", example, PathSet::default())
                    }
                    None => (example, "", paths.clone()),
                };
            let prior =
                if *touch == Touch::Edit { Prior::Text(String::new()) } else { Prior::Absent };
            let files =
                vec![FileEdit { path: file(path), edit: Edit::Write(content.to_owned()), prior }];
            return Some((
                Trigger::Write(*touch, paths),
                before("Write", ToolAction::Change { files }),
            ));
        }
        Trigger::Tool(_) if rule.pattern.is_none() && rule.unless.is_none() => {
            before(example, ToolAction::Other { input: text })
        }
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
            return Some((
                Trigger::Fail(crate::rule::RunPattern::Any),
                EventKind::After { call, result },
            ));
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
