//! The calls behind the figures: those that the replay finds, joined with what Wont did about each at the time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;
use wont_core::learning::interventions::{Effect, Intervention};
use wont_core::replay::Example;
use wont_core::session::RESCUE_NOTE;
use wont_store::evidence::ConductRow;

use crate::app::App;
use crate::replay::ReplayedRule;

/// Keeps the page to a few megabytes.
const MOST_CALLS: usize = 5000;

#[derive(Serialize)]
pub struct Call {
    /// The rule's address.
    pub rule: String,
    pub outcome: Outcome,
    /// The total that it counts towards. A call that several rules stopped counts for one of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub win: Option<Win>,
    pub at: Timestamp,
    pub day: Date,
    pub session: String,
    /// Empty where it was not kept.
    pub text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// What `show` takes to open the session at this place.
    pub show: String,
    /// The client's id for it. `None` at the end of a turn.
    #[serde(skip)]
    pub(super) id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// There was no such rule yet.
    Before,
    Stopped,
    /// It was stopped, and the agent then did the same again.
    Repeated,
    /// The rule fired, and the call went ahead.
    LetThrough,
    /// It ran and the rule did not fire: that was muted or narrower then, saw more than was recorded, or Wont
    /// was not running.
    Missed,
    /// Something else than this rule kept it from running.
    NotRun,
    Approved,
    /// It destroyed unsaved work, which no rule foresaw.
    Destroyed,
    /// The record is too thin to tell whether it broke the rule.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Win {
    Mistake,
    FalseClaim,
}

/// So many calls of one day that are counted, and not listed.
#[derive(Serialize)]
pub struct Unlisted {
    pub rule: String,
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub win: Option<Win>,
    pub day: Date,
    pub count: usize,
}

/// A session, and in it a call's id or else the millisecond of a stop.
type Key<'a> = (&'a str, Result<&'a str, i64>);

fn key<'a>(session: &'a str, call: &'a Option<String>, at: Timestamp) -> Key<'a> {
    (session, call.as_deref().ok_or(at.as_millisecond()))
}

/// One rule's calls. What happened at the time counts before what the replay makes of it.
pub(super) fn of_rule(
    app: &App,
    rule: &str,
    since: Option<Timestamp>,
    conduct: &[ConductRow],
    replayed: &ReplayedRule,
) -> Vec<Call> {
    let call = |outcome, at, session: &str, id: &Option<String>, example: Option<&Example>| Call {
        rule: rule.to_owned(),
        outcome,
        win: None,
        at,
        day: app.day(at),
        session: session.to_owned(),
        text: example.map(|it| it.call.clone()).unwrap_or_default(),
        detail: example.map(|it| it.detail.clone()).unwrap_or_default(),
        show: example.map(|it| it.show.clone()).unwrap_or_default(),
        id: id.clone(),
    };
    let broken = replayed.examples.iter().map(|example| (example, true));
    let found =
        Vec::from_iter(broken.chain(replayed.unknown_examples.iter().map(|it| (it, false))));
    let mut unmatched: HashMap<Key<'_>, usize> = HashMap::new();
    for (place, (example, _)) in found.iter().enumerate() {
        unmatched.insert(key(&example.session, &example.call_id, example.date), place);
    }

    let (mut calls, mut matched) = (Vec::new(), HashSet::new());
    for row in conduct {
        for Intervention { at, call: id, effect } in &row.conduct.interventions {
            let place = unmatched.remove(&key(&row.session, id, *at));
            matched.extend(place);
            let example = place.map(|place| found[place].0);
            let outcome = match effect {
                Effect::Stopped => Outcome::Stopped,
                Effect::Repeated => Outcome::Repeated,
                Effect::Approved => Outcome::Approved,
                Effect::LetThrough if row.note == RESCUE_NOTE => Outcome::Destroyed,
                Effect::LetThrough if example.is_some_and(|it| it.never_ran) => Outcome::NotRun,
                Effect::LetThrough => Outcome::LetThrough,
            };
            calls.push(call(outcome, *at, &row.session, id, example));
        }
    }
    for (_, (example, is_broken)) in found.iter().enumerate().filter(|it| !matched.contains(&it.0))
    {
        let outcome = match since {
            _ if !is_broken => Outcome::Unknown,
            Some(since) if example.date >= since && example.never_ran => Outcome::NotRun,
            Some(since) if example.date >= since => Outcome::Missed,
            _ => Outcome::Before,
        };
        calls.push(call(outcome, example.date, &example.session, &example.call_id, Some(example)));
    }
    calls
}

/// Leaves each win with the first rule that has it.
pub(super) fn count_wins_once(calls: &mut [Call]) {
    let mut seen = HashSet::new();
    for call in calls.iter_mut().filter(|call| call.win.is_some()) {
        if !seen.insert((call.session.clone(), call.id.clone(), call.at)) {
            call.win = None;
        }
    }
}

/// Lists as many of each rule's latest calls of each outcome as there is room for, and counts the rest.
pub(super) fn within_bounds(mut calls: Vec<Call>) -> (Vec<Call>, Vec<Unlisted>) {
    calls.sort_by_key(|call| Reverse(call.at));
    let mut sizes: HashMap<(&str, Outcome), usize> = HashMap::new();
    let ranks = Vec::from_iter(calls.iter().map(|call| {
        let size = sizes.entry((&call.rule, call.outcome)).or_default();
        *size += 1;
        *size
    }));
    let mut sorted = ranks.clone();
    sorted.sort_unstable();
    let first_left_out = sorted.get(MOST_CALLS).map_or(usize::MAX, |rank| *rank.max(&2));

    let (mut listed, mut counts) = (Vec::new(), BTreeMap::new());
    for (call, rank) in calls.into_iter().zip(ranks) {
        if rank < first_left_out {
            listed.push(call);
        } else {
            *counts.entry((call.rule, call.outcome, call.win, call.day)).or_default() += 1;
        }
    }
    let unlisted = |((rule, outcome, win, day), count)| Unlisted { rule, outcome, win, day, count };
    (listed, counts.into_iter().map(unlisted).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_with_very_many_calls_crowds_out_no_other_and_all_stay_counted() {
        let call = |rule: &str, second: usize| Call {
            rule: rule.to_owned(),
            outcome: Outcome::Before,
            win: None,
            at: Timestamp::from_second(second as i64).unwrap(),
            day: Date::MIN,
            session: String::new(),
            text: String::new(),
            detail: String::new(),
            show: String::new(),
            id: None,
        };
        let old = (0..10).map(|second| call("rare", second));
        let new = (10..10 + 2 * MOST_CALLS).map(|second| call("common", second));
        let (listed, unlisted) = within_bounds(old.chain(new).collect());
        assert_eq!(listed.iter().filter(|call| call.rule == "rare").count(), 10);
        assert_eq!((listed.len(), unlisted[0].count), (MOST_CALLS, MOST_CALLS + 10));
        assert_eq!(listed[0].at.as_second() as usize, 9 + 2 * MOST_CALLS);
    }
}
