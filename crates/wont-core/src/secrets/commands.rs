//! Passwords that a command takes by a short option or by position, with no name to announce them.

use std::ops::Range;

use wont_shell::listed;

use super::text::{REACH, has_at, is_quote, literal, run_end, run_start, skip_blanks, window};
use super::{Candidate, values};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// `-pSECRET` only: after a blank comes the database's name.
    Attached,
    Password,
    /// `user:password`
    Pair,
    /// `user%password`
    Percent,
}

/// An option, the words of which one must come before it in the command, and the form of its value.
const OPTIONS: &[(&str, &str, Form)] = &[
    (
        "-p",
        "mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb mariadb-dump mariadb-admin",
        Form::Attached,
    ),
    ("-p", "sshpass login mongo mongosh mongodump mongorestore cqlsh cypher-shell", Form::Password),
    ("-P", "sqlcmd bcp mosquitto_pub mosquitto_sub ipmitool unzip zip", Form::Password),
    ("-a", "redis-cli valkey-cli", Form::Password),
    ("-w", "ldapsearch ldapadd ldapmodify add-generic-password", Form::Password),
    ("-u", "curl", Form::Pair),
    ("-su", "curl", Form::Pair),
    ("--user", "curl", Form::Pair),
    ("--proxy-user", "curl", Form::Pair),
    ("-a", "http https xh", Form::Pair),
    ("--auth", "http https xh", Form::Pair),
    ("-U", "smbclient rpcclient", Form::Percent),
    ("-p", "useradd usermod", Form::Password),
    ("-k", "enc", Form::Password),
    ("-N", "ssh-keygen", Form::Password),
    ("-p", "7z 7za rar unrar", Form::Attached),
    ("--body", "secret", Form::Password),
    ("-b", "secret", Form::Password),
    ("--value", "secret secrets SecureString", Form::Password),
    ("--secret-string", "secretsmanager", Form::Password),
];

pub(super) fn read_option(text: &str, blank: usize, candidates: &mut Vec<Candidate>) -> usize {
    let start = blank + 1;
    for &(option, programs, form) in OPTIONS {
        if !text[start..].starts_with(option) {
            continue;
        }
        let end = start + option.len();
        let value = run_end(text, end, |byte| matches!(byte, b' ' | b'='));
        let fits = if value == end { option.len() == 2 } else { form != Form::Attached };
        if !fits || !follows_program(text, blank, programs) {
            continue;
        }
        let mut range = literal(text, value).range;
        if matches!(form, Form::Pair | Form::Percent) {
            let separator = if form == Form::Pair { ':' } else { '%' };
            let Some(colon) = text[range.clone()].find(separator) else { return range.end };
            // An API key often stands as the user, with no password.
            range = if colon + 1 == range.len() {
                range.start..range.end - 1
            } else {
                range.start + colon + 1..range.end
            };
        }
        return push_password(text, range, candidates);
    }
    start
}

fn follows_program(text: &str, at: usize, programs: &str) -> bool {
    let before = &text[run_start(text, at, |byte| !matches!(byte, b'|' | b';'))..at];
    let mut lines = before.rsplit('\n');
    let last = lines.next().unwrap_or_default();
    let continued = lines.take_while(|line| line.trim_end().ends_with('\\'));
    let mut words = [last]
        .into_iter()
        .chain(continued)
        .flat_map(|line| line.rsplit([' ', '/', '"', '\'', '`', '(']));
    // `sshpass -p … ssh -p 22`: the nearest program owns the option.
    words
        .find(|word| listed(programs, word) || matches!(*word, "&&" | "ssh"))
        .is_some_and(|word| listed(programs, word))
}

/// The words with which a command takes a secret on its standard input.
const READS_A_SECRET: [&str; 18] = [
    "sudo -S",
    "-stdin",
    "--stdin",
    "--with-token",
    "--passphrase-fd",
    "chpasswd",
    "passwd",
    "kinit",
    "cryptsetup",
    "secret set",
    "secret put",
    "secret create",
    "secrets create",
    "secrets versions add",
    "secret-tool store",
    "pass insert",
    "vault login",
    " env add",
];

pub(super) fn reads_a_secret(command: &str) -> bool {
    let is_sudo = command.contains("sudo ")
        && command.split(' ').take(6).any(|word| word.starts_with('-') && word.contains('S'));
    // Git and linters take lists and code with `--stdin`.
    let is_ordinary = command.contains("stdin")
        && !["pass", "token", "key", "secret"].iter().any(|it| command.contains(it));
    is_sudo
        || (!is_ordinary
            && !command.contains("/passwd")
            && READS_A_SECRET.iter().any(|words| command.contains(words)))
}

/// `echo … | docker login --password-stdin`
pub(super) fn read_piped_password(
    text: &str,
    bar: usize,
    candidates: &mut Vec<Candidate>,
) -> usize {
    let line = run_start(text, bar, |byte| !matches!(byte, b'\n' | b'|'));
    let before = &text[line..bar];
    let Some((_, echoed)) = before.rsplit_once("echo ").or_else(|| before.rsplit_once("printf "))
    else {
        return bar;
    };
    let reader =
        window(text, bar + 1, REACH).split(['|', ';', '&', '\n']).next().unwrap_or_default();
    if !reads_a_secret(reader) {
        return bar;
    }
    let mut at = bar - echoed.len();
    while at < bar {
        let word = literal(&text[..bar], skip_blanks(text, at).min(bar));
        let is_format = text[word.range.clone()].starts_with("%s");
        if !is_format && !word.range.is_empty() {
            push_password(text, word.range.clone(), candidates);
        }
        at = run_end(text, word.range.end.max(at + 1), |byte| is_quote(byte) || byte == b'\\');
        at = text.ceil_char_boundary(at);
    }
    bar
}

/// `sudo -S … <<< …`
pub(super) fn read_here_string(text: &str, sign: usize, candidates: &mut Vec<Candidate>) -> usize {
    if !reads_a_secret(&text[run_start(text, sign, |byte| !b"\n|;&".contains(&byte))..sign]) {
        return sign;
    }
    push_password(text, literal(text, skip_blanks(text, sign + "<<<".len())).range, candidates)
}

/// What follows `secrets set` or `create secret`, where any name may hold one: `fly secrets set A=…`,
/// `dotnet user-secrets set A …`, `kubectl create secret generic a --from-literal=b=…`.
pub(super) fn read_stored_value(
    text: &str,
    keyword: usize,
    candidates: &mut Vec<Candidate>,
) -> usize {
    let mut at = run_end(text, keyword, |byte| byte.is_ascii_alphabetic());
    let is_set = text[at..].starts_with(" set ") || text[at..].starts_with(":set ");
    if !is_set && !text[..keyword].ends_with("create ") {
        return keyword;
    }
    let takes_a_pair = text[..keyword].ends_with("user-") || text[..keyword].ends_with("doppler ");
    for position in 0..32 {
        at = run_end(text, at, |byte| matches!(byte, b' ' | b':' | b'\\'));
        let word = literal(text, at);
        if word.range.is_empty() {
            break;
        }
        let content = &text[word.range.clone()];
        let pair = content.strip_prefix("--from-literal=").unwrap_or(content);
        let mut end = word.range.end;
        match pair.split_once('=') {
            Some((_, value)) if !pair.starts_with('-') => {
                let range = if word.quoted {
                    end - value.len()..end
                } else {
                    literal(text, end - value.len()).range
                };
                end = push_password(text, range, candidates);
            }
            None if takes_a_pair && position == 2 => {
                end = push_password(text, word.range, candidates)
            }
            _ => {}
        }
        at = run_end(text, end, is_quote);
    }
    at
}

/// `htpasswd -b file user …`, `rabbitmqctl add_user user …`: the last word is the password.
pub(super) fn read_positional(
    text: &str,
    keyword: usize,
    candidates: &mut Vec<Candidate>,
) -> usize {
    let command = window(text, keyword, REACH)
        .split(['|', ';', '&', '\n', '>'])
        .next()
        .unwrap_or_default()
        .trim_end();
    let mut words = command.split(' ');
    let takes_one = if command.starts_with("htpasswd") {
        words.nth(1).is_some_and(|flags| flags.starts_with('-') && flags.contains('b'))
    } else {
        words.count() == 3 && follows_program(text, keyword, "rabbitmqctl")
    };
    match command.rfind(' ').filter(|_| takes_one) {
        Some(blank) => push_password(text, literal(text, keyword + blank + 1).range, candidates),
        None => keyword,
    }
}

/// `IDENTIFIED BY '…'`, with or without a plugin's name between.
pub(super) fn read_sql_password(
    text: &str,
    keyword: usize,
    candidates: &mut Vec<Candidate>,
) -> usize {
    let clause = window(text, keyword, REACH / 4);
    let Some(by) = (0..clause.len()).find(|at| has_at(clause, *at, " by ")) else { return keyword };
    let value = literal(text, skip_blanks(text, keyword + by + " by ".len()));
    if value.quoted && text[..value.range.start].ends_with('\'') {
        return push_password(text, value.range, candidates);
    }
    value.range.end
}

fn push_password(text: &str, range: Range<usize>, candidates: &mut Vec<Candidate>) -> usize {
    let (password, end) = (&text[range.clone()], range.end);
    if !values::is_reference(password) && !password.starts_with('-') {
        candidates.push(Candidate {
            kind: "password",
            sure: values::is_real_password(password),
            range,
        });
    }
    end
}
