//! A sample of a text's lines, small enough to keep, that shows later how much of the text is left.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const SAMPLE: usize = 48;
/// A text has outgrown what was said of it when it is this many times as long, and longer by so many lines.
const GROWTH: (usize, usize) = (4, 100);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineSample {
    lines: usize,
    /// The lowest hashes of its lines, which are as good as a random choice.
    sample: Vec<u32>,
}

/// The hashes of a text's distinct lines, in order.
#[derive(Default)]
pub struct Lines(Vec<u32>);

impl LineSample {
    pub fn of(Lines(hashes): &Lines) -> Self {
        Self { lines: hashes.len(), sample: hashes.iter().copied().take(SAMPLE).collect() }
    }

    /// Whether more than half of the sketched lines are gone.
    pub fn is_mostly_gone_from(&self, Lines(hashes): &Lines) -> bool {
        let gone = self.sample.iter().filter(|hash| hashes.binary_search(hash).is_err());
        gone.count() * 2 > self.sample.len()
    }

    pub fn is_outgrown_by(&self, Lines(hashes): &Lines) -> bool {
        hashes.len() >= (self.lines * GROWTH.0).max(self.lines + GROWTH.1)
    }
}

impl Lines {
    /// Only letters and digits count, so that a formatter changes next to nothing.
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let substance = |line: &str| line.replace(|c: char| !c.is_alphanumeric(), "");
        let lines = lines.map(substance).filter(|line| !line.is_empty());
        let mut hashes: Vec<u32> = lines.map(|line| xxh3_64(line.as_bytes()) as u32).collect();
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }
}
