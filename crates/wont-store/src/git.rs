//! Finding a worktree without starting git, and starting it where that is not enough.

mod programs;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use jiff::Timestamp;

use crate::files::{self, decode, resolve};

#[derive(Clone, Debug, PartialEq)]
pub struct Worktree {
    pub root: PathBuf,
    /// The git folder that all worktrees of one repository share.
    pub repository: PathBuf,
    pub(crate) git_folder: PathBuf,
}

impl Worktree {
    /// The innermost worktree that holds a path whose links are resolved.
    pub fn holding(path: &Path) -> Option<Self> {
        path.ancestors().find_map(Self::at)
    }

    fn at(root: &Path) -> Option<Self> {
        let marker = root.join(".git");
        if fs::metadata(&marker).ok()?.is_dir() {
            // Git passes over a folder that lacks these, and takes the repository above.
            ["HEAD", "objects"]
                .iter()
                .try_for_each(|name| fs::metadata(marker.join(name)).ok().map(drop))?;
            return Some(Self {
                root: root.to_owned(),
                repository: marker.clone(),
                git_folder: marker,
            });
        }
        let git_folder =
            root.join(fs::read_to_string(marker).ok()?.strip_prefix("gitdir:")?.trim());
        let shared = fs::read_to_string(git_folder.join("commondir")).unwrap_or_default();
        Some(Self {
            root: root.to_owned(),
            repository: resolve(&git_folder.join(shared.trim())),
            git_folder,
        })
    }

    /// The root of the repository's first worktree.
    pub fn main_root(&self) -> &Path {
        self.repository.parent().filter(|_| self.repository.ends_with(".git")).unwrap_or(&self.root)
    }

    /// Whether any of these references may have moved since a time, told without starting git.
    pub fn may_have_moved(&self, references: &[String], since: Timestamp) -> bool {
        let stores =
            references.iter().map(String::as_str).chain(["packed-refs", "reftable/tables.list"]);
        let mut times = stores.filter_map(|name| fs::metadata(self.repository.join(name)).ok());
        times.any(|store| (files::modified(&store) / 1_000_000_000) as i64 >= since.as_second())
    }

    /// `None` when HEAD is detached.
    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.git_folder.join("HEAD")).ok()?;
        match head.trim().strip_prefix("ref: refs/heads/")? {
            // A repository that keeps its references in a table leaves this in the file.
            ".invalid" => {
                Some(query(&self.root, &["symbolic-ref", "--short", "HEAD"])?.trim().to_owned())
            }
            name => Some(name.to_owned()),
        }
    }
}

/// The output of a read-only command, or `None` if it fails.
pub fn query(folder: &Path, args: &[&str]) -> Option<String> {
    answer(folder, args).ok()
}

/// As [`query`], with git's own words where it fails.
pub fn answer(folder: &Path, args: &[&str]) -> io::Result<String> {
    let mut git = command(folder);
    // Older versions of git would fetch what a partial clone lacks.
    git.env("GIT_ALLOW_PROTOCOL", "");
    let mut args = args.iter().copied();
    let mut is_value = false;
    for word in args.by_ref() {
        git.arg(word);
        if !is_value && !word.starts_with('-') {
            git.args(safe_options(word));
            break;
        }
        is_value = word == "-c";
    }
    run(git.args(args))
}

/// What no setting can say for a subcommand. To look into a submodule, git would start itself there under that
/// repository's config, so a caller that cares asks about the submodule itself.
fn safe_options(subcommand: &str) -> &'static [&'static str] {
    match subcommand {
        "status" => &["--ignore-submodules=dirty"],
        "diff" => {
            &["--ignore-submodules=dirty", "--submodule=short", "--no-ext-diff", "--no-textconv"]
        }
        "log" | "show" => &["--no-ext-diff", "--no-textconv"],
        "blame" | "grep" => &["--no-textconv"],
        _ => &[],
    }
}

/// Git in a user's repository. It runs no program that the repository names, and writes no index unasked.
pub fn command(folder: &Path) -> Command {
    let mut git = unguarded(folder);
    programs::switch_off(&mut git, folder);
    git
}

/// Git as the user would run it, hooks and filters included. It is for a checkout that they asked for, never for a
/// question. It ignores the repository that the caller's environment points to.
pub fn unguarded(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).stdin(Stdio::null());
    for name in [
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_COMMON_DIR",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
    ] {
        git.env_remove(name);
    }
    // A status must never hold the index against the user's own git, nor a query go to the network.
    git.env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_TERMINAL_PROMPT", "0");
    git
}

/// Git in a repository of Wont's own, free of the user's settings: no signing, hooks or rewriting
/// of line ends.
pub fn isolated(folder: &Path) -> Command {
    let mut git = unguarded(folder);
    // Left to look for it, git would pass over a damaged one and take the home folder's.
    git.env("GIT_DIR", ".git");
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    for setting in [
        "user.name=Wont",
        "user.email=wont@localhost",
        "core.excludesFile=",
        "gc.autoDetach=false",
        "maintenance.autoDetach=false",
    ] {
        git.args(["-c", setting]);
    }
    git
}

/// Runs git to its end. The error carries git's own words.
pub fn run(git: &mut Command) -> io::Result<String> {
    let output = git
        .output()
        .map_err(|error| io::Error::new(error.kind(), format!("cannot start git: {error}")))?;
    if output.status.success() {
        return Ok(decode(&output.stdout));
    }
    Err(failure(&output.stderr))
}

pub(crate) fn failure(errors: &[u8]) -> io::Error {
    io::Error::other(format!("git failed: {}", decode(errors).trim()))
}
