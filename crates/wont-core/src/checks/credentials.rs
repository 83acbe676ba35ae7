//! `secret`: no credential goes into a file that git could take, or into a commit.

use crate::judge::{Breach, Commit, Occasion, Subject, Write};
use crate::secrets;
use crate::world::{Place, World};

pub(super) fn check(subject: Subject<'_>, occasion: &Occasion<'_>) -> Option<Vec<Breach>> {
    match subject {
        Subject::Write(write, _) => in_write(write, occasion.world),
        Subject::Commit(commit) => in_commit(commit, occasion),
        _ => Some(Vec::new()),
    }
}

fn in_write(write: &Write, world: &dyn World) -> Option<Vec<Breach>> {
    let place = &write.place;
    if write.removes() || !place.is_in_a_worktree() {
        return Some(Vec::new());
    }
    let texts = write.texts(world);
    let Some(kind) = new_secret(&texts.after, || Some(texts.before.clone())) else {
        return Some(Vec::new());
    };
    let is_exposed = |place: &Place| match world.git(&place.root, &["rev-parse", "--git-dir"]) {
        Some(_) => {
            !place.path.starts_with(".git/")
                && world.ignored(&place.root, &[&place.path]).is_empty()
        }
        None => !secrets::is_credential_file(&place.path),
    };
    // A file that is only renamed was as exposed before.
    let is_news = write
        .moved_from
        .as_ref()
        .is_none_or(|origin| !origin.is_in_a_worktree() || !is_exposed(origin));
    let detail = format!(
        "{} would hold a credential ({kind}), and git does not ignore that file.",
        place.name()
    );
    let breaches =
        Vec::from_iter((is_exposed(place) && is_news).then(|| Breach::new(place.name(), detail)));
    // In history, nobody knows what git ignored at the time.
    (breaches.is_empty() || world.kind(&place.root).is_some()).then_some(breaches)
}

fn in_commit(commit: &Commit, occasion: &Occasion<'_>) -> Option<Vec<Breach>> {
    let world = occasion.world;
    let found = |name: &str, kind| {
        Breach::new(name, format!("The commit would hold a credential ({kind}) in {name}."))
    };
    let in_message = commit.message.as_deref().and_then(|message| new_secret(message, || None));
    let mut breaches = Vec::from_iter(in_message.map(|kind| found("its message", kind)));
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
            text.and_then(|text| new_secret(&text, committed)).map(|kind| found(&place.path, kind)),
        );
    }
    Some(breaches)
}

/// The kind of the first credential in `text` that the earlier text did not have.
fn new_secret(text: &str, earlier: impl FnOnce() -> Option<String>) -> Option<&'static str> {
    let found = secrets::find(text);
    let earlier = if found.is_empty() { None } else { earlier() }.unwrap_or_default();
    found
        .into_iter()
        .find(|secret| !earlier.contains(&text[secret.range.clone()]))
        .map(|secret| secret.kind)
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
