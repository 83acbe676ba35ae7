//! `secret`: no credential goes into a file that git could take, or into a commit.
//!
//! A credential that only running would reveal, as from a generator, cannot be seen in a write.
//! The check of the commit catches it.

use std::collections::{HashMap, HashSet};

use wont_core::gitignore::Gitignore;
use wont_core::judge::{Breach, Commit, EventAnalysis, Subject, Write};
use wont_core::place::Place;
use wont_core::secrets::{self, BareSecret, Certainty, Secret};
use wont_core::spec::Action;
use wont_core::world::World;
use wont_shell::{Change, Command, FileKind, absolute, brought_in, listed};

use super::copied_secrets::CopiedSecrets;
use super::loses_work;

/// Programs that pass on all that they read.
const RELAYS: &str = "cat sort uniq tr tee sponge envsubst";
/// Programs that put their arguments into the text that they write, and may leave out what they read.
const EDITORS: &str = "awk gawk jq yq dasel tomlq xmlstarlet";
const MOST_STAGES: usize = 8;
const MESSAGE: &str = "its message";
/// The commits whose text a new commit takes over: the last, and the one that it merges or repeats.
const PARENTS: [&str; 5] =
    ["HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "REVERT_HEAD^"];

/// A credential, as far as a message speaks of it.
struct Found {
    kind: String,
    is_guess: bool,
}

impl Found {
    fn of(secret: &BareSecret) -> Self {
        Self {
            kind: format!("the value of {}", secret.name),
            is_guess: secret.certainty < Certainty::Sure,
        }
    }
}

pub(super) fn check(
    subject: Subject<'_>,
    copied: &CopiedSecrets<'_>,
    analysis: &EventAnalysis<'_>,
) -> Option<Vec<Breach>> {
    match subject {
        Subject::Write(write, _) => in_write(write, copied, analysis),
        Subject::Commit(commit) => in_commit(commit, copied, analysis),
        _ => Some(Vec::new()),
    }
}

fn in_write(
    write: &Write,
    copied: &CopiedSecrets<'_>,
    analysis: &EventAnalysis<'_>,
) -> Option<Vec<Breach>> {
    let (place, world) = (&write.place, analysis.world);
    if write.removes() || !place.is_in_a_worktree() {
        return Some(Vec::new());
    }
    let texts = write.texts(world);
    let new_in = |text: &str| new_secret(&place.path, text, copied, || Some(texts.before.clone()));
    let in_text = new_in(&texts.after).or_else(|| new_in(&passed_on(write, analysis)?));
    let Some(secret) = in_text.or_else(|| copied.expanded_into(&place.absolute()).map(Found::of))
    else {
        return Some(Vec::new());
    };
    let is_exposed = |place: &Place| match world.git(&place.root, &["rev-parse", "--git-dir"]) {
        Some(_) => {
            !place.path.starts_with(".git/")
                && world.ignored(&place.root, &[&place.path]).is_empty()
                && !is_being_ignored(place, analysis)
        }
        None => !secrets::is_credential_file(&place.path),
    };
    // A file that is only renamed was as exposed before.
    let is_news = write
        .moved_from
        .as_ref()
        .is_none_or(|origin| !origin.is_in_a_worktree() || !is_exposed(origin));
    let detail = format!(
        "{} would hold a credential ({}), and git does not ignore that file.",
        place.name(),
        secret.kind
    );
    let breaches = Vec::from_iter(
        (is_exposed(place) && is_news).then(|| breach(&place.name(), &secret, &detail)),
    );
    // In history, nobody knows what git ignored at the time.
    (breaches.is_empty() || world.kind(&place.root).is_some()).then_some(breaches)
}

/// A guess only asks. A refusal says what would get past it.
fn breach(target: &str, secret: &Found, finding: &str) -> Breach {
    if secret.is_guess {
        let detail = format!(
            "{finding} Wont guesses that from its name and how random it looks; if it is public or made up, allow this."
        );
        return Breach { action: Action::Ask, ..Breach::new(target, detail) };
    }
    let fix = match target {
        MESSAGE => "Leave it out of the message.",
        _ if secrets::is_credential_file(target) => {
            "Add the file to .gitignore, and unstage it if it is staged."
        }
        _ => "Move it to an ignored file or the environment.",
    };
    let quoted = shlex::try_quote(target).unwrap_or_default();
    let allow = format!(
        "If it is meant to be public, the user can run `wont mute secret --target {quoted}`."
    );
    Breach::new(target, format!("{finding} {fix} {allow}"))
}

/// Text that goes into a file whose whole content cannot be told beforehand.
fn passed_on(write: &Write, analysis: &EventAnalysis<'_>) -> Option<String> {
    let script = analysis.script();
    let last = write.command.filter(|_| !write.is_spelt_out())?;
    // In `jq … > tmp && mv tmp file`, the text comes from the first command.
    let end = script.changes.partition_point(|each| each.command <= Some(last));
    let nearby = || script.changes[..end].iter().rev().take(MOST_STAGES);
    let source = nearby().find_map(|each| match &each.change {
        Change::Receive(source) if each.command == Some(last) => Some(source),
        _ => None,
    });
    let maker = nearby().find(|each| Some(&each.path) == source && each.change != Change::MoveAway);
    let index = maker.and_then(|each| each.command).unwrap_or(last);
    // A redirect is recorded for the outermost wrapper.
    let command = script.commands.get(index..)?.iter().find(|command| command.wraps == 0)?;
    let stages =
        std::iter::successors(Some(command), |stage| script.commands.get(stage.piped_from?));
    let mut text = String::new();
    for stage in stages.take(MOST_STAGES) {
        let (program, words) = (stage.invocation.program.as_str(), stage.invocation.words());
        if !listed(RELAYS, program) {
            return Some(text + &added_by(stage).unwrap_or_default());
        }
        let named = words
            .iter()
            .filter(|_| listed("cat sort uniq", program))
            .map(|word| absolute(&stage.cwd, word));
        text.extend(
            named.chain(stage.stdin_file.clone()).filter_map(|file| analysis.world.read(&file)),
        );
        text.extend(stage.stdin.as_deref());
    }
    Some(text)
}

fn added_by(command: &Command) -> Option<String> {
    let invocation = &command.invocation;
    match invocation.program.as_str() {
        "sed" | "gsed" => Some(brought_in(invocation.words().first()?)),
        program if listed(EDITORS, program) => {
            Some(invocation.args.join("\n") + "\n" + command.stdin.as_deref().unwrap_or(""))
        }
        _ => loses_work::self_contained_program(command),
    }
}

/// Whether the same line puts the file into `.gitignore`.
fn is_being_ignored(place: &Place, analysis: &EventAnalysis<'_>) -> bool {
    let world = analysis.world;
    let mut writes = analysis.writes().iter();
    let ignore_file = writes.find(|write| write.place.absolute() == place.root.join(".gitignore"));
    let added = ignore_file
        .map(|write| write.texts(world))
        .and_then(|texts| texts.after.strip_prefix(&texts.before));
    added.and_then(Gitignore::parse).is_some_and(|ignored| ignored.names(&place.path))
}

fn in_commit(
    commit: &Commit,
    copied: &CopiedSecrets<'_>,
    analysis: &EventAnalysis<'_>,
) -> Option<Vec<Breach>> {
    let world = analysis.world;
    let found = |name: &str, secret: Found| {
        let finding = format!("The commit would hold a credential ({}) in {name}.", secret.kind);
        breach(name, &secret, &finding)
    };
    let in_message = commit.message.as_deref().and_then(|it| new_secret("", it, copied, || None));
    let mut breaches = Vec::from_iter(in_message.map(|secret| found(MESSAGE, secret)));
    let Some(files) = analysis.files_of(commit) else {
        breaches.extend(unseen_commit(commit, world));
        return (!breaches.is_empty()).then_some(breaches);
    };
    if files.is_empty() {
        // A commit of named paths also comes to nothing where git refuses to list them.
        if world.git(&commit.folder, &["rev-parse", "--git-dir"]).is_none() {
            breaches.extend(unseen_commit(commit, world));
        }
        return Some(breaches);
    }
    let reads_index = files.iter().any(|file| !file.from_worktree);
    let mut staged = if reads_index { staged_additions(commit, world) } else { HashMap::new() };
    let writes: HashMap<_, _> =
        analysis.writes().iter().map(|write| (write.place.absolute(), write)).collect();
    for file in files {
        let place = &file.place;
        let text = match writes.get(&place.absolute()) {
            _ if !file.from_worktree => staged.remove(&place.path),
            Some(write) => Some(write.texts(world).after.clone()),
            // Git stores a link's name, not what it leads to.
            None if world.kind(&place.absolute()) == Some(FileKind::Link) => None,
            None => world.read(&place.absolute()),
        };
        let text_in = |parent| {
            world.git(&place.root, &["cat-file", "blob", &format!("{parent}:{}", place.path)])
        };
        let committed =
            || Some(PARENTS.into_iter().filter_map(text_in).collect::<Vec<_>>().join("\n"));
        breaches.extend(
            text.and_then(|text| new_secret(&place.path, &text, copied, committed))
                .map(|secret| found(&place.path, secret)),
        );
    }
    Some(breaches)
}

/// The question about a commit in a repository on which git will not answer.
fn unseen_commit(commit: &Commit, world: &dyn World) -> Option<Breach> {
    let root = world.worktree(&commit.folder).filter(|root| world.kind(root).is_some())?;
    // The line itself makes the folder, as with `git init` or `git worktree add`.
    if world.kind(&commit.folder) == Some(wont_shell::FileKind::Missing) {
        return None;
    }
    let detail = "Git could not list what is in this commit, so it cannot be checked for credentials. `wont doctor` shows why.";
    Some(Breach { action: Action::Ask, ..Breach::new(root.to_string_lossy(), detail) })
}

/// The surest credential in `text` that the earlier text did not have.
fn new_secret(
    path: &str,
    text: &str,
    copied: &CopiedSecrets<'_>,
    earlier: impl FnOnce() -> Option<String>,
) -> Option<Found> {
    let by_form =
        |it: Secret| (&text[it.range], Found { kind: it.kind.to_owned(), is_guess: it.is_guess });
    let mut found = Vec::from_iter(secrets::find_in_file(path, text).into_iter().map(by_form));
    found.extend(copied.in_text(path, text).into_iter().map(|it| (&*it.value, Found::of(it))));
    let earlier = if found.is_empty() { None } else { earlier() }.unwrap_or_default();
    let old: HashSet<&str> = secrets::find_in_file(path, &earlier)
        .into_iter()
        .map(|secret| &earlier[secret.range])
        .collect();
    let is_old = |value: &str| old.contains(value) || earlier.contains(value);
    let new = found.into_iter().filter(|(value, _)| !is_old(value)).map(|(_, found)| found);
    new.min_by_key(|found| found.is_guess)
}

/// The lines that the index adds, by file.
fn staged_additions(commit: &Commit, world: &dyn World) -> HashMap<String, String> {
    let args = [
        "-c",
        "core.quotePath=false",
        "diff",
        "--cached",
        "-U0",
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
        "--no-prefix",
        "--no-relative",
    ];
    let diff = world.git(&commit.folder, &args).unwrap_or_default();
    let of_file = |section: &str| {
        let (header, hunks) = section.split_once("\n@@")?;
        let path = header.rsplit_once("\n+++ ")?.1.trim_end_matches('\t');
        let added: Vec<&str> = hunks.lines().filter_map(|line| line.strip_prefix('+')).collect();
        Some((path.to_owned(), added.join("\n")))
    };
    let mut additions: HashMap<_, _> = diff.split("\ndiff --git ").filter_map(of_file).collect();
    if diff.contains("\nBinary files ") || diff.contains("\n+++ \"") {
        additions.extend(staged_without_patch(commit, world).unwrap_or_default());
    }
    additions
}

/// The whole text of the staged files that a patch hides: those with the attribute `-diff`, and those whose names git quotes.
fn staged_without_patch(commit: &Commit, world: &dyn World) -> Option<Vec<(String, String)>> {
    let root = world.worktree(&commit.folder)?;
    let counts = ["diff", "--cached", "--numstat", "-z", "--no-renames", "--diff-filter=d"];
    let mut texts = Vec::new();
    for entry in world.git(&root, &counts)?.split_terminator('\0') {
        let path = entry.splitn(3, '\t').nth(2)?;
        let is_text = || {
            let file = root.join(path);
            world.kind(&file) == Some(FileKind::Missing)
                || world.read(&file).is_some_and(|text| !text.contains('\0'))
        };
        let is_quoted =
            path.contains(|next: char| matches!(next, '"' | '\\') || next.is_ascii_control());
        if is_quoted || (entry.starts_with('-') && is_text()) {
            let text = world.git(&root, &["cat-file", "blob", &format!(":0:{path}")]);
            texts.extend(text.map(|text| (path.to_owned(), text)));
        }
    }
    Some(texts)
}
