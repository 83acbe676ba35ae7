//! Finds and reads the instruction files of the user and the project.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use wont_agents::Agent;
use wont_agents::claude::{Claude, SkippedInstructions};
use wont_agents::instructions::{self, IMPORT_DEPTH, Loading};
use wont_audit::directives::{self, Directive, Reach};
use wont_core::note::Scope;
use wont_core::secrets::redact;
use wont_core::text::{is_markdown, slashed, with_plain_line_ends};
use wont_shell::listed;
use wont_store::files;

use crate::app::App;

/// Instruction files under these are someone else's, or samples.
pub const FOREIGN_FOLDERS: &str =
    "node_modules vendor third_party target fixtures __fixtures__ testdata templates examples";
/// Bounds the search of a folder that is not a repository, which may be a home folder.
const MOST_ENTRIES: usize = 50_000;

pub struct Sources {
    /// The user's first, then the project's from the root down.
    pub files: Vec<Source>,
    /// All of the project's files, from its root.
    pub project_files: Vec<String>,
    pub faults: Vec<String>,
}

pub struct Source {
    pub path: PathBuf,
    /// From the project's root, or else from `~`.
    pub name: String,
    /// Redacted.
    pub text: String,
    pub scope: Scope,
    pub reach: Reach,
    /// The agents whose clients load it. No other agent's session answers to it.
    pub readers: BTreeSet<&'static str>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Binding,
    /// Loaded for some tasks only, and which is a matter of judgement.
    OnRequest,
    /// Imported data, such as a `package.json`.
    Data,
}

impl Sources {
    /// Whether it is sure that the agent is not given this file as instructions that bind.
    pub fn lack(&self, path: &Path) -> bool {
        let path = files::resolve(path);
        let is_it = |source: &Source| source.path == path && source.role == Role::Binding;
        // A file that could not be read may be the one that imports it.
        self.faults.is_empty() && !self.files.iter().any(is_it)
    }
}

impl Source {
    pub fn binds(&self) -> bool {
        self.role == Role::Binding
    }

    pub fn is_data(&self) -> bool {
        self.role == Role::Data
    }

    pub fn directives(&self) -> Vec<Directive> {
        if self.role == Role::Data {
            return Vec::new();
        }
        let mut directives = directives::read(&self.text, &self.reach);
        if self.role == Role::OnRequest {
            directives.iter_mut().for_each(|directive| directive.proposals.clear());
        }
        directives
    }

    pub fn mentions(&self) -> Vec<directives::Mention> {
        if self.role == Role::Data { Vec::new() } else { directives::mentions(&self.text) }
    }

    pub fn at(&self, line: usize) -> String {
        format!("{}:{line}", self.name)
    }
}

pub fn find(app: &App) -> Sources {
    let root = &app.project.root;
    let skipped = app.client.skipped_instructions(root);
    let mut finder =
        Finder { app, skipped, seen: HashMap::new(), found: Vec::new(), faults: Vec::new() };
    for (path, agent) in instructions::of_user(&app.client, &app.home()) {
        finder.take_all(&path, Scope::Global, Some(agent));
    }
    for path in instructions::of_root(root) {
        finder.take_all(&path, Scope::Project, None);
    }
    let project_files = project_files(app);
    let root_folders: HashSet<&str> =
        project_files.iter().filter_map(|path| Some(path.split_once('/')?.0)).collect();
    for path in &project_files {
        if let Some(folder) = instructions::folder_spoken_for(path)
            && !folder.split('/').any(|name| listed(FOREIGN_FOLDERS, name))
        {
            let first = finder.found.len();
            let reach = Reach { folder: folder.to_owned(), ..Reach::default() };
            let path = root.join(path);
            finder.take(&path, Scope::Project, &reach, 0, instructions::readers(&path, root));
            for source in &mut finder.found[first..] {
                // There may be thousands of both, so only the folders that a file names are looked for.
                let is_in_a_name = |c: char| c.is_alphanumeric() || "._-@".contains(c);
                let words = source.text.split(|c| !is_in_a_name(c));
                let words = words.flat_map(|word| [word, word.trim_end_matches('.')]);
                let named: HashSet<&str> = words.filter(|it| root_folders.contains(it)).collect();
                let lacking = named.into_iter().filter(|it| !root.join(folder).join(it).exists());
                source.reach.root_folders = lacking.map(str::to_owned).collect();
            }
        }
    }
    finder.take_all(
        &app.client.memory_folder(&app.project.root, app.project.main_root()),
        Scope::Project,
        Some(Claude.name()),
    );
    Sources { files: finder.found, project_files, faults: finder.faults }
}

/// The redacted text of an instruction file, or `None` if there is none.
pub fn read(app: &App, path: &Path) -> io::Result<Option<String>> {
    // A repository could link to or import any file of the user's, and the audit would quote it.
    let target = files::resolve(path);
    if target.exists() && !target.starts_with(&app.project.root) && !is_markdown(&target) {
        return Err(io::Error::other(
            "it leads out of the project, to something that is not Markdown",
        ));
    }
    let text = files::if_there(files::read_hand_written(path))?;
    Ok(text.map(|text| {
        redact(&crate::export::without_block(&with_plain_line_ends(&text))).into_owned()
    }))
}

struct Finder<'a> {
    app: &'a App,
    skipped: SkippedInstructions,
    /// Each file that was tried, with its place among those found.
    seen: HashMap<PathBuf, Option<usize>>,
    found: Vec<Source>,
    faults: Vec<String>,
}

impl Finder<'_> {
    /// One file, or the Markdown files in a folder. Without a `reader`, their names say who loads them.
    fn take_all(&mut self, path: &Path, scope: Scope, reader: Option<&'static str>) {
        let root = &self.app.project.root;
        let readers =
            |path: &Path| reader.map_or_else(|| instructions::readers(path, root), |it| vec![it]);
        if is_markdown(path) || !path.is_dir() {
            return self.take(path, scope, &Reach::default(), 0, readers(path));
        }
        for entry in WalkDir::new(path).follow_links(true).max_depth(8).sort_by_file_name() {
            match entry {
                Ok(entry) if is_markdown(entry.path()) => {
                    self.take(entry.path(), scope, &Reach::default(), 0, readers(entry.path()))
                }
                Err(error) if error.loop_ancestor().is_none() => {
                    self.report(error.path().unwrap_or(path), &error)
                }
                _ => {}
            }
        }
    }

    fn take(
        &mut self,
        path: &Path,
        scope: Scope,
        reach: &Reach,
        depth: usize,
        mut readers: Vec<&'static str>,
    ) {
        readers.retain(|agent| *agent != Claude.name() || !self.skipped.has(path));
        let target = files::resolve(path);
        let is_new = !self.seen.contains_key(&target);
        if is_new {
            let source = self.read(path, scope, reach, depth > 0);
            self.seen.insert(target.clone(), source.as_ref().map(|_| self.found.len()));
            self.found.extend(source);
        }
        let Some(source) = self.seen[&target].map(|place| &mut self.found[place]) else { return };
        // A file that is reached again, as by a link, may bring its imports to another agent.
        readers
            .retain(|agent| source.readers.insert(agent) && instructions::follows_imports(agent));
        if !source.binds() || depth >= IMPORT_DEPTH || (readers.is_empty() && !is_new) {
            return;
        }
        let reach = source.reach.clone();
        for import in instructions::imports(&source.text) {
            let from_home = import.strip_prefix("~/").map(|rest| self.app.folders.home.join(rest));
            let imported =
                from_home.unwrap_or_else(|| wont_shell::normalize(path.with_file_name(&import)));
            if imported.is_file() {
                self.take(&imported, scope, &reach, depth + 1, readers.clone());
            }
        }
    }

    fn read(
        &mut self,
        path: &Path,
        scope: Scope,
        reach: &Reach,
        is_imported: bool,
    ) -> Option<Source> {
        let text = read(self.app, path).inspect_err(|error| self.report(path, error)).ok()??;
        let mut reach = reach.clone();
        let role = match instructions::loading(&text) {
            _ if is_imported && !is_markdown(path) && path.extension().is_some() => Role::Data,
            Loading::OnRequest => Role::OnRequest,
            Loading::Always => Role::Binding,
            Loading::ForFiles(globs) => {
                reach.globs = globs;
                Role::Binding
            }
        };
        // A link within the project goes by the name of the file that git has the lines of.
        let target = files::resolve(path);
        let name =
            self.name(if target.starts_with(&self.app.project.root) { &target } else { path });
        Some(Source { path: target, name, text, scope, reach, readers: BTreeSet::new(), role })
    }

    fn report(&mut self, path: &Path, cause: &dyn std::fmt::Display) {
        self.faults.push(format!(
            "{} was left out: {cause}. Fix that and run `wont audit` again.",
            self.name(path)
        ));
    }

    fn name(&self, path: &Path) -> String {
        let (root, home) = (&self.app.project.root, &self.app.folders.home);
        match (path.strip_prefix(root), path.strip_prefix(home)) {
            (Ok(inside), _) if root != home => slashed(inside),
            (_, Ok(inside)) => format!("~/{}", slashed(inside)),
            _ => path.display().to_string(),
        }
    }
}

fn project_files(app: &App) -> Vec<String> {
    let root = &app.project.root;
    if app.project.worktree.is_some()
        && let Ok(names) = wont_git::listed_files(root)
    {
        return names;
    }
    let is_own = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_hidden = name.starts_with('.') && !instructions::may_be_in(&name);
        let is_another_project = entry.path().join(".git").exists();
        entry.depth() == 0
            || !entry.file_type().is_dir()
            || !(is_hidden || is_another_project || listed(FOREIGN_FOLDERS, &name))
    };
    let depth = if *root == app.folders.home { 1 } else { 8 };
    let entries = WalkDir::new(root)
        .max_depth(depth)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_own)
        .flatten();
    entries
        .take(MOST_ENTRIES)
        .filter_map(|entry| entry.path().strip_prefix(root).ok().map(slashed))
        .collect()
}
