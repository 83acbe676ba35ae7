//! Every number that health turns on: the `[health]` table of the user's config.

use std::num::NonZeroUsize;

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// How many of the latest sessions count.
    pub sessions: usize,
    /// A mood takes this many, and a trend twice as many.
    pub fewest_sessions: NonZeroUsize,
    pub thriving_from: u32,
    pub stable_from: u32,
    pub cautious_from: u32,
    pub trend_points: u32,

    /// The points that a session loses for untested source, and for stale docs.
    pub untested: u32,
    pub undocumented: u32,
    pub edits_per_commit: Scale,
    pub corrections: Scale,
    pub rules_broken: Scale,
    pub files: Scale,
    pub reedited: Scale,

    /// After how many edits without a commit the agent is nudged.
    pub nudge_edits: usize,
    pub nudge_edits_cautious: usize,
    /// How many unread corrections and failures make the audit worth suggesting.
    pub unread_setbacks: usize,
}

/// Up to `fine` a figure costs nothing, and from `poor` on all its `points`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scale {
    fine: usize,
    poor: usize,
    points: u32,
}

impl Scale {
    pub(crate) fn cost(self, figure: usize) -> f64 {
        let span = self.poor.saturating_sub(self.fine).max(1);
        f64::from(self.points) * figure.saturating_sub(self.fine).min(span) as f64 / span as f64
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            sessions: 10,
            fewest_sessions: const { NonZeroUsize::new(3).unwrap() },
            thriving_from: 88,
            stable_from: 68,
            cautious_from: 45,
            trend_points: 10,
            untested: 35,
            undocumented: 10,
            edits_per_commit: Scale { fine: 15, poor: 45, points: 30 },
            corrections: Scale { fine: 1, poor: 5, points: 35 },
            rules_broken: Scale { fine: 2, poor: 8, points: 15 },
            files: Scale { fine: 20, poor: 60, points: 10 },
            reedited: Scale { fine: 2, poor: 8, points: 10 },
            nudge_edits: 20,
            nudge_edits_cautious: 10,
            unread_setbacks: 50,
        }
    }
}
