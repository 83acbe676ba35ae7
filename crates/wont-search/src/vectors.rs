//! The model's vectors for an index's passages, in one small file a subject.
//!
//! They are kept apart from the index, under the hash of each passage's text, since they cost a thousand times as
//! much to make: a session that grows, or an index built anew, keeps the vectors that it has.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use wont_store::files;
use xxhash_rust::xxh3::xxh3_64;

use crate::embed::{self, Family, Model};
use crate::index::{Head, Index};
use crate::{Result, Role, SearchError, prose};

pub struct Vectors {
    folder: PathBuf,
}

/// A query's vector, and which model made it.
pub struct Meaning {
    /// How much it should count, up to 1.
    pub(super) weight: f32,
    pub(super) family: &'static Family,
    model: u64,
    step: f32,
    levels: Vec<u8>,
}

/// How a subject stands to a query.
pub(super) struct Comparison {
    /// For each passage that has vectors, the best dot product.
    pub nearness: Vec<Option<f32>>,
    /// Whether nothing of it waits to be embedded.
    pub is_whole: bool,
}

/// The vector of one of a passage's [`prose::parts`], a byte a dimension. A passage that has no parts is stored as
/// one without levels, which says that it is done.
#[derive(Serialize, Deserialize)]
struct Part<'a> {
    model: u64,
    passage: u64,
    step: f32,
    levels: &'a [u8],
}

/// A subject's file. One that is missing or damaged reads as empty, and so is made again.
struct Stored(Vec<u8>);

impl Vectors {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The places of the subject's passages that `model` has yet to embed.
    pub fn missing(&self, index: &Index, head: &Head, model: u64) -> Vec<usize> {
        let stored = self.read(head.key);
        let own = stored.parts().into_iter().filter(|part| part.model == model);
        let mut done: HashSet<u64> = own.map(|part| part.passage).collect();
        let passages = index.passage_ids(head).enumerate();
        let missing = passages.filter(|(_, id)| id.is_some_and(|id| done.insert(id)));
        missing.map(|(place, _)| place).collect()
    }

    /// Stores the vectors of the passages at `places`. `embed` gives one for each text.
    pub fn add<E: From<SearchError>>(
        &self,
        index: &Index,
        head: &Head,
        places: &[usize],
        model: u64,
        embed: impl FnOnce(&[&str]) -> std::result::Result<Vec<Vec<f32>>, E>,
    ) -> std::result::Result<(), E> {
        let mut passages = Vec::new();
        for &place in places {
            let passage = index.passage(head, place)?;
            let mut parts = prose::parts(&passage.text);
            // Notes are few, and every line of one counts.
            if passage.role != Role::Note {
                parts.truncate(1);
            }
            passages.push((passage.id(), parts));
        }
        let texts: Vec<&str> =
            passages.iter().flat_map(|(_, parts)| parts).map(|it| &**it).collect();
        let quantised: Vec<_> = embed(&texts)?.iter().map(|vector| quantise(vector)).collect();

        let stored = self.read(head.key);
        let mut parts = stored.parts();
        parts.retain(|part| part.model == model);
        let mut quantised = quantised.iter();
        for &(passage, ref texts) in &passages {
            if texts.is_empty() {
                parts.push(Part { model, passage, step: 0.0, levels: &[] });
            }
            let own = quantised.by_ref().take(texts.len());
            parts.extend(own.map(|(step, levels)| Part { model, passage, step: *step, levels }));
        }
        Ok(self.write(head.key, &parts)?)
    }

    /// Deletes every vector whose passage is not in `index`.
    pub fn keep_only(&self, index: &Index) -> Result<()> {
        let heads: HashMap<_, _> = index.heads().iter().map(|it| (self.path(it.key), it)).collect();
        for path in fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|it| it.path()) {
            let Some(head) = heads.get(&path) else {
                // Another process may be doing the same.
                fs::remove_file(&path)
                    .or_else(|error| if path.exists() { Err(error) } else { Ok(()) })?;
                continue;
            };
            let wanted: HashSet<u64> = index.passage_ids(head).flatten().collect();
            let stored = self.read(head.key);
            let (kept, stale): (Vec<_>, Vec<_>) =
                stored.parts().into_iter().partition(|part| wanted.contains(&part.passage));
            if kept.is_empty() || !stale.is_empty() {
                self.write(head.key, &kept)?;
            }
        }
        Ok(())
    }

    pub(super) fn compare(&self, index: &Index, head: &Head, query: &Meaning) -> Comparison {
        let mut found: HashMap<u64, Option<f32>> = HashMap::new();
        for part in self.read(head.key).parts().into_iter().filter(|it| it.model == query.model) {
            let best = found.entry(part.passage).or_default();
            let nearness = dot(part.levels, &query.levels) as f32 * part.step * query.step;
            if !part.levels.is_empty() && best.is_none_or(|best| nearness > best) {
                *best = Some(nearness);
            }
        }
        let mut is_whole = true;
        let look_up = |id: Option<u64>| {
            let nearness = found.get(&id?);
            is_whole &= nearness.is_some();
            nearness.copied().flatten()
        };
        Comparison { nearness: index.passage_ids(head).map(look_up).collect(), is_whole }
    }

    fn read(&self, key: u64) -> Stored {
        Stored(fs::read(self.path(key)).unwrap_or_default())
    }

    fn write(&self, key: u64, parts: &[Part]) -> Result<()> {
        let mut bytes = postcard::to_stdvec(parts).map_err(std::io::Error::other)?;
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        Ok(files::write_atomic(&self.path(key), &bytes)?)
    }

    fn path(&self, key: u64) -> PathBuf {
        self.folder.join(format!("{key:016x}"))
    }
}

impl Meaning {
    /// `fingerprint` is the model's.
    pub fn of(query: &str, model: &Model, fingerprint: u64, weight: f32) -> embed::Result<Self> {
        let (mut vector, family) = (model.embed_query(query)?, model.family());
        if family.blank_share > 0.0 {
            for (value, blank) in vector.iter_mut().zip(model.embed_query("")?) {
                *value -= family.blank_share * blank;
            }
        }
        Ok(Self::new(fingerprint, family, &vector, weight))
    }

    pub(super) fn new(model: u64, family: &'static Family, vector: &[f32], weight: f32) -> Self {
        let (step, levels) = quantise(vector);
        Self { weight, family, model, step, levels }
    }
}

impl Stored {
    fn parts(&self) -> Vec<Part<'_>> {
        let sealed = self.0.split_last_chunk();
        let whole = sealed.filter(|(body, seal)| xxh3_64(body).to_le_bytes() == **seal);
        whole.and_then(|(body, _)| postcard::from_bytes(body).ok()).unwrap_or_default()
    }
}

/// What one step is worth, and each dimension in steps.
fn quantise(vector: &[f32]) -> (f32, Vec<u8>) {
    let step = vector.iter().fold(f32::MIN_POSITIVE, |most, it| most.max(it.abs())) / 127.0;
    (step, vector.iter().map(|value| ((value / step).round() as i8).cast_unsigned()).collect())
}

fn dot(left: &[u8], right: &[u8]) -> i32 {
    let level = |byte: &u8| i32::from(byte.cast_signed());
    left.iter().zip(right).map(|(left, right)| level(left) * level(right)).sum()
}
