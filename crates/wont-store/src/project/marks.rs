//! The lines of a project's `.identity`, each a kind of mark and its value.

use std::collections::BTreeSet;
use std::path::Path;

use super::checkout::{Checkout, Origin};

/// In the order in which they were learned.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Marks(Vec<String>);

impl Marks {
    pub fn parse(text: &str) -> Self {
        Self(text.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect())
    }

    /// How strongly two machines' marks speak of one project; zero where they do not.
    pub fn likeness(&self, other: &Self) -> usize {
        let shared = |kind| self.values(kind).filter(|value| other.has(kind, value)).count();
        let origins = self.origins().intersection(&other.origins()).count();
        let is_plain = self.is_plain_folder() && other.is_plain_folder();
        let is_copy = shared("commit") > 0
            && !(self.has_remote() && other.has_remote())
            && self.paths().any(|path| other.has_name_of(path));
        shared("folder") + origins + usize::from(is_copy || (is_plain && shared("path") > 0))
    }

    pub(super) fn to_text(&self) -> String {
        self.0.iter().flat_map(|line| [line, "\n"]).collect()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn has(&self, kind: &str, value: &str) -> bool {
        self.values(kind).any(|own| own == value)
    }

    pub(super) fn values(&self, kind: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(move |line| line.strip_prefix(kind)?.strip_prefix(' '))
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.values("path").map(Path::new)
    }

    pub fn earlier_ids(&self) -> impl Iterator<Item = &str> {
        self.values("from")
    }

    /// What a project can be looked up by: each line, but that an origin goes without its folder.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        self.0.iter().cloned().chain(self.recorded().map(|(_, origin)| origin.to_mark()))
    }

    /// The origin that a checkout had when it was last seen.
    pub(super) fn origin_of(&self, checkout: &str) -> Option<Origin> {
        self.recorded().find(|(id, _)| *id == checkout).map(|(_, origin)| origin)
    }

    /// Those that its checkouts have now. Format 1 listed all that they ever had, with no checkout.
    pub(super) fn origins(&self) -> BTreeSet<Origin> {
        let recorded: BTreeSet<_> = self.recorded().map(|(_, origin)| origin).collect();
        if !recorded.is_empty() {
            return recorded;
        }
        self.values("remote").map(|remote| Origin::Remote(remote.to_owned())).collect()
    }

    /// Also those of format 1 whose checkouts have not been seen since.
    pub(super) fn remotes_ever(&self) -> Vec<String> {
        let mut remotes: BTreeSet<String> = BTreeSet::new();
        if self.values("folder").any(|id| self.origin_of(id).is_none()) {
            remotes.extend(self.values("remote").map(str::to_owned));
        }
        for origin in self.origins() {
            if let Origin::Remote(remote) = origin {
                remotes.insert(remote);
            }
        }
        remotes.into_iter().collect()
    }

    pub(super) fn has_remote(&self) -> bool {
        self.origins().iter().any(|origin| matches!(origin, Origin::Remote(_)))
    }

    pub(super) fn has_name_of(&self, folder: &Path) -> bool {
        self.paths().any(|path| path.file_name() == folder.file_name())
    }

    /// Only such a project is known by its path, since another repository there is another project.
    pub(super) fn is_plain_folder(&self) -> bool {
        self.values("commit").next().is_none() && !self.has_remote()
    }

    pub(super) fn holds(&self, checkout: &Checkout) -> bool {
        checkout.ids().any(|id| self.has("folder", id))
    }

    pub(super) fn add(&mut self, kind: &str, value: &str) {
        self.add_line(line(kind, value));
    }

    pub(super) fn add_all(&mut self, other: &Self) {
        other.0.iter().for_each(|line| self.add_line(line.clone()));
    }

    /// Takes in a checkout as it is now.
    pub(super) fn record(&mut self, checkout: &Checkout) {
        if let Some(commit) = &checkout.first_commit {
            self.add("commit", commit);
        }
        self.add("folder", &checkout.id);
        self.add("path", &checkout.path.display().to_string());
        if let Some(origin) = &checkout.origin
            && self.origin_of(&checkout.id).as_ref() != Some(origin)
        {
            self.remove_origin_of(&checkout.id);
            self.add("origin", &format!("{} {}", checkout.id, origin.to_mark()));
        }
    }

    pub(super) fn remove(&mut self, checkout: &Checkout) {
        let mut gone: Vec<String> = checkout.ids().map(|id| line("folder", id)).collect();
        gone.push(path_mark(&checkout.path));
        if let Some(remote @ Origin::Remote(_)) = self.origin_of(&checkout.id) {
            gone.push(remote.to_mark());
        }
        self.0.retain(|line| !gone.contains(line));
        self.remove_origin_of(&checkout.id);
    }

    fn add_line(&mut self, line: String) {
        if !self.0.contains(&line) {
            self.0.push(line);
        }
    }

    fn remove_origin_of(&mut self, checkout: &str) {
        let start = format!("origin {checkout} ");
        self.0.retain(|line| !line.starts_with(&start));
    }

    fn recorded(&self) -> impl Iterator<Item = (&str, Origin)> {
        self.values("origin").filter_map(|value| {
            let (checkout, origin) = value.split_once(' ')?;
            match origin.split_once(' ')? {
                ("remote", remote) => Some((checkout, Origin::Remote(remote.to_owned()))),
                ("folder", folder) => Some((checkout, Origin::Folder(folder.to_owned()))),
                _ => None,
            }
        })
    }
}

impl Origin {
    pub fn to_mark(&self) -> String {
        match self {
            Self::Remote(remote) => line("remote", remote),
            Self::Folder(folder) => line("folder", folder),
        }
    }
}

pub(super) fn line(kind: &str, value: &str) -> String {
    format!("{kind} {value}").replace('\n', " ")
}

pub(super) fn path_mark(folder: &Path) -> String {
    line("path", &folder.display().to_string())
}
