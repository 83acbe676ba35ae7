//! How notes earn and lose their place. All of it is arithmetic over recorded evidence, at a time that the caller gives.

pub mod capture;
pub mod confidence;
pub mod corrected;
pub mod escalation;
pub mod interventions;
pub mod kinship;
pub mod laws;
pub mod mining;
pub mod open_routes;
pub mod record;
pub mod recurring;
pub mod rewording;

use jiff::Timestamp;

/// The topic of the lessons that grew out of the diary.
pub const PATTERNS_TOPIC: &str = "patterns";

const SECONDS_A_DAY: i64 = 24 * 3600;

/// Whole days, and none if the clock has gone back.
pub fn days_between(earlier: Timestamp, later: Timestamp) -> u32 {
    u32::try_from((later.as_second() - earlier.as_second()) / SECONDS_A_DAY).unwrap_or(0)
}

/// The date in UTC, which is the same on every machine that shares the evidence.
pub fn date_of(time: Timestamp) -> jiff::civil::Date {
    jiff::tz::Offset::UTC.to_datetime(time).date()
}

#[cfg(test)]
fn day(number: i64) -> Timestamp {
    Timestamp::from_second(number * SECONDS_A_DAY).unwrap()
}

#[cfg(test)]
fn card(id: &str, text: &str) -> crate::note::Card {
    let note = crate::note::Note::parse(text).unwrap();
    note.into_card(id.into(), String::new(), crate::note::Scope::Project, Default::default(), 0)
}
