//! Where both sides changed one note, the other side's text is kept beside it, under a name that
//! says so.

use std::path::{Path, PathBuf};

use crate::files::digest;

const MARK: &str = "-conflict-";
const DIGITS: usize = 6;

/// The same on every machine, so that one conflict makes one copy.
pub(crate) fn copy_of(path: &str, text: &str) -> String {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    format!("{stem}{MARK}{}.md", &digest(text)[..DIGITS])
}

/// The note that this one is the other side of, if it is such a copy.
pub fn original_of(path: &Path) -> Option<PathBuf> {
    let (stem, digits) = path.file_stem()?.to_str()?.rsplit_once(MARK)?;
    (digits.len() == DIGITS && digits.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .then(|| path.with_file_name(format!("{stem}.md")))
}
