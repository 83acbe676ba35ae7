//! The programs that a repository's own config would have git run, and the options that switch them off.
//!
//! A repository can come from anywhere, such as an archive. What the user's global config names is the user's own.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::process::{ask, decode, unguarded};
use crate::worktree::Worktree;

/// Settings with a fixed name, which cost nothing to override on every call.
const ALWAYS: [&str; 7] = [
    // Before git 2.35, `false` would be taken for the name of a program.
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "log.showSignature=false",
    "protocol.ext.allow=never",
    "maintenance.auto=false",
    "gc.auto=0",
    // Else `git diff` writes the index, whatever `GIT_OPTIONAL_LOCKS` says.
    "diff.autoRefreshIndex=false",
];

/// The section and the last part of each other key that names a program, and the value that runs none of the
/// repository's. What stands between the two is the repository's choice, so git must list these keys first.
const NAMED: [(&str, &str, &str); 14] = [
    ("filter", "clean", ""),
    ("filter", "smudge", ""),
    ("filter", "process", ""),
    ("filter", "required", "false"),
    ("lfs", "clean", ""),
    ("diff", "textconv", ""),
    ("diff", "command", ""),
    ("diff", "external", ""),
    ("gpg", "program", ""),
    ("credential", "helper", ""),
    ("core", "sshcommand", "ssh"),
    ("core", "askpass", ""),
    ("core", "alternaterefscommand", "true"),
    ("remote", "vcs", ""),
];

pub(crate) fn switch_off(git: &mut Command, folder: &Path) {
    git.arg("--no-pager");
    for setting in ALWAYS {
        git.args(["-c", setting]);
    }
    // The first `core.gitProxy` wins, so only the variable can override it.
    if std::env::var_os("GIT_PROXY_COMMAND").is_none() {
        git.env("GIT_PROXY_COMMAND", "");
    }
    if !may_name_programs(folder) {
        return;
    }
    let Some(keys) = own_keys(folder) else {
        // With its programs unknown, git must not open the repository at all.
        git.arg("--git-dir=/dev/null");
        return;
    };
    for key in keys {
        let (section, name) = (key.split('.').next(), key.rsplit('.').next());
        let Some(at) = NAMED.iter().position(|it| (Some(it.0), Some(it.1)) == (section, name))
        else {
            continue;
        };
        // `-c` would cut a key at its first `=`.
        if key.contains('=') {
            let variable = format!("WONT_GIT_VALUE_{at}");
            git.arg(format!("--config-env={key}={variable}")).env(variable, NAMED[at].2);
        } else {
            git.args(["-c", &format!("{key}={}", NAMED[at].2)]);
        }
    }
}

/// Whether the config is worth a question to git. Most have none of the words.
fn may_name_programs(folder: &Path) -> bool {
    let Ok(folder) = dunce::canonicalize(folder) else { return false };
    for above in folder.ancestors() {
        if let Some(worktree) = Worktree::at(above) {
            let files =
                [worktree.repository.join("config"), worktree.git_folder.join("config.worktree")];
            return files.iter().filter_map(|file| fs::read(file).ok()).any(|config| {
                let config = decode(&config).to_ascii_lowercase();
                config.contains("include") || NAMED.iter().any(|(_, name, _)| config.contains(name))
            });
        }
        // Git may take this for a bare repository, or find one that we cannot read.
        if above.join("HEAD").exists() || above.join(".git").exists() {
            return true;
        }
    }
    false
}

/// The keys that the repository sets, in its config or in a file that this includes.
fn own_keys(folder: &Path) -> Option<Vec<String>> {
    let mut git = unguarded(folder);
    git.args(["config", "--list", "--show-scope", "--name-only", "-z"]);
    // A key that is not UTF-8 could not be named again.
    let listing = String::from_utf8(ask(&mut git).ok()?).ok()?;
    let fields: Vec<&str> = listing.split_terminator('\0').collect();
    let own =
        fields.as_chunks().0.iter().filter(|[scope, _]| matches!(*scope, "local" | "worktree"));
    Some(own.map(|[_, key]| (*key).to_owned()).collect())
}
