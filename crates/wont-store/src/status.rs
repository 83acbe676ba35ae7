//! Which of some named files are not committed. Each file's answer is kept until it or the repository changes, so
//! a stop asks git only about the files of its own turn, and a session start about none.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use wont_core::text::composed;
use wont_git::Worktree;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Folders, cache, files};

/// A file that changed this recently could change again within the same tick of the file system's clock.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// The files among `paths` that differ from the last commit. `None` where git fails.
pub fn uncommitted(folders: &Folders, worktree: &Worktree, paths: &[&str]) -> Option<Vec<String>> {
    let root = &worktree.root;
    let file =
        folders.cache.join("status").join(files::digest(root.as_os_str().as_encoded_bytes()));
    let git_stamp = state_of_git(worktree);

    let mut kept: HashMap<u64, Vec<String>> =
        git_stamp.and_then(|stamp| cache::read(&file, stamp)).unwrap_or_default();

    let stamps = stamps(root, paths);
    let mut answers: Vec<_> = stamps.iter().map(|stamp| kept.remove(stamp.as_ref()?)).collect();
    let open: Vec<usize> = (0..paths.len()).filter(|&n| answers[n].is_none()).collect();
    let asked: Vec<&str> = open.iter().map(|&n| paths[n]).collect();
    // On macOS git composes the accents in a name.
    let in_one_form = |path: &str| PathBuf::from(&*composed(path));
    let places: HashMap<PathBuf, usize> =
        open.iter().map(|&n| (in_one_form(paths[n]), n)).collect();
    let changed =
        if asked.is_empty() { Vec::new() } else { wont_git::status(root, &asked).ok()? };
    for wont_git::ChangedFile { path: name, .. } in changed {
        // Git names what is inside a folder, and `.` is the whole worktree.
        let file = in_one_form(&name);
        let mut above = file.ancestors().chain([Path::new(".")]);
        if let Some(&n) = above.find_map(|path| places.get(path)) {
            answers[n].get_or_insert_default().push(name);
        }
    }

    let answers: Vec<Vec<String>> = answers.into_iter().map(Option::unwrap_or_default).collect();
    if let Some(stamp) = git_stamp.filter(|_| open.iter().any(|&n| stamps[n].is_some())) {
        let known =
            stamps.iter().zip(&answers).filter_map(|(stamp, names)| Some(((*stamp)?, names)));
        cache::write(&file, &Vec::from_iter(known), stamp);
    }
    Some(answers.concat())
}

/// A digest of what every answer turns on.
fn state_of_git(worktree: &Worktree) -> Option<u64> {
    let own = ["HEAD", "logs/HEAD", "reftable/tables.list", "index"];
    // Where there is no log of HEAD, only the branch shows that a commit was taken back.
    let branch = format!("refs/heads/{}", worktree.branch().unwrap_or_default());
    let branch = Some(worktree.repository.join(branch)).filter(|file| file.is_file());
    let files = own.map(|name| worktree.git_folder.join(name)).into_iter().chain(branch);
    files.chain([worktree.repository.join("info/exclude")]).try_fold(0, |seed, it| stamp(&it, seed))
}

/// For each path, a digest of its file and of the `.gitignore` files above it.
fn stamps(root: &Path, paths: &[&str]) -> Vec<Option<u64>> {
    let mut ignores: HashMap<&Path, Option<u64>> = HashMap::new();
    let mut stamps = Vec::new();
    for path in paths {
        let of_ignores = Path::new(path).ancestors().skip(1).map(|folder| {
            *ignores
                .entry(folder)
                .or_insert_with(|| stamp(&root.join(folder).join(".gitignore"), 0))
        });
        let seed = of_ignores.reduce(|a, b| Some(a?.wrapping_add(b?))).flatten();
        stamps.push(seed.and_then(|seed| stamp(&root.join(path), seed)));
    }
    stamps
}

/// `None` where its time cannot vouch for a file.
fn stamp(file: &Path, seed: u64) -> Option<u64> {
    let seed = xxh3_64_with_seed(file.as_os_str().as_encoded_bytes(), seed);
    let Ok(metadata) = fs::symlink_metadata(file) else { return Some(seed) };
    let is_settled = metadata.modified().ok()? < SystemTime::now() - CLOCK_TICK;

    (is_settled && !metadata.is_dir()).then(|| cache::stamp(&metadata, seed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kept_answer_lasts_only_while_its_file_and_the_repository_do() {
        let folder = tempfile::tempdir().unwrap();
        let (root, folders) =
            (folder.path().join("shop"), Folders::under(folder.path(), folder.path().into()));
        fs::create_dir_all(root.join("gone")).unwrap();
        let git =
            |args: &str| wont_git::run(wont_git::isolated(&root).args(args.split(' '))).unwrap();
        let put = |name: &str, text: &str| fs::write(root.join(name), text).unwrap();
        git("init");
        ["a", "b", "gone/c"].iter().for_each(|name| put(name, "old"));
        git("add .");
        git("commit -m first");
        let worktree = Worktree::holding(&root).unwrap();
        let check = |expected: &[&str]| {
            std::thread::sleep(2 * CLOCK_TICK);
            for _ in 0..2 {
                let names = uncommitted(&folders, &worktree, &["a", "b", "gone", "new"]);
                assert_eq!(names.unwrap(), expected);
            }
        };
        check(&[]);
        put("b", "changed");
        put("new", "");
        fs::remove_dir_all(root.join("gone")).unwrap();
        check(&["b", "gone/c", "new"]);
        put(".gitignore", "new");
        check(&["b", "gone/c"]);
        git("commit -m second b");
        check(&["gone/c"]);
        fs::remove_dir_all(root.join(".git/logs")).unwrap();
        check(&["gone/c"]);
        git("-c core.logAllRefUpdates=false reset --soft HEAD~");
        check(&["b", "gone/c"]);
    }
}
