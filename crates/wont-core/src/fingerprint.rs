//! Tells whether a file still reads as a session left it.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

/// A hash of a text without its blank lines and line ends, which checkouts change. It is too short
/// to confirm a guess at a secret in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(u16);

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        let mut hasher = Xxh3::new();
        for line in text.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
            hasher.update(line.as_bytes());
            hasher.update(b"\n");
        }
        Self(hasher.digest() as u16)
    }
}
