//! The folders that the user keeps out of history.

mod reach;

use std::path::{Path, PathBuf};

use wont_core::event::{Event, EventKind, ToolCall};
use wont_core::text::slashed;
use wont_git::Worktree;

use self::reach::Reach;
use crate::files::resolve;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

#[derive(Debug, Default)]
pub struct Exclusions {
    home: PathBuf,
    /// Absolute, with links resolved.
    patterns: Vec<PathBuf>,
    /// A sentence for each entry that can match nothing.
    pub faults: Vec<String>,
}

impl Exclusions {
    /// An entry is a folder, from the home folder unless it is absolute. It may hold wildcards, and
    /// start with `~` or a variable.
    pub fn new(entries: &[String], home: &Path, variable: impl Fn(&str) -> Option<String>) -> Self {
        let mut exclusions = Self { home: home.to_owned(), ..Self::default() };
        for entry in entries {
            let fault = match expand(entry.trim(), home, &variable) {
                Ok(pattern) => {
                    let fault = why_dead(&pattern);
                    exclusions.patterns.push(pattern);
                    fault
                }
                Err(fault) => Some(fault),
            };
            let sentence =
                |cause| format!("`exclude` has `{entry}`, which excludes nothing: {cause}.");
            exclusions.faults.extend(fault.map(sentence));
        }
        exclusions
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Whether the folder is excluded, or lies in a worktree of a repository that is.
    pub fn has_folder(&self, folder: &Path) -> bool {
        if self.is_empty() {
            return false;
        }
        let folder = resolve(folder);
        self.matches(&folder)
            || Worktree::holding(&folder).is_some_and(|worktree| {
                let inside = folder.strip_prefix(&worktree.root).unwrap_or(Path::new(""));
                self.matches(&worktree.repository)
                    || self.matches(&worktree.main_root().join(inside))
            })
    }

    /// Whether the event is a call that reads, writes or runs in an excluded folder, wherever it is made.
    pub fn is_reached_by(&self, event: &Event) -> bool {
        match &event.kind {
            _ if self.is_empty() => false,
            EventKind::Before { call } => self.is_named_in(call, &event.cwd, ""),
            EventKind::After { call, result } => self.is_named_in(call, &event.cwd, &result.output),
            EventKind::BatchEnd { rejected } => {
                rejected.iter().any(|(call, _)| self.is_named_in(call, &event.cwd, ""))
            }
            _ => false,
        }
    }

    fn is_named_in(&self, call: &ToolCall, cwd: &Path, output: &str) -> bool {
        let reach = Reach::of(call, cwd, &self.home);
        reach.paths.iter().any(|path| self.has_folder(path))
            || reach.searched.iter().any(|folder| self.is_found_under(&resolve(folder), output))
    }

    /// Whether a search of the folder may have shown something of an excluded one beneath it.
    fn is_found_under(&self, folder: &Path, output: &str) -> bool {
        for pattern in &self.patterns {
            if let Ok(rest) = pattern.strip_prefix(folder)
                && let Some(next) = rest.iter().next().and_then(|name| name.to_str())
                && (next.contains(WILDCARDS) || output.contains(next))
            {
                return true;
            }
        }
        false
    }

    fn matches(&self, path: &Path) -> bool {
        self.patterns.iter().any(|pattern| {
            let glob = slashed(pattern);
            // `clients/**` is meant to take in `clients` itself.
            let glob = glob.strip_suffix("/**").unwrap_or(&glob);
            path.starts_with(pattern)
                || path.ancestors().any(|above| fast_glob::glob_match(glob, slashed(above)))
        })
    }
}

fn expand(
    entry: &str,
    home: &Path,
    variable: &impl Fn(&str) -> Option<String>,
) -> Result<PathBuf, String> {
    if entry.is_empty() {
        return Err("it is empty".to_owned());
    }
    let mut path = home.to_owned();
    // A pattern that starts with `**` is meant for anywhere.
    if entry.starts_with(['/', '\\']) || entry.starts_with("**") {
        path.push(std::path::MAIN_SEPARATOR_STR);
    }
    for (index, part) in entry.split(std::path::is_separator).enumerate() {
        let name = part.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
        match name.or_else(|| part.strip_prefix('%')?.strip_suffix('%')) {
            Some("HOME" | "USERPROFILE") => path = home.to_owned(),
            Some(name) => path.push(
                variable(name)
                    .ok_or_else(|| format!("{name} is not set here; write the folder out"))?,
            ),
            None if index == 0 && part == "~" => {}
            None if index == 0 && part.ends_with(':') => path.push(format!("{part}\\")),
            None => path.push(part),
        }
    }
    Ok(resolve(&wont_shell::normalize(&path)))
}

fn why_dead(pattern: &Path) -> Option<String> {
    let text = slashed(pattern);
    let fixed =
        pattern.ancestors().find(|above| above.exists() || !slashed(above).contains(WILDCARDS))?;
    if pattern.is_dir() {
        None
    } else if [('[', ']'), ('{', '}')]
        .iter()
        .any(|(open, close)| text.matches(*open).count() != text.matches(*close).count())
    {
        Some("a bracket is never closed".to_owned())
    } else if fixed.is_dir() {
        None
    } else {
        Some(format!("there is no folder {}", fixed.display()))
    }
}
