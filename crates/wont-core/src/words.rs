//! Word lists kept as one string, which stays compact in source and needs no set-up.

/// Whether `word` is one of the space-separated words of `list`.
pub(crate) fn is_listed(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
