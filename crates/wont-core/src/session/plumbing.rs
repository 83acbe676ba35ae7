//! The programs that are no work of their own.

/// Commands that no rule waits for. Leaving them out keeps room for those that one may.
const PLUMBING: [&str; 20] = [
    "cd", "echo", "printf", "true", ":", "[", "[[", "test", "export", "set", "head", "tail", "cat",
    "wc", "sort", "uniq", "cut", "tr", "tee", "sleep",
];

/// Whether a program's runs go unrecorded.
pub fn is_plumbing(program: &str) -> bool {
    PLUMBING.contains(&program)
}
