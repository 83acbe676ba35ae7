//! What the model is given of a passage. Markup, addresses and hashes cost it many tokens and mean little to it;
//! the search by words still finds them.

use crate::passage::split;

/// One vector blurs a longer text, so that is halved.
const LONGEST_PART: usize = 450;
const FEWEST_WORDS: usize = 3;
const LAST_LATIN: char = '\u{24f}';
const MARKUP: [char; 7] = ['`', '*', '#', '|', '>', '"', '\\'];

/// Nothing for "go on" and its like, and two parts at most.
pub(super) fn parts(passage: &str) -> Vec<String> {
    let lines = passage.lines().filter(|line| !line.starts_with("Co-Authored-By:"));
    let lines = lines.map(|line| words(line).collect::<Vec<_>>().join(" "));
    let prose = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    if prose.split_whitespace().count() < FEWEST_WORDS || !is_readable(&prose) {
        return Vec::new();
    }
    split(&prose, LONGEST_PART.max(prose.len() * 2 / 3 + 8)).map(str::to_owned).collect()
}

/// The model was trained on English. Any two texts in another script look alike to it.
fn is_readable(text: &str) -> bool {
    let latin = text.bytes().filter(u8::is_ascii_alphabetic).count();
    2 * latin > text.chars().filter(|c| c.is_alphabetic()).count()
}

/// The share of a query's words that are plain ones in the Latin script. Whoever searches for an identifier, a path
/// or a command wants that very text.
pub fn plain_share(query: &str) -> f32 {
    let is_plain = |word: &&str| {
        let word = word.trim_matches(['"', '“', '”', '(', ')', '.', ',', ':', ';', '?', '!']);
        let is_letter = |c: char| c.is_alphabetic() && c <= LAST_LATIN;
        let has_hump = word
            .as_bytes()
            .windows(2)
            .any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
        word.starts_with(is_letter)
            && word.chars().all(|c| is_letter(c) || "-'’".contains(c))
            && !has_hump
    };
    query.split_whitespace().filter(is_plain).count() as f32
        / query.split_whitespace().count().max(1) as f32
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    let written = line.split(|c: char| c.is_whitespace() || MARKUP.contains(&c));
    let telling = written.filter(|word| !word.contains("://") && !is_hash(word));
    let shortened = telling.map(|word| match word.trim_end_matches('/').rsplit_once('/') {
        Some((folders, name)) if folders.contains('/') => name,
        _ => word,
    });
    shortened
        .filter(|word| word.contains(char::is_alphanumeric) || matches!(*word, "." | "," | "?"))
}

fn is_hash(word: &str) -> bool {
    let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
    bare.len() >= 7
        && bare.contains(|c: char| c.is_ascii_digit())
        && bare.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_prose_is_left() {
        let passage = "## Done\n| **Fixed** | `src/billing/tax.rs` and/or docs (9fceb02) |\n|---|\n\
            See https://example.com/pull/7\nCo-Authored-By: Someone";
        assert_eq!(parts(passage), ["Done\nFixed tax.rs and/or docs\nSee"]);
        for nothing in ["", "go on", "| --- | --- | --- |", "Тесты снова падают в CI"]
        {
            assert_eq!(parts(nothing), [""; 0]);
        }
    }

    #[test]
    fn code_and_other_scripts_are_not_plain() {
        for (query, share) in [
            ("Why didn't the café's follow-up CI run?", 1.0),
            ("rename parseTotal", 0.5),
            ("tail -n 5 out.log", 0.25),
            ("tax_rate src/tax 连接超时", 0.0),
            ("", 0.0),
        ] {
            assert_eq!(plain_share(query), share, "{query}");
        }
    }

    #[test]
    fn a_long_passage_is_halved_between_sentences() {
        for sentences in 1..40 {
            let passage = "The café retries twice. ".repeat(sentences);
            let parts = parts(&passage);
            assert_eq!(parts.len(), if passage.trim().len() > LONGEST_PART { 2 } else { 1 });
            assert_eq!(parts.join(" "), passage.trim());
            assert!(parts.iter().all(|part| part.ends_with('.')));
        }
    }
}
