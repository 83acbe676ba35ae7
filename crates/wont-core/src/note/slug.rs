//! A note's name.

use crate::text::composed;

/// A file name for a note, from the first words of its text.
pub fn slug(text: &str) -> String {
    const SKIPPED: [&str; 12] =
        ["a", "an", "the", "is", "are", "of", "to", "in", "and", "we", "this", "it"];
    let lower = composed(text).to_lowercase().replace(['\'', '’'], "");
    let sentence = lower.split(". ").next().unwrap_or_default();
    let words = sentence
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !SKIPPED.contains(word));
    let mut slug = words.take(5).collect::<Vec<_>>().join("-");
    slug.truncate(slug.floor_char_boundary(48));
    if slug.is_empty() { "note".to_owned() } else { slug.trim_end_matches('-').to_owned() }
}
