//! New commits on the branch's upstream. They are fetched into Wont's cache, so the repository stays as it is.

use std::fs;

use wont_core::secrets::redact;
use wont_core::text::{count, excerpt};
use wont_store::files;
use wont_store::log::OrLog;

use super::Probe;

pub fn new_commits(probe: &Probe<'_>) -> Option<String> {
    let project = &probe.app.project;
    let own = format!("refs/heads/{}", project.branch()?);
    let format = "--format=%(upstream:remotename) %(upstream:remoteref) %(upstream:short)";
    let upstream = wont_git::query(&project.root, &["for-each-ref", format, &own])?;
    let [remote, reference, name] = upstream.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };

    let objects = probe.app.folders.fetched_objects(&project.id);
    let theirs = project.worktree.as_ref()?.repository.join("objects");
    let ask = |args: &[&str]| {
        probe.output(
            wont_git::command(&project.root).env("GIT_OBJECT_DIRECTORY", &objects).args(args),
        )
    };
    // Made afresh, since the repository may have dropped what an earlier fetch built on.
    files::remove_folder(&objects).ok()?;
    fs::create_dir_all(objects.join("info")).ok()?;
    fs::write(objects.join("info/alternates"), theirs.as_os_str().as_encoded_bytes()).ok()?;

    let listing = ask(&["ls-remote", "--upload-pack=git-upload-pack", "--", remote, reference])?;
    let tip = listing.lines().find_map(|line| line.strip_suffix(reference)?.strip_suffix('\t'))?;
    let range = format!("HEAD..{tip}");
    let subjects = || ask(&["log", "--no-show-signature", "--format=%s", &range, "--"]);
    let fetch = [
        "fetch",
        "--quiet",
        "--upload-pack=git-upload-pack",
        "--refmap=",
        "--no-write-fetch-head",
        "--no-tags",
        "--no-prune",
        "--no-auto-gc",
        "--no-write-commit-graph",
        "--no-recurse-submodules",
        "--",
        remote,
        reference,
    ];
    let subjects = subjects().or_else(|| ask(&fetch).and_then(|_| subjects()));
    files::remove_folder(&objects).or_log("delete what the check for new commits fetched");
    let Some(subjects) = subjects else { return Some(format!("{name} has new commits.")) };
    let latest = excerpt(&redact(subjects.lines().next()?), 72);
    Some(format!(
        "{name} has {}; the latest is \"{latest}\".",
        count(subjects.lines().count(), "new commit")
    ))
}
