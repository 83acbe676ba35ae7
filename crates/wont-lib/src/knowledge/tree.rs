//! A project's files as citations see them, in the worktree or at a commit. Each question is
//! answered once, however many notes ask it.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use wont_core::knowledge::Lines;
use wont_core::note::{Card, Citation};
use wont_core::rule::PathSet;
use wont_git::Blobs;
use wont_store::files;
use wont_symbols::{excerpt_of, last_name};

use super::listing::Listing;
use super::worktree::{LARGEST_FILE_READ, all_files, read_in, words_in};
use crate::app::App;

/// Files of one name in more folders than this are a pattern, not a text.
const MOST_NAMESAKES: usize = 8;

pub struct Tree<'a> {
    app: &'a App,
    time: Time<'a>,
    contents: Memo<Content>,
    matches: Memo<Vec<String>>,
    digests: Memo<String>,
}

/// What a citation stands for.
pub enum Content {
    Text(Lines),
    /// The paths in a folder or a glob.
    Listing(Lines),
    Missing,
}

/// What the trees of all commits share.
pub struct Past<'a> {
    blobs: Blobs<'a>,
    head: OnceCell<Listing>,
}

enum Time<'a> {
    Now {
        listing: OnceCell<Listing>,
        /// The symbols that are cited without a file, which one search looks for together.
        loose_names: Vec<&'a str>,
        found_names: OnceCell<HashSet<&'a str>>,
    },
    /// Card by how it differs from `HEAD`, which is far less than the whole.
    At { commit: &'a str, past: &'a Past<'a>, since: OnceCell<Since> },
}

struct Since {
    added: HashSet<String>,
    deleted: Listing,
}

struct Memo<T>(RefCell<HashMap<String, Rc<T>>>);

impl<'a> Tree<'a> {
    pub fn now(app: &'a App, cards: &[&'a Card]) -> Self {
        let citations = cards.iter().flat_map(|card| card.citations());
        let loose = citations.filter(|it| !matches!(it, Citation::Symbol { file: Some(_), .. }));
        let loose_names = loose.filter_map(Citation::symbol).map(last_name).collect();
        Self::new(
            app,
            Time::Now { listing: OnceCell::new(), loose_names, found_names: OnceCell::new() },
        )
    }

    pub fn at(app: &'a App, past: &'a Past<'a>, commit: &'a str) -> Self {
        Self::new(app, Time::At { commit, past, since: OnceCell::new() })
    }

    fn new(app: &'a App, time: Time<'a>) -> Self {
        Self { app, time, contents: Memo::new(), matches: Memo::new(), digests: Memo::new() }
    }

    pub fn content(&self, citation: Citation<'_>) -> Rc<Content> {
        self.contents.get(format!("{citation:?}"), || {
            let found = citation.files().and_then(|glob| self.content_of(glob, citation));
            let is_loose = !matches!(citation, Citation::Symbol { file: Some(_), .. });
            let name = citation.symbol().filter(|_| is_loose);
            match found {
                Some(content) => content,
                None if name.is_some_and(|name| self.has_word(last_name(name))) => {
                    Content::Listing(Lines::default())
                }
                None => Content::Missing,
            }
        })
    }

    /// In order.
    pub fn matching(&self, globs: &PathSet) -> Rc<Vec<String>> {
        let (root, config) = (self.root(), &self.app.config);
        self.matches.get(globs.to_string(), || match &self.time {
            Time::Now { listing, .. } => {
                listing.get_or_init(|| Listing::new(root, all_files(root))).matching(globs, config)
            }
            Time::At { commit, past, since } => {
                let Since { added, deleted } = since.get_or_init(|| Since::new(root, commit));
                let mut paths = past.head(root).matching(globs, config);
                paths.retain(|path| !added.contains(path));
                paths.extend(deleted.matching(globs, config));
                paths.sort_unstable();
                paths
            }
        })
    }

    /// Differs once any of these files has changed, come or gone.
    pub fn digest(&self, globs: &PathSet) -> Rc<String> {
        let of_file = |path: &String| {
            files::digest(path)
                + &files::digest(self.read(path).unwrap_or_default().replace('\r', ""))
        };
        let of_all = || files::digest(self.matching(globs).iter().map(of_file).collect::<String>());
        self.digests.get(globs.to_string(), of_all)
    }

    fn content_of(&self, glob: &str, citation: Citation<'_>) -> Option<Content> {
        let glob = glob.replace('\\', "/");
        let path = glob.trim_start_matches("./").trim_start_matches('/');
        let text = |text: String| {
            let text = match citation {
                Citation::Symbol { file: Some(file), name } => excerpt_of(name, file, &text)?,
                _ => text,
            };
            Some(Content::Text(Lines::of(text.lines())))
        };
        if let Some(whole) = self.read(path) {
            return text(whole);
        }
        let found = self.matching(&PathSet::from_globs(std::iter::once(glob.as_str())).ok()?);
        let is_named = |file: &String| Path::new(file).ends_with(path);
        match found.len() {
            // Git lists nothing of a folder that it ignores.
            0 => (matches!(self.time, Time::Now { .. }) && self.root().join(path).exists())
                .then(|| Content::Listing(Lines::default())),
            1..=MOST_NAMESAKES if found.iter().all(is_named) => {
                text(found.iter().filter_map(|file| self.read(file)).collect())
            }
            _ => Some(Content::Listing(Lines::of(found.iter().map(String::as_str)))),
        }
    }

    fn read(&self, path: &str) -> Option<String> {
        match &self.time {
            Time::Now { .. } => read_in(self.root(), path),
            Time::At { commit, past, .. } => past.blobs.read(&format!("{commit}:{path}")),
        }
    }

    /// The notes themselves do not count.
    fn has_word(&self, word: &str) -> bool {
        let Time::Now { loose_names, found_names, .. } = &self.time else { return false };
        let search = || {
            let but_notes = PathSet::from_globs(std::iter::once("!.wont/")).unwrap_or_default();
            words_in(self.root(), &self.matching(&but_notes), loose_names)
        };
        found_names.get_or_init(search).contains(word)
    }

    fn root(&self) -> &Path {
        &self.app.project.root
    }
}

impl<'a> Past<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { blobs: Blobs::new(root, LARGEST_FILE_READ), head: OnceCell::new() }
    }

    fn head(&self, root: &Path) -> &Listing {
        let list = || wont_git::committed_files(root).unwrap_or_default();
        self.head.get_or_init(|| Listing::new(root, list()))
    }
}

impl Since {
    fn new(root: &Path, commit: &str) -> Self {
        let [added, deleted] = wont_git::added_and_deleted_since(root, commit).unwrap_or_default();
        Self { added: added.into_iter().collect(), deleted: Listing::new(root, deleted) }
    }
}

impl<T> Memo<T> {
    fn new() -> Self {
        Self(RefCell::default())
    }

    fn get(&self, question: String, answer: impl FnOnce() -> T) -> Rc<T> {
        self.0.borrow_mut().entry(question).or_insert_with(|| Rc::new(answer())).clone()
    }
}
