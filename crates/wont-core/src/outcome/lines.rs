//! A command's output as lines that patterns can match.

use std::borrow::Cow;

/// Clients cut longer output, and do not always say so.
const LONGEST_WHOLE: usize = 29_000;
const CUT_MARKS: &[&str] =
    &["characters truncated]", "lines truncated]", "<persisted-output>", "tokens truncated"];

#[derive(Clone)]
pub(super) struct Output<'a> {
    /// Trimmed.
    pub lines: Vec<&'a str>,
    /// Whether the client may have left some out.
    pub is_cut: bool,
}

impl<'a> Output<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let is_from_client = |line: &&str| {
            [
                "Exit code ",
                "Shell cwd was reset to ",
                "(Bash completed with no output)",
                "[This command modified ",
            ]
            .iter()
            .any(|start| line.starts_with(start))
        };
        // A carriage return redraws a line of progress.
        let lines = text
            .lines()
            .map(|line| line.trim_end().rsplit('\r').next().unwrap_or(line).trim_start());
        Self {
            lines: lines.filter(|line| !is_from_client(line)).collect(),
            is_cut: text.len() > LONGEST_WHOLE || CUT_MARKS.iter().any(|mark| text.contains(mark)),
        }
    }
}

/// Drops a terminal's colour and cursor codes.
pub(crate) fn without_escapes(text: &str) -> Cow<'_, str> {
    // A search for one byte is much the quicker.
    let split = text.contains('\x1b').then(|| text.split_once("\x1b[")).flatten();
    let Some((plain, escaped)) = split else { return Cow::Borrowed(text) };
    let after_code = |piece| {
        str::split_once(piece, |end| ('@'..='~').contains(&end)).map_or("", |(_, rest)| rest)
    };
    Cow::Owned([plain].into_iter().chain(escaped.split("\x1b[").map(after_code)).collect())
}

/// Whether the line starts as the pattern says: `#` is a number, `+` a number above 0, `*` any
/// text, a blank any run of blanks, and `$` the end. A `\` makes the next character plain.
pub(super) fn starts_like(line: &str, pattern: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(mut rest) = strip(line.as_bytes(), pieces.next().unwrap_or_default()) else {
        return false;
    };
    for piece in pieces {
        let starts_inside_number =
            |at: usize| at > 0 && rest[at - 1].is_ascii_digit() && rest[at].is_ascii_digit();
        let found = (0..rest.len())
            .filter(|at| !starts_inside_number(*at))
            .find_map(|at| strip(&rest[at..], piece));
        let Some(after) = found else { return false };
        rest = after;
    }
    true
}

/// What follows the pattern, which may have no `*`.
pub(super) fn strip_like<'a>(line: &'a str, pattern: &str) -> Option<&'a str> {
    line.get(line.len() - strip(line.as_bytes(), pattern)?.len()..)
}

fn strip<'a>(mut line: &'a [u8], piece: &str) -> Option<&'a [u8]> {
    let mut wanted = piece.bytes();
    while let Some(byte) = wanted.next() {
        line = match byte {
            b'#' | b'+' => {
                let (number, rest) =
                    line.split_at(line.iter().take_while(|it| it.is_ascii_digit()).count());
                number.iter().any(|digit| byte == b'#' || *digit != b'0').then_some(rest)?
            }
            b' ' => line
                .first()
                .filter(|it| it.is_ascii_whitespace())
                .map(|_| line.trim_ascii_start())?,
            b'$' => line.is_empty().then_some(line)?,
            b'\\' => line.strip_prefix(&[wanted.next()?])?,
            _ => line.strip_prefix(&[byte])?,
        };
    }
    Some(line)
}
