//! Joining two projects, or parting one, on the user's word.

use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::checkout::{Checkout, Origin};
use super::identify::holder_of;
use super::marks::{Marks, line};
use super::registry::{self, Registry, checkouts_of, marks_of};
use crate::{Folders, files};

#[derive(Debug, Serialize)]
pub struct Members {
    pub checkouts: Vec<Member>,
    /// The origins of checkouts that are on another machine, or gone.
    pub other_origins: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Member {
    pub path: PathBuf,
    pub origin: Option<String>,
}

/// Checkouts that are to go from one project to another.
#[derive(Debug)]
pub struct Regrouping {
    pub from: String,
    pub to: String,
    /// The folders that go, and those that stay.
    pub going: Vec<PathBuf>,
    pub staying: Vec<PathBuf>,
    /// Each project's marks afterwards.
    from_marks: Marks,
    to_marks: Marks,
}

impl Members {
    pub(super) fn of(id: &str, folders: &Folders) -> Self {
        let marks = marks_of(folders, id);
        let member = |checkout: Checkout| match checkout.origin {
            Some(Origin::Remote(remote)) => Member { path: checkout.path, origin: Some(remote) },
            _ => Member { path: checkout.path, origin: None },
        };
        let checkouts: Vec<Member> = checkouts_of(&marks).into_iter().map(member).collect();
        let mut other_origins = marks.remotes_ever();
        other_origins.retain(|it| checkouts.iter().all(|own| own.origin.as_ref() != Some(it)));
        Self { checkouts, other_origins }
    }
}

impl Regrouping {
    pub(super) fn join(from: &str, to: &str, folders: &Folders) -> Self {
        let (ours, mut to_marks) = (marks_of(folders, from), marks_of(folders, to));
        to_marks.add_all(&ours);
        to_marks.add("from", from);
        Self {
            from: from.to_owned(),
            to: to.to_owned(),
            going: ours.paths().map(PathBuf::from).collect(),
            staying: Vec::new(),
            from_marks: Marks::default(),
            to_marks,
        }
    }

    /// Clones of the same origin go along, unless they are all that the project has.
    pub(super) fn split(from: &str, checkout: &Checkout, folders: &Folders) -> Option<Self> {
        let mut from_marks = marks_of(folders, from);
        let all = checkouts_of(&from_marks);
        all.iter().for_each(|it| from_marks.record(it));
        let has_other_origins = from_marks.remotes_ever().len() > 1
            || all.iter().any(|it| it.origin != checkout.origin);
        let goes = |it: &Checkout| {
            it.id == checkout.id
                || (has_other_origins && it.origin.is_some() && it.origin == checkout.origin)
        };
        let (going, staying): (Vec<_>, Vec<_>) = all.into_iter().partition(goes);
        if staying.is_empty() && !has_other_origins {
            return None;
        }
        let registry = Registry::read(folders);
        let existing = checkout.origin.as_ref().filter(|_| has_other_origins);
        let existing = existing.and_then(|origin| holder_of(origin, &registry, Some(from)));
        let to = existing.unwrap_or_else(|| registry.new_id(checkout));
        let mut to_marks = marks_of(folders, &to);
        for checkout in &going {
            from_marks.remove(checkout);
            to_marks.record(checkout);
        }
        to_marks.add("from", from);
        let paths = |checkouts: Vec<Checkout>| checkouts.into_iter().map(|it| it.path).collect();
        let (going, staying) = (paths(going), paths(staying));
        Some(Self { from: from.to_owned(), to, going, staying, from_marks, to_marks })
    }

    /// For a project that has been parted from `from` already, and only fetches notes.
    pub(super) fn fetch(from: &str, to: &str, folders: &Folders) -> Self {
        let (from_marks, to_marks) = (marks_of(folders, from), marks_of(folders, to));
        let [going, staying] =
            [&to_marks, &from_marks].map(|marks| marks.paths().map(PathBuf::from).collect());
        Self { from: from.to_owned(), to: to.to_owned(), going, staying, from_marks, to_marks }
    }

    /// Whether nothing is left of the first project.
    pub fn is_join(&self) -> bool {
        self.from_marks.is_empty()
    }

    /// From here on the checkouts and these `notes` belong to the other project.
    pub fn save(&self, folders: &Folders, notes: &[PathBuf]) -> io::Result<()> {
        let (mut registry, mut marks) = (Registry::lock(folders), self.to_marks.clone());
        for note in notes {
            marks.add("took", &taken(&self.from, note));
        }
        registry.save(&self.to, &marks)?;
        registry.save(&self.from, &self.from_marks)?;
        files::remove_folder(&registry::cache_folder(folders))
    }
}

/// Stands for a note that was taken from a project, and does not give away its name.
pub(super) fn taken(from: &str, note: &Path) -> String {
    files::digest(format!("{from}/{}", note.file_stem().unwrap_or_default().display()))
}

pub(super) fn relatives(id: &str, folders: &Folders) -> Vec<PathBuf> {
    let (marks, registry) = (marks_of(folders, id), Registry::read(folders));
    let others = marks.values("commit").flat_map(|commit| registry.having(&line("commit", commit)));
    let others = others.filter(|(other, _)| {
        other != id && !marks.has("from", other) && registry::has_notes(folders, other)
    });
    let folder = |(_, marks): (_, Marks)| marks.paths().find(|it| it.is_dir()).map(PathBuf::from);
    others.filter_map(folder).collect()
}
