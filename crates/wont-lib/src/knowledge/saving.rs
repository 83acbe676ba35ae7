//! What Wont adds to a note as it is saved, so that nobody has to.

use wont_core::note::{Author, Card, Citation, Kind, Note, NoteText, Scope, Stage};
use wont_core::rule::Trigger;
use wont_core::spec::Action;
use wont_store::files;

use crate::app::App;

const MOST_FILES_CITED: usize = 8;

/// Gives a new note the branch that it is made on and the files that its text names.
pub fn tie_to_project(app: &App, text: &mut NoteText, note: &Note, scope: Scope) {
    // One with a source was made elsewhere, at another time.
    if scope == Scope::Global || text.has("source") {
        return;
    }
    // A shared note travels with its branch.
    if note.kind == Kind::Decision && scope == Scope::Project && !text.has("branch") {
        text.set_list(
            "branch",
            app.project.worktree.as_ref().and_then(wont_git::side_branch).as_slice(),
        );
    }
    // A `tell` would reach the agent only after its first write.
    let guards_files = note.rule.as_ref().is_some_and(|rule| {
        rule.is_told_on_reading() && rule.triggers.iter().all(|it| matches!(it, Trigger::Write(..)))
    });
    if note.kind == Kind::Convention
        && note.author == Author::Agent
        && guards_files
        && !text.has("action")
    {
        text.set("action", Action::Remind);
    }
    let root = format!("{}/", app.project.root.display());
    if note.cites.iter().any(|cite| cite.starts_with(&root)) {
        let relative = |cite: &String| cite.strip_prefix(&root).unwrap_or(cite).to_owned();
        text.set_list("cites", &note.cites.iter().map(relative).collect::<Vec<_>>());
    } else if matches!(note.kind, Kind::Decision | Kind::Page) && !text.has("cites") {
        text.set_list("cites", &files_named_in(app, &note.body));
    }
}

/// An emerging convention is confirmed when a later session comes to it again.
pub fn confirm_if_restated(app: &App, earlier: &Card, text: &mut NoteText) {
    let saved = || earlier.path.metadata().ok().map(|it| i128::from(files::modified(&it)));
    let started = || Some(app.find_ledger(None).ok()??.peek().started?.as_nanosecond());
    if earlier.is_emerging
        && !text.has("stage")
        && saved().zip(started()).is_some_and(|(a, b)| a < b)
    {
        text.set("stage", Stage::Confirmed);
    }
}

fn files_named_in(app: &App, body: &str) -> Vec<String> {
    let words = body.split(|c: char| c.is_whitespace() || "`\"',;()".contains(c));
    let exists = |word: &&str| {
        let path = Citation::parse(word)
            .filter(|it| !matches!(it, Citation::Word(_)))
            .and_then(Citation::files);
        let is_inside =
            |path: &str| path.contains(char::is_alphanumeric) && !path.starts_with(['/', '\\']);
        path.is_some_and(|path| is_inside(path) && app.project.root.join(path).exists())
    };
    let mut named: Vec<String> = Vec::new();
    for word in words.map(|word| word.trim_end_matches(['.', ':'])).filter(exists) {
        if named.len() < MOST_FILES_CITED && !named.iter().any(|own| own == word) {
            named.push(word.to_owned());
        }
    }
    named
}
