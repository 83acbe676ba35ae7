//! Every project's marks, with a cached index so that finding one does not mean reading all.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::checkout::Checkout;
use super::marks::Marks;
use crate::files::{self, digest};
use crate::{Folders, Lock, cache};

pub(crate) const MARKS_FILE: &str = ".identity";
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Registry<'a> {
    pub folders: &'a Folders,
    /// A line for each key of each project: the key's digest and the project's id. It only names
    /// candidates, so a line that is out of date does no harm.
    index: Vec<u8>,
    _lock: Option<File>,
}

impl<'a> Registry<'a> {
    pub fn read(folders: &'a Folders) -> Self {
        let index = cache::read_bytes(&index_file(folders), stamp(folders));
        // The index is rebuilt under the lock, or it could miss a project that is being registered.
        let index = index.unwrap_or_else(|| Self::lock(folders).index);
        Self { folders, index, _lock: None }
    }

    /// With a read-only home there is no lock, and nothing is registered.
    pub fn lock(folders: &'a Folders) -> Self {
        let lock = folders.lock(Lock::Projects, LOCK_PATIENCE).ok();
        let (file, stamp) = (index_file(folders), stamp(folders));
        let index = cache::read_bytes(&file, stamp).unwrap_or_else(|| {
            let lines = |id: &String| index_lines(id, &marks_of(folders, id));
            let index: Vec<u8> = ids(folders).iter().flat_map(lines).collect();
            cache::write_bytes(&file, index.clone(), stamp);
            index
        });
        Self { folders, index, _lock: lock }
    }

    /// The projects that have this key among their [`Marks::keys`], by id.
    pub fn having(&self, key: &str) -> Vec<(String, Marks)> {
        let start = format!("{} ", digest(key));
        let id_at = |offset: usize| {
            let rest = &self.index[offset + start.len()..];
            files::decode(&rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())])
        };
        let mut ids: Vec<String> =
            memchr::memmem::find_iter(&self.index, &start).map(id_at).collect();
        ids.sort();
        ids.dedup();
        let projects = ids.into_iter().map(|id| (marks_of(self.folders, &id), id));
        let projects = projects.filter(|(marks, _)| marks.keys().any(|own| own == key));
        projects.map(|(marks, id)| (id, marks)).collect()
    }

    /// Empty marks take the project out of the registry.
    pub fn save(&mut self, id: &str, marks: &Marks) -> io::Result<()> {
        if marks_of(self.folders, id) == *marks {
            return Ok(());
        }
        let file = self.folders.project_memory(id).join(MARKS_FILE);
        // A kill between the two writes must not leave an index that lacks these marks.
        let _ = fs::remove_file(index_file(self.folders));
        if marks.is_empty() {
            files::remove_file(&file)?;
        } else {
            files::write_atomic(&file, marks.to_text().as_bytes())?;
        }
        self.index.extend(index_lines(id, marks));
        cache::write_bytes(&index_file(self.folders), self.index.clone(), stamp(self.folders));
        Ok(())
    }

    /// An id that no project has, and that no other machine will give to another project.
    pub fn new_id(&self, checkout: &Checkout) -> String {
        let name = checkout.path.file_name().unwrap_or_default().to_string_lossy();
        let name = wont_core::note::slug(&name);
        let id =
            |attempt: u32| format!("{name}-{}", &digest(format!("{} {attempt}", checkout.id))[..8]);
        (0..).map(id).find(|id| marks_of(self.folders, id).is_empty()).unwrap_or_default()
    }
}

pub(super) fn ids(folders: &Folders) -> Vec<String> {
    let entries = fs::read_dir(projects_folder(folders)).into_iter().flatten().flatten();
    let registered = entries.filter(|entry| entry.path().join(MARKS_FILE).is_file());
    let mut ids: Vec<_> = registered.filter_map(|it| it.file_name().into_string().ok()).collect();
    ids.sort();
    ids
}

pub(super) fn marks_of(folders: &Folders, id: &str) -> Marks {
    let text = files::read_text(&folders.project_memory(id).join(MARKS_FILE));
    Marks::parse(&text.unwrap_or_default())
}

pub(super) fn has_notes(folders: &Folders, id: &str) -> bool {
    let mut entries = fs::read_dir(folders.project_memory(id)).into_iter().flatten().flatten();
    entries.any(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
}

/// The checkouts of a project that are on this machine now, the first that Wont met first.
pub(super) fn checkouts_of(marks: &Marks) -> Vec<Checkout> {
    let mut found: Vec<Checkout> =
        marks.paths().filter_map(Checkout::at).filter(|it| marks.holds(it)).collect();
    let order: Vec<&str> = marks.values("folder").collect();
    found.sort_by_key(|it| order.iter().position(|id| it.ids().any(|own| own == id)));
    found.dedup_by(|a, b| a.id == b.id);
    found
}

/// Holds the index, and the id that was last found for each checkout.
pub(super) fn cache_folder(folders: &Folders) -> PathBuf {
    folders.cache.join("projects")
}

fn index_lines(id: &str, marks: &Marks) -> Vec<u8> {
    marks.keys().flat_map(|key| format!("{} {id}\n", digest(key)).into_bytes()).collect()
}

fn index_file(folders: &Folders) -> PathBuf {
    cache_folder(folders).join("index")
}

fn projects_folder(folders: &Folders) -> PathBuf {
    folders.memory().join("projects")
}

/// Changes when a project comes or goes by any other way than [`Registry::save`].
fn stamp(folders: &Folders) -> u64 {
    fs::metadata(projects_folder(folders)).map_or(0, |folder| cache::stamp(&folder, 0))
}
