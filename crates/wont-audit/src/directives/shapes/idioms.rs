//! Regexes for code as people name it: `any` is a type, `print` a call, and "em dashes" a
//! character.

use wont_shell::listed;

use super::patterns::with_either_quote;
use crate::directives::grammar::lookup;
use crate::directives::terms;

pub(super) const EMOJI: &str =
    r"[\x{1F300}-\x{1FAFF}\x{2600}-\x{26FF}\x{2705}\x{2728}\x{274C}\x{2B50}]";

/// Words that would match all over comments and strings if taken as they are.
const KEYWORDS: &[(&str, &str)] = &[
    ("any", r"(?::\s*|\bas\s+|[<|]\s*)any\s*(?:[;,)>=\[\]|{}]|$)"),
    ("var", r"(?:^|[;({])\s*var\s+[\w{\[]"),
    ("enum", r"\benum\s+\w+\s*[{:]"),
    ("unsafe", r"\bunsafe\s*(?:\{|fn\b|impl\b|trait\b)"),
    ("debugger", r"^\s*debugger\b"),
    ("print", r"(?:^|[^\w.])print\("),
    ("eval", r"(?:^|[^\w.])eval\("),
    ("exec", r"(?:^|[^\w.])exec\("),
    ("panic", r"\bpanic!?\("),
    ("unwrap", r"\bunwrap\("),
    ("except:", r"\bexcept\s*:"),
];
const LIBRARIES: &str = "moment lodash underscore axios jquery enzyme";
const USUAL: [&str; 5] = ["as any", "type: ignore", "SELECT *", "!important", ".unwrap"];
const USUAL_STARTS: &str = "console. @ts- eslint-disable noqa nosec pylint: pyright: println! dbg!";

/// A regex for a piece of code, if it is distinct enough to mean one thing wherever it stands.
pub(super) fn code(term: &str) -> Option<String> {
    let name = term.trim_end_matches("()");
    if let Some((_, pattern)) = KEYWORDS.iter().find(|(word, _)| *word == name) {
        return Some((*pattern).to_owned());
    }
    if listed(LIBRARIES, term) {
        return import(term);
    }
    let is_a_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "_.:!".contains(c))
        && name.starts_with(char::is_alphabetic)
        && name.len() > 3;
    let is_distinct = name != term || name.contains('.') || name.contains("::");
    let is_sure = is_often_banned(term) || is_a_name && is_distinct && !terms::is_path(term);
    let is_open = term.contains(['<', '…']) || term.contains("...") || term.ends_with(".*");
    (is_sure && !is_open).then(|| bounded(&term.replace("()", "(")))
}

pub(super) fn import(package: &str) -> Option<String> {
    let is_a_package = package.chars().all(|c| c.is_ascii_lowercase() || "_-".contains(c));
    is_a_package
        .then(|| format!(r#"\b(?:from|import|require\(?)\s*['"]?{package}(?:['"/.;,\s]|$)"#))
}

/// Whether projects so often ban it that a ban is meant as one, whatever was said before.
pub(super) fn is_often_banned(term: &str) -> bool {
    let name = term.trim_start_matches(['#', '/', ' ']).trim_end_matches("()");
    KEYWORDS.iter().any(|(word, _)| *word == name)
        || listed(LIBRARIES, name)
        || USUAL.contains(&name)
        || USUAL_STARTS.split(' ').any(|start| name.starts_with(start))
}

/// What people name in plain words: its name, its regex, and whether it is code.
pub(super) fn named(words: &str) -> Option<(&'static str, &'static str, bool)> {
    lookup!(words,
        "em ?dashes" => ("em dashes", "—", false),
        "emojis?" => ("emoji", EMOJI, false),
        "default exports" => ("default exports", r"\bexport\s+default\b", true),
    )
}

/// The text with free spacing and either kind of quote, and not as part of a longer name.
fn bounded(text: &str) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    // A plain function is not a method of the same name.
    let is_a_function = text.strip_suffix('(').is_some_and(|name| name.chars().all(is_word));
    let start = match text.starts_with(is_word) {
        true if is_a_function => r"(?:^|[^\w.])",
        true => r"\b",
        false => "",
    };
    let end = if text.ends_with(is_word) { r"\b" } else { "" };
    let body = with_either_quote(text)
        .replace("# ", r"#\s*")
        .replace("// ", r"//\s*")
        .replace(": ", r":\s*");
    format!("{start}{}{end}", body.replace(' ', r"\s+"))
}
