//! The commands that `run` catches: as they are written, under another name, or inside a task.

use wont_shell::{Command, Invocation, Synonym, absolute};

use super::{EventAnalysis, Subject};
use crate::rule::{Pattern, Rule, RunPattern, Trigger};
use crate::spec::Action;

pub(super) fn caught<'a>(
    pattern: &RunPattern,
    rule: &Rule,
    analysis: &'a EventAnalysis<'_>,
) -> impl Iterator<Item = (usize, &'a Command)> {
    // A rule on `gh` alone is about that program, and so is one that offers a server's tool in its place.
    let is_about_program = || {
        matches!(pattern, RunPattern::Command(it) if it.invocation().args.is_empty() && rule.pattern.is_none())
            || rule.literal.tools
    };
    let commands = if analysis.line_stands_for_a_tool() && is_about_program() {
        &[]
    } else {
        &analysis.script().commands[..]
    };
    commands.iter().enumerate().filter(move |(_, command)| catches(pattern, rule, command))
}

/// A check reads the line for itself, and a rule on every command has caught the task already.
pub(super) fn in_tasks<'a>(
    pattern: &RunPattern,
    rule: &Rule,
    analysis: &'a EventAnalysis<'_>,
) -> Vec<Subject<'a>> {
    let mut subjects = Vec::new();
    if rule.check.is_some() || (matches!(pattern, RunPattern::Any) && rule.pattern.is_none()) {
        return subjects;
    }
    for (index, (task, steps)) in
        analysis.script().commands.iter().zip(analysis.steps()).enumerate()
    {
        let is_caught = |at: &usize| {
            // What stands in a branch mostly serves other arguments.
            !steps[*at].command.is_in_branch
                && catches(pattern, rule, &steps[*at].command)
                && !steps[*at].within.iter().any(|task| rule.named.spares_task(task))
        };
        subjects.extend(
            (0..steps.len())
                .filter(is_caught)
                .map(|at| Subject::InTask(index, task, &steps[..=at])),
        );
    }
    subjects
}

/// The command with the text of its `--body-file` as its `--body`, since a rule on a pull request is about its words.
pub(super) fn with_body(
    index: usize,
    command: &Command,
    analysis: &EventAnalysis<'_>,
) -> Option<Command> {
    let body = body_file(index, command, analysis);
    Some(Command { text: format!("{} --body {}", command.text, body?), ..command.clone() })
}

/// The text of the `--body-file` of the command at `index`.
pub fn body_file(index: usize, command: &Command, analysis: &EventAnalysis<'_>) -> Option<String> {
    let arguments = (command.invocation.program == "gh").then(|| command.invocation.arguments())?;
    let (script, world) = (analysis.script(), analysis.world);
    match arguments.value("-F --body-file").filter(|_| arguments.word(0) != "api")? {
        "-" => script.input(index, world),
        file => script.text_before(index, &absolute(&command.cwd, file), world),
    }
}

/// Whether `match` hits some way of writing the command that `unless` does not clear.
pub(super) fn is_hit(rule: &Rule, command: &Command) -> bool {
    let hits = |pattern: &Pattern, invocation: &Invocation| {
        let variables = command.variables.iter().map(|(name, value)| format!("{name}={value} "));
        let variables: String = variables.filter(|it| command.text.contains(it)).collect();
        let others = (*invocation != command.invocation).then(|| invocation.clone());
        others
            .into_iter()
            .chain(if rule.literal.flags { Vec::new() } else { invocation.respellings() })
            .any(|it| pattern.is_match(&format!("{variables}{it}")))
    };
    let hits_as_written = |pattern: &Pattern| {
        pattern.is_match(&command.text)
            || (!command.wrapped_text.is_empty() && pattern.is_match(&command.wrapped_text))
            || hits(pattern, &command.invocation)
    };
    if rule.unless.as_ref().is_some_and(hits_as_written) {
        return false;
    }
    let is_matched = rule.pattern.as_ref().is_none_or(hits_as_written);
    let patterns = || {
        rule.triggers
            .iter()
            .filter_map(|it| if let Trigger::Run(pattern) = it { Some(pattern) } else { None })
    };
    let is_caught = patterns().any(|pattern| catches_as_written(pattern, command));
    let is_hit_as = |synonym: Synonym| {
        (is_caught || patterns().any(|pattern| means(pattern, &synonym)))
            && (is_matched || rule.pattern.as_ref().is_some_and(|it| hits(it, &synonym.invocation)))
            && !rule.unless.as_ref().is_some_and(|it| hits(it, &synonym.invocation))
    };
    (is_caught && is_matched) || synonyms(rule, command).any(is_hit_as)
}

fn catches(pattern: &RunPattern, rule: &Rule, command: &Command) -> bool {
    let is_caught = catches_as_written(pattern, command)
        || synonyms(rule, command).any(|synonym| means(pattern, &synonym));
    is_caught && !is_spared_rehearsal(pattern, rule, command)
}

/// A dry run is not the act, so it is worth no reminder. It still uses the program, and a stricter rule takes no
/// program's word for it.
fn is_spared_rehearsal(pattern: &RunPattern, rule: &Rule, command: &Command) -> bool {
    let RunPattern::Command(pattern) = pattern else { return false };
    rule.action == Action::Remind
        && !rule.literal.rehearsals
        && !pattern.invocation().args.is_empty()
        && command.invocation.is_rehearsal()
        && !pattern.invocation().is_rehearsal()
        && !rule.pattern.as_ref().is_some_and(|it| it.is_match(" --dry-run --help"))
}

fn catches_as_written(pattern: &RunPattern, command: &Command) -> bool {
    match pattern {
        RunPattern::Command(pattern) => pattern.matches_as_written(&command.invocation),
        other => other.matches(&command.invocation),
    }
}

fn means(pattern: &RunPattern, synonym: &Synonym) -> bool {
    matches!(pattern, RunPattern::Command(pattern) if pattern.means(synonym))
}

/// "Use python3, not python" is about the name, so there the two are no synonyms.
fn synonyms(rule: &Rule, command: &Command) -> impl Iterator<Item = Synonym> {
    let is_offered =
        |synonym: &Synonym| synonym.other_names.iter().any(|name| rule.named.spares_spelling(name));
    let all = if rule.literal.names { Vec::new() } else { command.invocation.synonyms() };
    all.into_iter().filter(move |synonym| !is_offered(synonym))
}
