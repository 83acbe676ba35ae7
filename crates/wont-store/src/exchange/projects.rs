//! Two machines may have given one project different ids. Its marks tell that it is the same.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::{Location, Snapshot};
use crate::project::MARKS_FILE;

/// Our id for each of theirs that differs. No two of theirs become one of ours, so it can be
/// reversed.
#[derive(Debug, Default)]
pub struct Pairing(BTreeMap<String, String>);

type Marks<'a> = BTreeSet<&'a str>;

impl Pairing {
    pub(crate) fn of(ours: &Snapshot, theirs: &Snapshot) -> Self {
        let (ours, theirs) = (projects(ours), projects(theirs));
        let mut candidates = Vec::new();
        for (their_id, their_marks) in theirs.iter().filter(|(id, _)| !ours.contains_key(*id)) {
            for (our_id, our_marks) in ours.iter().filter(|(id, _)| !theirs.contains_key(*id)) {
                let shared = shared_marks(our_marks, their_marks);
                candidates.extend((shared > 0).then_some((Reverse(shared), *their_id, *our_id)));
            }
        }
        candidates.sort_unstable();
        let mut pairs = BTreeMap::new();
        for (_, their_id, our_id) in candidates {
            if !pairs.contains_key(their_id) && !pairs.values().any(|taken| taken == our_id) {
                pairs.insert(their_id.to_owned(), our_id.to_owned());
            }
        }
        Self(pairs)
    }

    pub(crate) fn id<'a>(&'a self, theirs: &'a str) -> &'a str {
        self.0.get(theirs).map_or(theirs, String::as_str)
    }

    pub(crate) fn pairs(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter()
    }

    pub(crate) fn reversed(&self) -> Self {
        Self(self.pairs().map(|(theirs, ours)| (ours.clone(), theirs.clone())).collect())
    }

    pub(crate) fn path(&self, theirs: &str) -> String {
        let inside = theirs.strip_prefix("projects/").and_then(|rest| rest.split_once('/'));
        inside.map_or(theirs.to_owned(), |(id, rest)| format!("projects/{}/{rest}", self.id(id)))
    }

    pub(crate) fn snapshot(&self, theirs: Snapshot) -> Snapshot {
        Snapshot(theirs.0.into_iter().map(|(path, text)| (self.path(&path), text)).collect())
    }
}

fn projects(snapshot: &Snapshot) -> BTreeMap<&str, Marks<'_>> {
    let mut projects = BTreeMap::<&str, Marks>::new();
    for (path, text) in &snapshot.0 {
        if let Some(Location { project: Some(id), inside, .. }) = Location::of(path) {
            let marks = projects.entry(id).or_default();
            if inside == MARKS_FILE {
                marks.extend(text.lines().filter(|line| !line.is_empty()));
            }
        }
    }
    projects
}

/// Another repository at the same path is another project.
fn shared_marks(ours: &Marks, theirs: &Marks) -> usize {
    let has_history = ours.union(theirs).any(|mark| mark.starts_with("commit "));
    ours.intersection(theirs).filter(|mark| !has_history || !mark.starts_with("path ")).count()
}
