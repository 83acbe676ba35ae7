//! The notation in which the forms of a directive are written.
//!
//! A form is a regex over a skeleton, whose words are in lower case and one space apart. `{name}`
//! stands for an entry of the vocabulary, and only named groups capture.

use std::ops::Index;

use regex::{Captures, Regex};

/// An entry may use the ones below it.
const VOCABULARY: &[(&str, &str)] = &[
    // What a step is for, or that its faults are to be fixed, does not change when it is due.
    (
        "purpose",
        "((to (ensure|verify|catch|check|validate|regenerate|keep|format|fix)|\
         and (fix|resolve|address|clear|ensure))( {word}){0,8})",
    ),
    ("terms", "({term}( {or} {term})*)"),
    ("all terms", "({term}( (,|(, )?(and then|and|then)) {term})*)"),
    ("trunk", "(main|master|trunk|develop|{term})"),
    ("term", "X[0-9]+"),
    ("word", "[a-z0-9]+"),
    ("or", "(,|/|(, )?(and|or|nor))"),
    ("must", "((also |always |must )*)"),
    ("change", "(edit|modify|change|touch|alter|update)"),
    ("for packages", "((as|for) package (manager|management))"),
    ("by hand", "(by hand|manually|directly)"),
    ("pull request", "(prs?|pull requests?)"),
    ("pass", "(pass|passes|succeed|succeeds)"),
    ("user", "(i|me|user|users|human)"),
    ("consent", "(permission|approval|confirmation|consent|instructions?|request)"),
];

/// Forms that must each match a whole text.
macro_rules! phrase {
    ($($form:expr),+ $(,)?) => {{
        static PHRASE: std::sync::LazyLock<$crate::directives::grammar::Phrase> =
            std::sync::LazyLock::new(|| $crate::directives::grammar::Phrase::new(&[$($form),+]));
        &*PHRASE
    }};
}

/// A form that is looked for among the words of a text.
macro_rules! words {
    ($form:expr) => {{
        static WORDS: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::directives::grammar::anywhere($form));
        &*WORDS
    }};
}

/// The value beside the first form that matches the whole text.
macro_rules! lookup {
    ($text:expr, $($form:expr => $value:expr),+ $(,)?) => {
        match $text {
            $(text if $crate::directives::grammar::phrase!($form).is(text) => Some($value),)+
            _ => None,
        }
    };
}

pub(super) use {lookup, phrase, words};

pub(super) struct Phrase(Vec<Regex>);

/// The named groups of a form. One that took no part is empty.
pub(super) struct Parts<'a>(Captures<'a>);

impl Phrase {
    pub fn new(forms: &[&str]) -> Self {
        Self(forms.iter().map(|form| compile("^", form, "$")).collect())
    }

    pub fn is(&self, text: &str) -> bool {
        self.0.iter().any(|form| form.is_match(text))
    }

    pub fn parse<'a>(&'a self, text: &'a str) -> Option<Parts<'a>> {
        self.readings(text).next()
    }

    pub fn readings<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Parts<'a>> {
        self.0.iter().filter_map(|form| form.captures(text)).map(Parts)
    }
}

impl Index<&str> for Parts<'_> {
    type Output = str;

    fn index(&self, name: &str) -> &str {
        self.0.name(name).map_or("", |part| part.as_str().trim())
    }
}

pub(super) fn anywhere(form: &str) -> Regex {
    compile(r"(?-u:\b)", form, r"(?-u:\b)")
}

fn compile(before: &str, form: &str, after: &str) -> Regex {
    let expand =
        |form: String, (name, entry): &(&str, &str)| form.replace(&format!("{{{name}}}"), entry);
    let form = VOCABULARY.iter().fold(form.to_owned(), expand);
    // Skeletons are ASCII, and a class of ASCII compiles several times faster than a dot.
    let form = form.replace('(', "(?:").replace("(?:?", "(?").replace('.', "[ -~]");
    Regex::new(&format!("{before}(?:{form}){after}")).expect("the grammar's own forms are valid")
}
