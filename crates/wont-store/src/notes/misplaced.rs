//! Files that were meant as notes, but lie in a place or have a name that is never read.

use std::path::Path;

use walkdir::WalkDir;
use wont_core::note::NoteError;

use super::BrokenNote;
use crate::files;

const NEAR_ENDINGS: [&str; 8] = ["md", "markdown", "mdx", "mdc", "txt", "yaml", "yml", "toml"];
const DEEPEST_FOLDER: usize = 3;
const LINES_LOOKED_AT: usize = 12;

/// Whether a file of this name, among the notes, is worth a look.
pub(super) fn may_be_a_note(name: &Path) -> bool {
    name.extension().is_none_or(|own| NEAR_ENDINGS.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// For a file among the notes whose name does not end in `.md`.
pub(super) fn with_wrong_ending(path: &Path) -> Option<BrokenNote> {
    let is_markdown = path.extension().is_some_and(|ending| ending == "markdown");
    (is_markdown || has_keys(path))
        .then(|| broken(path, "only a name that ends in .md is read; rename it"))
}

/// The notes in a repository's `.wont/` that are not in its `notes/`.
pub(super) fn beside_the_notes(shared: &Path) -> Vec<BrokenNote> {
    let entries = WalkDir::new(shared).follow_root_links(false).max_depth(DEEPEST_FOLDER);
    let entries = entries.sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|it| it.depth() != 1 || it.file_name() != "notes").flatten();
    let is_a_note = |entry: &walkdir::DirEntry| {
        entry.file_type().is_file() && may_be_a_note(entry.path()) && has_keys(entry.path())
    };
    let fix = "notes are read only in .wont/notes/; move it there";
    entries.filter(is_a_note).map(|entry| broken(entry.path(), fix)).collect()
}

fn has_keys(path: &Path) -> bool {
    let text = files::read_hand_written(path).unwrap_or_default();
    let mut lines = text.lines().take_while(|line| !line.starts_with("```")).take(LINES_LOOKED_AT);
    let has_front_matter = text.trim_start().starts_with("---");
    lines.any(|line| {
        let line = line.to_lowercase();
        line.starts_with("when:") || (has_front_matter && line.starts_with("kind:"))
    })
}

fn broken(path: &Path, message: &str) -> BrokenNote {
    BrokenNote { path: path.to_owned(), error: NoteError { line: 1, message: message.to_owned() } }
}
