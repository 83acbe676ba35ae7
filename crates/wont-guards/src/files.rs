//! Checks on one file that is about to be written.

use wont_core::judge::{Breach, EventAnalysis, Subject};

const LONG_FILE_LINES: usize = 50;

/// `committed`: the file is in the last commit.
pub(super) fn committed(subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Option<Vec<Breach>> {
    let Subject::Write(write, _) = subject else { return Some(Vec::new()) };
    Some(Vec::from_iter(
        analysis.world.is_committed(&write.place)?.then(|| {
            Breach::new(write.place.name(), format!("{} is committed.", write.place.name()))
        }),
    ))
}

/// `long-file`: most of a long file would be replaced.
pub(super) fn long_file(subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Option<Vec<Breach>> {
    let Subject::Write(write, false) = subject else { return Some(Vec::new()) };
    let texts = write.texts(analysis.world);
    let kept: std::collections::HashSet<&str> = texts.after.lines().collect();
    let old: Vec<&str> = texts.before.lines().filter(|line| !line.trim().is_empty()).collect();
    let lost = old.iter().filter(|line| !kept.contains(*line)).count();
    let detail =
        format!("{lost} of the {} lines of {} would be lost.", old.len(), write.place.name());
    let is_replaced = old.len() >= LONG_FILE_LINES && lost * 2 > old.len();
    texts
        .knows_before
        .then(|| Vec::from_iter(is_replaced.then(|| Breach::new(write.place.name(), detail))))
}
