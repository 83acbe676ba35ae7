//! Sets git up for a user's repository, or for one of Wont's own.

use std::io;
use std::path::Path;
use std::process::Command;

use crate::process::{ask, decode, unguarded};
use crate::programs;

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
    Ok(decode(&ask(git.args(args))?))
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
