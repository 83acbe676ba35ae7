//! When each note was first written.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Date;
use wont_core::note::Card;

use crate::learning::NotesWithEvidence;

pub struct Dates<'a> {
    survey: &'a NotesWithEvidence<'a>,
    added: HashMap<PathBuf, Timestamp>,
}

impl<'a> Dates<'a> {
    pub fn new(survey: &'a NotesWithEvidence<'a>) -> Self {
        let folders = [survey.app.folders.memory(), survey.app.project.shared_folder()];
        Self { survey, added: folders.iter().flat_map(|folder| first_commits(folder)).collect() }
    }

    /// The note's own `date`, or else the first sign of it in git or on the disk.
    pub fn of(&self, card: &Card) -> Timestamp {
        let stated =
            self.survey.text(card).and_then(|text| text.list("date").pop()?.parse::<Date>().ok());
        let stated = stated
            .and_then(|date| date.to_zoned_datetime(self.survey.app.time_zone()).ok())
            .map(|start| start.timestamp());
        let signs =
            [self.added.get(&card.path).copied(), Timestamp::from_second(card.modified).ok()];
        stated.or(signs.into_iter().flatten().min()).unwrap_or(self.survey.now)
    }
}

/// The earliest of a file's commits comes last.
fn first_commits(folder: &Path) -> impl Iterator<Item = (PathBuf, Timestamp)> {
    let commits = wont_git::log_with_files(folder, &["--diff-filter=A", "--relative", "--", "."]);
    commits.into_iter().flatten().flat_map(move |commit| {
        commit.files.into_iter().map(move |name| (folder.join(name), commit.at))
    })
}
