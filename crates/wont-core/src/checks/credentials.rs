//! `secret`: no credential goes into a file that git could take, or into a commit.

use wont_shell::Change;

use crate::judge::{Breach, Commit, Occasion, Subject, Write};
use crate::rule::PathSet;
use crate::secrets::{self, Secret};
use crate::world::{Place, World};

pub(super) fn check(subject: Subject<'_>, occasion: &Occasion<'_>) -> Option<Vec<Breach>> {
    match subject {
        Subject::Write(write, _) => in_write(write, occasion),
        Subject::Commit(commit) => in_commit(commit, occasion),
        _ => Some(Vec::new()),
    }
}

fn in_write(write: &Write, occasion: &Occasion<'_>) -> Option<Vec<Breach>> {
    let (place, world) = (&write.place, occasion.world);
    if write.removes() || !place.is_in_a_worktree() {
        return Some(Vec::new());
    }
    let texts = write.texts(world);
    let new_in = |text: &str| new_secret(&place.path, text, || Some(texts.before.clone()));
    let Some(secret) = new_in(&texts.after).or_else(|| new_in(&passed_on(write, occasion)?)) else {
        return Some(Vec::new());
    };
    let is_exposed = |place: &Place| match world.git(&place.root, &["rev-parse", "--git-dir"]) {
        Some(_) => {
            !place.path.starts_with(".git/")
                && world.ignored(&place.root, &[&place.path]).is_empty()
                && !is_being_ignored(place, occasion)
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
    let breaches =
        Vec::from_iter((is_exposed(place) && is_news).then(|| Breach::new(place.name(), detail)));
    // In history, nobody knows what git ignored at the time.
    (breaches.is_empty() || world.kind(&place.root).is_some()).then_some(breaches)
}

/// Text that goes into a file whose whole content cannot be told beforehand.
fn passed_on(write: &Write, occasion: &Occasion<'_>) -> Option<String> {
    let script = occasion.script();
    let last = write.command.filter(|_| !write.is_spelt_out())?;
    // In `jq … > tmp && mv tmp file`, the text comes from the first command.
    let source = script.changes.iter().find_map(|each| match &each.change {
        Change::Receive(source) if each.command == Some(last) => Some(source),
        _ => None,
    });
    let maker = script.changes.iter().find(|each| Some(&each.path) == source);
    let command = script.commands.get(maker.and_then(|each| each.command).unwrap_or(last))?;
    let read = |file: &str| occasion.world.read(&wont_shell::absolute(&command.cwd, file));
    let own_text = || {
        let input = command.stdin.iter();
        input.chain(&command.invocation.args).map(String::as_str).collect::<Vec<_>>().join("\n")
    };
    match command.invocation.program.as_str() {
        "cat" => Some(command.invocation.words().into_iter().filter_map(read).collect()),
        "jq" | "yq" | "tr" | "envsubst" | "sponge" => Some(own_text()),
        // A program that calls a server has another use for a credential.
        _ if write.is_inferred => Some(own_text()).filter(|code| writes_only(code)),
        _ => None,
    }
}

fn writes_only(code: &str) -> bool {
    let code = code.to_lowercase();
    !["http", "client", "connect", "fetch", "request", "subprocess"]
        .iter()
        .any(|sign| code.contains(sign))
}

/// Whether the same line puts the file into `.gitignore`.
fn is_being_ignored(place: &Place, occasion: &Occasion<'_>) -> bool {
    let world = occasion.world;
    let mut writes = occasion.writes().iter();
    let ignore_file = writes.find(|write| write.place.absolute() == place.root.join(".gitignore"));
    let added = ignore_file
        .map(|write| write.texts(world))
        .and_then(|texts| texts.after.strip_prefix(&texts.before));
    added
        .and_then(PathSet::of_gitignore)
        .is_some_and(|ignored| ignored.holds(place, world.config()))
}

fn in_commit(commit: &Commit, occasion: &Occasion<'_>) -> Option<Vec<Breach>> {
    let world = occasion.world;
    let found = |name: &str, Secret { kind, .. }| {
        Breach::new(name, format!("The commit would hold a credential ({kind}) in {name}."))
    };
    let in_message = commit.message.as_deref().and_then(|message| new_secret("", message, || None));
    let mut breaches = Vec::from_iter(in_message.map(|secret| found("its message", secret)));
    let Some(files) = commit.files(occasion) else {
        return (!breaches.is_empty()).then_some(breaches);
    };
    let staged = if files.iter().all(|file| file.from_worktree) {
        Vec::new()
    } else {
        staged_additions(commit, world)
    };
    for file in files {
        let place = &file.place;
        let text =
            match occasion.writes().iter().find(|write| write.place.absolute() == place.absolute())
            {
                _ if !file.from_worktree => staged
                    .iter()
                    .find(|(path, _)| *path == place.path)
                    .map(|(_, added)| added.clone()),
                Some(write) => Some(write.texts(world).after.clone()),
                // Git stores a link's name, not what it leads to.
                None if world.kind(&place.absolute()) == Some(wont_shell::FileKind::Link) => None,
                None => world.read(&place.absolute()),
            };
        let committed =
            || world.git(&place.root, &["cat-file", "blob", &format!("HEAD:{}", place.path)]);
        breaches.extend(
            text.and_then(|text| new_secret(&place.path, &text, committed))
                .map(|secret| found(&place.path, secret)),
        );
    }
    Some(breaches)
}

/// The first credential in `text` that the earlier text did not have.
fn new_secret(path: &str, text: &str, earlier: impl FnOnce() -> Option<String>) -> Option<Secret> {
    let found = secrets::find_in_file(path, text);
    let earlier = if found.is_empty() { None } else { earlier() }.unwrap_or_default();
    found.into_iter().find(|secret| !earlier.contains(&text[secret.range.clone()]))
}

/// The lines that the index adds, by file.
fn staged_additions(commit: &Commit, world: &dyn World) -> Vec<(String, String)> {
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
    diff.split("\ndiff --git ").filter_map(of_file).collect()
}
