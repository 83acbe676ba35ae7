//! What keeps a purged note from coming back: a line in its scope's `.purged`, with digests of its
//! path and its texts.
//!
//! A tombstone binds only a copy of the notes that lacks it. So a note that is saved under the same
//! name after the purge, and therefore beside the tombstone, travels like any other.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use wont_core::note::NoteText;

use super::snapshot::{TOMBSTONES_FILE, name_within};
use super::{Location, NoteFiles};
use crate::files::{self, digest};
use crate::notes::conflict;

/// Digests by scope.
#[derive(Default)]
pub(crate) struct Tombstones {
    paths: HashSet<(String, String)>,
    texts: HashSet<(String, String)>,
}

impl Tombstones {
    /// Those of `holder` that `other` has not heard of.
    pub fn news(holder: &NoteFiles, other: &NoteFiles) -> Self {
        let mut news = Self::default();
        for (path, lines) in &holder.0 {
            let Some(scope) =
                path.strip_suffix(TOMBSTONES_FILE).and_then(|it| it.strip_suffix('/'))
            else {
                continue;
            };
            let known: HashSet<&str> = other.get(path).unwrap_or_default().lines().collect();
            for line in lines.lines().filter(|line| !known.contains(line)) {
                let mut digests =
                    line.split(' ').skip(1).map(|digest| (scope.to_owned(), digest.to_owned()));
                news.paths.extend(digests.next());
                news.texts.extend(digests);
            }
        }
        news
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// Whether a purged file lay at this path, or this is the other side of a conflict with one.
    pub fn has_path(&self, path: &str) -> bool {
        let Some(Location { scope, inside, .. }) = Location::of(path) else { return false };
        let original =
            conflict::original_of(inside.as_ref()).map(|it| name_within("".as_ref(), &it));
        let mut names = [inside].into_iter().chain(original.as_deref());
        names.any(|name| self.paths.contains(&(scope.to_owned(), digest(name))))
    }

    /// Whether a purged note of this path's scope once read so.
    pub fn has_text(&self, path: &str, text: &str) -> bool {
        Location::of(path).is_some_and(|it| self.texts.contains(&(it.scope.into(), wording(text))))
    }

    /// Takes out of `holder` each of these tombstones that would bind a file of `keeper`.
    pub fn spare(&self, keeper: &NoteFiles, holder: &mut NoteFiles) {
        for (path, text) in &keeper.0 {
            if (self.has_path(path) || self.has_text(path, text))
                && let Some(Location { scope, inside, .. }) = Location::of(path)
                && let Some(lines) = holder.0.get_mut(&format!("{scope}/{TOMBSTONES_FILE}"))
            {
                let digests = [digest(inside), wording(text)];
                let binds = |line: &&str| digests.iter().any(|digest| line.contains(digest));
                *lines = lines.split_inclusive('\n').filter(|line| !binds(line)).collect();
            }
        }
    }
}

/// Sets a tombstone for each of the files under `root`, given with every text that it had.
pub(crate) fn set(root: &Path, purged: &[(PathBuf, String)]) -> io::Result<()> {
    let mut wordings = BTreeMap::<String, BTreeSet<String>>::new();
    for (path, text) in purged {
        wordings.entry(name_within(root, path)).or_default().insert(wording(text));
    }
    // The time tells a second purge of one name from the first.
    let time = jiff::Timestamp::now().as_millisecond();
    let mut lines = BTreeMap::<&str, String>::new();
    for (path, wordings) in &wordings {
        if let Some(Location { scope, inside, .. }) = Location::of(path) {
            let wordings: String = wordings.iter().flat_map(|it| [" ", it]).collect();
            *lines.entry(scope).or_default() += &format!("{time} {}{wordings}\n", digest(inside));
        }
    }
    lines.into_iter().try_for_each(|(scope, lines)| {
        let file = root.join(scope).join(TOMBSTONES_FILE);
        let earlier = files::read_text_if_there(&file)?.unwrap_or_default();
        files::write_atomic(&file, (earlier + &lines).as_bytes())
    })
}

/// A note is the same whatever its keys have become, unless they are all that it has.
fn wording(text: &str) -> String {
    let body = NoteText::new(text).map(|note| note.body().trim().to_owned()).unwrap_or_default();
    digest(if body.is_empty() { text } else { &body })
}
