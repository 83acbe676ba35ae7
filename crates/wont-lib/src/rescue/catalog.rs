//! The files that have copies, as they stand now.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use wont_store::copies::{Content, Copies, Gap, Harm, History, State, Verdict, Version};
use wont_store::files;
use wont_store::log::OrLog;

use crate::app::App;
use crate::copies::disk::{self, Copier};
use crate::copies::scan::Scan;

const SCAN_TIME: Duration = Duration::from_secs(60);

pub(super) struct Catalog {
    stores: Vec<(Copies, State)>,
    /// The folders of this worktree that have no copies.
    pub gaps: Vec<(String, Gap)>,
}

pub(super) struct File<'a> {
    pub copies: &'a Copies,
    pub state: &'a State,
    pub root: &'a Path,
    pub path: &'a str,
    pub history: &'a History,
}

impl Catalog {
    /// It needs no right to write, which the agent's sandbox withholds, and no room on the disk.
    pub fn read(app: &App) -> Result<Self> {
        let _step = app.step("Looking at unsaved work");
        let mut gaps = Vec::new();
        // A folder that is no project must not get copies because a rescue was run there.
        let is_known = app.project.worktree.is_some() || !app.copies().state().worktrees.is_empty();
        if is_known
            && let Some(Some(mut scan)) = Scan::begin(app, SCAN_TIME).or_log("copy unsaved work")
        {
            scan.copy("").and_then(|()| scan.judge(None)).or_log("copy unsaved work");
            gaps = scan.gaps;
        }
        Ok(Self { gaps, ..Self::as_stored(app) })
    }

    /// Without making any copy.
    pub fn as_stored(app: &App) -> Self {
        let with_state = |copies: Copies| {
            let mut state = copies.state();
            add_what_is_gone(app, &copies, &mut state);
            (copies, state)
        };
        let stores = Copies::all(&app.folders).into_iter().map(with_state).collect();
        Self { stores, gaps: Vec::new() }
    }

    /// The files of this project, in all of its worktrees. Its folder may have been another project by Wont's
    /// reckoning, before `.git` was deleted.
    pub fn own(&self, app: &App) -> Vec<File<'_>> {
        self.files(
            |copies, root| copies.project() == app.project.id || root == app.project.root,
            None,
        )
    }

    /// The files at or under a path. Those of another project must be asked for by a path in that project.
    pub fn under(&self, app: &App, target: &Path) -> Vec<File<'_>> {
        let own_root = &app.project.root;
        let is_foreign = app.project.worktree.is_none() || !target.starts_with(own_root);
        let is_wanted = |copies: &Copies, root: &Path| {
            let is_own = copies.project() == app.project.id || root == own_root;
            let is_named =
                root == target || (target.starts_with(root) && !own_root.starts_with(root));
            (is_own && target.starts_with(root)) || (is_foreign && is_named)
        };
        self.files(is_wanted, Some(target))
    }

    /// Of two records of one file, the later counts, unless only the earlier has something to put back.
    fn files(
        &self,
        is_wanted: impl Fn(&Copies, &Path) -> bool,
        under: Option<&Path>,
    ) -> Vec<File<'_>> {
        let rank = |file: &File<'_>| {
            (file.history.open_harm().is_some(), file.history.0.last().map(|last| last.noticed))
        };
        let mut files = BTreeMap::new();
        for (copies, state) in &self.stores {
            for (root, histories) in
                state.worktrees.iter().filter(|(root, _)| is_wanted(copies, root))
            {
                for (path, history) in histories {
                    let file = File { copies, state, root, path, history };
                    let absolute = file.absolute();
                    if under.is_none_or(|under| absolute.starts_with(under))
                        && files.get(&absolute).is_none_or(|other| rank(other) < rank(&file))
                    {
                        files.insert(absolute, file);
                    }
                }
            }
        }
        files.into_values().collect()
    }
}

/// No scan reaches a worktree that is gone, and none is recorded on a full disk.
fn add_what_is_gone(app: &App, copies: &Copies, state: &mut State) {
    for (root, histories) in &mut state.worktrees {
        let copier = Copier::new(app, copies, root, "");
        for (path, history) in histories {
            if history.unsaved().is_some() && disk::find(&root.join(path)).is_none() {
                history.0.push(copier.gone(path));
            }
            if let Some(last) = history.0.last_mut()
                && last.content == Content::Gone
                && last.verdict.is_none()
            {
                last.verdict = Some(Verdict { harm: Some(Harm::Deleted), ..Verdict::default() });
            }
        }
    }
}

/// The path as a scan would have recorded it. A link that it ends in is the file itself.
pub(super) fn locate(app: &App, path: &Path) -> PathBuf {
    let path = wont_shell::normalize(app.cwd.join(path));
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => files::resolve(folder).join(name),
        _ => path,
    }
}

impl<'a> File<'a> {
    pub fn absolute(&self) -> PathBuf {
        self.root.join(self.path)
    }

    /// As a command in the current folder names it.
    pub fn name(&self, app: &App) -> String {
        let file = self.absolute();
        file.strip_prefix(files::resolve(&app.cwd)).unwrap_or(&file).to_string_lossy().into_owned()
    }

    /// The last copy before the harm that is still to be made good.
    pub fn before_harm(&self) -> Option<&'a Version> {
        self.history.copy_before(self.history.open_harm()?)
    }

    /// Whether the file on the disk is this version.
    pub fn holds(&self, version: &Version) -> bool {
        let file = self.absolute();
        disk::find(&file).is_some_and(|found| {
            (found.len(), found.is_symlink()) == (version.size, version.is_link)
                && (version.is_link || disk::mode_of(&found) == version.mode)
                && disk::bytes_of(&file, &found)
                    .is_ok_and(|bytes| Some(&*Content::id_of(&bytes)) == version.content.id())
        })
    }
}
