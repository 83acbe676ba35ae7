//! Lists of names, written as one string.

/// Whether a list of names, separated by spaces, holds a name.
pub fn listed(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|entry| entry == name)
}
