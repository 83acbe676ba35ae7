//! Every number that learning turns on: the `[learning]` table of the user's config.

use std::num::NonZeroU32;

use serde::Deserialize;

use super::Score;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    pub start_person: Score,
    pub start_agent: Score,
    pub start_mined: Score,
    pub ceiling: Score,

    pub gain_occurrence: Score,
    /// The most that occurrences add in one day.
    pub gain_daily_limit: Score,
    pub gain_approval: Score,
    pub gain_second_project: Score,
    pub loss_contradiction: Score,
    pub loss_failure: Score,
    pub loss_unused: Score,
    pub unused_days: NonZeroU32,

    pub archived_below: Score,
    pub told_on_trigger_from: Score,
    pub told_when_relevant_from: Score,
    pub mature_from: Score,
    pub law_from: Score,
    pub law_places: usize,
    pub law_length: usize,

    pub draft_occurrences: u32,
    pub draft_sessions: usize,
    pub draft_places: usize,
    /// How far back git is asked, and how long evidence waits for a note to belong to.
    pub lookback_days: u32,
    /// How many fixes make a file one that keeps needing them, and what share of its commits they must be.
    pub fragile_fixes: usize,
    pub fragile_share: Score,

    pub global_likeness: Score,
    pub global_confidence: Score,
    pub skill_lessons: usize,
    pub pattern_days: usize,
    pub diary_days: u32,
    /// How many sessions a correction must hold before it is offered for merging.
    pub correction_sessions: usize,

    /// In how many sessions a rule must be broken, ignored or overridden for that to be a habit.
    pub habit_sessions: usize,
    /// The share of its recent sessions that those must be.
    pub habit_share: Score,
    pub recent_sessions: usize,
    pub noisy_sessions: usize,
    /// A rule is too broad if it fires on more than this share of at least `broad_calls` calls.
    pub broad_share: Score,
    pub broad_calls: usize,
}

impl Thresholds {
    /// Whether a rule that fired on so many of all calls is too broad.
    pub fn is_broad(&self, fired: usize, calls: usize) -> bool {
        calls >= self.broad_calls && fired * 100 > calls * self.broad_share.0 as usize
    }
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            start_person: Score(80),
            start_agent: Score(50),
            start_mined: Score(20),
            ceiling: Score(95),
            gain_occurrence: Score(10),
            gain_daily_limit: Score(30),
            gain_approval: Score(20),
            gain_second_project: Score(20),
            loss_contradiction: Score(20),
            loss_failure: Score(10),
            loss_unused: Score(5),
            unused_days: const { NonZeroU32::new(30).unwrap() },
            archived_below: Score(15),
            told_on_trigger_from: Score(30),
            told_when_relevant_from: Score(50),
            mature_from: Score(70),
            law_from: Score(90),
            law_places: 10,
            law_length: 120,
            draft_occurrences: 5,
            draft_sessions: 3,
            draft_places: 20,
            lookback_days: 90,
            fragile_fixes: 4,
            fragile_share: Score(50),
            global_likeness: Score(70),
            global_confidence: Score(80),
            skill_lessons: 3,
            pattern_days: 2,
            diary_days: 60,
            correction_sessions: 5,
            habit_sessions: 3,
            habit_share: Score(60),
            recent_sessions: 10,
            noisy_sessions: 6,
            broad_share: Score(20),
            broad_calls: 200,
        }
    }
}
