//! File tools and patches. One that takes away most of a file, or a credential, is judged as an overwrite or a delete
//! in the shell would be.

use std::collections::HashMap;

use wont_core::event::{Edit, FileEdit, ToolAction};
use wont_core::judge::{EventAnalysis, Subject, Write};
use wont_core::secrets::{Credentials, is_credential_file};
use wont_core::world::{Owner, World};
use wont_shell::{Change, FileChange, FileKind, Script};

/// A smaller loss, in words, is an ordinary edit of a short file.
const FEWEST_WORDS: usize = 12;

/// The changes of a file tool that may lose work. `None` for any other call.
pub fn edits_as_script(subjects: &[Subject<'_>], analysis: &EventAnalysis<'_>) -> Option<Script> {
    let ToolAction::Change { files } = analysis.action()? else { return None };
    let (world, mut script) = (analysis.world, Script::default());
    if analysis.changes_only_hosted_files() {
        return Some(script);
    }
    // Text that the call puts into any file is not lost.
    let kept: Vec<&str> =
        analysis.writes().iter().map(|it| it.texts(world).after.as_str()).collect();
    for subject in subjects {
        let Subject::Write(write, _) = subject else { continue };
        let path = write.place.absolute();
        let is_made_again =
            || analysis.writes().iter().any(|it| it.place == write.place && !it.removes());
        let deletes = write.removes() && !is_made_again();
        let is_renamed = || {
            files.array_windows().any(|[from, to]| from.path == path && is_rename(from, to, world))
        };
        let is_lost = takes_away(write, deletes, &kept, world);
        if is_lost && !is_renamed() && world.owner(&path) == Owner::User {
            let change = if deletes { Change::Delete } else { Change::Overwrite(None) };
            script.changes.push(FileChange { path, change, command: None, recursive: deletes });
        }
    }
    Some(script)
}

/// A patch's rename is a delete, and then a change to a file that is not there.
fn is_rename(from: &FileEdit, to: &FileEdit, world: &dyn World) -> bool {
    matches!((&from.edit, &to.edit), (Edit::Delete, Edit::Insert(_)))
        && world.kind(&to.path) == Some(FileKind::Missing)
}

fn takes_away(write: &Write, deletes: bool, kept: &[&str], world: &dyn World) -> bool {
    let (place, texts) = (&write.place, write.texts(world));
    let before = texts.before.as_str();
    if before.is_empty() {
        // It may be no text, and so have no text to show.
        return deletes && world.read(&place.absolute()).is_none();
    }
    let is_most = shared_length(before, &texts.after) * 2 < before.len();
    let holds_credentials = is_credential_file(&place.path);
    // Wont keeps no copy of such a file, so each credential counts.
    if (is_most || holds_credentials) && Credentials::drops_one(&place.path, before, kept) {
        return true;
    }
    let fewest = if deletes {
        1
    } else if holds_credentials {
        4
    } else {
        FEWEST_WORDS
    };
    let mut pairs = if is_most { pairs_of(before) } else { return false };
    if !loses_most(pairs.clone(), kept, fewest) {
        return false;
    }
    // The text of an edit that does not fit its file is only the edit's own.
    if world.read(&place.absolute()).is_some_and(|text| text != before) {
        return false;
    }
    // A draft that the agent has been working on, or has had a generator write, is its own to write again.
    let (session, file) = (world.session(), place.absolute());
    let has_worked_on =
        session.written.contains_key(place) || session.written_elsewhere.contains_key(&file);
    if !deletes && !holds_credentials && has_worked_on && session.last_made(&file).is_none() {
        return false;
    }
    let committed = format!("HEAD:{}", place.path);
    let committed =
        place.is_in_a_worktree().then(|| world.git(&place.root, &["cat-file", "blob", &committed]));
    let committed = committed.flatten().unwrap_or_default();
    subtract(&mut pairs, &committed);
    loses_most(pairs, kept, fewest)
}

/// Roughly how many bytes two texts share at their starts and their ends, which for most edits is nearly all.
fn shared_length(before: &str, after: &str) -> usize {
    const BLOCK: usize = 32;
    let (before, after) = (before.as_bytes(), after.as_bytes());
    let start = before.chunks(BLOCK).zip(after.chunks(BLOCK)).take_while(|(old, new)| old == new);
    let end = before.rchunks(BLOCK).zip(after.rchunks(BLOCK)).take_while(|(old, new)| old == new);
    start.chain(end).map(|(block, _)| block.len()).sum()
}

/// How often each word follows each other. A new layout or order changes few of them, and a new text nearly all.
type Pairs<'a> = HashMap<(&'a str, &'a str), usize>;

fn each_pair(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let words = || text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    [""].into_iter().chain(words()).zip(words())
}

fn pairs_of(text: &str) -> Pairs<'_> {
    let mut pairs = Pairs::new();
    each_pair(text).for_each(|pair| *pairs.entry(pair).or_default() += 1);
    pairs
}

fn subtract<'a>(pairs: &mut Pairs<'a>, text: &'a str) {
    for pair in each_pair(text) {
        pairs.entry(pair).and_modify(|count| *count = count.saturating_sub(1));
    }
}

fn loses_most<'a>(mut pairs: Pairs<'a>, kept: &[&'a str], fewest: usize) -> bool {
    let all: usize = pairs.values().sum();
    kept.iter().for_each(|text| subtract(&mut pairs, text));
    let lost: usize = pairs.values().sum();
    lost >= fewest && lost * 3 > all * 2
}
