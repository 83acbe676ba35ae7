//! Credentials in URLs and HTTP headers.

use wont_shell::listed;

use super::text::{
    Literal, REACH, byte_at, is_base64, is_quote, literal, run_end, run_start, skip_blanks, window,
};
use super::{Candidate, values};

pub(super) const URL_PASSWORD: &str = "password in a URL";

/// Hosts and paths whose last part is all it takes to post.
const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/services/",
    "hooks.slack.com/workflows/",
    "hooks.slack.com/triggers/",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
    "hooks.zapier.com/hooks/catch/",
    "outlook.office.com/webhook/",
];

pub(super) fn read_url(text: &str, colon: usize, candidates: &mut Vec<Candidate>) -> usize {
    let start = colon + "://".len();
    if let Some(webhook) = WEBHOOKS.iter().find(|webhook| text[start..].starts_with(**webhook)) {
        let path = start + webhook.len();
        let end = run_end(text, path, is_token);
        let last_part = text[path..end].rsplit('/').next().unwrap_or_default();
        if end - path >= 12 {
            candidates.push(Candidate {
                kind: "webhook URL",
                range: path..end,
                sure: values::is_real_credential(last_part),
            });
        }
        return end;
    }
    let is_authority = |byte: u8| byte > b' ' && !is_quote(byte) && !matches!(byte, b'/' | b'\\');
    let mut end = run_end(text, start, is_authority);
    // What follows the colon is no port, so it is a password with a slash in it.
    if let Some((_, port)) = text[start..end].rsplit_once(':')
        && !text[start..end].contains(['@', '$', '{', '<', '['])
        && !port.bytes().all(|byte| byte.is_ascii_digit())
    {
        let rest = run_end(text, end, is_base64);
        end = if byte_at(text, rest) == b'@' { run_end(text, rest, is_authority) } else { end };
    }
    let Some((user_info, host)) = text[start..end].rsplit_once('@') else { return end };
    let (user, password) = user_info.split_once(':').unwrap_or(("", user_info));
    let is_password = user_info.contains(':') && !user.contains('?');
    if !values::is_reference(password) && (is_password || values::looks_random(password)) {
        let is_real = values::is_real_password(password)
            || (!is_local(host) && values::is_plausible(password));
        let password_end = start + user_info.len();
        candidates.push(Candidate {
            kind: URL_PASSWORD,
            range: password_end - password.len()..password_end,
            sure: is_password && is_real && password != user && !values::is_harmless(password),
        });
    }
    end
}

/// A connection string with no scheme: `app:…@tcp(db)/shop`, `app:…@db:5432`, Oracle's `app/…@db`.
pub(super) fn read_dsn(text: &str, sign: usize, candidates: &mut Vec<Candidate>) -> usize {
    let start = run_start(text, sign, |byte| byte > b' ' && !is_quote(byte) && byte != b'\\');
    let (login, address) = (&text[start..sign], window(text, sign + 1, REACH));
    if !login.contains([':', '/']) || login.contains("://") {
        return sign;
    }
    let host_end =
        run_end(address, 0, |byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte));
    let (host, rest) = address.split_at(host_end);
    let port =
        rest.strip_prefix(':').map_or(0, |port| run_end(port, 0, |byte| byte.is_ascii_digit()));
    let has_port = (4..=5).contains(&port) && !byte_at(rest, port + 1).is_ascii_alphanumeric();
    let is_oracle = login.contains("oracle:")
        || text[run_start(text, start, |byte| byte != b'\n')..start]
            .split(' ')
            .any(|it| listed("sqlplus sqlcl expdp impdp rman", it));
    let is_address = has_port
        || (rest.starts_with('(') && listed("tcp tcp4 tcp6 unix", host))
        || (host.is_empty() && rest.starts_with(['(', '/']));
    let separator = if is_oracle { '/' } else { ':' };
    // The name of a variable may come first, as in `DSN=app:…`.
    let password =
        login.split_once(separator).filter(|(user, _)| !user.is_empty() && !user.contains('/'));
    if let Some((_, password)) = password
        // Snowflake has neither port nor brackets: `app:…@account/db`.
        && (is_oracle || is_address || (rest.starts_with('/') && values::is_real_password(password)))
        && !values::is_reference(password)
        && !password.starts_with('%')
    {
        let sure = values::is_real_password(password);
        candidates.push(Candidate { kind: "password", range: sign - password.len()..sign, sure });
    }
    sign
}

/// What a browser script types into a password field: `getByLabel("Password").fill("…")`.
pub(super) fn read_typed(text: &str, call: usize, candidates: &mut Vec<Candidate>) -> usize {
    let bracket = run_end(text, call + 1, |byte| byte.is_ascii_alphabetic() || byte == b'_');
    if byte_at(text, bracket) != b'('
        || !listed("fill type sendKeys send_keys SendKeys", &text[call + 1..bracket])
    {
        return call;
    }
    let text = window(text, 0, bracket + 2 * REACH);
    let mut value = literal(text, bracket + 1);
    // In `fill(selector, text)` the text comes second.
    let after = run_end(text, value.range.end, |byte| is_quote(byte) || byte == b'\\');
    let second =
        (byte_at(text, after) == b',').then(|| literal(text, skip_blanks(text, after + 1)));
    value = second.filter(|second| second.quoted).unwrap_or(value);
    push_typed(text, call, value, candidates);
    call
}

/// `querySelector('#password').value = '…'`
pub(super) fn read_set_value(text: &str, field: usize, candidates: &mut Vec<Candidate>) -> usize {
    let sign = skip_blanks(text, field + ".value".len());
    if byte_at(text, sign) == b'=' {
        let start = skip_blanks(text, sign + 1);
        push_typed(text, field, literal(window(text, 0, start + REACH), start), candidates);
    }
    field
}

/// Takes the value if the statement around `call` names a password.
fn push_typed(text: &str, call: usize, value: Literal, candidates: &mut Vec<Candidate>) {
    let statement =
        &text[run_start(text, call, |byte| !matches!(byte, b'\n' | b';'))..value.range.start];
    let field = statement.rsplit("\\n").next().unwrap_or_default().to_ascii_lowercase();
    let content = &text[value.range.clone()];
    let is_password = field.contains("passw") && !content.to_ascii_lowercase().contains("password");
    if value.quoted && is_password && !values::is_reference(content) {
        candidates.push(Candidate { kind: "password", range: value.range, sure: false });
    }
}

/// A developer's own machine, a container's name, or a name reserved for examples.
pub(super) fn is_local(host: &str) -> bool {
    let host = host.split([':', '/', '"', '\'', ' ', '\n']).next().unwrap_or_default();
    !host.contains('.')
        || host.starts_with("127.")
        || host.split('.').any(|label| listed("example test local localhost invalid docker", label))
}

pub(super) fn read_bearer(text: &str, keyword: usize, candidates: &mut Vec<Candidate>) -> usize {
    read_token(text, skip_blanks(text, keyword + "bearer ".len()), candidates, |token| {
        token.len() >= 8 && (values::is_mixed(token) || token.len() >= 24)
    })
}

pub(super) fn read_authorization(
    text: &str,
    keyword: usize,
    candidates: &mut Vec<Candidate>,
) -> usize {
    let Some(value) = header_value(text, keyword + "authorization".len()) else { return keyword };
    let scheme_end = run_end(text, value, |byte| byte.is_ascii_alphabetic() || byte == b'-');
    let scheme = text[value..scheme_end].to_ascii_lowercase();
    if byte_at(text, scheme_end) == b' '
        && listed("bearer basic token bot apikey api-key key oauth ntlm negotiate ssws", &scheme)
    {
        return read_token(text, scheme_end + 1, candidates, |token| {
            token.len() >= 4 && !values::is_keyword(token)
        });
    }
    read_token(text, value, candidates, values::looks_random)
}

fn read_token(
    text: &str,
    start: usize,
    candidates: &mut Vec<Candidate>,
    accepts: fn(&str) -> bool,
) -> usize {
    let end = run_end(text, start, |byte| is_token(byte) || matches!(byte, b'%' | b'|' | b':'));
    let token = text[start..end].trim_end_matches(['.', ':']);
    if accepts(token) && !values::is_reference(token) && !values::is_path(token) {
        let sure = values::is_real_credential(token) && !values::is_harmless(token);
        candidates.push(Candidate {
            kind: "authorization token",
            range: start..start + token.len(),
            sure,
        });
    }
    end
}

pub(super) fn read_cookies(text: &str, keyword: usize, candidates: &mut Vec<Candidate>) -> usize {
    let name_end = keyword + "cookie".len();
    let option_value = || {
        let is_option = text[..keyword].ends_with("--");
        is_option.then(|| {
            run_end(text, name_end, |byte| byte == b' ' || byte == b'\\' || is_quote(byte))
        })
    };
    let Some(mut at) = header_value(text, name_end).or_else(option_value) else { return keyword };
    loop {
        let sign = run_end(text, at, |byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
        if sign == at || byte_at(text, sign) != b'=' {
            return sign;
        }
        let end = run_end(text, sign + 1, |byte| {
            byte > b' ' && !is_quote(byte) && !b";\\".contains(&byte)
        });
        let value = &text[sign + 1..end];
        let is_attribute =
            listed("path domain expires max-age samesite", &text[at..sign].to_ascii_lowercase());
        if value.len() >= 6 && !is_attribute && !values::is_reference(value) {
            candidates.push(Candidate { kind: "cookie", range: sign + 1..end, sure: false });
        }
        at = run_end(text, end, |byte| matches!(byte, b';' | b' '));
    }
}

/// Where a header's value starts, in a request or in code that builds one.
fn header_value(text: &str, name_end: usize) -> Option<usize> {
    let value = run_end(text, name_end, |byte| is_quote(byte) || b"\\] :=>,".contains(&byte));
    text[name_end..value].contains([':', '=', ',']).then_some(value)
}

fn is_token(byte: u8) -> bool {
    is_base64(byte) || matches!(byte, b'-' | b'_' | b'.' | b'~')
}
