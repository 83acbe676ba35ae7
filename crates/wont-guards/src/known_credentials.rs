//! The credentials that a call may come upon: those of the project's files and of the client's variables.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use wont_core::event::Purpose;
use wont_core::judge::EventAnalysis;
use wont_core::secrets::{Credentials, is_credential_file, may_hold_credentials};
use wont_core::world::World;
use wont_shell::absolute;

/// A larger file is a state or a dump, in which tokens are still found by their form.
const LARGEST_FILE: usize = 256 << 10;
const MOST_FILES: usize = 32;
const TEMPLATES: [&str; 3] = [".env.example", ".env.sample", ".env.template"];

/// Those at the project's root and in the call's folders, in the files that it shows or that its output names, and in
/// the environment.
pub fn around(analysis: &EventAnalysis<'_>, output: &[&str]) -> Credentials {
    let (world, cwd) = (analysis.world, &analysis.event.cwd);
    let mut folders = BTreeSet::from([world.root(), cwd]);
    folders.extend(analysis.script().commands.iter().map(|command| command.cwd.as_path()));
    let mut files = shown_files(analysis);
    for folder in folders.into_iter().take(MOST_FILES) {
        let names = world.list(folder).unwrap_or_default();
        files.extend(
            names.iter().filter(|name| is_credential_file(name)).map(|name| folder.join(name)),
        );
    }
    for text in output.iter().filter(|text| text.contains(".env")) {
        // A search puts the name of each line's file before it.
        let searched = text.lines().filter_map(|line| Some(line.split_once(':')?.0));
        let searched = searched.filter(|name| name.contains(".env") && is_credential_file(name));
        files.extend(searched.take(MOST_FILES).map(|name| absolute(cwd, name)));
    }
    let mut credentials = in_files(&files, world);
    for (name, value) in world.environment() {
        credentials.add_variable(&name, &value);
    }
    credentials
}

/// The credential files that a call reads or searches.
pub fn shown_files(analysis: &EventAnalysis<'_>) -> BTreeSet<PathBuf> {
    let mut files: BTreeSet<PathBuf> =
        analysis.reads().iter().map(|place| place.absolute()).collect();
    for command in &analysis.script().commands {
        let names = command
            .invocation
            .args
            .iter()
            .filter(|word| word.contains(['.', '/']) && !word.contains([' ', '\n']));
        files.extend(names.map(|name| absolute(&command.cwd, name)));
    }
    if let Purpose::Search { place: Some(place), .. } = analysis.purpose() {
        files.insert(absolute(&analysis.event.cwd, &place));
    }
    // Of the wider net, only what lies in a hidden file or folder is surely no source and no fixture.
    files.retain(|file| {
        let path = file.to_string_lossy();
        let is_hidden =
            || file.iter().rev().take(3).any(|name| name.to_string_lossy().starts_with('.'));
        is_credential_file(&path) || (is_hidden() && may_hold_credentials(&path))
    });
    files
}

pub fn in_files(files: &BTreeSet<PathBuf>, world: &dyn World) -> Credentials {
    let mut credentials = Credentials::default();
    for file in files.iter().take(MOST_FILES) {
        if let Some(text) = world.read(file).filter(|text| text.len() <= LARGEST_FILE) {
            credentials.add_file(&file.file_name().unwrap_or_default().to_string_lossy(), &text);
        }
    }
    if !credentials.is_empty() {
        let folders: BTreeSet<&Path> = files.iter().filter_map(|file| file.parent()).collect();
        for template in folders.iter().flat_map(|folder| TEMPLATES.map(|name| folder.join(name))) {
            credentials.forget_those_in(&world.read(&template).unwrap_or_default());
        }
    }
    credentials
}
