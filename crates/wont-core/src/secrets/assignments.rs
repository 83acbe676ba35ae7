//! A secret that follows its name: in code, configuration, a query string, an option or a sentence.

use std::ops::Range;

use wont_shell::listed;

use super::names::{self, Promise, is_secret_variable};
use super::text::{
    Literal, REACH, byte_at, byte_before, has_at, is_quote, literal, run_end, run_start,
    skip_blanks, skip_space, window,
};
use super::{Candidate, columns, positions, tables, values};

/// How a value is tied to its name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tie {
    /// `NAME=value`, `--name value`, `<name>value</name>`: even a plain word is a literal.
    Tight,
    /// `name = value`, `name: value`: a plain word may be code or prose.
    Loose,
    /// `name value`, `name is value`, `("name", value)`: most often no assignment at all.
    Adjacent,
}

pub(super) fn read(text: &str, keyword: usize, candidates: &mut Vec<Candidate>) -> usize {
    let is_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let mut name = run_start(text, keyword, is_name)..run_end(text, keyword, is_name);
    // The `n` of an escaped line break is no part of the name.
    if byte_before(text, name.start) == b'\\' && name.start < keyword {
        name.start += 1;
    }
    // In `${NAME-default}` the dash is no part of the name.
    let dash = text[keyword..name.end].find('-').filter(|_| text[..name.start].ends_with("${"));
    name.end = dash.map_or(name.end, |dash| keyword + dash);
    tables::read(text, keyword, candidates);
    columns::read(text, &name, candidates);
    positions::read_around(text, &name, candidates);
    if let Some(range) = fallback(text, &name).filter(|_| names::is_secret(&text[name.clone()])) {
        let content = &text[range.clone()];
        if content.len() >= 3
            && !content.contains(' ')
            && !values::is_keyword(content)
            && !values::is_reference(content)
        {
            let sure = values::is_real_credential(content)
                && !names::disclaims(&text[name.clone()])
                && !values::is_harmless(content);
            candidates.push(Candidate { kind: "secret key", range, sure });
        }
    }
    let Some((tie, start)) = tie(text, &name) else { return name.end };
    let Some(promise) = names::promise(&text[with_qualifier(text, &name)]) else { return name.end };
    // The decision rests on a bounded head, so that a line of many names is not read again for each.
    let head = value_at(window(text, 0, start + REACH), start, tie);
    if !may_be_secret(text, &text[name.clone()], promise, tie, &head) {
        return name.end;
    }
    let range = value_at(text, start, tie).range;
    let (name, content, end) = (&text[name], &text[range.clone()], range.end);
    let is_real = match promise {
        Promise::Password => values::is_real_password(content),
        Promise::Credential => values::is_real_credential(content),
        Promise::Possible => is_secret_variable(name) && values::is_real_credential(content),
    };
    // `private_key: Ed25519PrivateKey` names a type.
    let is_code = !head.quoted && tie != Tie::Tight && values::mentions_secret(content);
    let sure = is_real && !is_code && !names::disclaims(name) && !values::is_harmless(content);
    let kind = if promise == Promise::Password { "password" } else { "secret key" };
    candidates.push(Candidate { kind, range, sure });
    end
}

fn value_at(text: &str, start: usize, tie: Tie) -> Literal {
    let mut value = literal(text, start);
    if !value.quoted {
        let bare = &text[value.range.clone()];
        let bare = bare.split_once("</").map_or(bare, |(content, _)| content);
        value.range.end =
            start + if tie == Tie::Adjacent { bare.trim_end_matches('.') } else { bare }.len();
    }
    value
}

/// The string that stands in where a look-up finds nothing: `env.NAME || "…"`, `getenv("NAME", "…")`.
fn fallback(text: &str, name: &Range<usize>) -> Option<Range<usize>> {
    let closed = run_end(text, name.end, |byte| b"\"'\\])".contains(&byte));
    let is_variable = !text[name.clone()].contains(char::is_lowercase) && closed > name.end;
    let ahead = window(text, closed, 96).split('\n').next()?;
    let signs =
        ["||", "??", "?:", " or ", ".unwrap_or(", ".unwrap_or_else(|_|", "default=", "default:"];
    // After `secret: env.OTHER` the sign comes later in the line.
    let is_assigned = ahead.trim_start().starts_with([':', '=']) && !ahead.contains("==");
    let after_sign = signs.iter().find_map(|sign| {
        let (before, after) = ahead.split_once(sign)?;
        let is_next = before.trim_matches([' ', ',']).is_empty();
        let is_look_up = !before.trim_matches([' ', ':', '=']).contains([' ', ',', ';']);
        (is_next || (is_assigned && is_look_up)).then_some(after)
    });
    let is_looked_up = || {
        let call =
            text[run_start(text, name.start, |byte| byte > b' ')..name.start].to_ascii_lowercase();
        is_variable && call.contains('(') && (call.contains("env") || call.contains("config"))
    };
    let second = || ahead.trim_start().strip_prefix([',', '{']).filter(|_| is_looked_up());
    let after = after_sign.or_else(second)?;
    let start = skip_blanks(text, closed + ahead.len() - after.len());
    let value = literal(window(text, 0, start + REACH), start);
    // In prose a backtick after "or" opens the next name.
    (value.quoted && byte_before(text, value.range.start) != b'`').then_some(value.range)
}

/// Takes in the word before a name that prose writes apart: "API key".
fn with_qualifier(text: &str, name: &Range<usize>) -> Range<usize> {
    if matches!(byte_before(text, name.start), b' ' | b'.') && name.len() <= "token".len() {
        return run_start(text, name.start - 1, |byte| byte.is_ascii_alphabetic())..name.end;
    }
    name.clone()
}

/// Finds what ties a value to the name, and where the value starts.
fn tie(text: &str, name: &Range<usize>) -> Option<(Tie, usize)> {
    let closed =
        run_end(text, name.end, |byte| is_quote(byte) || matches!(byte, b'\\' | b']' | b'*'));
    // A last backslash starts an escaped line break, not an escaped quote.
    let closed = closed - usize::from(byte_before(text, closed) == b'\\');
    let sign = skip_blanks(text, closed);
    let after = |length: usize| skip_blanks(text, sign + length);
    let opens_string = |at: usize| is_quote(byte_at(text, at)) || byte_at(text, at) == b'\\';
    if let Some(value) = paired_value(text, closed) {
        return Some((Tie::Tight, value));
    }
    match text.as_bytes()[sign..] {
        [b':', b':', ..] => None,
        [b'=' | b'!', b'=', ..] => {
            let value = skip_blanks(text, run_end(text, sign + 1, |byte| byte == b'='));
            opens_string(value).then_some((Tie::Loose, value))
        }
        [b'=', b'>', ..] | [b':' | b'?', b'=', ..] => Some((Tie::Loose, after(2))),
        // `${NAME:-default}`
        [b':', b'-', ..] if byte_before(text, name.start) == b'{' => Some((Tie::Tight, sign + 2)),
        [b'-', ..] if text[..name.start].ends_with("${") => Some((Tie::Tight, sign + 1)),
        [b'=', ..] if sign == name.end => Some((Tie::Tight, sign + 1)),
        [b'=', ..] => Some((Tie::Loose, after(1))),
        [b':', b'*', b'*', b' ', ..] => Some((Tie::Loose, after(3))),
        [b':', ..] => Some((Tie::Loose, past_type(text, after(1)))),
        [b'>', ..] if byte_before(text, name.start) == b'<' => Some((Tie::Tight, after(1))),
        [b',', ..] if closed > name.end && opens_string(after(1)) => {
            Some((Tie::Adjacent, after(1)))
        }
        [b'(', ..] if opens_string(sign + 1) => Some((Tie::Adjacent, sign + 1)),
        [b'|', b' ', ..] => Some((Tie::Adjacent, after(1))),
        [first, ..] if sign > closed && first != b'-' => {
            let has_dashes = text[name.start..].starts_with("--")
                || (byte_at(text, name.start) == b'-' && byte_before(text, name.start) == b' ');
            let is_option = has_dashes && closed == name.end;
            Some(if is_option { (Tie::Tight, sign) } else { past_verb(text, sign) })
        }
        _ => None,
    }
}

/// `name: DB_PASSWORD` followed by `value: …`, as Kubernetes, ECS and XML settings pair them.
fn paired_value(text: &str, name_end: usize) -> Option<usize> {
    let next_field = |end: usize| skip_space(text, end + usize::from(byte_at(text, end) == b','));
    let past_quotes = |at: usize| run_end(text, at, |byte| matches!(byte, b'\\' | b'"'));
    let field = next_field(name_end);
    if &text[name_end..field] == " " && byte_before(text, name_end) != b'"' {
        return None;
    }
    let mut key = past_quotes(field);
    // AWS puts `"Type": "String"` between the two.
    if has_at(text, key, "type") && byte_at(text, past_quotes(key + "type".len())) == b':' {
        key = past_quotes(next_field(key + window(text, key, 48).find([',', '\n'])?));
    }
    if !has_at(text, key, "value") {
        return None;
    }
    let sign = past_quotes(key + "value".len());
    matches!(byte_at(text, sign), b':' | b'=').then(|| skip_blanks(text, sign + 1))
}

/// Steps over the type in `password: &str = "…"`, and over the start of a YAML block.
fn past_type(text: &str, start: usize) -> usize {
    let ahead = window(text, start, 48);
    if let Some(rest) = ahead.strip_prefix(['|', '>']).map(|rest| rest.trim_start_matches('-'))
        && rest.starts_with(['\n', '\r', '\\'])
    {
        return skip_space(text, start + ahead.len() - rest.len());
    }
    let is_type = |name: &str| {
        name.bytes().all(|byte| byte.is_ascii_alphabetic() || b"&'[]<>|? ".contains(&byte))
    };
    match ahead.split_once(" = ") {
        Some((name, _)) if is_type(name) => start + name.len() + " = ".len(),
        _ => start,
    }
}

/// Steps over the "for staging is" of "the password for staging is …".
fn past_verb(text: &str, start: usize) -> (Tie, usize) {
    let mut at = start;
    for (index, word) in window(text, start, 80).split_inclusive(' ').take(7).enumerate() {
        at += word.len();
        let word = word.trim_end_matches(' ');
        if listed("is was to is: to: =", word) || (index > 0 && word.ends_with(':')) {
            let filler = ["now ", "just ", "still "]
                .into_iter()
                .find(|filler| text[at..].starts_with(filler));
            return (Tie::Adjacent, skip_blanks(text, at + filler.map_or(0, str::len)));
        }
        if word.contains('\n') || (index == 0 && !listed("for of on in here", word)) {
            break;
        }
    }
    (Tie::Adjacent, start)
}

fn may_be_secret(text: &str, name: &str, promise: Promise, tie: Tie, value: &Literal) -> bool {
    let content = &text[value.range.clone()];
    let shortest = if promise == Promise::Password { 3 } else { 6 };
    if content.len() < shortest
        || values::is_keyword(content)
        || values::is_reference(content)
        || values::is_path(content)
    {
        return false;
    }
    // A quote before a blank closes a string, as in `"Password: " + name`.
    if content.starts_with([' ', ',', ')']) || (!value.quoted && is_expression(content)) {
        return false;
    }
    let is_mixed = values::is_mixed(content) && !content.contains(' ');
    if promise == Promise::Possible {
        let is_token =
            name.eq_ignore_ascii_case("token") || name == "--token" || is_secret_variable(name);
        let has_letters_and_digits = content.bytes().any(|byte| byte.is_ascii_digit())
            && content.bytes().any(|byte| byte.is_ascii_alphabetic());
        return values::is_drawn_token(content)
            || (is_token
                && tie != Tie::Adjacent
                && is_mixed
                && has_letters_and_digits
                && content.len() >= 8);
    }
    let follower = byte_at(text, skip_blanks(text, value.range.end));
    let ends_line = matches!(follower, b'\n' | b'\r' | b'\\' | b'#')
        || is_quote(byte_at(text, value.range.end));
    let names_a_secret = values::mentions_secret(content) && !is_mixed;
    match tie {
        Tie::Adjacent if promise == Promise::Password => {
            let is_stated = text[..value.range.start]
                .trim_end_matches(['"', '\'', '`', '\\'])
                .ends_with(" is ");
            let is_last_word = ends_line || matches!(follower, b'.' | b',');
            (is_mixed && content.len() >= 6 && !content.contains(['/', ':', '=']))
                || (value.quoted
                    && (is_stated
                        || (name.eq_ignore_ascii_case("password")
                            && text[..value.range.start].ends_with(" '")
                            && !content.contains(' '))))
                || (is_stated && is_last_word && !is_description(content))
        }
        Tie::Adjacent => {
            (is_mixed && content.len() >= 10 && !content.contains(['/', ':', '=']))
                || values::looks_random(content)
        }
        // A label or a message: `password: "Password is required"`.
        _ if value.quoted => !(names_a_secret && content.contains(' ')),
        _ if !values::is_identifier(content) => true,
        Tie::Tight if !name.bytes().any(|byte| byte.is_ascii_lowercase()) => true,
        _ if names_a_secret && content.contains(['.', ':']) => false,
        Tie::Tight => is_mixed || !matches!(follower, b',' | b')'),
        Tie::Loose if content.trim_end_matches('.').contains(['.', ':']) => false,
        Tie::Loose => {
            is_mixed
                || (ends_line
                    && !is_description(content)
                    && !(names_a_secret && is_compound(content)))
        }
    }
}

/// `new_password` and `newPassword` are variables and `SecretStr` is a type, but `mysecret` is a value.
fn is_compound(word: &str) -> bool {
    word.contains('_')
        || (word.starts_with(char::is_lowercase) && word.contains(char::is_uppercase))
        || ["Str", "String", "Key", "Token"].iter().any(|ending| word.ends_with(ending))
}

/// A call, an index or a generic type. A password may hold a bracket too, but no name comes before it.
fn is_expression(content: &str) -> bool {
    content.find(['(', '[', '<', '{']).is_some_and(|bracket| {
        let (before, after) = content.split_at(bracket);
        let is_qualified = before.contains("::") || before.contains('.');
        let is_name = before
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_.:&*!?$->".contains(&byte));
        is_name && (is_qualified || !values::is_mixed(before) || !values::is_mixed(after))
    })
}

/// The last word of "the password is wrong".
fn is_description(word: &str) -> bool {
    let adjectives = "wrong right correct incorrect weak strong short long blank same different fine safe secure \
        insecure known unknown present absent there here sent shown kept given bad good null default mandatory";
    ["ed", "ing", "ble", "lid", "ive", "ary", "ly"].iter().any(|ending| word.ends_with(ending))
        || listed(adjectives, word)
}
