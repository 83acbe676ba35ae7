//! Command lines are only ever text here: none is run.

mod commands;
mod files;
mod git;
#[cfg(unix)]
mod grammar;
mod limits;
mod paths;
mod patterns;
mod powershell;

use std::path::{Path, PathBuf};

use wont_shell::{FileKind, Host, Script, analyze, unknown};

const FILES: &[&str] =
    &["/p/a.js", "/p/b.js", "/p/.env", "/p/src/c.ts", "/p/app/[id]/page.tsx", "/home/u/notes.txt"];

/// A machine that holds [`FILES`], with a project at `/p`.
struct Machine;

impl Host for Machine {
    fn home(&self) -> Option<&Path> {
        Some(Path::new("/home/u"))
    }

    fn variable(&self, name: &str) -> Option<String> {
        Some(if name == "TOKEN" { "from-outside" } else { "" }.into())
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        Some(match FILES.iter().map(Path::new).find(|file| file.starts_with(path)) {
            Some(file) if file == path => FileKind::File,
            Some(_) => FileKind::Folder,
            None => FileKind::Missing,
        })
    }

    fn list(&self, folder: &Path) -> Option<Vec<String>> {
        let below = FILES
            .iter()
            .filter_map(|file| Path::new(file).strip_prefix(folder).ok()?.iter().next());
        let names: std::collections::BTreeSet<String> =
            below.map(|name| name.to_string_lossy().into()).collect();
        Some(names.into_iter().collect())
    }

    fn read(&self, file: &Path) -> Option<String> {
        (self.kind(file)? == FileKind::File).then(|| "on disk\n".into())
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn worktree(&self, path: &Path) -> Option<PathBuf> {
        path.starts_with("/p").then(|| "/p".into())
    }
}

#[track_caller]
fn script(line: &str) -> Script {
    analyze(line, Path::new("/p"), &Machine).unwrap_or_else(|error| panic!("{line}: {error}"))
}

fn shown(path: &Path) -> String {
    unknown::display(&path.to_string_lossy()).replace('\\', "/")
}
