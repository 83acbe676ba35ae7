//! The files that a session has touched. A long one has thousands, and most hooks ask about none, so those in
//! a snapshot stay there until one does.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::Step;

type Load<K> = Arc<dyn Fn() -> Vec<(K, Step)> + Send + Sync>;

/// Each with the last step at which it was touched.
#[derive(Clone)]
pub struct Touched<K> {
    earlier: Option<Load<K>>,
    since: Vec<(K, Step)>,
    all: OnceLock<BTreeMap<K, Step>>,
}

impl<K: Ord + Clone> Touched<K> {
    /// Goes on from those that `load` will give.
    pub fn after(load: impl Fn() -> Vec<(K, Step)> + Send + Sync + 'static) -> Self {
        Self { earlier: Some(Arc::new(load)), ..Self::default() }
    }

    pub(super) fn add(&mut self, file: K, step: Step) {
        match self.all.get_mut() {
            Some(all) => merge(all, file, step),
            None => self.since.push((file, step)),
        }
    }
}

fn merge<K: Ord>(all: &mut BTreeMap<K, Step>, file: K, step: Step) {
    let last = all.entry(file).or_default();
    *last = step.max(*last);
}

impl<K: Ord + Clone> Deref for Touched<K> {
    type Target = BTreeMap<K, Step>;

    fn deref(&self) -> &Self::Target {
        self.all.get_or_init(|| {
            let mut all =
                BTreeMap::from_iter(self.earlier.as_ref().map(|load| load()).unwrap_or_default());
            self.since.iter().for_each(|(file, step)| merge(&mut all, file.clone(), *step));
            all
        })
    }
}

impl<K> Default for Touched<K> {
    fn default() -> Self {
        Self { earlier: None, since: Vec::new(), all: OnceLock::new() }
    }
}

impl<K: Ord + Clone + fmt::Debug> fmt::Debug for Touched<K> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(out)
    }
}
