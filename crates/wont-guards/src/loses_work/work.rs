//! What a worktree holds that no commit does.

use std::path::{Path, PathBuf};

use wont_core::machine::Machine;
use wont_shell::{FileKind, listed};

use super::status::Status;
use super::unsaved::{State, Work};
use super::{Judge, Loss, disposable, enumerate, target_of};

/// How many entries of an untracked folder are looked at before it counts as work.
const MAX_VISITED: usize = 2_000;
/// How many are looked at in all, since build output that git does not ignore is searched for source.
const MAX_SEARCHED: usize = 50_000;
/// Files by which a tool marks a folder as its own.
const TOOL_MARKS: &str = "CACHEDIR.TAG pyvenv.cfg CMakeCache.txt project.assets.json Manifest.lock .rustc_info.json .ninja_log";
const MANIFESTS: &str = "package.json Cargo.toml pyproject.toml setup.py go.mod pom.xml build.gradle build.gradle.kts \
    composer.json Gemfile mix.exs pubspec.yaml deno.json";

pub type Wanted<'a> = &'a dyn Fn(&Path, State) -> bool;

impl Judge<'_> {
    /// Adds the files at or below `target` that the command at `index` wants, and that cannot be had again.
    pub(super) fn gather(
        &self,
        status: &Status,
        target: &Path,
        index: usize,
        wanted: Wanted,
        work: &mut Work,
    ) {
        let mut add = |path: PathBuf, state| {
            if self.state_at(index, &path, state).is_some_and(|now| wanted(&path, now)) {
                work.0.insert(path, state);
            }
        };
        let around =
            target.ancestors().skip(1).find_map(|folder| status.entries.get_key_value(folder));
        let below = status
            .entries
            .range(target.to_owned()..)
            .take_while(|(entry, _)| entry.starts_with(target));
        for (entry, &state) in around.into_iter().chain(below) {
            let start = if entry.starts_with(target) { entry } else { target };
            let mut pending = vec![start.to_owned()];
            let (mut visited, mut searched) = (0, 0);
            while let Some(path) = pending.pop() {
                searched += 1;
                let kind = self.machine.kind(&path);
                if self.is_disposable(&path, entry, &status.root, state, kind) {
                    continue;
                }
                visited += usize::from(kind != Some(FileKind::Folder));
                let is_open = kind == Some(FileKind::Folder)
                    && !state.is_tracked()
                    && visited < MAX_VISITED
                    && searched < MAX_SEARCHED;
                if let Some(names) = is_open.then(|| self.machine.list(&path)).flatten() {
                    pending.extend(names.into_iter().map(|name| path.join(name)));
                } else {
                    add(path, state);
                }
            }
        }
        // No name makes a leftover of what was moved there.
        for path in self.past.only_copies(target) {
            if let Some(state) = status.state_of(&path) {
                add(path, state);
            }
        }
    }

    /// `entry` is the path, or the folder around it, that git listed in this state.
    fn is_disposable(
        &self,
        path: &Path,
        entry: &Path,
        root: &Path,
        state: State,
        kind: Option<FileKind>,
    ) -> bool {
        let is_file = kind == Some(FileKind::File);
        if !matches!(kind, None | Some(FileKind::File | FileKind::Folder))
            || disposable::is_lock_file(path)
        {
            return true;
        }
        if state.is_tracked() {
            return false;
        }
        // A folder that holds tracked files is no build output, whatever its name.
        let base = entry.parent().filter(|parent| parent.starts_with(root)).unwrap_or(root);
        let from_entry = path.strip_prefix(base).unwrap_or(path);
        let from_root = path.strip_prefix(root).unwrap_or(path);
        if disposable::is_cache(if state == State::Ignored { from_root } else { from_entry }) {
            return true;
        }
        if !is_file {
            return (state == State::Ignored && disposable::is_ignored_output(from_root, false))
                || self.is_own(path)
                || self.belongs_to_a_tool(path);
        }
        let is_output = match state {
            State::Ignored if disposable::is_source(path) && !disposable::is_web_file(path) => {
                disposable::is_ignored_output(from_entry, true)
                    || disposable::is_generated(from_root)
            }
            State::Ignored => disposable::is_ignored_output(from_root, true),
            // Among source, data is written by hand too.
            _ if from_root.starts_with("src") && path.extension() == Some("json".as_ref()) => false,
            _ => {
                from_entry.parent().is_some_and(disposable::is_output)
                    && (!disposable::is_source(path) || self.is_built(path, base, root))
            }
        };
        disposable::is_leftover(path) || (is_output && !disposable::is_precious(path))
    }

    /// A tool also leaves its mark among the user's files, as after `cmake .` or `python -m venv .`.
    fn belongs_to_a_tool(&self, folder: &Path) -> bool {
        let is_marked = |mark| self.machine.kind(&folder.join(mark)) == Some(FileKind::File);
        let is_by_hand = |name: &String| {
            let file = Path::new(name);
            let is_configured =
                name == "Makefile" || [".cmake", ".h"].iter().any(|end| name.ends_with(end));
            (disposable::is_source(file) && !is_configured)
                || disposable::is_precious(file)
                || listed(MANIFESTS, name)
                || name == "src"
        };
        TOOL_MARKS.split(' ').any(is_marked)
            && !self.machine.list(folder).unwrap_or_default().iter().any(is_by_hand)
    }

    /// Whether a file that looks like source is what a build writes, in the place where a package's build writes it.
    fn is_built(&self, file: &Path, base: &Path, root: &Path) -> bool {
        let is_package = |folder: &Path| {
            let has = |name| self.machine.kind(&folder.join(name)) == Some(FileKind::File);
            folder == root || MANIFESTS.split_whitespace().any(has)
        };
        file.ancestors().skip(1).take_while(|folder| folder.starts_with(base)).any(|folder| {
            file.strip_prefix(folder).is_ok_and(disposable::is_build_product) && is_package(folder)
        })
    }

    /// The loss of some work, for which a yes holds only while the files stay as they are.
    pub(super) fn loss_of(&self, work: &Work, what: String, safer: &str) -> Option<Loss> {
        let paths: Vec<String> =
            work.0.keys().map(|path| path.to_string_lossy().into_owned()).collect();
        let contents = || work.0.keys().map(|path| self.content_of(path)).collect::<String>();
        (!paths.is_empty()).then(|| Loss::new(target_of(&paths), what, safer).at_stake(&contents()))
    }

    /// A text that changes with a file, or with the files in a folder.
    pub(super) fn content_of(&self, path: &Path) -> String {
        let files = files_in(path, self.machine);
        files
            .iter()
            .map(|file| format!("{} {:?}\n", file.display(), self.machine.digest(file)))
            .collect()
    }

    /// Such as "uncommitted changes in a.js, and b.js, which git does not track".
    pub(super) fn describe(&self, work: &Work) -> String {
        let part = |wanted: fn(State) -> bool, lead: &str| {
            let names: Vec<String> = work
                .0
                .iter()
                .filter(|(_, state)| wanted(**state))
                .map(|(path, _)| self.name(path))
                .collect();
            (!names.is_empty()).then(|| format!("{lead} {}", enumerate(&names)))
        };
        let parts = [
            part(State::is_tracked, "the uncommitted changes in"),
            part(|state| state == State::Untracked, "the untracked"),
            part(|state| state == State::Ignored, "the ignored"),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", and ")
    }
}

/// A file itself, or the first files below a folder, without caches and git's own.
pub fn files_in(top: &Path, machine: &dyn Machine) -> Vec<PathBuf> {
    let (mut files, mut pending) = (Vec::new(), vec![top.to_owned()]);
    for _ in 0..MAX_VISITED {
        let Some(path) = pending.pop() else { break };
        if machine.kind(&path) != Some(FileKind::Folder) {
            files.push(path);
            continue;
        }
        for name in machine.list(&path).unwrap_or_default() {
            if name != ".git" && !disposable::is_cache(Path::new(&name)) {
                pending.push(path.join(name));
            }
        }
    }
    files
}
