//! Lists of names, written as one string.

/// Whether a list of names, separated by spaces, holds a name.
pub fn listed(names: &str, name: &str) -> bool {
    // Most names are in no list, and a search rules them out sooner than a split does.
    names.contains(name) && names.split_ascii_whitespace().any(|entry| entry == name)
}
