//! Passwords that a command takes by a short option or by position, with no name to announce them.

use std::ops::Range;

use wont_shell::listed;

use super::text::{REACH, has_at, literal, run_end, run_start, skip_blanks, window};
use super::{Candidate, values};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// `-pSECRET` only: after a blank comes the database's name.
    Attached,
    Password,
    /// `user:password`
    Pair,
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
        if form == Form::Pair {
            let Some(colon) = text[range.clone()].find(':') else { return range.end };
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

/// `echo … | docker login --password-stdin`
pub(super) fn read_piped_password(
    text: &str,
    keyword: usize,
    candidates: &mut Vec<Candidate>,
) -> usize {
    let line = run_start(text, keyword, |byte| byte != b'\n');
    if let Some((before, _)) = text[line..keyword].rsplit_once('|')
        && let Some((_, echoed)) = before.rsplit_once("echo ")
    {
        let start = line + before.len() - echoed.trim_start_matches("-n ").len();
        push_password(text, literal(&text[..line + before.len()], start).range, candidates);
    }
    keyword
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
