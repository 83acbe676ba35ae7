//! Private keys in PEM, PGP, OpenSSH and PuTTY form, whole or cut at either end.

use std::ops::Range;

use super::text::{byte_at, byte_before, is_base64, run_end, run_start};
use super::{Candidate, values};

const KIND: &str = "private key";
/// The shortest run of base64 that is taken for a line of a key and not for a word.
const FULL_LINE: usize = 16;
/// A run of this length is no word, whatever it looks like.
const LONG_LINE: usize = 40;
/// The most that may stand between two lines of a key.
const WIDEST_GAP: usize = 128;
/// The length of the smallest real key, Ed25519 in PKCS #8.
const SMALLEST_KEY: usize = 64;

pub(super) fn read(text: &str, keyword: usize, candidates: &mut Vec<Candidate>) -> usize {
    let label = run_start(text, keyword, |byte| {
        byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' '
    });
    let label_end = run_end(text, keyword, |byte| byte.is_ascii_uppercase() || byte == b' ');
    let armour_end = run_end(text, label_end, |byte| byte == b'-');
    if armour_end == label_end {
        return label_end;
    }
    match text[label..].trim_start_matches(' ').as_bytes() {
        [b'B', b'E', b'G', b'I', b'N', ..] => push(text, body_after(text, armour_end), candidates),
        [b'E', b'N', b'D', ..] => {
            // Only the tail is left, as `tail` shows it.
            let body = body_before(text, run_start(text, label, |byte| byte == b'-'));
            push(text, body, candidates).max(armour_end)
        }
        _ => armour_end,
    }
}

pub(super) fn read_putty(text: &str, keyword: usize, candidates: &mut Vec<Candidate>) -> usize {
    let count_end = run_end(text, keyword + "private-lines:".len(), |byte| {
        byte == b' ' || byte.is_ascii_digit()
    });
    push(text, body_after(text, count_end), candidates)
}

fn push(text: &str, body: Range<usize>, candidates: &mut Vec<Candidate>) -> usize {
    let end = body.end;
    if !body.is_empty() {
        let lines =
            text[body.clone()].split(|letter: char| !u8::try_from(letter).is_ok_and(is_base64));
        let random: usize = lines.filter(|line| values::looks_random(line)).map(str::len).sum();
        let sure = random >= SMALLEST_KEY && !text[end..].starts_with("...");
        candidates.push(Candidate { kind: KIND, range: body, sure });
    }
    end
}

/// Takes lines of base64 for as long as they come, whatever stands between them: escaped line
/// breaks, quotes, line numbers, the signs of a diff, or the headers of an encrypted key.
fn body_after(text: &str, armour_end: usize) -> Range<usize> {
    let mut body: Option<Range<usize>> = None;
    let mut at = armour_end;
    let mut last_was_full = true;
    while at < text.len() && at - body.as_ref().map_or(armour_end, |body| body.end) <= WIDEST_GAP {
        if byte_at(text, at) == b'\\' {
            at += 2;
            continue;
        }
        if text.as_bytes()[at..].starts_with(b"----") {
            break;
        }
        let end = run_end(text, at, is_base64);
        if end == at {
            at += 1;
            continue;
        }
        let run = &text[at..end];
        let is_full = run.len() >= LONG_LINE
            || (run.len() >= FULL_LINE && (values::looks_random(run) || is_line(text, at..end)));
        let is_line_number =
            run.len() < 8 && run.bytes().all(|byte| byte.is_ascii_digit() || byte == b'+');
        let is_padded = body.is_some() && run.len() > 2 && run.ends_with('=');
        // PGP puts a checksum after the last line.
        let may_follow = last_was_full || run.starts_with('=');
        if is_full || (may_follow && !is_line_number && (is_padded || is_line(text, at..end))) {
            body = Some(body.map_or(at, |body| body.start)..end);
            last_was_full = is_full;
        }
        at = end;
    }
    body.unwrap_or(armour_end..armour_end)
}

/// Whether the run has its line to itself, but for a margin.
fn is_line(text: &str, run: Range<usize>) -> bool {
    let before = text[..run.start].trim_end_matches([' ', '"', '\'', '-']);
    let after = text[run.end..].trim_start_matches(' ');
    (before.ends_with(['\n', '\t', '→'])
        || before.ends_with("\\n")
        || after.starts_with("-----END"))
        && (after.is_empty()
            || after.starts_with(['\n', '\r', '\\', '"', '\''])
            || after.starts_with("...")
            || after.starts_with("-----"))
}

/// The same backwards, where only long lines can be told from what came before the key.
fn body_before(text: &str, armour: usize) -> Range<usize> {
    let end = text[..armour].trim_end().len();
    let (mut start, mut at) = (end, end);
    while at > 0 && start - at <= WIDEST_GAP && !text.as_bytes()[..at].ends_with(b"----") {
        let length =
            text.as_bytes()[..at].iter().rev().take_while(|byte| is_base64(**byte)).count();
        at -= length.max(1);
        if length >= LONG_LINE {
            start = at + usize::from(byte_before(text, at) == b'\\');
        }
    }
    start..end
}
