//! Small steps over bytes. Each stops only at an ASCII byte or an end, so offsets can slice the text.

use std::ops::Range;

/// How far a look around a keyword goes before it gives up, which keeps the scan linear.
pub(super) const REACH: usize = 256;

/// The end of the run of bytes from `start` that `accepts` takes.
pub(super) fn run_end(text: &str, start: usize, accepts: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|byte| accepts(**byte)).count()
}

/// The start of the run of bytes before `end` that `accepts` takes, within [`REACH`].
pub(super) fn run_start(text: &str, end: usize, accepts: impl Fn(u8) -> bool) -> usize {
    let length =
        text.as_bytes()[..end].iter().rev().take(REACH).take_while(|byte| accepts(**byte)).count();
    text.ceil_char_boundary(end - length)
}

pub(super) fn skip_blanks(text: &str, start: usize) -> usize {
    run_end(text, start, |byte| matches!(byte, b' ' | b'\t'))
}

/// Steps over blanks and line breaks, also those that are escaped for JSON.
pub(super) fn skip_space(text: &str, start: usize) -> usize {
    let mut at = start;
    loop {
        match text.as_bytes()[at..] {
            [b'\\', b'n' | b'r' | b't', ..] => at += 2,
            [byte, ..] if byte.is_ascii_whitespace() => at += 1,
            _ => return at,
        }
    }
}

/// At most `length` bytes from `start`.
pub(super) fn window(text: &str, start: usize, length: usize) -> &str {
    &text[start..text.floor_char_boundary(start + length)]
}

pub(super) fn byte_at(text: &str, at: usize) -> u8 {
    text.as_bytes().get(at).copied().unwrap_or(b'\n')
}

pub(super) fn byte_before(text: &str, at: usize) -> u8 {
    at.checked_sub(1).map_or(b'\n', |before| byte_at(text, before))
}

pub(super) fn has_at(text: &str, at: usize, word: &str) -> bool {
    text.as_bytes()
        .get(at..at + word.len())
        .is_some_and(|found| found.eq_ignore_ascii_case(word.as_bytes()))
}

pub(super) fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

pub(super) fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// A value as it stands after a name or a flag.
pub(super) struct Literal {
    /// Without its quotes.
    pub range: Range<usize>,
    pub quoted: bool,
}

/// Reads a quoted string, whose quotes may be escaped for JSON, or else a bare word.
pub(super) fn literal(text: &str, start: usize) -> Literal {
    // Python's `b"…"` and `r"…"`, C#'s `@"…"`, the shell's `$'…'`.
    let prefixed = b"bru@$".contains(&byte_at(text, start)) && is_quote(byte_at(text, start + 1));
    let escapes = start + usize::from(prefixed);
    let quote = run_end(text, escapes, |byte| byte == b'\\');
    if !is_quote(byte_at(text, quote)) {
        return Literal { range: start..bare_end(text, start), quoted: false };
    }
    let tripled = text.as_bytes()[quote..].starts_with(&[byte_at(text, quote); 3]);
    let content = quote + if tripled { 3 } else { 1 };
    Literal {
        range: content..quoted_end(text, content, byte_at(text, quote), quote - escapes),
        quoted: true,
    }
}

/// A string that never closes, as in a cut line, ends with its line.
fn quoted_end(text: &str, start: usize, quote: u8, escapes: usize) -> usize {
    let mut backslashes = 0;
    for (at, &byte) in (start..).zip(&text.as_bytes()[start..]) {
        if matches!(byte, b'\n' | b'\r') {
            return at;
        }
        if byte == quote && (backslashes < escapes || backslashes % (2 * escapes + 2) == escapes) {
            return at - backslashes.min(escapes);
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
    }
    text.len()
}

fn bare_end(text: &str, start: usize) -> usize {
    let mut end = start;
    loop {
        end = run_end(text, end, |byte| {
            byte > b' ' && !is_quote(byte) && !matches!(byte, b'\\' | b'&' | b';' | b',')
        });
        // `&`, `;` and `,` belong to a password unless a blank or the next field follows.
        let next_word = run_end(text, (end + 1).min(text.len()), |byte| {
            byte.is_ascii_alphanumeric() || byte == b'_'
        });
        let joins = matches!(byte_at(text, end), b'&' | b';' | b',')
            && next_word > end + 1
            && !matches!(byte_at(text, next_word), b'=' | b':');
        if !joins {
            return start + text[start..end].trim_end_matches([')', '}', ']']).len();
        }
        end = next_word;
    }
}
