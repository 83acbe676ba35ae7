//! When a session's steps were taken, closely enough to cut it at midnight in any time zone.

use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::session::Step;

/// Every time zone's day begins on a quarter of an hour.
const QUARTER_SECONDS: i64 = 15 * 60;

/// The first prompt, change or commit of each quarter of an hour that had one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Timeline(Vec<(Timestamp, Step)>);

impl Timeline {
    pub(crate) fn mark(&mut self, at: Timestamp, step: Step) {
        let quarter = |at: Timestamp| at.as_second().div_euclid(QUARTER_SECONDS);
        if self.0.last().is_none_or(|(last, _)| quarter(*last) < quarter(at)) {
            self.0.push((at, step));
        }
    }

    pub fn last_before(&self, limit: Timestamp) -> Option<Timestamp> {
        self.0.iter().map(|(at, _)| *at).rfind(|at| *at < limit)
    }

    /// Empty if the session was idle for all of that time.
    pub fn steps_within(&self, time: &Range<Timestamp>) -> Range<Step> {
        let first_from = |limit: Timestamp| {
            self.0.iter().find(|(at, _)| *at >= limit).map_or(Step::MAX, |(_, step)| *step)
        };
        first_from(time.start)..first_from(time.end)
    }
}
