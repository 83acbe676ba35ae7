//! Times as `wont rescue` shows and takes them.

use std::fmt;

use anyhow::{Context, Result};
use jiff::civil::{Date, DateTime, Time};
use jiff::{SignedDuration, Span, Timestamp};
use serde::{Serialize, Serializer};

use crate::app::App;

/// It is shown by the user's clock, in a form that `--at` takes, and is exact in JSON.
pub struct Moment {
    at: Timestamp,
    local: DateTime,
}

impl Moment {
    pub(super) fn new(app: &App, at: Timestamp) -> Self {
        Self { at, local: app.time_zone().to_datetime(at) }
    }

    pub(super) fn timestamp(&self) -> Timestamp {
        self.at
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.local.strftime("%Y-%m-%d %H:%M:%S"))
    }
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.timestamp().serialize(serializer)
    }
}

/// A time that is given in whole seconds takes in all of its last second, and a date all of its day.
pub(super) fn parse(app: &App, text: &str) -> Result<Timestamp> {
    let local = |time: DateTime| app.time_zone().to_timestamp(time).ok();
    let at = if let Ok(at) = text.parse::<Timestamp>() {
        Some(at)
    } else if let Ok(span) = text.parse::<Span>() {
        app.local_time().checked_sub(span.abs()).ok().and_then(local)
    } else if !text.contains(':') {
        text.parse::<Date>().ok().and_then(|day| local(day.to_datetime(Time::MAX)))
    } else if let Ok(time) = text.parse::<DateTime>() {
        local(time)
    } else {
        text.parse::<Time>().ok().and_then(|time| local(app.today().to_datetime(time)))
    };
    let at = at.with_context(|| {
        format!("`{text}` is not a time; give one such as 10m, 14:30 or \"2026-03-01 14:30:05\"")
    })?;
    let rest = if at.subsec_nanosecond() == 0 { 999_999_999 } else { 0 };
    Ok(at.checked_add(SignedDuration::from_nanos(rest))?)
}
