//! `match` and `unless`: what the text of a subject shows.

use wont_shell::FileKind;
use wont_shell::toolchains::is_cache;

use super::{Commit, EventAnalysis, Subject, Write, commands, removal};
use crate::rule::{Pattern, Rule};
use crate::secrets::redact;
use crate::text::excerpt;

#[derive(PartialEq)]
pub(super) enum Evidence {
    /// `match` missed or `unless` hit.
    Clear,
    Unknown,
    Hit(Hit),
}

#[derive(Default, PartialEq)]
pub(super) struct Hit {
    /// What was found, as a sentence, where that helps.
    pub detail: String,
    /// See [`Breach::matched`](super::Breach::matched).
    pub matched: Option<String>,
}

impl Evidence {
    fn hit(detail: String) -> Self {
        Self::Hit(Hit { detail, matched: None })
    }

    fn of_match(found: &str, sentence: impl FnOnce(&str) -> String) -> Self {
        let quoted = excerpt(&redact(found), 80);
        Self::Hit(Hit { detail: sentence(&quoted), matched: Some(quoted) })
    }
}

pub(super) fn read(rule: &Rule, subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Evidence {
    let in_text = |text: &str| {
        rule.pattern.as_ref().is_none_or(|it| it.is_match(text))
            && !rule.unless.as_ref().is_some_and(|it| it.is_match(text))
    };
    let is_hit = match subject {
        Subject::Removal(write) => return in_removal(rule, write, analysis),
        _ if rule.pattern.is_none() && rule.unless.is_none() => true,
        Subject::Write(write, only_moves) if only_moves || write.removes() => false,
        Subject::Write(write, _) => return in_change(rule, write, analysis),
        Subject::Commit(Commit { message: None, .. }) => return Evidence::Unknown,
        Subject::Commit(Commit { message: Some(message), .. }) => in_text(message),
        Subject::Command(index, command) => commands::is_hit(
            rule,
            commands::with_body(index, command, analysis).as_ref().unwrap_or(command),
        ),
        Subject::Line(..) => in_text(analysis.line()),
        Subject::InTask(.., steps) => steps.last().is_some_and(|step| {
            let mut texts = step.within.iter().flat_map(|task| [&task.text, &task.wrapped_text]);
            let is_cleared =
                |unless: &Pattern| texts.any(|text| !text.is_empty() && unless.is_match(text));
            commands::is_hit(rule, &step.command) && !rule.unless.as_ref().is_some_and(is_cleared)
        }),
        Subject::Read(place) => in_text(&place.path),
        Subject::Text("stop", reply) => return in_reply(rule, reply),
        Subject::Text(_, text) => in_text(text),
    };
    if is_hit { Evidence::Hit(Hit::default()) } else { Evidence::Clear }
}

fn in_reply(rule: &Rule, reply: &str) -> Evidence {
    match rule.pattern.as_ref().map(|pattern| pattern.brought_in("", reply, excuse(rule))) {
        Some(None) => Evidence::Clear,
        _ if unless_anywhere(rule).is_some_and(|unless| unless.is_match(reply)) => Evidence::Clear,
        Some(Some(found)) => Evidence::of_match(found, |it| format!("Found `{it}` in the reply. ")),
        None => Evidence::Hit(Hit::default()),
    }
}

fn in_change(rule: &Rule, write: &Write, analysis: &EventAnalysis<'_>) -> Evidence {
    let texts = write.texts(analysis.world);
    let found = rule
        .pattern
        .as_ref()
        .map(|pattern| pattern.brought_in(&texts.before, &texts.after, excuse(rule)));
    if found == Some(None) {
        return if texts.holds_all_added { Evidence::Clear } else { Evidence::Unknown };
    }
    if unless_anywhere(rule).is_some_and(|unless| unless.is_match(&texts.after)) {
        return Evidence::Clear;
    }
    let may_miss_excuse = rule.unless.is_some() && rule.near != Some(0) && !texts.holds_all_kept;
    if may_miss_excuse || (rule.pattern.is_none() && !texts.holds_all_added) {
        return Evidence::Unknown;
    }
    match found.flatten() {
        Some(_) if !texts.knows_before => Evidence::Unknown,
        Some(found) => {
            Evidence::of_match(found, |it| format!("Found `{it}` in {}. ", write.place.name()))
        }
        None => Evidence::Hit(Hit::default()),
    }
}

fn in_removal(rule: &Rule, write: &Write, analysis: &EventAnalysis<'_>) -> Evidence {
    let name = write.place.name();
    let is_missing = || {
        write.command.is_some()
            && analysis.world.kind(&write.place.absolute()) == Some(FileKind::Missing)
    };
    if write.place.path.split('/').any(is_cache) || is_missing() {
        return Evidence::Clear;
    }
    if write.removes() && rule.pattern.is_none() && rule.unless.is_none() {
        return Evidence::hit(format!("This deletes {name}. "));
    }
    let texts = write.texts(analysis.world);
    let Some(left) = removal::text_left(write, analysis) else { return Evidence::Unknown };
    let is_emptied = left.trim().is_empty() && !texts.before.trim().is_empty();
    if unless_anywhere(rule)
        .is_some_and(|it| it.is_match(if is_emptied { &texts.before } else { &left }))
    {
        return Evidence::Clear;
    }
    // What is put in its place stands as near as anything can.
    if excuse(rule)
        .is_some_and(|(excuse, _)| excuse.brought_in(&texts.before, &left, None).is_some())
    {
        return Evidence::Clear;
    }
    match rule
        .pattern
        .as_ref()
        .map(|pattern| pattern.brought_in(&left, &texts.before, excuse(rule)))
    {
        Some(Some(found)) => {
            Evidence::of_match(found, |it| format!("This takes `{it}` out of {name}. "))
        }
        None if is_emptied && write.is_whole() => Evidence::hit(format!("This wipes out {name}. ")),
        _ if texts.knows_before => Evidence::Clear,
        _ => Evidence::Unknown,
    }
}

fn excuse(rule: &Rule) -> Option<(&Pattern, usize)> {
    rule.unless.as_ref().zip(rule.near)
}

fn unless_anywhere(rule: &Rule) -> Option<&Pattern> {
    rule.unless.as_ref().filter(|_| rule.near.is_none())
}
