//! `needs`: what must have been done before a call.

use super::conditions::is_staged;
use super::passes::{Lack, is_history, lacking_passes};
use super::session_changes::{Moment, arming_sets, changes};
use super::{EventAnalysis, Subject, hidden_runs, reachable};
use crate::outcome::Outcome;
use crate::rule::{Need, Rule};
use crate::text::some_of;

pub(super) enum Unmet {
    /// The rule has needs and all of them hold.
    None,
    Unknown,
    /// What is missing, in sentences. Empty for a rule with no needs.
    Known(String),
}

pub(super) fn unmet(rule: &Rule, subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Unmet {
    // A rule must not stand in the way of its own needs, but those that it leaves open still count.
    let is_blocked = |need: &&Need| reachable::is_blocked(need, rule, subject);
    let is_needed = rule
        .each_need()
        .filter(is_blocked)
        .any(|need| reachable::is_needed_act(need, subject, analysis));
    let (mut missing, mut doubtful) = (Vec::new(), false);
    for need in rule
        .needs
        .iter()
        .filter(|need| !(is_needed && need.choices().iter().any(|it| is_blocked(&it))))
    {
        match lack_of(need, rule, subject, analysis) {
            Unmet::None => {}
            Unmet::Unknown => doubtful = true,
            Unmet::Known(sentence) => missing.push(sentence),
        }
    }
    match (missing.is_empty(), doubtful) {
        (true, true) => Unmet::Unknown,
        (true, false) if !rule.needs.is_empty() => Unmet::None,
        _ => Unmet::Known(missing.join(" ")),
    }
}

fn lack_of(need: &Need, rule: &Rule, subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Unmet {
    let (world, config) = (analysis.world, analysis.world.config());
    let unless = |holds: bool, sentence: &dyn Fn() -> String| {
        if holds { Unmet::None } else { Unmet::Known(sentence()) }
    };
    match need {
        Need::Ran(pattern) => {
            // Live, a hidden result is no pass. In history it is not known to be a failure either.
            let lacks = lacking_passes(pattern, rule, subject, analysis);
            let is_hidden = |lack: &Lack| {
                lack.last == Some(Outcome::Unknown)
                    || hidden_runs::may_have_run(pattern, lack.changed, subject, analysis)
            };
            let sure = lacks.iter().filter(|lack| !(is_history(world) && is_hidden(lack)));
            match Vec::from_iter(sure.map(|lack| lack.to_sentence())) {
                sentences if sentences.is_empty() && !lacks.is_empty() => Unmet::Unknown,
                sentences => unless(sentences.is_empty(), &|| sentences.join(" ")),
            }
        }
        Need::Wrote(paths) => {
            let is_in_commit = || {
                matches!(subject, Subject::Commit(_))
                    && is_staged(paths, subject, analysis) == Some(true)
            };
            let is_outside = || {
                world
                    .session()
                    .written_elsewhere
                    .keys()
                    .any(|file| paths.holds(&world.place(file), config))
            };
            let holds =
                !changes(&[paths], subject, analysis).is_empty() || is_in_commit() || is_outside();
            unless(holds, &|| {
                format!("{}Nothing in {paths} was written.", what_armed(rule, subject, analysis))
            })
        }
        Need::WroteThisTurn(paths) => {
            let begun = Moment::Recorded(world.session().prompted_at);
            let holds =
                changes(&[paths], subject, analysis).iter().any(|(_, moment)| *moment > begun);
            let place = if paths.is_everything() { String::new() } else { format!(" in {paths}") };
            unless(holds, &|| format!("This turn has changed nothing{place}."))
        }
        Need::Read(paths) => {
            let was_read = world.session().read.keys().any(|place| paths.holds(place, config));
            unless(was_read || reachable::names_no_file(paths, world), &|| {
                format!("Read {paths} first.")
            })
        }
        Need::ReadIt => {
            let (Subject::Write(write, _) | Subject::Removal(write)) = subject else {
                return Unmet::None;
            };
            let session = world.session();
            let is_known = session.read.contains_key(&write.place)
                || session.has_made(&write.place.absolute());
            match write.creates(world) {
                None if !is_known => Unmet::Unknown,
                creates => unless(is_known || creates == Some(true), &|| {
                    format!("Read {} first.", write.place.name())
                }),
            }
        }
        Need::Approval => Unmet::Known("This needs the user's approval each time.".to_owned()),
        Need::Any(choices) => {
            let mut sentences = Vec::new();
            for choice in choices {
                match lack_of(choice, rule, subject, analysis) {
                    Unmet::None => return Unmet::None,
                    Unmet::Unknown => {}
                    Unmet::Known(sentence) => sentences.push(sentence),
                }
            }
            if sentences.len() < choices.len() {
                return Unmet::Unknown;
            }
            Unmet::Known(format!("{} Any one of these will do.", sentences.join(" ")))
        }
    }
}

fn what_armed(rule: &Rule, subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> String {
    let sets = arming_sets(rule);
    if sets.is_empty() {
        return String::new();
    }
    let names: Vec<&str> =
        changes(&sets, subject, analysis).iter().map(|(place, _)| place.path.as_str()).collect();
    format!("{} changed. ", some_of(&names, 3))
}
