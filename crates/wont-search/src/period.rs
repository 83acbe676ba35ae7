//! Words for a stretch of time, such as "last week", in a query or a filter.

use std::ops::Range;

use jiff::civil::{Date, Weekday};
use jiff::{Span, ToSpan};

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const NUMBERS: &str = "one two three four five six seven eight nine ten";

/// Whole days, the last one included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    pub first: Date,
    pub last: Date,
}

impl Period {
    /// The first period that the text names, and the bytes that name it.
    pub fn find(text: &str, today: Date) -> Option<(Self, Range<usize>)> {
        let lower = text.to_ascii_lowercase();
        let words: Vec<&str> =
            lower.split_whitespace().map(|word| word.trim_matches([',', '.', '?', '!'])).collect();
        let start_of = |word: &str| word.as_ptr().addr() - lower.as_ptr().addr();
        (0..words.len()).find_map(|first| {
            let (period, length) = Self::at_start(&words[first..], today)?;
            let last = words[first + length - 1];
            Some((period, start_of(words[first])..start_of(last) + last.len()))
        })
    }

    /// The period that the first words name, and how many words those are.
    fn at_start(words: &[&str], today: Date) -> Option<(Self, usize)> {
        let between = |first, last| Self { first, last };
        let back = |span: Span| today.saturating_sub(span);
        let monday = back(today.weekday().to_monday_zero_offset().days());
        Some(match *words {
            ["today", ..] => (between(today, today), 1),
            ["this", "morning" | "afternoon", ..] => (between(today, today), 2),
            ["yesterday", ..] => (between(back(1.day()), back(1.day())), 1),
            ["this", "week", ..] => (between(monday, today), 2),
            ["this", "month", ..] => (between(today.first_of_month(), today), 2),
            ["past", word, ..] if let Some(unit) = unit(word) => (between(back(unit), today), 2),
            // People mean the calendar's last week, or some days ago.
            ["last", "week", ..] => (
                between(
                    monday.saturating_sub(1.week()),
                    back(2.days()).max(monday.yesterday().ok()?),
                ),
                2,
            ),
            ["last", "month", ..] => (Self::month(back(1.month())), 2),
            ["last" | "on", word, ..] if let Some(place) = place_in(WEEKDAYS, word) => {
                let day =
                    today.nth_weekday(-1, Weekday::from_monday_one_offset(place).ok()?).ok()?;
                (between(day, day), 2)
            }
            ["last" | "past", count, word, ..] if let Some(span) = span(count, word) => {
                (between(back(span), today), 3)
            }
            [count, word, "ago", ..] if let Some(span) = span(count, word) => {
                let (day, leeway) =
                    (back(span), (back(unit(word)?).until(today).ok()?.get_days() / 2).days());
                (between(day.saturating_sub(leeway), day.saturating_add(leeway)), 3)
            }
            [word, year, ..]
                if let Some(month) = place_in(MONTHS, word)
                    && let Ok(year @ 1970..) = year.parse() =>
            {
                (Self::month(Date::new(year, month, 1).ok()?), 2)
            }
            ["in", word, ref rest @ ..]
                if let Some(month) = place_in(MONTHS, word)
                    && rest.first().is_none_or(|it| it.parse::<i16>().is_err()) =>
            {
                (
                    Self::month(
                        Date::new(today.year() - i16::from(month > today.month()), month, 1)
                            .ok()?,
                    ),
                    2,
                )
            }
            [word, ..] if word.len() == "2000-01-01".len() => {
                word.parse().map(|day| (between(day, day), 1)).ok()?
            }
            _ => return None,
        })
    }

    fn month(day: Date) -> Self {
        Self { first: day.first_of_month(), last: day.last_of_month() }
    }
}

fn span(count: &str, word: &str) -> Option<Span> {
    let count = if count == "a" {
        1
    } else {
        count.parse::<u16>().ok().or(place_in(NUMBERS, count).map(|n| n as u16))?
    };
    unit(word)?.checked_mul(count.into()).ok()
}

fn unit(word: &str) -> Option<Span> {
    match word.trim_end_matches('s') {
        "day" => Some(1.day()),
        "week" => Some(1.week()),
        "month" => Some(1.month()),
        "year" => Some(1.year()),
        _ => None,
    }
}

/// From one.
fn place_in(list: &str, word: &str) -> Option<i8> {
    (1..).zip(list.split(' ')).find_map(|(place, listed)| (listed == word).then_some(place))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_are_found_among_other_words() {
        let thursday = jiff::civil::date(2026, 3, 12);
        for (text, expected) in [
            ("the bug from Yesterday?", "Yesterday 2026-03-11 2026-03-11"),
            ("café last week", "last week 2026-03-02 2026-03-10"),
            ("last month", "last month 2026-02-01 2026-02-28"),
            ("two weeks ago", "two weeks ago 2026-02-23 2026-03-01"),
            ("3 days ago", "3 days ago 2026-03-09 2026-03-09"),
            ("in the last 10 days", "last 10 days 2026-03-02 2026-03-12"),
            ("on Monday", "on Monday 2026-03-09 2026-03-09"),
            ("in June", "in June 2025-06-01 2025-06-30"),
            ("in May, 2024", "May, 2024 2024-05-01 2024-05-31"),
            ("on 2026-01-05", "2026-01-05 2026-01-05 2026-01-05"),
            ("the last commit may fail 65535 years ago", ""),
        ] {
            let found = Period::find(text, thursday)
                .map(|(it, span)| format!("{} {} {}", &text[span], it.first, it.last));
            assert_eq!(found.unwrap_or_default(), expected);
        }
    }
}
