//! A text as the sentences that its author asserts.

use std::borrow::Cow;

use wont_shell::listed;

use crate::restrictions::sentences;
use crate::text::excerpt;

/// A longer line is data or code.
const LONGEST_SENTENCE: usize = 600;
/// Marks that end a clause. Each is a word of its own.
pub(super) const BREAKS: &str = ", ; : — – ( ) | - → ·";
pub(super) const TICKS: &str = "✅ ✓ ✔";
/// What stands for any code in backticks that is no single word.
pub(super) const CODE: &str = "`";
const LAUNCHERS: &str =
    "npm pnpm yarn bun npx make just cargo go uv poetry dotnet mix mvn python bundle exec run";
const CONTRACTIONS: [(&str, &str); 7] = [
    ("n't", " not"),
    ("'ll", " will"),
    ("'d ", " would "),
    ("'ve", " have"),
    ("let's", "let"),
    ("'s ", " is "),
    ("'re ", " are "),
];
const NEGATIONS: &str = "not never no nothing none neither nor without unable cannot";
/// After one of these, a sentence is a condition, a plan, a guess, an order, hearsay or the past.
const HEDGES: &str = "if once when whenever until unless whether assuming provided should would will may might could can \
    must shall need needs ensure ensures ensuring sure expect \
    expected expects hope hopefully probably likely presumably believe think want wants let going try goal todo \
    require requires required previously earlier originally initially before already last said says say claims claimed \
    reported reports according mentioned wrote told stated baseline returns exits ci upstream though although despite while";
/// These do so only in their own clause, as in "get the tests passing".
const ORDERS: &str = "make making get getting keep keeping verify confirm you";

pub(super) struct Sentence<'a> {
    text: &'a str,
    /// In lower case, with `n't` and `'ll` spelt out.
    pub words: Vec<String>,
}

impl<'a> Sentence<'a> {
    /// Leaves out code, quotations, questions, open checkboxes, and lists under a heading that is a plan.
    pub fn all_in(text: &'a str) -> Vec<Self> {
        let (mut all, mut is_in_plan) = (Vec::new(), false);
        for line in text.split("```").step_by(2).flat_map(str::lines).map(str::trim) {
            let is_item = line.starts_with(|c: char| "-•".contains(c) || c.is_ascii_digit())
                || line.starts_with("* ");
            if line.is_empty() || line.starts_with('>') || line.contains("[ ]") {
                continue;
            }
            if is_item && is_in_plan && !line.contains("[x]") {
                continue;
            }
            let asserted = sentences(line).filter(|it| {
                it.len() <= LONGEST_SENTENCE && !it.trim_end_matches(['*', ')']).ends_with('?')
            });
            let first = all.len();
            all.extend(asserted.map(|text| Self { text, words: words_of(text) }));
            if !is_item {
                let is_heading = line.starts_with('#') || line.trim_end_matches('*').ends_with(':');
                is_in_plan = is_heading && all[first..].last().is_some_and(Self::announces_a_plan);
            }
        }
        all
    }

    fn announces_a_plan(&self) -> bool {
        self.has(HEDGES)
            || self.has(ORDERS)
            || self.has("next remaining criteria steps definition works flow")
            || (self.has("plan") && !self.has("test"))
    }

    pub fn has(&self, wanted: &str) -> bool {
        self.words.iter().any(|word| listed(wanted, word))
    }

    /// The word at a place, or nothing past either end.
    pub fn word(&self, at: usize) -> &str {
        self.words.get(at).map_or("", String::as_str)
    }

    pub fn clause_around(&self, at: usize) -> &[String] {
        let is_break = |word: &String| listed(BREAKS, word) || listed("so but", word);
        let start = self.words[..at].iter().rposition(is_break).map_or(0, |it| it + 1);
        let end = self.words[at..].iter().position(is_break).map_or(self.words.len(), |it| at + it);
        &self.words[start..end]
    }

    /// Whether what is said at this place is not stated as a fact of now.
    pub fn is_hedged(&self, at: usize) -> bool {
        let own = self.clause_around(at);
        let is_hedge = |word: &String| listed(HEDGES, word);
        // "After the tests pass" says when, where "they pass after my fix" says that they do.
        let is_negation = |word: &String| listed(NEGATIONS, word) || word == "after";
        let before = self.words[..at]
            .iter()
            .rev()
            .take_while(|word| !listed(BREAKS, word) && !listed("and but", word));
        // "…, if you set the variable" is a condition too.
        let is_condition = |word: &String| listed("if unless assuming provided", word);
        let next = self.words[at..].iter().skip_while(|word| !listed(BREAKS, word)).nth(1);
        let is_ordered =
            own.iter().any(|word| listed(ORDERS, word)) || listed(ORDERS, self.word(0));
        self.words[..at].iter().chain(own).any(is_hedge)
            || is_ordered
            || before.take(5).any(is_negation)
            || next.is_some_and(is_condition)
    }

    /// Whether one of the verbs comes soon after a negation.
    pub fn denies(&self, verbs: &str) -> bool {
        let is_denied = |at: usize| {
            let before =
                self.words[..at].iter().rev().take(4).take_while(|word| !listed(BREAKS, word));
            before.into_iter().any(|word| listed(NEGATIONS, word))
        };
        (0..self.words.len()).any(|at| listed(verbs, &self.words[at]) && is_denied(at))
    }

    pub fn quotation(&self) -> String {
        let plain = self.text.replace("**", "").replace("[x]", "");
        excerpt(plain.trim_matches(['-', '*', '#', '|', ' ', '.', ':']), 90)
    }
}

pub(super) fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
        && word.chars().all(|c| c.is_ascii_digit() || ",./%".contains(c))
}

fn words_of(sentence: &str) -> Vec<String> {
    let text = sentence.to_lowercase().replace('’', "'").replace("[x]", "");
    let mut spaced = String::new();
    // What stands in quotation marks is someone else's.
    for unquoted in text.split(['"', '“', '”']).step_by(2) {
        for (index, part) in unquoted.split('`').enumerate() {
            match index % 2 {
                0 => spaced += &with_marks_apart(part),
                _ => spaced += &format!(" {} ", code_as_word(part)),
            }
        }
        spaced.push(' ');
    }
    let words = spaced
        .split_whitespace()
        .map(|word| word.trim_matches(['.', '!', '*', '_', '#', '\'', '\u{fe0f}']));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn with_marks_apart(text: &str) -> String {
    let mut text = Cow::Borrowed(text);
    if text.contains('\'') {
        for (short, long) in CONTRACTIONS {
            text = text.replace(short, long).into();
        }
    }
    let mut spaced = String::with_capacity(text.len());
    let mut letters = text.chars().filter(|letter| *letter != '*').peekable();
    while let Some(letter) = letters.next() {
        if letter.is_ascii_alphanumeric() || letter == ' ' {
            spaced.push(letter);
            continue;
        }
        // These may stand inside a number or a name.
        let is_inside =
            ",:".contains(letter) && letters.peek().is_some_and(|next| next.is_alphanumeric());
        if letter != '-'
            && !letter.is_whitespace()
            && !is_inside
            && (BREAKS.contains(letter) || TICKS.contains(letter))
        {
            spaced.extend([' ', letter, ' ']);
        } else if letter.is_ascii() || letter.is_alphanumeric() || "❌✗".contains(letter) {
            spaced.push(letter);
        } else {
            // An emoji is decoration.
            spaced.push(' ');
        }
    }
    spaced
}

/// `npm test` stands for the tests, and `cargo clippy --all` for clippy.
fn code_as_word(code: &str) -> &str {
    let mut words =
        code.split(' ').filter(|word| !word.starts_with(['-', '.']) && !listed(LAUNCHERS, word));
    match (words.next(), words.next()) {
        (Some("test"), None) if code != "test" => "tests",
        (Some(tool), None | Some("check"))
            if listed(
                "lint build typecheck clippy pytest tsc eslint mypy ruff jest vitest rspec",
                tool,
            ) =>
        {
            tool
        }
        _ => CODE,
    }
}
