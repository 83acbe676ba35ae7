//! Where Wont keeps things.

use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::files::resolve;

#[derive(Clone, Debug)]
pub struct Folders {
    pub home: PathBuf,
    pub config: PathBuf,
    pub data: PathBuf,
    /// Deleting it loses nothing.
    pub cache: PathBuf,
}

impl Folders {
    /// The XDG folders, or all under `wont_home`. On Windows too, where the usual place would send
    /// the database and the binary along with a roaming profile.
    pub fn find(wont_home: Option<PathBuf>) -> io::Result<Self> {
        let base = etcetera::base_strategy::Xdg::new()
            .map_err(|_| io::Error::other("there is no home folder; set HOME"))?;
        let home = resolve(base.home_dir());
        Ok(match wont_home {
            Some(folder) => Self::under(&resolve(&std::path::absolute(folder)?), home),
            None => {
                let own = |folder: PathBuf| {
                    folder
                        .strip_prefix(base.home_dir())
                        .map_or(folder.clone(), |rest| home.join(rest))
                        .join("wont")
                };
                Self {
                    config: own(base.config_dir()),
                    data: own(base.data_dir()),
                    cache: own(base.cache_dir()),
                    home,
                }
            }
        })
    }

    pub fn under(folder: &Path, home: PathBuf) -> Self {
        Self {
            home,
            config: folder.to_owned(),
            data: folder.to_owned(),
            cache: folder.join("cache"),
        }
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    /// The git repository of private notes.
    pub fn memory(&self) -> PathBuf {
        self.data.join("memory")
    }

    pub fn project_memory(&self, project: &str) -> PathBuf {
        self.memory().join("projects").join(project)
    }

    pub fn database(&self) -> PathBuf {
        self.data.join("state.db")
    }

    /// The model for search by meaning, if it is installed.
    pub fn model(&self) -> PathBuf {
        self.data.join("model")
    }

    /// One folder a project, each with one ledger a session.
    pub fn ledgers(&self) -> PathBuf {
        self.data.join("sessions")
    }

    /// Copies of unsaved work, in one folder a project.
    pub fn copies(&self) -> PathBuf {
        self.data.join("copies")
    }

    /// When each hook and job last ran.
    pub fn last_runs(&self) -> PathBuf {
        self.data.join("pulse")
    }

    /// The search indexes, and the vectors that take long to make again.
    pub fn search(&self) -> PathBuf {
        self.cache.join("search")
    }

    /// Holds the copy of Wont that hooks start.
    pub fn binaries(&self) -> PathBuf {
        self.data.join("bin")
    }

    /// The plugin, where Claude Code reads it.
    pub fn marketplace(&self) -> PathBuf {
        self.data.join("claude")
    }

    /// What an install changed, so that an uninstall can take just that out.
    pub fn install_receipt(&self) -> PathBuf {
        self.data.join("installed.json")
    }

    /// Where a project's report goes unless the user names a file.
    pub fn report(&self, project: &str) -> PathBuf {
        self.cache.join("reports").join(format!("{project}.html"))
    }

    /// What the user's agent has drafted for the audit.
    pub fn drafts(&self, project: &str) -> PathBuf {
        self.cache.join("drafts").join(format!("{project}.json"))
    }

    /// Where a project's sensor fetches new commits to, and deletes them again.
    pub fn fetched_objects(&self, project: &str) -> PathBuf {
        self.cache.join("fetched").join(project)
    }

    /// The worktrees of unattended runs.
    pub fn runs(&self) -> PathBuf {
        self.data.join("runs")
    }

    /// Whether a path is one of Wont's own files.
    pub fn holds(&self, path: &Path) -> bool {
        [&self.config, &self.data, &self.cache].iter().any(|folder| path.starts_with(folder))
            && !path.starts_with(self.runs())
    }
}
