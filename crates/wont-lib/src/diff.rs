//! `wont check --diff`: holds what a branch changes to the rules on content, whoever wrote it.

use anyhow::{Context, Result};
use serde::Serialize;
use wont_core::event::{Edit, EventKind, FileEdit, Prior, ToolAction, ToolCall};
use wont_core::judge::{EventAnalysis, Finding, Verdict, judge};
use wont_core::note::Card;
use wont_core::rule::{Check, Trigger};
use wont_core::spec::Action;
use wont_guards::Guards;
use wont_shell::Host;

use crate::app::App;
use crate::live::LiveWorld;

#[derive(Serialize)]
pub struct DiffReport {
    pub passes: bool,
    pub files: usize,
    pub findings: Vec<Objection>,
    /// Too large to read.
    pub unchecked: Vec<String>,
}

#[derive(Serialize)]
pub struct Objection {
    pub path: String,
    pub id: String,
    pub action: Action,
    pub text: String,
    pub detail: String,
}

/// A file that the branch adds or changes.
struct Changed {
    path: String,
    /// Git's name for what it held before, under any name.
    earlier: Option<String>,
    is_renamed: bool,
}

pub fn check(app: &App, base: &str) -> Result<DiffReport> {
    let root = &app.project.root;
    let world = LiveWorld::new(app);
    let (book, mutes) = (app.notes.rules(), app.notes.mutes().in_session(""));
    let changed = changed_files(app, base)?;
    let (mut files, mut findings, mut unchecked) = (changed.len(), Vec::new(), Vec::new());
    for Changed { path, earlier, is_renamed } in changed {
        let Some(text) = world.read(&root.join(&path)) else {
            unchecked.push(path);
            continue;
        };
        let prior = earlier
            .map(|blob| wont_git::run(wont_git::command(root).args(["cat-file", "blob", &blob])));
        let prior = prior.transpose()?.map_or(Prior::Absent, Prior::Text);
        // Git may not refresh the index, so it also lists files that were only touched.
        if !is_renamed && matches!(&prior, Prior::Text(old) if old.lines().eq(text.lines())) {
            files -= 1;
            continue;
        }
        if text.contains('\0') {
            continue;
        }
        let files = vec![FileEdit { path: root.join(&path), edit: Edit::Write(text), prior }];
        let call = ToolCall {
            id: String::new(),
            tool: "Write".into(),
            action: ToolAction::Change { files },
        };
        let event = app.event("", EventKind::Before { call });
        for Verdict { card, finding } in
            judge(&book, &EventAnalysis::new(&event, &world, &Guards), is_about_content)
        {
            let Finding::Broken(mut breaches) = finding else { continue };
            breaches.retain(|breach| !mutes.silence(&card.id, Some(&breach.target)));
            findings.extend(breaches.into_iter().map(|breach| Objection {
                path: path.clone(),
                id: card.id.clone(),
                action: breach.action,
                text: card.summary.clone(),
                detail: breach.detail,
            }));
        }
    }
    let passes = findings.iter().all(|finding| finding.action == Action::Tell);
    Ok(DiffReport { passes, files, findings, unchecked })
}

/// A rule on which files the agent may touch, or on the order of its work, says nothing of a
/// finished change.
fn is_about_content(card: &Card) -> bool {
    card.rule.as_ref().is_some_and(|rule| {
        let reads_text = match rule.check {
            Some(check) => {
                matches!(check, Check::Secret | Check::SqlImmutable | Check::NoRowSecurity)
            }
            None => rule.pattern.is_some() || rule.unless.is_some(),
        };
        let is_on_files = rule.triggers.iter().any(|trigger| matches!(trigger, Trigger::Write(..)));
        card.is_active() && reads_text && is_on_files && rule.needs.is_empty()
    })
}

/// From where the branch left `base` to the worktree, so that what `base` has gained since does not
/// count.
fn changed_files(app: &App, base: &str) -> Result<Vec<Changed>> {
    let root =
        &app.project.worktree.as_ref().context("this folder is not in a git repository")?.root;
    let fork = wont_git::query(root, &["merge-base", "--end-of-options", base, "HEAD"]).with_context(|| {
        format!("`{base}` is not a commit that shares history with this branch; in a shallow clone, fetch the rest first")
    })?;
    let diff = [
        "diff",
        "--raw",
        "-z",
        "--no-abbrev",
        "--find-renames",
        "--diff-filter=d",
        fork.trim(),
        "--",
    ];
    let listing = wont_git::answer(root, &diff)?;
    let (mut fields, mut changed) = (listing.split_terminator('\0'), Vec::new());
    while let Some(entry) = fields.next() {
        let [old_mode, new_mode, blob, _, status] = entry.split(' ').collect::<Vec<_>>()[..] else {
            break;
        };
        let is_renamed = status.starts_with(['R', 'C']);
        let path = fields.nth(usize::from(is_renamed)).unwrap_or_default();
        // Links and submodules have no text.
        if new_mode.starts_with("100") {
            let earlier = old_mode.starts_with(":100").then(|| blob.to_owned());
            changed.push(Changed { path: path.to_owned(), earlier, is_renamed });
        }
    }
    Ok(changed)
}
