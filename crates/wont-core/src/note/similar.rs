//! Whether two notes seem to say the same thing in other words. That is only ever pointed out, since
//! the filler and the endings that this passes over can turn a claim around.

use wont_shell::listed;

use crate::text::stem;

/// Words that carry no claim of their own.
const FILLER: &str = "a an the is are be been being am was were do does please always should must shall need needs \
    have has will we you i our your my us it its this that these those here there just really very simply also so \
    then in on at of for with as by and remember note make sure ensure project repo repository codebase all every \
    ever get gets";
const NEGATIONS: &str =
    "not no never dont doesnt didnt cant cannot wont shouldnt mustnt isnt arent avoid";
/// Words that open a clause, which may then stand anywhere in the sentence.
const CLAUSE_OPENERS: &str = "before after when whenever while if unless because until since";

/// A text reduced to what it claims.
#[derive(Debug)]
pub struct Gist {
    words: Vec<String>,
    clauses: Vec<Vec<String>>,
}

impl Gist {
    pub fn of(text: &str) -> Self {
        let mut words = Vec::new();
        // One sentence's clauses may be reordered, but never traded with another's.
        let mut clauses = Vec::new();
        let mut sentence = vec![String::new()];
        for token in text.split_whitespace() {
            if let Some(word) = reduce(token, sentence.len() == 1 && sentence[0].is_empty()) {
                if listed(CLAUSE_OPENERS, &word) {
                    sentence.push(String::new());
                }
                if let Some(clause) = sentence.last_mut() {
                    clause.push_str(&word);
                    clause.push(' ');
                }
                words.push(word);
            }
            if token.ends_with(',') && sentence.last().is_some_and(|clause| opens_clause(clause)) {
                sentence.push(String::new());
            } else if token.ends_with(['.', ';', '!']) {
                clauses.push(sorted(std::mem::replace(&mut sentence, vec![String::new()])));
            }
        }
        clauses.push(sorted(sentence));
        clauses.retain(|sentence| !sentence.is_empty());
        Self { words, clauses }
    }

    /// In order, without filler or endings, and with "not" for every negation.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    pub fn same_as(&self, other: &Self) -> bool {
        !self.words.is_empty() && (self.words == other.words || self.clauses == other.clauses)
    }
}

fn sorted(mut clauses: Vec<String>) -> Vec<String> {
    clauses.retain(|clause| !clause.is_empty());
    clauses.sort();
    clauses
}

fn opens_clause(clause: &str) -> bool {
    clause.split(' ').next().is_some_and(|first| listed(CLAUSE_OPENERS, first))
}

fn reduce(token: &str, opens_sentence: bool) -> Option<String> {
    let bare = token.trim_start_matches(['`', '"', '\'', '(', '*', '“', '‘']);
    let bare = bare
        .trim_end_matches(['`', '"', '\'', ')', '*', '”', '’', '.', ',', ';', ':', '!', '?', '。']);
    // `-d` and `-D` are two options.
    if bare.starts_with('-') && bare.contains(char::is_alphabetic) {
        return Some(bare.to_owned());
    }
    let word = bare.to_lowercase().replace(['\'', '’'], "");
    // "Plan A" and "the IT team" name something.
    let is_name = !opens_sentence && matches!(bare, "A" | "IT" | "US" | "AM" | "BE" | "AT");
    if word.is_empty() || matches!(&*word, "-" | "–" | "—") || (listed(FILLER, &word) && !is_name)
    {
        None
    } else if listed(NEGATIONS, &word) {
        Some("not".to_owned())
    } else if listed(CLAUSE_OPENERS, &word) || !word.bytes().all(|byte| byte.is_ascii_alphabetic())
    {
        Some(word)
    } else {
        Some(stem(&word).to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(a: &str, b: &str) -> bool {
        Gist::of(a).same_as(&Gist::of(b))
    }

    #[test]
    fn rewordings_are_the_same() {
        for (a, b) in [
            ("Use pnpm here.", "always use `pnpm` in this repo"),
            ("Never push to main", "Don't push to main!"),
            ("Do not push to main", "You should never push to main."),
            ("Run the tests before committing.", "Before you commit, run tests"),
            ("Totals are stored in cents.", "The total is always stored as cents"),
            ("Use pnpm, not npm.", "use pnpm not npm"),
        ] {
            assert!(same(a, b), "{a} / {b}");
        }
    }

    #[test]
    fn a_negation_a_number_or_a_name_makes_another_note() {
        for (a, b) in [
            ("Push to main", "Never push to main"),
            ("The timeout is 30 seconds", "The timeout is 300 seconds"),
            ("Python 3.11 is required", "Python 3.1 is required"),
            (
                "Use pnpm for installing the packages of the web app",
                "Use yarn for installing the packages of the web app",
            ),
            ("Ask Alice about billing", "Ask Alina about billing"),
            ("Use pnpm, not npm", "Use npm, not pnpm"),
            ("The api calls the worker", "The worker calls the api"),
            ("Lint before you test", "Test before you lint"),
            ("Write it in C++", "Write it in C#"),
            ("Delete it with `git branch -d`", "Delete it with `git branch -D`"),
            ("Links use http", "Links use https"),
            ("Follow plan A", "Follow the plan"),
            ("Logging is on", "Logging is off"),
            ("Lint before commit. Test after merge.", "Test before commit. Lint after merge."),
        ] {
            assert!(!same(a, b), "{a} / {b}");
        }
    }
}
