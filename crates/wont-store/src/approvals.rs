//! Which sessions said yes to the same question: one empty file each, under a digest of the question.

use std::fs::{self, File};
use std::io;

use crate::Folders;
use crate::files::{self, digest};

/// Records this session's yes, and returns how many sessions have given one.
pub fn count(
    folders: &Folders,
    project: &str,
    note: &str,
    target: &str,
    session: &str,
) -> io::Result<usize> {
    let folder =
        folders.ledgers().join(project).join("approvals").join(digest(format!("{note} {target}")));
    let mark = folder.join(digest(session));
    files::with_parent(&mark, || File::create(&mark))?;
    Ok(fs::read_dir(folder)?.count())
}
