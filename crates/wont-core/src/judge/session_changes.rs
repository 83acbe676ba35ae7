//! The files that a session, and the line being judged, have changed.

use super::{EventAnalysis, Subject};
use crate::place::Place;
use crate::rule::{Condition, PathSet, Rule};
use crate::session::Step;

/// When a file changed. Changes that the line itself is about to make come after all recorded ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Moment {
    Recorded(Step),
    InLine(Option<usize>),
}

pub(super) type Changes<'a> = Vec<(&'a Place, Moment)>;

/// The changes before the subject to files in any of the sets, or to any file if there are none; the latest first.
pub(super) fn changes<'a>(
    sets: &[&PathSet],
    subject: Subject<'_>,
    analysis: &'a EventAnalysis<'_>,
) -> Changes<'a> {
    let recorded = analysis
        .world
        .session()
        .written
        .iter()
        .map(|(place, step)| (place, Moment::Recorded(*step)));
    let earlier = analysis
        .writes()
        .iter()
        .filter(|write| write.place.in_project && write.command < subject.command());
    let named = |place: &Place| {
        sets.is_empty() || sets.iter().any(|paths| paths.holds(place, analysis.world.config()))
    };
    let mut all: Changes<'_> = recorded
        .chain(
            earlier
                .map(|write| (&write.place, Moment::InLine(write.begun_with(analysis.script())))),
        )
        .filter(|(place, _)| named(place))
        .collect();
    all.sort_by_key(|(_, moment)| std::cmp::Reverse(*moment));
    all
}

pub(super) fn arming_sets(rule: &Rule) -> Vec<&PathSet> {
    rule.conditions
        .iter()
        .filter_map(|each| if let Condition::Wrote(paths) = each { Some(paths) } else { None })
        .collect()
}
