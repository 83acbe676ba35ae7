//! A number from 0 to 1, kept in hundredths so that 0.50 + 4 × 0.10 is exactly 0.90.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Score(pub u32);

impl Score {
    /// `part` as a share of `whole`, rounded down.
    pub fn share(part: usize, whole: usize) -> Self {
        Self((part * 100).checked_div(whole).map_or(0, |share| share.min(100) as u32))
    }
}

impl TryFrom<f64> for Score {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        if (0.0..=1.0).contains(&value) {
            Ok(Self((value * 100.0).round() as u32))
        } else {
            Err(format!("{value} is not between 0 and 1"))
        }
    }
}

impl From<Score> for f64 {
    fn from(score: Score) -> Self {
        Self::from(score.0) / 100.0
    }
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.2}", f64::from(*self))
    }
}
