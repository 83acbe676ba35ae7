//! How a session left a file, as far as its events tell.

use std::fs;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wont_core::event::Edit;
use wont_core::fingerprint::Fingerprint;
use wont_core::secrets::MARKER;
use wont_store::files;

const LONGEST_EXCERPT: usize = 80;
const LARGEST_FILE_READ: u64 = 4 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Left {
    /// A command changed it.
    #[default]
    Unknown,
    Deleted,
    Whole(Fingerprint),
    /// A line of the last edit, where nothing more is known.
    Holding(String),
}

impl Left {
    pub(super) fn by(edit: &Edit, fingerprint: Option<Fingerprint>) -> Self {
        let added = match (edit, fingerprint) {
            (Edit::Delete, _) => return Self::Deleted,
            (_, Some(fingerprint)) => return Self::Whole(fingerprint),
            (Edit::Write(text), _) if !text.contains(MARKER) => {
                return Self::Whole(Fingerprint::of(text));
            }
            (Edit::Write(text), _) => text.as_str(),
            (Edit::Replace(replacements), _) => replacements.last().map_or("", |it| &it.new),
            // A notebook holds its cells as JSON.
            (Edit::Insert(_), _) => "",
        };
        let lines = added.lines().map(str::trim).filter(|line| !line.contains(MARKER));
        match lines.max_by_key(|line| line.len()) {
            Some(line) => Self::Holding(line[..line.floor_char_boundary(LONGEST_EXCERPT)].into()),
            None => Self::Unknown,
        }
    }

    /// Whether the file is known to differ from how a session left it at `ended`.
    pub fn differs_from(&self, file: &Path, ended: Timestamp) -> bool {
        let Ok(metadata) = fs::metadata(file) else { return *self != Self::Deleted };
        // What nothing has touched since is as the session left it, with its formatter's changes.
        if last_touched(&metadata) <= ended.as_nanosecond() {
            return false;
        }
        let is_readable = metadata.is_file() && metadata.len() <= LARGEST_FILE_READ;
        let text = || is_readable.then(|| files::read_text(file).ok()).flatten();
        match self {
            Self::Unknown => false,
            Self::Deleted => true,
            Self::Whole(left) => text().is_some_and(|text| Fingerprint::of(&text) != *left),
            Self::Holding(line) => text().is_some_and(|text| !text.contains(line)),
        }
    }
}

/// A copy or an archive can bring an old time of modification along, but not one of change.
fn last_touched(metadata: &fs::Metadata) -> i128 {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        i128::from(metadata.ctime()) * 1_000_000_000 + i128::from(metadata.ctime_nsec())
    }
    #[cfg(not(unix))]
    i128::from(files::modified(metadata))
}
