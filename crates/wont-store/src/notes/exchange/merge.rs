//! The three-way merge of two snapshots. It loses no text: what cannot be merged is kept twice.

use std::collections::{BTreeSet, HashSet};

use wont_core::note::NoteText;

use super::snapshot::is_note;
use super::{NoteFiles, TOMBSTONES_FILE};
use crate::notes::conflict;

const RULE_KEYS: [&str; 7] = ["when", "match", "unless", "if", "needs", "check", "action"];

#[derive(Default)]
pub(crate) struct Merged {
    pub snapshot: NoteFiles,
    /// The notes that have gained a copy with the other side's text.
    pub conflicts: Vec<String>,
}

/// `base` is what both sides last had in common; with an empty one, nothing counts as deleted.
pub(crate) fn merge(base: &NoteFiles, ours: &NoteFiles, theirs: &NoteFiles) -> Merged {
    let mut merged = Merged::default();
    let mut copies = Vec::new();
    for path in ours.0.keys().chain(theirs.0.keys()).collect::<BTreeSet<_>>() {
        // A tombstone is never taken back.
        let base = base.get(path).filter(|_| !path.ends_with(TOMBSTONES_FILE));
        let text = match (ours.get(path), theirs.get(path)) {
            (ours, theirs) if ours == theirs => theirs.map(str::to_owned),
            (Some(ours), Some(theirs))
                if is_note(path)
                    && let Some((good, broken)) = good_and_broken(base, ours, theirs) =>
            {
                if !broken.trim().is_empty() {
                    copies.push((path, broken));
                }
                Some(good.to_owned())
            }
            (ours, theirs) if ours == base => theirs.map(str::to_owned),
            (ours, theirs) if theirs == base => ours.map(str::to_owned),
            (ours, theirs) if !is_note(path) => {
                Some(merge_lines([base, ours, theirs].map(Option::unwrap_or_default)))
            }
            (Some(ours), Some(theirs)) => merge_note(base, ours, theirs).or_else(|| {
                copies.push((path, theirs));
                Some(ours.to_owned())
            }),
            // An edit outweighs a deletion.
            (ours, theirs) => ours.or(theirs).map(str::to_owned),
        };
        merged.snapshot.0.extend(text.map(|text| (path.clone(), text)));
    }
    // Many file systems could not hold both of two names that differ only in letter case.
    let is_ours = |path: &&String| ours.0.contains_key(*path);
    let mut taken: HashSet<String> =
        merged.snapshot.0.keys().filter(is_ours).map(|path| path.to_lowercase()).collect();
    for (path, text) in theirs.0.iter().filter(|(path, _)| !is_ours(path)) {
        if merged.snapshot.0.contains_key(path) && !taken.insert(path.to_lowercase()) {
            merged.snapshot.0.remove(path);
            copies.push((path, text));
        }
    }
    for (path, text) in copies {
        let mut copy = conflict::copy_of(path, text);
        // An earlier copy of the same text may have been edited since.
        while merged.snapshot.get(&copy).is_some_and(|earlier| earlier != text) {
            copy = conflict::copy_of(path, &copy);
        }
        if merged.snapshot.0.insert(copy, text.to_owned()).is_none() {
            merged.conflicts.push(path.clone());
        }
    }
    merged
}

/// A line that either side added is in, and one that either took out is out.
fn merge_lines([base, ours, theirs]: [&str; 3]) -> String {
    let [in_base, in_ours, in_theirs] =
        [base, ours, theirs].map(|text| text.lines().collect::<HashSet<_>>());
    let kept = theirs.lines().filter(|line| in_ours.contains(line) || !in_base.contains(line));
    let added = ours.lines().filter(|line| !in_theirs.contains(line) && !in_base.contains(line));
    kept.chain(added).flat_map(|line| [line, "\n"]).collect()
}

/// Where a change has left one side no valid note, the other's text and then that one's. A crash
/// or a full disk can empty a file, and that must not spread.
fn good_and_broken<'a>(
    base: Option<&str>,
    ours: &'a str,
    theirs: &'a str,
) -> Option<(&'a str, &'a str)> {
    let (good, broken) = match [ours, theirs].map(|text| wont_guards::validate(text).is_ok()) {
        [true, false] => (ours, theirs),
        [false, true] => (theirs, ours),
        _ => return None,
    };
    (base != Some(broken)).then_some((good, broken))
}

/// `None` where the two cannot be made one valid note.
pub fn merge_note(base: Option<&str>, ours: &str, theirs: &str) -> Option<String> {
    let (our_note, their_note) = (NoteText::new(ours).ok()?, NoteText::new(theirs).ok()?);
    if our_note.to_string() == their_note.to_string() {
        return Some(theirs.to_owned());
    }
    let base = NoteText::new(base?).ok()?;
    let mut merged = NoteText::merge_keys(&base, &our_note, &their_note)?;
    // The keys of a rule work together, so a mix of two changes is a rule that nobody wrote.
    let rule = |note: &NoteText| RULE_KEYS.map(|key| note.list(key));
    if rule(&merged) != rule(&our_note) && rule(&merged) != rule(&their_note) {
        return None;
    }
    let [base, ours, theirs] =
        [&base, &our_note, &their_note].map(|note| format!("{}\n", note.body().trim_end()));
    merged.set_body(&diffy::merge(&base, &ours, &theirs).ok()?);
    Some(merged.to_string()).filter(|text| wont_guards::validate(text).is_ok())
}
