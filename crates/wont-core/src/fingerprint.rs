//! Tells whether a file still reads as a session left it.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// A hash of a text without its white space, which formatters and checkouts change. It is too short
/// to confirm a guess at a secret in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(u16);

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        let mut bytes = text.as_bytes().to_vec();
        bytes.retain(|byte| !byte.is_ascii_whitespace());
        Self(xxh3_64(&bytes) as u16)
    }
}
