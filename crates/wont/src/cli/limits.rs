//! Limits on time and cost, as they are typed.

use std::time::Duration;

pub fn time_limit(text: &str) -> Result<Duration, &'static str> {
    let limit = text.parse::<jiff::SignedDuration>().ok().filter(|limit| limit.is_positive());
    limit
        .map(|limit| limit.unsigned_abs())
        .ok_or("give a time with its unit, such as 90s, 45m or 2h")
}

pub fn cost_limit(text: &str) -> Result<f64, &'static str> {
    let limit = text.parse::<f64>().ok().filter(|limit| limit.is_finite() && *limit > 0.0);
    limit.ok_or("give a number of dollars above zero, such as 5 or 0.50")
}
