//! Recognises values without holding them, by a hash under a random key.
//!
//! A session's ledger keeps these so that a value which was hidden once is hidden in all of that session. The hashes
//! and the key are blanked when the session ends, and a resumed session learns its values again from its transcript.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hasher, RandomState};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::MARKER;

/// The length of the shortest value that can be recognised.
pub const SHORTEST_VALUE: usize = 4;
/// So few that a bucket tells next to nothing of a value, and enough to pass over most of a text.
const BUCKETS: usize = 1 << 10;

/// This form is stored, so a field may be added but never renamed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SecretHashes(Vec<Keyed>);

/// Hooks that run side by side may each draw a key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Keyed {
    key: [u64; 2],
    hashes: BTreeSet<Hashed>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Hashed {
    /// Follows from the value's first bytes.
    bucket: usize,
    length: usize,
    hash: u64,
}

impl SecretHashes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the value, also as JSON and as URLs spell it.
    pub fn add(&mut self, value: &str) {
        let json = serde_json::Value::from(value).to_string();
        let json = &json[1..json.len() - 1];
        let urls = ["-_.~", "-_.~!*'()"].map(|kept| percent_encoded(value, kept));
        for spelling in [value, json, &ascii_escaped(json), &urls[0], &urls[1]] {
            let bytes = spelling.as_bytes();
            let Some(start) = bytes.first_chunk().filter(|_| !MARKER.contains(value)) else {
                return;
            };
            if self.0.is_empty() {
                let key = [0, 1].map(|half| RandomState::new().hash_one(half));
                self.0.push(Keyed { key, hashes: BTreeSet::new() });
            }
            let keyed = &mut self.0[0];
            let (bucket, hash) = (keyed.bucket(start), keyed.hash(bytes));
            keyed.hashes.insert(Hashed { bucket, length: bytes.len(), hash });
        }
    }

    pub fn has(&self, value: &str) -> bool {
        self.0.iter().any(|keyed| keyed.find(value).contains(&(0..value.len())))
    }

    /// Tells texts apart, and says nothing of them to anyone who lacks the key.
    pub fn tag(&self, text: &str) -> u32 {
        self.0.first().map_or(0, |keyed| keyed.hash(text.as_bytes()) as u32)
    }

    pub fn merge(&mut self, other: &Self) {
        for theirs in &other.0 {
            match self.0.iter_mut().find(|ours| ours.key == theirs.key) {
                Some(ours) => ours.hashes.extend(&theirs.hashes),
                None => self.0.push(theirs.clone()),
            }
        }
    }

    /// Those that `earlier` lacks.
    pub fn since(&self, earlier: &Self) -> Self {
        let mut added = self.clone();
        for keyed in &mut added.0 {
            if let Some(old) = earlier.0.iter().find(|old| old.key == keyed.key) {
                keyed.hashes.retain(|hashed| !old.hashes.contains(hashed));
            }
        }
        added.0.retain(|keyed| !keyed.hashes.is_empty());
        added
    }

    /// Replaces each of the values by [`MARKER`], and returns at how many places.
    pub fn hide(&self, text: &mut String) -> usize {
        self.replace(text, MARKER)
    }

    pub fn replace(&self, text: &mut String, marker: &str) -> usize {
        let mut found: Vec<_> = self.0.iter().flat_map(|keyed| keyed.find(text)).collect();
        if found.is_empty() {
            return 0;
        }
        found.sort_by_key(|range| range.start);
        let (mut hidden, mut copied, mut places) = (String::with_capacity(text.len()), 0, 0);
        for range in found {
            if range.start >= copied {
                hidden.extend([&text[copied..range.start], marker]);
                places += 1;
            }
            copied = copied.max(range.end);
        }
        hidden.push_str(&text[copied..]);
        *text = hidden;
        places
    }
}

/// As a JSON writer that keeps to ASCII spells it.
fn ascii_escaped(json: &str) -> String {
    let mut escaped = String::new();
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => escaped.push(char::from(byte)),
            _ => escaped += &format!("\\u{unit:04x}"),
        }
    }
    escaped
}

fn percent_encoded(value: &str, kept: &str) -> String {
    let mut encoded = String::new();
    for byte in value.bytes() {
        if byte.is_ascii_alphanumeric() || kept.as_bytes().contains(&byte) {
            encoded.push(char::from(byte));
        } else {
            encoded += &format!("%{byte:02X}");
        }
    }
    encoded
}

impl Keyed {
    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut is_used = [false; BUCKETS];
        for hashed in &self.hashes {
            is_used[hashed.bucket % BUCKETS] = true;
        }
        let mut found = Vec::new();
        for (at, start) in text.as_bytes().array_windows().enumerate() {
            let bucket = self.bucket(start);
            if !is_used[bucket] {
                continue;
            }
            let first = Hashed { bucket, length: 0, hash: 0 };
            for hashed in self.hashes.range(first..).take_while(|hashed| hashed.bucket == bucket) {
                let range = at..at.saturating_add(hashed.length);
                if text.get(range.clone()).is_some_and(|it| self.hash(it.as_bytes()) == hashed.hash)
                {
                    found.push(range);
                }
            }
        }
        found
    }

    fn bucket(&self, start: &[u8; SHORTEST_VALUE]) -> usize {
        let mixed = u64::from(u32::from_le_bytes(*start)).wrapping_mul(self.key[0] | 1);
        (mixed >> (u64::BITS - BUCKETS.ilog2())) as usize
    }

    #[expect(deprecated, reason = "its successor takes no key, and may change between releases")]
    fn hash(&self, bytes: &[u8]) -> u64 {
        let mut hasher = std::hash::SipHasher::new_with_keys(self.key[0], self.key[1]);
        hasher.write(bytes);
        hasher.finish()
    }
}
