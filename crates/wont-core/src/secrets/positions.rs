//! Passwords that are known by their place in a call or a sentence, with no name before them.

use std::ops::Range;

use super::text::{
    REACH, byte_at, byte_before, has_at, is_quote, literal, run_end, run_start, skip_blanks, window,
};
use super::{Candidate, values};

/// What stands between a password and the word for it.
const LINKS: [&str; 8] =
    [" as ", " as the ", " as my ", " as your ", " as its ", " is the ", " is my ", " for the "];

/// `jwt.sign(payload, "…")`
pub(super) fn read_signing_key(text: &str, call: usize, candidates: &mut Vec<Candidate>) -> usize {
    read_argument(text, call, 1, candidates);
    call
}

/// `getConnection(url, "app", "…")`
pub(super) fn read_connection(text: &str, call: usize, candidates: &mut Vec<Candidate>) -> usize {
    read_argument(text, call, 2, candidates);
    call
}

/// `auth=("bob", "…")`, `HTTPBasicAuth("bob", "…")`, "use … as the password"
pub(super) fn read_around(text: &str, name: &Range<usize>, candidates: &mut Vec<Candidate>) {
    let (word, after) = (&text[name.clone()], &text[name.end..]);
    if (word == "auth" && after.starts_with("=("))
        || (word.ends_with("BasicAuth") && after.starts_with('('))
    {
        read_argument(text, name.end, 1, candidates);
    }
    // In "sha256 as the password hash" the word only describes another.
    let is_last = !after.starts_with(' ')
        || [" for ", " and ", " to "].iter().any(|it| after.starts_with(it));
    if word.eq_ignore_ascii_case("password") && is_last {
        for before in LINKS.iter().filter_map(|link| text[..name.start].strip_suffix(link)) {
            push_word(text, run_start(text, before.len(), |byte| byte > b' '), candidates);
        }
    }
}

/// "log in with admin / …"
pub(super) fn read_login(text: &str, keyword: usize, candidates: &mut Vec<Candidate>) -> usize {
    let is_login = ["log", "log ", "sign ", "Log", "Log ", "Sign "]
        .iter()
        .any(|it| text[..keyword].ends_with(it));
    let user = keyword + "in with ".len();
    let end =
        run_end(window(text, 0, user + REACH), user, |byte| byte > b' ' && !b"/:".contains(&byte));
    if is_login && let Some(sign) = [" / ", "/", ":"].iter().find(|sign| has_at(text, end, sign)) {
        push_word(text, end + sign.len(), candidates);
    }
    keyword
}

/// "pw …"
pub(super) fn read_abbreviated(
    text: &str,
    keyword: usize,
    candidates: &mut Vec<Candidate>,
) -> usize {
    if byte_before(text, keyword).is_ascii_whitespace() {
        let start = keyword + "pw ".len();
        push_word(
            text,
            if has_at(text, start, "is ") { start + "is ".len() } else { start },
            candidates,
        );
    }
    keyword
}

/// Takes the argument at `position` of the next call, if it is a string.
fn read_argument(text: &str, from: usize, position: usize, candidates: &mut Vec<Candidate>) {
    let text = window(text, 0, from + REACH);
    let (mut index, mut depth) = (0, 0);
    for (at, byte) in text.bytes().enumerate().skip(from) {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth <= 1 => return,
            b')' | b']' | b'}' => depth -= 1,
            b',' if depth == 1 => index += 1,
            _ => {}
        }
        if index == position {
            let value = literal(text, skip_blanks(text, at + 1));
            let content = &text[value.range.clone()];
            let is_encoding = ["base64", "base64url", "sha256", "sha512"].contains(&content);
            if value.quoted && !is_encoding && is_password(content) {
                candidates.push(Candidate { kind: "password", range: value.range, sure: false });
            }
            return;
        }
    }
}

fn push_word(text: &str, start: usize, candidates: &mut Vec<Candidate>) {
    let start = start + usize::from(is_quote(byte_at(text, start)));
    let word = window(text, start, REACH).split_whitespace().next().unwrap_or_default();
    let word = word.trim_end_matches(['.', ',', ';', ')', '"', '\'', '`']);
    if text[start..].starts_with(word) && is_password(word) && !word.contains(['/', '(', '=']) {
        candidates.push(Candidate {
            kind: "password",
            range: start..start + word.len(),
            sure: false,
        });
    }
}

fn is_password(value: &str) -> bool {
    value.len() >= 6
        && values::is_mixed(value)
        && !value.contains(' ')
        && !values::is_reference(value)
}
