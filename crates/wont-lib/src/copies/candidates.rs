//! Which files of a worktree git has no copy of, short of what a build or an install makes again.

use std::path::Path;

use walkdir::WalkDir;
use wont_core::text::slashed;
use wont_git::{ChangedFile, FileState};
use wont_guards::loses_work::{can_be_made_again, is_cache, is_leftover, is_output, is_web_file};
use wont_store::copies::Gap;

/// A folder that git does not list is walked at each scan, so a larger one is left out whole.
const MOST_FILES_IN_A_FOLDER: usize = 5000;
/// A larger file with no ending to its name is a program.
const LARGEST_PLAIN_NOTE: u64 = 64 << 10;
const SOURCES_OF_WEB_FILES: &str = "ts tsx mts cts jsx scss sass less md";
/// Files by which tools mark a folder of any name as theirs.
const MARKS_OF_TOOLS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// Paths are from the worktree's root.
#[derive(Default)]
pub(super) struct Candidates {
    /// Those that git lists come first, since they get what room there is.
    pub files: Vec<String>,
    /// The folders that are left out, though they may hold work.
    pub gaps: Vec<(String, Gap)>,
}

impl Candidates {
    pub fn in_repository(root: &Path, status: &[ChangedFile]) -> Self {
        let mut found = Self::default();
        let (mut listed, ignored): (Vec<_>, Vec<_>) =
            status.iter().partition(|file| file.state != FileState::Ignored);
        listed.sort_by_key(|file| file.state == FileState::Untracked);
        for ChangedFile { path, state } in listed {
            if *state == FileState::Untracked && is_cache(path.as_ref()) {
                continue;
            }
            match path.strip_suffix('/') {
                Some(folder) => found.add_repository(root, folder),
                None => found.files.push(path.clone()),
            }
        }
        for ChangedFile { path, .. } in ignored {
            match path.strip_suffix('/') {
                _ if is_ignored_output(root, path) => {}
                Some(folder) => found.add_folder(root, folder),
                None => found.files.push(path.clone()),
            }
        }
        found
    }

    /// Adds the files in a folder, without asking git.
    pub fn add_folder(&mut self, root: &Path, folder: &str) {
        let mut files = Vec::new();
        let mut entries = WalkDir::new(root.join(folder)).follow_root_links(false).into_iter();
        while let Some(entry) = entries.next() {
            let Ok(entry) = entry else { continue };
            let path = slashed(entry.path().strip_prefix(root).unwrap_or(entry.path()));
            let name = Path::new(entry.file_name());
            if !entry.file_type().is_dir() {
                if !is_cache(name) && !is_leftover(name) {
                    files.push(path);
                }
            } else if path.is_empty() {
                continue;
            } else if entry.path().join(".git").exists() {
                self.add_repository(root, &path);
                entries.skip_current_dir();
            } else if name == Path::new(".git") || is_tools_own(entry.path()) {
                entries.skip_current_dir();
            }
            if files.len() > MOST_FILES_IN_A_FOLDER {
                return self.gaps.push((format!("./{folder}"), Gap::TooManyFiles));
            }
        }
        self.files.append(&mut files);
    }

    /// A linked worktree has a file in place of git's folder, and is scanned when a session works there.
    fn add_repository(&mut self, root: &Path, folder: &str) {
        if root.join(folder).join(".git").is_dir() {
            self.gaps.push((format!("./{folder}"), Gap::OtherRepository));
        }
    }
}

fn is_tools_own(folder: &Path) -> bool {
    let name = Path::new(folder.file_name().unwrap_or_default());
    is_cache(name)
        || is_output(name)
        || MARKS_OF_TOOLS.iter().any(|mark| folder.join(mark).exists())
}

/// Folders such as `packages` or `lib` hold output only where they are ignored themselves, so those names count only
/// at the end of the path.
fn is_ignored_output(root: &Path, entry: &str) -> bool {
    let (path, is_file) = (Path::new(entry), !entry.ends_with('/'));
    let name = Path::new(path.file_name().unwrap_or_default());
    let is_plain_note = || {
        is_file
            && !name.to_string_lossy().contains('.')
            && root.join(path).symlink_metadata().is_ok_and(|it| it.len() <= LARGEST_PLAIN_NOTE)
    };
    // A script beside no source of its name was written by hand.
    let is_own_script = || {
        let has_source = |ending| root.join(path).with_extension(ending).exists();
        is_file
            && is_web_file(name)
            && name.to_string_lossy().matches('.').count() == 1
            && root.join(path).symlink_metadata().is_ok_and(|it| it.len() <= LARGEST_PLAIN_NOTE)
            && !SOURCES_OF_WEB_FILES.split(' ').any(has_source)
    };
    is_cache(path)
        || (is_output(path) && can_be_made_again(path, is_file))
        || (can_be_made_again(name, is_file) && !is_plain_note() && !is_own_script())
}
