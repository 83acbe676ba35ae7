//! A project's identity, which survives subfolders, worktrees, clones, moves and a remote added
//! later.
//!
//! A project is known by its marks: its first commit, its remotes, and its folder. Each project's
//! marks are listed in its folder of notes. Finding them takes git, so the answer is cached.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use wont_core::note::slug;

use crate::Folders;
use crate::files::{self, digest, resolve};
use crate::git::{self, Worktree};

pub(crate) const MARKS_FILE: &str = ".identity";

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
        match Worktree::holding(&folder) {
            Some(worktree) => Self::identified(worktree.root.clone(), Some(worktree), folders),
            None => Self::identified(plain_root(&folder, folders), None, folders),
        }
    }

    /// A session that began in a repository stays that project's wherever it goes, in whichever of
    /// its worktrees.
    pub fn of_session(began_in: Option<&Path>, cwd: &Path, folders: &Folders) -> Self {
        let Some(began_in) = began_in.filter(|folder| *folder != cwd) else {
            return Self::at(cwd, folders);
        };
        let current = Worktree::holding(&resolve(cwd));
        match (Worktree::holding(&resolve(began_in)), current) {
            (Some(first), Some(current)) if first.repository != current.repository => {
                Self::at(began_in, folders)
            }
            (_, Some(current)) => Self::identified(current.root.clone(), Some(current), folders),
            (_, None) => Self::at(began_in, folders),
        }
    }

    /// The id of every project that Wont has met.
    pub fn known(folders: &Folders) -> Vec<String> {
        registered(folders).into_iter().map(|(id, _)| id).collect()
    }

    pub fn name(&self) -> &str {
        self.id.rsplit_once('-').map_or(&self.id, |(name, _)| name)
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
        let origin = git::query(&self.root, &["config", "--get", "remote.origin.url"]);
        origin.is_some_and(|origin| {
            origin.trim() == url
                || address(url).is_some_and(|it| Some(it) == address(origin.trim()))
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

    fn identified(root: PathBuf, worktree: Option<Worktree>, folders: &Folders) -> Self {
        let anchor = worktree.as_ref().map_or(&root, |worktree| &worktree.repository);
        let cache =
            folders.cache.join("projects").join(digest(anchor.as_os_str().as_encoded_bytes()));
        // The config changes with the remotes, and the log of HEAD appears with the first commit.
        let config =
            fs::metadata(anchor.join("config")).map_or(0, |config| files::modified(&config));
        let state = format!("{:?} {config} {}", folder_mark(anchor), anchor.join("logs").exists());
        let validity = xxhash_rust::xxh3::xxh3_64(state.as_bytes());
        // The notes may have been deleted while the cache stayed.
        let is_registered = |id: &String| folders.project_memory(id).join(MARKS_FILE).exists();
        let cached = files::read_cache(&cache, validity).map(|id| files::decode(&id));
        let id = cached.filter(is_registered).unwrap_or_else(|| {
            let id = register(&root, worktree.as_ref(), folders);
            files::write_cache(&cache, id.clone().into_bytes(), validity);
            id
        });
        Self { id, root, worktree }
    }
}

/// Without git, the nearest folder that has notes of its own, short of the home folder.
fn plain_root(folder: &Path, folders: &Folders) -> PathBuf {
    let has_notes = |id: &str| {
        let mut entries = fs::read_dir(folders.project_memory(id)).into_iter().flatten().flatten();
        entries.any(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
    };
    let known = std::cell::LazyCell::new(|| registered(folders));
    let is_project = |above: &&Path| {
        let path = path_mark(above);
        above.join(".wont/notes").is_dir()
            || known.iter().any(|(id, marks)| marks.contains(&path) && has_notes(id))
    };
    let mut candidates =
        folder.ancestors().take_while(|above| *above != folders.home && above.parent().is_some());
    candidates.find(is_project).unwrap_or(folder).to_owned()
}

/// The id of the project with these marks, which is made if there is none.
fn register(root: &Path, worktree: Option<&Worktree>, folders: &Folders) -> String {
    let main_root = worktree.map_or(root, Worktree::main_root);
    let mut marks = worktree.map(git_marks).unwrap_or_default();
    marks.extend(folder_mark(main_root));
    marks.push(path_mark(main_root));

    // With a read-only home nothing is registered, and the id below is the same each time.
    let _lock = files::lock(&folders.data.join("projects.lock"), Duration::from_secs(5));
    let known = registered(folders);
    let has_history = |marks: &[String]| marks.iter().any(|mark| mark.starts_with("commit "));
    let owner_of = |mark: &String| {
        // Another repository in the same place is another project.
        let may_claim = |theirs: &[String]| !mark.starts_with("path ") || !has_history(theirs);
        let owners = known.iter().filter(|(_, theirs)| theirs.contains(mark) && may_claim(theirs));
        // Another machine's project may have come to share a mark with this one.
        owners.min_by_key(|(_, theirs)| marks.iter().filter(|it| !theirs.contains(it)).count())
    };
    let (id, mut all) = marks.iter().find_map(owner_of).cloned().unwrap_or_else(|| {
        let name = slug(&main_root.file_name().unwrap_or_default().to_string_lossy());
        (format!("{name}-{}", &digest(&marks[0])[..8]), Vec::new())
    });
    marks.retain(|mark| !all.contains(mark));
    if !marks.is_empty() {
        all.append(&mut marks);
        let _ = files::write_atomic(
            &folders.project_memory(&id).join(MARKS_FILE),
            (all.join("\n") + "\n").as_bytes(),
        );
    }
    id
}

fn registered(folders: &Folders) -> Vec<(String, Vec<String>)> {
    let projects = fs::read_dir(folders.memory().join("projects")).into_iter().flatten().flatten();
    let read = |entry: fs::DirEntry| {
        let marks = files::read_text(&entry.path().join(MARKS_FILE)).ok()?;
        Some((entry.file_name().into_string().ok()?, marks.lines().map(str::to_owned).collect()))
    };
    let mut known: Vec<_> = projects.filter_map(read).collect();
    known.sort();
    known
}

fn git_marks(worktree: &Worktree) -> Vec<String> {
    let ask = |args: &[&str]| git::query(&worktree.root, args).unwrap_or_default();
    // A shallow clone's oldest commit is only where it was cut.
    let is_whole = !worktree.repository.join("shallow").exists();
    let first = if is_whole {
        ask(&["rev-list", "--max-parents=0", "--first-parent", "HEAD"])
    } else {
        String::new()
    };
    let origin = ask(&["config", "--get", "remote.origin.url"]);
    let commits = first.lines().map(|id| format!("commit {id}"));
    commits
        .chain(origin.lines().filter_map(address).map(|address| format!("remote {address}")))
        .collect()
}

/// A remote's host and path, the same over HTTPS and SSH, and without any credential. `None` for a
/// local one.
fn address(url: &str) -> Option<String> {
    let rest =
        url.split_once("://").map_or(url.contains(':').then_some(url), |(_, rest)| Some(rest))?;
    let (host, path) =
        rest.rsplit_once('@').map_or(rest, |(_, rest)| rest).split_once([':', '/'])?;
    let path = path
        .split_once('/')
        .filter(|(port, _)| url.contains("://") && port.parse::<u16>().is_ok())
        .map_or(path, |(_, path)| path);
    let path = path.split('?').next()?.trim_matches('/').trim_end_matches(".git");
    (host.len() > 1).then(|| format!("{host}/{path}").to_lowercase())
}

/// The folder itself, under whatever name: no other has its moment of birth and its number.
fn folder_mark(folder: &Path) -> Option<String> {
    let metadata = fs::metadata(folder).ok()?;
    let born = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos();
    #[cfg(unix)]
    let born = format!("{born}-{}", std::os::unix::fs::MetadataExt::ino(&metadata));
    Some(format!("folder {born}"))
}

fn path_mark(folder: &Path) -> String {
    format!("path {}", folder.display()).replace('\n', " ")
}

#[cfg(test)]
mod tests {
    use super::address;

    #[test]
    fn a_remote_is_the_same_however_it_is_reached() {
        for url in [
            "git@Example.com:acme/shop.git",
            "https://me:hunter2@example.com/acme/shop/",
            "ssh://git@example.com:2222/acme/shop",
        ] {
            assert_eq!(address(url).as_deref(), Some("example.com/acme/shop"), "{url}");
        }
        for local in ["../shop.git", "file:///srv/shop", "C:/code/shop"] {
            assert_eq!(address(local), None, "{local}");
        }
    }
}
