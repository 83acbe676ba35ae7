//! Two machines may have given one project different ids. Its marks tell that it is the same.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::{Location, NoteFiles};
use crate::project::{MARKS_FILE, Marks};

/// Our id for each of theirs that differs. No two of theirs become one of ours, so it can be
/// reversed.
#[derive(Debug, Default)]
pub struct Pairing(BTreeMap<String, String>);

impl Pairing {
    pub(crate) fn of(ours: &NoteFiles, theirs: &NoteFiles) -> Self {
        let (ours, theirs) = (projects(ours), projects(theirs));
        let mut by_mark = BTreeMap::<String, Vec<&str>>::new();
        for (id, marks) in ours.iter().filter(|(id, _)| !theirs.contains_key(*id)) {
            marks.keys().for_each(|key| by_mark.entry(key).or_default().push(id));
        }
        let mut candidates = Vec::new();
        for (their_id, their_marks) in theirs.iter().filter(|(id, _)| !ours.contains_key(*id)) {
            let sharing = their_marks.keys().filter_map(|key| by_mark.get(&key)).flatten();
            for our_id in sharing.collect::<BTreeSet<_>>() {
                let likeness = ours[our_id].likeness(their_marks);
                if likeness > 0 {
                    candidates.push((Reverse(likeness), *their_id, *our_id));
                }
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

    /// For a restore, which needs no way back: a project that was joined to another since is that one.
    pub(crate) fn following_joins(mut self, ours: &NoteFiles) -> Self {
        let ours = projects(ours);
        for (id, marks) in &ours {
            for earlier in marks.earlier_ids().filter(|earlier| !ours.contains_key(earlier)) {
                self.0.insert(earlier.to_owned(), (*id).to_owned());
            }
        }
        self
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

    pub(crate) fn snapshot(&self, theirs: NoteFiles) -> NoteFiles {
        NoteFiles(theirs.0.into_iter().map(|(path, text)| (self.path(&path), text)).collect())
    }
}

fn projects(snapshot: &NoteFiles) -> BTreeMap<&str, Marks> {
    let mut projects = BTreeMap::<&str, Marks>::new();
    for (path, text) in &snapshot.0 {
        if let Some(Location { project: Some(id), inside, .. }) = Location::of(path) {
            let marks = projects.entry(id).or_default();
            if inside == MARKS_FILE {
                *marks = Marks::parse(text);
            }
        }
    }
    projects
}
