//! Keeps `needs` from asking for what cannot be done.

use wont_shell::FileKind;

use super::{EventAnalysis, Subject};
use crate::place::Place;
use crate::rule::{Need, PathSet, Rule, Trigger};
use crate::session::is_plumbing;
use crate::world::World;

/// Whether the rule would stop the act that a need asks for, in the form that the subject has.
pub(super) fn is_blocked(need: &Need, rule: &Rule, subject: Subject<'_>) -> bool {
    match (need, subject) {
        (
            Need::Ran(needed),
            Subject::Command(..) | Subject::Line(..) | Subject::InTask(..) | Subject::Text(..),
        ) => {
            let line = needed.to_string();
            let catches = |trigger: &Trigger| match trigger {
                // The needed task may run what the rule catches.
                Trigger::Run(_) if matches!(subject, Subject::InTask(..)) => true,
                Trigger::Run(pattern) | Trigger::Line(pattern) => pattern.covers(needed),
                other => matches!(other, Trigger::Tool(_)),
            };
            rule.triggers.iter().any(catches)
                && rule.pattern.as_ref().is_none_or(|pattern| pattern.is_match(&line))
        }
        (Need::Wrote(_) | Need::WroteThisTurn(_), Subject::Write(..))
        | (Need::Read(_), Subject::Read(_)) => true,
        _ => false,
    }
}

/// Whether the subject is the act that a need asks for, and nothing besides.
pub(super) fn is_needed_act(
    need: &Need,
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> bool {
    let config = analysis.world.config();
    match (need, subject) {
        (Need::Ran(needed), Subject::Command(_, command) | Subject::Line(_, command)) => {
            needed.matches(&command.invocation)
        }
        (Need::Ran(needed), Subject::InTask(.., [.., step])) => step
            .within
            .iter()
            .chain([&step.command])
            .any(|command| needed.matches(&command.invocation)),
        (Need::Ran(needed), Subject::Text(..)) => {
            let commands = analysis.script().commands.iter().filter(|it| !it.is_wrapper);
            let mut work = commands.filter(|it| !is_plumbing(&it.invocation.program)).peekable();
            work.peek().is_some() && work.all(|command| needed.matches(&command.invocation))
        }
        (Need::Wrote(paths) | Need::WroteThisTurn(paths), Subject::Write(write, _)) => {
            paths.holds(&write.place, config)
        }
        (Need::Read(paths), Subject::Read(place)) => paths.holds(place, config),
        _ => false,
    }
}

/// Whether it is sure that there is no such file to read.
pub(super) fn names_no_file(paths: &PathSet, world: &dyn World) -> bool {
    let root = world.root();
    let is_missing = |file: &std::path::Path| world.kind(file) == Some(FileKind::Missing);
    let literal = paths.literal_paths();
    let is_nowhere = |path: &&str| match path.strip_prefix("~/").zip(world.home()) {
        Some((inside, home)) => is_missing(&home.join(inside)),
        None => {
            is_missing(&root.join(path)) && is_missing(&root.join(path.trim_start_matches('/')))
        }
    };
    match literal {
        Some(literal) if !literal.iter().all(is_nowhere) => return false,
        // A name without a slash may be in any folder.
        Some(literal) if literal.iter().all(|path| path.trim_end_matches('/').contains('/')) => {
            return true;
        }
        None if paths.to_string().split(' ').any(|glob| glob.starts_with(['~', '/'])) => {
            return false;
        }
        _ => {}
    }
    let listing = ["ls-files", "-z", "--cached", "--others"];
    let Some(names) = world.git(root, &listing) else { return false };
    !names.split_terminator('\0').map(|name| root.join(name)).any(|file| {
        paths.holds(&Place::new(&file, Some(root), true, world.home()), world.config())
            && !is_missing(&file)
    })
}
