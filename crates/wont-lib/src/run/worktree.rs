//! The worktree and branch of one run.

use std::path::PathBuf;
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result};
use serde::Serialize;
use wont_core::secrets::redact;
use wont_git::{ChangedFile, FileState};
use wont_guards::loses_work::can_be_made_again;
use wont_store::files;

use crate::app::App;

/// Git has no helper for this scheme, so a push to it fails at once and says why.
const DEAD_END: &str = "wont-run-never-pushes://";

pub struct Worktree {
    pub folder: PathBuf,
    pub branch: String,
    checkout: PathBuf,
    /// The folder of the worktree that matches the one that the user is in.
    pub start: PathBuf,
    base: String,
}

/// What a run left. All is empty when it left nothing, and so was cleared away.
#[derive(Default, Serialize)]
pub struct Work {
    pub branch: Option<String>,
    pub worktree: Option<PathBuf>,
    /// The commit that the branch began at.
    pub base: Option<String>,
    /// Oldest first.
    pub commits: Vec<String>,
    pub uncommitted: Vec<String>,
}

impl Worktree {
    pub fn add(app: &App, task: &str) -> Result<Self> {
        let checkout = app.project.root.clone();
        let base = wont_git::query(&checkout, &["rev-parse", "--verify", "--short=12", "HEAD"])
            .context("`wont run` needs a git repository with a commit; change to one")?;
        let parent = app.folders.runs().join(app.project.name());
        fs::create_dir_all(&parent).map_err(files::at("create", &parent))?;
        let name = name(app, task);
        // Making the folder claims its name, against another run in the same second.
        let claim = |number: u32| {
            let name = if number == 1 { name.clone() } else { format!("{name}-{number}") };
            match fs::create_dir(parent.join(&name)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => None,
                made => Some(made.map(|()| name).map_err(files::at("write to", &parent))),
            }
        };
        let name = (1..u32::MAX).find_map(claim).context("no name is free")??;
        let (folder, branch) = (files::resolve(&parent.join(&name)), format!("wont/{name}"));

        let mut add = wont_git::unguarded(&checkout);
        add.args(["worktree", "add", "--quiet", "-b", &branch]).arg(&folder).arg(base.trim());
        wont_git::run(&mut add).inspect_err(|_| drop(fs::remove_dir(&folder)))?;
        let inside = files::resolve(&app.cwd).strip_prefix(&checkout).map(|it| folder.join(it));
        let start = inside.ok().filter(|it| it.is_dir()).unwrap_or_else(|| folder.clone());
        Ok(Self { folder, branch, checkout, start, base: base.trim().to_owned() })
    }

    /// Starts the client in the worktree, and tells the hook and git to keep it there.
    pub fn confine(&self, app: &App, client: &mut Command) {
        client.current_dir(&self.start).env("PWD", &self.start).env("WONT_CONFINE", &self.folder);
        // Started from a git hook, the client would otherwise commit in the user's checkout.
        for (name, _) in
            wont_git::command(&self.folder).get_envs().filter(|(_, value)| value.is_none())
        {
            client.env_remove(name);
        }
        client.env("GIT_TERMINAL_PROMPT", "0");

        // The hook cannot see a push inside a script. Only the project's own remotes are cut off,
        // so that its tests can still push to repositories of their own.
        let remotes = self.query(&["config", "--get-regexp", r"^remote\..*\.(push)?url$"]);
        let remotes: Vec<_> =
            remotes.iter().flat_map(|it| it.lines()).filter_map(|it| it.split_once(' ')).collect();
        let is_fetched = |url| remotes.iter().any(|(key, it)| key.ends_with(".url") && *it == url);
        let mut count =
            app.system.variable("GIT_CONFIG_COUNT").and_then(|it| it.parse().ok()).unwrap_or(0);
        for &(_, url) in &remotes {
            // Git applies `pushInsteadOf` to no address that was given for pushing alone.
            let rewrite = if is_fetched(url) { "pushInsteadOf" } else { "insteadOf" };
            client.env(format!("GIT_CONFIG_KEY_{count}"), format!("url.{DEAD_END}.{rewrite}"));
            client.env(format!("GIT_CONFIG_VALUE_{count}"), url);
            count += 1;
        }
        client.env("GIT_CONFIG_COUNT", count.to_string());
    }

    /// Says what the run left, and clears away one that is known to have left nothing.
    pub fn close(self) -> Work {
        // This ends in `HEAD`, since the agent may have committed on another branch, or on none.
        let range = format!("{}..", self.base);
        let log = wont_git::log(&self.folder, &["--reverse", &range, &self.branch, "--"]);
        let status = wont_git::status_with_ignored(&self.folder);
        let uncommitted: Vec<String> = status.iter().flatten().filter_map(unsaved_path).collect();
        let is_untouched =
            log.as_ref().is_ok_and(Vec::is_empty) && status.is_ok() && uncommitted.is_empty();
        if is_untouched && self.remove().is_ok() {
            return Work::default();
        }
        Work {
            commits: log
                .iter()
                .flatten()
                .map(|commit| format!("{} {}", commit.short_id, redact(&commit.subject)))
                .collect(),
            uncommitted,
            branch: Some(self.branch),
            worktree: Some(self.folder),
            base: Some(self.base),
        }
    }

    fn remove(&self) -> io::Result<String> {
        wont_git::run(
            wont_git::command(&self.checkout).args(["worktree", "remove"]).arg(&self.folder),
        )?;
        wont_git::run(wont_git::command(&self.checkout).args(["branch", "-D", &self.branch]))
    }

    fn query(&self, args: &[&str]) -> Option<String> {
        wont_git::query(&self.folder, args)
    }
}

/// Git removes a worktree with all its ignored files, of which one may be what the task asked for.
fn unsaved_path(ChangedFile { path, state }: &ChangedFile) -> Option<String> {
    let is_disposable =
        *state == FileState::Ignored && can_be_made_again(path.as_ref(), !path.ends_with('/'));
    (!is_disposable).then(|| path.to_owned())
}

/// The time and the task's first words.
fn name(app: &App, task: &str) -> String {
    let task = redact(task).to_lowercase();
    let words = task.split(|it: char| !it.is_ascii_alphanumeric());
    let words = words.filter(|word| (1..=20).contains(&word.len())).take(4);
    let time = app.now().to_zoned_datetime(app.time_zone()).strftime("%Y%m%d-%H%M%S");
    words.fold(time.to_string(), |name, word| format!("{name}-{word}"))
}
