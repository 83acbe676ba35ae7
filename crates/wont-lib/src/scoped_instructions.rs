//! Instructions for some paths. Claude Code loads them only when its Read tool opens such a file, so they are told on
//! a write, and on a read through the shell.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use wont_agents::instructions::{self, Loading};
use wont_core::advice::{Advice, Once, Priority};
use wont_core::event::{EventKind, ToolAction};
use wont_core::place::Place;
use wont_core::reply::Decision;
use wont_core::rule::PathSet;
use wont_core::secrets::redact;
use wont_core::text::{clip, is_markdown, printable};
use wont_shell::Host;
use wont_store::files;

use crate::hook::Hook;

const MOST_PLACES: usize = 32;
const LARGEST_FILE: u64 = 256 << 10;
/// For all the files that one call brings up. The agent is told to read the rest.
const BYTES: usize = 6000;
const DEEPEST_RULE_FOLDER: usize = 4;

pub fn tell(hook: &Hook<'_>) -> Vec<Advice> {
    let EventKind::Before { call } = &hook.event.kind else { return Vec::new() };
    if !hook.app.agent.has_plugin()
        || !hook.may_volunteer()
        || matches!(hook.verdict.reply.decision, Decision::Deny(_))
    {
        return Vec::new();
    }
    let written =
        hook.analysis.writes().iter().filter(|write| !write.removes()).map(|write| &write.place);
    let places = Vec::from_iter(
        written.chain(hook.analysis.reads()).filter(|it| it.in_project).take(MOST_PLACES),
    );
    let Some(root) = places.first().map(|place| &place.root) else { return Vec::new() };
    let mut found = [of_folders(hook, &places), of_rules(hook, root, &places)].concat();
    let once = |file: &Path| Once::Context(format!("instructions:{}", file.display()));
    let skipped = LazyCell::new(|| hook.app.client.skipped_instructions(root));
    found.retain(|file| !hook.was_said(&once(file)) && !skipped.has(file));
    let room = BYTES / found.len().max(1);
    let advice = |file: &PathBuf| {
        let is_known = matches!(call.action, ToolAction::Read { .. })
            || places.iter().any(|it| it.absolute() == *file);
        let advice = if is_known {
            Advice::silent()
        } else {
            Advice::to_agent(Priority::Required, text(file, root, room)?)
        };
        Some(advice.once(once(file)))
    };
    found.iter().filter_map(advice).collect()
}

/// Those in the folders on the way to a file. The client has loaded the ones at and above the folder where it began.
fn of_folders(hook: &Hook<'_>, places: &[&Place]) -> Vec<PathBuf> {
    let began_in = hook.app.client.project_folder().unwrap_or_default();
    let mut folders = BTreeSet::new();
    for place in places {
        folders.extend(
            place.path.match_indices('/').map(|(at, _)| place.root.join(&place.path[..at])),
        );
    }
    let folders = folders.into_iter().filter(|folder| !began_in.starts_with(folder));
    folders
        .flat_map(|folder| instructions::CLAUDE_FILES.map(|name| folder.join(name)))
        .filter(|file| file.is_file())
        .collect()
}

/// The files with `paths` in the project's and the user's folders of rules.
fn of_rules(hook: &Hook<'_>, root: &Path, places: &[&Place]) -> Vec<PathBuf> {
    let applies = |file: &PathBuf| {
        let text = files::read_within(file, LARGEST_FILE).unwrap_or_default();
        let Loading::ForFiles(globs) = instructions::loading(&text) else { return false };
        let paths = PathSet::from_globs(globs.iter().map(String::as_str));
        paths.is_ok_and(|paths| places.iter().any(|place| paths.holds(place, &hook.app.config)))
    };
    let folders = instructions::rule_folders(&hook.app.client, root);
    let all = folders.iter().flat_map(|folder| markdown_in(hook, folder, DEEPEST_RULE_FOLDER));
    all.filter(applies).collect()
}

fn markdown_in(hook: &Hook<'_>, folder: &Path, depth: usize) -> Vec<PathBuf> {
    let paths =
        hook.world.list(folder).unwrap_or_default().into_iter().map(|name| folder.join(name));
    let files = |path: PathBuf| match is_markdown(&path) {
        true => vec![path],
        false if depth > 0 => markdown_in(hook, &path, depth - 1),
        false => Vec::new(),
    };
    paths.flat_map(files).collect()
}

fn text(file: &Path, root: &Path, room: usize) -> Option<String> {
    // A repository could link to any file of the user's, or import one.
    let name = file.strip_prefix(root).ok();
    let read = |file: &Path| {
        files::read_within(file, LARGEST_FILE)
            .filter(|_| name.is_none() || files::resolve(file).starts_with(root))
    };
    let own = read(file)?;
    let imported =
        instructions::imports(&own).into_iter().filter_map(|path| read(&file.with_file_name(path)));
    let text = imported
        .fold(instructions::body(&own).trim().to_owned(), |text, more| text + "\n" + more.trim());
    let text = printable(&redact(&text));
    let rest = if text.len() > room { "\nRead that file for the rest." } else { "" };
    let name = name.unwrap_or(file).display();
    (!text.is_empty()).then(|| {
        format!("Wont: {name} has instructions for this file:\n{}{rest}", clip(&text, room))
    })
}
