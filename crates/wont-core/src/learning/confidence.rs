//! Confidence: where a note started, moved by each piece of evidence and worn down by disuse.

use jiff::Timestamp;
use serde::Serialize;

use super::{date_of, days_between};
use crate::config::{Score, Thresholds};
use crate::note::Card;

#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    pub at: Timestamp,
    pub sign: EvidenceKind,
    /// The session, day or note that shows it. One source counts once.
    pub source: String,
    pub times: u32,
}

/// The names are stored.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EvidenceKind {
    Began,
    Occurred,
    Approved,
    FoundElsewhere,
    Contradicted,
    Failed,
    /// Derived from the gaps between the others.
    Unused,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Confidence {
    #[serde(rename = "confidence")]
    pub value: Score,
    /// Oldest first.
    #[serde(rename = "evidence")]
    pub steps: Vec<Step>,
    /// Whether a person wrote or approved the note.
    #[serde(skip)]
    pub vouched: bool,
    /// Since when it has been high enough for a law.
    #[serde(skip)]
    pub lawful_since: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    pub at: Timestamp,
    pub sign: EvidenceKind,
    pub source: String,
    /// The confidence after this step.
    pub to: Score,
}

/// `uses` are the times that the note was put to work. They hold decay off and add nothing.
pub fn weigh(
    card: &Card,
    evidence: &[Evidence],
    uses: &[Timestamp],
    now: Timestamp,
    thresholds: &Thresholds,
) -> Confidence {
    let is_mined = card.is_mined();
    let start = match (card.is_learned(), is_mined) {
        (false, _) => thresholds.start_person,
        (true, false) => thresholds.start_agent,
        (true, true) => thresholds.start_mined,
    };
    let vouched =
        !card.is_learned() || evidence.iter().any(|each| each.sign == EvidenceKind::Approved);
    let mut moments: Vec<(Timestamp, Option<&Evidence>)> =
        evidence.iter().map(|each| (each.at, Some(each))).collect();
    // A mined lesson rests on what recurs, so only that keeps it fresh.
    moments.extend(uses.iter().filter(|_| !is_mined).map(|at| (*at, None)));
    moments.sort_by_key(|(at, evidence)| (*at, evidence.map(|each| (each.sign, &each.source))));
    let began = moments.first().map_or(now, |(at, _)| *at);
    moments.push((now, None));

    let confidence = Confidence { value: start, vouched, ..Confidence::default() };
    let mut scale = Scale { thresholds, confidence };
    scale.step(began, EvidenceKind::Began, "", start);
    let (mut last, mut gained_today, mut is_origin) = (began, 0, is_mined);
    for (at, evidence) in moments {
        let periods = days_between(last, at) / thresholds.unused_days;
        if periods > 0 && card.is_on_trial() && !vouched {
            let days = format!("{} days", days_between(last, at));
            scale.step(
                at,
                EvidenceKind::Unused,
                &days,
                scale.less(periods * thresholds.loss_unused.0),
            );
        }
        if date_of(at) != date_of(last) {
            gained_today = 0;
        }
        last = at;
        let Some(Evidence { sign, source, .. }) = evidence else { continue };
        let has_counted = || scale.confidence.steps.iter().any(|step| step.sign == *sign);
        let to = match sign {
            EvidenceKind::Occurred if std::mem::take(&mut is_origin) => continue,
            EvidenceKind::Occurred => {
                let left = thresholds.gain_daily_limit.0 - gained_today;
                let gain = thresholds.gain_occurrence.0.min(left);
                gained_today += gain;
                scale.more(gain)
            }
            EvidenceKind::Approved if !has_counted() => scale.more(thresholds.gain_approval.0),
            EvidenceKind::FoundElsewhere if !has_counted() => {
                scale.more(thresholds.gain_second_project.0)
            }
            EvidenceKind::Contradicted => scale.less(thresholds.loss_contradiction.0),
            EvidenceKind::Failed => scale.less(thresholds.loss_failure.0),
            EvidenceKind::Began
            | EvidenceKind::Approved
            | EvidenceKind::FoundElsewhere
            | EvidenceKind::Unused => continue,
        };
        let has_been_vouched_for =
            !card.is_learned() || *sign == EvidenceKind::Approved || scale.is_approved();
        let floor =
            if has_been_vouched_for { thresholds.told_when_relevant_from } else { Score(0) };
        scale.step(at, *sign, source, to.max(floor));
    }
    scale.confidence
}

/// Whether a mined draft has recurred often enough to become active by itself.
pub fn has_recurred(evidence: &[Evidence], thresholds: &Thresholds) -> bool {
    let (times, sources) = occurrences(evidence);
    times >= thresholds.draft_occurrences && sources >= thresholds.draft_sessions
}

/// How many times, and from how many sources.
pub fn occurrences(evidence: &[Evidence]) -> (u32, usize) {
    let occurred = evidence.iter().filter(|each| each.sign == EvidenceKind::Occurred);
    occurred.fold((0, 0), |(times, sources), each| (times + each.times, sources + 1))
}

struct Scale<'a> {
    thresholds: &'a Thresholds,
    confidence: Confidence,
}

impl Scale<'_> {
    fn more(&self, gain: u32) -> Score {
        Score(self.confidence.value.0 + gain)
    }

    fn less(&self, loss: u32) -> Score {
        Score(self.confidence.value.0.saturating_sub(loss))
    }

    fn is_approved(&self) -> bool {
        self.confidence.steps.iter().any(|step| step.sign == EvidenceKind::Approved)
    }

    fn step(&mut self, at: Timestamp, sign: EvidenceKind, source: &str, to: Score) {
        let (confidence, to) = (&mut self.confidence, to.min(self.thresholds.ceiling));
        confidence.value = to;
        confidence.steps.push(Step { at, sign, source: source.to_owned(), to });
        confidence.lawful_since =
            confidence.lawful_since.or(Some(at)).filter(|_| to >= self.thresholds.law_from);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::EvidenceKind::*;
    use super::*;
    use crate::learning::{card, day};

    const PERSON: &str = "kind: lesson";
    const AGENT: &str = "kind: lesson\nby: agent";
    const MINED: &str = "kind: lesson\nby: wont";

    fn value(front: &str, signs: &[(i64, EvidenceKind)], uses: &[i64], today: i64) -> u32 {
        let evidence = |&(at, sign): &(i64, EvidenceKind)| Evidence {
            at: day(at),
            sign,
            source: String::new(),
            times: 1,
        };
        let evidence: Vec<_> = signs.iter().map(evidence).collect();
        let uses: Vec<_> = uses.iter().copied().map(day).collect();
        let card = card("a", &format!("---\n{front}\n---\nText."));
        weigh(&card, &evidence, &uses, day(today), &Thresholds::default()).value.0
    }

    #[test]
    fn a_note_starts_by_who_wrote_it() {
        assert_eq!([PERSON, AGENT, MINED].map(|front| value(front, &[], &[], 0)), [80, 50, 20]);
        assert_eq!(value(MINED, &[(0, Occurred)], &[], 0), 20);
    }

    #[test]
    fn each_sign_moves_it_by_its_own_weight() {
        let after = |sign| value(AGENT, &[(0, Began), (1, sign)], &[], 1);
        let signs = [Occurred, Approved, FoundElsewhere, Contradicted, Failed];
        assert_eq!(signs.map(after), [60, 70, 70, 30, 40]);
        assert_eq!(value(AGENT, &[(0, FoundElsewhere), (1, FoundElsewhere)], &[], 1), 70);
    }

    #[test]
    fn one_day_adds_only_so_much() {
        let busy_day = [(0, Occurred); 9];
        assert_eq!(value(AGENT, &busy_day, &[], 0), 80);
        assert_eq!(value(AGENT, &[&busy_day[..], &[(1, Occurred); 2]].concat(), &[], 1), 95);
    }

    #[test]
    fn use_holds_decay_off_and_adds_nothing() {
        assert_eq!(
            [29, 30, 150].map(|today| value(AGENT, &[(0, Began)], &[], today)),
            [50, 45, 25]
        );
        assert_eq!(value(AGENT, &[(0, Began)], &[25, 50, 75], 100), 50);
        assert_eq!(value(AGENT, &[(0, Began)], &[65], 66), 40);
        assert_eq!(value(MINED, &[(0, Occurred)], &[25, 50], 60), 10);
    }

    #[test]
    fn what_a_person_wrote_approved_or_said_never_fades() {
        assert_eq!(value(PERSON, &[(0, Began)], &[], 9999), 80);
        assert_eq!(value(PERSON, &[(0, Contradicted); 5], &[], 9999), 50);
        assert_eq!(value(MINED, &[(0, Occurred), (1, Approved)], &[], 9999), 50);
        assert_eq!(value("kind: correction\nby: agent", &[(0, Began)], &[], 9999), 50);
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn it_stays_in_range_whatever_the_order_or_the_clock(
            mut signs in prop::collection::vec(
                (0..400i64, prop::sample::select(vec![Occurred, Approved, FoundElsewhere, Contradicted, Failed])),
                0..40,
            ),
            today in 0..800i64,
        ) {
            let confidence = value(AGENT, &signs, &[], today);
            signs.reverse();
            prop_assert!(confidence <= 95);
            prop_assert_eq!(confidence, value(AGENT, &signs, &[], today));
        }
    }
}
