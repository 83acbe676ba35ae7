//! How a project's recent sessions went: a score for each, and from those a mood and a trend.

mod signs;
mod summary;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use self::signs::{Expectations, Figures, Metric};
pub use self::summary::{Docs, Summary, Tests};
use crate::config::Limits;

/// A smaller share of the points lost is not worth naming.
const LEAST_CONCERN: f64 = 3.0;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Health {
    /// `None` with too few sessions, and so is the trend.
    pub mood: Option<Mood>,
    pub trend: Option<Trend>,
    /// The mean of the sessions' scores.
    pub score: Option<u32>,
    /// What cost the most points first.
    pub concerns: Vec<Metric>,
    /// Oldest first.
    pub sessions: Vec<Figures>,
}

/// From the worst to the best.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mood {
    Struggling,
    Cautious,
    Stable,
    Thriving,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Trend {
    Declining,
    Steady,
    Improving,
}

impl Health {
    /// `summaries` are of sessions that are over, oldest first. Those that changed nothing are left out.
    pub fn of(summaries: &[Summary], expectations: Expectations, limits: &Limits) -> Self {
        let working: Vec<&Summary> = summaries.iter().filter(|it| it.has_work()).collect();
        let first = working.len().saturating_sub(limits.sessions);
        let figures =
            |place: usize| Figures::of(working[place], &working[..place], expectations, limits);
        let sessions: Vec<Figures> = (first..working.len()).map(figures).collect();
        if sessions.len() < limits.fewest_sessions.get() {
            return Self { sessions, ..Self::default() };
        }
        let score = mean(&sessions, |session| session.score.into()).round() as u32;
        let cost = |sign: Metric| mean(&sessions, |session| session.cost(sign, limits));
        let mut concerns: Vec<Metric> =
            Metric::ALL.into_iter().filter(|sign| cost(*sign) >= LEAST_CONCERN).collect();
        concerns.sort_by(|a, b| cost(*b).total_cmp(&cost(*a)));
        let (mood, trend) = (Some(Mood::of(score, limits)), Trend::of(&sessions, limits));
        Self { mood, trend, score: Some(score), concerns, sessions }
    }

    /// What the agent is asked at the start of a session, if the mood calls for care.
    pub fn caution(&self) -> Option<String> {
        self.mood.filter(|mood| *mood <= Mood::Cautious)?;
        let reasons: Vec<&str> =
            self.concerns.iter().take(2).map(|sign| sign.complaint()).collect();
        Some(format!(
            "Recent sessions here went badly ({}). Plan first: state a short plan before you edit, then work in small, tested steps.",
            reasons.join("; ")
        ))
    }
}

impl Mood {
    fn of(score: u32, limits: &Limits) -> Self {
        [
            (limits.thriving_from, Self::Thriving),
            (limits.stable_from, Self::Stable),
            (limits.cautious_from, Self::Cautious),
        ]
        .into_iter()
        .find_map(|(least, mood)| (score >= least).then_some(mood))
        .unwrap_or(Self::Struggling)
    }
}

impl Trend {
    /// The later half of the sessions against the earlier.
    fn of(sessions: &[Figures], limits: &Limits) -> Option<Self> {
        let (earlier, later) = sessions.split_at(sessions.len() / 2);
        let score = |half| mean(half, |session| session.score.into());
        let step = f64::from(limits.trend_points);
        (earlier.len() >= limits.fewest_sessions.get()).then(|| {
            match score(later) - score(earlier) {
                change if change >= step => Self::Improving,
                change if change <= -step => Self::Declining,
                _ => Self::Steady,
            }
        })
    }
}

/// The middle value, or the mean of the two in the middle.
pub fn median(values: &[usize]) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    let upper = *sorted.get(sorted.len() / 2)?;
    Some((sorted[(sorted.len() - 1) / 2] + upper) as f64 / 2.0)
}

fn mean(sessions: &[Figures], value: impl Fn(&Figures) -> f64) -> f64 {
    sessions.iter().map(value).sum::<f64>() / sessions.len() as f64
}
