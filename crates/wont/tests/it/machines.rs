//! More than one machine, for backup and sync.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::sandbox::Sandbox;

impl Sandbox {
    /// An empty home with a clone of this project. The folder's name differs, and so the project's
    /// id does.
    pub fn another_machine(&self) -> Self {
        let mut other = Self::new();
        other.git(&format!("clone '{}' ../store", self.project.display()));
        fs::rename(&other.project, other.home.join("unused")).unwrap();
        other.project = other.home.join("store");
        other
    }

    /// The files of the notes that apply, by scope and id.
    pub fn note_files(&self) -> BTreeMap<String, PathBuf> {
        let notes = self.json(&["list"]);
        let entry = |note: &serde_json::Value| {
            let [scope, id, path] = ["scope", "id", "path"].map(|key| note[key].as_str().unwrap());
            (format!("{scope}:{id}"), PathBuf::from(path))
        };
        notes.as_array().unwrap().iter().map(entry).collect()
    }

    pub fn note_texts(&self) -> BTreeMap<String, String> {
        let files = self.note_files().into_iter();
        files.map(|(id, path)| (id, fs::read_to_string(path).unwrap())).collect()
    }

    /// The keys of the conflicts that wait for review.
    pub fn conflicts(&self) -> Vec<String> {
        let digest = self.json(&["review"]);
        let keys = digest["items"].as_array().unwrap().iter().filter_map(|it| it["key"].as_str());
        keys.filter(|key| key.starts_with("conflict:")).map(str::to_owned).collect()
    }
}

pub fn token() -> String {
    format!("ghp_{}", "x7Kq2Lm9Pz4R".repeat(3))
}
