//! What a project's files and history say about it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use wont_core::layout::{Layout, Package, Set, language_of};
use wont_core::machine::Machine;
use wont_git::Commit;
use wont_guards::commit_convention;
use wont_shell::listed;

use crate::knowledge::all_files;
use crate::live::LiveWorld;

const MOST_PACKAGES: usize = 5;
const MOST_MODULES: usize = 12;
const MOST_CRITICAL_PATHS: usize = 8;
/// A language or a package with less of the source than this is not what the project is made of.
const SMALLEST_SHARE_PERCENT: usize = 5;
const MANIFESTS: &str =
    "Cargo.toml go.mod package.json pyproject.toml Gemfile composer.json pom.xml mix.exs";
/// Why a path is critical, and the words in its name that say so.
const STAKES: [(&str, &str); 3] = [
    ("money", "payment payments billing invoice invoices stripe pricing refund refunds ledger"),
    ("access", "auth authentication authorization login oauth permission permissions rbac acl"),
    ("security", "security crypto encryption secret secrets credentials sandbox"),
];
const FEWEST_FIXES: usize = 5;
const LARGEST_FIX: usize = 10;

#[derive(Serialize)]
pub struct Scan {
    pub files: usize,
    pub source_files: usize,
    pub languages: Vec<Share>,
    pub frameworks: Vec<&'static str>,
    /// Those of the package with the most source.
    pub test_command: Option<String>,
    pub build_command: Option<String>,
    /// The largest first.
    pub packages: Vec<Commands>,
    pub modules: Vec<Share>,
    pub commit_convention: Option<String>,
    pub critical_paths: Vec<CriticalPath>,
    #[serde(skip)]
    pub manifests: Vec<String>,
}

#[derive(Serialize)]
pub struct Share {
    pub name: String,
    pub source_files: usize,
}

#[derive(Serialize)]
pub struct Commands {
    pub folder: String,
    pub test: Option<String>,
    pub build: Option<String>,
}

#[derive(Serialize)]
pub struct CriticalPath {
    pub path: String,
    pub why: String,
}

impl Scan {
    pub fn of(world: &LiveWorld<'_>) -> Self {
        let root = world.root();
        std::thread::scope(|threads| {
            let history = threads.spawn(|| (subjects(root), fixes(root)));
            let files = all_files(root);
            let source: Vec<&str> =
                files.iter().map(String::as_str).filter(|path| is_own_source(path)).collect();
            let layout = Layout::new(root, world);
            let packages = packages(&layout, &source);
            let mut frameworks: Vec<_> =
                packages.iter().flat_map(|it| layout.frameworks(&it.folder)).collect();
            frameworks.extend(layout.frameworks(""));
            frameworks.sort_unstable();
            frameworks.dedup();
            let languages = tally(source.iter().filter_map(|path| language_of(path)));
            let (subjects, fixes) = history.join().unwrap_or_default();
            Self {
                files: files.len(),
                source_files: source.len(),
                languages: shares(
                    languages.into_iter().filter(|(_, count)| is_a_share(*count, &source)),
                ),
                frameworks,
                test_command: packages.iter().find_map(|it| it.test.clone()),
                build_command: packages.iter().find_map(|it| it.build.clone()),
                packages,
                modules: shares(modules(&source).into_iter().take(MOST_MODULES)),
                commit_convention: commit_convention(&subjects),
                critical_paths: critical_paths(&files, &source, &fixes),
                manifests: files.iter().filter(|path| listed(MANIFESTS, path)).cloned().collect(),
            }
        })
    }
}

fn is_own_source(path: &str) -> bool {
    let top = path.split('/').next().unwrap_or_default();
    Set::Source.detects(path)
        && !listed("example examples samples bench benches benchmark benchmarks", top)
}

/// The packages that hold a real share of the source. A workspace speaks for those that it tests the same way.
fn packages<'a>(layout: &Layout<'_>, source: &[&'a str]) -> Vec<Commands> {
    let mut found: BTreeMap<Package, Vec<&str>> = BTreeMap::new();
    let kind = |path: &&'a str| (Path::new(*path).parent(), Path::new(*path).extension());
    for alike in source.chunk_by(|a, b| kind(a) == kind(b)) {
        if language_of(alike[0]).is_some_and(|it| it != "Shell") {
            found.entry(layout.workspace_of(alike[0])).or_default().extend(alike);
        }
    }
    let mut found: Vec<_> = found.into_iter().collect();
    found.sort_by_key(|(_, files)| Reverse(files.len()));
    let commands = |(Package { folder, test_command }, files): (Package, Vec<&str>)| Commands {
        build: layout.build_command(&folder, files[0]),
        test: test_command,
        folder,
    };
    let large = found
        .into_iter()
        .enumerate()
        .filter(|(nth, (_, files))| *nth == 0 || is_a_share(files.len(), source));
    let all = large.map(|(_, package)| commands(package));
    all.filter(|it| it.test.is_some() || it.build.is_some()).take(MOST_PACKAGES).collect()
}

/// Folders by their source. One that holds much of it, as `src` or `packages` does, gives way to those in it.
fn modules<'a>(source: &[&'a str]) -> Vec<(&'a str, usize)> {
    let folders = |path: &'a str| path.match_indices('/').map(move |(end, _)| &path[..=end]);
    let sizes: BTreeMap<&str, usize> =
        tally(source.iter().flat_map(|path| folders(path))).into_iter().collect();
    let module = |path: &&'a str| {
        folders(path).find(|it| sizes[it] * 3 <= source.len()).or(folders(path).next_back())
    };
    tally(source.iter().filter_map(module))
}

fn critical_paths(files: &[String], source: &[&str], fixes: &[Commit]) -> Vec<CriticalPath> {
    let at_stake = source.iter().filter_map(|path| {
        let mut ends = path.match_indices('/').map(|(end, _)| end + 1).chain([path.len()]);
        ends.find_map(|end| {
            let name = path[..end].trim_end_matches('/').rsplit('/').next()?.to_lowercase();
            let has_one =
                |words| name.split(|c: char| !c.is_alphabetic()).any(|word| listed(words, word));
            STAKES.iter().find(|(_, words)| has_one(words)).map(|(why, _)| (&path[..end], *why))
        })
    });
    let migrations =
        files.iter().filter(|path| Set::Migrations.detects(path) && !Set::Tests.detects(path));
    let migrations = migrations.take(1).map(|_| ("@migrations", "data"));
    let named = tally(at_stake).into_iter().map(|(path, _)| path);
    let mut paths: Vec<CriticalPath> = migrations
        .chain(named)
        .take(MOST_CRITICAL_PATHS - 2)
        .map(|(path, why)| CriticalPath { path: path.to_owned(), why: why.to_owned() })
        .collect();
    let fixed = fixes.iter().filter(|fix| fix.files.len() <= LARGEST_FIX);
    let fixed = fixed.flat_map(|fix| &fix.files).map(String::as_str);
    let fixed = tally(fixed.filter(|path| source.binary_search(path).is_ok()));
    let often = fixed.into_iter().take(2).filter(|(_, fixes)| *fixes >= FEWEST_FIXES);
    paths.extend(often.map(|(path, fixes)| CriticalPath {
        path: path.to_owned(),
        why: format!("fixed {fixes} times lately"),
    }));
    paths
}

fn subjects(root: &Path) -> String {
    wont_git::query(root, &["log", "-n", "40", "--no-merges", "--no-show-signature", "--format=%s"])
        .unwrap_or_default()
}

/// The latest commits that say that they fix something.
fn fixes(root: &Path) -> Vec<Commit> {
    wont_git::log_with_files(root, &["-n", "100", "--no-merges", "-i", "--grep=fix"])
        .unwrap_or_default()
}

/// Each item with how often it comes, the commonest first.
fn tally<T: Ord>(items: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}

fn is_a_share(count: usize, source: &[&str]) -> bool {
    count * 100 >= source.len() * SMALLEST_SHARE_PERCENT
}

fn shares<'a>(counts: impl Iterator<Item = (&'a str, usize)>) -> Vec<Share> {
    counts.map(|(name, source_files)| Share { name: name.to_owned(), source_files }).collect()
}
