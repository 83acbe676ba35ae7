//! The files that a session has touched. A long one has thousands, and most hooks ask about none, so those in
//! a cached state are decoded only when one does.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Step;

/// Each with the last step at which it was touched.
#[derive(Clone)]
pub struct Touched<K> {
    encoded: Vec<u8>,
    since: Vec<(K, Step)>,
    all: OnceLock<BTreeMap<K, Step>>,
}

impl<K: Ord> Touched<K> {
    pub(super) fn add(&mut self, file: K, step: Step) {
        match self.all.get_mut() {
            Some(all) => merge(all, file, step),
            None => self.since.push((file, step)),
        }
    }
}

impl<K: Ord + Clone + Serialize + DeserializeOwned> Serialize for Touched<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .serialize_bytes(&postcard::to_stdvec(&**self).map_err(serde::ser::Error::custom)?)
    }
}

impl<'de, K> Deserialize<'de> for Touched<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { encoded: <&[u8]>::deserialize(deserializer)?.to_vec(), ..Self::default() })
    }
}

fn merge<K: Ord>(all: &mut BTreeMap<K, Step>, file: K, step: Step) {
    let last = all.entry(file).or_default();
    *last = step.max(*last);
}

impl<K: Ord + Clone + DeserializeOwned> Deref for Touched<K> {
    type Target = BTreeMap<K, Step>;

    fn deref(&self) -> &Self::Target {
        self.all.get_or_init(|| {
            let mut all = postcard::from_bytes(&self.encoded).unwrap_or_default();
            self.since.iter().for_each(|(file, step)| merge(&mut all, file.clone(), *step));
            all
        })
    }
}

impl<K> Default for Touched<K> {
    fn default() -> Self {
        Self { encoded: Vec::new(), since: Vec::new(), all: OnceLock::new() }
    }
}

impl<K: Ord + Clone + DeserializeOwned + fmt::Debug> fmt::Debug for Touched<K> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(out)
    }
}
