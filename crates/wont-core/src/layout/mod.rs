//! What a project is made of: its sets of files, its packages and the commands that test them.
//!
//! Every path is relative to the root of the worktree, with `/`. The root itself is `""`.

mod coverage;
mod database;
mod ecosystem;
mod paths;
mod selection;
mod sets;
mod stack;
mod test_commands;
mod test_runs;
#[cfg(test)]
mod tests;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use wont_shell::{Host, listed};

pub use database::Database;
use ecosystem::Ecosystem;
pub use selection::Selection;
pub use sets::{Set, is_test_of};
pub use stack::language_of;
pub use test_runs::runs_tests;

/// A project's files, each read when first needed and only once.
pub struct Layout<'a> {
    root: &'a Path,
    host: &'a dyn Host,
    listings: Memo<[String]>,
    texts: Memo<str>,
    manifests: RefCell<HashMap<(String, Ecosystem), bool>>,
    packages: RefCell<HashMap<(String, Option<Ecosystem>), Package>>,
    database: OnceCell<Database>,
}

type Memo<T> = RefCell<HashMap<String, Rc<T>>>;

/// The part of a project that one command tests.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Package {
    pub folder: String,
    /// To be run in `folder`. `None` where there are no tests to run.
    pub test_command: Option<String>,
}

impl<'a> Layout<'a> {
    pub fn new(root: &'a Path, host: &'a dyn Host) -> Self {
        Self {
            root,
            host,
            listings: Memo::default(),
            texts: Memo::default(),
            manifests: RefCell::default(),
            packages: RefCell::default(),
            database: OnceCell::new(),
        }
    }

    /// The package of a file: that of the nearest manifest for its language. One with no tests of
    /// its own gives way to the workspace around it, if that has some.
    pub fn package_of(&self, path: &str) -> Package {
        let key = (paths::parent(path).to_owned(), Ecosystem::of_file(path));
        if let Some(package) = self.packages.borrow().get(&key) {
            return package.clone();
        }
        let package = self.find_package(&key.0, key.1);
        self.packages.borrow_mut().insert(key, package.clone());
        package
    }

    /// The outermost package of a file's language that has tests, or else the file's own.
    pub fn workspace_of(&self, path: &str) -> Package {
        let (own, language) = (self.package_of(path), Ecosystem::of_file(path));
        // A Go module's tests leave out the modules inside it.
        let Some(language) = language.filter(|language| *language != Ecosystem::Go) else {
            return own;
        };
        let above =
            paths::upward(&own.folder).skip(1).filter(|folder| self.has_manifest(folder, language));
        let name = paths::name(path);
        let packages =
            above.filter_map(|folder| Some(self.package_of(&paths::join(folder, name)?)));
        let outermost = packages.filter(|package| package.test_command.is_some()).last();
        let mut package = outermost.unwrap_or(own);
        // Where the root is a package too, Cargo would test that one alone.
        let manifest = self.text(&package.folder, "Cargo.toml");
        if let Some(command) = package.test_command.as_mut().filter(|it| *it == "cargo test")
            && manifest.contains("[package]")
            && manifest.contains("[workspace]")
        {
            command.push_str(" --workspace");
        }
        package
    }

    /// The database that the project's own files point to.
    pub fn database(&self) -> Database {
        *self.database.get_or_init(|| self.find_database())
    }

    fn find_package(&self, start: &str, language: Option<Ecosystem>) -> Package {
        let own =
            language.and_then(|language| Some((self.nearest_manifest(start, language)?, language)));
        let nearest = own.or_else(|| {
            paths::upward(start)
                .find_map(|folder| Some((folder, self.ecosystems_in(folder).next()?)))
        });
        // Without a manifest for its language, a file is tested by whatever tests the folder.
        let candidates = |folder: &str| -> Vec<Ecosystem> {
            let present = self.ecosystems_in(folder);
            match own {
                Some((_, language)) => present.filter(|found| *found == language).collect(),
                None => present.chain(language.filter(|_| folder.is_empty())).collect(),
            }
        };
        let folder = nearest.map_or(start, |(folder, _)| folder);
        let tested = paths::upward(folder).find_map(|folder| {
            let test_command = Some(self.test_command(folder, &candidates(folder))?);
            Some(Package { folder: folder.to_owned(), test_command })
        });
        tested.unwrap_or_else(|| Package {
            folder: nearest.map_or("", |(folder, _)| folder).to_owned(),
            test_command: None,
        })
    }

    fn nearest_manifest<'p>(&self, start: &'p str, ecosystem: Ecosystem) -> Option<&'p str> {
        paths::upward(start).find(|folder| self.has_manifest(folder, ecosystem))
    }

    fn ecosystems_in(&self, folder: &str) -> impl Iterator<Item = Ecosystem> {
        Ecosystem::ALL.into_iter().filter(move |ecosystem| self.has_manifest(folder, *ecosystem))
    }

    fn has_manifest(&self, folder: &str, ecosystem: Ecosystem) -> bool {
        let look = || self.names(folder).iter().any(|name| ecosystem.is_manifest(name));
        *self.manifests.borrow_mut().entry((folder.to_owned(), ecosystem)).or_insert_with(look)
    }

    /// Whether the folder holds one of the space-separated names.
    fn has_any(&self, folder: &str, names: &str) -> bool {
        self.names(folder).iter().any(|name| listed(names, name))
    }

    fn names(&self, folder: &str) -> Rc<[String]> {
        let list = || self.host.list(&self.root.join(folder)).unwrap_or_default().into();
        self.listings.borrow_mut().entry(folder.to_owned()).or_insert_with(list).clone()
    }

    /// A file's text, which is empty if it is missing.
    fn text(&self, folder: &str, name: &str) -> Rc<str> {
        let path = paths::join(folder, name).unwrap_or_default();
        let read = |path: &String| {
            let text = self.host.read(&self.root.join(path)).unwrap_or_default();
            text.trim_start_matches('\u{feff}').into()
        };
        self.texts.borrow_mut().entry(path).or_insert_with_key(read).clone()
    }

    fn json(&self, folder: &str, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.text(folder, name)).unwrap_or_default()
    }
}
