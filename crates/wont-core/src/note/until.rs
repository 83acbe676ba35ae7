//! The key `until`: when a note ends by itself, by the user's own clock.

use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::{Span, ToSpan};

use super::NoteText;

/// The last moment at which the note holds. A day counts whole.
pub(super) fn parse(value: &str) -> Option<DateTime> {
    if value.contains(':') {
        return value.parse().ok();
    }
    value.parse::<Date>().ok().map(|day| day.to_datetime(Time::MAX))
}

impl NoteText {
    /// Turns an end such as `today`, `friday` or `2 hours` into one that means the same when it is read later.
    pub fn fix_end(&mut self, now: DateTime) {
        let given = self.list("until").concat().trim().to_lowercase();
        if let Some(day) = day_named(&given, now.date()) {
            self.set("until", day.to_string());
        } else if let Ok(end) = given.parse::<Span>().and_then(|span| now.checked_add(span)) {
            self.set("until", end.strftime("%Y-%m-%dT%H:%M").to_string());
        }
    }
}

fn day_named(word: &str, today: Date) -> Option<Date> {
    let is_named = |day: Weekday| format!("{day:?}").eq_ignore_ascii_case(word);
    let mut week = today.series(1.day()).take(7);
    match word {
        "today" => Some(today),
        "tomorrow" => week.nth(1),
        _ => week.find(|day| is_named(day.weekday())),
    }
}
