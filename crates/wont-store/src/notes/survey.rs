//! The cached survey of each worktree, and what a purge takes out of the caches of notes.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use wont_core::knowledge::Survey;

use crate::{Folders, files, standings};

const EXTENSION: &str = "survey";

/// What was found when the notes were last held against the worktree at `root`.
pub(super) fn read(folders: &Folders, root: &Path) -> Survey {
    read_file(&file(folders, root))
}

pub(super) fn write(folders: &Folders, root: &Path, survey: &Survey) {
    write_file(&file(folders, root), survey);
}

pub fn remove_survey(folders: &Folders, root: &Path) -> io::Result<()> {
    files::remove_file(&file(folders, root))
}

/// A note of the same name in another project gets its findings back at the next survey.
pub fn remove_from_surveys(folders: &Folders, note: &str) -> io::Result<()> {
    let is_it = |key: &str| key.trim_start_matches("shared:") == note;
    for path in cached(folders)?.iter().filter(|path| has_extension(path, EXTENSION)) {
        let stored = read_file(path);
        let mut survey = stored.clone();
        survey.stale.retain(|key, _| !is_it(key));
        survey.due.retain(|(key, _)| !is_it(key));
        if survey == Survey::default() {
            files::remove_file(path)?;
        } else if survey != stored {
            write_file(path, &survey);
        }
    }
    Ok(())
}

/// Surveys and standings hold only the names of notes, and take a job to make again, so they stay
/// unless they hold what `is_purged`.
pub fn remove_cached_texts(
    folders: &Folders,
    is_purged: &dyn Fn(String) -> bool,
) -> io::Result<()> {
    for path in cached(folders)? {
        let holds_only_names =
            has_extension(&path, EXTENSION) || has_extension(&path, standings::EXTENSION);
        if !holds_only_names || files::read_text_if_there(&path)?.is_some_and(is_purged) {
            files::remove_file(&path)?;
        }
    }
    Ok(())
}

fn cached(folders: &Folders) -> io::Result<Vec<PathBuf>> {
    let entries = files::if_there(fs::read_dir(folders.cache.join("notes")))?;
    entries.into_iter().flatten().map(|entry| Ok(entry?.path())).collect()
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}

fn read_file(path: &Path) -> Survey {
    postcard::from_bytes(&files::read_cache(path, 0).unwrap_or_default()).unwrap_or_default()
}

fn write_file(path: &Path, survey: &Survey) {
    files::write_cache(path, postcard::to_stdvec(survey).unwrap_or_default(), 0);
}

fn file(folders: &Folders, root: &Path) -> PathBuf {
    let worktree = files::digest(root.as_os_str().as_encoded_bytes());
    folders.cache.join("notes").join(worktree).with_extension(EXTENSION)
}
