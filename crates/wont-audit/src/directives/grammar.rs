//! The notation in which the forms of a directive are written.
//!
//! A form is a regex over a skeleton, whose words are in lower case and one space apart. `{name}`
//! stands for an entry of the vocabulary, and only named groups capture.

use std::ops::Index;

use regex::{Captures, Regex};

/// An entry may use the ones below it.
const VOCABULARY: &[(&str, &str)] = &[
    ("terms", "({term}( {and} {term})*)"),
    ("trunk", "(main|master|trunk|develop|{term})"),
    ("term", "X[0-9]+"),
    ("quote", "Q[0-9]+"),
    ("word", "[a-z0-9]+"),
    (
        "and",
        "(, (and|or|nor|then|and then)|,|/|and then|and / or|and|or|nor|then|followed by|plus|\
         as well as)",
    ),
    ("must", "((also |then |first |finally |always |must |still |only ever )*)"),
    ("is", "(is|are|must be|must stay|must remain|stays|stay)"),
    ("run", "(run|execute|invoke|re run|rerun|call)"),
    (
        "change",
        "(edit|modify|change|touch|alter|update|write to|write into|overwrite|rewrite|patch|\
         reformat)",
    ),
    ("pull request", "(prs?|pull requests?|merge requests?)"),
    (
        "pass",
        "(pass|passes|passed|has passed|have passed|succeed|succeeds|(is|are|be) \
         (green|clean|passing)|exits? (0|zero)|(comes? back|runs?) (clean|green)|\
         (reports?|shows?|finds?) (no|zero) [a-z]+)",
    ),
    (
        "banned",
        "(forbidden|banned|prohibited|disallowed|not allowed|not permitted|never allowed|not \
         acceptable|never (acceptable|ok|okay|permitted)|not to be used|off limits|no go|off \
         table|out of bounds|not welcome|unacceptable|not (ok|okay|tolerated))",
    ),
    (
        "consent",
        "(ask|asks|asked|told|tells?|requests?|requested|instructs?|instructed|instructions?|\
         permission|approval|approves?|approved|confirm|confirms|confirmed|confirmation|\
         consent|says? so|go ahead|sign off|check with|check in|authori[sz](ed|es|ation)|\
         directed|ok from|okay from)",
    ),
    (
        "condition",
        "(if|when|whenever|where|wherever|while|unless|until|except|during|once|without|only|\
         because|that|which|whose|just|than|but|before|after)",
    ),
    (
        "preposition",
        "(in|inside|within|under|on|for|with|to|from|into|against|as|at|of|by|via|through|\
         across|outside)",
    ),
    (
        "hedge",
        "(possible|practical|feasible|appropriate|sensible|reasonable|usually|generally|\
         typically|ideally|often|sometimes|consider|try|might|maybe|perhaps|probably|optional|\
         optionally|sparingly|unnecessary|unnecessarily|needless|excessive|too|large|small|big|\
         hot|long|complex|simple|trivial|significant|major|substantial|critical|needed|\
         necessary|relevant|applicable)",
    ),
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

/// Single spaces, and no comma at either end: what cutting words out of a skeleton may undo.
pub(super) fn tidy(skeleton: &str) -> String {
    let mut words: Vec<&str> = skeleton.split_whitespace().collect();
    words.dedup_by(|one, other| *one == "," && *other == ",");
    words.join(" ").trim_matches([',', ' ']).to_owned()
}

fn compile(before: &str, form: &str, after: &str) -> Regex {
    let expand =
        |form: String, (name, entry): &(&str, &str)| form.replace(&format!("{{{name}}}"), entry);
    let form = VOCABULARY.iter().fold(form.to_owned(), expand);
    // Skeletons are ASCII, and a class of ASCII compiles several times faster than a dot.
    let form = form.replace('(', "(?:").replace("(?:?", "(?").replace('.', "[ -~]");
    Regex::new(&format!("{before}(?:{form}){after}")).expect("the grammar's own forms are valid")
}
