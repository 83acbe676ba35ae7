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
        let span = given.trim_start_matches("in ").trim_start_matches("for ").parse::<Span>();
        let at_time = given
            .parse::<Time>()
            .ok()
            .filter(|_| given.len() <= "17:00".len() && given.contains(':'));
        let end = at_time
            .map(|time| now.date().to_datetime(time))
            .or_else(|| now.checked_add(span.ok()?).ok());
        if let Some(day) = day_named(&given, now.date()) {
            self.set("until", day.to_string());
        } else if let Some(end) = end {
            self.set("until", end.strftime("%Y-%m-%dT%H:%M").to_string());
        }
    }
}

fn day_named(word: &str, today: Date) -> Option<Date> {
    let is_named = |day: Weekday| format!("{day:?}").eq_ignore_ascii_case(word);
    let mut week = today.series(1.day()).take(7);
    match word {
        "today" | "tonight" => Some(today),
        "tomorrow" => week.nth(1),
        _ => week.find(|day| is_named(day.weekday())),
    }
}
