//! A sample of a text's lines, small enough to keep, that shows later how much of the text is left.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const SAMPLE: usize = 48;
/// A text has outgrown what was said of it when it is this many times as long, and longer by so many lines.
const GROWTH: (usize, usize) = (4, 100);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sketch {
    lines: usize,
    /// The lowest hashes of its lines, which are as good as a random choice.
    sample: Vec<u32>,
}

impl Sketch {
    pub fn of(text: &str) -> Self {
        let hashes = hashes(text);
        Self { lines: hashes.len(), sample: hashes.into_iter().take(SAMPLE).collect() }
    }

    /// Whether more than half of the sketched lines are gone from `text`.
    pub fn is_mostly_gone_from(&self, text: &str) -> bool {
        let hashes = hashes(text);
        self.sample.iter().filter(|hash| !hashes.contains(hash)).count() * 2 > self.sample.len()
    }

    pub fn is_outgrown_by(&self, text: &str) -> bool {
        hashes(text).len() >= (self.lines * GROWTH.0).max(self.lines + GROWTH.1)
    }
}

/// Only letters and digits count, so that a formatter changes next to nothing.
fn hashes(text: &str) -> BTreeSet<u32> {
    let substance = |line: &str| line.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let lines = text.lines().map(substance).filter(|line| !line.is_empty());
    lines.map(|line| xxh3_64(line.as_bytes()) as u32).collect()
}
