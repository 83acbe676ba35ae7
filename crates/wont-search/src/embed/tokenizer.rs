//! BERT's uncased WordPiece tokenizer.
//!
//! Hugging Face's `tokenizers` takes as long to load as the whole model does here, and `rten-text`
//! neither splits Chinese characters nor drops control characters, as the model was trained to expect.

use std::collections::HashMap;

use unicode_general_category::{GeneralCategory as Category, get_general_category};
use unicode_normalization::UnicodeNormalization;

/// A longer word is unknown, whatever its pieces.
const LONGEST_WORD: usize = 100;

pub struct Tokenizer {
    /// The pieces that can begin a word.
    beginnings: HashMap<String, u32>,
    continuations: HashMap<String, u32>,
    start: u32,
    end: u32,
    unknown: u32,
}

impl Tokenizer {
    /// `vocabulary` has one piece a line. `None` if one of BERT's marker pieces is missing.
    pub fn new(vocabulary: &str) -> Option<Self> {
        let (mut beginnings, mut continuations) = (HashMap::new(), HashMap::new());
        for (line, token) in vocabulary.lines().zip(0..) {
            match line.strip_prefix("##") {
                Some(piece) => continuations.insert(piece.to_owned(), token),
                None => beginnings.insert(line.to_owned(), token),
            };
        }
        let [start, end, unknown] =
            ["[CLS]", "[SEP]", "[UNK]"].map(|name| beginnings.get(name).copied());
        Some(Self { start: start?, end: end?, unknown: unknown?, beginnings, continuations })
    }

    /// At most `limit` tokens, the two markers included. The rest of the text is not read.
    pub fn encode(&self, text: impl Iterator<Item = char>, limit: usize) -> Vec<u32> {
        let mut tokens = vec![self.start];
        let mut word = String::new();
        let letters = text.filter(|&c| !is_invisible(c)).nfd().flat_map(char::to_lowercase);
        for c in
            letters.filter(|&c| get_general_category(c) != Category::NonspacingMark).chain([' '])
        {
            if tokens.len() >= limit {
                break;
            }
            let alone = stands_alone(c);
            if alone || c.is_whitespace() {
                self.push_word(&word, &mut tokens);
                word.clear();
            } else {
                word.push(c);
            }
            if alone {
                self.push_word(c.encode_utf8(&mut [0; 4]), &mut tokens);
            }
        }
        tokens.truncate(limit.saturating_sub(1));
        tokens.push(self.end);
        tokens
    }

    fn push_word(&self, word: &str, tokens: &mut Vec<u32>) {
        tokens.extend(self.split(word).unwrap_or_else(|| vec![self.unknown]));
    }

    /// Takes the longest known piece again and again.
    fn split(&self, word: &str) -> Option<Vec<u32>> {
        if word.chars().nth(LONGEST_WORD).is_some() {
            return None;
        }
        let (mut rest, mut pieces, mut tokens) = (word, &self.beginnings, Vec::new());
        while !rest.is_empty() {
            let (length, token) = (1..=rest.len())
                .rev()
                .find_map(|length| Some((length, *pieces.get(rest.get(..length)?)?)))?;
            tokens.push(token);
            (rest, pieces) = (&rest[length..], &self.continuations);
        }
        Some(tokens)
    }
}

fn is_invisible(c: char) -> bool {
    use Category::{Control, Format, PrivateUse};
    let is_other = matches!(get_general_category(c), Control | Format | PrivateUse);
    c == char::REPLACEMENT_CHARACTER || is_other && !matches!(c, '\t' | '\n' | '\r')
}

/// Punctuation marks and Chinese characters are words of their own.
fn stands_alone(c: char) -> bool {
    c.is_ascii_punctuation()
        || get_general_category(c).abbreviation().starts_with('P')
        || matches!(u32::from(c), 0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x2FA1F)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PIECES: &str = "[UNK] [CLS] [SEP] re ##try ##t ##s try cafe _ . — 中 文 a ##a";

    fn pieces(text: &str, limit: usize) -> String {
        let names: Vec<&str> = PIECES.split(' ').collect();
        let tokenizer = Tokenizer::new(&names.join("\r\n")).unwrap();
        let tokens = tokenizer.encode(text.chars(), limit);
        tokens.iter().map(|&token| names[token as usize]).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn splits_as_bert_does() {
        for (text, expected) in [
            ("Retrys", "re ##try ##s"),
            ("re_try.", "re _ try ."),
            ("CAFÉ—try", "cafe — try"),
            ("try中文", "try 中 文"),
            ("re\u{200b}try\u{0}\ttry\u{a0}try", "re ##try try try"),
            ("retryx try", "[UNK] try"),
            ("[SEP]", "[UNK] [UNK] [UNK]"),
            (&"a".repeat(101), "[UNK]"),
        ] {
            assert_eq!(pieces(text, 64), format!("[CLS] {expected} [SEP]"), "{text}");
        }
    }

    #[test]
    fn long_text_is_cut_and_still_closed() {
        assert_eq!(pieces("try retrys try", 4), "[CLS] try re [SEP]");
        assert_eq!(pieces("", 4), "[CLS] [SEP]");
    }
}
