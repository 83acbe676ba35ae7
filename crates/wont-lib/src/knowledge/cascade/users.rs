//! Searches the worktree for the files that use some symbols.

use std::cmp::Reverse;

use wont_core::layout::Set;
use wont_core::place::Place;
use wont_git::files_with;
use wont_symbols::{Change, Effect, Language, Project, Source, dependants, has_moved};

use crate::knowledge::worktree::read_in;

const MOST_SYMBOLS: usize = 40;
/// A name in more files than this is a common word, of which the nearest uses say enough.
const MOST_FILES_PARSED: usize = 300;
/// A syntax tree takes many times the memory of its text.
const MOST_BYTES_PARSED: usize = 6 << 20;

/// Each change with the paths of its symbol's users: source before tests, and the nearest first.
pub fn find<'a>(home: &Place, changes: &[&'a Change<'a>]) -> Vec<(&'a Change<'a>, Vec<String>)> {
    let changes = &changes[..changes.len().min(MOST_SYMBOLS)];
    let Some(language) = Language::of(&home.path).filter(|_| !changes.is_empty()) else {
        return Vec::new();
    };
    let words: Vec<&str> =
        changes.iter().map(|change| change.symbol.telltale(&home.path)).collect();
    let pathspecs: Vec<String> =
        language.extensions().iter().map(|end| format!("*.{end}")).collect();
    let mut paths = files_with(&home.root, &words, &pathspecs);
    let shared_folders =
        |path: &str| path.split('/').zip(home.path.split('/')).take_while(|(a, b)| a == b).count();
    paths.sort_by_cached_key(|path| (!Set::Source.detects(path), Reverse(shared_folders(path))));

    let read = |path: &str| read_in(&home.root, path);
    let (mut sources, mut bytes) = (Vec::new(), 0);
    for path in paths.iter().take(MOST_FILES_PARSED) {
        let Some(source) = read(path).and_then(|text| Source::parse(path, text)) else { continue };
        bytes += source.text.len();
        sources.push(source);
        if bytes > MOST_BYTES_PARSED {
            break;
        }
    }
    let project = Project::new(&read);
    let is_felt = |change: &&&Change<'_>| {
        change.effect != Effect::Removed || !has_moved(change.symbol, &home.path, &sources)
    };
    let users = |change: &Change<'_>| {
        dependants(change.symbol, &home.path, &sources, &project)
            .into_iter()
            .map(str::to_owned)
            .collect()
    };
    changes.iter().filter(is_felt).map(|change| (*change, users(change))).collect()
}
