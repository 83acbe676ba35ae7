//! Lists, reads and searches a project's files as they are now.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::path::Path;

use aho_corasick::AhoCorasick;
use walkdir::WalkDir;
use wont_core::place::Place;
use wont_shell::listed;
use wont_store::files;

pub const LARGEST_FILE_READ: u64 = 4 << 20;
/// Outside git nothing says where a project ends.
const MOST_FILES_WITHOUT_GIT: usize = 200_000;

/// Every file that is there and not ignored, in order.
pub fn all_files(root: &Path) -> Vec<String> {
    wont_git::present_files(root).unwrap_or_else(|_| {
        let mut all = walk(root);
        all.sort_unstable();
        all
    })
}

/// A plain file's text. A link out of the project is not followed, since a repository's note may name any path.
pub fn read_in(root: &Path, path: &str) -> Option<String> {
    let file = files::resolve(&root.join(path));
    let metadata = file.metadata().ok().filter(|it| it.is_file() && file.starts_with(root))?;
    if metadata.len() > LARGEST_FILE_READ {
        Some(String::new())
    } else {
        files::read_text(&file).ok()
    }
}

/// Those of the words that stand whole in any of the files. `git grep` would read each file once
/// for each word.
pub fn words_in<'a>(root: &Path, paths: &[String], words: &[&'a str]) -> HashSet<&'a str> {
    let Ok(finder) = AhoCorasick::new(words) else { return words.iter().copied().collect() };
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut found = HashSet::new();
    let wanted = words.iter().collect::<HashSet<_>>().len();
    for file in paths.iter().map(|path| root.join(path)) {
        if found.len() == wanted {
            break;
        }
        let is_plain = |it: Metadata| it.is_file() && it.len() <= LARGEST_FILE_READ;
        let text = file.symlink_metadata().is_ok_and(is_plain).then(|| fs::read(file).ok());
        let Some(text) = text.flatten().filter(|text| !text.contains(&0)) else { continue };
        let whole = finder.find_overlapping_iter(&text).filter(|hit| {
            !text[..hit.start()].last().is_some_and(is_in_word)
                && !text.get(hit.end()).is_some_and(is_in_word)
        });
        found.extend(whole.map(|hit| words[hit.pattern()]));
    }
    found
}

fn walk(root: &Path) -> Vec<String> {
    let is_own = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_foreign =
            name.starts_with('.') || listed("node_modules target venv __pycache__", &name);
        entry.depth() == 0 || !(entry.file_type().is_dir() && is_foreign)
    };
    let entries = WalkDir::new(root).into_iter().filter_entry(is_own).flatten();
    let files = entries.take(MOST_FILES_WITHOUT_GIT).filter(|entry| entry.file_type().is_file());
    files.map(|entry| Place::new(entry.path(), Some(root), true, None).path).collect()
}
