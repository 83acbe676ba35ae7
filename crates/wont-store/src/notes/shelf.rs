//! One scope's folder of notes, and its caches: every note's card, the rules alone for tool hooks, and a count for
//! the status line.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wont_core::note::{Card, Drawer, Note, NoteError, Roster, SIZE_LIMIT, Scope, Status};
use wont_core::rule::RuleBook;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::scan::{self, Scan};
use super::{Look, misplaced};
use crate::Folders;
use crate::exchange::conflict;
use crate::files::{self, digest};
use crate::paged::PagedFile;

/// From this many files on, a second thread pays for itself.
const FILES_FOR_A_THREAD: usize = 200;
/// Short, since hooks wait this long. Whoever gives up rebuilds without the lock.
const LOCK_PATIENCE: Duration = Duration::from_millis(300);

#[derive(Clone, Debug)]
pub(crate) struct Shelf {
    pub scope: Scope,
    pub folder: PathBuf,
    /// A link that leads out of this folder is not followed.
    pub boundary: Option<PathBuf>,
    cache: PathBuf,
}

/// A note that cannot be used. The others go on working.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{}, {error}", path.display())]
pub struct BrokenNote {
    pub path: PathBuf,
    pub error: NoteError,
}

/// What one look at the folder found.
pub(crate) struct Contents {
    state: State,
    /// The state, and from `roster` on the packed roster.
    file: PagedFile,
    roster: usize,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    /// Changes whenever any file does.
    fingerprint: u64,
    /// Each with the time at which a file last came or went.
    folders: Vec<(PathBuf, u64)>,
    broken: Vec<BrokenNote>,
}

pub(crate) struct Rebuilt {
    contents: Contents,
    rules: PagedFile,
    active: usize,
}

impl Shelf {
    pub fn new(
        scope: Scope,
        folder: PathBuf,
        boundary: Option<PathBuf>,
        folders: &Folders,
    ) -> Self {
        let cache = folders.cache.join("notes").join(digest(folder.as_os_str().as_encoded_bytes()));
        Self { scope, folder, boundary, cache }
    }

    /// The index of the rules and their cards, as of the last look at the folder.
    pub fn rules(&self) -> Option<(Vec<u8>, Drawer)> {
        let file =
            PagedFile::open(&self.cache.with_extension("rules"), scan::time_of(&self.folder)?);
        let (PagedFile { index, pages: cards }, shelf) =
            (file.unwrap_or_else(|| self.rebuild().rules), self.clone());
        let draw =
            move |number| cards.get(number).or_else(|| shelf.rebuild().rules.pages.get(number));
        Some((index, Box::new(draw)))
    }

    /// How many notes are active, as of the last look at the folder.
    pub fn active(&self) -> usize {
        let Some(validity) = scan::time_of(&self.folder) else { return 0 };
        let counted = files::read_cache(&self.cache.with_extension("count"), validity);
        counted
            .and_then(|bytes| postcard::from_bytes(&bytes).ok())
            .unwrap_or_else(|| self.rebuild().active)
    }

    /// Every card, as the files are now.
    pub fn cards(&self) -> (Vec<Card>, Vec<BrokenNote>) {
        let decode = |contents: &Contents| contents.file.pages.all();
        let current = self.current(Look::AtFiles, PagedFile::open_whole, decode);
        current.map(|(contents, cards)| (cards, contents.state.broken)).unwrap_or_default()
    }

    /// Adds the notes to a roster, and returns those that cannot be used.
    pub fn list(
        &self,
        look: Look,
        roster: &mut Roster,
        finish: impl FnOnce(Drawer) -> Drawer,
    ) -> Vec<BrokenNote> {
        let Some((contents, ())) = self.current(look, PagedFile::open, |_| Some(())) else {
            return Vec::new();
        };
        let Contents { state, file: PagedFile { index, pages: cards }, roster: start } = contents;
        let (shelf, is_fresh) = (self.clone(), look == Look::AtFiles);
        let draw = move |number| {
            let card =
                cards.get(number).or_else(|| shelf.rebuild().contents.file.pages.get(number))?;
            if is_fresh { Some(card) } else { shelf.refreshed(card) }
        };
        roster.add(&index[start..], finish(Box::new(draw)));
        state.broken
    }

    /// Reads the files that changed, under a lock, so that an older look never overwrites a newer one.
    pub fn rebuild(&self) -> Rebuilt {
        let _lock = files::lock(&self.cache.with_extension("lock"), LOCK_PATIENCE);
        let validity = scan::time_of(&self.folder).unwrap_or_default();
        let earlier = self.cached(PagedFile::open_whole).and_then(|it| it.file.pages.all::<Card>());
        let mut unchanged: HashMap<u64, Card> =
            earlier.into_iter().flatten().map(|card| (card.stamp, card)).collect();
        let (scan, mut cards, mut broken) = (Scan::of(self), Vec::new(), Vec::new());
        let fingerprint = scan.run(|entry, stamp| {
            let path = entry.path();
            let is_markdown = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"));
            if !is_markdown && !self.is_stray_link(&path) {
                return broken.extend(misplaced::with_wrong_ending(&path));
            }
            // Whether a conflict's copy applies turns on another file.
            let is_a_copy = |card: &Card| conflict::original_of(&card.path).is_some();
            match unchanged
                .remove(&stamp)
                .filter(|card| !is_a_copy(card))
                .map_or_else(|| self.read(path), Ok)
            {
                Ok(card) => cards.push(Card { stamp, ..card }),
                Err(fault) => broken.push(fault),
            }
        });
        name_apart(&mut cards);

        let ruling = cards.iter().filter(|card| card.rule.is_some()).cloned();
        let ruling: Vec<Card> =
            ruling.chain(cards.iter().filter_map(Card::implied_by_cites)).collect();
        let index = RuleBook::pack(&ruling);
        let rules =
            PagedFile::create(&self.cache.with_extension("rules"), index, &ruling, validity);

        let active = cards.iter().filter(|card| card.is_active()).count();
        let count = postcard::to_stdvec(&active).unwrap_or_default();
        files::write_cache(&self.cache.with_extension("count"), count, validity);

        let state = State { fingerprint, folders: scan.into_folders(), broken };
        let mut index = postcard::to_stdvec(&state).unwrap_or_default();
        let roster = index.len();
        index.append(&mut Roster::pack(&cards));
        let file = PagedFile::create(&self.cache.with_extension("cards"), index, &cards, 0);
        Rebuilt { contents: Contents { state, file, roster }, rules, active }
    }

    /// A linked folder in a repository could loop, or multiply the scan without end.
    pub fn is_stray_link(&self, path: &Path) -> bool {
        self.boundary.is_some() && path.is_symlink() && (path.is_dir() || self.leads_outside(path))
    }

    pub fn leads_outside(&self, path: &Path) -> bool {
        self.boundary.as_ref().is_some_and(|boundary| !files::resolve(path).starts_with(boundary))
    }

    /// The contents, rebuilt if the look finds a change. `decode` runs while another thread looks.
    /// `None` where there is no folder.
    fn current<T>(
        &self,
        look: Look,
        open: fn(&Path, u64) -> Option<PagedFile>,
        decode: impl Fn(&Contents) -> Option<T>,
    ) -> Option<(Contents, T)> {
        scan::time_of(&self.folder)?;
        let if_unchanged = |contents: Contents| {
            let Contents { state, file, .. } = &contents;
            if look == Look::AtFolders {
                let is_unchanged =
                    |(folder, time): &(PathBuf, u64)| scan::time_of(folder) == Some(*time);
                let decoded =
                    decode(&contents).filter(|_| state.folders.iter().all(is_unchanged))?;
                return Some((contents, decoded));
            }
            let scan = Scan::of(self);
            let (decoded, fingerprint) = thread::scope(|scope| {
                let help =
                    || thread::Builder::new().spawn_scoped(scope, || scan.run(|_, _| ())).ok();
                let helper = (file.pages.len() >= FILES_FOR_A_THREAD).then(help).flatten();
                let (decoded, own_share) = (decode(&contents), scan.run(|_, _| ()));
                (decoded, own_share.wrapping_add(helper.and_then(|it| it.join().ok()).unwrap_or(0)))
            });
            let decoded = decoded.filter(|_| fingerprint == state.fingerprint)?;
            Some((contents, decoded))
        };
        let kept = || self.cached(open).and_then(if_unchanged);
        kept().or_else(|| self.waits_for_a_rebuild().then(kept)?).or_else(|| {
            let contents = self.rebuild().contents;
            decode(&contents).map(|decoded| (contents, decoded))
        })
    }

    /// Whether another process was at it, so that many hooks need not each rebuild in turn.
    fn waits_for_a_rebuild(&self) -> bool {
        let lock = |patience| files::lock(&self.cache.with_extension("lock"), patience).is_ok();
        !lock(Duration::ZERO) && lock(LOCK_PATIENCE)
    }

    fn cached(&self, open: fn(&Path, u64) -> Option<PagedFile>) -> Option<Contents> {
        let file = open(&self.cache.with_extension("cards"), 0)?;
        let (state, rest) = postcard::take_from_bytes(&file.index).ok()?;
        let roster = file.index.len() - rest.len();
        Some(Contents { state, file, roster })
    }

    /// The card as its file is now.
    fn refreshed(&self, card: Card) -> Option<Card> {
        if scan::stamp_of(&card.path, &self.folder)? == card.stamp {
            return Some(card);
        }
        self.read(card.path).ok().map(|now| Card { id: card.id, ..now })
    }

    fn read(&self, path: PathBuf) -> Result<Card, BrokenNote> {
        if self.is_stray_link(&path) {
            let error = NoteError { line: 1, message: super::STRAY_LINK.to_owned() };
            return Err(BrokenNote { path, error });
        }
        let unreadable = |error: std::io::Error| {
            error
                .downcast()
                .unwrap_or_else(|error| NoteError { line: 1, message: error.to_string() })
        };
        let parsed = fs::metadata(&path).map_err(unreadable).and_then(|metadata| {
            if metadata.len() > SIZE_LIMIT as u64 {
                return Err(NoteError::too_large());
            }
            let text = files::read_hand_written(&path).map_err(unreadable)?;
            Ok((
                Note::parse(&text)?,
                xxh3_64(text.as_bytes()),
                files::modified(&metadata) / 1_000_000_000,
            ))
        });
        let (mut note, text, modified) =
            parsed.map_err(|error| BrokenNote { path: path.clone(), error })?;
        // Of a conflict's two texts only one applies, until the user has chosen.
        if conflict::original_of(&path).is_some_and(|original| original.exists()) {
            note.status = Status::Superseded;
        }
        let inside = path
            .parent()
            .and_then(|folder| folder.strip_prefix(&self.folder).ok())
            .unwrap_or(Path::new(""));
        let topic = wont_core::text::one_line(&inside.to_string_lossy().replace('\\', "/"));
        let revision = xxh3_64_with_seed(topic.as_bytes(), text);
        Ok(Card {
            revision,
            ..note.into_card(stem_of(&path), topic, self.scope, path, modified as i64)
        })
    }
}

/// Where two files have one stem, the first by path keeps it and the others go by topic and stem.
fn name_apart(cards: &mut [Card]) {
    cards.sort_unstable_by(|a, b| {
        (&a.topic, a.path.as_os_str()).cmp(&(&b.topic, b.path.as_os_str()))
    });
    let mut taken = std::collections::HashSet::new();
    for card in cards {
        let stem = stem_of(&card.path);
        card.id = if taken.insert(stem.clone()) { stem } else { format!("{}/{stem}", card.topic) };
    }
}

fn stem_of(path: &Path) -> String {
    wont_core::text::one_line(&path.file_stem().unwrap_or_default().to_string_lossy())
}
