//! What was there before the first install, so that an uninstall takes out no more than it put in.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use wont_store::files;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Receipt {
    /// By the path of each settings file that the plugin was added to.
    pub settings: BTreeMap<PathBuf, Earlier>,
    /// For the other agents: by name, folder of settings and file.
    pub guests: BTreeMap<String, BTreeMap<PathBuf, BTreeMap<PathBuf, Earlier>>>,
    pub made_folders: BTreeSet<PathBuf>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Earlier {
    pub was_absent: bool,
    pub was_blank: bool,
    pub own_tables: Vec<String>,
    pub offered_status_line: bool,
}

impl Receipt {
    /// Without one, an uninstall only leaves less tidily.
    pub fn read(path: &Path) -> Self {
        serde_json::from_str(&files::read_text(path).unwrap_or_default()).unwrap_or_default()
    }

    /// Notes the folders that making `file` will make.
    pub fn expect_folders_for(&mut self, file: &Path) {
        let missing = file.ancestors().skip(1).take_while(|folder| !folder.exists());
        self.made_folders.extend(missing.map(Path::to_owned));
    }

    /// Each stays if anything has moved in.
    pub fn remove_made_folders(&self) {
        self.made_folders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        Ok(files::write_atomic(path, &serde_json::to_vec_pretty(self)?)?)
    }
}
