//! Which folder is the root of the project that a path lies in.

use std::fs;
use std::path::{Path, PathBuf};

use wont_git::Worktree;

use super::checkout::folder_id;
use super::marks::{line, path_mark};
use super::registry::{self, Registry};
use crate::files::{self, digest, resolve};
use crate::{Folders, cache};

/// The worktree of the project that holds a folder, whose links are resolved.
pub fn worktree_of(folder: &Path, folders: &Folders) -> Option<Worktree> {
    let mut worktree = Worktree::holding(folder)?;
    while let Some(outer) = superproject(&worktree) {
        let mark = folder_id(&worktree.root).map(|id| line("folder", &id));
        if has_own_notes(&worktree.root, mark, &Registry::read(folders)) {
            break;
        }
        worktree = outer;
    }
    // A repository of dotfiles lies above every folder, and has to do with few of them.
    let is_around_home = folders.home.starts_with(&worktree.root);
    (!is_around_home || tracks(&worktree, folder, folders)).then_some(worktree)
}

/// The nearest folder that has notes of its own, short of the home folder.
pub(super) fn without_git(folder: &Path, folders: &Folders) -> PathBuf {
    let registry = Registry::read(folders);
    let mut candidates =
        folder.ancestors().take_while(|above| *above != folders.home && above.parent().is_some());
    let root = candidates.find(|above| has_own_notes(above, Some(path_mark(above)), &registry));
    root.unwrap_or(folder).to_owned()
}

fn has_own_notes(folder: &Path, mark: Option<String>, registry: &Registry) -> bool {
    let mut projects = mark.iter().flat_map(|mark| registry.having(mark));
    folder.join(".wont/notes").is_dir()
        || projects.any(|(id, _)| registry::has_notes(registry.folders, &id))
}

/// The worktree that has this one as a submodule.
fn superproject(worktree: &Worktree) -> Option<Worktree> {
    if worktree.repository.ends_with(".git") {
        return None;
    }
    let outer = Worktree::holding(worktree.root.parent()?)?;
    worktree.repository.starts_with(resolve(&outer.git_folder).join("modules")).then_some(outer)
}

/// Whether git tracks a file in the folder. The answer is cached for as long as the index stays.
fn tracks(worktree: &Worktree, folder: &Path, folders: &Folders) -> bool {
    if folder == worktree.root {
        return true;
    }
    let name = format!("{}.tracked", digest(folder.as_os_str().as_encoded_bytes()));
    let file = registry::cache_folder(folders).join(name);
    let index = fs::metadata(worktree.git_folder.join("index"));
    let stamp = index.map_or(0, |index| files::modified(&index) ^ index.len());
    if let Some(answer) = cache::read_bytes(&file, stamp) {
        return answer == [1];
    }
    let inside = folder.strip_prefix(&worktree.root).unwrap_or(folder);
    let pathspec = format!(":(literal){}", wont_core::text::slashed(inside));
    let listed = wont_git::query(&worktree.root, &["ls-files", "--", &pathspec]);
    let is_tracked = listed.is_some_and(|names| !names.is_empty());
    cache::write_bytes(&file, vec![u8::from(is_tracked)], stamp);
    is_tracked
}
