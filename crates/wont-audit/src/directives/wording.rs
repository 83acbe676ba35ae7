//! Reduces text to a skeleton: lower-case ASCII words and punctuation, one space apart, with one
//! spelling for "must" and "never", and with code set aside as terms.

use std::sync::LazyLock;

use regex::Regex;
use wont_shell::listed;

use super::grammar::anywhere;
use super::terms::{self, Terms};

/// Applied in order. None may drop a word that narrows a directive.
const REWRITES: &[(&str, &str)] = &[
    (
        "at all times|under any circumstances?|for any reason|no exceptions|without exception|\
         in (this|the) (repo|repository|project|codebase)",
        "",
    ),
    ("(each|every) time before", "before"),
    ("(any|each|every) time", "whenever"),
    (
        "the|an?|your|our|my|any|all|every|each|both|please|you|ever|strictly|absolutely|\
         explicitly|explicit|anywhere|yourself",
        "",
    ),
    ("(do not|never) forget to|(has|have|needs?|remember|make sure|be sure) to|should", "must"),
    ("(claude|agents?) must", "must"),
    ("must (not|never)|do not", "never"),
    ("make sure( that)?|ensure that", "ensure"),
    ("not (allowed|permitted)|banned|prohibited", "forbidden"),
    ("rather than", "instead of"),
    ("prior to", "before"),
];

/// Their `-ing` forms read as the plain verb.
const VERBS: &str = "\
     run use commit push open create edit modify change touch update add call finish submit merge \
     install write read make mark declare consider ask pass import leave amend complete work";

pub(super) fn skeleton(text: &str, terms: &mut Terms) -> String {
    static COMPILED: LazyLock<Vec<Regex>> =
        LazyLock::new(|| REWRITES.iter().map(|(form, _)| anywhere(form)).collect());
    let mut words = Vec::new();
    for (at, part) in text.split('`').enumerate() {
        if at % 2 == 1 {
            words.push(terms.token(part));
        } else {
            part.replace(['—', '–'], " - ")
                .split_whitespace()
                .for_each(|chunk| push_chunk(chunk, terms, &mut words));
        }
    }
    let mut skeleton = words.join(" ").replace(" , each time .", " .");
    for (form, (_, replacement)) in COMPILED.iter().zip(REWRITES) {
        let rewritten = form.replace_all(&skeleton, *replacement);
        skeleton = rewritten.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    skeleton
}

/// What stands between two spaces.
fn push_chunk(chunk: &str, terms: &mut Terms, words: &mut Vec<String>) {
    let opened = chunk.trim_start_matches(['(', '"', '“']);
    let core = opened.trim_end_matches([')', '"', '”', '.', ',', ';', ':', '!', '?']);
    push_plain(&chunk[..chunk.len() - opened.len()], terms, words);
    let mut closing = &opened[core.len()..];
    let lower = core.to_lowercase();
    if listed("e.g i.e etc vs", &lower) {
        words.push(lower.replace("e.g", "like").replace('.', ""));
        closing = closing.trim_start_matches('.');
    } else if listed("- --", core) {
        words.push("-".to_owned());
    } else if is_code(core) {
        words.push(terms.token(core));
    } else {
        push_plain(&lower.replace('’', "'").replace("n't", " not"), terms, words);
    }
    push_plain(closing, terms, words);
}

/// Whether it is a flag or a file even without backticks.
fn is_code(word: &str) -> bool {
    let is_a_file = terms::extension(word).is_some() || word.ends_with('/');
    word.starts_with("--") && terms::is_flag(word) || is_a_file && terms::is_path(word)
}

fn push_plain(text: &str, terms: &mut Terms, words: &mut Vec<String>) {
    let text = text.replace('\'', "");
    for piece in text.split_inclusive(|c: char| !c.is_ascii_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        if terms::is_package_manager(word) {
            words.push(terms.token(word));
        } else if !word.is_empty() {
            words.push(plain_verb(word).to_owned());
        }
        words.extend(piece[word.len()..].chars().filter_map(mark).map(str::to_owned));
    }
}

fn plain_verb(word: &str) -> &str {
    let Some(stem) = word.strip_suffix("ing").filter(|stem| stem.len() > 1) else { return word };
    let is_its_verb = |verb: &&str| {
        *verb == stem || verb.strip_suffix('e') == Some(stem) || **verb == stem[..stem.len() - 1]
    };
    VERBS.split_whitespace().find(is_its_verb).unwrap_or(word)
}

/// Ornaments are dropped. Any other sign, or a letter of another language, is in no form.
fn mark(sign: char) -> Option<&'static str> {
    Some(match sign {
        '.' | '!' => ".",
        '?' => "? .",
        ',' => ",",
        ';' => ";",
        ':' => ":",
        '(' => "[",
        ')' => "]",
        '/' => "/",
        '&' => "and",
        '"' | '“' | '”' => "\"",
        '❌' | '✗' | '🚫' | '⛔' => "BAD",
        '-' | ' ' | '\u{2600}'..='\u{27bf}' | '\u{fe0f}' | '\u{1f300}'.. => return None,
        _ => "OTHER",
    })
}
