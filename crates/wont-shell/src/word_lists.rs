//! Lists of names, written as one string.

/// Whether a list of names, separated by spaces, holds a name.
pub fn listed(names: &str, name: &str) -> bool {
    // This runs for most words of every command and reply, and a split of the list takes several times as long.
    let (names, name) = (names.as_bytes(), name.as_bytes());
    let Some(first) = name.first() else { return false };
    let is_edge = |at: usize| names.get(at).is_none_or(u8::is_ascii_whitespace);
    let is_entry = |at: usize| {
        is_edge(at.wrapping_sub(1)) && is_edge(at + name.len()) && names[at..].starts_with(name)
    };
    memchr::memchr_iter(*first, names).any(is_entry) && !name.iter().any(u8::is_ascii_whitespace)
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
