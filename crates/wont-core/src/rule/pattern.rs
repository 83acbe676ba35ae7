//! A regex that is compiled only once its literal part has been seen.

use std::collections::HashMap;
use std::sync::OnceLock;

use regex::{Match, Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::literal::{Extractor, Seq};
use regex_syntax::hir::{Hir, HirKind};
use serde::{Deserialize, Serialize};

const MOST_NEEDLES: usize = 32;
/// In bytes. A minified file is one line, which must not be searched again for each match.
const FARTHEST_EXCUSE: usize = 4096;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pattern {
    source: String,
    /// Every match holds one of these. Empty where the regex has no such literals.
    needles: Vec<Vec<u8>>,
    #[serde(skip)]
    regex: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub fn parse(source: &str) -> Result<Self, String> {
        if source.contains('\u{8}') {
            return Err("in double quotes `\\b` is a backspace; use single quotes".to_owned());
        }
        let hir = ParserBuilder::new().multi_line(true).crlf(true).build().parse(source).map_err(
            |error| match error {
                regex_syntax::Error::Parse(error) => error.kind().to_string(),
                other => other.to_string(),
            },
        )?;
        // Only counted repetition can take a regex of a note's size past the compiler's limit.
        if source.contains('{') {
            build(source).map_err(|error| error.to_string())?;
        }
        Ok(Self { source: source.to_owned(), needles: needles(&hir), regex: OnceLock::new() })
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex_for(text).is_some_and(|regex| regex.is_match(text))
    }

    pub fn find<'a>(&self, text: &'a str) -> Option<&'a str> {
        Some(self.regex_for(text)?.find(text)?.as_str())
    }

    /// A match that `after` has more often than `before`. One counts only if no `excuse` stands near it.
    pub fn brought_in<'a>(
        &self,
        before: &str,
        after: &'a str,
        excuse: Option<(&Self, usize)>,
    ) -> Option<&'a str> {
        let regex = self.regex_for(after)?;
        let counts = |text: &str, found: &Match<'_>| {
            excuse.is_none_or(|(excuse, lines)| !excuse.is_match(around(text, found, lines)))
        };
        let mut earlier: HashMap<&str, usize> = HashMap::new();
        for found in regex.find_iter(before).filter(|found| counts(before, found)) {
            *earlier.entry(found.as_str()).or_default() += 1;
        }
        regex
            .find_iter(after)
            .filter(|found| counts(after, found))
            .map(|found| found.as_str())
            .find(|found| match earlier.get_mut(found) {
                Some(left) if *left > 0 => {
                    *left -= 1;
                    false
                }
                _ => true,
            })
    }

    pub(crate) fn needles(&self) -> &[Vec<u8>] {
        &self.needles
    }

    fn regex_for(&self, text: &str) -> Option<&Regex> {
        let seen = |needle: &Vec<u8>| memchr::memmem::find(text.as_bytes(), needle).is_some();
        if !self.needles.is_empty() && !self.needles.iter().any(seen) {
            return None;
        }
        self.regex.get_or_init(|| build(&self.source).ok()).as_ref()
    }
}

/// The lines of a match, and so many before and after them.
fn around<'a>(text: &'a str, found: &Match<'_>, lines: usize) -> &'a str {
    let floor = text.floor_char_boundary(found.start().saturating_sub(FARTHEST_EXCUSE));
    let ceiling = text.floor_char_boundary(found.end() + FARTHEST_EXCUSE);
    // A match that begins or ends with a line break has no part in the line beyond it.
    let first = found.end() - found.as_str().trim_start().len();
    let last = first + found.as_str().trim().len();
    let start =
        text[floor..first].rmatch_indices('\n').nth(lines).map_or(floor, |(at, _)| floor + at + 1);
    let end =
        text[last..ceiling].match_indices('\n').nth(lines).map_or(ceiling, |(at, _)| last + at);
    &text[start..end]
}

fn build(source: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(source).multi_line(true).crlf(true).build()
}

/// The most telling set of literals that starts some tail of the regex.
fn needles(hir: &Hir) -> Vec<Vec<u8>> {
    let parts = match hir.kind() {
        HirKind::Concat(parts) => parts.as_slice(),
        _ => std::slice::from_ref(hir),
    };
    let mut extractor = Extractor::new();
    extractor.limit_total(MOST_NEEDLES);
    let tails = (0..parts.len().min(16))
        .map(|start| extractor.extract(&Hir::concat(parts[start..].to_vec())));
    let best = tails
        .filter(|literals| literals.min_literal_len() > Some(0))
        .max_by_key(Seq::min_literal_len);
    best.iter()
        .flat_map(|literals| literals.literals().unwrap_or_default())
        .map(|each| each.as_bytes().to_vec())
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_new_matches_are_brought_in() {
        let pattern = Pattern::parse(r"\bas any\b").unwrap();
        assert_eq!(pattern.brought_in("a as any", "b; a as any", None), None);
        assert_eq!(pattern.brought_in("a as any", "b as any; a as any", None), Some("as any"));
    }

    #[test]
    fn text_without_the_literal_compiles_nothing() {
        let pattern = Pattern::parse(r"\w+\.legacy\(").unwrap();
        assert!(!pattern.is_match("modern()"));
        assert!(pattern.regex.get().is_none());
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn the_shortcut_never_changes_the_answer(
            source in r"(\(\?i\))?(a|b|ab|c\?|a\*|\[ab\]|\(a\|bc\)|\^|\$|\\b|\.|\|){1,6}",
            text in "[abcAB \n]{0,8}",
        ) {
            prop_assert_eq!(Pattern::parse(&source).unwrap().is_match(&text), build(&source).unwrap().is_match(&text));
        }
    }
}
