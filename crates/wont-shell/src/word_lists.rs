//! Lists of names, written as one string.

/// Whether a list of names, separated by spaces, holds a name.
pub fn listed(names: &str, name: &str) -> bool {
    // Most names are in no list, and a search rules them out sooner than a split does.
    names.contains(name) && names.split_ascii_whitespace().any(|entry| entry == name)
}

#[cfg(test)]
mod tests {
    use super::listed;

    #[test]
    fn only_a_whole_entry_is_listed() {
        let names = "rm rmdir  git\n→";
        for name in ["rm", "rmdir", "git", "→"] {
            assert!(listed(names, name), "{name}");
        }
        for name in ["", " ", "r", "dir", "rm rmdir", "gits", "→→"] {
            assert!(!listed(names, name), "{name}");
        }
    }
}
