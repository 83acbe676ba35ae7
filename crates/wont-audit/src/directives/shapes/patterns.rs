//! Pieces of the regexes that rules are made of.

/// A regex for any of several, grouped so that more may follow.
pub(super) fn any_of(patterns: impl IntoIterator<Item = String>) -> String {
    let patterns: Vec<String> = patterns.into_iter().collect();
    if patterns.len() == 1 { patterns.concat() } else { format!("(?:{})", patterns.join("|")) }
}

/// A regex for exactly this text. Unlike `regex::escape` it leaves `-`, `#` and `&` readable.
pub(super) fn literal(text: &str) -> String {
    text.chars()
        .flat_map(|c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}

/// As [`literal`], where `'` and `"` stand for each other.
pub(super) fn with_either_quote(text: &str) -> String {
    literal(text).replace('"', "'").replace('\'', r#"['"]"#)
}

/// A regex for one word of a command line: a flag, which may carry a value, or a variable.
pub(super) fn argument(word: &str) -> String {
    match word.strip_prefix('-') {
        Some(letter) if letter.len() == 1 => format!(r"\s-[a-zA-Z]*{letter}"),
        _ if word.ends_with('=') => format!(r"(?:^|\s){}", literal(word)),
        _ => format!(r"(?:^|\s){}(?:[\s=]|$)", literal(word).replace('=', r#"[= ]['"]?"#)),
    }
}
