//! Text as index terms: identifiers split, accents and case folded, English stemmed, CJK in ones
//! and twos.

use std::ops::Range;

use frostem::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Longer runs are encoded data, not words. A commit's full id fits.
const LONGEST_WORD: usize = 64;
const REMEMBERED_TERMS: usize = 1 << 16;

/// Where a term comes from in a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub span: Range<usize>,
    pub position: usize,
    /// A whole identifier, or a pair of CJK characters. It shares the position of its first part.
    pub is_compound: bool,
}

pub fn words(text: &str) -> Vec<Word> {
    let mut words = Vec::with_capacity(text.len() / 5);
    let mut position = 0;
    // Where the identifier, or the CJK pair, that is being read began.
    let mut compound: Option<Word> = None;
    let mut characters = text.char_indices().peekable();
    while let Some((start, first)) = characters.next() {
        if !first.is_alphanumeric() {
            if first != '_' {
                words.extend(compound.take().filter(|word| word.is_compound));
            }
            continue;
        }
        let mut previous = first;
        while let Some((_, next)) =
            characters.next_if(|&(at, next)| continues(previous, next, &text[at..]))
        {
            previous = if is_mark(next) { previous } else { next };
        }
        let end = characters.peek().map_or(text.len(), |&(at, _)| at);
        let part = Word { span: start..end, position, is_compound: false };
        match &mut compound {
            Some(word) if text[word.span.start..].starts_with(is_cjk) == is_cjk(first) => {
                *word =
                    Word { span: word.span.start..end, position: word.position, is_compound: true };
                if is_cjk(first) {
                    words.extend(compound.replace(part.clone()));
                }
            }
            _ => words.extend(compound.replace(part.clone()).filter(|word| word.is_compound)),
        }
        words.push(part);
        position += 1;
    }
    words.extend(compound.filter(|word| word.is_compound));
    words.retain(|word| word.span.len() <= LONGEST_WORD);
    // Tantivy needs positions in order. Only a compound is out of place, and by a step or two.
    words.sort_by_key(|word| word.position);
    words
}

/// Whether `next`, with which `rest` begins, belongs to the same part of a word as `previous`.
fn continues(previous: char, next: char, rest: &str) -> bool {
    if previous.is_ascii() && next.is_ascii_lowercase() {
        return true;
    }
    if is_mark(next) {
        return true;
    }
    if !next.is_alphanumeric() || is_cjk(previous) || is_cjk(next) {
        return false;
    }
    if !next.is_uppercase() {
        return true;
    }
    // `HTTPServer` parts before its `S`, but `URLs` does not before its `L`.
    let mut following = rest.chars().skip(1).map(char::is_lowercase);
    let begins_word = following.next() == Some(true) && following.next() == Some(true);
    !previous.is_lowercase() && !begins_word
}

fn is_mark(character: char) -> bool {
    !character.is_ascii() && is_combining_mark(character)
}

/// Scripts that are written without spaces between words: Thai, kana, Han and Hangul.
fn is_cjk(character: char) -> bool {
    matches!(character,
        '\u{0e00}'..='\u{0e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'
        | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{323af}')
}

/// The term that a word is indexed under.
pub fn term(word: &str) -> String {
    let mut folded = if word.is_ascii() { word.to_ascii_lowercase() } else { fold(word) };
    folded.retain(|character| character != '_');
    Stemmer::new(Algorithm::English).stem(&folded).into_owned()
}

fn fold(word: &str) -> String {
    let is_accent = |character: &char| ('\u{300}'..='\u{36f}').contains(character);
    let mut folded = String::new();
    for character in
        word.nfkd().filter(|character| !is_accent(character)).flat_map(char::to_lowercase)
    {
        match character {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            other => folded.push(other),
        }
    }
    folded
}

/// Stemming is most of the cost of indexing, and the same words keep coming.
#[derive(Clone, Default)]
pub struct Terms {
    remembered: FxHashMap<Box<str>, String>,
    token: Token,
}

pub struct TermStream<'a> {
    terms: &'a mut Terms,
    text: &'a str,
    words: std::vec::IntoIter<Word>,
}

impl Tokenizer for Terms {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermStream<'a> {
        if self.remembered.len() > REMEMBERED_TERMS {
            self.remembered.clear();
        }
        TermStream { terms: self, text, words: words(text).into_iter() }
    }
}

impl TokenStream for TermStream<'_> {
    fn advance(&mut self) -> bool {
        let Some(word) = self.words.next() else { return false };
        let Terms { remembered, token } = self.terms;
        let written = &self.text[word.span];
        token.position = word.position;
        if let Some(known) = remembered.get(written) {
            token.text.clone_from(known);
        } else {
            token.text = term(written);
            remembered.insert(written.into(), token.text.clone());
        }
        true
    }

    fn token(&self) -> &Token {
        &self.terms.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.terms.token
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_becomes_terms() {
        for (text, expected) in [
            ("Retrying the uploads.", "retri the upload"),
            ("hasRepoUrl has_repo_url", "has hasrepourl repo url has hasrepourl repo url"),
            ("HTTPServer URLs", "http httpserver server url"),
            ("src/cart-total.ts __init__", "src cart total ts init"),
            ("Café cafe\u{301} Straße ＡＢＣ", "cafe cafe strass abc"),
            ("超时了db", "超 超时 时 时了 了 db"),
        ] {
            let terms: Vec<_> =
                words(text).into_iter().map(|word| term(&text[word.span])).collect();
            assert_eq!(terms.join(" "), expected);
        }
    }
}
