//! Text in one spelling, and fitted into a line, a budget or a terminal.

use std::borrow::Cow;
use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use unicode_normalization::UnicodeNormalization;
use wont_shell::Invocation;

pub const BYTES_PER_TOKEN: usize = 4;

/// The text on one line, with nothing that a terminal would act on.
pub fn one_line(text: &str) -> String {
    printable(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text without control and direction-override characters, keeping its lines and tabs.
pub fn printable(text: &str) -> String {
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().filter(|&c| c == '\n' || c == '\t' || !acts(c)).collect()
}

/// The text as any system's editor saved it, with `\n` for each line end and no byte-order mark.
pub fn with_plain_line_ends(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// The text with each accent joined to its letter. macOS spells some file names with the two apart.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// A relative path with forward slashes, on any system.
pub fn slashed(path: &Path) -> String {
    path.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// `dbPassword2` and `DB-PASSWORD` become `db_password_` and `db_password`.
pub fn snake_case(name: &str) -> String {
    let mut spelt = String::with_capacity(name.len() + 4);
    let mut after_lowercase = false;
    for letter in name.chars() {
        if after_lowercase && letter.is_ascii_uppercase() {
            spelt.push('_');
        }
        spelt.push(if letter.is_ascii_alphabetic() { letter.to_ascii_lowercase() } else { '_' });
        after_lowercase = letter.is_ascii_lowercase();
    }
    spelt
}

pub fn is_markdown(path: &Path) -> bool {
    let is_one = |extension| ["md", "mdc", "markdown"].iter().any(|it| extension == *it);
    path.extension().is_some_and(|extension| is_one(extension.to_ascii_lowercase()))
}

/// At most `limit` bytes of the text, ending in an ellipsis where it was cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    let kept = &text[..text.floor_char_boundary(limit.saturating_sub('…'.len_utf8()))];
    let whole_words =
        kept.rsplit_once(' ').map(|(words, _)| words).filter(|words| words.len() > limit / 2);
    Cow::Owned(format!("{}…", whole_words.unwrap_or(kept)))
}

/// A short, single-line form of any text.
pub fn excerpt(text: &str, limit: usize) -> String {
    let start = &text[..text.floor_char_boundary(limit * 8)];
    clip(&one_line(start), limit).into_owned()
}

/// `a, b and 3 more`
pub fn some_of<T: AsRef<str>>(items: &[T], shown: usize) -> String {
    let names: Vec<&str> = items.iter().take(shown).map(AsRef::as_ref).collect();
    match items.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}

/// `1 note`, `2 notes`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// How long ago, in the largest unit that fits.
pub fn ago(then: Timestamp, now: Timestamp) -> String {
    let minutes = usize::try_from((now.as_second() - then.as_second()) / 60).unwrap_or(0);
    match minutes {
        0 => "just now".to_owned(),
        1..60 => format!("{} ago", count(minutes, "minute")),
        60..2880 => format!("{} ago", count(minutes / 60, "hour")),
        _ => format!("{} ago", count(minutes / 1440, "day")),
    }
}

/// A command in short, as it could be typed.
pub fn command_line(invocation: &Invocation) -> String {
    excerpt(&format!("{} {}", invocation.program, invocation.args.join(" ")), 60)
}

/// The time now, and the user's time zone.
pub struct Clock {
    pub now: Timestamp,
    pub zone: TimeZone,
}

impl Clock {
    /// `at 14:02`, or on another day `on 3 Jan at 14:02`.
    pub fn when(&self, at: Timestamp) -> String {
        let [then, now] = [at, self.now].map(|time| self.zone.to_datetime(time));
        let format = if then.date() == now.date() { "at %H:%M" } else { "on %-d %b at %H:%M" };
        then.strftime(format).to_string()
    }
}

/// Takes off inflections only. A full stemmer would make one word of "general" and "generic".
pub(crate) fn stem(word: &str) -> &str {
    if matches!(word, "using" | "used") {
        return "use";
    }
    // `https` is not the plural of `http`.
    let has_body = |stem: &&str| stem.len() >= 3 && stem.contains(['a', 'e', 'i', 'o', 'u', 'y']);
    let mut stem = ["ing", "ed", "s"]
        .iter()
        .find_map(|end| word.strip_suffix(end).filter(has_body))
        .unwrap_or(word);
    stem = stem.strip_suffix('e').filter(has_body).unwrap_or(stem);
    match stem.as_bytes() {
        [_, _, .., a, b] if a == b && b.is_ascii() => &stem[..stem.len() - 1],
        _ => stem,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stem_loses_a_doubled_letter_and_never_part_of_one() {
        assert_eq!([stem("stopped"), stem("k縸")], ["stop", "k縸"]);
    }

    #[test]
    fn clipping_keeps_to_the_limit_and_to_whole_characters() {
        assert_eq!(clip("short", 5), "short");
        assert_eq!(clip("one two three four five", 19), "one two three…");
        assert_eq!(clip("日本語のテキスト", 10), "日本…");
    }

    #[test]
    fn escape_sequences_lose_their_power() {
        assert_eq!(one_line("a\u{1b}[2J\r\n  b\u{202e}"), "a[2J b");
    }
}
