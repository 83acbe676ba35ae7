//! An event in a line.

use super::tally::Example;
use crate::event::{Event, EventKind, ToolAction};
use crate::judge::Breach;
use crate::session::COMMIT_TARGET;
use crate::text::excerpt;

const LONGEST_LINE: usize = 160;

pub(super) fn example(event: &Event, breach: Option<&Breach>) -> Example {
    let (call_id, never_ran) = match &event.kind {
        EventKind::After { call, result } => (Some(call.id.clone()), result.status.never_ran()),
        _ => (None, false),
    };
    Example {
        date: event.at,
        session: event.session.clone(),
        call: describe(event, breach.map(|breach| &*breach.target)),
        detail: breach.map(|breach| breach.detail.clone()).unwrap_or_default(),
        show: String::new(),
        call_id,
        never_ran,
    }
}

/// With a `target`, only the part that a rule fired on.
pub fn describe(event: &Event, target: Option<&str>) -> String {
    let name = |path: &std::path::Path| {
        path.strip_prefix(&event.cwd).unwrap_or(path).to_string_lossy().into_owned()
    };
    let line = match &event.kind {
        EventKind::After { call, .. } => match (&call.action, target) {
            (ToolAction::Run { command }, Some(target)) => {
                offending_part(command, target).to_owned()
            }
            (ToolAction::Run { command }, None) => command.clone(),
            (ToolAction::Own { input } | ToolAction::Other { input }, _) => {
                format!("{} {input}", call.tool)
            }
            (_, Some(target)) => format!("{} {target}", call.tool),
            (ToolAction::Read { path }, None) => format!("{} {}", call.tool, name(path)),
            (ToolAction::Change { files }, None) => {
                let names = Vec::from_iter(files.iter().map(|file| name(&file.path)));
                format!("{} {}", call.tool, names.join(" "))
            }
        },
        EventKind::Prompt { text } => text.clone(),
        _ => "the end of a turn".to_owned(),
    };
    excerpt(&line, LONGEST_LINE)
}

/// The part of a line that broke the rule, which may stand far from its start.
fn offending_part<'a>(line: &'a str, target: &'a str) -> &'a str {
    if target == COMMIT_TARGET {
        return line.find("git commit").map_or(line, |at| &line[at..]);
    }
    let mut parts = line.lines().flat_map(|it| it.split("&&")).flat_map(|it| it.split("; "));
    match parts.find(|part| part.contains(target)) {
        Some(part) => part.trim(),
        None if line.contains(target) => target,
        // A long command goes by its program, and is the longest of the line.
        None => line
            .split("&& ")
            .max_by_key(|part| part.len())
            .filter(|_| target.contains(" #"))
            .unwrap_or(line),
    }
}
