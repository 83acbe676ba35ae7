//! A project's files as citations see them, in the worktree or at a commit.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use walkdir::WalkDir;
use wont_core::knowledge::Citation;
use wont_core::note::Card;
use wont_core::rule::PathSet;
use wont_core::world::Place;
use wont_shell::listed;
use wont_store::{files, git};
use wont_symbols::{excerpt_of, last_name};

use crate::app::App;

const LARGEST_FILE_READ: u64 = 4 << 20;
/// Files of one name in more folders than this are a pattern, not a text.
const MOST_NAMESAKES: usize = 8;
/// Outside git nothing says where a project ends.
const MOST_FILES_WITHOUT_GIT: usize = 200_000;

pub struct Tree<'a> {
    app: &'a App,
    commit: Option<String>,
    /// The symbols that are cited without a file, which one search looks for together.
    loose_names: Vec<&'a str>,
    found_names: OnceCell<Option<HashSet<String>>>,
    places: OnceCell<Vec<Place>>,
    matches: RefCell<HashMap<String, Rc<[String]>>>,
}

/// What a citation stands for.
pub enum Content {
    Text(String),
    /// The files of a folder or a glob, one a line.
    Listing(String),
    Missing,
}

impl<'a> Tree<'a> {
    pub fn now(app: &'a App, cards: &[&'a Card]) -> Self {
        let citations = cards.iter().flat_map(|card| card.citations());
        let loose = citations.filter(|it| !matches!(it, Citation::Symbol { file: Some(_), .. }));
        Self {
            app,
            commit: None,
            loose_names: loose.filter_map(Citation::symbol).map(last_name).collect(),
            found_names: OnceCell::new(),
            places: OnceCell::new(),
            matches: RefCell::default(),
        }
    }

    pub fn at(app: &'a App, commit: String) -> Self {
        Self { commit: Some(commit), ..Self::now(app, &[]) }
    }

    pub fn content(&self, citation: Citation<'_>) -> Content {
        let files = citation.files().map_or(Content::Missing, |glob| self.content_of(glob));
        match (citation, files) {
            (Citation::Symbol { file: Some(file), name }, Content::Text(text)) => {
                excerpt_of(name, file, &text).map_or(Content::Missing, Content::Text)
            }
            (Citation::Symbol { file: None, name } | Citation::Word(name), Content::Missing)
                if self.has_word(last_name(name)) =>
            {
                Content::Listing(String::new())
            }
            (_, content) => content,
        }
    }

    pub fn matching(&self, globs: &PathSet) -> Rc<[String]> {
        let find = || {
            let held = self.places().iter().filter(|place| globs.holds(place, &self.app.config));
            held.map(|place| place.path.clone()).collect()
        };
        self.matches.borrow_mut().entry(globs.to_string()).or_insert_with(find).clone()
    }

    /// Differs once any of these files has changed, come or gone.
    pub fn digest(&self, globs: &PathSet) -> String {
        let of_file = |path: &String| {
            files::digest(path)
                + &files::digest(self.read(path).unwrap_or_default().replace('\r', ""))
        };
        files::digest(self.matching(globs).iter().map(of_file).collect::<String>())
    }

    fn content_of(&self, glob: &str) -> Content {
        let glob = glob.replace('\\', "/");
        let path = glob.trim_start_matches("./").trim_start_matches('/');
        if let Some(text) = self.read(path) {
            return Content::Text(text);
        }
        let Ok(globs) = PathSet::from_globs(std::iter::once(glob.as_str())) else {
            return Content::Missing;
        };
        let found = self.matching(&globs);
        let is_named = |file: &String| Path::new(file).ends_with(path);
        match found.len() {
            // Git lists nothing of a folder that it ignores.
            0 if self.commit.is_none() && self.root().join(path).exists() => {
                Content::Listing(String::new())
            }
            0 => Content::Missing,
            1..=MOST_NAMESAKES if found.iter().all(is_named) => {
                Content::Text(found.iter().filter_map(|file| self.read(file)).collect())
            }
            _ => Content::Listing(found.join("\n")),
        }
    }

    fn read(&self, path: &str) -> Option<String> {
        match &self.commit {
            Some(commit) => {
                git::query(self.root(), &["cat-file", "blob", &format!("{commit}:{path}")])
            }
            None => read_in(self.root(), path),
        }
    }

    /// What cannot be searched for is given the benefit of the doubt.
    fn has_word(&self, word: &str) -> bool {
        let search = || {
            let found =
                grep(self.root(), &["-h", "-o"], &self.loose_names, &[":!.wont".to_owned()])?;
            Some(found.lines().map(str::to_owned).collect())
        };
        self.commit.is_none()
            && self
                .found_names
                .get_or_init(search)
                .as_ref()
                .is_none_or(|found| found.contains(word))
    }

    fn places(&self) -> &[Place] {
        self.places.get_or_init(|| {
            let paths = match &self.commit {
                Some(commit) => {
                    names(git::query(self.root(), &["ls-tree", "-r", "-z", "--name-only", commit]))
                }
                None => all_files(self.root()),
            };
            let place = |path| Place {
                root: self.root().to_owned(),
                path,
                in_project: true,
                from_home: None,
            };
            paths.into_iter().map(place).collect()
        })
    }

    fn root(&self) -> &Path {
        &self.app.project.root
    }
}

/// Every file that is there and not ignored, in order.
pub fn all_files(root: &Path) -> Vec<String> {
    let list = |options: &[&str]| git::query(root, &[&["ls-files", "-z"], options].concat());
    let mut all = match list(&["--cached", "--others", "--exclude-standard"]) {
        None => walk(root),
        listed => {
            let deleted: HashSet<String> = names(list(&["--deleted"])).into_iter().collect();
            names(listed).into_iter().filter(|name| !deleted.contains(name)).collect()
        }
    };
    all.sort_unstable();
    all.dedup();
    all
}

/// A plain file's text. A link out of the project is not followed, since a repository's note may name any path.
pub fn read_in(root: &Path, path: &str) -> Option<String> {
    let file = files::resolve(&root.join(path));
    let metadata = file.metadata().ok().filter(|it| it.is_file() && file.starts_with(root))?;
    if metadata.len() > LARGEST_FILE_READ {
        Some(String::new())
    } else {
        files::read_text(&file).ok()
    }
}

/// What `git grep` prints for any of these whole words, in files that are not ignored. `None` if it cannot run.
pub fn grep(root: &Path, options: &[&str], words: &[&str], pathspecs: &[String]) -> Option<String> {
    let mut grep = git::command(root);
    let among = if root.join(".git").exists() { "--untracked" } else { "--no-index" };
    grep.args([
        "grep",
        among,
        "--exclude-standard",
        "--no-color",
        "--no-line-number",
        "--no-column",
    ]);
    grep.args(["--no-recurse-submodules", "-I", "-w", "-F"]).args(options);
    grep.args(words.iter().flat_map(|word| ["-e", word])).arg("--").args(pathspecs);
    let output = grep.output().ok()?;
    matches!(output.status.code(), Some(0 | 1)).then(|| files::decode(&output.stdout))
}

/// The names in git's output under `-z`.
pub fn names(output: Option<String>) -> Vec<String> {
    output.unwrap_or_default().split_terminator('\0').map(str::to_owned).collect()
}

fn walk(root: &Path) -> Vec<String> {
    let is_own = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_foreign =
            name.starts_with('.') || listed("node_modules target venv __pycache__", &name);
        entry.depth() == 0 || !(entry.file_type().is_dir() && is_foreign)
    };
    let entries = WalkDir::new(root).into_iter().filter_entry(is_own).flatten();
    let files = entries.take(MOST_FILES_WITHOUT_GIT).filter(|entry| entry.file_type().is_file());
    files.map(|entry| Place::new(entry.path(), Some(root), true, None).path).collect()
}
