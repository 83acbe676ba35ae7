//! The paths that a call reads, writes or runs in.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use wont_core::event::{ToolAction, ToolCall};
use wont_git::Worktree;
use wont_shell::{Command, FileKind, Host, absolute, analyze, expand_glob, listed};

use crate::files::resolve;

/// Programs that go through all that a folder holds, and those that do so with `-r`.
const SEARCHERS: &str = "rg ag ack find fd tree du tar";
const RECURSIVE: &str = "grep egrep fgrep ls diff zip";

#[derive(Default)]
pub(super) struct Reach {
    pub paths: BTreeSet<PathBuf>,
    /// The folders that it goes through to any depth.
    pub searched: Vec<PathBuf>,
}

impl Reach {
    pub fn of(call: &ToolCall, cwd: &Path, home: &Path) -> Self {
        let (mut reach, disk) = (Self::default(), Disk { home });
        match &call.action {
            ToolAction::Read { path } => reach.paths.extend([path.clone()]),
            ToolAction::Change { files } => {
                reach.paths.extend(files.iter().map(|file| file.path.clone()))
            }
            ToolAction::Run { command } => reach.add_line(command, cwd, &disk),
            ToolAction::Other { input } => {
                reach.add_mentioned(input, cwd, home);
                let arguments: serde_json::Value = serde_json::from_str(input).unwrap_or_default();
                if arguments["pattern"].is_string() {
                    reach.searched.push(absolute(cwd, arguments["path"].as_str().unwrap_or(".")));
                }
            }
            ToolAction::Own { .. } => {}
        }
        reach
    }

    fn add_line(&mut self, line: &str, cwd: &Path, disk: &Disk<'_>) {
        // The line may be PowerShell's, or hold code that opens a path.
        self.add_mentioned(line, cwd, disk.home);
        let Ok(script) = analyze(line, cwd, disk) else { return };
        self.paths.extend(script.reads);
        self.paths.extend(script.changes.into_iter().map(|change| change.path));
        for command in script.commands.iter().filter(|command| command.remote.is_none()) {
            self.add_command(command, disk);
        }
    }

    fn add_command(&mut self, command: &Command, disk: &Disk<'_>) {
        let (invocation, cwd) = (&command.invocation, &command.cwd);
        let mut named = Vec::new();
        for argument in &invocation.args {
            self.add_mentioned(argument, cwd, disk.home);
            let path = absolute(cwd, argument);
            // The file may be gone by now, so only the part up to the last wildcard must exist.
            let is_glob = |part: &&Path| {
                part.file_name()
                    .is_some_and(|name| name.to_string_lossy().contains(['*', '?', '[']))
            };
            if let Some(glob) = path.ancestors().find(is_glob) {
                let rest = path.strip_prefix(glob).unwrap_or(Path::new(""));
                for found in expand_glob(glob, disk).unwrap_or_default() {
                    named.push(found.iter().chain(rest).collect());
                }
            } else if path.exists() {
                named.push(path);
            }
        }
        let program = invocation.program.as_str();
        if listed(SEARCHERS, program)
            || (listed(RECURSIVE, program) && invocation.has_flag("-r -R --recursive"))
        {
            if named.is_empty() {
                self.searched.push(cwd.clone());
            }
            self.searched.extend(named.iter().cloned());
        }
        self.paths.extend(named);
        self.paths.insert(cwd.clone());
        self.paths.extend(command.stdin_file.clone());
        self.paths.extend(command.program_file.clone());
    }

    /// The paths within a text that no shell reads: code, JSON, or an option with its value.
    fn add_mentioned(&mut self, text: &str, cwd: &Path, home: &Path) {
        let words =
            text.split(|letter: char| letter.is_whitespace() || "\"'=;&|()<>".contains(letter));
        for word in words.filter(|word| word.contains('/')) {
            let in_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|it| word.strip_prefix(it));
            self.paths.insert(in_home.map_or_else(|| absolute(cwd, word), |rest| home.join(rest)));
        }
    }
}

/// The names on this machine, which is all that placing a command's paths takes.
struct Disk<'a> {
    home: &'a Path,
}

impl Host for Disk<'_> {
    fn home(&self) -> Option<&Path> {
        Some(self.home)
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        let Ok(metadata) = fs::symlink_metadata(path) else { return Some(FileKind::Missing) };
        Some(if metadata.is_dir() {
            FileKind::Folder
        } else if metadata.is_symlink() {
            FileKind::Link
        } else {
            FileKind::File
        })
    }

    fn list(&self, folder: &Path) -> Option<Vec<String>> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.filter_map(|it| it.file_name().into_string().ok()).collect();
        names.sort_unstable();
        Some(names)
    }

    fn read(&self, _: &Path) -> Option<String> {
        None
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        resolve(path)
    }

    fn worktree(&self, path: &Path) -> Option<PathBuf> {
        Some(Worktree::holding(path)?.root)
    }
}
