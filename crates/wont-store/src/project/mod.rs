//! A project's identity, which survives subfolders, worktrees, clones, moves and a remote added
//! later.
//!
//! Joining two projects by mistake leaks one's memory to the other, while parting one is fixed by
//! a command. So checkouts are one project only on strong evidence: the same folder, or the same
//! origin. Finding that out takes git, so the answer is cached.

mod checkout;
mod identify;
mod marks;
mod registry;
mod regroup;
mod root;

use std::fs;
use std::path::{Path, PathBuf};

use wont_git::Worktree;

use self::checkout::{Checkout, address, folder_id, origin_url};
pub(crate) use self::marks::Marks;
pub(crate) use self::registry::MARKS_FILE;
use self::registry::Registry;
pub use self::regroup::{Member, Members, Regrouping};
pub use self::root::worktree_of;
use crate::files::{self, digest, resolve};
use crate::{Folders, cache};

#[derive(Clone, Debug)]
pub struct Project {
    pub id: String,
    /// The root of the worktree in use, or the project's folder where there is no git.
    pub root: PathBuf,
    pub worktree: Option<Worktree>,
}

impl Project {
    pub fn at(folder: &Path, folders: &Folders) -> Self {
        let folder = resolve(folder);
        match worktree_of(&folder, folders) {
            Some(worktree) => Self::identified(worktree.root.clone(), Some(worktree), folders),
            None => Self::identified(root::without_git(&folder, folders), None, folders),
        }
    }

    /// A session that began in a repository stays that project's wherever it goes, in whichever of
    /// its worktrees.
    pub fn of_session(began_in: Option<&Path>, cwd: &Path, folders: &Folders) -> Self {
        let Some(began_in) = began_in.filter(|folder| *folder != cwd) else {
            return Self::at(cwd, folders);
        };
        let current = worktree_of(&resolve(cwd), folders);
        match (worktree_of(&resolve(began_in), folders), current) {
            (Some(first), Some(current)) if first.repository != current.repository => {
                Self::at(began_in, folders)
            }
            (_, Some(current)) => Self::identified(current.root.clone(), Some(current), folders),
            (_, None) => Self::at(began_in, folders),
        }
    }

    /// The id of every project that Wont has met.
    pub fn known(folders: &Folders) -> Vec<String> {
        registry::ids(folders)
    }

    /// The root of the first worktree of the repository that holds a folder, or else the folder.
    pub fn main_root_of(folder: &Path, folders: &Folders) -> PathBuf {
        worktree_of(folder, folders).map_or(folder.to_owned(), |it| it.main_root().to_owned())
    }

    /// Whether it has any private notes.
    pub fn has_notes(&self, folders: &Folders) -> bool {
        registry::has_notes(folders, &self.id)
    }

    /// To be called when files of marks were replaced wholesale.
    pub(crate) fn forget_cached_identities(folders: &Folders) -> std::io::Result<()> {
        files::remove_folder(&registry::cache_folder(folders))
    }

    /// The projects that were joined to it, or that it was parted from.
    pub fn earlier_ids(&self, folders: &Folders) -> Vec<String> {
        registry::marks_of(folders, &self.id).earlier_ids().map(str::to_owned).collect()
    }

    /// Tells the files of other projects under which the archive has earlier texts of its notes.
    pub fn earlier_files(&self, folders: &Folders) -> impl Fn(&Path) -> bool + use<> {
        let marks = registry::marks_of(folders, &self.id);
        let earlier: Vec<(String, PathBuf)> =
            marks.earlier_ids().map(|id| (id.to_owned(), folders.project_memory(id))).collect();
        move |path| {
            // A project that was joined to this one has gone, with all that it had.
            let was_brought = |(id, folder): &(String, PathBuf)| {
                path.starts_with(folder)
                    && (!folder.exists() || marks.has("took", &regroup::taken(id, path)))
            };
            earlier.iter().any(was_brought) && !path.exists()
        }
    }

    /// The project that has taken the place of one that is gone.
    pub fn heir_of(id: &str, folders: &Folders) -> Option<String> {
        if folders.project_memory(id).join(MARKS_FILE).exists() {
            return None;
        }
        Registry::read(folders).having(&marks::line("from", id)).pop().map(|(heir, _)| heir)
    }

    /// Notes that it used to be taken for a part of another project, which may have its notes.
    pub fn add_earlier_id(&self, id: &str, folders: &Folders) -> std::io::Result<()> {
        let mut registry = Registry::lock(folders);
        let mut marks = registry::marks_of(folders, &self.id);
        marks.add("from", id);
        registry.save(&self.id, &marks)
    }

    /// The project that it was parted from, if that has notes.
    pub fn parent(&self, folders: &Folders) -> Option<String> {
        self.earlier_ids(folders).into_iter().rfind(|id| registry::has_notes(folders, id))
    }

    /// Where it has been checked out, on this machine or another.
    pub fn paths(&self, folders: &Folders) -> Vec<PathBuf> {
        registry::marks_of(folders, &self.id).paths().map(Path::to_owned).collect()
    }

    /// The checkouts and origins that make it up.
    pub fn members(&self, folders: &Folders) -> Members {
        Members::of(&self.id, folders)
    }

    /// The origins that it holds, which are several where forks or strangers share it.
    pub fn remotes(&self, folders: &Folders) -> Vec<String> {
        registry::marks_of(folders, &self.id).remotes_ever()
    }

    /// The folders of other projects that have notes and the same first commit.
    pub fn relatives(&self, folders: &Folders) -> Vec<PathBuf> {
        regroup::relatives(&self.id, folders)
    }

    /// Plans to make it one with another project.
    pub fn join(&self, other: &Self, folders: &Folders) -> Regrouping {
        Regrouping::join(&self.id, &other.id, folders)
    }

    /// Plans to take this checkout out of it. Where nothing else is in it, the plan only fetches from
    /// its parent, and without one there is none.
    pub fn split(&self, folders: &Folders) -> Option<Regrouping> {
        Regrouping::split(&self.id, &self.checkout(), folders)
            .or_else(|| Some(Regrouping::fetch(&self.parent(folders)?, &self.id, folders)))
    }

    pub fn name(&self) -> &str {
        Self::name_in(&self.id)
    }

    pub fn name_in(id: &str) -> &str {
        id.rsplit_once('-').map_or(id, |(name, _)| name)
    }

    /// The root of the first worktree, whichever one is in use.
    pub fn main_root(&self) -> &Path {
        self.worktree.as_ref().map_or(&self.root, Worktree::main_root)
    }

    pub fn branch(&self) -> Option<String> {
        self.worktree.as_ref()?.branch()
    }

    /// Whether a git URL is that of the project's own repository.
    pub fn has_remote(&self, url: &str) -> bool {
        origin_url(&self.root).is_some_and(|origin| {
            origin == url || address(url).is_some_and(|it| Some(it) == address(&origin))
        })
    }

    /// The folder that a team shares through the project's own git.
    pub fn shared_folder(&self) -> PathBuf {
        self.root.join(".wont")
    }

    /// Which of that folder, its settings and its folder of notes are links that lead out of it.
    pub fn stray_links(&self) -> Vec<PathBuf> {
        let shared = self.shared_folder();
        match shared.symlink_metadata() {
            Err(_) => Vec::new(),
            Ok(folder) if folder.is_symlink() => vec![shared],
            Ok(_) => {
                let is_stray = |it: &PathBuf| it.is_symlink() && !resolve(it).starts_with(&shared);
                ["config.toml", "notes"]
                    .map(|name| shared.join(name))
                    .into_iter()
                    .filter(is_stray)
                    .collect()
            }
        }
    }

    fn checkout(&self) -> Checkout {
        match &self.worktree {
            Some(worktree) => Checkout::of_worktree(worktree),
            None => Checkout::of_folder(&self.root),
        }
    }

    fn identified(root: PathBuf, worktree: Option<Worktree>, folders: &Folders) -> Self {
        let mut project = Self { id: String::new(), root, worktree };
        let anchor = project.worktree.as_ref().map_or(&project.root, |it| &it.repository);
        let file =
            registry::cache_folder(folders).join(digest(anchor.as_os_str().as_encoded_bytes()));
        // The config changes with the remotes, and the log of HEAD appears with the first commit.
        let config =
            fs::metadata(anchor.join("config")).map_or(0, |config| files::modified(&config));
        let state = format!("{:?} {config} {}", folder_id(anchor), anchor.join("logs").exists());
        let stamp = xxhash_rust::xxh3::xxh3_64(state.as_bytes());
        // The notes may have been deleted while the cache stayed.
        let is_registered = |id: &String| folders.project_memory(id).join(MARKS_FILE).exists();
        let cached = cache::read_bytes(&file, stamp).map(|id| files::decode(&id));
        project.id = cached.filter(is_registered).unwrap_or_else(|| {
            let checkout = project.checkout();
            let id = identify::project_of(&checkout, &mut Registry::lock(folders));
            cache::write_bytes(&file, id.clone().into_bytes(), stamp);
            id
        });
        project
    }
}
