//! The files that a call shows a part of: a search, a filter, or a program fed by a redirect.

use std::path::{Path, PathBuf};

use wont_shell::{Command, FileKind, Script, absolute, expand_glob, listed, unknown};

use super::search_tools::Shown;
use crate::event::Purpose;
use crate::world::World;

/// Their first word is a pattern or a program, and the rest are files.
const SEARCHERS: &str = "grep egrep fgrep rg ag ack jq yq";
const SEARCH_OPTIONS: &str =
    "-e --regexp -f -A -B -C -m -g --glob -t --type --include --exclude --exclude-dir";
const FILTERS: &str = "base64 column comm cut diff fold od paste rev sort uniq";

pub(super) fn paths(
    script: &Script,
    purpose: Purpose,
    cwd: &Path,
    world: &dyn World,
) -> Vec<PathBuf> {
    let mut named: Vec<PathBuf> = script.commands.iter().flat_map(of_command).collect();
    let Shown { paths, filters } = Shown::by_tool(purpose, cwd, world);
    named.extend(paths);
    named.retain(|path| !unknown::within(&path.to_string_lossy()));
    let expanded = named.into_iter().flat_map(|path| {
        expand_glob(&path, world).filter(|found| !found.is_empty()).unwrap_or_else(|| vec![path])
    });
    let existing = expanded.filter_map(|path| match world.kind(&path) {
        Some(FileKind::Missing) => None,
        // Stands for the files inside, so that a rule on the whole folder holds.
        Some(FileKind::Folder) => Some(path.join("…")),
        _ => Some(path),
    });
    existing.chain(filters).collect()
}

fn of_command(command: &Command) -> Vec<PathBuf> {
    let invocation = &command.invocation;
    let searches = listed(SEARCHERS, &invocation.program);
    if command.remote.is_some() || !(searches || listed(FILTERS, &invocation.program)) {
        return Vec::new();
    }
    let arguments = invocation.arguments_with(if searches { SEARCH_OPTIONS } else { "" });
    let shows_no_text = "-q --quiet -l --files-with-matches -L -c --count --files";
    if searches && !invocation.program.ends_with('q') && arguments.has(shows_no_text) {
        return Vec::new();
    }
    let has_pattern = searches && arguments.value("-e --regexp -f").is_none();
    let files = arguments.words_from(usize::from(has_pattern)).iter();
    files.map(|file| absolute(&command.cwd, file)).chain(command.stdin_file.clone()).collect()
}
