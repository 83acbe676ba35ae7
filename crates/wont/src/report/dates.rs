//! When each note was first written.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Date;
use wont_core::note::Card;
use wont_store::git;

use crate::app;
use crate::learning::Survey;

pub struct Dates<'a> {
    survey: &'a Survey<'a>,
    added: HashMap<PathBuf, Timestamp>,
}

impl<'a> Dates<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        let folders = [survey.app.folders.memory(), survey.app.project.shared_folder()];
        Self { survey, added: folders.iter().flat_map(|folder| first_commits(folder)).collect() }
    }

    /// The note's own `date`, or else the first sign of it in git or on the disk.
    pub fn of(&self, card: &Card) -> Timestamp {
        let stated =
            self.survey.text(card).and_then(|text| text.list("date").pop()?.parse::<Date>().ok());
        let stated = stated
            .and_then(|date| date.to_zoned_datetime(app::time_zone()).ok())
            .map(|start| start.timestamp());
        let signs =
            [self.added.get(&card.path).copied(), Timestamp::from_second(card.modified).ok()];
        stated.or(signs.into_iter().flatten().min()).unwrap_or(self.survey.now)
    }
}

pub fn day(at: Timestamp) -> Date {
    app::time_zone().to_datetime(at).date()
}

/// The earliest of a file's commits comes last.
fn first_commits(folder: &Path) -> Vec<(PathBuf, Timestamp)> {
    let args = [
        "-c",
        "core.quotePath=false",
        "log",
        "--diff-filter=A",
        "--no-renames",
        "--no-show-signature",
        "--name-only",
        "--relative",
        "--format=%x00%ct",
        "--",
        ".",
    ];
    let log = git::query(folder, &args).unwrap_or_default();
    let of_commit = |commit: &str| {
        let mut lines = commit.lines();
        let at = Timestamp::from_second(lines.next()?.parse().ok()?).ok()?;
        Some(lines.map(|name| (folder.join(name), at)).collect::<Vec<_>>())
    };
    log.split('\0').filter_map(of_commit).flatten().collect()
}
